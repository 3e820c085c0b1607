"""The verifier's loss. Shapes are those of `learned/network.py`, with G groups of words."""

from collections.abc import Sequence
from typing import NamedTuple

from torch import Tensor

from cdec.verify.learned.network import Batch, Network, padded
from cdec.verify.training.labels import Example

_GROUP_WEIGHT = 3.0  # words, as which a group counts
_POINTER_WEIGHT = 0.2
_NEVER = -1e4


class Targets(NamedTuple):
    """The labels of some `Example`s, padded with zeros."""

    answers: Tensor  # (B, W, C)
    weights: Tensor  # (B, W)
    passages: Tensor  # (B, W, S)
    groups: Tensor  # (B, G, W)
    group_answers: Tensor  # (B, G, C)


def collate(examples: Sequence[Example]) -> tuple[Batch, Targets]:
    columns = (padded([getattr(example, name) for example in examples]) for name in Targets._fields)
    return Batch.of([example.window for example in examples]), Targets(*columns)


def loss(network: Network, batch: Batch, targets: Targets) -> Tensor:
    """Sum the negative log-probability of giving any of the right answers."""
    labels, pointers = network(batch)  # (B, W, C), (B, W, S)
    total = -(targets.weights * _log_share(labels, targets.answers)).sum()
    total -= _POINTER_WEIGHT * _log_share(pointers, targets.passages).sum()
    by_group = _log_share(labels[:, None], targets.group_answers[:, :, None])  # (B, G, W)
    likeliest = by_group.masked_fill(~targets.groups, _NEVER).amax(-1)
    return total - _GROUP_WEIGHT * (likeliest * targets.groups.any(-1)).sum()


def _log_share(log_probabilities: Tensor, right: Tensor) -> Tensor:
    """Sum the probabilities of the right answers in the last dimension; log 1 if there are none."""
    return log_probabilities.where(right, _NEVER).logsumexp(-1) * right.any(-1)
