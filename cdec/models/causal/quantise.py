"""8-bit linear layers for a language model on a CPU.

A few channels of such a model's activations are hundreds of times larger than the rest, which
plain rounding would wipe out. A Hadamard rotation of inputs and weights spreads them over many
channels first, and leaves the product unchanged.
"""

import math
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import torch
from scipy.linalg import hadamard
from torch import Tensor, nn

from cdec.models import int8

_BLOCK = 64  # channels that are rotated together


class RotatedInt8Linear(nn.Module):
    """Keeps no float weights, which would be four times the size."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self._packed = int8.pack(_rotated(linear.weight.detach().float()))
        self._bias = None if linear.bias is None else linear.bias.detach().float()

    def forward(self, x: Tensor) -> Tensor:
        y = int8.multiply(_rotated(x), self._packed)
        return y if self._bias is None else y.add_(self._bias)


def quantise(model: nn.Module) -> None:
    """Replace the model's linear layers, and make its other weights fp32."""
    linears = {name: part for name, part in model.named_modules() if type(part) is nn.Linear}
    with ThreadPoolExecutor(torch.get_num_threads()) as pool:
        for name, layer in zip(linears, pool.map(RotatedInt8Linear, linears.values()), strict=True):
            model.set_submodule(name, layer)
    model.float()


def _rotated(x: Tensor) -> Tensor:
    size = math.gcd(_BLOCK, x.shape[-1])
    return (x.reshape(-1, size) @ _rotation(size)).view(x.shape)


@cache
def _rotation(size: int) -> Tensor:
    with torch.inference_mode(False):
        return torch.tensor(hadamard(size), dtype=torch.float32) / math.sqrt(size)
