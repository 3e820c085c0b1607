"""The first pass of confident training: sample subsequences, without gradients.

Everything that the paper puts under a stop-gradient is recorded here: the fed attention vector
(Eq. 4), the base LM's input weight (Eq. 7) and the normaliser of Eq. 10. So are the softmaxes,
from which the second pass gets their gradients.
"""

from typing import NamedTuple

import torch
from torch import Tensor

from cdec.models.confidence import cached_rows, calibrate, log_confidences, mix_copies
from cdec.models.paper.pointer_generator import Memory, PointerGenerator, Reading
from cdec.models.paper.recurrent import rnn_step, take_rows
from cdec.models.paper.sampling import Jump, Sampler
from cdec.models.paper.softmaxes import Softmaxes
from cdec.text.vocabulary import PAD, UNK


class FirstPass(NamedTuple):
    """K samples for each record. Samples with a common prefix share its decoder states."""

    positions: Tensor  # (B, K, R): the kept positions; a short sample repeats its last
    states: Tensor  # (B, K, R): which of the N states predicted each
    valid: Tensor  # (B, K): a target may have fewer than K distinct subsequences
    fed: Tensor  # (N, D): SG(a) in Eq. 4
    base_weight: Tensor  # (N, 1): SG((1 - A)·P) in Eq. 7
    softmaxes: Softmaxes  # H for each state: Eq. 1, then the base LM's if there is one
    probabilities: Tensor  # (N, H, T): their value at each target word; at <unk> if it is copy-only
    normaliser: Tensor  # (N, 2): log of Eq. 10's denominator, and its derivative by κ


def host_interval(device: torch.device) -> int:
    """Steps between reads of a tensor's value by Python; each one stalls a GPU."""
    return 1 if device.type == "cpu" else 6


@torch.no_grad()
def first_pass(
    model: PointerGenerator,
    memory: Memory,
    target: Tensor,  # (B, T)
    embedded: Tensor,  # (B, T, D): `previous_words`
    masks: tuple[Tensor, Tensor],  # each (B, T, D), by step
    sampler: Sampler,
) -> FirstPass:
    (b, t), k, device = target.shape, sampler.samples, target.device
    interval = host_interval(device)
    table = model.output_embeddings
    last = (target != PAD).sum(1, keepdim=True) - 1  # (B, 1)
    writable = target < len(table)
    heads = 1 if model.base_lm is None else 2
    word_ids = torch.where(writable, target, UNK)[:, None].expand(b, heads, t)
    softmaxes = Softmaxes(table, heads, k * int((last + 1).sum()) if interval == 1 else b * k * t)
    sample_ids = torch.arange(k, device=device)
    all_rows = torch.arange(b * k, device=device)

    # Each step computes n states. State i stands for sample `rows[i]`; `state_of` is the inverse.
    rows, state_of = all_rows[::k], all_rows // k
    twin = torch.zeros(b, k, dtype=torch.long, device=device)  # first sample with this prefix
    previous = twin - 1
    state = memory.hidden, memory.cell
    fed = torch.zeros_like(memory.hidden)
    base_state, base_weight = (fed, fed), torch.ones_like(fed[:, :1])
    jumps, visited, feds, base_weights, normalisers, used = [], [], [], [], [], 0
    probabilities = []
    for step in range(t):
        record, n = rows // k, len(rows)
        word = embedded[record, (previous.flatten()[rows] + 1).clamp_(max=t - 1)]
        word *= masks[0][:, step][record]
        feds.append(fed)
        base_weights.append(base_weight)
        state = rnn_step(model.decoder, torch.cat([word, fed], 1), state)  # Eq. 4
        attention, attended = model.attend(memory, state[0][state_of].view(b, k, -1))
        reading = model.read(state[0], attention.flatten(0, 1)[rows], attended.flatten(0, 1)[rows])
        outputs = reading.output[:, None]
        if model.base_lm is not None:
            base_state = rnn_step(model.base_lm, word * base_weight, base_state)  # Eq. 7
            outputs = torch.stack([reading.output, base_state[0]], 1)
        outputs = outputs * masks[1][:, step, None][record]
        current = softmaxes.add(outputs)
        confidences, normaliser = _score(
            model, current, reading, memory.copies[record], target[record]
        )
        normalisers.append(normaliser)
        probabilities.append(current.gather(2, word_ids[record]))

        jump = sampler.jump(confidences[state_of].view(b, k, t), previous)
        state_of = state_of.view(b, k)
        if jump.parents is not None:
            state_of, twin = state_of.gather(1, jump.parents), twin.gather(1, jump.parents)
        jumps.append(jump)
        visited.append(state_of + used)
        used += n
        previous = jump.position
        unfinished = previous < last
        parent_state = state_of.flatten()
        if interval == 1:
            # Finished samples drop out, and samples that still agree share one state.
            prefix = twin * t + previous
            twin = torch.where(prefix[..., None] == prefix[:, None], sample_ids, k).amin(-1)
            fresh = ((twin == sample_ids) & unfinished).flatten()
            rows = fresh.nonzero()[:, 0]
            if len(rows) == 0:
                break
            state_of = (fresh.cumsum(0) - 1).clamp_(min=0).view(b, k).gather(1, twin).flatten()
        elif (step + 1) % interval == 0 and not unfinished.any():
            break
        else:
            rows = state_of = all_rows

        source = parent_state[rows]
        state, fed = take_rows(state, source), reading.attended[source]
        if model.base_lm is None:
            base_weight = fed[:, :1]  # unread
        else:
            base_state = take_rows(base_state, source)
            at = rows // k, previous.flatten()[rows]
            base = current[source, 1, target[at] * writable[at]] * writable[at]
            base_weight = ((1 - reading.score[source]) * base[:, None]).to(fed.dtype)

    positions, states = _trace_back(jumps, visited)
    valid = jumps[-1].valid
    return FirstPass(
        positions,
        states,
        torch.ones_like(twin, dtype=torch.bool) if valid is None else valid,
        torch.cat(feds),
        torch.cat(base_weights),
        softmaxes,
        torch.cat(probabilities),
        torch.cat(normalisers),
    )


def _score(
    model: PointerGenerator, softmax: Tensor, reading: Reading, copies: Tensor, target: Tensor
) -> tuple[Tensor, Tensor]:
    """The (N, T) confidence of each target word, and the (N, 2) `FirstPass.normaliser`.

    `softmax` comes in as logits.
    """
    n, heads, _ = softmax.shape
    wanted, sums = softmax.new_empty(target.shape), softmax.new_ones(2, n)
    for part in cached_rows(softmax):
        torch.softmax(softmax[part], -1, out=softmax[part])  # Eq. 1
        mixed = mix_copies(
            softmax[part, 0], reading.generate[part], reading.attention[part], copies[part]
        )
        base = softmax[part, 1] if heads == 2 else None
        every = log_confidences(model.config.formula, reading.score[part], mixed, base)
        torch.gather(every, 1, target[part], out=wanted[part])
        if model.kappa is not None:
            weights = calibrate(mixed, every, model.kappa)
            torch.sum(weights, 1, out=sums[0, part])
            torch.sum(weights.mul_(every), 1, out=sums[1, part])
    return wanted.exp_(), torch.stack([sums[0].log(), sums[1] / sums[0]], 1)


def _trace_back(jumps: list[Jump], visited: list[Tensor]) -> tuple[Tensor, Tensor]:
    """Follow each final sample's ancestors, where the sampler reordered them."""
    positions, visited = [jump.position for jump in jumps], list(visited)
    line = None
    for step in reversed(range(len(jumps))):
        parents = jumps[step].parents
        if line is not None and parents is not None:
            positions[step] = positions[step].gather(1, line)
            visited[step] = visited[step].gather(1, line)
            parents = parents.gather(1, line)
        line = parents
    return torch.stack(positions, -1), torch.stack(visited, -1)
