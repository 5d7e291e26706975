"""Whoever takes the deliverables looks for them by name."""

from pathlib import Path

from veriharness import Problem, Review, Rule
from veriharness_plugins.rules.common import capped, files_in


class KeepsBaseFiles(Rule):
    """Every file of the base keeps its name and is not emptied."""

    name = "keeps-base-files"

    async def check(self, review: Review) -> list[Problem]:
        if review.base is None or review.delivered is None:
            return []
        problems = []
        for name in files_in(review.base):
            delivered = review.delivered / name
            if not delivered.is_file():
                fault, kind = "is missing; every file of the base keeps its name", "missing"
            elif is_blank(delivered) and not is_blank(review.base / name):
                fault, kind = "was emptied", "emptied"
            else:
                continue
            message = f"The file {fault}. Copy it back from the base's deliverables, and edit it in place."
            problems.append(Problem(file=name, kind=kind, message=message))
        return capped(problems)


def is_blank(path: Path) -> bool:
    """Nothing but white space, which is what `echo > file` leaves."""
    with path.open("rb") as file:
        return not any(block.strip() for block in iter(lambda: file.read(65536), b""))
