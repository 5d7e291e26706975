"""Reading a workbook cold, beside openpyxl. Run by hand: python tests/benchmarks/workbooks.py [RUNS]

Each figure is from a new process and includes its imports and its children, such as the reader's worker.
"""

import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

COLUMNS = 10
# A child's peak memory starts from its parent's, so this process never holds a workbook.
GENERATE = """
import sys, xlsxwriter
with xlsxwriter.Workbook(sys.argv[1]) as book:
    sheet = book.add_worksheet()
    money, share, day = (book.add_format({"num_format": code}) for code in ("#,##0.00", "0.0%", "yyyy-mm-dd"))
    for row in range(int(sys.argv[2])):
        units, price, n = row % 90 + 1, row % 997 / 4, row + 1
        sheet.write_row(row, 0, [f"Order {row}", f"Region {row % 12}", row, units])
        sheet.write(row, 4, price, money)
        sheet.write(row, 5, 0.075, share)
        sheet.write(row, 6, 45000 + row % 700, day)
        sheet.write_formula(row, 7, f"=D{n}*E{n}", money, units * price)
        sheet.write_formula(row, 8, f"=H{n}*F{n}", money, units * price * 0.075)
        sheet.write_formula(row, 9, f"=SUM(H{n}:I{n})", money, units * price * 1.075)
"""
OPENPYXL = """
import sys, openpyxl
books = [openpyxl.load_workbook(sys.argv[1], data_only=values, read_only={read_only}) for values in (False, True)]
for book in books:
    print(sum(cell.value is not None for row in book.active.iter_rows() for cell in row))
"""
PEERS = {
    "openpyxl": [sys.executable, "-c", OPENPYXL.format(read_only=False)],
    "openpyxl, read-only": [sys.executable, "-c", OPENPYXL.format(read_only=True)],
}
# A library call, as the peers are. The command adds the start-up of its argument parser.
OURS = [sys.executable, "-c", "import sys, veriharness; print(veriharness.read_file(sys.argv[1]).text)"]
COMMAND = [str(Path(sys.executable).with_name("veriharness")), "read"]


def measure(command, path):
    """CPU seconds, the peak MB of the largest process, and the lines printed."""
    with tempfile.TemporaryDirectory() as home, tempfile.TemporaryFile() as output:
        process = subprocess.Popen([*command, path], stdout=output, env={"HOME": home, "PATH": os.defpath})
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0, command
        output.seek(0)
        return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, sum(1 for _ in output)


def compare(commands, cells, runs):
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder, "orders.xlsx"))
        subprocess.run([sys.executable, "-c", GENERATE, path, str(cells // COLUMNS)], check=True)
        rounds = [{name: measure(command, path) for name, command in commands.items()} for _ in range(runs)]
    assert all(each["veriharness"][2] > cells for each in rounds), "the view lacks cells"
    seconds = {name: statistics.median(each[name][0] for each in rounds) for name in commands}
    for name in commands:
        memory = max(each[name][1] for each in rounds)
        ratio = seconds[name] / seconds["veriharness"]
        print(
            f"{cells:>9,} cells  {name:<20} {seconds[name]:6.2f} s  {memory:4.0f} MB  {ratio:4.1f} x",
            flush=True,
        )
    return seconds["veriharness"]


if __name__ == "__main__":
    small = compare(
        {"veriharness": OURS, "veriharness read": COMMAND, **PEERS},
        200_000,
        int(sys.argv[1]) if sys.argv[1:] else 3,
    )
    large = compare({"veriharness": OURS}, 2_000_000, 1)
    print(f"Ten times the cells take {large / small:.1f} times as long.")
