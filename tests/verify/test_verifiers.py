import random
import subprocess
import sys

import pytest

from cdec.errors import CdecError
from cdec.records import Record
from cdec.results import Token
from cdec.verify.confidence import ConfidenceVerifier
from cdec.verify.entailment import EntailmentVerifier, load_judge
from cdec.verify.statistics.cooccurrence import CooccurrenceModel

from .marks import ADA, STRICT, assert_marks, audit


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
    verdict = assert_marks(POTTER, "Bo is a Marnish potter.", corpus, main=STRICT)
    assert verdict.tokens[3].source.field == "region"
    assert verdict.evidence == ("matching", "corpus")


def test_a_corpus_backs_neither_another_values_word_nor_a_common_boast(corpus):
    assert_marks(POTTER, "Bo is a [[peerless Korvan]] potter.", corpus, main=STRICT)


def test_a_corpus_knows_where_fields_stand(corpus):
    assert_marks(POTTER, "Bo is a potter under Vel.")
    assert_marks(POTTER, "Bo is a potter under [[Vel]].", corpus, main=STRICT)


def test_a_record_cannot_vouch_for_itself():
    one = Record(0, tuple(POTTER.items()), ("Bo is a Marnish potter.",) * 9)
    others = [Record(i, (("name", f"P{i}"),), (f"P{i} is here.",)) for i in range(99)]
    assert_marks(POTTER, "Bo is a [[Marnish]] potter.", CooccurrenceModel([one] * 9 + others))


def confident(confidence):
    def force(records, texts):
        scores = {"probability": 0.5, "attention": 0.5, "base_probability": None}
        for text in texts:  # cut otherwise than the audit cuts it
            yield [
                Token(token=word, confidence=confidence, source=None, deleted=False, **scores)
                for word in text.split()
            ]

    return ConfidenceVerifier(force)


@pytest.mark.parametrize(
    "sure", [confident(0.9), EntailmentVerifier(lambda pairs: [0.99] * len(pairs))]
)
def test_a_model_can_back_a_word_but_never_a_name_or_a_number(sure):
    assert_marks(ADA, "Ada Quill was an artist born in [[Paris]] in [[1816]].", sure, main=STRICT)


@pytest.mark.parametrize(
    "unsure", [confident(0.01), EntailmentVerifier(lambda pairs: [0.01] * len(pairs))]
)
def test_a_doubting_model_lowers_the_score(unsure):
    assert assert_marks(ADA, "Ada Quill was a painter.", unsure).faithfulness < 0.7


def test_a_text_that_is_not_entailed_needs_review():
    verdict = assert_marks(ADA, "Ada Quill was a painter.", EntailmentVerifier(lambda _: [0.2]))
    assert verdict.to_json()["status"] == "needs_review"


def test_an_entailment_model_loads_from_a_folder(entailment_model):
    judge = load_judge(str(entailment_model))
    pairs = [("the name is ada " * 200, "ada is a painter"), ("a", "the"), ("ada is", "a painter")]
    together = judge(pairs)
    assert together == pytest.approx([judge([pair])[0] for pair in pairs], abs=1e-5)
    assert len(set(together)) == 3
    assert audit(ADA, "", EntailmentVerifier(judge)).entailment == 0


def test_a_folder_with_no_model_is_refused(tmp_path):
    with pytest.raises(CdecError, match="cannot be loaded"):
        load_judge(str(tmp_path))
    with pytest.raises(CdecError, match="no such folder"):
        load_judge(str(tmp_path / "absent"))


def test_no_source_imports_torch_until_it_is_used():
    modules = "cdec.verify.confidence, cdec.verify.entailment, cdec_cli.audit"
    code = f"import sys, {modules}; assert not {{'torch', 'transformers'}} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
