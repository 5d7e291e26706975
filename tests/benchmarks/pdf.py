"""Time `read_file` on a 200-page PDF beside pypdf, and on one ten times as long.

    python tests/benchmarks/pdf.py [SOURCE.pdf ...]

The PDFs repeat the sources' pages; with none, they are generated text. Each figure is the median of three
new processes, and counts start-up, imports and the worker. No view is cached.
"""

import os
import random
import statistics
import subprocess
import sys
import tempfile
from itertools import cycle
from pathlib import Path

PAGES = 200
RUNS = 3
OURS = "import sys, veriharness; sys.stdout.buffer.write(veriharness.read_file(sys.argv[1]).text.encode())"
PYPDF = """
import logging, pypdf, sys
logging.disable()
for page in pypdf.PdfReader(sys.argv[1]).pages:
    sys.stdout.buffer.write(page.extract_text().encode(errors="replace"))
"""


def generated(path):
    """Ten pages of two columns, with kerning inside each line as typesetters write it."""
    from pypdf import PdfWriter
    from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

    words = ["revenue", "rose", "in", "the", "third", "quarter", "by", "4.2", "million", "after", "returns"]
    chance, writer = random.Random(0), PdfWriter()
    font = DictionaryObject(
        {NameObject(k): NameObject(v) for k, v in (("/Subtype", "/Type1"), ("/BaseFont", "/Helvetica"))}
    )
    for _ in range(10):
        page, content = writer.add_blank_page(612, 792), DecodedStreamObject()
        fonts = DictionaryObject({NameObject("/F1"): font})
        page[NameObject("/Resources")] = DictionaryObject({NameObject("/Font"): fonts})
        lines = (
            f"BT /F1 9 Tf {x} {y} Td [{' 5 '.join(f'({w} )' for w in chance.choices(words, k=8))}] TJ ET"
            for x in (50, 320)
            for y in range(740, 50, -12)
        )
        content.set_data("\n".join(lines).encode())
        page.replace_contents(content)
    writer.write(path)
    return path


def build(target, pages, sources):
    import pypdfium2

    document = pypdfium2.PdfDocument.new()
    for source in cycle(sources or [generated(f"{target}.source")]):
        if len(document) == pages:
            break
        other = pypdfium2.PdfDocument(source)
        document.import_pages(other, list(range(min(len(other), pages - len(document)))))
    document.save(target)


def measure(*arguments):
    """CPU seconds, the largest process's peak in MB, and the bytes printed."""
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen([sys.executable, "-P", "-c", *arguments], stdout=output)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            sys.exit(f"{arguments} failed")
        return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, os.fstat(output.fileno()).st_size


def main(sources):
    with tempfile.TemporaryDirectory() as folder:
        small, large = Path(folder, "small.pdf"), Path(folder, "large.pdf")
        # Built elsewhere, since a child's peak memory starts at its parent's.
        for target, pages in ((small, PAGES), (large, PAGES * 10)):
            subprocess.run([sys.executable, __file__, "--build", target, str(pages), *sources], check=True)
        # An installed package has compiled bytecode, and a checkout may not. A first run makes it for both.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = str(Path(folder, "bytecode"))
        measure(OURS, small)
        measure(PYPDF, small)
        jobs = {
            f"pypdf, {PAGES} pages": (PYPDF, small),
            f"read_file, {PAGES} pages": (OURS, small),
            f"read_file, {PAGES * 10} pages": (OURS, large),
        }
        rounds = [[measure(*job) for job in jobs.values()] for _ in range(RUNS)]
    seconds = []
    for name, runs in zip(jobs, zip(*rounds, strict=True), strict=True):
        cpu, peak, size = map(statistics.median, zip(*runs, strict=True))
        seconds.append(cpu)
        print(f"{name:32}{cpu:7.2f} CPU s{peak:6.0f} MB{size:12,} bytes of text")
    print(f"{seconds[0] / seconds[1]:.1f} times as fast as pypdf")
    print(f"ten times the pages take {seconds[2] / seconds[1]:.1f} times as long")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--build"]:
        build(sys.argv[2], int(sys.argv[3]), sys.argv[4:])
    else:
        main(sys.argv[1:])
