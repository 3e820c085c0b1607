"""A pretrained encoder-decoder's side of the step interface."""

from typing import Any

import torch
from torch import Tensor

from cdec.models.confidence import cached_rows, calibrate, log_confidences, moved_share, precise
from cdec.models.pretrained.backbone import shares_record
from cdec.models.pretrained.seq2seq import PieceMemory, Seq2Seq
from cdec.models.step import WordScores, parent_rows, record_rows
from cdec.text.piece_codec import OWNER, PIECE
from cdec.text.vocabulary import EOS, RESERVED, UNK


class _Decoder:
    """The decoder's cache for N prefixes."""

    def __init__(self, model: Seq2Seq, memory: PieceMemory) -> None:
        self._model, self._memory = model, memory
        self._cache: Any = None
        self._shared = shares_record(model.backbone)  # else each prefix has a copy of its record

    def step(self, inputs: Tensor, attentions: bool) -> tuple[Tensor, Any]:
        """(N, V) probabilities, and each layer's cross-attention if asked."""
        options = {"cache": self._cache, "output_attentions": attentions}
        output = self._model.run(self._memory, inputs, use_cache=True, **options)
        self._cache = output.cache
        words = precise(output.logits[:, -1]).softmax(-1)
        if self._model.pointer is not None:
            last = torch.zeros_like(inputs, dtype=torch.bool)
            last[:, -1] = True
            words = self._model.with_copies(words, self._memory, inputs, output, last)
        return words, output.cross_attentions

    def take(self, rows: Tensor, records: Tensor | None = None) -> None:
        """Go on with the prefixes in `rows`. If records are dropped, `records` are those left."""
        self._cache.self_attention_cache.reorder_cache(rows)
        kept = records if self._shared else rows
        if kept is not None and len(kept) != len(self._memory.real):
            self._cache.cross_attention_cache.reorder_cache(kept)
            self._memory = PieceMemory(*(part[kept] for part in self._memory))


class Seq2SeqDecoding:
    """A `Decoding` whose weights are Eq. 10, or the model's own where there is no κ to use."""

    def __init__(self, model: Seq2Seq, source: Tensor, calibrated: bool = True) -> None:
        self._model, self._source = model, source
        self._kappa = model.kappa if calibrated else None
        self._decoders = [_Decoder(model, model.encode(source))]
        if model.config.base_lm:
            self._decoders.append(_Decoder(model, model.hidden_record(len(source), source.device)))
        self._inputs = source.new_tensor(model.prompt).expand(len(source), -1)
        self._special = model.special.nonzero()[:, 0] + RESERVED

    def weights(self) -> Tensor:
        self._given, layers = self._decoders[0].step(self._inputs, True)
        # (N, P): copying is the work of a few heads, so the strongest speaks for all.
        strongest = torch.stack([layer.amax(1) for layer in layers]).amax(0)
        self._attention = strongest.view(*self._inputs.shape, -1)[:, -1]
        self._base = self._decoders[1].step(self._inputs, False)[0] if self._decoders[1:] else None
        weights = self._given.new_empty(len(self._given), RESERVED + self._given.shape[1])
        weights[:, :RESERVED] = 0
        self._score = torch.ones_like(weights[:, :1])
        for part in cached_rows(weights):
            given = weights[part, RESERVED:].copy_(self._given[part])
            base = None if self._base is None else self._base[part]
            if base is not None:
                self._score[part] = moved_share(given, base)
            if self._kappa is not None:
                logs = log_confidences(self._model.config.formula, self._score[part], given, base)
                calibrate(given, logs, self._kappa)
        end = RESERVED + self._model.end
        weights[:, EOS] = weights[:, end]
        weights[:, end] = 0
        weights[:, UNK] = weights[:, self._special].sum(1)
        return weights.index_fill_(1, self._special, 0).view(
            len(self._source), -1, weights.shape[1]
        )

    def advance(self, parents: Tensor, ids: Tensor) -> WordScores:
        rows, pieces = parent_rows(parents, len(self._given)), self._model.pieces_of(ids)
        sure = self._given[rows, pieces]
        owners = self._source[..., OWNER] - RESERVED  # (B, P)
        same = (self._source[:, None, :, PIECE] == ids[..., None]) & (owners >= 0)[:, None]
        copied, place = (precise(self._attention[rows]) * same).max(-1)
        score, base = copied, torch.full_like(sure, torch.nan)
        if self._base is not None:
            score, base = self._score[rows, 0], self._base[rows, pieces]
            sure = self._model.config.formula(score, sure, base)
        self._inputs = pieces.view(-1, 1)
        for decoder in self._decoders:
            decoder.take(rows.flatten())
        return WordScores(sure, score, base, copied, owners.gather(1, place).clamp(min=0))

    def keep(self, records: Tensor) -> None:
        rows = record_rows(records, len(self._source), len(self._inputs))
        self._source, self._inputs = self._source[records], self._inputs[rows]
        for decoder in self._decoders:
            decoder.take(rows, records)
