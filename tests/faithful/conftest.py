import random

import pytest

from cdec.experiments.synthetic import biography
from cdec.records import Record
from cdec.results import Generation, Token
from cdec.text.words import Tokeniser
from cdec.verify.statistics.corpus import CorpusStatistics, load_statistics

ADA = Record(
    0,
    (
        ("name", "Ada Quill"),
        ("birth_date", "3 July 1966"),
        ("birth_place", "Port Ellen"),
        ("death_date", "9 May 2001"),
        ("occupation", "painter"),
    ),
)


@pytest.fixture(scope="session")
def learned():
    """As it comes back from a model folder."""
    rng = random.Random(0)
    rows = [biography(rng) for _ in range(300)]
    records = [Record(i, tuple(r["table"].items()), (r["text"],)) for i, r in enumerate(rows)]
    return load_statistics(CorpusStatistics.learn(records).dumps())


def generation(text, **sure):
    """`sure` gives some words a probability and confidence other than 1."""
    tokens = tuple(
        Token(
            token=word,
            confidence=sure.get(word, 1.0),
            probability=sure.get(word, 1.0),
            source=None,
            deleted=False,
            attention=0.0,
            base_probability=None,
        )
        for word in Tokeniser().split(text)
    )
    return Generation(id=0, text=text, tokens=tokens, score=0.0)
