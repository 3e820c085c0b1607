import random
import subprocess
import sys

import pytest

from cdec.records import Record
from cdec.verify.matching_verifier import MatchingVerifier
from cdec.verify.statistics.cooccurrence import CooccurrenceModel

from .marks import STRICT, assert_marks


@pytest.fixture(scope="module")
def corpus():
    rng = random.Random(0)
    records = []
    for i in range(300):
        region, people = rng.choice([("Ost", "Ostic"), ("Vel", "Marnish"), ("Dun", "Korvan")])
        boast = rng.choice(["", "", "peerless "])
        fields = (("name", f"P{i}"), ("region", region), ("type", "potter"), ("zug", f"Z{i}"))
        text = f"P{i} is a {boast}{people} potter under Z{i}."
        records.append(Record(i, fields, (text,)))
    return CooccurrenceModel(records)


POTTER = {"name": "Bo", "region": "Vel", "type": "potter", "zug": "Li"}


def test_a_corpus_backs_the_word_that_goes_with_a_value(corpus):
    assert_marks(POTTER, "Bo is a [[Marnish]] potter.", main=STRICT)
    verdict = assert_marks(POTTER, "Bo is a Marnish potter.", main=MatchingVerifier(True, corpus))
    assert verdict.tokens[3].source.field == "region"
    assert verdict.evidence == ("matching", "corpus")


def test_a_corpus_backs_neither_another_values_word_nor_a_common_boast(corpus):
    assert_marks(POTTER, "Bo is a [[peerless Korvan]] potter.", main=MatchingVerifier(True, corpus))


def test_a_record_cannot_vouch_for_itself():
    one = Record(0, tuple(POTTER.items()), ("Bo is a Marnish potter.",) * 9)
    others = [Record(i, (("name", f"P{i}"),), (f"P{i} is here.",)) for i in range(99)]
    corpus = CooccurrenceModel([one] * 9 + others)
    assert_marks(POTTER, "Bo is a [[Marnish]] potter.", main=MatchingVerifier(corpus=corpus))


def test_auditing_imports_no_torch_until_the_learned_verifier_is_loaded():
    modules = "cdec.pipeline.auditing, cdec_cli.audit"
    code = f"import sys, {modules}; assert not {{'torch', 'transformers'}} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
