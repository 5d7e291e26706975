"""Run as a program, `ENGINE SOURCE TARGET`, so that an engine that hangs or crashes can be left behind.

Standard input names the functions that the workbook uses.
"""

import sys


def _formualizer(source: str, target: str) -> None:
    import formualizer

    # It does not report an unknown function whose error IFERROR hides, so each is tried alone first.
    trial = formualizer.Workbook()
    trial.add_sheet("Trial")
    for function in sys.stdin.read().split():
        trial.set_formula("Trial", 1, 1, f"={function}()")
        result = trial.evaluate_cell("Trial", 1, 1)
        if isinstance(result, dict) and result.get("kind") == "Name":
            raise ValueError(f"it lacks the function {function}")
    # Its `Workbook` class would give wrong values where this call refuses.
    formualizer.recalculate_xlsx_file(source, target)


def _ironcalc(source: str, target: str) -> None:
    import ironcalc

    model = ironcalc.load_from_xlsx(source)
    model.evaluate()
    model.save_to_xlsx(target)


if __name__ == "__main__":
    {"formualizer": _formualizer, "ironcalc": _ironcalc}[sys.argv[1]](*sys.argv[2:])
