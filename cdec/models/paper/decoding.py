"""The pointer-generator's side of the step interface."""

import torch
from torch import Tensor

from cdec.models.confidence import TINY, cached_rows, calibrate, log_confidences, mix_copies
from cdec.models.paper.pointer_generator import Memory, PointerGenerator
from cdec.models.paper.recurrent import rnn_step, take_rows
from cdec.models.step import WordScores, parent_rows, record_rows
from cdec.text.vocabulary import BOS


class PointerDecoding:
    """A `Decoding` whose weights are Eq. 10, or Eq. 8 where there is no κ to use."""

    def __init__(self, model: PointerGenerator, source: Tensor, calibrated: bool = True) -> None:
        self._model = model
        self._kappa = model.kappa if calibrated else None
        self._memory = memory = model.encode(source)
        zeros = torch.zeros_like(memory.hidden)
        word = model.embedding(torch.full_like(memory.words[:, 0], BOS))
        # Row b·K + k of each of these belongs to prefix k of record b.
        self._inputs, self._state = torch.cat([word, zeros], 1), (memory.hidden, memory.cell)
        self._base_inputs, self._base_state = word, (zeros, zeros)
        self._output_layer = model.output_layer(model.output_embeddings)

    def weights(self) -> Tensor:
        model, memory = self._model, self._memory
        b = len(memory.words)
        self._state = hidden, _ = rnn_step(model.decoder, self._inputs, self._state)  # Eq. 4
        attention, attended = model.attend(memory, hidden.view(b, -1, hidden.shape[1]))
        self._reading = reading = model.read(
            hidden, attention.flatten(0, 1), attended.flatten(0, 1)
        )
        outputs, table = reading.output[:, None], model.output_embeddings
        if model.base_lm is not None:
            self._base_state = rnn_step(model.base_lm, self._base_inputs, self._base_state)
            outputs = torch.stack([reading.output, self._base_state[0]], 1)
        # (N, 1 or 2, V): the logits of Eq. 1, then the base LM's. They become softmaxes in place.
        self._softmax = softmax = self._output_layer(outputs)

        copies = memory.copies.repeat_interleave(len(hidden) // b, 0)
        weights = softmax.new_empty(len(hidden), len(table) + copies.shape[1])
        for part in cached_rows(softmax):
            words = torch.softmax(softmax[part], -1, out=softmax[part])  # Eq. 1
            generate, attention = reading.generate[part], reading.attention[part]
            mixed = mix_copies(words[:, 0], generate, attention, copies[part], weights[part])
            if self._kappa is not None:
                base = None if model.base_lm is None else words[:, 1]
                logs = log_confidences(model.config.formula, reading.score[part], mixed, base)
                calibrate(mixed, logs, self._kappa)
        return weights.view(b, -1, weights.shape[1])

    def advance(self, parents: Tensor, ids: Tensor) -> WordScores:
        model, memory, reading = self._model, self._memory, self._reading
        rows = parent_rows(parents, len(reading.score))  # (B, K)
        writable = ids < model.config.writable
        words = self._softmax.transpose(0, 1)[:, rows, ids * writable] * writable  # (1 or 2, B, K)
        matching = reading.attention[rows] * (memory.copies[:, None] == ids[..., None])
        generate, score = reading.generate[rows, 0], reading.score[rows, 0]
        copied = (1 - generate) * matching.sum(-1)
        mixed = generate * words[0] + copied  # Eq. 8

        rows = rows.flatten()
        word = model.embedding(model.input_words(memory, ids)).flatten(0, 1)
        self._inputs = torch.cat([word, reading.attended.index_select(0, rows)], 1)
        self._state = take_rows(self._state, rows)
        if model.base_lm is None:
            base, sure = torch.full_like(mixed, torch.nan), mixed
        else:
            base = words[1]
            sure, weight = model.config.formula(score, mixed, base), (1 - score) * base
            self._base_inputs = word * weight.view(-1, 1).to(word.dtype)  # Eq. 7
            self._base_state = take_rows(self._base_state, rows)
        return WordScores(sure, score, base, copied / (mixed + TINY), matching.argmax(-1))

    def keep(self, records: Tensor) -> None:
        rows = record_rows(records, len(self._memory.words), len(self._inputs))
        self._memory = Memory(*(part[records] for part in self._memory))
        self._inputs, self._state = self._inputs[rows], take_rows(self._state, rows)
        if self._model.base_lm is not None:
            self._base_inputs = self._base_inputs[rows]
            self._base_state = take_rows(self._base_state, rows)
