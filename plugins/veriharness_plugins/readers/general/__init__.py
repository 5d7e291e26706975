"""Readers for text, tables, JSON, HTML, patches, mail and zip bundles."""

from veriharness import Reader, hookimpl


@hookimpl(trylast=True)
def veriharness_readers() -> list[Reader]:
    # Imported here, so that a worker which unpickles one reader does not load them all.
    from veriharness_plugins.readers.general.archive import ZipReader
    from veriharness_plugins.readers.general.delimited import CsvReader
    from veriharness_plugins.readers.general.html import HtmlReader
    from veriharness_plugins.readers.general.json_paths import JsonLinesReader, JsonReader
    from veriharness_plugins.readers.general.mail import MailReader
    from veriharness_plugins.readers.general.patch import PatchReader
    from veriharness_plugins.readers.general.text import TextReader

    kinds = (
        CsvReader,
        HtmlReader,
        JsonReader,
        JsonLinesReader,
        MailReader,
        PatchReader,
        TextReader,
        ZipReader,
    )
    return [kind() for kind in kinds]
