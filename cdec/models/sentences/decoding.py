"""The sentence form's side of the step interface."""

import torch
from torch import Tensor
from torch.nn import functional as F

from cdec.models.confidence import TINY, mix_copies
from cdec.models.paper.pointer_generator import Memory
from cdec.models.paper.recurrent import rnn_step, take_rows
from cdec.models.sentences.cues import field_index
from cdec.models.sentences.network import History, SentenceGenerator
from cdec.models.sentences.skipping import LIKELY
from cdec.models.step import WordScores, parent_rows, record_rows
from cdec.text.vocabulary import BOS, EOS, UNK

_SUPPORT_WEIGHT = 2.5  # times κ: training fits the texts' own guesses, and the search wants none
_GRAMMAR_WEIGHT = 0.25  # of the base LM's log probability, in the search's scores
_COMPLETE = 0.75  # texts that state this share of their values are meant to state them all
_OMISSION_COST = 3.0  # nats, for ending a text without a value that texts usually state


class SentenceDecoding:
    """A `Decoding` that steers by the record's support, and gives the confidence of Eq. S3.

    What a word loses goes to <unk>, which the search never writes; so the other words
    do not become likelier, and the search turns to another sentence.
    """

    def __init__(self, model: SentenceGenerator, source: Tensor, calibrated: bool = True) -> None:
        self._model, self._calibrated = model, calibrated
        self._memory = memory = model.encode(source)
        b, s = memory.words.shape
        self._source = source[:, :s]
        log_support = model.cues.support(self._source).log()  # (B, V)
        self._bias = model.kappa * log_support * (_SUPPORT_WEIGHT if calibrated else 1)
        # Eq. S3's two parts, for each output id. A copy-only word is supported, and a claim.
        self._backing = F.pad(2 * log_support, (0, s))  # (B, X)
        self._claim = F.pad(model.cues.claim(), (0, s), value=1)  # (X,)
        previous = source.new_full((b, 1), BOS)
        said_words = F.one_hot(previous, model.config.writable).bool()
        self._history = History(previous, said_words.new_zeros(b, 1, s), said_words)
        self._stating = model.cues.stating_words(self._source, None)  # (B, values, X)
        expected = model.cues.expected(self._source).long()
        # (B, K, values): those that each prefix has yet to state.
        owed = expected.new_zeros(self._stating.shape[:2])
        self._owed = owed.scatter_add_(1, field_index(self._source), expected)[:, None] > 0
        every_id = torch.arange(len(self._claim), device=source.device).expand(b, -1)
        self._symbols = model.template(self._source, every_id[:, model.config.writable :])
        self._symbols = torch.cat([every_id[:, : model.config.writable], self._symbols], 1)
        self._base_table = model.symbols.embeddings(model.output_embeddings)
        self._output_layer = model.output_layer(model.output_embeddings)
        self._base_output_layer = model.output_layer(self._base_table)
        # Row b·K + k of each of these belongs to prefix k of record b.
        self._state = memory.hidden, memory.cell
        self._base_state = torch.zeros_like(memory.hidden), torch.zeros_like(memory.hidden)

    def weights(self) -> Tensor:
        model, memory, history = self._model, self._memory, self._history
        b, k = history.previous.shape
        inputs = model.decoder_inputs(memory, history.previous).flatten(0, 1)
        self._state = rnn_step(model.decoder, inputs, self._state)
        inputs = self._base_table[self._symbols.gather(1, history.previous).flatten()]
        self._base_state = rnn_step(model.base_lm, inputs, self._base_state)
        self._prediction = words, generate, attention, _ = model.predict(
            self._source,
            memory,
            self._bias,
            history,
            self._state[0].view(b, k, -1),
            self._output_layer,
        )
        words, generate, attention = (x.flatten(0, 1) for x in (words, generate, attention))
        copies = memory.copies.repeat_interleave(k, 0)
        mixed = mix_copies(words, generate, attention, copies).view(b, k, -1)  # Eq. 8
        base = model.symbols.log_probabilities(self._base_output_layer(self._base_state[0]))
        base, size = base.view(b, k, -1), model.config.writable
        slots = base.gather(2, self._symbols[:, None, size:].expand(b, k, -1))
        self._base = torch.cat([base[..., :size], slots], -1)  # (B, K, X)

        weights = self._penalties().neg_().exp_().mul_(mixed) if self._calibrated else mixed.clone()
        weights[..., UNK] += (mixed.sum(-1) - weights.sum(-1)).clamp(min=0)
        return weights

    def _penalties(self) -> Tensor:
        """(B, K, X), in nats: for words that the base LM doubts, and for ending too soon."""
        penalties = (LIKELY - self._base).clamp_(min=0).mul_(_GRAMMAR_WEIGHT)
        complete = self._model.cues.completeness > _COMPLETE
        penalties[..., EOS] += _OMISSION_COST * complete * self._owed.sum(-1)
        return penalties

    def advance(self, parents: Tensor, ids: Tensor) -> WordScores:
        model, history, prediction = self._model, self._history, self._prediction
        at = torch.arange(len(ids), device=ids.device)[:, None], parents
        rows = parent_rows(parents, len(self._state[0])).flatten()
        writable = ids < model.config.writable
        words, matches = ids * writable, self._memory.copies[:, None] == ids[..., None]
        generate, matching = prediction.generate[at][..., 0], prediction.attention[at] * matches
        copied = (1 - generate) * matching.sum(-1)
        mixed = generate * prediction.words[(*at, words)] * writable + copied  # Eq. 8
        score, base = prediction.score[at][..., 0], self._base[(*at, ids)].exp()
        sure = model.config.formula(score, mixed, base).clamp(min=TINY)
        confidence = (self._backing.gather(1, ids) + self._claim[ids] * sure.log()).exp()  # Eq. S3

        self._state = take_rows(self._state, rows)
        self._base_state = take_rows(self._base_state, rows)
        said_words = history.said_words[at].scatter_(2, words[..., None], True)
        self._history = History(ids, history.said_units[at] | matches, said_words)
        self._owed = self._owed[at] & ~self._stating[at[0], :, ids]
        return WordScores(confidence, score, base, copied / (mixed + TINY), matching.argmax(-1))

    def keep(self, records: Tensor) -> None:
        rows = record_rows(records, len(self._source), len(self._state[0]))
        self._state = take_rows(self._state, rows)
        self._base_state = take_rows(self._base_state, rows)
        self._memory = Memory(*(part[records] for part in self._memory))
        self._history = History(*(part[records] for part in self._history))
        self._source, self._bias = self._source[records], self._bias[records]
        self._backing, self._stating = self._backing[records], self._stating[records]
        self._owed, self._symbols = self._owed[records], self._symbols[records]
