"""Fetching a pretrained model and its tokeniser."""

import pytest

from cdec.models import backbone


def fetch(name, family="seq2seq"):
    return backbone.fetch(str(name), family, (0, 0), 0)


@pytest.mark.parametrize(
    ("kind", "family"), [("t5", "seq2seq"), ("bart", "seq2seq"), ("bert", "bert_to_bert")]
)
def test_weights_are_aligned_as_torch_aligns_its_own(checkpoints, kind, family):
    module = fetch(checkpoints / kind, family).module
    assert {weight.data_ptr() % 64 for weight in module.parameters()} == {0}
