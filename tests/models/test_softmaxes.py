"""The memory budget of the first pass changes what is stored, and nothing else."""

import pytest
import torch

from cdec.models.paper import softmaxes
from cdec.models.paper.objective import Variational, confident_loss
from tests.models import toy

STATE_BYTES = 2 * toy.CODEC.writable * 8  # two heads of float64


@pytest.mark.parametrize("states", [0, 20])
@pytest.mark.parametrize("variant", ["confident", "no base LM"])
def test_the_budget_changes_no_loss_or_gradient(states, variant, either_loop, monkeypatch):
    def run():
        model = toy.model(dropout=0.1, **toy.VARIANTS[variant])
        total = confident_loss(model, *toy.batch(), Variational()).total
        return total, toy.gradients(model, total)

    expected = run()
    monkeypatch.setattr(softmaxes, "KEPT_BYTES", states * STATE_BYTES)
    torch.testing.assert_close(run(), expected)


def test_what_is_held_for_the_backward_pass_stays_within_the_budget(monkeypatch):
    monkeypatch.setattr(softmaxes, "KEPT_BYTES", budget := 100_000)
    table = torch.randn(1000, 4, requires_grad=True)
    store, held = softmaxes.Softmaxes(table, heads=2, most_states=500), []
    with torch.no_grad():
        for outputs in torch.randn(100, 5, 2, 4):  # 4 MB of softmaxes
            logits = store.add(outputs)
            torch.softmax(logits, -1, out=logits)
    with torch.autograd.graph.saved_tensors_hooks(lambda x: held.append(x) or x, lambda x: x):
        assert store.mean_embeddings(table).shape == (1000, 4)
    sizes = {x.untyped_storage().data_ptr(): x.untyped_storage().nbytes() for x in held}
    assert budget / 2 < sum(sizes.values()) < 2 * budget
