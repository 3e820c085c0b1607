"""Choosing the main verifier from the value of `--verifier`."""

import logging
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from cdec.errors import CdecError
from cdec.verify.matching.verifier import ONLY_VALUES, MatchingVerifier
from cdec.verify.verifier import Verifier

if TYPE_CHECKING:
    from cdec.verify.learned.folder import Model

logger = logging.getLogger(__name__)

LEARNED, MATCHING = "learned", "matching"


def load_verifier(name: str | Path | None = None, strict: bool = False) -> Verifier:
    """`name` is "learned", "matching" or a folder. Only None may fall back to matching."""
    if name == MATCHING:
        return MatchingVerifier(strict)
    from cdec.verify.learned.folder import BaseUnavailable  # imports torch
    from cdec.verify.learned.verifier import LearnedVerifier

    folder = verifier_folder(name)
    try:
        return LearnedVerifier(
            _ready(folder, (folder / "verifier.json").stat().st_mtime_ns), strict
        )
    except BaseUnavailable as error:
        if name is not None:
            raise
        logger.warning("%s. Matching values only, which misses wrong roles and claims", error)
        return MatchingVerifier(strict, f"{ONLY_VALUES}: the verifier's base model is missing")


def verifier_folder(name: str | Path | None) -> Path:
    from cdec.verify.learned.folder import SHIPPED

    folder = SHIPPED if name in (None, LEARNED) else Path(name or "").expanduser()
    if not (folder / "verifier.json").is_file():
        raise CdecError(
            f"{name}: is no verifier; give {LEARNED}, {MATCHING}, or a folder from cdec-verifier"
        )
    return folder


@lru_cache(maxsize=2)
def _ready(folder: Path, _changed: int) -> "Model":
    import torch

    from cdec.models import int8
    from cdec.verify.learned.folder import load_model

    with torch.random.fork_rng():  # a caller that is training must not see its seed move
        model = load_model(folder)
        model.network.encoder.fix()
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    model.network.to(device)
    if int8.runs_on(device):
        int8.quantise(model.network.encoder)
    return model
