"""Fetching a pretrained model and its tokeniser."""

import shutil

import pytest
import torch
import transformers

from cdec.errors import CdecError
from cdec.models.families import FAMILIES
from cdec.models.pretrained import backbone


def fetch(name, family="seq2seq"):
    return backbone.fetch(str(name), FAMILIES[family].shape, (0, 0), 0)


@pytest.mark.parametrize(
    ("kind", "family"), [("t5", "seq2seq"), ("bart", "seq2seq"), ("bert", "bert_to_bert")]
)
def test_weights_are_aligned_as_torch_aligns_its_own(checkpoints, kind, family):
    module = fetch(checkpoints / kind, family).module
    assert {weight.data_ptr() % 64 for weight in module.parameters()} == {0}


@pytest.mark.parametrize("stored", [False, True])
def test_t5_survives_activations_beyond_the_range_of_fp16(checkpoints, stored):
    fetched = fetch(checkpoints / "t5")
    module = backbone.rebuild(backbone.describe("t5", fetched)) if stored else fetched.module
    module.load_state_dict(fetched.module.state_dict())
    # Flan-T5-small reaches 80,000 at this place.
    module.encoder.block[0].layer[1].DenseReluDense.wo.weight.data *= 1e5
    ids = torch.tensor([[5, 6, 7, 1]])
    expected = module.eval()(input_ids=ids, labels=ids).loss.item()
    with torch.autocast("cpu", torch.float16):
        assert module(input_ids=ids, labels=ids).loss.item() == pytest.approx(expected, rel=0.01)


def test_a_path_may_start_at_the_home_folder(checkpoints, monkeypatch):
    monkeypatch.setenv("HOME", str(checkpoints))
    assert fetch("~/t5").module.config.model_type == "t5"
    with pytest.raises(CdecError, match="~/absent: no such folder"):
        fetch("~/absent")


@pytest.mark.parametrize(
    ("kind", "family"), [("t5", "seq2seq"), ("bart", "seq2seq"), ("bert", "bert_to_bert")]
)
def test_a_model_saved_without_its_tokeniser_is_refused(checkpoints, tmp_path, kind, family):
    bare = shutil.copytree(
        checkpoints / kind, tmp_path / kind, ignore=shutil.ignore_patterns("tok*")
    )
    with pytest.raises(CdecError, match="has no vocabulary"):
        fetch(bare, family)


def test_byt5_gets_the_ids_that_transformers_gives_it(checkpoints):
    pieces, theirs = fetch(checkpoints / "byt5").pieces, transformers.ByT5Tokenizer()
    for word in ("poet", "łódź", "胡", "🙂", "".join(map(chr, range(1, 0x800)))):
        assert [*pieces.head, *pieces.ids(word), *pieces.tail] == theirs.encode(f" {word}")
    assert pieces.word(pieces.ids("łódź")) == pieces.stand_in("łódź") == "łódź"
    assert pieces.most_a_word > len(pieces.ids("average"))
