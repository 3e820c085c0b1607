import pytest
import torch

from cdec.models.paper.dropout import dropout_mask


@pytest.mark.parametrize("rate", [0.0, 0.1, 0.7])
def test_each_unit_is_dropped_at_the_rate_and_the_mean_is_kept(rate):
    torch.manual_seed(0)
    mask = dropout_mask(torch.empty(20_001, 4), rate)
    assert (mask == 0).float().mean(0).tolist() == pytest.approx([rate] * 4, abs=0.015)
    assert mask.mean().item() == pytest.approx(1, abs=0.02)
