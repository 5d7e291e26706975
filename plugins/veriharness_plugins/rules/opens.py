"""A deliverable that does not open is worth nothing."""

from veriharness import Problem, Review, Rule
from veriharness_plugins.rules.common import capped, changes, listed

CATCH_ALL_READER = "text"


class Opens(Rule):
    """Every added or changed file can be read, unless the base's had the same fault."""

    name = "opens"

    async def check(self, review: Review) -> list[Problem]:
        problems = []
        for change in changes(review):
            after = await review.view(change.after)
            if not after.error and not after.warnings:
                continue
            before = await review.view(change.before) if change.before else None
            if not after.error:
                if new := [note for note in after.warnings if not before or note not in before.warnings]:
                    review.warn(f"{change.name} opens, with a warning: {listed(new, most=2)}")
            elif after.reader == CATCH_ALL_READER and (before is None or before.error):
                review.warn(f"{change.name} was not checked: no reader knows its format, and {after.error}.")
            elif before and before.error == after.error:
                review.warn(f"{change.name} does not open, and neither did the base's: {after.error}")
            else:
                fix = "Copy it back from the base and edit it again" if before else "Write it again"
                message = (
                    f"The file does not open: {after.error.rstrip('.')}. {fix}, then check it with `read`."
                )
                problems.append(Problem(file=change.name, kind="does-not-open", message=message))
        return capped(problems)
