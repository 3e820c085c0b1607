"""Linear layers in int8, and the choice of a model's precision."""

import copy
from dataclasses import replace

import pytest
import torch

import cdec
from cdec.errors import CdecError
from cdec.models import int8
from cdec.store.folder import load_model, save_folder
from tests.conftest import STORED

SEQ2SEQ = STORED.with_name("v2") / "confident_seq2seq"
RECORD = {"name": "Ann Lee", "birth_date": "3 May 1950"}
pytestmark = pytest.mark.skipif(not int8.runs_on(torch.device("cpu")), reason="needs an x86 CPU")


@pytest.fixture
def layers():
    torch.manual_seed(0)
    exact = torch.nn.Linear(64, 24)
    rounded = copy.deepcopy(exact)
    int8.quantise(rounded)
    return exact, rounded


def test_each_row_keeps_its_precision_whatever_its_neighbours(layers):
    exact, rounded = layers
    rows = torch.randn(2, 2, 64) * torch.tensor([[0, 1], [1e-2, 1e5]])[..., None]
    found, wanted = rounded(rows), exact(rows)
    assert not torch.equal(found, wanted)
    assert ((found - wanted).norm(dim=-1) <= 0.02 * (wanted - exact.bias).norm(dim=-1)).all()
    assert torch.equal(rounded(rows[0, 1:]), found[0, 1:])


def test_a_large_input_with_tiny_weights_leaves_the_others_their_precision(layers):
    for layer in layers:
        layer.weight.data[:, 0] /= 300
    rows = torch.randn(4, 64)
    rows[:, 0] = 300
    exact, rounded = (layer(rows) for layer in layers)
    assert (rounded - exact).norm() < 0.02 * exact.norm()


def test_the_largest_products_do_not_overflow(layers):
    for layer in layers:
        layer.weight.data.fill_(1)
    exact, rounded = (layer(torch.ones(3, 64)) for layer in layers)
    torch.testing.assert_close(rounded, exact)


def test_a_folder_gives_its_own_precision_unless_another_is_asked_for(tmp_path):
    def score(path, precision=None):
        model = cdec.load(path, device="cpu", precision=precision)
        return model.generate([RECORD], beam=2, max_len=4)[0].score

    exact, rounded = score(SEQ2SEQ, "fp32"), score(SEQ2SEQ, "int8")
    assert rounded != exact == pytest.approx(rounded, abs=0.1)
    assert score(SEQ2SEQ) == exact  # a released folder records none
    trained = load_model(SEQ2SEQ)
    trained.model.config = replace(trained.model.config, precision="int8")
    save_folder(trained, tmp_path / "model")
    assert (score(tmp_path / "model"), score(tmp_path / "model", "fp32")) == (rounded, exact)
    assert trained.prepare(torch.device("meta"), None) == "fp32"  # as on a GPU


@pytest.mark.parametrize(
    "name",
    [
        "v1/model",
        "v2/confident_bert_to_rnn",
        "v2/structure_aware_seq2seq",
        "v3/sentences",
        "v3/bert_to_bert",
    ],
)
def test_each_family_runs_in_int8(name):
    path = STORED.parent / name
    exact, rounded = (
        cdec.load(path, device="cpu", precision=kind).generate([RECORD], max_len=4)[0].score
        for kind in ("fp32", "int8")
    )
    assert rounded != exact == pytest.approx(rounded, abs=0.1)


def test_int8_is_refused_where_it_cannot_run():
    with pytest.raises(CdecError, match="int8 needs an x86 CPU"):
        load_model(SEQ2SEQ).prepare(torch.device("meta"), "int8")
