"""The pointer-generator of the sentence form."""

import unicodedata
from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from cdec.models.batching import shifted
from cdec.models.confidence import attention_score, precise
from cdec.models.config import ModelConfig
from cdec.models.paper.pointer_generator import Memory, PointerGenerator
from cdec.models.paper.recurrent import rnn_run
from cdec.models.sentences.cues import CueTable
from cdec.models.sentences.fitting import IdPair, fit_cues
from cdec.models.sentences.templates import TemplateSymbols
from cdec.text.codec import START
from cdec.text.subwords import CONTINUES
from cdec.text.vocabulary import RESERVED

_COPY_FEATURES = 3


class History(NamedTuple):
    """What each of N prefixes of a record has written."""

    previous: Tensor  # (B, N): the last output id
    said_units: Tensor  # (B, N, S): units of the record that equal a word of the prefix
    said_words: Tensor  # (B, N, V)


class NextWord(NamedTuple):
    words: Tensor  # (B, N, V): Eq. 1, calibrated by the support
    generate: Tensor  # (B, N, 1): p_gen of Eq. 8
    attention: Tensor  # (B, N, S)
    score: Tensor  # (B, N, 1): Ã of Eq. 9


class SentenceGenerator(PointerGenerator):
    """A pointer-generator that knows which words its record supports, and what it has written.

    In place of the last attended vector (Eq. 4), the decoder reads the record's states at the
    last word (Gu et al. 2016). That depends on ids alone, so training needs no loop over steps.
    """

    kappa: nn.Parameter
    base_lm: nn.LSTM | nn.GRU
    nesting: Tensor  # (V,): +1 for an opening bracket, -1 for a closing one; for training only
    quotes: Tensor  # (V,): 1 for a mark that both opens and closes
    continues: Tensor  # (V,): whether a subword is the rest of a word

    def __init__(self, config: ModelConfig, encoder: nn.Module | None = None) -> None:
        super().__init__(config, encoder)
        self.cues = CueTable(config.words, config.writable, config.fields)
        self.gate = nn.Linear(2 * config.width + _COPY_FEATURES, 1)
        # How much each of `_copy_features`, and then having said a word, counts at a step.
        self.feature_weights = nn.Linear(config.width, _COPY_FEATURES + 1)
        self.feature_weights.bias.data = torch.tensor([1.0, 0.0, -0.5, -0.3])
        self.word_bias = nn.Parameter(torch.zeros(config.writable))
        self.symbols = TemplateSymbols(config.writable, config.width)
        self.kappa.data.fill_(2.0)
        for name in ("nesting", "quotes", "continues"):
            empty = torch.zeros(config.writable, dtype=torch.long)
            self.register_buffer(name, empty, persistent=False)

    def learn_corpus(self, pairs: Sequence[IdPair], words: Sequence[str]) -> None:
        """Fit the cues, and note the marks that a skipped phrase must not leave unbalanced."""
        fit_cues(self.cues, pairs)
        for id_, symbol in enumerate(words[: self.config.writable - RESERVED], RESERVED):
            kind = unicodedata.category(symbol) if len(symbol) == 1 else ""
            self.nesting[id_] = (kind == "Ps") - (kind == "Pe")
            self.quotes[id_] = symbol == '"' or kind in ("Pi", "Pf")
            self.continues[id_] = symbol.startswith(CONTINUES)

    def decoder_inputs(self, memory: Memory, previous: Tensor, mask: Tensor | int = 1) -> Tensor:
        """(B, N) output ids -> (B, N, 2D): each one's embedding, and the record's states at it."""
        matches = (memory.copies[:, None] == previous[..., None]).to(memory.states.dtype)
        copied = memory.words.gather(1, matches.argmax(-1))
        words = self.embedding(torch.where(previous < self.config.writable, previous, copied))
        states = torch.bmm(matches / matches.sum(-1, keepdim=True).clamp(min=1), memory.states)
        return torch.cat([words * mask, states], -1)

    def predict(
        self,
        source: Tensor,  # (B, S, ·)
        memory: Memory,
        bias: Tensor,  # (B, V): κ · log support
        history: History,
        hidden: Tensor,  # (B, N, D)
        output_layer: Callable[[Tensor], Tensor],
        mask: Tensor | int = 1,
    ) -> NextWord:
        """The next word's distribution after each prefix."""
        assert self.gate
        features = _copy_features(source, memory, history)  # (B, N, S, 3)
        # The factors 2 and 3 let these few weights keep up with Adam's steps on the many others.
        weights = 2 * precise(self.feature_weights(hidden))
        logits = precise(torch.baddbmm(memory.padding, hidden, memory.keys))  # Eq. 3
        attention = (logits + (features * weights[:, :, None, :-1]).sum(-1)).softmax(-1)
        attended = torch.bmm(attention.to(memory.states.dtype), memory.states)  # Eq. 2
        seen = 3 * (attention[..., None] * features).sum(2)
        generate = precise(self.gate(torch.cat([hidden, attended, seen], -1))).sigmoid()
        logits = output_layer((hidden + attended) * mask)  # Eq. 1
        logits.add_((self.word_bias + bias)[:, None]).addcmul_(
            history.said_words, weights[..., -1:]
        )
        score = attention_score(attended, hidden, generate)
        return NextWord(logits.softmax(-1), generate, attention, score)

    def template(self, source: Tensor, ids: Tensor) -> Tensor:
        """(B, N) output ids -> the base LM's symbols."""
        return self.symbols.of(source, ids, self.cues.stated_share)

    def base_log_probabilities(self, symbols: Tensor, dropout: bool = False) -> Tensor:
        """(N, T) symbols -> (N, T, ·): the base LM's distribution at each position."""
        table = self.symbols.embeddings(self.output_embeddings)
        inputs = F.embedding(shifted(symbols), table)
        input_mask, output_mask = self.dropout_masks(inputs) if dropout else (1, 1)
        hidden = rnn_run(self.base_lm, inputs * input_mask) * output_mask
        # The RNN's output is strided, for which torch would make one slow product a text.
        return self.symbols.log_probabilities(hidden.contiguous() @ table.T)


def _copy_features(source: Tensor, memory: Memory, history: History) -> Tensor:
    """(B, N, S, 3): a unit is next in its value after the last word; is next but one; was said."""
    matches = memory.copies[:, None] == history.previous[..., None]
    position, size = source[:, None, :, START], matches.shape[-1]
    after = [F.pad(matches, (gap, 0))[..., :size] & (position > gap) for gap in (1, 2)]
    return torch.stack([*after, history.said_units], -1).float()
