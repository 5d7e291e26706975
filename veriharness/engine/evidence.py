"""The evidence rule: a verdict or a planned change cites a check that ran, and quotes its output.

It applies to every object in a record that has a list named `evidence`, so a protocol's own schemas get it.
"""

import copy
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from veriharness.interfaces.check import Check
from veriharness.protocol.records import Record, RecordShape, Schema, place
from veriharness.text import one_line, shorten

UNRESOLVED = "unresolved"
Key = tuple[str | int, ...]
_LOCATOR_COLUMN = re.compile(r"(?m)^[^\t\n]*\t")


@dataclass(frozen=True)
class Fault:
    """A statement whose evidence does not hold up."""

    key: Key
    can_be_unresolved: bool
    reasons: list[str]
    sound: list[Any]
    """Its citations that do hold up."""


def find_faults(
    record: Record, shape: RecordShape, checks: Mapping[str, Check], *, required: bool
) -> list[Fault]:
    faults = []
    for key, statement, schema in _statements(record, shape.schema, shape, ()):
        citations = statement.get("evidence") or []
        flaws = [_flaw(citation, checks) for citation in citations]
        reasons = [f"{place((*key, 'evidence', n))}: {flaw}" for n, flaw in enumerate(flaws) if flaw]
        verdicts = shape.resolve(schema.get("properties", {}).get("verdict")).get("enum", [UNRESOLVED])
        can_be_unresolved = isinstance(statement.get("verdict"), str) and UNRESOLVED in verdicts
        if required and not citations and statement.get("verdict") != UNRESOLVED:
            alternative = f", or give the verdict '{UNRESOLVED}'" if can_be_unresolved else ""
            reasons.append(f"{place(key)}: it has no evidence. Cite a check{alternative}.")
        if reasons:
            sound = [citation for citation, flaw in zip(citations, flaws, strict=True) if not flaw]
            faults.append(Fault(key, can_be_unresolved, reasons, sound))
    return faults


def withdraw(record: Record, faults: list[Fault]) -> tuple[Record, list[str]]:
    """The record without what the faults leave unsupported, and a warning for each."""
    record = copy.deepcopy(record)
    warnings = []
    # Last first, so that dropping an item does not move those still to come.
    for fault in reversed(faults):
        holders: list[Any] = [record]
        for part in fault.key:
            holders.append(holders[-1][part])
        statement = holders[-1]
        statement["evidence"] = fault.sound
        if fault.can_be_unresolved:
            statement["verdict"], fate = UNRESOLVED, "became unresolved"
        elif fault.key and isinstance(fault.key[-1], int):
            del holders[-2][fault.key[-1]]
            fate = "was dropped"
        else:
            fate = "stands unsupported"
        title = next((value for value in statement.values() if isinstance(value, str)), "")
        warnings.append(
            f"{place(fault.key)} {fate}, as its evidence did not hold up: {shorten(one_line(title), 200)}"
        )
    return record, warnings[::-1]


def citations(value: Any, key: Key = ()) -> Iterator[tuple[str, Record]]:
    """Every citation, with the place of the statement that makes it."""
    if isinstance(value, dict) and isinstance(value.get("evidence"), list):
        given = (c for c in value["evidence"] if isinstance(c, dict) and isinstance(c.get("check"), str))
        yield from ((place(key), citation) for citation in given)
    inside = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for name, inner in inside:
        yield from citations(inner, (*key, name))


def cited_checks(records: Mapping[str, Any], checks: Mapping[str, Check]) -> dict[str, Check]:
    return {c["check"]: checks[c["check"]] for _, c in citations(dict(records)) if c["check"] in checks}


def _statements(
    value: Any, schema: Schema, shape: RecordShape, key: Key
) -> Iterator[tuple[Key, Record, Schema]]:
    if isinstance(value, list):
        for number, item in enumerate(value):
            yield from _statements(item, shape.resolve(schema.get("items")), shape, (*key, number))
    elif isinstance(value, dict):
        fields = schema.get("properties", {})
        if _takes_citations(value, shape.resolve(fields.get("evidence")), shape):
            yield key, value, schema
        for name, inner in value.items():
            if name != "evidence":
                inner_schema = shape.resolve(fields.get(name, schema.get("additionalProperties")))
                yield from _statements(inner, inner_schema, shape, (*key, name))


def _takes_citations(statement: Record, declared: Schema, shape: RecordShape) -> bool:
    given = statement.get("evidence")
    if isinstance(given, list) and any(
        isinstance(citation, dict) and "check" in citation for citation in given
    ):
        return True
    items = shape.resolve(declared.get("items"))
    fits = items.get("type", "object") == "object" and "check" in items.get("properties", ["check"])
    return declared.get("type") == "array" and fits


def _flaw(citation: Any, checks: Mapping[str, Check]) -> str | None:
    if not isinstance(citation, dict) or not isinstance(citation.get("check"), str):
        return 'a citation is {"check": ID, "quote": TEXT}.'
    check = checks.get(citation["check"])
    if check is None:
        known = f"You can cite {shorten(', '.join(checks), 300)}." if checks else "You have run none."
        return (
            f"there is no check '{shorten(citation['check'], 60)}' of yours or in the records above. {known}"
        )
    quote = _squeezed(str(citation.get("quote") or ""))
    if check.is_image or quotes(quote, check):
        return None
    if not quote:
        return f"the quote is empty. Copy the deciding words from the output of {check.id}."
    if other := next((other for other in checks.values() if quotes(quote, other)), None):
        return f"the quote is not in the output of {check.id}, but it is in that of {other.id}."
    return (
        f"the quote is not in the output of {check.id}. Copy one unbroken passage exactly, with no ellipsis; "
        "cite the check again for a second passage."
    )


def quotes(quote: str, check: Check) -> bool:
    quote = _squeezed(quote)
    # A passage that runs over several lines of a view is quoted without the locators between them.
    return bool(quote) and (
        quote in _squeezed(check.output) or quote in _squeezed(_LOCATOR_COLUMN.sub("", check.output))
    )


def _squeezed(text: str) -> str:
    return "".join(text.split())
