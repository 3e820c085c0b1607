"""Taking values out of training records, with the words of the text that copied them."""

import torch
from torch import Tensor

from cdec.models.batching import move_left
from cdec.models.sentences.cues import CueTable, field_index
from cdec.text.codec import COLUMNS, COPY, FIELD, WORD
from cdec.text.piece_codec import OWNER, PIECE
from cdec.text.vocabulary import PAD, RESERVED, UNK
from cdec.training_flags import PhraseFlags


def hide_values(
    cues: CueTable, source: Tensor, target: Tensor, folds: Tensor, rule: PhraseFlags
) -> tuple[Tensor, Tensor]:
    """Give the batch without some values of its records.

    A value goes if texts usually state its field and this one does not, which would teach the
    model to leave facts out. Others go at random, so that it learns to do without any field.
    """
    draws = torch.rand(source.shape[:2], device=source.device)
    hidden = draws.gather(1, field_index(source)) < rule.field_dropout  # (B, S)
    if not rule.keep_unstated:
        hidden |= cues.expected(source) & ~cues.stated(source, target, folds)
    source = _without(source, hidden & (source[..., FIELD] >= RESERVED))
    lost = (target >= len(cues.prior)) & (source[:, None, :, COPY] != target[..., None]).all(-1)
    return source, target.masked_fill(lost, UNK)


def _without(source: Tensor, hidden: Tensor) -> Tensor:
    kept = ~hidden & (source[..., WORD] != PAD)
    units = move_left(source[..., :COLUMNS], kept)
    if source.shape[-1] == COLUMNS:
        return units
    owner = source[..., OWNER] - RESERVED  # negative for the pieces of a field's name
    gone = hidden.gather(1, owner.clamp(min=0)) & (owner >= 0)
    moved = (kept.cumsum(1) - 1).gather(1, owner.clamp(min=0)) + RESERVED
    pieces = torch.stack([source[..., PIECE], moved.where(owner >= 0, source[..., OWNER])], -1)
    return torch.cat([units, move_left(pieces, ~gone)], -1)
