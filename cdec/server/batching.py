"""A bounded queue for the one thread that runs the models. Jobs that wait together are merged."""

import asyncio
import time
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Executor
from contextlib import suppress
from typing import Any, NamedTuple, Protocol

# Clients that were answered together come back one by one. If the first did not wait for the
# others, they would take turns in two small batches ever after.
_PATIENCE = 0.1  # as a share of the last batch's time
_LONGEST_WAIT = 0.1  # seconds
_LARGEST = 1024  # items of several jobs; the command sorts as many by length


class Work(Protocol):
    """What to do with a job's items. Jobs with equal work may be merged."""

    @property
    def merges(self) -> bool:
        """Whether each item's result is the same whatever other items it comes with."""

    def __call__(self, items: Sequence[Any], /) -> list[str]:
        """Return one result for each item."""


class QueueFull(Exception):
    pass


class _Job(NamedTuple):
    work: Work
    items: Sequence[Any]
    results: "asyncio.Future[list[str]]"


class Batcher:
    """Holds at most `capacity` items, waiting or in work. Jobs start in the order they came."""

    def __init__(self, worker: Executor, capacity: int) -> None:
        self._worker, self.capacity = worker, capacity
        self._waiting: deque[_Job] = deque()
        self._arrived = asyncio.Event()
        self._draining: asyncio.Task[None] | None = None
        self._expected, self._expected_by = 0, 0.0  # jobs, and the time until which they may come
        self.held = 0

    async def submit(self, work: Work, items: Sequence[Any]) -> list[str]:
        if not items:
            return []
        if self.held + len(items) > self.capacity:
            raise QueueFull
        job = _Job(work, items, asyncio.get_running_loop().create_future())
        self.held += len(items)
        self._waiting.append(job)
        self._arrived.set()
        if self._draining is None or self._draining.done():
            self._draining = asyncio.create_task(self._drain())
        return await asyncio.shield(job.results)

    async def _drain(self) -> None:
        while self._waiting:
            if self._waiting[0].work.merges:
                await self._wait_for_expected()
            batch, started = self._next_batch(), time.monotonic()
            await self._run(batch)
            now = time.monotonic()
            self._expected = len(self._waiting) + len(batch)
            self._expected_by = now + min(_PATIENCE * (now - started), _LONGEST_WAIT)

    async def _wait_for_expected(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(self._expected_by - time.monotonic()):
                while len(self._waiting) < self._expected and self.held < _LARGEST:
                    self._arrived.clear()
                    await self._arrived.wait()

    def _next_batch(self) -> list[_Job]:
        """Take the oldest job, and those that can join it."""
        first = self._waiting.popleft()
        batch, size, left = [first], len(first.items), deque[_Job]()
        for job in self._waiting:
            if first.work.merges and job.work == first.work and size + len(job.items) <= _LARGEST:
                batch.append(job)
                size += len(job.items)
            else:
                left.append(job)
        self._waiting = left
        return batch

    async def _run(self, batch: list[_Job]) -> None:
        items = [item for job in batch for item in job.items]
        try:
            results = await asyncio.wrap_future(self._worker.submit(batch[0].work, items))
        except Exception as error:
            if len(batch) > 1:  # halve it until the job at fault stands alone
                await self._run(batch[: len(batch) // 2])
                await self._run(batch[len(batch) // 2 :])
                return
            batch[0].results.set_exception(error)
        else:
            for job in batch:
                job.results.set_result(results[: len(job.items)])
                del results[: len(job.items)]
        self.held -= len(items)
