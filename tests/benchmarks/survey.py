"""Surveying ten workbooks, beside reading them. Run by hand: python tests/benchmarks/survey.py [CELLS]

Each workbook has twenty wrong inputs of its own, and one of three tax rates, which a tenth of its cells read.
The workbooks are read first, so what the survey then takes is what it adds. Times are CPU seconds.
"""

import json
import os
import resource
import sys
import tempfile
import time
import zipfile
from contextlib import closing
from pathlib import Path

import openpyxl

from veriharness.registry import Registry
from veriharness.survey import survey_pool
from veriharness.task.loading import load_loose
from veriharness.views.store import ViewStore
from veriharness_plugins.roles.surveying import summarise

ROLLOUTS = 10
COLUMNS = "ABCDEFGHIJ"


def cell(column, row, content):
    if isinstance(content, str):
        return f'<c r="{column}{row}" t="inlineStr"><is><t>{content}</t></is></c>'
    formula, value = content if isinstance(content, tuple) else ("", content)
    return f'<c r="{column}{row}">{formula and f"<f>{formula}</f>"}<v>{value}</v></c>'


def rows(count, rollout):
    rate = (0.075, 0.08, 0.2)[rollout % 3]
    yield 1, ["Tax rate", rate]
    for n in range(2, count + 2):
        units, price = n % 90 + 1 + (n % (count // 20) == rollout), n % 997 / 4
        net = units * price
        formulas = [(f"D{n}*E{n}", net), (f"H{n}*$B$1", net * rate), (f"SUM(F{n}:H{n})", net + 5.5 + n % 7)]
        yield n, [f"Order {n}", f"Region {n % 12}", n, units, price, 5.5, n % 7, *formulas]


def write_workbook(path, cells, rollout):
    openpyxl.Workbook().save(path)
    with zipfile.ZipFile(path) as empty:
        parts = {name: empty.read(name) for name in empty.namelist()}
    with zipfile.ZipFile(path, "w") as book:
        for name, data in parts.items():
            if not name.endswith("sheet1.xml"):
                book.writestr(name, data)
        with book.open("xl/worksheets/sheet1.xml", "w") as sheet:
            sheet.write(
                b'<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><sheetData>'
            )
            for n, contents in rows(cells // len(COLUMNS), rollout):
                row = "".join(cell(column, n, each) for column, each in zip(COLUMNS, contents, strict=False))
                sheet.write(f'<row r="{n}">{row}</row>'.encode())
            sheet.write(b"</sheetData></worksheet>")


def main(folder, cells):
    books = [folder / f"r{rollout}.xlsx" for rollout in range(ROLLOUTS)]
    for rollout, path in enumerate(books):
        write_workbook(path, cells, rollout)
    (folder / "task.md").write_text("Work out the tax on each order, at 7.5%.")
    task = load_loose(folder / "task.md", None, books)
    with closing(ViewStore(Registry().readers.values(), folder / "views")) as store:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        assert not any(store.convert(path).error for path in books)
        start = time.process_time()
        survey = survey_pool(task, store)
        record, table = summarise(survey, "claims.txt"), survey.table()
        added = time.process_time() - start
    workers = resource.getrusage(resource.RUSAGE_CHILDREN)
    reading = workers.ru_utime + workers.ru_stime - before.ru_utime - before.ru_stime
    host = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{table.splitlines()[0]}, {sum(len(claim.folded) for claim in survey.disputed):,} folded")
    print(f"Reading {reading:.1f} s, surveying {added:.1f} s more: {1 + added / reading:.2f} x")
    print(
        f"Peak memory {host:.0f} MB, and {workers.ru_maxrss / 1024:.0f} MB in each of {os.cpu_count()} readers"
    )
    print(f"The record has {len(json.dumps(record)) // 3:,} tokens, at three characters a token")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary), int(sys.argv[1]) if sys.argv[1:] else 200_000)
