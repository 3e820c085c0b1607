"""fairseq's trainer, changed so that it never drops a batch."""

from typing import Any

from fairseq.trainer import Trainer


class CdecTrainer(Trainer):
    def train_step(self, samples: list[Any], raise_oom: bool = True) -> Any:
        """Out of memory, fairseq would go on without the batch, and so without the long texts."""
        return super().train_step(samples, raise_oom=True)
