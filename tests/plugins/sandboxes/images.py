"""Container images made from this machine's own programs, so that no registry is needed."""

import re
import shutil
import subprocess
import sys
import tarfile
import uuid
from contextlib import contextmanager
from pathlib import Path

PROGRAMS = ["bash", "cat", "env", "grep", "head", "ln", "ls", "mkdir", "mv", "rm", "sleep", "touch", "yes"]
LIST_MODULES = """
import sys, os, signal, time, _socket, encodings.idna, encodings.ascii, traceback
print(*filter(None, (getattr(module, "__file__", None) for module in sys.modules.values())), sep="\\n")
"""


def program_files(programs):
    """Each file that the programs need, by its path in the image."""
    python = Path(sys.executable).resolve()
    modules = subprocess.check_output([python, "-S", "-c", LIST_MODULES], text=True).splitlines()
    files = {f"/usr/bin/{name}": shutil.which(name) for name in programs} | {str(python): python}
    binaries = [*files.values(), *(module for module in modules if module.endswith(".so"))]
    libraries = re.findall(
        r"(/\S+) \(0x", subprocess.run(["ldd", *binaries], capture_output=True).stdout.decode()
    )
    return files | {path: path for path in [*modules, *libraries]}


@contextmanager
def imported_image(engine, folder, programs=PROGRAMS):
    name = f"localhost/veriharness-test-{uuid.uuid4().hex}"
    with tarfile.open(folder / "image.tar", "w", dereference=True) as archive:
        for inside, path in program_files(programs).items():
            archive.add(path, inside)
        link = tarfile.TarInfo("usr/local/bin/python3")
        link.type, link.linkname = tarfile.SYMTYPE, str(Path(sys.executable).resolve())
        archive.addfile(link)
    path = "ENV PATH=/usr/local/bin:/usr/bin"
    subprocess.run([engine, "import", "--change", path, folder / "image.tar", name], check=True)
    try:
        yield name
    finally:
        subprocess.run([engine, "rmi", "--force", name], check=True)
