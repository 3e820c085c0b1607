"""The paper's equations as they are written: token by token, over the whole vocabulary.

It shares only the encoder and the weights with the real code. `leak` names a stop-gradient to
leave out, so that a test can show that each one matters.
"""

from types import SimpleNamespace

import torch
from torch.nn import functional as F

from cdec.text.vocabulary import BOS, PAD, UNK


def rnn(lstm, inputs, state):
    gates = F.linear(inputs, lstm.weight_ih_l0, lstm.bias_ih_l0)
    i, f, g, o = (gates + F.linear(state[0], lstm.weight_hh_l0, lstm.bias_hh_l0)).chunk(4, -1)
    cell = f.sigmoid() * state[1] + i.sigmoid() * g.tanh()
    return o.sigmoid() * cell.tanh(), cell


def distributions(model, memory, h, g, mask=1.0, leak=None):
    """Everything that follows from the states `h` and `g`, each (N, D)."""
    scores = torch.einsum("nds,nd->ns", memory.keys, h) + memory.padding[:, 0]
    alpha = scores.softmax(-1)  # Eq. 3
    a = torch.einsum("ns,nsd->nd", alpha, memory.states)
    table, extra = model.output_embeddings, (0, alpha.shape[1])
    p = (((a + h) * mask) @ table.T).softmax(-1)  # Eq. 1, 2
    p_gen = model.gate(torch.cat([h, a], -1)).sigmoid()
    mixed = F.pad(p_gen * p, extra).scatter_add(1, memory.copies, (1 - p_gen) * alpha)  # Eq. 8
    score = a.norm(dim=-1, keepdim=True) / (
        a.norm(dim=-1, keepdim=True) + h.norm(dim=-1, keepdim=True)
    )  # Eq. 6
    score = p_gen * score + (1 - p_gen)  # Eq. 9
    base, confidence = None, mixed
    if model.base_lm is not None:
        base = F.pad(((g * mask) @ table.T).softmax(-1), extra)
        confidence = score * mixed + (1 - score) * base  # Eq. 5
    c, q = (confidence, mixed) if leak == 10 else (confidence.detach(), mixed.detach())
    weights = c.clamp(min=1e-30) ** (0 if model.kappa is None else model.kappa) * q
    calibrated = weights / weights.sum(-1, keepdim=True)  # Eq. 10
    return SimpleNamespace(
        a=a, mixed=mixed, score=score, base=base, confidence=confidence, calibrated=calibrated
    )


def run(model, source, target, decide, rule, samples=1, leak=None):
    """(B, K) sums of logs, and the (B, K, T) kept positions.

    `decide(t, q_keep)` says which of the B·K rows keep word t.
    """

    def stop(x, equation):
        return x if leak == equation else x.detach()

    (b, length), n = target.shape, len(target) * samples
    memory = model.encode(source)
    masks = model.dropout_masks(memory.states.new_empty(b, length, model.config.width))
    masks = [mask.repeat_interleave(samples, 0) for mask in masks]
    memory = type(memory)(*(part.repeat_interleave(samples, 0) for part in memory))
    target = target.repeat_interleave(samples, 0)
    last, rows = (target != PAD).sum(1) - 1, torch.arange(n)
    zeros, step = torch.zeros_like(memory.hidden), torch.zeros(n, dtype=torch.long)

    word = model.embedding(torch.full((n,), BOS)) * masks[0][:, 0]
    h = rnn(model.decoder, torch.cat([word, zeros], -1), (memory.hidden, memory.cell))
    g = (zeros, zeros) if model.base_lm is None else rnn(model.base_lm, word, (zeros, zeros))
    sums = dict.fromkeys(["q", "model", "base", "calibrated"], zeros[:, 0])
    kept = []
    for t in range(length):
        y = target[:, t]
        now = distributions(model, memory, h[0], g[0], masks[1][rows, step], leak)
        powered = now.confidence[rows, y].clamp(min=1e-30) ** rule.rho
        q_keep = powered / (powered + rule.gamma**rule.rho)  # Eq. 14
        keep = torch.where(t < last, decide(t, q_keep), t == last)
        kept.append(keep)
        terms = {
            "q": torch.where(t < last, torch.where(keep, q_keep, 1 - q_keep), 1),  # Eq. 15
            "model": torch.where(keep, now.mixed[rows, y], 1),
            "calibrated": torch.where(keep, now.calibrated[rows, y], 1),  # Eq. 12
        }
        if now.base is not None:
            known = torch.where(y < model.config.writable, y, UNK)
            terms["base"] = torch.where(keep, now.base[rows, known], 1)
        sums |= {name: sums[name] + term.log() for name, term in terms.items()}

        def moved(new, old, keep=keep):
            return tuple(torch.where(keep[:, None], x, z) for x, z in zip(new, old, strict=True))

        step = (step + keep).clamp(max=length - 1)
        word = model.embedding(model.input_words(memory, y[:, None])[:, 0]) * masks[0][rows, step]
        h = moved(rnn(model.decoder, torch.cat([word, stop(now.a, 4)], -1), h), h)  # Eq. 4
        if now.base is not None:
            weight = stop((1 - now.score) * now.base[rows, y, None], 7)
            g = moved(rnn(model.base_lm, weight * word, g), g)  # Eq. 7
    logs = SimpleNamespace(**{name: total.view(b, samples) for name, total in sums.items()})
    return logs, torch.stack(kept, 1).view(b, samples, length)


def keep_all(t, q_keep):
    return torch.ones_like(q_keep, dtype=torch.bool)


def keep_given(kept):
    return lambda t, q_keep: kept.flatten(0, 1)[:, t]


def keep_drawn(uniform):
    return lambda t, q_keep: uniform.flatten(0, 1)[:, t] < q_keep


def joint(logs):
    return -logs.calibrated - logs.model - logs.base  # Eq. 11


def variational(logs, score_weight, leak=None):
    gap = logs.q - logs.calibrated
    gap = gap if leak == 19 else gap.detach()
    return logs.q + joint(logs) + score_weight * gap * logs.q  # Eq. 19, before the mean
