"""Readers for workbooks."""

from veriharness import Reader, hookimpl
from veriharness_plugins.readers.spreadsheets.readers import ConvertedWorkbookReader, WorkbookReader


@hookimpl(trylast=True)
def veriharness_readers() -> list[Reader]:
    return [WorkbookReader(), ConvertedWorkbookReader()]
