import math

import pytest
import torch

from cdec.search.omissions import Owing
from cdec.text.vocabulary import EOS, UNK


class Uniform:
    def __init__(self, records):
        self.shape = (records, 1)

    def weights(self):
        return torch.full((*self.shape, 10), 0.1)

    def advance(self, parents, ids):
        self.shape = ids.shape

    def keep(self, records):
        self.shape = (len(records), self.shape[1])


def costs(decoding):
    """Nats, for ending each prefix."""
    weights = decoding.weights()
    assert (weights[..., EOS] + weights[..., UNK]).allclose(torch.tensor(0.2))
    assert (weights[..., 4:] == 0.1).all()
    return (math.log(0.1) - weights[..., EOS].log()).flatten().tolist()


def test_ending_costs_for_each_thing_unsaid_up_to_a_bound():
    decoding = Owing(Uniform(2), [[], [[4, 5], [6]]], torch.device("cpu"))
    assert costs(decoding) == pytest.approx([0, 5], abs=1e-5)
    decoding.advance(torch.zeros(2, 2, dtype=torch.long), torch.tensor([[4, 6], [9, 5]]))
    assert costs(decoding) == pytest.approx([0, 0, 5, 3], abs=1e-5)
    decoding.keep(torch.tensor([1]))
    decoding.advance(torch.tensor([[1, 1]]), torch.tensor([[6, 4]]))
    assert costs(decoding) == pytest.approx([0, 3], abs=1e-5)
