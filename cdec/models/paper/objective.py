"""The training losses: plain likelihood, Eq. 11 and Eq. 19.

Each runs the decoder step by step without gradients, to learn its inputs, and then once over
whole sequences with them. That is exact, because the paper stops the gradient at every input
that depends on an earlier step.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from cdec.models.confidence import TINY, precise
from cdec.models.paper.first_pass import FirstPass, first_pass
from cdec.models.paper.pointer_generator import Memory, PointerGenerator
from cdec.models.paper.recurrent import rnn_run, rnn_step
from cdec.models.paper.sampling import Independent, KeepAll, KeepRule, Sampler, WithoutReplacement
from cdec.text.vocabulary import PAD, UNK
from cdec.training_flags import PhraseFlags

_LOG_ZERO = -1e4  # finite, so that its gradient is 0 and not NaN


@dataclass(frozen=True)
class Variational:
    """The settings of Eq. 19; the defaults are Table 1's."""

    rule: KeepRule = field(default_factory=KeepRule)
    samples: int = 4  # K
    score_weight: float = 0.25  # λ
    without_replacement: bool = False
    phrases: PhraseFlags = field(default_factory=PhraseFlags)  # the sentence form reads only this


class Loss(NamedTuple):
    """Sums over the batch, averaged over samples."""

    total: Tensor
    nll: Tensor  # -log P̃ of the kept words
    kept: Tensor


class Terms(NamedTuple):
    """Per target position, given the kept words before it; all (B, K, T)."""

    kept: Tensor
    log_model: Tensor  # P̃, Eq. 8
    log_base: Tensor  # the base LM's, with <unk> for a copy-only word
    log_confidence: Tensor  # Eq. 5
    log_calibrated: Tensor  # Eq. 10; only κ has a gradient here


def likelihood_loss(model: PointerGenerator, source: Tensor, target: Tensor) -> Loss:
    """-log P̃(y | x), for (B, S, COLUMNS) records and (B, T) output ids."""
    memory = model.encode(source)
    embedded = model.previous_words(memory, target)
    input_mask, output_mask = model.dropout_masks(embedded)
    embedded = embedded * input_mask
    state = memory.hidden, memory.cell
    with torch.no_grad():
        fed, running = [torch.zeros_like(memory.hidden)], state
        for word in embedded.unbind(1)[:-1]:
            running = rnn_step(model.decoder, torch.cat([word, fed[-1]], 1), running)
            fed.append(model.attend(memory, running[0][:, None])[1][:, 0])
    hidden = rnn_run(model.decoder, torch.cat([embedded, torch.stack(fed, 1)], -1), state)
    reading = model.read(hidden, *model.attend(memory, hidden))

    real = target != PAD
    writable = target < model.config.writable
    logits = (reading.output * output_mask)[real] @ model.output_embeddings.T  # Eq. 1
    log_word = -F.cross_entropy(precise(logits), (target * writable)[real], reduction="none")
    copied = (reading.attention * (memory.copies[:, None] == target[..., None])).sum(-1)
    nll = -_log_mix(log_word, writable[real], copied[real], reading.gate[..., 0][real]).sum()
    return Loss(nll, nll.detach(), real.sum())


def confident_loss(
    model: PointerGenerator, source: Tensor, target: Tensor, variational: Variational | None
) -> Loss:
    """Eq. 19; or Eq. 11, on the whole target, if `variational` is None."""
    last = (target != PAD).sum(1) - 1
    sampler = sampler_for(variational, last, target.shape[1])
    terms, valid = sampled_terms(model, source, target, sampler)
    kept = terms.kept
    losses = -((terms.log_calibrated + terms.log_model + terms.log_base) * kept).sum(-1)  # Eq. 11
    if variational is not None:
        logit = variational.rule.logit(terms.log_confidence)
        optional = torch.arange(target.shape[1], device=target.device) < last[:, None, None]
        log_q = (F.logsigmoid(torch.where(kept, logit, -logit)) * optional).sum(-1)  # Eq. 15
        log_p = (terms.log_calibrated * kept).sum(-1)  # Eq. 12
        losses = log_q + losses + variational.score_weight * (log_q - log_p).detach() * log_q
    share = valid.to(losses.dtype) / valid.sum(1, keepdim=True)  # (B, K): 1/K
    nll = -((terms.log_model.detach() * kept).sum(-1) * share).sum()
    return Loss((losses * share).sum(), nll, (kept.sum(-1) * share).sum())


def sampler_for(variational: Variational | None, last: Tensor, length: int) -> Sampler:
    if variational is None:
        return KeepAll(last)
    if variational.without_replacement:
        return WithoutReplacement(variational.rule, last, variational.samples, length)
    uniform = torch.rand(len(last), variational.samples, length, device=last.device)
    return Independent(variational.rule, last, uniform)


def sampled_terms(
    model: PointerGenerator, source: Tensor, target: Tensor, sampler: Sampler
) -> tuple[Terms, Tensor]:
    """Sample subsequences and score them; also gives `FirstPass.valid`."""
    memory = model.encode(source)
    embedded = model.previous_words(memory, target)
    masks = model.dropout_masks(embedded)
    path = first_pass(model, memory, target, embedded, masks, sampler)
    return _second_pass(model, memory, target, embedded, masks, path), path.valid


def _second_pass(
    model: PointerGenerator,
    memory: Memory,
    target: Tensor,
    embedded: Tensor,
    masks: tuple[Tensor, Tensor],
    path: FirstPass,
) -> Terms:
    (b, k, r), t, device = path.positions.shape, target.shape[1], target.device
    kept = torch.zeros(b, k, t, dtype=torch.bool, device=device).scatter_(2, path.positions, True)
    step = (kept.cumsum(-1) - kept.long()).clamp(max=r - 1)  # (B, K, T): kept words before each
    state = path.states.gather(2, step)  # (B, K, T)

    after = F.pad(path.positions[..., :-1] + 1, (1, 0)).clamp(max=t - 1)  # (B, K, R)
    after = after + t * torch.arange(b, device=device)[:, None, None]
    words = _rows(embedded.flatten(0, 1), after) * masks[0][:, None, :r]  # (B, K, R, D)
    inputs = torch.cat([words, _rows(path.fed, path.states)], -1).flatten(0, 1)
    first = memory.hidden.repeat_interleave(k, 0), memory.cell.repeat_interleave(k, 0)
    hidden = rnn_run(model.decoder, inputs, first).reshape(b, k * r, -1)  # Eq. 4
    reading = model.read(hidden, *model.attend(memory, hidden))

    def at_step(x: Tensor) -> Tensor:  # (B, K·R, 1 or T) -> (B, K, T)
        x = x.view(b, k, r, -1)
        return (
            x[..., 0].gather(2, step)
            if x.shape[-1] == 1
            else x.gather(2, step[:, :, None])[:, :, 0]
        )

    table = model.output_embeddings
    writable = (target < len(table))[:, None]  # (B, 1, T)
    word_ids = torch.where(writable[:, 0], target, UNK)
    wanted = model.embedding(word_ids).transpose(1, 2)  # (B, D, T)
    expected = path.softmaxes.mean_embeddings(table)
    heads, places = path.probabilities.shape[1], torch.arange(t, device=device)

    def log_softmax(head: int, outputs: Tensor) -> Tensor:
        # ∇ log softmax(v)_y = ∇ v·(e_y - Σ_w p_w e_w) with p held fixed, and p is on record.
        outputs = (outputs.reshape(b, k, r, -1) * masks[1][:, None, :r]).flatten(1, 2)
        mean = (outputs * _rows(expected, path.states * heads + head).flatten(1, 2)).sum(-1)
        slope = precise(at_step(torch.bmm(outputs, wanted))) - precise(at_step(mean))
        value = path.probabilities[state, head, places].clamp(min=TINY).log()
        return value + (slope - slope.detach())

    matches = (memory.copies[..., None] == target[:, None]).to(reading.attention.dtype)
    with torch.autocast(device.type, enabled=False):
        copied = at_step(torch.bmm(reading.attention, matches))
    log_model = _log_mix(log_softmax(0, reading.output), writable, copied, at_step(reading.gate))

    log_confidence, log_base = log_model, torch.zeros_like(log_model)
    if model.base_lm is not None:
        weighted = (words * _rows(path.base_weight, path.states)).flatten(0, 1)
        log_base = log_softmax(1, rnn_run(model.base_lm, weighted))  # Eq. 7
        score, base = at_step(reading.score), log_base.exp() * writable
        log_confidence = model.config.formula(score, log_model.exp(), base).clamp(min=TINY).log()

    log_calibrated = log_model.detach()
    if model.kappa is not None:  # Eq. 10
        log_total, slope = path.normaliser[state].unbind(-1)
        log_total = log_total + (model.kappa - model.kappa.detach()) * slope
        log_calibrated = model.kappa * log_confidence.detach() + log_calibrated - log_total
    return Terms(kept, log_model, log_base, log_confidence, log_calibrated)


def _rows(table: Tensor, index: Tensor) -> Tensor:
    """`table[index]`, whose own backward pass is slower and, on threads, not repeatable."""
    return table.index_select(0, index.flatten()).view(*index.shape, -1)


def _log_mix(log_word: Tensor, writable: Tensor, copied: Tensor, gate: Tensor) -> Tensor:
    """Eq. 8 for given words, in logs."""
    generated = (F.logsigmoid(gate) + log_word).masked_fill(~writable, _LOG_ZERO)
    return torch.logaddexp(generated, F.logsigmoid(-gate) + copied.clamp(min=TINY).log())
