"""Every model call goes through here: one retry policy, and one limit on the rate."""

import asyncio
import random
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from veriharness.engine.budget import Budget
from veriharness.engine.errors import StopError
from veriharness.engine.limits import Limits
from veriharness.interfaces.model import Model, ModelError, Reply, Request
from veriharness.runs.journal import Journal
from veriharness.text import counted

FIRST_BACKOFF_SECONDS = 1.0
MAX_BACKOFF_SECONDS = 60.0
MAX_RETRY_AFTER_SECONDS = 600.0


class Caller:
    def __init__(self, limits: Limits, budget: Budget, journal: Journal) -> None:
        self._limits = limits
        self._budget = budget
        self._journal = journal
        self._interval = 60 / limits.requests_per_minute if limits.requests_per_minute else 0.0
        self._next_start = 0.0
        self._paused_until: dict[str, float] = {}
        self._first_calls: dict[tuple[str, str], asyncio.Event] = {}

    async def complete(self, model: Model, request: Request, stage: str) -> Reply:
        async with self._behind_first_call(model, stage):
            attempts = 0
            while True:
                attempts += 1
                try:
                    await self._wait_for_turn(model)
                    return await model.complete(request)
                except ModelError as error:
                    if error.kind != "transient":
                        raise
                    if attempts > self._limits.retries:
                        raise ModelError(f"no answer in {counted(attempts, 'attempt')}: {error}") from error
                    wait = self._wait_after(error, model, attempts)
                    self._journal.write(
                        "retry", stage=stage, context=request.context, error=str(error), wait=wait
                    )
                await self._budget.sleep(wait)

    def _wait_after(self, error: ModelError, model: Model, attempts: int) -> float:
        if error.retry_after is None:
            backoff = min(FIRST_BACKOFF_SECONDS * 2.0 ** min(attempts - 1, 30), MAX_BACKOFF_SECONDS)
            return round(backoff * random.uniform(0.5, 1), 2)
        if error.retry_after > MAX_RETRY_AFTER_SECONDS:
            raise StopError(
                f"{model.name} asks for a wait of {error.retry_after:.0f} s. Resume after that: {error}"
            )
        # The provider's limit is on the account, so every context that uses this model waits.
        until = time.monotonic() + error.retry_after
        self._paused_until[model.name] = max(until, self._paused_until.get(model.name, 0))
        return error.retry_after

    async def _wait_for_turn(self, model: Model) -> None:
        while (wait := max(self._next_start, self._paused_until.get(model.name, 0)) - time.monotonic()) > 0:
            await self._budget.sleep(wait)
        self._budget.check()
        if self._journal.full:
            raise self._journal.full
        self._next_start = time.monotonic() + self._interval

    @asynccontextmanager
    async def _behind_first_call(self, model: Model, stage: str) -> AsyncIterator[None]:
        """A stage's contexts begin alike. Sent at once, each would pay to write the same prefix to the cache."""
        key = (model.name, stage)
        if key in self._first_calls and model.charges_cache_writes:
            await self._first_calls[key].wait()
        try:
            self._first_calls.setdefault(key, asyncio.Event())
            yield
        finally:
            self._first_calls[key].set()
