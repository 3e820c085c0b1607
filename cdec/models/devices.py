"""Choosing the device on which a model runs."""

import torch

from cdec.errors import CdecError

# For each value of `--precision`, the type of the activations. int8's are between its layers.
PRECISIONS = {
    "fp32": torch.float32,
    "bf16": torch.bfloat16,
    "fp16": torch.float16,
    "int8": torch.float32,
}


def choose_device(name: str | None, precision: str | None = None) -> torch.device:
    """Return the device that is named, or else a GPU if there is one. It must run `precision`.

    For "cpu" CUDA is not even asked for, since a process that has asked cannot safely fork.
    """
    if precision not in (None, *PRECISIONS):
        raise CdecError(f"precision is {precision!r}; it must be one of {', '.join(PRECISIONS)}")
    try:
        device = torch.device(name or ("cuda" if torch.cuda.is_available() else "cpu"))
    except (RuntimeError, TypeError) as error:
        raise CdecError(f"device is {name!r}; give cpu, cuda, or one such as cuda:1") from error
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise CdecError(f"there is no CUDA device {device.index or 0}; use another, or the CPU")
    if device.type == "cpu" and precision == "fp16":
        raise CdecError("fp16 needs a GPU; use bf16 or fp32 on a CPU")
    return device
