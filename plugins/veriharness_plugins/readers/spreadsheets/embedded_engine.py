"""Run as a program, `ENGINE SOURCE TARGET`, so that an engine that hangs or crashes can be left behind."""

import sys


def _formualizer(source: str, target: str) -> None:
    import formualizer

    # Its `Workbook` class would give wrong values where this call refuses.
    if unknown := formualizer.recalculate_xlsx_file(source, target)["summary"].get("unknown_functions"):
        raise ValueError(f"it lacks functions that the workbook uses: {unknown}")


def _ironcalc(source: str, target: str) -> None:
    import ironcalc

    model = ironcalc.load_from_xlsx(source)
    model.evaluate()
    model.save_to_xlsx(target)


if __name__ == "__main__":
    {"formualizer": _formualizer, "ironcalc": _ironcalc}[sys.argv[1]](*sys.argv[2:])
