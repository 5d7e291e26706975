"""How two files differ, by their segments and their parts."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from pathlib import Path

from veriharness.interfaces.reader import Segment, UnreadableError
from veriharness.views.store import ViewStore, file_digest

# Aligning is quadratic at worst. Past this, segments are compared by locator alone.
MAX_ALIGNED_SEGMENTS = 5_000


def diff(store: ViewStore, before: Path, after: Path) -> str:
    if file_digest(before) == file_digest(after):
        return "The files are identical, byte for byte.\n"
    old, new = store.view(before), store.view(after)
    notes = [
        f"[The {which} file {note}]"
        for which, view in (("first", old), ("second", new))
        for note in (
            [f"cannot be opened: {view.error}"]
            if view.error
            else [f"has a warning: {w}" for w in view.warnings]
        )
    ]
    if old.error or new.error:
        return "\n".join([*notes, "The bytes differ; the content was not compared.\n"])
    content = _content_changes(old.segments, new.segments) or ["The bytes differ, but the text is the same."]
    return "\n".join([*notes, *content, *_part_changes(store, before, after), ""])


def _line(sign: str, segment: Segment) -> str:
    return f"{sign} {segment.locator}\t" + segment.text.replace("\n", f"\n{sign} \t")


def _content_changes(old: Sequence[Segment], new: Sequence[Segment]) -> list[str]:
    """Cells keep their locators and paragraphs shift, so take whichever reading is shorter."""
    by_locator = list(_by_locator(old, new))
    aligned = _aligned(old, new) if len(by_locator) > 2 else None
    return aligned if aligned and len(aligned) < len(by_locator) else by_locator


def _by_locator(old: Sequence[Segment], new: Sequence[Segment]) -> Iterator[str]:
    unmatched: dict[str, list[Segment]] = {}
    for segment in reversed(new):
        unmatched.setdefault(segment.locator, []).append(segment)
    for segment in old:
        twins = unmatched.get(segment.locator)
        twin = twins.pop() if twins else None
        if twin != segment:
            yield _line("-", segment)
            if twin:
                yield _line("+", twin)
    yield from (_line("+", segment) for segment in new if segment in unmatched[segment.locator])


def _common_start(old: Sequence[str], new: Sequence[str]) -> int:
    pairs = enumerate(zip(old, new, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(old), len(new)))


def _aligned(old: Sequence[Segment], new: Sequence[Segment]) -> list[str] | None:
    old_texts, new_texts = [s.text for s in old], [s.text for s in new]
    head = _common_start(old_texts, new_texts)
    tail = _common_start(old_texts[head:][::-1], new_texts[head:][::-1])
    old_end, new_end = len(old) - tail, len(new) - tail
    if max(old_end, new_end) - head > MAX_ALIGNED_SEGMENTS:
        return None
    steps = SequenceMatcher(None, old_texts[head:old_end], new_texts[head:new_end]).get_opcodes()
    lines: list[str] = []
    kept = [*zip(old[:head], new[:head], strict=True), *zip(old[old_end:], new[new_end:], strict=True)]
    for action, old_from, old_to, new_from, new_to in steps:
        gone, come = old[head + old_from : head + old_to], new[head + new_from : head + new_to]
        if action == "equal":
            kept += zip(gone, come, strict=True)
        else:
            lines += [*(_line("-", s) for s in gone), *(_line("+", s) for s in come)]
    if moved := [(a.locator, b.locator) for a, b in kept if a.locator != b.locator]:
        lines.append(f"[{len(moved):,} unchanged segments moved, such as {moved[0][0]} to {moved[0][1]}]")
    return lines


def _part_changes(store: ViewStore, before: Path, after: Path) -> list[str]:
    try:
        old, new = store.parts(before), store.parts(after)
    except UnreadableError as error:
        return [f"[Parts were not compared: {error}]"]
    groups = {
        "lost": old.keys() - new.keys(),
        "added": new.keys() - old.keys(),
        "changed": {name for name in old.keys() & new.keys() if old[name] != new[name]},
    }
    return [f"Parts {how}: {', '.join(sorted(names))}" for how, names in groups.items() if names]
