"""What a run has spent, and whether it may go on."""

import asyncio
import contextlib
from collections import defaultdict

from veriharness.engine.errors import StopError
from veriharness.interfaces.model import Usage

_NEARLY_SPENT = 0.85


class Budget:
    def __init__(self, max_cost: float | None) -> None:
        self.by_stage: dict[str, list[Usage]] = defaultdict(list)
        self._max_cost = max_cost
        self._spent = 0.0
        self._unpriced = False
        self._stopped = asyncio.Event()
        self._reason = ""

    def add(self, stage: str, usage: Usage) -> None:
        self.by_stage[stage].append(usage)
        self._spent += usage.cost_usd or 0
        self._unpriced |= usage.cost_usd is None

    @property
    def nearly_spent(self) -> bool:
        return self._max_cost is not None and _NEARLY_SPENT * self._max_cost <= self._spent < self._max_cost

    def stop(self, reason: str) -> None:
        """Allow no new call. Those in flight are paid for, so they finish."""
        self._reason = self._reason or reason
        self._stopped.set()

    def check(self) -> None:
        if self._max_cost is not None and self._unpriced:
            self.stop("A reply came with no cost, so --max-cost cannot be kept. Resume without it.")
        elif self._max_cost is not None and self._spent >= self._max_cost:
            self.stop(
                f"${self._spent:.4f} is spent, and --max-cost is ${self._max_cost:g}. Resume with more."
            )
        if self._stopped.is_set():
            raise StopError(self._reason)

    async def sleep(self, seconds: float) -> None:
        """Wait, but not for a run that has stopped."""
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._stopped.wait(), seconds)
        self.check()
