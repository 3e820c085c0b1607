"""A corpus of painters and pilots, whose texts give a nationality that half the records lack."""

import random

import pytest

from cdec.models.batching import pad
from cdec.models.config import ModelConfig
from cdec.models.sentences.network import SentenceGenerator
from cdec.records import Record
from cdec.text.learning import CodecOptions, learn_codec
from cdec.text.words import Tokeniser

PEOPLES = {"norland": "norse", "sudland": "sudish", "ostland": "ostic"}


def person(number, draw):
    land, flies = draw.choice(list(PEOPLES)), draw.random() < 0.5
    table = {"name": f"n{number}", "club": "aero"}  # every member is in the one club
    table |= {"licence": f"l{number}"} if flies else {"studio": f"s{number}"}
    table |= {"land": land} if number % 2 else {}
    table |= {"year": f"y{number}"}
    year = f" ( born y{number} )" * (draw.random() < 0.85)
    text = f"n{number}{year} is a {PEOPLES[land]} {'pilot' if flies else 'painter'} ."
    return Record(number, tuple(table.items()), (text,))


RECORDS = [person(number, random.Random(number)) for number in range(240)]
CODEC = learn_codec(
    RECORDS,
    ["name", "club", "licence", "studio", "land", "year"],
    Tokeniser(tokenised=True),
    CodecOptions(),
)


def encode(table, text=""):
    source = CODEC.encode_record(Record(0, tuple(table.items())))
    return source.ids, CODEC.encode_text(text.split(), source)


def batch(table, text=""):
    source, target = encode(table, text)
    return pad([source]), pad([target])


PAIRS = [encode(dict(record.fields), record.references[0]) for record in RECORDS]


@pytest.fixture
def model():
    sizes = len(CODEC.words), CODEC.writable, len(CODEC.fields)
    network = SentenceGenerator(ModelConfig(*sizes, 16, 0.1, form="sentences"))
    network.learn_corpus(PAIRS, CODEC.words.symbols)
    return network
