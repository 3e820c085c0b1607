"""The fast losses against the literal equations."""

import pytest
import torch

from cdec.models.paper.objective import Variational, confident_loss, likelihood_loss, sampled_terms
from cdec.models.paper.sampling import KeepAll, KeepRule, WithoutReplacement
from cdec.text.vocabulary import PAD
from tests import literal
from tests.models import toy

RULE = KeepRule(rho=0.7, gamma=0.1)
SETTINGS = Variational(RULE, samples=4, score_weight=0.25)
CLOSE = {"rtol": 1e-8, "atol": 1e-9}
variants = pytest.mark.parametrize("variant", toy.VARIANTS)
dropouts = pytest.mark.parametrize("dropout", [0.0, 0.3])


def assert_same(model, ours, theirs):
    torch.testing.assert_close(ours, theirs, **CLOSE)
    torch.testing.assert_close(toy.gradients(model, ours), toy.gradients(model, theirs), **CLOSE)


def both_variational(model, leak=None):
    source, target = toy.batch()
    torch.manual_seed(5)
    ours = confident_loss(model, source, target, SETTINGS).total
    torch.manual_seed(5)
    decide = literal.keep_drawn(torch.rand(len(target), 4, target.shape[1]))
    logs, kept = literal.run(model, source, target, decide, RULE, 4, leak)
    assert 0.2 < kept.sum() / (4 * (target != PAD).sum()) < 0.9
    return ours, literal.variational(logs, 0.25, leak).mean(1).sum()


@variants
@dropouts
def test_likelihood(variant, dropout):
    model = toy.model(**toy.VARIANTS[variant], dropout=dropout, word_dropout=dropout)
    torch.manual_seed(5)
    ours = likelihood_loss(model, *toy.batch()).total
    torch.manual_seed(5)
    assert_same(
        model, ours, -literal.run(model, *toy.batch(), literal.keep_all, RULE)[0].model.sum()
    )


@variants
@dropouts
def test_joint_loss(variant, dropout, either_loop):
    model = toy.model(**toy.VARIANTS[variant], dropout=dropout)
    torch.manual_seed(5)
    ours = confident_loss(model, *toy.batch(), None).total
    torch.manual_seed(5)
    logs, _ = literal.run(model, *toy.batch(), literal.keep_all, RULE)
    assert_same(model, ours, literal.joint(logs).sum())


@variants
@dropouts
def test_variational_loss(variant, dropout, either_loop):
    model = toy.model(**toy.VARIANTS[variant], dropout=dropout)
    assert_same(model, *both_variational(model))


def test_variational_loss_without_replacement(either_loop):
    model, (source, target) = toy.model(), toy.batch()
    torch.manual_seed(5)
    ours = confident_loss(model, source, target, Variational(RULE, without_replacement=True)).total
    torch.manual_seed(5)
    sampler = WithoutReplacement(RULE, (target != PAD).sum(1) - 1, 4, target.shape[1])
    terms, valid = sampled_terms(model, source, target, sampler)
    assert valid.sum(1).tolist() == [4, 4, 2]  # one word has two subsequences
    logs, _ = literal.run(model, source, target, literal.keep_given(terms.kept), RULE, 4)
    assert_same(
        model, ours, ((literal.variational(logs, 0.25) * valid).sum(1) / valid.sum(1)).sum()
    )


@pytest.mark.parametrize("equation", [4, 7, 10, 19])
def test_each_stop_gradient_is_there(equation):
    """Without it the loss is the same and the gradient is not ours."""
    model = toy.model()
    ours, leaky = both_variational(model, leak=equation)
    torch.testing.assert_close(ours, leaky, **CLOSE)
    ours, leaky = toy.gradients(model, ours), toy.gradients(model, leaky)
    assert max((ours[name] - leaky[name]).abs().max() for name in ours) > 1e-3


def learners(term):
    model, (source, target) = toy.model(), toy.batch()
    terms, _ = sampled_terms(model, source, target, KeepAll((target != PAD).sum(1) - 1))
    found = toy.gradients(model, (getattr(terms, term) * terms.kept).sum())
    return {name.split(".")[0] for name, gradient in found.items() if gradient.any()}


def test_only_kappa_learns_from_the_calibrated_term():
    assert learners("log_calibrated") == {"kappa"}


def test_the_base_lm_teaches_the_encoder_and_decoder_nothing():
    assert learners("log_base") == {"base_lm", "embedding"}


@variants
def test_every_parameter_gets_a_gradient(variant):
    model = toy.model(**toy.VARIANTS[variant])
    found = toy.gradients(model, confident_loss(model, *toy.batch(), SETTINGS).total)
    assert [name for name, gradient in found.items() if not gradient.any()] == []


@variants
def test_a_batch_loses_what_its_pairs_lose(variant):
    model = toy.model(**toy.VARIANTS[variant])
    alone = sum(confident_loss(model, *toy.batch([pair]), None).total for pair in toy.PAIRS)
    assert_same(model, confident_loss(model, *toy.batch(), None).total, alone)
