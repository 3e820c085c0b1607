"""Choosing the verifier from the value of `--verifier`."""

from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from cdec.errors import CdecError
from cdec.verify.matching_verifier import MatchingVerifier
from cdec.verify.statistics.cooccurrence import CooccurrenceModel
from cdec.verify.verifier import Verifier

if TYPE_CHECKING:
    import torch

    from cdec.verify.learned.folder import Model

LEARNED, MATCHING = "learned", "matching"


def load_verifier(
    name: str | Path | None = None,
    device: str | None = None,
    *,
    strict: bool = False,
    corpus: CooccurrenceModel | None = None,
) -> Verifier:
    """`name` is "learned" (the default), "matching" or a folder. `device` is as in `cdec.load`.

    A `strict` verifier marks on less doubt. A `corpus` helps where only values are matched.
    """
    if name == MATCHING:
        return MatchingVerifier(strict, corpus)
    from cdec.models.devices import choose_device  # imports torch
    from cdec.verify.learned.folder import BaseUnavailable
    from cdec.verify.learned.verifier import LearnedVerifier

    folder = verifier_folder(name)
    changed = (folder / "verifier.json").stat().st_mtime_ns
    try:
        return LearnedVerifier(_ready(folder, changed, choose_device(device)), strict, corpus)
    except BaseUnavailable as error:
        raise CdecError(f"{error}, or give --verifier matching to compare values only") from error


def verifier_folder(name: str | Path | None) -> Path:
    from cdec.verify.learned.folder import SHIPPED

    folder = SHIPPED if name in (None, LEARNED) else Path(name or "").expanduser()
    if not (folder / "verifier.json").is_file():
        raise CdecError(
            f"{name}: is no verifier; give {LEARNED}, {MATCHING}, or a folder from cdec-verifier"
        )
    return folder


@lru_cache(maxsize=2)
def _ready(folder: Path, _changed: int, device: "torch.device") -> "Model":
    import torch

    from cdec.models import int8
    from cdec.verify.learned.folder import load_model

    with torch.random.fork_rng(devices=[]):  # a caller that is training must keep its seed
        model = load_model(folder)
        model.network.encoder.fix()
    model.network.to(device)
    if int8.runs_on(device):
        int8.quantise(model.network.encoder)
    return model
