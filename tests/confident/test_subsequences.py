"""What the default model is given to learn from."""

import json
from dataclasses import asdict, replace

import pytest
import torch

from cdec.confident.subsequences import Subsequences
from cdec.models.paper.sampling import KeepRule
from cdec.text.vocabulary import EOS
from cdec.verify.statistics.corpus import CorpusStatistics
from cdec.verify.statistics.tense import TenseModel
from tests.confident.ferries import records, ship
from tests.models import test_kit

trained = test_kit.trained
pytestmark = pytest.mark.parametrize(
    "trained", [("confident_seq2seq", "bart", "sentences")], indirect=True
)
TEXT = "orla is a famous ferry from kelby , which won many prizes ."


def drawn(trained, rule, tenses=None, count=12):
    """Return the different texts that are drawn from one pair."""
    trained = replace(trained, statistics=CorpusStatistics.learn(records()).dumps(), tenses=tenses)
    pair = replace(ship(), references=(TEXT,))
    torch.manual_seed(0)
    targets = Subsequences(trained).draw([pair] * count, rule)[1].tolist()
    source = trained.codec.encode_record(pair)
    units = (trained.codec.decode(ids[: ids.index(EOS)], source) for ids in targets)
    return {" ".join(unit for unit in own if unit.strip()) for own in units}


def test_unbacked_phrases_are_skipped_whole_and_backed_words_never(trained):
    # A random model is sure of no word at all.
    assert drawn(trained, KeepRule(2, 0.2)) == {"orla is a ferry from kelby ."}


def test_what_the_model_is_sure_enough_of_stays(trained):
    assert drawn(trained, None) == drawn(trained, KeepRule(2, 1e-35)) == {TEXT}


def test_some_texts_are_put_in_the_neutral_tense(trained):
    tenses = json.dumps(asdict(TenseModel.learn(records())))
    assert drawn(trained, KeepRule(2, 0.2), tenses, 40) == {
        "orla is a ferry from kelby .",
        "orla has been a ferry from kelby .",
    }
