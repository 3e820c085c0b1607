"""How strongly a record supports each word of the vocabulary (Eq. S1 and S2).

A cue is a field name, a word of a value, or the two together. Each cue of a record makes some
words likelier to stand in its text: `death_date` cues "was", and `france` cues "french".
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from cdec.errors import CdecError
from cdec.text.codec import COPY, FIELD, START, WORD
from cdec.text.vocabulary import PAD, RESERVED

FOLDS = 8
CUES_A_UNIT = 3
_LEAST_TYPICAL = 0.4  # a word that is never this predictable is never fully supported
_PRIOR_SHARE = 0.8  # of a word's frequency, which it keeps whatever the cues
_SELDOM, _USUALLY = 0.05, 0.6  # of the texts
_COMMON = 0.5  # a word in more of the texts than this shows nothing by being in a value too


def cue_keys(source: Tensor, words: int) -> Tensor:
    """(B, S, ·) -> (B, S·3): a number for each cue of each unit; 0 for none, or for a repeat."""
    word, field = (source[..., c] * (source[..., c] >= RESERVED) for c in (WORD, FIELD))
    both = (field * words + word) * (word > 0) * (field > 0)
    keys = torch.stack([field * words, word, both], -1).flatten(1)
    ordered, order = keys.sort(dim=1, stable=True)
    first = F.pad(ordered[:, 1:] != ordered[:, :-1], (1, 0), value=True)
    return keys.scatter(1, order, ordered * first)


def fold_of(source: Tensor) -> Tensor:
    """(B, S, ·) -> (B,): a hash of the record, so that all its texts fall in one fold."""
    real = source[..., WORD] != PAD
    return ((source[..., WORD] + source[..., FIELD] * source[..., START]) * real).sum(1) % FOLDS


def field_index(source: Tensor) -> Tensor:
    """(B, S, ·) -> (B, S): which of its record's values each unit is part of, from 0."""
    return ((source[..., START] == 1) & (source[..., WORD] != PAD)).cumsum(1) - 1


def presence(ids: Tensor, size: int) -> Tensor:
    """(B, T) output ids -> (B, size): whether each word of the vocabulary is among them."""
    found = torch.zeros(len(ids), size, dtype=torch.bool, device=ids.device)
    return found.scatter_(1, ids * (ids < size), True)


class CueTable(nn.Module):
    """A noisy-or model of which words a record's text holds. `fit_cues` fills it.

    In training a record is judged by rates that were fitted without its fold. Otherwise every
    word of a training text would look supported, and nothing would be skipped.
    """

    keys: Tensor  # (C,): sorted; the first is 0, and predicts nothing
    words: Tensor  # (C, W)
    rates: Tensor  # (C, W): θ in Eq. S1
    background: Tensor  # (V,): b in Eq. S1
    prior: Tensor  # (V,): the share of the texts that hold the word
    typical: Tensor  # (V,): the mean of Eq. S1 over those texts
    stated_share: Tensor  # (fields,): how often a text states the field when its record has it
    copied_share: Tensor  # (fields,): how often it does so in the value's own words
    completeness: Tensor  # (): the share of all values that texts state
    held_out_rates: Tensor  # (FOLDS, C, W); this and the next serve training only
    held_out_background: Tensor  # (FOLDS, V)

    def __init__(self, words: int, writable: int, fields: int) -> None:
        """Until it is fitted or loaded, the table supports every word."""
        super().__init__()
        self.vocabulary_size = words
        self.register_buffer("keys", torch.zeros(1, dtype=torch.long))
        self.register_buffer("words", torch.zeros(1, 1, dtype=torch.long))
        self.register_buffer("rates", torch.zeros(1, 1))
        self.register_buffer("background", torch.zeros(writable))
        self.register_buffer("prior", torch.full((writable,), 0.5))
        self.register_buffer("typical", torch.zeros(writable))
        self.register_buffer("held_out_rates", torch.zeros(FOLDS, 1, 1), persistent=False)
        self.register_buffer("held_out_background", torch.zeros(FOLDS, writable), persistent=False)
        self.register_buffer("stated_share", torch.zeros(fields))
        self.register_buffer("copied_share", torch.zeros(fields))
        self.register_buffer("completeness", torch.zeros(()))
        self.register_load_state_dict_pre_hook(_take_stored_shapes)  # type: ignore[no-untyped-call]

    def cued(self, source: Tensor, folds: Tensor | None) -> tuple[Tensor, Tensor]:
        """The words that each cue of `cue_keys` predicts, and their rates; both (B, S·3, W)."""
        keys = cue_keys(source, self.vocabulary_size)
        rows = torch.searchsorted(self.keys, keys).clamp_(max=len(self.keys) - 1)
        rows *= self.keys[rows] == keys
        rates = self.rates[rows] if folds is None else self.held_out_rates[folds[:, None], rows]
        return self.words[rows], rates

    def intensity(self, source: Tensor, folds: Tensor | None) -> tuple[Tensor, Tensor]:
        """The two terms of Eq. S1's exponent, each (B, V): the cues', and the background's."""
        words, rates = self.cued(source, folds)
        background = self.background if folds is None else self.held_out_background[folds]
        total = rates.new_zeros(len(source), len(self.prior))
        total.scatter_add_(1, words.flatten(1), rates.flatten(1))
        return total, background.expand_as(total)

    def probability(self, source: Tensor, folds: Tensor | None) -> Tensor:
        """(B, V): Eq. S1, the probability that the record's text holds each word."""
        cued, background = self.intensity(source, folds)
        expected = (-torch.expm1(-cued - background)).clamp(min=_PRIOR_SHARE * self.prior)
        return expected.masked_fill(presence(source[..., COPY], len(self.prior)), 1)

    def support(self, source: Tensor, folds: Tensor | None = None) -> Tensor:
        """(B, V): Eq. S2, that probability over what it typically is where the word is used."""
        support = self.probability(source, folds) / self.typical.clamp(min=_LEAST_TYPICAL)
        support[:, :RESERVED] = 1
        return support.clamp_(max=1)

    def claim(self) -> Tensor:
        """(V,): how far a word depends on the record; near 0 for "the", and near 1 for a month."""
        typical = self.typical.clamp(min=_LEAST_TYPICAL)
        return ((typical - self.prior) / (1 - self.prior)).clamp(min=0)

    def stating_words(self, source: Tensor, folds: Tensor | None) -> Tensor:
        """(B, values, X): the output ids by which a text would state each value of its record.

        They are the value's own words, and those that the value mostly explains.
        """
        size, value, copies = len(self.prior), field_index(source), source[..., COPY]
        width = size + source.shape[1]
        words, rates = self.cued(source, folds)
        total = torch.add(*self.intensity(source, folds)).clamp(min=1e-9)
        shares = rates.flatten(1) / total.gather(1, words.flatten(1))
        owner = value.repeat_interleave(CUES_A_UNIT * words.shape[2], 1)
        explained = shares.new_zeros(len(source), (int(value.max()) + 1) * width)
        explained.scatter_add_(1, owner * width + words.flatten(1), shares)
        telling = (copies >= size) | (self.prior[copies * (copies < size)] < _COMMON)
        telling &= self.copied_share[source[..., FIELD]] > _SELDOM  # a bare "yes" states nothing
        explained.scatter_add_(1, value * width + copies, (telling & (copies >= RESERVED)).float())
        return explained.view(len(source), -1, width) > 0.5

    def stated(self, source: Tensor, target: Tensor, folds: Tensor | None) -> Tensor:
        """(B, S): whether the (B, T) text states each unit's value."""
        stating = self.stating_words(source, folds)
        found = stating.gather(2, target[:, None].expand(-1, stating.shape[1], -1)).any(-1)
        return found.gather(1, field_index(source))

    def expected(self, source: Tensor) -> Tensor:
        """(B, S): whether each unit is of a field that the training texts usually state."""
        return self.stated_share[source[..., FIELD]] > _USUALLY


def _take_stored_shapes(table: CueTable, stored: dict[str, Tensor], prefix: str, *_: Any) -> None:
    """The number of cues follows the corpus, so loading must resize the buffers.

    A resumed run fits the held-out rates again, and they must belong to the stored cues.
    """
    fitted = len(table.keys) > 1 and table.held_out_rates.any()
    if fitted and not all(
        getattr(table, n).equal(stored[prefix + n].to(table.keys)) for n in ("keys", "words")
    ):
        raise CdecError("the checkpoint was trained on other pairs; choose another --save-dir")
    for name in ("keys", "words", "rates"):
        if prefix + name in stored:
            setattr(table, name, getattr(table, name).new_empty(stored[prefix + name].shape))
