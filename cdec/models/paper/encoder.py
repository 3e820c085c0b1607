"""The record encoder: a bidirectional LSTM over value words, their fields and positions."""

import torch
from torch import Tensor, nn

from cdec.models.config import ModelConfig
from cdec.models.paper.dropout import dropout_mask
from cdec.models.paper.recurrent import rnn_run
from cdec.text.codec import END, FIELD, MAX_POSITION, START, WORD
from cdec.text.vocabulary import PAD, UNK


class Structure(nn.Module):
    """Embeddings of a word's field, and of its position from both ends of the value."""

    def __init__(self, config: ModelConfig, fields: bool = True, positions: bool = True) -> None:
        super().__init__()
        if fields:
            self.fields = nn.Embedding(config.fields, config.width)
        if positions:
            self.starts = nn.Embedding(MAX_POSITION + 1, config.width)
            self.ends = nn.Embedding(MAX_POSITION + 1, config.width)

    def initialise_structure(self) -> None:
        for name, table in self.named_children():
            if name in ("fields", "starts", "ends") and isinstance(table, nn.Embedding):
                nn.init.normal_(table.weight, std=table.embedding_dim**-0.5)
                if name == "fields":
                    table.weight.data[UNK] = 0  # training never sees an unknown field

    def structure(self, source: Tensor, words: Tensor | int = 0) -> Tensor:
        """(B, S, COLUMNS) -> (B, S, D), added to `words`."""
        named: Tensor = words + self.fields(source[..., FIELD])
        placed: Tensor = named + self.starts(source[..., START]) + self.ends(source[..., END])
        return placed


class LstmEncoder(Structure):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__(config, positions=not config.linearised)
        width = config.width
        self.linearised = config.linearised
        if config.linearised:
            self.separators = nn.Parameter(torch.randn(2, width) * width**-0.5)
        # Two one-way LSTMs, because packed sequences miss the fused CPU kernel.
        self.forwards = nn.LSTM(width, width // 2, batch_first=True)
        self.backwards = nn.LSTM(width, width - width // 2, batch_first=True)
        self.dropout = config.dropout
        self.initialise_structure()

    def forward(self, source: Tensor, words: Tensor) -> Tensor:
        """(B, S, COLUMNS) ids and (B, S, D) embedded words -> (B, S, D)."""
        real = source[..., WORD] != PAD
        if self.linearised:
            fields = self.fields(source[..., FIELD])
            return self._read_linearised(words, fields, source[..., START] == 1, real)
        return self._read(self.structure(source, words), real.sum(1))

    def _read(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        if self.training:
            inputs = inputs * dropout_mask(inputs, self.dropout)
        b, s, _ = inputs.shape
        steps = torch.arange(s, device=inputs.device)
        # Reverses each row and leaves its padding last, where it reaches no real word.
        flip = torch.where(steps < lengths[:, None], lengths[:, None] - 1 - steps, steps)
        flip = (flip + s * torch.arange(b, device=inputs.device)[:, None]).flatten()

        def reverse(x: Tensor) -> Tensor:
            return x.flatten(0, 1).index_select(0, flip).view(b, s, -1)

        backwards = reverse(rnn_run(self.backwards, reverse(inputs)))
        return torch.cat([rnn_run(self.forwards, inputs), backwards], -1)

    def _read_linearised(
        self, words: Tensor, fields: Tensor, first: Tensor, real: Tensor
    ) -> Tensor:
        """The paper's input: `<field> name <value> word word … <field> …`."""
        b, s, d = words.shape
        place = torch.arange(s, device=words.device) + 3 * (first & real).cumsum(1)  # (B, S)
        size = int(place.max()) + 1
        inputs = words.new_zeros(b, size, d)
        heads = (first & real)[..., None]
        parts = [words, heads * self.separators[1], heads * fields, heads * self.separators[0]]
        for back, part in enumerate(parts):
            inputs = inputs.scatter_add(1, (place - back)[..., None].expand(b, s, d), part)
        states = self._read(inputs, (place * real).amax(1) + 1)
        return states.gather(1, place[..., None].expand(b, s, d))
