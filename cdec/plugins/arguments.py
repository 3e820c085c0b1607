"""Turning the command line of `cdec-train` into the arguments of fairseq's trainer.

A flag that is not given takes the earlier model's value, or else the one of `recipe.py`.
"""

import os
import sys
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fairseq import options
from fairseq.dataclass.configs import CommonConfig

from cdec.corpus.folder import Corpus
from cdec.errors import CdecError
from cdec.models.devices import choose_device
from cdec.models.families import family_named
from cdec.models.pretrained.backbone import model_type
from cdec.plugins import choosing, recipe
from cdec.plugins.learning import learn
from cdec.plugins.resuming import EarlierModel
from cdec.store.initialising import vector_width
from cdec.training_flags import ARCHITECTURES, DEFAULT_ARCH
from cdec.verify.statistics.corpus import load_statistics

_METRICS = ("parent_f1", "parent_precision", "parent_recall", "bleu", "loss", "nll_loss")


def training_parser(command: str, task: str) -> Any:
    """Return fairseq-train's parser, changed so that a mistake raises `CdecError`."""

    def error(message: str) -> None:
        raise CdecError(f"{message}; see {command} --help")

    parser = options.get_training_parser(default_task=task)
    parser.prog, parser.error = command, error
    # fairseq would take every visible GPU, and so plan fewer updates on a larger machine.
    parser.set_defaults(distributed_world_size=1)
    return parser


def print_help(arch: str | None) -> None:
    """Every flag, fairseq's too."""
    parser, arch = training_parser("cdec-train", "cdec"), arch or DEFAULT_ARCH
    parser.set_defaults(**recipe.plugins(arch))
    options.parse_args_and_arch(parser, ["DATA", "--arch", arch])  # adds the plugins' flags
    parser.epilog = f"architectures: {', '.join(ARCHITECTURES)}"
    parser.print_help()


def given_flags(arch: str, argv: Sequence[str], earlier: EarlierModel | None = None) -> Namespace:
    """Read the flags that the defaults depend on. Those of other architectures are passed over."""
    defaults = recipe.plugins(arch) | (earlier.inherited_flags() if earlier else {})
    given: Namespace = _parse(arch, argv, defaults, known_only=True)[0]
    return given


def all_arguments(
    argv: Sequence[str], given: Namespace, corpus: Corpus, earlier: EarlierModel | None
) -> Namespace:
    """Return every argument of the run. `given` is what `given_flags` read from `argv`."""
    named = {argument.partition("=")[0] for argument in argv}
    choosing.refuse_other_architectures(given.arch, named)
    _check(given)
    if earlier:
        earlier.refuse_changes(given)
    values = _defaults(given, named, corpus, earlier)
    args: Namespace = _parse(given.arch, argv, values)
    if isinstance(end := getattr(args, "total_num_update", None), str):  # fairseq leaves it so
        try:
            args.total_num_update = float(end)
        except ValueError:
            raise CdecError(f"--total-num-update is {end!r}; it must be a number") from None
    if args.end_learning_rate is None:
        args.end_learning_rate = args.lr[0] / 20
    args.start_from = args.finetune_from_model or args.start_from
    args.finetune_from_model = None
    if earlier and earlier.resumed:
        # The checkpoint describes the pretrained part, whose source may be gone by now.
        args.start_from = str(earlier.path) if earlier.config.backbone else ""
        args.encoder_embed_path = ""
    _set_devices(args)
    return args


def count_pairs(corpus: Corpus, args: Namespace) -> int:
    """Return how many pairs the run trains on. `--faithful` leaves some out."""
    if args.faithful:
        return len(learn(corpus, args.train_subset, True, args.verifier, args.cpu).pairs or ())
    return int(corpus.counts["train"]["pairs"])


def _parse(
    arch: str, argv: Sequence[str], defaults: dict[str, Any], known_only: bool = False
) -> Any:
    return options.parse_args_and_arch(
        training_parser("cdec-train", "cdec"),
        ["--arch", arch, *argv],
        parse_known=known_only,
        modify_parser=lambda parser: parser.set_defaults(**defaults),
    )


def _check(given: Namespace) -> None:
    if (given.batch_size is not None and given.batch_size < 1) or min(given.update_freq) < 1:
        raise CdecError("--batch-size and --update-freq must be at least 1")
    if given.seed < 0 or not all(rate >= 0 for rate in given.lr):
        raise CdecError("--seed and --lr must be at least 0")
    if given.best_checkpoint_metric not in _METRICS:
        raise CdecError(
            f"--best-checkpoint-metric is {given.best_checkpoint_metric}; "
            f"it must be one of {', '.join(_METRICS)}"
        )


def _defaults(
    given: Namespace, named: set[str], corpus: Corpus, earlier: EarlierModel | None
) -> dict[str, Any]:
    """Return the values for the flags that are not `named` on the command line."""
    inherited = earlier.inherited_flags() if earlier else {}
    processes = int(os.environ.get("WORLD_SIZE", given.distributed_world_size))
    arch, pairs, kind = given.arch, count_pairs(corpus, given), _model_type(given, earlier)
    stored = learn(corpus, given.train_subset, given.faithful, given.verifier, given.cpu).statistics
    complete = load_statistics(stored).slots.states_everything
    chosen = "--tune" in named or "tune" in inherited
    values = recipe.defaults(
        pairs,
        arch,
        given.form,
        given.batch_size,
        given.update_freq[-1] * processes,
        kind,
        given.tune if chosen else recipe.default_tune(pairs, arch, given.faithful, kind, complete),
        choose_device("cpu" if given.cpu else None).type == "cpu",
    )
    if given.faithful:  # the repaired texts have nothing left to skip
        values["variational_after"] = sys.maxsize
    if given.max_tokens and not given.batch_size:
        values |= {"batch_size": None, "batch_size_valid": None}
    if not (given.max_epoch or given.max_update):
        values["max_update"] = values["total_num_update"]
    if given.keep_last_epochs > 0:
        values["no_epoch_checkpoints"] = False
    if given.best_checkpoint_metric.endswith("loss") and "--best-checkpoint-metric" in named:
        values["maximize_best_checkpoint_metric"] = False
    if given.log_interval != CommonConfig.log_interval:
        values["log_format"] = "simple"
    if given.encoder_embed_path and not earlier:
        values["encoder_embed_dim"] = vector_width(Path(given.encoder_embed_path))
    return values | inherited


def _model_type(given: Namespace, earlier: EarlierModel | None) -> str:
    """Return the kind of the pretrained part, such as "t5", where the defaults depend on it."""
    if earlier and earlier.config.backbone:
        return str(earlier.config.backbone["config"]["model_type"])
    family = family_named(given.arch)
    if earlier or not family.transformer:
        return ""
    return model_type(given.pretrained or family.pretrained)


def _set_devices(args: Namespace) -> None:
    args.cpu = choose_device("cpu" if args.cpu else None).type == "cpu"
    if args.cpu and args.fp16:  # fairseq's spelling, --amp, is let through for checking the path
        raise CdecError("--fp16 needs a GPU; use --bf16 or neither on a CPU")
    # fairseq's own --fp16 and --bf16 cast the whole model, probabilities and all.
    args.autocast_bf16, args.amp = args.autocast_bf16 or args.bf16, args.amp or args.fp16
    args.bf16 = args.fp16 = args.tpu = args.memory_efficient_fp16 = args.memory_efficient_bf16 = (
        False
    )
    if int(os.environ.get("WORLD_SIZE", "1")) > 1:  # under torchrun
        args.distributed_init_method, args.distributed_no_spawn = "env://", True
        args.distributed_world_size = int(os.environ["WORLD_SIZE"])
        args.distributed_rank = int(os.environ["RANK"])
        args.device_id = 0 if args.cpu else int(os.environ["LOCAL_RANK"])
    elif args.cpu and args.distributed_init_method is None and args.distributed_world_size > 1:
        raise CdecError("several processes on a CPU need torchrun; see docs/training.md")
    if args.cpu:
        # fairseq gives torch's wrapper a CUDA device; its own wrapper needs none.
        args.distributed_backend, args.ddp_backend = "gloo", "legacy_ddp"
        args.distributed_no_spawn = True
