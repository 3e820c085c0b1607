"""The model folder: JSON and safetensors, so loading it runs no code from it."""

from pathlib import Path

import safetensors.torch

from cdec.errors import CdecError
from cdec.files import replacing
from cdec.store.checkpoint import load_checkpoint
from cdec.store.migrations import upgrade_header
from cdec.store.trained import ATTACHMENTS, Trained
from cdec.text.codec import Codec
from cdec.versions import CHECKSUMS, check_files, read_json, reading_stored, write_header

_CONFIG, _WEIGHTS = "config.json", "model.safetensors"
_CURE = "copy the whole folder again"


def save_folder(trained: Trained, path: Path) -> None:
    weights = {name: w.detach().cpu().clone() for name, w in trained.weights().items()}
    with replacing(path) as draft:
        draft.mkdir()
        trained.codec.save(draft)
        for name, text in trained.attachments().items():
            (draft / name).write_bytes(text.encode())
        (draft / _WEIGHTS).write_bytes(safetensors.torch.save(weights))
        write_header(draft / _CONFIG, trained.header())


def load_model(path: Path) -> Trained:
    """From a model folder, a checkpoint, or the `--save-dir` that holds the folder."""
    if path.is_file():
        return load_checkpoint(path)
    if not (path / _CONFIG).exists() and (path / "model" / _CONFIG).exists():
        path = path / "model"
    if not (path / _CONFIG).exists():
        cause = f"has no {_CONFIG}" if path.exists() else "does not exist"
        raise CdecError(f"{path}: {cause}; give the model folder or a checkpoint from cdec-train")
    with reading_stored(path / _CONFIG, _CURE):
        header = read_json(path / _CONFIG)
        if "format" not in header:
            raise CdecError(f"{path}: is not a cdec model; give the folder that cdec-train wrote")
        upgrade_header(header, path)
        listed = [path / name for name in header.get(CHECKSUMS, ())]
    check_files(path, header, _CURE, listed)
    codec = Codec.load(path)
    with reading_stored(path / _WEIGHTS, _CURE):
        weights = safetensors.torch.load((path / _WEIGHTS).read_bytes())
    with reading_stored(path, _CURE):
        files = filter(Path.exists, (path / name for name in ATTACHMENTS))
        attachments = {file.name: file.read_bytes().decode() for file in files}
        return Trained.restore(header, codec, weights, attachments)
