"""Greedy decoding of several prompts, with drafts copied from the prompt and with confidences."""

from collections.abc import Container, Sequence
from itertools import chain, islice
from typing import NamedTuple

from torch import Tensor

from cdec.models.causal.tree import TokenTree
from cdec.models.confidence import confidence, moved_share

# A step of up to about this many tokens is bound by reading the weights, so drafts that fill it
# are free. A larger one is bound by arithmetic.
FREE_TOKENS = 8


class Piece(NamedTuple):
    """One token of an output. Without a base LM, confidence is the probability."""

    id: int
    probability: float
    confidence: float
    attention: float = 0.0
    base_probability: float | None = None


class Completion(NamedTuple):
    pieces: list[Piece]
    ended: bool  # by a stop token, not by the limit


def decode(
    tree: TokenTree,
    prompts: Sequence[Sequence[int]],
    stops: Container[int],
    limit: int,
    base_prompt: Sequence[int] | None = None,
) -> list[Completion]:
    """Continue each prompt by at most `limit` tokens.

    With `base_prompt`, each output also follows that prompt in a second branch: the base LM's.
    """
    outputs: list[list[Piece]] = [[] for _ in prompts]
    ended = [False] * len(prompts)
    tree.clear()
    base = [tree.add(tree.root, base_prompt)[-1]] if base_prompt else []
    tips = {i: [tree.add(tree.root, prompt)[-1], *base] for i, prompt in enumerate(prompts)}
    while tips:
        room = FREE_TOKENS // (len(tips) * (1 + len(base))) - 1
        drafts = {i: _draft([*prompts[i], *(piece.id for piece in outputs[i])], room) for i in tips}
        branches = {i: [[tip, *tree.add(tip, drafts[i])] for tip in tips[i]] for i in tips}
        nodes = [branch for own in branches.values() for branch in own]
        logits = iter(tree.logits(list(chain(*nodes))).split(list(map(len, nodes))))
        tips = {}
        for i, own in branches.items():
            for step, piece in enumerate(_best(*islice(logits, len(own)))):
                ended[i] = piece.id in stops
                if ended[i] or len(outputs[i]) == limit:
                    break
                outputs[i].append(piece)
                if drafts[i][step : step + 1] != [piece.id]:
                    tips[i] = [tree.add(branch[step], [piece.id])[0] for branch in own]
                    break
    return list(map(Completion, outputs, ended))


def _draft(ids: list[int], most: int) -> list[int]:
    """Guess the next tokens: those that followed the last token where it first stood."""
    start = ids.index(ids[-1]) + 1
    return ids[start : start + max(most, 0)]


def _best(logits: Tensor, base_logits: Tensor | None = None) -> list[Piece]:
    """(W, V), (W, V) -> the likeliest token at each of the W positions, with Eq. 5's confidence."""
    given = logits.softmax(-1)
    probability, ids = given.max(-1, keepdim=True)
    columns = [ids, probability, probability]
    if base_logits is not None:
        without = base_logits.softmax(-1)
        attention, base = moved_share(given, without), without.gather(1, ids)
        columns[2:] = confidence(attention, probability, base), attention, base
    return list(map(Piece, *(column[:, 0].tolist() for column in columns)))
