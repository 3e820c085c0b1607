"""Sampled subsequences against Q, enumerated."""

import itertools

import pytest
import torch

from cdec.models.paper.objective import sampled_terms
from cdec.models.paper.sampling import Independent, KeepRule, WithoutReplacement
from tests import literal
from tests.models import toy

RULE = KeepRule(rho=1.0, gamma=0.1)
PAIR, WORDS, DRAWS = ({"name": "bo", "job": "poet"}, "bo is poet"), 3, 6000
SUBSETS = 2**WORDS


@pytest.fixture
def model():
    return toy.model(seed=3)


def exact(model):
    kept = torch.tensor([[[*z, True] for z in itertools.product([False, True], repeat=WORDS)]])
    logs, _ = literal.run(model, *toy.batch([PAIR]), literal.keep_given(kept), RULE, SUBSETS)
    return logs.q[0].exp().detach()


def draw(model, make_sampler):
    """(DRAWS, K) numbers of the subsequences."""
    source, target = (x.repeat_interleave(DRAWS, 0) for x in toy.batch([PAIR]))
    with torch.no_grad():
        terms, _ = sampled_terms(model, source, target, make_sampler(torch.full((DRAWS,), WORDS)))
    assert terms.kept[..., WORDS].all()  # the end of the sentence
    return (terms.kept[..., :WORDS] * torch.tensor([4, 2, 1])).sum(-1)


def assert_follows(numbers, probabilities):
    seen = numbers.flatten().bincount(minlength=len(probabilities)) / numbers.numel()
    errors = (probabilities * (1 - probabilities) / numbers.numel()).sqrt()
    assert ((seen - probabilities).abs() <= 4 * errors).all()


def test_q_sums_to_one_and_is_far_from_even(model):
    q = exact(model)
    assert q.sum().item() == pytest.approx(1)
    assert q.max() > 4 * q.min()


def test_independent_samples_follow_q(model, either_loop):
    numbers = draw(model, lambda last: Independent(RULE, last, torch.rand(DRAWS, 3, WORDS + 1)))
    assert_follows(numbers, exact(model))


def test_gumbel_samples_follow_q_without_replacement(model, either_loop):
    numbers, q = (
        draw(model, lambda last: WithoutReplacement(RULE, last, 2, WORDS + 1)),
        exact(model),
    )
    pairs = (q[:, None] * q / (1 - q[:, None])).fill_diagonal_(0)
    assert_follows(numbers[:, 0] * SUBSETS + numbers[:, 1], pairs.flatten())
