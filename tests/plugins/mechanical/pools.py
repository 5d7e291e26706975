"""Constructed deliverables, and runs of `offline` over them."""

import difflib
import io

import docx
import xlsxwriter

from tests.support.tasks import write_files
from veriharness import verify


def offline(folder, rollouts, spec="Do the work.", workspace=None, **options):
    """`rollouts` has the files of r1, r2 and so on."""
    files = {"spec/task.md": spec, **{f"workspace/{name}": data for name, data in (workspace or {}).items()}}
    for number, own in enumerate(rollouts, 1):
        (folder / f"task/rollouts/r{number}/deliverables").mkdir(parents=True)
        files |= {f"rollouts/r{number}/deliverables/{name}": data for name, data in own.items()}
    result = verify(write_files(folder / "task", files), protocol="offline", out=folder / "run", **options)
    assert (result.status, result.outcome) == ("complete", "selected"), result.error
    assert not [warning for warning in result.warnings if "evidence did not hold up" in warning]
    return result


def found(result):
    return sorted((f["kind"], " ".join(f["rollouts"])) for f in result.records["mechanic"]["findings"])


def warned(result, words):
    return any(words in warning for warning in result.warnings)


def workbook(cells):
    """A formula is given with its cached value."""
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer) as book:
        sheet = book.add_worksheet("Data")
        for address, content in cells.items():
            if isinstance(content, tuple):
                sheet.write_formula(address, content[0], None, content[1])
            else:
                sheet.write(address, content)
    return buffer.getvalue()


def sales(**changes):
    """Units in A2:A7, twice those in B2:B7, and their total in B8."""
    cells = {"A1": "Units", "B1": "Sales", "B8": ("=SUM(B2:B7)", 54)}
    for row in range(2, 8):
        cells |= {f"A{row}": row, f"B{row}": (f"=A{row}*2", row * 2)}
    return workbook(cells | changes)


def memo(text):
    document, buffer = docx.Document(), io.BytesIO()
    document.add_paragraph(text)
    document.save(buffer)
    return buffer.getvalue()


CODE = "def double(x):\n    return x + 2\n\n\ndef half(x):\n    return x / 2\n"
TESTS = (
    "from calc import double, half\n\n\n"
    "def test_double():\n    assert double(5) == 10\n\n\n"
    "def test_half():\n    assert half(5) == 2.5\n"
)
REPOSITORY = {"repo/calc.py": CODE, "repo/tests/test_calc.py": TESTS}
FIXED = CODE.replace("x + 2", "x * 2")


def diff(after, before=CODE, name="calc.py"):
    target = f"b/{name}" if after else "/dev/null"
    source = f"a/{name}" if before else "/dev/null"
    return "".join(difflib.unified_diff(before.splitlines(True), after.splitlines(True), source, target))
