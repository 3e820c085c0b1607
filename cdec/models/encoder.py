"""The record encoder: a bidirectional LSTM over value words, their fields and positions."""

import torch
from torch import Tensor, nn

from cdec.models.config import ModelConfig
from cdec.models.dropout import dropout_mask
from cdec.text.codec import END, FIELD, MAX_POSITION, START, WORD
from cdec.text.vocabulary import PAD, UNK


class Encoder(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        width = config.width
        self.linearised = config.linearised
        self.fields = nn.Embedding(config.fields, width)
        if config.linearised:
            self.separators = nn.Parameter(torch.randn(2, width) * width**-0.5)
        else:
            self.starts = nn.Embedding(MAX_POSITION + 1, width)
            self.ends = nn.Embedding(MAX_POSITION + 1, width)
        # Two one-way LSTMs, because packed sequences miss the fused CPU kernel.
        self.forwards = nn.LSTM(width, width // 2, batch_first=True)
        self.backwards = nn.LSTM(width, width - width // 2, batch_first=True)
        self.dropout = config.dropout
        for table in self.children():
            if isinstance(table, nn.Embedding):
                nn.init.normal_(table.weight, std=width**-0.5)
        with torch.no_grad():
            self.fields.weight[UNK] = 0  # training never sees an unknown field

    def forward(self, source: Tensor, words: Tensor) -> Tensor:
        """(B, S, COLUMNS) ids and (B, S, D) embedded words -> (B, S, D)."""
        real = source[..., WORD] != PAD
        fields = self.fields(source[..., FIELD])
        if self.linearised:
            return self._read_linearised(words, fields, source[..., START] == 1, real)
        inputs = words + fields + self.starts(source[..., START]) + self.ends(source[..., END])
        return self._read(inputs, real.sum(1))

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

        backwards = reverse(self.backwards(reverse(inputs))[0])
        return torch.cat([self.forwards(inputs)[0], backwards], -1)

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
