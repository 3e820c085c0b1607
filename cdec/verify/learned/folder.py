"""A verifier's folder, which holds its adapter; and the base model that the adapter needs."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import torch
from huggingface_hub import snapshot_download
from safetensors.torch import load_file, save
from tokenizers import Tokenizer

from cdec.errors import CdecError
from cdec.files import refuse_existing, refuse_other_files, replacing
from cdec.models.revisions import REVISIONS
from cdec.store.migrations import (
    VERIFIER_FORMAT,
    VERIFIER_VERSION,
    upgrade_adapter,
    upgrade_verifier,
)
from cdec.verify.learned.encoder import Encoder
from cdec.verify.learned.judging import Calibration
from cdec.verify.learned.network import Network
from cdec.verify.learned.windows import WindowMaker
from cdec.versions import (
    check_files,
    checksum,
    read_json,
    reading_stored,
    write_header,
)

SHIPPED = Path(__file__).with_name("adapter")
_CONFIG, _ADAPTER = "verifier.json", "adapter.safetensors"
_BASE_FILES = ("config.json", "tokenizer.json", "model.safetensors")


class BaseUnavailable(CdecError):
    """The base model is not on this machine, and could not be downloaded."""


@dataclass(frozen=True)
class Design:
    base: str = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"  # a name on the hub, or a folder
    frozen_layers: int = 6
    rank: int = 24


class Model(NamedTuple):
    network: Network
    windows: WindowMaker
    design: Design
    digests: dict[str, str]  # of the base's files
    calibration: Calibration


def new_model(design: Design, expected: dict[str, str] | None = None) -> Model:
    """Put an untrained adapter on the base, whose files must have the `expected` digests.

    It starts with the shipped adapter's calibration.
    """
    base = _fetch(design.base)
    with reading_stored(base, "delete that folder, and it will be downloaded again"):
        digests = {name: checksum(base / name) for name in _BASE_FILES}
        if changed := [name for name in expected or () if digests[name] != (expected or {})[name]]:
            raise CdecError(
                f"{base / changed[0]}: is not the file that the verifier was trained on; "
                "delete it, and it will be downloaded again"
            )
        config = read_json(base / "config.json")
        if config.get("model_type") != "deberta-v2" or config.get("position_biased_input", True):
            raise CdecError(f"{design.base}: is not a DeBERTa-v3 model; give one that is")
        encoder = Encoder(
            load_file(base / "model.safetensors"), config, design.frozen_layers, design.rank
        )
        windows = WindowMaker(Tokenizer.from_file(str(base / "tokenizer.json")))
    if Path(design.base).is_dir():  # so that the verifier works from any folder
        design = replace(design, base=str(base.resolve()))
    network = Network(encoder, config["num_attention_heads"])
    return Model(network, windows, design, digests, _calibration(_header(SHIPPED)))


def load_model(folder: Path) -> Model:
    cure = "give a folder that cdec-verifier wrote"
    with reading_stored(folder, cure):
        stored = _header(folder)
        check_files(folder, stored, cure)
        design, weights = Design(**stored["design"]), load_file(folder / _ADAPTER)
        upgrade_adapter(weights, stored)
        calibration = _calibration(stored)
    model = new_model(design, stored["sha256"])._replace(calibration=calibration)
    with reading_stored(folder, cure):
        for name, weight in _trained_weights(model).items():
            weight.data.copy_(weights[name].view_as(weight))
    return model


def check_destination(folder: Path, overwrite: bool) -> None:
    """Refuse a folder that holds anything but an earlier verifier, since it is replaced whole."""
    refuse_other_files(folder, "a verifier", _CONFIG, [_ADAPTER])
    refuse_existing(folder, overwrite)


def save_model(model: Model, folder: Path) -> None:
    check_destination(folder, overwrite=True)  # files may have come during the training
    weights = {
        name: w.detach().to("cpu", torch.float16) for name, w in _trained_weights(model).items()
    }
    header = {
        "format": VERIFIER_FORMAT,
        "format_version": VERIFIER_VERSION,
        "design": asdict(model.design),
        "sha256": model.digests,
        "calibration": msgspec.to_builtins(model.calibration),
    }
    with replacing(folder) as draft:
        draft.mkdir()
        (draft / _ADAPTER).write_bytes(save(weights))
        write_header(draft / _CONFIG, header)


def _header(folder: Path) -> dict[str, Any]:
    header: dict[str, Any] = read_json(folder / _CONFIG)
    upgrade_verifier(header, folder)
    return header


def _calibration(header: dict[str, Any]) -> Calibration:
    return msgspec.convert(header["calibration"], Calibration)


def _trained_weights(model: Model) -> dict[str, torch.Tensor]:
    return {name: w for name, w in model.network.named_parameters() if w.requires_grad}


def _fetch(name: str) -> Path:
    """Find the base in a folder or in the hub's cache, and download it only if it is in neither."""
    if Path(name).is_dir():
        return Path(name)
    for offline in (True, False):
        try:
            folder = snapshot_download(
                name,
                revision=REVISIONS.get(name),
                allow_patterns=[*_BASE_FILES],
                local_files_only=offline,
            )
        except Exception as error:  # the hub and the network each have their own
            cause = (str(error).strip() or type(error).__name__).splitlines()[0][:100]
        else:
            if all(Path(folder, file).exists() for file in _BASE_FILES):
                return Path(folder)
            cause = "some of its files are missing"
    raise BaseUnavailable(
        f"the verifier's base, {name}, cannot be downloaded ({cause}); check the network"
    )
