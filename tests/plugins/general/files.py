"""Small files, and what the readers make of them."""

import io
import zipfile

from veriharness import Segment, read_file


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def view_of(path, content):
    return read_file(write(path, content))


def texts(view):
    return {segment.locator: segment.text for segment in view.segments}


def found(reader, path, content, kind="content"):
    """Straight from the reader, for tests of many inputs: a view costs a process."""
    pieces = reader.read(write(path, content))
    return {p.locator: p.text for p in pieces if isinstance(p, Segment) and p.kind == kind}


def faults(reader, path, content):
    return [(problem.kind, problem.locator) for problem in reader.problems(write(path, content))]


def zipped(members, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()
