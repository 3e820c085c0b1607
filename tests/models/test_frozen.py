"""The cheap forms of a frozen encoder and output layer."""

import copy

import pytest
import torch
from torch.nn import functional as F

from cdec.models.pretrained import frozen
from tests.models.test_backbone import fetch
from tests.models.test_int8 import pytestmark  # noqa: F401


@torch.no_grad()
def test_a_record_is_encoded_once_and_alike_in_any_batch(checkpoints):
    encoder, reads = fetch(checkpoints / "t5").module.get_encoder(), []
    ids = torch.tensor([[5, 6, 7, 1], [8, 1, 0, 0]])
    exact = encoder(input_ids=ids, attention_mask=(ids > 0).long()).last_hidden_state
    frozen.encode_once(encoder)
    encoder.final_layer_norm.register_forward_hook(lambda *_: reads.append(1))
    together, alone = (
        encoder(input_ids=x, attention_mask=(x > 0).long()).last_hidden_state
        for x in (ids, ids[1:, :2])
    )
    assert len(reads) == 2
    assert torch.equal(alone[0], together[1, :2])
    assert (together - exact)[ids > 0].norm() < 0.05 * exact[ids > 0].norm()


def test_the_output_layer_gives_nearly_the_exact_loss_and_gradient():
    torch.manual_seed(0)
    exact = torch.nn.Linear(64, 500, bias=False).requires_grad_(False)
    cheap = copy.deepcopy(exact)
    frozen.cheapen_output(cheap)
    hidden, wanted = (8 * torch.randn(2, 3, 64)).requires_grad_(), torch.randint(500, (2, 3))
    losses = [F.cross_entropy(layer(hidden).mT, wanted) for layer in (exact, cheap)]
    expected, found = (torch.autograd.grad(loss, hidden)[0] for loss in losses)
    assert losses[1].item() == pytest.approx(losses[0].item(), rel=0.01)
    assert (found - expected).norm() < 0.03 * expected.norm()
