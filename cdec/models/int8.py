"""Linear layers that multiply in 8-bit integers on an x86 CPU, with FBGEMM's kernel."""

import warnings
from functools import cached_property
from typing import Any

import torch
from torch import Tensor, nn

# Without VNNI instructions a CPU adds two products in 16 bits, so the weights give up one bit.
_WEIGHT_RANGE, _INPUT_RANGE = 63, 127
_ZERO = 128  # the kernel's inputs are unsigned


def runs_on(device: torch.device) -> bool:
    return device.type == "cpu" and torch.backends.quantized.engine in ("x86", "fbgemm")


def quantise(module: nn.Module) -> None:
    """Run the module's linear layers in int8. Their weights must not change afterwards.

    The layers keep their float weights too, so the module is saved as it was.
    """
    for part in module.modules():
        if isinstance(part, nn.Linear):
            part.__class__ = _Int8Linear


class _Int8Linear(nn.Linear):
    """Gives all columns of its weight one size, and scales its inputs to make up for that.

    T5's output layer has inputs a hundred times the usual size, and tiny weights for them. Left
    so, they would take up all of an input's 8 bits.
    """

    @cached_property
    def _packed(self) -> tuple[Tensor, Any]:
        weight = self.weight.detach()  # (out, in)
        sizes = weight.square().mean(0).sqrt_().clamp_(min=1e-20)
        return sizes, pack(weight / sizes)

    def forward(self, input: Tensor) -> Tensor:
        sizes, packed = self._packed
        output = multiply(input.detach().float() * sizes, packed)
        return output if self.bias is None else output.add_(self.bias.detach())


def pack(weight: Tensor) -> Any:
    """Round a weight matrix (O, I), and lay it out for `multiply`."""
    scales = _largest(weight)[:, 0] / _WEIGHT_RANGE
    zeros = torch.zeros_like(scales, dtype=torch.long)
    with warnings.catch_warnings():  # deprecated, so setup.py bounds torch; the heir is slower
        warnings.filterwarnings("ignore", "torch.quantize_per_tensor")
        rounded = torch.quantize_per_channel(weight, scales, zeros, 0, torch.qint8)
    return torch.ops.quantized.linear_prepack(rounded, None)


def multiply(rows: Tensor, packed: Any) -> Tensor:
    """(…, I) -> (…, O). Each row has its own scale, so no record's result depends on its batch.

    torch's own dynamic quantisation has one scale for the whole batch. T5's few very large
    activations would then leave no precision for the others.
    """
    scales = _largest(rows)
    output: Tensor = torch.ops.quantized.linear_with_input_q_dq_qweight_dq_output_fp32(
        rows / scales, 1 / _INPUT_RANGE, _ZERO, packed
    )
    return output.mul_(scales)


def _largest(rows: Tensor) -> Tensor:
    """(…, D) -> (…, 1): each row's largest magnitude, or nearly 0 for a row of zeros."""
    return rows.abs().amax(-1, keepdim=True).clamp_(min=1e-20)
