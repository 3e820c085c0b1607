"""Batched beam search over the step interface."""

import math
from typing import NamedTuple

import torch
from torch import Tensor

from cdec.errors import CdecError
from cdec.models.confidence import TINY
from cdec.models.paper.first_pass import host_interval
from cdec.models.step import Decoding
from cdec.options import Options
from cdec.search.constraints import ConstraintProcessor
from cdec.text.detokenise import Emitted
from cdec.text.vocabulary import EOS, RESERVED


class Hypothesis(NamedTuple):
    score: float
    output: list[Emitted]  # without the end of the sentence
    end_log_probability: float

    @property
    def ids(self) -> list[int]:
        return [emitted.id for emitted in self.output]


class _Step(NamedTuple):
    records: Tensor  # (B',): those still being searched
    ended: Tensor  # (B', K): the final score of each prefix if it ends here, or -inf
    end: Tensor  # (B', K): the log-probability of ending
    parents: Tensor  # (B', K)
    ids: Tensor  # (B', K)
    details: Tensor  # (B', K, ·): `Emitted`, after its id


def beam_search(
    decoding: Decoding,
    limits: Tensor,
    options: Options,
    doubled: Tensor | None = None,
    constraints: ConstraintProcessor | None = None,
    count: int | None = None,
) -> list[list[Hypothesis]]:
    """The best hypotheses of each record, best first. `limits` (B, 2) bound their lengths.

    If `doubled` (B, ·) is given, only its ids may be written twice running. `constraints` limit
    the words and add their rewards to the scores. `count` stands in for `options.nbest`.
    No record's result depends on its neighbours: each has its own limit and its own stop.
    """
    device, beam, total = limits.device, options.beam, len(limits)
    interval = host_interval(device)
    records = torch.arange(total, device=device)
    scores = -constraints.at_stake if constraints else torch.zeros(total, 1, device=device)
    prefixes = torch.zeros(total, 1, 0, dtype=torch.long, device=device)
    best = torch.full((total,), -torch.inf, device=device)
    finished = torch.zeros(total, dtype=torch.long, device=device)
    broken = torch.zeros((), dtype=torch.bool, device=device)
    steps: list[_Step] = []
    for length in range(int(limits[:, 1].max()) + 1):
        weights = decoding.weights()  # (B, K, X)
        totals = weights.sum(-1)
        broken |= ~totals.isfinite().all()
        if constraints:
            constraints.steer(weights)
        end = (weights[..., EOS] / totals).clamp(min=TINY).log()
        weights[..., :RESERVED] = 0  # <unk> among them
        _block_repeats(weights, prefixes, options.no_repeat_ngram_size)
        if doubled is not None and length:
            last = prefixes[..., -1:]
            weights.scatter_(-1, last * (last != doubled[records, None]).all(-1, keepdim=True), 0)

        offsets = (scores - totals.log()).masked_fill_(limits[:, 1:] <= length, -torch.inf)
        extended, places = _best(weights, offsets, beam)
        parents, ids = places // weights.shape[-1], places % weights.shape[-1]
        probability = weights.flatten(1).gather(1, places) / totals.gather(1, parents)

        # A prefix may end if that would win a place in the beam, or if nothing can follow it.
        ended = scores + end
        if constraints:
            ended.masked_fill_(end <= math.log(TINY) + 1, -torch.inf)  # inside a word
        allowed = ended >= extended[:, -1:] if extended.shape[1] == beam else ended > -torch.inf
        allowed &= (limits[:, :1] <= length) | (extended[:, :1] == -torch.inf)
        penalty = (length + 1) ** (1 if options.lenpen is None else options.lenpen)
        ended = ended.masked_fill(~allowed, -torch.inf) / penalty
        finished += (ended > -torch.inf).sum(1)
        best = torch.maximum(best, ended.amax(1))

        judged = decoding.advance(parents, ids)
        if constraints:
            probability = probability / constraints.advance(parents, ids).exp()
            extended = extended.masked_fill(judged.confidence < constraints.threshold, -torch.inf)
        details = torch.stack([probability, *judged], -1)
        steps.append(_Step(records, ended, end, parents, ids, details))
        prefixes = prefixes.gather(1, parents[..., None].expand(-1, -1, length))
        prefixes = torch.cat([prefixes, ids[..., None]], -1)

        leader = extended.amax(1) / penalty
        done = (leader == -torch.inf) | ((finished >= beam) & (best >= leader))
        scores = extended.masked_fill(done[:, None], -torch.inf)
        if (length + 1) % interval == 0:
            going = (~done).nonzero()[:, 0]
            if len(going) == 0 or broken:
                break
            if len(going) < len(records):
                decoding.keep(going)
                if constraints:
                    constraints.keep(going)
                records, scores, prefixes, best, finished, limits = (
                    x[going] for x in (records, scores, prefixes, best, finished, limits)
                )
    if broken:
        raise CdecError(
            "the model gives probabilities that are not finite; its weights are damaged"
        )
    return _trace_back(steps, total, beam, count or options.nbest)


def _best(weights: Tensor, offsets: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """The top values of log(weights) + offsets, and their places in a record's K·X weights.

    `weights` is (B, K, X), and `offsets` (B, K). `topk` is slow on long rows, so it is run only
    inside the blocks with the best maxima.
    """
    length = weights.shape[-1]
    size = 32 if length < 4096 else 128
    whole = length - length % size
    maxima = [weights[..., :whole].unflatten(-1, (whole // size, size)).amax(-1)]
    if whole < length:
        maxima.append(weights[..., whole:].amax(-1, keepdim=True))
    bounds = torch.cat(maxima, -1).log_().add_(offsets[..., None])  # (B, K, blocks)
    blocks = bounds.flatten(1).topk(min(count, bounds[0].numel()), sorted=False)[1]
    parents, starts = blocks // bounds.shape[-1], blocks % bounds.shape[-1] * size
    ids = starts[..., None] + torch.arange(size, device=weights.device)  # (B, count, size)
    places = (parents[..., None] * length + ids.clamp(max=length - 1)).flatten(1)
    values = weights.flatten(1).gather(1, places).view_as(ids).log_()
    values = values.add_(offsets.gather(1, parents)[..., None]).masked_fill_(
        ids >= length, -torch.inf
    )
    top, chosen = values.flatten(1).topk(min(count, places.shape[1]))
    return top, places.gather(1, chosen)


def _block_repeats(weights: Tensor, prefixes: Tensor, size: int) -> None:
    """Zero the weight of each id that would complete an n-gram which its prefix already has."""
    if not 0 < size <= prefixes.shape[-1]:
        return
    grams = prefixes.unfold(-1, size, 1)  # (B, K, windows, size)
    tail = prefixes[..., None, prefixes.shape[-1] - size + 1 :]
    repeats = (grams[..., :-1] == tail).all(-1)
    weights.scatter_(-1, grams[..., -1] * repeats, 0)  # id 0 is banned anyway


def _trace_back(steps: list[_Step], total: int, beam: int, count: int) -> list[list[Hypothesis]]:
    def table(name: str, fill: float) -> Tensor:  # (B, steps, K, …), on the host
        parts = [getattr(step, name) for step in steps]
        whole = parts[0].new_full((total, len(steps), beam, *parts[0].shape[2:]), fill)
        for length, (step, part) in enumerate(zip(steps, parts, strict=True)):
            whole[step.records, length, : part.shape[1]] = part
        result: Tensor = whole.cpu()
        return result

    ended = table("ended", -torch.inf).flatten(1)
    scores, places = ended.topk(min(count, ended.shape[1]))
    ends, parents, ids, details = (
        table(name, 0).numpy() for name in ("end", "parents", "ids", "details")
    )
    results: list[list[Hypothesis]] = [[] for _ in range(total)]
    for b, hypotheses in enumerate(results):
        for score, place in zip(scores[b].tolist(), places[b].tolist(), strict=True):
            if score == -torch.inf:
                break
            length, k = divmod(place, beam)
            end, output = float(ends[b, length, k]), []
            for step in reversed(range(length)):
                output.append(Emitted.of(int(ids[b, step, k]), details[b, step, k].tolist()))
                k = parents[b, step, k]
            hypotheses.append(Hypothesis(score, output[::-1], end))
    return results
