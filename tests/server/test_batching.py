import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

from cdec.server import batching
from cdec.server.batching import Batcher, QueueFull


class Upper:
    def __init__(self, merges=True):
        self.merges, self.batches = merges, []

    def __call__(self, items):
        self.batches.append("".join(items))
        if "!" in items:
            raise ValueError("a bad item")
        return [item.upper() for item in items]


def together(*jobs, capacity=5000):
    """Submit the jobs at once, and return each one's results or error."""

    async def run():
        with ThreadPoolExecutor(1) as worker:
            batcher = Batcher(worker, capacity)
            submitted = (batcher.submit(work, list(items)) for work, items in jobs)
            found = await asyncio.gather(*submitted, return_exceptions=True)
        assert batcher.held == 0
        return ["".join(one) if isinstance(one, list) else type(one) for one in found]

    return asyncio.run(run())


def test_jobs_with_the_same_work_share_a_batch():
    first, second = Upper(), Upper()
    assert together((first, "ab"), (second, "x"), (first, ""), (first, "c")) == ["AB", "X", "", "C"]
    assert (first.batches, second.batches) == (["abc"], ["x"])


def test_a_batch_waits_for_the_clients_of_the_last(monkeypatch):
    monkeypatch.setattr(batching, "_PATIENCE", 1e9)
    monkeypatch.setattr(batching, "_LONGEST_WAIT", 60)
    work = Upper()

    async def client(batcher, item, delay):
        await batcher.submit(work, [item])
        await asyncio.sleep(delay)
        await batcher.submit(work, [item])

    async def run():
        with ThreadPoolExecutor(1) as worker:
            batcher = Batcher(worker, 10)
            await asyncio.gather(client(batcher, "a", 0), client(batcher, "b", 0.05))

    asyncio.run(run())
    assert work.batches == ["ab", "ab"]


def test_work_that_depends_on_its_batch_is_not_merged():
    work = Upper(merges=False)
    together((work, "ab"), (work, "c"))
    assert work.batches == ["ab", "c"]


def test_a_batch_has_a_largest_size():
    work = Upper()
    together((work, "a" * 1000), (work, "b" * 1000), (work, "c"))
    assert list(map(len, work.batches)) == [1001, 1000]


@pytest.mark.parametrize("place", range(5))
def test_a_failure_is_only_its_own_jobs(place):
    work, items, expected = Upper(), ["a", "bc", "d", "e"], ["A", "BC", "D", "E"]
    items.insert(place, "x!")
    expected.insert(place, ValueError)
    assert together(*((work, own) for own in items)) == expected


def test_a_full_queue_refuses_only_what_does_not_fit():
    work = Upper()
    assert together((work, "ab"), (work, "cd"), (work, "e"), capacity=3) == ["AB", QueueFull, "E"]
