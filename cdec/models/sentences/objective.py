"""The sentence form's losses: the model learns the kept words, and the base LM whole texts."""

import torch
from torch import Tensor
from torch.nn import functional as F

from cdec.models.batching import move_left, shifted
from cdec.models.confidence import TINY
from cdec.models.paper.objective import Loss, Variational
from cdec.models.paper.pointer_generator import Memory
from cdec.models.paper.recurrent import rnn_run
from cdec.models.sentences.cues import fold_of, presence
from cdec.models.sentences.hiding import hide_values
from cdec.models.sentences.network import History, SentenceGenerator
from cdec.models.sentences.skipping import (
    Grammar,
    breaks_structure,
    skip_modifiers,
    skip_phrases,
    skip_words,
)
from cdec.text.codec import COPY
from cdec.text.vocabulary import EOS, PAD, RESERVED, UNK
from cdec.training_flags import PhraseFlags

_UNKNOWN_SUPPORT = 0.15  # of a word that is neither in the vocabulary nor in the record
_MOST_INFORMATIVE = 0.98  # so that even a copied word can be skipped, at a price
_PREDICTABLE = 0.45  # a word that records typically predict this well claims something of them
_FREQUENT = 0.25  # of the texts hold a word that is part of their structure
_STRICTNESS = 3.0  # how many times it counts when such a word, or a value, ends up out of place


def likelihood_loss(model: SentenceGenerator, source: Tensor, target: Tensor) -> Loss:
    """-log P(y | x) of whole texts, for (B, S, ·) records and (B, T) output ids."""
    memory = model.encode(source)
    units = source[:, : memory.words.shape[1]]
    support = model.cues.support(units, fold_of(source) if model.training else None)
    return _likelihood(model, units, memory, support, target)


def confident_loss(
    model: SentenceGenerator, source: Tensor, target: Tensor, variational: Variational | None
) -> Loss:
    """The loss on one subsequence drawn by Eq. S4; on the whole text if `variational` is None."""
    folds = fold_of(source) if model.training else None
    if variational is not None and folds is not None:
        source, target = hide_values(model.cues, source, target, folds, variational.phrases)
    memory = model.encode(source)
    units = source[:, : memory.words.shape[1]]
    support = model.cues.support(units, folds)

    symbols = model.template(units, target)
    base = model.base_log_probabilities(symbols, dropout=True).flatten(0, 1)
    base_loss = F.nll_loss(base, symbols.flatten(), ignore_index=PAD, reduction="sum")

    if variational is not None:
        target = subsequence(model, units, support, target, folds, variational.phrases)
    loss = _likelihood(model, units, memory, support, target)
    return loss._replace(total=loss.total + base_loss)


def _likelihood(
    model: SentenceGenerator, source: Tensor, memory: Memory, support: Tensor, target: Tensor
) -> Loss:
    (b, t), size = target.shape, model.config.writable
    previous, steps = shifted(target), torch.arange(t, device=target.device)
    first_read = torch.full((b, size), t, device=target.device)
    first_read.scatter_reduce_(1, previous * (previous < size), steps.expand(b, t), "amin")
    said_units = (memory.copies[:, None] == previous[..., None]).cumsum(1) > 0
    history = History(previous, said_units, first_read[:, None] <= steps[:, None])

    input_mask, output_mask = model.dropout_masks(support.new_empty(b, t, model.config.width))
    inputs = model.decoder_inputs(memory, previous, input_mask)
    hidden = rnn_run(model.decoder, inputs, (memory.hidden, memory.cell))
    bias, output_layer = model.kappa * support.log(), model.output_layer(model.output_embeddings)
    words, generate, attention, _ = model.predict(
        source, memory, bias, history, hidden, output_layer, output_mask
    )

    generated = words.gather(2, _vocabulary_ids(model, target)[..., None])[..., 0] * (target < size)
    copied = (attention * (memory.copies[:, None] == target[..., None])).sum(-1)
    mixed = generate[..., 0] * generated + (1 - generate[..., 0]) * copied  # Eq. 8
    nll = -(mixed[target != PAD] + TINY).log().sum()
    return Loss(nll, nll.detach(), (target != PAD).sum())


@torch.no_grad()
def subsequence(
    model: SentenceGenerator,
    source: Tensor,
    support: Tensor,
    target: Tensor,
    folds: Tensor | None,
    rule: PhraseFlags,
) -> Tensor:
    """(B, R): the kept words. An unsupported claim that the sentence needs becomes <unk>."""
    words, kept = _vocabulary_ids(model, target), target != PAD
    own = support.gather(1, words).masked_fill(target == UNK, _UNKNOWN_SUPPORT)
    informative = _informativeness(model, source, target, folds)
    frequent = model.cues.prior[words] > _FREQUENT
    marks = nesting, quotes, continues = tuple(
        table[words] for table in (model.nesting, model.quotes, model.continues)
    )
    whole_words = continues + F.pad(continues[:, 1:], (0, 1)) + nesting.abs() + quotes == 0
    claims = whole_words & (model.cues.typical[words] > _PREDICTABLE)
    placeholders = (target == UNK) | (claims & (own < rule.placeholder_below))
    gains, last = (rule.skip_below * (1 - informative) / own).log(), kept.sum(1) - 1
    if rule.skip == "words":
        kept = skip_words(gains, last, rule.skip_sharpness)
    elif rule.skip == "phrases":
        judge, symbols = model.base_log_probabilities, model.template(source, target)
        strict = (target >= model.config.writable) | frequent
        strictness = torch.where(strict | (target == EOS), _STRICTNESS, 1.0)
        grammar = Grammar(judge, symbols, strictness, breaks_structure(*marks))
        kept = skip_phrases(gains, grammar, last, rule.skip_sharpness)
        copied = (source[:, None, :, COPY] == target[..., None]).any(-1) & (target >= RESERVED)
        kept = skip_modifiers(kept, placeholders, copied & ~frequent, frequent)
    target = target.masked_fill(placeholders, UNK)
    return move_left(target[..., None], kept)[:, : int(kept.sum(1).max()), 0]


def _informativeness(
    model: SentenceGenerator, source: Tensor, target: Tensor, folds: Tensor | None
) -> Tensor:
    """(B, T): e in Eq. S4, how surely each word tells something that the record holds."""
    cues, size = model.cues, model.config.writable
    cued = -torch.expm1(-cues.intensity(source, folds)[0])
    backed = cued.maximum(0.9 * presence(source[..., COPY], size)) * (1 - cues.prior)
    found = backed.gather(1, _vocabulary_ids(model, target)) * (target >= RESERVED)
    return found.masked_fill(target >= size, 1).clamp(max=_MOST_INFORMATIVE)


def _vocabulary_ids(model: SentenceGenerator, target: Tensor) -> Tensor:
    return target.masked_fill(target >= model.config.writable, UNK)
