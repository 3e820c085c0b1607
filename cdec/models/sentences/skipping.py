"""Choosing the words of a training text that are kept: Q of Eq. S4.

Eq. 14 tosses a coin for each word, so it cannot see that a skip breaks the sentence. Here a whole
subsequence is weighed at once, and pays for every kept word that the skips make less likely.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from cdec.models.batching import move_left
from cdec.models.confidence import TINY

_IMPOSSIBLE = -1e9
LIKELY = math.log(0.2)  # a word to which the base LM gives this much is in a good place
_GAP_COST = 0.2  # nats, so that one long gap beats two short ones
_CAUTION = (0.5, 1.0, 2.0, 8.0)  # a proposal for each: how many times a bad join counts


class Grammar(NamedTuple):
    """What judges whether a batch's texts stay whole."""

    base_lm: Callable[[Tensor], Tensor]  # (N, T) symbols -> (N, T, ·) log probabilities
    symbols: Tensor  # (B, T): each text as a template
    strictness: Tensor  # (B, T): the weight of making each word less likely
    forbidden: Tensor  # (B, T, T): words i to j - 1 may not be one gap


def skip_words(gains: Tensor, last: Tensor, sharpness: float) -> Tensor:
    """(B, T) kept positions, each drawn by itself.

    `gains` (B, T) are the log odds of skipping each word. Position `last` (B,) is always kept.
    """
    steps = torch.arange(gains.shape[1], device=gains.device)
    kept = torch.rand_like(gains) > (sharpness * gains).sigmoid()
    return (kept & (steps < last[:, None])) | (steps == last[:, None])


def skip_phrases(gains: Tensor, grammar: Grammar, last: Tensor, sharpness: float) -> Tensor:
    """(B, T) kept positions, drawn from K proposals by Eq. S4.

    A proposal looks only at the word after each gap, which allows an exact draw. The base LM then
    reads each proposal whole, and so also finds a fault that shows some words later.
    """
    base_lm, symbols, strictness, forbidden = grammar
    (b, t), k = symbols.shape, len(_CAUTION)
    steps, caution = torch.arange(t, device=symbols.device), gains.new_tensor(_CAUTION)
    jumps = base_lm(symbols).gather(2, symbols[:, None].expand(b, t, t))  # log P(y_j | y_<i)
    in_place = jumps.diagonal(dim1=1, dim2=2).clamp(max=LIKELY)  # (B, T)
    joins = (in_place[:, None] - jumps).clamp(min=0) * strictness[:, None]
    gaps = joins[:, None] * caution[:, None, None] + _GAP_COST  # (B, K, T, T)
    gaps = gaps.masked_fill(forbidden[:, None], torch.inf).flatten(0, 1)
    gains, symbols, strictness, in_place, last = (
        x.repeat_interleave(k, 0) for x in (gains, symbols, strictness, in_place, last)
    )
    kept = draw_gaps(gains, gaps, last, sharpness)  # (B·K, T)

    places = move_left(steps.expand(b * k, t)[..., None], kept)[..., 0].clamp(max=t - 1)
    # A text's proposals often agree, and the base LM reads each distinct one once.
    proposed, copies = symbols.gather(1, places).unique(dim=0, return_inverse=True)
    proposed = proposed[:, : int(kept.sum(1).max())]
    now = base_lm(proposed).gather(2, proposed[..., None])[copies, :, 0]
    now = F.pad(now, (0, t - now.shape[1]))
    losses = (in_place.gather(1, places) - now).clamp(min=0)
    losses *= strictness.gather(1, places) * (steps < kept.sum(1, keepdim=True))
    skipped = ~kept & (steps < last[:, None])
    count = (skipped & F.pad(kept[:, :-1], (1, 0), value=True)).sum(1)
    weights = (gains * skipped).sum(1) - losses.sum(1) - _GAP_COST * count
    chosen = _with_gumbel(sharpness * weights.view(b, k)).argmax(1)
    return kept.view(b, k, t)[torch.arange(b, device=chosen.device), chosen]


def skip_modifiers(kept: Tensor, placeholders: Tensor, values: Tensor, structure: Tensor) -> Tensor:
    """Also skip each placeholder that only modifies the value after it. All masks are (B, T).

    If every text has a nationality before the occupation, the base LM forbids the gap, and the
    model would have no sentence for a record without one. A placeholder stays if `structure`
    words were skipped just before it, since it then stands for a whole phrase.
    """
    before_value = F.pad((values & kept)[:, 1:], (0, 1))
    lost = (structure & ~kept).cumsum(1)
    lost_by_last_kept = F.pad((lost * kept).cummax(1).values[:, :-1], (1, 0))
    return kept & ~(placeholders & before_value & (lost == lost_by_last_kept))


def breaks_structure(nesting: Tensor, quotes: Tensor, continues: Tensor) -> Tensor:
    """(B, T, T): whether skipping units i to j - 1 cuts a word, or half of a pair of marks."""
    depth = nesting.cumsum(1) - nesting
    quoted = (quotes.cumsum(1) - quotes) % 2
    unbalanced = (depth[:, None] != depth[..., None]) | (quoted[:, None] != quoted[..., None])
    return unbalanced | (continues[:, None] + continues[..., None] > 0)


def draw_gaps(gains: Tensor, gaps: Tensor, last: Tensor, sharpness: float) -> Tensor:
    """Draw (N, T) kept positions exactly, by forward filtering and backward sampling.

    A subsequence's log weight is `sharpness` times the sum of `gains` (N, T) over its skipped
    words, less `gaps` (N, T, T) at (i, j) for each run of skipped words i to j - 1.
    """
    (n, t), device = gains.shape, gains.device
    steps = torch.arange(t, device=device)
    before = gains.cumsum(1) - gains
    # (N, T, T): the log weight of keeping word j next, when the first i words are settled.
    edges = before[:, None] - before[..., None] - gaps.masked_fill(steps[:, None] == steps, 0)
    edges = (
        (sharpness * edges).clamp(min=_IMPOSSIBLE).masked_fill(steps[:, None] > steps, _IMPOSSIBLE)
    )
    settled = F.pad(torch.full_like(gains, _IMPOSSIBLE), (1, 0))  # (N, T + 1)
    for j in range(t):
        settled[:, j + 1] = (settled[:, :t] + edges[..., j]).logsumexp(1)
    # Positions count from 1 here, and 0 is the start.
    previous = F.pad(_with_gumbel(settled[:, :t, None] + edges).argmax(1), (1, 0))
    kept, position = torch.zeros(n, t + 1, dtype=torch.bool, device=device), last[:, None] + 1
    for _ in range(t):
        kept.scatter_(1, position, True)
        position = previous.gather(1, position)
    return kept[:, 1:]


def _with_gumbel(log_weights: Tensor) -> Tensor:
    """Add the noise under which an argmax is a draw in proportion to the weights."""
    return log_weights - (-torch.rand_like(log_weights).clamp(min=TINY).log()).log()
