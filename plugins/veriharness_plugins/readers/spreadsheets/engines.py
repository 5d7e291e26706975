"""Programs that recalculate a workbook. None always equals Excel, so each result carries its engine's name."""

import math
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from veriharness import UnreadableError
from veriharness_plugins.readers import libreoffice
from veriharness_plugins.readers.spreadsheets import embedded_engine
from veriharness_plugins.readers.spreadsheets.addresses import Place
from veriharness_plugins.readers.spreadsheets.cells import DATA_TABLE, Cell, ErrorValue, Value
from veriharness_plugins.readers.spreadsheets.dependencies import Dependencies
from veriharness_plugins.readers.spreadsheets.formulas import as_typed, tokens
from veriharness_plugins.readers.spreadsheets.model import Model, load_model

ENGINES = ("LibreOffice", "formualizer", "ironcalc")
ENGINE_SECONDS = 50

# `#NAME?` is absent: from an engine, it may mean no more than a feature that the engine lacks.
_EXCEL_ERRORS = {"#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#N/A"}


@dataclass(frozen=True, kw_only=True)
class Recalculation:
    engine: str
    values: dict[Place, Value]
    """Without the cells that the engine cannot compute, and those that depend on them."""
    failure: str = ""


def recalculate(engine: str, model: Model, dependencies: Dependencies) -> Recalculation:
    try:
        with _recalculated(engine, model.path, dependencies.functions) as copy:
            results = load_model(copy, typed_in=False).cells
    except UnreadableError as error:
        return Recalculation(engine=engine, values={}, failure=str(error))
    beyond = {place for place in model.computed if _is_beyond(model.cells[place], results.get(place))}
    beyond |= dependencies.downstream(beyond)
    return Recalculation(
        engine=engine, values={place: results[place].value for place in model.computed if place not in beyond}
    )


def same_value(first: Value, second: Value) -> bool:
    """Engines differ in a number's last digits, in which error they give, and in whether TRUE is 1."""
    if isinstance(first, float | bool) and isinstance(second, float | bool):
        return math.isclose(first, second, rel_tol=1e-9, abs_tol=1e-8)
    return first == second or (isinstance(first, ErrorValue) and isinstance(second, ErrorValue))


def _is_beyond(cell: Cell, result: Cell | None) -> bool:
    if result is None or result.value is None or (cell.formula or "").startswith(DATA_TABLE):
        return True
    if result.value == cell.value and isinstance(result.value, ErrorValue):
        return False
    if isinstance(result.value, ErrorValue) and result.value.code not in _EXCEL_ERRORS:
        return True
    # IFERROR can hide an unknown function's error, but such a function is saved in lower case.
    formula = as_typed(result.formula or "")
    return not formula.isupper() and any((token["function"] or "").islower() for token in tokens(formula))


@contextmanager
def _recalculated(engine: str, path: Path, functions: set[str]) -> Iterator[Path]:
    if engine == "LibreOffice":
        with libreoffice.converted(path, ".xlsx", recalculate=True, timeout=ENGINE_SECONDS) as copy:
            yield copy
        return
    with tempfile.TemporaryDirectory(prefix="veriharness-engine-") as folder:
        copy = Path(folder, "recalculated.xlsx")
        command = [sys.executable, "-P", "-Xutf8", embedded_engine.__file__, engine, str(path), str(copy)]
        try:
            ending = subprocess.run(
                command,
                input=" ".join(sorted(functions)),
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=ENGINE_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise UnreadableError(f"It did not finish within {ENGINE_SECONDS} seconds.") from None
        if ending.returncode:
            last_words = "".join(ending.stderr.strip().splitlines()[-1:]).replace(str(path), "the file")
            reason = last_words.partition("Error: ")[2] or last_words or f"exit code {ending.returncode}"
            raise UnreadableError(f"It refused: {reason[:200]}.")
        yield copy
