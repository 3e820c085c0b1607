"""A made-up corpus whose tense follows from its dates, and a stand-in for a model of it."""

import json
import random
from dataclasses import asdict
from functools import cache
from types import SimpleNamespace

from cdec.models.config import SENTENCES, ModelConfig
from cdec.options import Options
from cdec.records import Record
from cdec.verify.statistics.corpus import CorpusStatistics
from cdec.verify.statistics.tense import TenseModel
from tests.faithful.conftest import generation

WRITTEN = 2010  # the corpus's own time
_SYLLABLES = ["bal", "dor", "fen", "kel", "mar", "nor", "ros", "tor", "ven", "zel"]


def ferry(rng):
    """Texts call a ferry "former" once its service has ended, and "was" once it is scrapped."""

    def name():
        return "".join(rng.sample(_SYLLABLES, 3)).title()

    state, start = rng.choice(["is a", "is a former", "was a"]), rng.randint(1950, 1990)
    end = "present" if state == "is a" else start + rng.randint(1, 10)
    table = {"name": name(), "kind": rng.choice(["ferry", "tug", "liner", "trawler"])}
    table |= {"port": name(), "service": f"{start}–{end}", "hull": name(), "signal": name()}
    if state == "was a":
        table["scrapped"] = str(rng.randint(end, WRITTEN))
    if state == "is a" and rng.random() < 0.3:
        table["refitted"] = str(WRITTEN)
    return {
        "table": table,
        "text": f"{table['name']} {state} {table['kind']} from {table['port']}.",
    }


def rows(count, seed=0):
    rng = random.Random(seed)
    return [ferry(rng) for _ in range(count)]


def records(count=300):
    return [Record(i, tuple(r["table"].items()), (r["text"],)) for i, r in enumerate(rows(count))]


def ship(**fields):
    known = {"name": "Orla", "kind": "ferry", "port": "Kelby", "service": "1990–present"}
    return Record(0, tuple((k, v) for k, v in (known | fields).items() if v))


@cache
def _learned():
    corpus = records()
    return CorpusStatistics.learn(corpus).dumps(), json.dumps(asdict(TenseModel.learn(corpus)))


def offering(*texts, family="seq2seq", **settings):
    """A `ModelWriter` whose search finds `texts`: each a string, or one with its words' scores."""
    evidence, tenses = _learned()
    found = [generation(t) if isinstance(t, str) else generation(t[0], **t[1]) for t in texts]
    trained = SimpleNamespace(
        model=SimpleNamespace(config=ModelConfig(9, 9, 9, family=family, form=SENTENCES)),
        codec=SimpleNamespace(spelling=SimpleNamespace(capitalise=True)),
        statistics=evidence,
        tenses=tenses,
    )
    return SimpleNamespace(
        trained=trained,
        options=Options(**{"lenpen": 1} | settings),
        write=lambda requests: [list(found) for _ in requests],
    )
