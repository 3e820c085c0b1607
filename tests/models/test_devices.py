"""The GPU path, guarded without a GPU; and on one, where there is one."""

import pytest
import torch

from benchmarks.forced import force
from cdec.models.paper.objective import Variational, confident_loss, likelihood_loss
from cdec.options import Options
from cdec.records import ReadOptions, Record
from cdec.search import beam
from cdec.store.trained import Trained
from cdec.writers.model import ModelWriter
from cdec.writers.writer import best_texts
from tests.models import toy

LOSSES = {
    "likelihood": likelihood_loss,
    "joint": lambda *batch: confident_loss(*batch, None),
    "independent": lambda *batch: confident_loss(*batch, Variational()),
    "gumbel": lambda *batch: confident_loss(*batch, Variational(without_replacement=True)),
}
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")


def texts(model, **settings):
    trained = Trained(model.eval(), toy.CODEC, ReadOptions())
    model = ModelWriter(trained, Options(**settings))
    return [result.text for result in best_texts(model, toy.records())]


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("linearised", [False, True])
def test_training_makes_no_tensor_on_the_default_device(loss, linearised, either_loop):
    model = toy.model(dropout=0.1, word_dropout=0.1, linearised=linearised)
    batch = toy.batch()
    torch.manual_seed(1)
    expected = LOSSES[loss](model, *batch).total
    torch.manual_seed(1)
    with torch.device("meta"):
        total = LOSSES[loss](model, *batch).total
        total.backward()
    assert total == expected


@pytest.mark.parametrize("interval", [1, 4])
def test_search_makes_no_tensor_on_the_default_device(interval, monkeypatch):
    model = toy.model(dtype=torch.float32)
    expected = texts(model, no_repeat_ngram_size=2)
    monkeypatch.setattr(beam, "host_interval", lambda device: interval)
    with torch.device("meta"):
        assert texts(model, no_repeat_ngram_size=2) == expected
        trained = Trained(model, toy.CODEC, ReadOptions())
        assert len(force(trained, [Record(0, (("name", "bo"),))], ["bo is"])[0]) == 2


@pytest.mark.parametrize("loss", LOSSES)
def test_bf16_keeps_the_loss_in_float32(loss, either_loop):
    model, batch = toy.model(dtype=torch.float32), toy.batch()
    torch.manual_seed(1)
    expected = LOSSES[loss](model, *batch).total
    torch.manual_seed(1)
    with torch.autocast("cpu", torch.bfloat16):
        total = LOSSES[loss](model, *batch).total
    assert total.dtype == torch.float32
    assert total.item() == pytest.approx(expected.item(), rel=0.03)
    ours, exact = (
        torch.cat([g.flatten() for g in toy.gradients(model, x).values()])
        for x in (total, expected)
    )
    assert torch.cosine_similarity(ours, exact, 0) > 0.99


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("precision", [torch.float16, torch.bfloat16])
def test_autocast_never_reaches_the_fused_rnns(loss, precision):
    model, calls = toy.model(dtype=torch.float32), set()

    def note(rnn, inputs, outputs):
        calls.add((torch.is_autocast_enabled("cpu"), outputs[0].dtype))

    for module in model.modules():
        if isinstance(module, torch.nn.RNNBase):
            module.register_forward_hook(note)
    with torch.autocast("cpu", precision):
        assert LOSSES[loss](model, *toy.batch()).total.isfinite()
    assert calls == {(False, torch.float32)}


def test_bf16_search_agrees():
    model = toy.model(dtype=torch.float32)
    expected = texts(model, beam=2, max_len_b=2)
    with torch.autocast("cpu", torch.bfloat16):
        assert texts(model, beam=2, max_len_b=2) == expected


@pytest.mark.gpu
@needs_gpu
@pytest.mark.parametrize("loss", ["likelihood", "joint"])
def test_gpu_loss_and_gradients_equal_the_cpus(loss):
    found = []
    for device in ("cpu", "cuda"):
        model = toy.model().to(device)
        total = LOSSES[loss](model, *(x.to(device) for x in toy.batch())).total
        found.append([total, toy.gradients(model, total)])
    torch.testing.assert_close(*found, check_device=False)


@pytest.mark.gpu
@needs_gpu
@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("precision", [torch.float16, torch.bfloat16])
def test_gpu_half_precision_is_finite(loss, precision):
    model = toy.model(dtype=torch.float32).cuda()
    with torch.autocast("cuda", precision):
        total = LOSSES[loss](model, *(x.cuda() for x in toy.batch())).total
    assert total.dtype == torch.float32
    assert all(gradient.isfinite().all() for gradient in toy.gradients(model, total).values())


@pytest.mark.gpu
@needs_gpu
def test_gpu_search_equals_the_cpus():
    assert texts(toy.model().cuda()) == texts(toy.model())
