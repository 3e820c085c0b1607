"""The model that a run resumes or fine-tunes, and what the run must keep of it."""

import argparse
from pathlib import Path
from typing import Any

from cdec.corpus.folder import Corpus
from cdec.errors import CdecError
from cdec.models.families import family_named
from cdec.store.checkpoint import load_checkpoint
from cdec.store.folder import load_model
from cdec.store.trained import Trained

_LAST = "checkpoint_last.pt"


def restored_file(given: argparse.Namespace, last: Path) -> Path:
    return last if given.restore_file == _LAST else Path(given.restore_file)


def earlier_model(
    given: argparse.Namespace, corpus: Corpus, last: Path
) -> tuple[Trained | None, bool]:
    """The model that this run goes on from, and whether it resumes it or fine-tunes it."""
    restored = restored_file(given, last)
    if restored.exists() or restored != last:
        earlier = load_checkpoint(restored)
        if earlier.codec.fingerprint() != corpus.codec.fingerprint():
            raise CdecError(
                f"{restored}: was trained on data that does not match {corpus.path}, "
                "whose words or fields differ; "
                "choose another --save-dir, with --finetune-from-model to build on it"
            )
        return earlier, True
    if (folder := last.with_name("model")).exists():
        raise CdecError(
            f"{folder}: already exists, with no {_LAST} to resume from; choose another --save-dir"
        )
    start = given.finetune_from_model
    return load_model(Path(start)) if start else None, False


def backbone_flags(earlier: Trained) -> dict[str, Any]:
    """The flags that made its pretrained part; stock fairseq builds it again from them."""
    if (backbone := earlier.model.config.backbone) is None:
        return {}
    encoder, decoder = backbone.get("layers", (0, 0))
    return {"pretrained": backbone["name"], "encoder_layers": encoder, "decoder_layers": decoder}


def check_same_model(
    args: argparse.Namespace, earlier: Trained, lasting: dict[str, Any], last: Path
) -> None:
    config, resuming = earlier.model.config, bool(lasting)
    wanted: dict[str, tuple[object, object]] = {
        "--encoder-embed-dim": (args.encoder_embed_dim, config.width)
    }
    for name, value in (lasting | backbone_flags(earlier)).items():
        wanted[f"--{name.replace('_', '-')}"] = getattr(args, name), value
    if resuming:
        wanted["--arch"] = args.arch, config.arch
        wanted["--linearise"] = args.linearise, config.linearised
        if config.confident and args.arch == config.arch:
            if family_named(config.arch).sentence_form:
                wanted["--form"] = args.form, config.form
            wanted["--no-base-lm"] = args.no_base_lm, not config.base_lm
            wanted["--no-calibration"] = args.no_calibration, not config.calibrated
            wanted["--confidence"] = args.confidence, config.confidence
    for flag, (asked, stored) in wanted.items():
        if asked != stored:
            raise CdecError(
                f"{last if resuming else args.finetune_from_model}: has {flag} {stored}, "
                f"not {asked}; give the same" + (", or another --save-dir" if resuming else "")
            )
