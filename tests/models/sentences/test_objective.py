import pytest
import torch

from cdec.models.batching import pad
from cdec.models.paper.objective import Variational
from cdec.models.sentences.objective import confident_loss, subsequence
from cdec.options import Options
from cdec.records import ReadOptions
from cdec.store.trained import Trained
from cdec.text.vocabulary import UNK
from cdec.training_flags import PhraseFlags
from cdec.writers.model import ModelWriter
from cdec.writers.writer import best_texts
from tests.models.sentences.conftest import CODEC, PAIRS, RECORDS, batch

BATCH = pad([source for source, _ in PAIRS[:8]]), pad([target for _, target in PAIRS[:8]])


@pytest.mark.parametrize(("land", "placeholders"), [("norland", 0), ("sudland", 1)])
def test_an_unsupported_claim_that_is_kept_becomes_a_placeholder(model, land, placeholders):
    source, target = batch({"name": "x", "licence": "k", "land": land}, "x is a norse pilot .")
    rule = PhraseFlags(skip="nothing", placeholder_below=0.6)
    kept = subsequence(model, source, model.cues.support(source), target, None, rule)
    assert (kept != target).sum() == (kept == UNK).sum() == placeholders


def test_part_of_a_word_never_becomes_a_placeholder(model):
    source, target = batch({"name": "x", "licence": "k", "land": "sudland"}, "x is a norse pilot .")
    model.continues[CODEC.words.ids["pilot"]] = 1  # as if the word were "norsepilot"
    rule = PhraseFlags(skip="nothing", placeholder_below=0.6)
    assert subsequence(model, source, model.cues.support(source), target, None, rule).equal(target)


@pytest.mark.parametrize("skip", ["phrases", "words", "nothing"])
def test_training_makes_no_tensor_on_the_default_device(model, skip):
    variational = Variational(phrases=PhraseFlags(skip=skip))
    torch.manual_seed(1)
    expected = confident_loss(model, *BATCH, variational).total
    torch.manual_seed(1)
    with torch.device("meta"):
        total = confident_loss(model, *BATCH, variational).total
        total.backward()
    assert total == expected


def test_search_makes_no_tensor_on_the_default_device(model):
    settings = Options(threshold=0.125, max_len_b=6)
    writer = ModelWriter(Trained(model.eval(), CODEC, ReadOptions()), settings)
    expected = best_texts(writer, RECORDS[:4])
    with torch.device("meta"):
        assert best_texts(writer, RECORDS[:4]) == expected
