"""`soffice --convert-to` for the landlock sandbox: python office.py PROGRAM_FOLDER ARGUMENT...

The real program must listen on a socket in the machine's own /tmp, and hangs where it may not. This drives the
same installation through LibreOfficeKit, which needs no socket. It imports nothing of the harness.
"""

import argparse
import ctypes
import os
import sys
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_int, c_size_t, c_void_p
from pathlib import Path


# The first entries of the two function tables in LibreOfficeKit.h.
class OfficeTable(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("destroy", c_void_p),
        ("load", c_void_p),
        ("error", CFUNCTYPE(c_char_p, c_void_p)),
        ("load_with_options", CFUNCTYPE(c_void_p, c_void_p, c_char_p, c_char_p)),
    )


class DocumentTable(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("destroy", CFUNCTYPE(None, c_void_p)),
        ("save_as", CFUNCTYPE(c_int, c_void_p, c_char_p, c_char_p, c_char_p)),
    )


def parse(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="soffice",
        description="In the landlock sandbox, LibreOffice only converts files, and not from CSV.",
    )
    parser.add_argument("--convert-to", required=True, metavar="EXTENSION[:FILTER[:OPTIONS]]")
    parser.add_argument("--outdir", type=Path, default=Path())
    parser.add_argument("-env:UserInstallation", dest="profile", default=(Path.home() / ".office").as_uri())
    quiet = ("headless", "invisible", "norestore", "nolockcheck", "nologo", "nodefault", "calc", "writer")
    parser.add_argument(*(f"--{flag}" for flag in quiet), action="store_true", help=argparse.SUPPRESS)
    parser.add_argument("files", nargs="+", type=Path)
    return parser.parse_intermixed_args(words)


def start(program: Path, profile: str) -> int:
    merged = program / "libmergedlo.so"
    hook = ctypes.CDLL(str(merged if merged.exists() else program / "libsofficeapp.so")).libreofficekit_hook_2
    hook.restype = c_void_p
    office: int | None = hook(bytes(program), profile.encode())
    if not office:
        sys.exit("Error: LibreOffice did not start.")
    return office


def convert(office: int, source: Path, target: Path, options: str) -> bool:
    table = ctypes.cast(office, POINTER(POINTER(OfficeTable)))[0][0]
    saved = False
    # With Batch, a file that would wait on a dialog, as a CSV does, fails at once.
    if document := table.load_with_options(office, source.as_uri().encode(), b"Batch=true"):
        actions = ctypes.cast(document, POINTER(POINTER(DocumentTable)))[0][0]
        saved = actions.save_as(document, target.as_uri().encode(), None, options.encode() or None)
        actions.destroy(document)
    if saved:
        print(f"convert {source} -> {target}", flush=True)
    else:
        print(f"Error: {source}: {table.error(office).decode(errors='replace')}", file=sys.stderr, flush=True)
    return bool(saved)


def main(program: str, *words: str) -> int:
    arguments = parse(list(words))
    # LibreOfficeKit picks the filter by the extension.
    extension, _, options = [*arguments.convert_to.split(":", 2), "", ""][:3]
    folder = arguments.outdir.absolute()
    folder.mkdir(parents=True, exist_ok=True)
    office = start(Path(program), arguments.profile)
    converted = [
        convert(office, file.absolute(), folder / f"{file.stem}.{extension}", options)
        for file in arguments.files
    ]
    return 0 if all(converted) else 1


if __name__ == "__main__":
    os._exit(main(*sys.argv[1:]))  # LibreOffice's threads do not survive an orderly exit
