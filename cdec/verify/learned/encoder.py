"""The DeBERTa-v3 encoder (He et al. 2021), with low-rank adapters (Hu et al. 2022).

transformers' own takes no hints and no bias on the attention, and for each input it projects and
gathers 512 relative positions, however short the input is.
Shapes: B windows, T tokens, D units, H heads of E units, and R = 2T distances.
"""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

_REACH = 1024  # the most tokens in an input


class AdaptedLinear(nn.Module):
    """A frozen weight, plus a learned one of low rank. Only the latter is in the state dict."""

    weight: Tensor

    def __init__(self, weight: Tensor, bias: Tensor, rank: int) -> None:
        super().__init__()
        outputs, inputs = weight.shape
        self.register_buffer("weight", weight, persistent=False)
        self.bias = nn.Parameter(bias)
        self.down = nn.Parameter(torch.randn(rank, inputs) / math.sqrt(3 * inputs))
        self.up = nn.Parameter(torch.zeros(outputs, rank))

    def forward(self, x: Tensor) -> Tensor:
        if x.is_cuda:  # fewer kernels
            return F.linear(x, torch.addmm(self.weight, self.up, self.down), self.bias)
        return F.linear(x, self.weight, self.bias) + F.linear(F.linear(x, self.down), self.up)

    def merged(self) -> nn.Linear:
        linear = nn.Linear(1, 1)
        linear.weight = nn.Parameter(self.weight + self.up @ self.down)
        linear.bias = self.bias
        return linear


class Layer(nn.Module):
    def __init__(self, base: "_Weights", config: Mapping[str, Any], rank: int) -> None:
        super().__init__()
        self._heads = config["num_attention_heads"]
        projections = [f"attention.self.{name}_proj" for name in ("query", "key", "value")]
        self.qkv: nn.Module = base.linear(rank, *projections)
        self.attended: nn.Module = base.linear(rank, "attention.output.dense")
        self.attended_norm = base.norm("attention.output.LayerNorm")
        self.widen: nn.Module = base.linear(rank, "intermediate.dense")
        self.narrow: nn.Module = base.linear(rank, "output.dense")
        self.output_norm = base.norm("output.LayerNorm")
        self.projected: Tensor | None
        self.register_buffer("projected", None, persistent=False)

    def fix(self, distances: Tensor) -> None:
        """Fold the adapters into the weights, and project the distances once for all inputs."""
        for name, part in list(self.named_children()):
            if isinstance(part, AdaptedLinear):
                setattr(self, name, part.merged())
        self.requires_grad_(False)
        self.projected = self._project(distances)

    def _project(self, distances: Tensor) -> Tensor:
        """(R, D) -> (2, H, E, R): each distance as a query, and as a key in reverse order."""
        projected: Tensor = self.qkv(distances)
        query, key, _ = projected.unflatten(-1, (3, self._heads, -1)).permute(1, 2, 3, 0)
        both: Tensor = torch.stack([query, key.flip(-1).roll(1, -1)])
        return both / math.sqrt(3 * query.shape[1])

    def forward(self, x: Tensor, distances: Tensor, bias: Tensor) -> Tensor:
        """x (B, T, D); the embeddings of all distances, (R, D); bias (B, H, T, T)."""
        near = slice(_REACH - x.shape[1], _REACH + x.shape[1])
        fixed = self.projected
        as_query, as_key = self._project(distances[near]) if fixed is None else fixed[..., near]
        query, key, value = self.qkv(x).unflatten(-1, (3, self._heads, -1)).permute(2, 0, 3, 1, 4)
        # Eq. 4 of He et al.: content to position, and position to content.
        bias = bias + _by_distance(query @ as_key)
        bias += _by_distance(key @ as_query).transpose(-1, -2)
        scale = 1 / math.sqrt(3 * query.shape[-1])
        mixed = F.scaled_dot_product_attention(query, key, value, bias.to(query.dtype), scale=scale)
        x = self.attended_norm(x + self.attended(mixed.transpose(1, 2).flatten(2)))
        output: Tensor = self.output_norm(x + self.narrow(F.gelu(self.widen(x))))
        return output


def _by_distance(scores: Tensor) -> Tensor:
    """(..., T, 2T) -> (..., T, T), with no copy: entry (i, j) is column T + j - i of row i."""
    length = scores.shape[-2]
    shifted = scores.flatten(-2)[..., length:]
    rows: Tensor = shifted.unflatten(-1, (length, 2 * length - 1))
    return rows[..., :length]


class Encoder(nn.Module):
    """Its first layers are the checkpoint's own. The rest have adapters, and take hints."""

    words: Tensor
    distances: Tensor

    def __init__(
        self, weights: Mapping[str, Tensor], config: Mapping[str, Any], frozen: int, rank: int
    ) -> None:
        super().__init__()
        base = _Weights(weights, "deberta.", config["layer_norm_eps"])
        # Half of all the weights. They keep the checkpoint's type, and only a few rows are read.
        words = weights["deberta.embeddings.word_embeddings.weight"]
        self.register_buffer("words", words, persistent=False)
        table = base.norm("encoder.LayerNorm")(base["encoder.rel_embeddings.weight"]).detach()
        self.register_buffer("distances", table[_buckets(config)], persistent=False)
        layers = [
            Layer(base.under(f"encoder.layer.{i}."), config, rank)
            for i in range(config["num_hidden_layers"])
        ]
        self.norm = base.norm("embeddings.LayerNorm").requires_grad_(False)
        self.frozen, self.adapted = nn.ModuleList(layers[:frozen]), nn.ModuleList(layers[frozen:])
        for layer in layers[:frozen]:
            layer.fix(self.distances)

    def fix(self) -> None:
        """End training, and make every layer ready for inference."""
        for layer in self.adapted:
            assert isinstance(layer, Layer)
            layer.fix(self.distances)

    def forward(
        self, ids: Tensor, hints: Tensor, padding: Tensor, biases: Iterable[Tensor]
    ) -> Tensor:
        """ids (B, T); hints (B, T, D); padding (B, 1, 1, T); biases, by layer, (B, H, T, T)."""
        x: Tensor = self.norm(F.embedding(ids, self.words).float())
        for layer in self.frozen:
            x = layer(x, self.distances, padding)
        x = x + hints
        for layer, bias in zip(self.adapted, biases, strict=True):
            x = layer(x, self.distances, bias)
        return x


def _buckets(config: Mapping[str, Any]) -> Tensor:
    """Return the table's row for each distance. Far distances share rows, on a log scale."""
    count, farthest = config["position_buckets"], config["max_position_embeddings"] - 1
    distance = torch.arange(-_REACH, _REACH)
    half: int = count // 2
    far = torch.log(distance.abs().clamp(min=half) / half) / math.log(farthest / half)
    logarithmic: Tensor = (torch.ceil(far * (half - 1)).long() + half) * distance.sign()
    rows: Tensor = torch.where(distance.abs() <= half, distance, logarithmic) + count
    return rows.clamp(0, 2 * count - 1)


class _Weights:
    """A checkpoint's tensors under a prefix, made into modules."""

    def __init__(self, weights: Mapping[str, Tensor], prefix: str, epsilon: float) -> None:
        self._weights, self._prefix, self._epsilon = weights, prefix, epsilon

    def __getitem__(self, name: str) -> Tensor:
        return self._weights[self._prefix + name].float()

    def under(self, prefix: str) -> "_Weights":
        return _Weights(self._weights, self._prefix + prefix, self._epsilon)

    def linear(self, rank: int, *names: str) -> AdaptedLinear:
        weight, bias = (torch.cat([self[f"{n}.{p}"] for n in names]) for p in ("weight", "bias"))
        return AdaptedLinear(weight, bias, rank)

    def norm(self, name: str) -> nn.LayerNorm:
        norm = nn.LayerNorm(len(self[f"{name}.bias"]), self._epsilon)
        norm.load_state_dict({part: self[f"{name}.{part}"] for part in ("weight", "bias")})
        return norm
