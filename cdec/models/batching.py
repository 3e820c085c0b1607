"""Padding encoded records and texts into tensors."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import numpy.typing as npt
import torch
from torch import Tensor

from cdec.text.vocabulary import PAD


def pad(rows: Sequence[npt.NDArray[np.integer[Any]]]) -> Tensor:
    """B arrays of shape (length, …) -> (B, longest, …)."""
    batch = np.full((len(rows), max(map(len, rows)), *rows[0].shape[1:]), PAD, np.int64)
    for i, row in enumerate(rows):
        batch[i, : len(row)] = row
    return torch.from_numpy(batch)
