"""The model that a run resumes or fine-tunes, and what the run must keep of its flags and data."""

import logging
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cdec.corpus.folder import Corpus
from cdec.errors import CdecError
from cdec.models.config import ModelConfig
from cdec.models.families import family_of
from cdec.store.checkpoint import RunSetup, load_checkpoint, run_setup
from cdec.store.folder import load_model
from cdec.training_flags import spelled
from cdec.versions import checksum, reading_stored

logger = logging.getLogger(__name__)

_LAST = "checkpoint_last.pt"  # the default of --restore-file
# A fine-tuned model must keep these, and may change the others that it inherits.
_SIZE_FLAGS = ("encoder_embed_dim", "pretrained", "encoder_layers", "decoder_layers")
# A resumed run must keep these too, though the model itself does not show them.
_LASTING_FLAGS = ("faithful", "verifier", "freeze_layers", "train_embeddings", "tune")
# These shape the updates, and a resumed run takes them from its own command line.
_UPDATE_FLAGS = (
    "lr", "lr_scheduler", "warmup_updates", "total_num_update", "batch_size", "max_tokens",
    "update_freq", "clip_norm", "weight_decay", "seed",
)  # fmt: skip


@dataclass(frozen=True)
class EarlierModel:
    """The model that a run goes on from."""

    path: Path
    config: ModelConfig
    resumed: RunSetup | None  # None if the run fine-tunes it

    def inherited_flags(self) -> dict[str, Any]:
        """Return the values that the new run takes for flags that it is not given."""
        config = self.config
        copies = config.copies_pieces if family_of(config).transformer else config.copies
        flags: dict[str, Any] = {
            "arch": config.arch,
            "form": config.form,
            "encoder_embed_dim": config.width,
            "linearise": config.linearised,
            "no_copy": not copies,
            "confidence": config.confidence,
        }
        if config.backbone:  # stock fairseq builds the pretrained part again from these
            flags["pretrained"] = config.backbone["name"]
            flags["encoder_layers"], flags["decoder_layers"] = config.backbone["layers"]
        if self.resumed:
            flags |= {"no_base_lm": not config.base_lm, "no_calibration": not config.calibrated}
            flags |= {k: v for k, v in self.resumed.flags.items() if k in _LASTING_FLAGS}
        return flags

    def refuse_changes(self, given: Namespace) -> None:
        """Raise if `given` changes an inherited flag that the run must keep."""
        for name, stored in self.inherited_flags().items():
            if (asked := getattr(given, name)) != stored and (self.resumed or name in _SIZE_FLAGS):
                cure = "give the same" + (", or another --save-dir" if self.resumed else "")
                raise CdecError(f"{self.path}: has {spelled(name)} {stored}, not {asked}; {cure}")


def last_checkpoint(args: Namespace) -> Path:
    return Path(args.save_dir) / f"checkpoint_last{args.checkpoint_suffix}.pt"


def find_earlier(given: Namespace, corpus: Corpus) -> EarlierModel | None:
    """Return the model to resume, or else the one to fine-tune. Raise if its data has changed."""
    last = last_checkpoint(given)
    path = last if given.restore_file == _LAST else Path(given.restore_file)
    if path.exists() or path != last:
        trained = load_checkpoint(path)
        setup = run_setup(path)
        if trained.codec.fingerprint() != corpus.codec.fingerprint():
            raise _other_data(path, corpus, "its words or fields differ")
        if not given.reset_dataloader:
            _check_same_splits(setup, path, corpus, given)
        return EarlierModel(path, trained.model.config, setup)
    if (folder := last.with_name("model")).exists():
        raise CdecError(
            f"{folder}: already exists, with no {_LAST} to resume from; choose another --save-dir"
        )
    if start := given.finetune_from_model:
        return EarlierModel(Path(start), load_model(Path(start)).model.config, None)
    return None


def describe_data(corpus: Corpus, train_subset: str, valid_subset: str) -> dict[str, Any]:
    """Return the sizes and checksums of the splits that a run learns from and validates on."""

    def describe(name: str) -> dict[str, Any]:
        files, counts = corpus.files(name), corpus.counts[name]
        with reading_stored(files.records, "run cdec-preprocess again"):
            return {
                "records": counts["records"],
                "pairs": counts["pairs"],
                "content": checksum(files.records),
                "ids": list(map(checksum, files.arrays)),
            }

    roles = {"training": train_subset, "validation": valid_subset.split(",")[0]}
    return {role: describe(name) for role, name in roles.items() if name in corpus.counts}


def _check_same_splits(setup: RunSetup, checkpoint: Path, corpus: Corpus, given: Namespace) -> None:
    if setup.data is None:
        logger.warning(
            "%s: does not record its data, so only the vocabulary is checked", checkpoint
        )
        return
    corpus.split(given.train_subset)  # damage is better reported as such
    now = describe_data(corpus, given.train_subset, given.valid_subset)
    if differences := list(_differences(setup.data, now)):
        raise _other_data(checkpoint, corpus, ", and ".join(differences))


def _other_data(checkpoint: Path, corpus: Corpus, difference: str) -> CdecError:
    return CdecError(
        f"{checkpoint}: was trained on data that does not match {corpus.path}: {difference}; "
        "give the same data, or choose another --save-dir, "
        "with --finetune-from-model to build on it"
    )


def _differences(before: dict[str, Any], now: dict[str, Any]) -> Iterator[str]:
    for role in sorted(before.keys() & now.keys()):
        old, new = before[role], now[role]
        if old["records"] != new["records"]:
            yield f"the {role} set has {new['records']:,} records, not {old['records']:,}"
        elif old["pairs"] != new["pairs"]:
            yield f"the {role} set has {new['pairs']:,} texts, not {old['pairs']:,}"
        elif old["content"] != new["content"]:
            yield f"the {role} set has as many records, but their values, texts or order differ"
        elif old["ids"] != new["ids"]:
            yield f"the {role} set has the same records, but preprocessed in another way"


def log_changed_flags(setup: RunSetup, args: Namespace) -> None:
    """Log each flag that differs from the earlier run's, whether it was changed or left out."""
    for name in _UPDATE_FLAGS:
        if name in setup.flags and name in args and setup.flags[name] != getattr(args, name):
            was, now = _shown(setup.flags[name]), _shown(getattr(args, name))
            logger.warning("%s was %s in the checkpoint; this run uses %s", spelled(name), was, now)


def _shown(value: object) -> str:
    if isinstance(value, list):
        return ",".join(map(_shown, value))
    return "unset" if value is None else str(value).removesuffix(".0")
