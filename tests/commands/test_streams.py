"""The commands hold a bounded number of rows. benchmarks/streams.py measures their memory."""

import gc
import json
from collections import Counter
from pathlib import Path

import pytest

from cdec.journal import Journal
from cdec.pipeline import auditing
from cdec.records import Record
from cdec.scratch import Spool, commonest
from cdec.verify.values import index
from cdec.verify.verdict import Verdict
from tests.verify.toy import NumberVerifier

ROWS = 700


@pytest.mark.parametrize(
    "line",
    [
        "audit",
        "audit --hyp in.jsonl --output-format jsonl",
        "audit --hyp in.jsonl --summary",
        "audit --hyp in.jsonl in.jsonl --output-format html",
        "generate --wording w.toml --output-format csv",
        "generate --wording w.toml --output-format xlsx",
    ],
)
def test_few_records_are_alive_when_the_last_is_answered(cli, tmp_path, monkeypatch, line):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(auditing, "load_verifier", lambda *_, **__: NumberVerifier())
    Path("w.toml").write_text('[fields]\nwatts = "It draws {value} watts."\n')
    rows = ({"id": f"lamp-{i}", "watts": i, "text": f"It draws {i}1."} for i in range(ROWS))
    Path("in.jsonl").write_text("\n".join(map(json.dumps, rows)))
    index._cached_index.cache_clear()  # it may hold the lamps of an earlier test
    results, alive = Journal.results, Counter()

    def counting(journal, window, *rest):
        if window[-1][0].id == f"lamp-{ROWS - 1}":
            held = (one for one in gc.get_objects() if type(one) in (Record, Verdict))
            alive.update(type(one) for one in held if str(one.id).startswith("lamp-"))
        return results(journal, window, *rest)

    monkeypatch.setattr(Journal, "results", counting)
    cli(*line.split(), "--input", "in.jsonl", "--output", "out")
    assert 0 < max(alive.values()) < ROWS / 2


def test_a_spool_can_be_read_twice_and_extended_while_it_is_read():
    items = [str(i) * 1000 for i in range(1000)]  # enough to reach the disk
    spool = Spool(items[:-1])
    reading = iter(spool)
    first = next(reading)
    spool.append(items[-1])
    assert [first, *reading] == list(spool) == items


def test_the_commonest_texts_break_ties_alphabetically():
    assert commonest("cabbc", 2) == [("b", 2), ("c", 2)]
