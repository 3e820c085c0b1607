"""What is the pretrained encoder-decoder's own."""

import html

import pytest
import torch

from cdec.models import confidence
from cdec.models.confidence import moved_share
from cdec.models.families import FAMILIES
from cdec.models.pretrained import backbone, seq2seq
from cdec.models.pretrained import decoding as seq2seq_decoding
from cdec.models.pretrained.decoding import Seq2SeqDecoding
from cdec.records import Record
from cdec.text.piece_codec import WritesPieces
from cdec.text.vocabulary import PAD
from tests.models import test_kit, toy
from tests.models.test_kit import batch

trained = test_kit.trained
confident = pytest.mark.parametrize("trained", [("confident_seq2seq", "t5")], indirect=True)


def test_the_attention_score_is_the_share_that_the_record_moves():
    given, without = torch.tensor([[1, 0, 0], [0.2, 0.3, 0.5], [0.5, 0.5, 0]]), torch.zeros(3, 3)
    without[:] = torch.tensor([0.2, 0.3, 0.5])
    assert moved_share(given, without)[:, 0].tolist() == pytest.approx([0.8, 0, 0.5])


@confident
def test_the_base_lm_cannot_see_the_record(trained, monkeypatch):
    seen = []
    monkeypatch.setitem(
        confidence._FORMULAS, "paper", lambda *terms: seen.append(terms) or terms[0]
    )
    source, target = batch(trained)
    for records in (source, source.flip(0)):
        seq2seq.confidences(trained.model, records, target)
    (_, model, base), (_, other_model, other_base) = seen
    assert torch.equal(base, other_base)
    assert not torch.allclose(model, other_model)


@confident
@torch.no_grad()
def test_training_and_the_search_find_the_same_confidences(trained):
    source, target = batch(trained)
    decoding, found = Seq2SeqDecoding(trained.model, source), []
    for ids in target.split(1, 1):
        decoding.weights()
        found.append(decoding.advance(torch.zeros_like(ids), ids).confidence)
    real = target != PAD
    expected = seq2seq.confidences(trained.model, source, target)
    torch.testing.assert_close(torch.cat(found, 1)[real], expected[real], rtol=1e-3, atol=0)


@pytest.mark.parametrize("kind", ["t5", "bart", "bert"])
def test_every_word_of_a_record_comes_back_intact(checkpoints, kind):
    family = "bert_to_bert" if kind == "bert" else "seq2seq"
    pieces = backbone.fetch(str(checkpoints / kind), FAMILIES[family].shape, (0, 0), 0).pieces
    codec = WritesPieces.over(toy.CODEC, pieces)
    value = "ivić ivic ivič 胡 飞 x x2 &lt;/s&gt; ## ##a ▁a straße hip-hop 1.88 <unk>"
    words = html.unescape(value).split()  # a bare </s> would be read as a tag of HTML
    source = codec.encode_record(Record(0, (("name", value),)))
    units = codec.decode(codec.encode_text(words, source)[:-1].tolist(), source)
    assert [unit for unit in units if unit.strip()] == words


@pytest.mark.parametrize(
    "trained",
    [("seq2seq", "t5"), ("seq2seq", "bart"), ("bert_to_bert", "bert", "copying")],
    indirect=True,
    ids=lambda system: system[1],
)
@torch.no_grad()
def test_prefixes_that_share_a_record_write_what_they_would_with_copies_of_it(trained, monkeypatch):
    def search():
        decoding = Seq2SeqDecoding(trained.model, batch(trained)[0])
        decoding.weights()
        ids = torch.arange(9).view(3, 3) + 10
        decoding.advance(torch.zeros_like(ids), ids)
        decoding.keep(torch.tensor([0, 2]))
        weights = decoding.weights()
        evidence = decoding.advance(torch.tensor([[2, 0], [1, 1]]), ids[:2, :2])
        kept = decoding._decoders[0]._cache.cross_attention_cache.layers[0].keys
        return len(kept), (weights, evidence.attention, decoding.weights())

    rows, shared = search()
    monkeypatch.setattr(seq2seq_decoding, "shares_record", lambda _: False)
    copies, expected = search()
    assert (rows, copies) == (2, 4)
    torch.testing.assert_close(shared, expected)


@confident
def test_encoding_a_few_records_at_a_time_changes_nothing(trained, monkeypatch):
    source = batch(trained)[0]
    together = trained.model.encode(source)
    monkeypatch.setattr(seq2seq, "_CACHED_PIECES", 1)
    apart = trained.model.encode(source)
    torch.testing.assert_close(apart.states[apart.real], together.states[together.real])
