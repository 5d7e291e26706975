"""Scoring each rollout alone, and picking the best mean."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from statistics import fmean
from typing import Any

from pydantic import Field

from veriharness import Role, Stage, VeriHarnessError
from veriharness_plugins.roles.records import Strict


class Score(Strict):
    reason: str
    score: float = Field(ge=0, le=10)


class Standings(Strict):
    base: str
    scores: dict[str, float]


class Scorer(Role):
    """Scores the one rollout that it sees, from 0 to 10."""

    name = "scorer"
    Record = Score
    prompt = Path("prompts/scorer.md")


class Tally(Role):
    """Picks the rollout with the best mean `score` in the stages that it reads. It uses no model."""

    name = "tally"
    Record = Standings
    uses_model = False

    async def run(self, stage: Stage) -> Mapping[str, Any]:
        scores: dict[str, list[float]] = defaultdict(list)
        for name, entries in stage.records.items():
            for entry in entries or ():
                score = entry["record"].get("score") if isinstance(entries, list) else None
                if not isinstance(score, int | float) or entry["item"] not in stage.rollouts:
                    raise VeriHarnessError(
                        f"to be tallied, '{name}' needs `for_each: rollouts` and a number `score`."
                    )
                scores[entry["item"]].append(score)
        if not scores:
            raise VeriHarnessError(
                "there are no scores to tally. Make it read a stage that scores each rollout."
            )
        means = {rollout: round(fmean(values), 6) for rollout, values in scores.items()}
        top = max(means.values())
        best = [rollout for rollout, mean in means.items() if mean == top]
        base = stage.random.choice(best)
        if len(best) > 1:
            stage.warn(f"a tie between {', '.join(best)}; {base} was drawn by the run's seed.")
        return {"base": base, "scores": means}
