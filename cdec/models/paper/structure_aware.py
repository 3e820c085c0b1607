"""The structure-aware baseline (Liu et al. 2018): a field-gated encoder and dual attention."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from cdec.models.batching import shifted
from cdec.models.confidence import TINY, precise
from cdec.models.config import ModelConfig
from cdec.models.paper.dropout import dropout_mask
from cdec.models.paper.encoder import Structure
from cdec.models.paper.objective import Loss
from cdec.models.paper.recurrent import rnn_run, rnn_step, take_rows
from cdec.models.step import WordScores, parent_rows, record_rows
from cdec.text.codec import COPY, WORD
from cdec.text.vocabulary import BOS, PAD, RESERVED, UNK


class GatedMemory(NamedTuple):
    states: Tensor  # (B, S, D)
    word_keys: Tensor  # (B, D, S)
    field_keys: Tensor  # (B, D, S)
    copies: Tensor  # (B, S): output ids
    hidden: Tensor  # (B, D): the decoder's first state
    cell: Tensor  # (B, D)


class StructureAware(Structure):
    kappa = None

    def __init__(self, config: ModelConfig) -> None:
        super().__init__(config)
        self.initialise_structure()
        self.config = config
        width = config.width
        self.embedding = nn.Embedding(config.words, width)
        nn.init.normal_(self.embedding.weight, std=width**-0.5)
        self.from_input = nn.Linear(2 * width, 4 * width)
        self.from_state = nn.Linear(width, 4 * width, bias=False)
        self.field_gate = nn.Linear(width, 2 * width)
        self.keys = nn.ModuleList(nn.Linear(width, width) for _ in range(2))  # words, fields
        self.queries = nn.Linear(width, 2 * width)
        self.decoder = nn.LSTM(width, width, batch_first=True)
        self.combine = nn.Linear(2 * width, width)
        self.output = nn.Linear(width, config.writable)

    def encode(self, source: Tensor) -> GatedMemory:
        structure = self.structure(source)  # z: the field, and the position from both ends
        inputs = self._dropped(torch.cat([self.embedding(source[..., WORD]), structure], -1))
        gate, value = self.field_gate(structure).chunk(2, -1)
        written = gate.sigmoid() * value.tanh()
        hidden = cell = torch.zeros_like(written[:, 0])
        hiddens, cells = [], []
        for given, field in zip(self.from_input(inputs).unbind(1), written.unbind(1), strict=True):
            i, f, o, new = (given + self.from_state(hidden)).chunk(4, -1)
            cell = (f + 1).sigmoid() * cell + i.sigmoid() * new.tanh() + field
            hidden = o.sigmoid() * cell.tanh()
            hiddens.append(hidden)
            cells.append(cell)
        states = torch.stack(hiddens, 1)
        last = (
            torch.arange(len(source), device=source.device),
            (source[..., WORD] != PAD).sum(1) - 1,
        )
        keys = [key(x).tanh().mT for key, x in zip(self.keys, (states, structure), strict=True)]
        return GatedMemory(
            states, keys[0], keys[1], source[..., COPY], states[last], torch.stack(cells, 1)[last]
        )

    def previous(self, ids: Tensor) -> Tensor:
        """Output ids -> the decoder's inputs. It has no word for what it copied."""
        return self._dropped(self.embedding(self.known(ids)))

    def known(self, ids: Tensor) -> Tensor:
        return ids.masked_fill(ids >= self.config.writable, UNK)

    def predict(self, memory: GatedMemory, hidden: Tensor) -> tuple[Tensor, Tensor]:
        """(B, K, D) -> logits (B, K, V) and attention (B, K, S)."""
        words, fields = self.queries(hidden).tanh().chunk(2, -1)
        # The product of the two attentions, normalised again, is a softmax of summed scores.
        scores = precise(words @ memory.word_keys + fields @ memory.field_keys)
        attention = scores.masked_fill(memory.copies[:, None] == PAD, -torch.inf).softmax(-1)
        attended = attention.to(memory.states.dtype) @ memory.states
        combined = self.combine(torch.cat([hidden, attended], -1)).tanh()
        return precise(self.output(self._dropped(combined))), attention

    def _dropped(self, x: Tensor) -> Tensor:
        return x * dropout_mask(x, self.config.dropout) if self.training else x


def likelihood_loss(model: StructureAware, source: Tensor, target: Tensor) -> Loss:
    memory = model.encode(source)
    inputs = model.previous(shifted(target))
    hidden = rnn_run(model.decoder, inputs, (memory.hidden, memory.cell))
    logits, attention = model.predict(memory, hidden)
    nll = F.cross_entropy(
        logits.flatten(0, 1), model.known(target).flatten(), ignore_index=PAD, reduction="sum"
    )
    # Not in Liu et al. On a small corpus nothing else teaches it which word an <unk> stands for.
    on_target = (attention * (memory.copies[:, None] == target[..., None])).sum(-1)
    misplaced = -(on_target.clamp(min=TINY).log() * (target >= model.config.writable)).sum()
    return Loss(nll + misplaced, nll.detach(), (target != PAD).sum())


class StructureAwareDecoding:
    """A `Decoding` that gives the unknown word's probability to the most attended word."""

    def __init__(self, model: StructureAware, source: Tensor, calibrated: bool = True) -> None:
        self._model = model
        self._memory = memory = model.encode(source)
        self._ids, self._state = torch.full_like(source[:, 0, 0], BOS), (memory.hidden, memory.cell)

    def weights(self) -> Tensor:
        model, memory = self._model, self._memory
        self._state = rnn_step(model.decoder, model.previous(self._ids), self._state)
        logits, attention = model.predict(
            memory, self._state[0].unflatten(0, (len(memory.copies), -1))
        )
        words = F.pad(logits.softmax(-1), (0, attention.shape[-1]))
        self._unknown = words[..., UNK].clone()
        words[..., UNK] = 0
        self._attention = attention * (memory.copies >= RESERVED)[:, None]  # not the end marker
        self._replacement = memory.copies.gather(1, self._attention.argmax(-1))
        self._words = words.scatter_add_(-1, self._replacement[..., None], self._unknown[..., None])
        return self._words.clone()

    def advance(self, parents: Tensor, ids: Tensor) -> WordScores:
        rows = parent_rows(parents, len(self._ids))
        sure = self._words.flatten(0, 1)[rows, ids]
        replaced = self._unknown.flatten()[rows] * (self._replacement.flatten()[rows] == ids)
        same = self._memory.copies[:, None] == ids[..., None]
        matching = self._attention.flatten(0, 1)[rows] * same
        self._ids, rows = ids.flatten(), rows.flatten()
        self._state = take_rows(self._state, rows)
        base = torch.full_like(sure, torch.nan)
        return WordScores(
            sure, matching.sum(-1), base, replaced / (sure + TINY), matching.argmax(-1)
        )

    def keep(self, records: Tensor) -> None:
        rows = record_rows(records, len(self._memory.copies), len(self._ids))
        self._ids, self._state = self._ids[rows], take_rows(self._state, rows)
        self._memory = GatedMemory(*(part[records] for part in self._memory))
