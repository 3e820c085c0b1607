"""The lines that show how training is going."""

import logging
import time
from typing import Any

from fairseq.logging import metrics

logger = logging.getLogger(__name__)

_SECONDS_BETWEEN_LINES = 30


class Progress:
    def __init__(self) -> None:
        self.epoch = 1
        self._started = self._shown = time.monotonic()

    def stepped(self, update: int) -> None:
        if time.monotonic() - self._shown > _SECONDS_BETWEEN_LINES:
            self._show(update, [])

    def validated(self, stats: dict[str, Any], kappa: float | None) -> None:
        scores = "/".join(
            f"{stats[f'parent_{name}']:.1f}" for name in ("precision", "recall", "f1")
        )
        parts = [] if kappa is None else [f"κ {kappa:+.3f}"]
        parts.append(f"valid nll {stats['nll_loss']:.2f} BLEU {stats['bleu']:.1f}")
        parts.append(f"PARENT {scores} length {stats['length']:.1f}")
        self._show(stats["num_updates"], parts)

    def _show(self, update: int, more: list[str]) -> None:
        self._shown = time.monotonic()
        minutes, seconds = divmod(round(self._shown - self._started), 60)
        parts = [f"{minutes:3d}:{seconds:02d}", f"epoch {self.epoch}", f"update {update}"]
        train = metrics.get_smoothed_values("train")
        if train.get("loss") is not None:
            parts.append(f"loss {train['loss']:.2f}")
            parts += [f"kept {train['kept']:.0%}"] if train["kept"] < 1 else []
        logger.info("%s", " | ".join(parts + more))
