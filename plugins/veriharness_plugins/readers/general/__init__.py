"""Readers for text, tables, JSON, HTML, patches, mail and zip bundles."""

from veriharness import Reader, hookimpl
from veriharness_plugins.readers.general.text import TextReader


@hookimpl(trylast=True)
def veriharness_readers() -> list[Reader]:
    return [TextReader()]
