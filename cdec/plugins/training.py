"""Running fairseq's trainer with cdec's defaults, checks and error messages."""

import argparse
import logging
import os
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import torch
from fairseq import checkpoint_utils, options
from fairseq.dataclass.configs import CommonConfig
from fairseq.dataclass.utils import convert_namespace_to_omegaconf
from fairseq.distributed import utils as distributed
from fairseq_cli import train as fairseq_train

from cdec.corpus.folder import Corpus
from cdec.errors import CdecError
from cdec.files import locked
from cdec.models.devices import choose_device
from cdec.models.families import family_named
from cdec.models.pretrained.backbone import model_type
from cdec.plugins import choosing, inheriting, recipe
from cdec.plugins.dataset import RecordDataset
from cdec.plugins.generator import generator_named
from cdec.plugins.learning import learn
from cdec.plugins.resuming import check_same_data, log_changed_flags
from cdec.plugins.task import best_beside, export
from cdec.plugins.trainer import CdecTrainer
from cdec.plugins.validation import tune_length, tune_reward
from cdec.process import limit_kernel_caches, tune_process
from cdec.store.checkpoint import checkpoint_entry, earlier_run, load_checkpoint
from cdec.store.initialising import vector_width
from cdec.store.trained import Trained
from cdec.training_flags import ARCHITECTURES, DEFAULT_ARCH, is_confident
from cdec.verify.statistics.corpus import load_statistics

logger = logging.getLogger(__name__)

_METRICS = ("parent_f1", "parent_precision", "parent_recall", "bleu", "loss", "nll_loss")
_train_epoch = fairseq_train.train


def print_help(arch: str | None) -> None:
    """Every flag, fairseq's too."""
    parser, arch = _parser(), arch or DEFAULT_ARCH
    parser.set_defaults(**recipe.plugins(arch))
    options.parse_args_and_arch(parser, ["DATA", "--arch", arch])  # adds the plugins' flags
    parser.epilog = f"architectures: {', '.join(ARCHITECTURES)}"
    parser.print_help()


def train(arch: str | None, argv: Sequence[str]) -> None:
    """`argv` are the arguments of fairseq-train."""
    given = _given(arch or DEFAULT_ARCH, argv)
    corpus = Corpus(given.data)
    # One process holds the lock for all those of its run.
    with (
        locked(Path(given.save_dir), inside=True) if _leads(given) else nullcontext(),
        choosing.downloading(),
    ):
        _train(arch, argv, given, corpus)


def _given(arch: str, argv: Sequence[str]) -> argparse.Namespace:
    """Read the flags that the defaults depend on. Those of other architectures are passed over."""
    parser = _parser()
    parser.set_defaults(**recipe.plugins(arch))
    given: argparse.Namespace
    given, _ = options.parse_args_and_arch(parser, ["--arch", arch, *argv], parse_known=True)
    return given


def _leads(given: argparse.Namespace) -> bool:
    """Whether this is the first process of its run, or the only one."""
    if int(os.environ.get("WORLD_SIZE", "1")) > 1:  # under torchrun
        return int(os.environ.get("RANK", "0")) == 0
    if given.distributed_port > 0:  # fairseq then asks Slurm
        return int(os.environ.get("SLURM_PROCID", given.distributed_rank)) == 0
    return bool(given.distributed_rank == 0)


def _train(
    arch: str | None, argv: Sequence[str], given: argparse.Namespace, corpus: Corpus
) -> None:
    last = Path(given.save_dir) / f"checkpoint_last{given.checkpoint_suffix}.pt"
    earlier, resuming = inheriting.earlier_model(given, corpus, last)
    arch = arch or (earlier.model.config.arch if earlier else choosing.default_arch(corpus, given))
    given = _given(arch, argv)
    restored = inheriting.restored_file(given, last)
    run = earlier_run(restored) if resuming else None
    if run and not given.reset_dataloader:
        check_same_data(run, restored, corpus, given)
    lasting = run.lasting_flags if run else {}
    given.faithful = lasting.get("faithful", given.faithful)
    given.verifier = given.verifier or lasting.get("verifier", "")
    args = _parse(["--arch", arch, *argv], given, corpus, arch, earlier, lasting)
    if earlier:
        inheriting.check_same_model(args, earlier, lasting, last)
    args.start_from = args.finetune_from_model or args.start_from
    args.finetune_from_model = None
    if resuming and earlier:
        # The checkpoint describes the pretrained part, whose source may be gone by now.
        args.start_from = str(restored) if earlier.model.config.backbone else ""
        args.encoder_embed_path = ""
    del earlier  # it can be large
    _set_devices(args)

    cfg = convert_namespace_to_omegaconf(args)
    if _leads(given):
        pairs, verb = _pairs(corpus, args), "resuming" if resuming else "training"
        limits = {"updates": args.max_update, "epochs": args.max_epoch}
        limit = " or ".join(f"{n:,} {unit}" for unit, n in limits.items() if n)
        device = "CPU" if args.cpu else "GPU"
        logger.info("%s %s on %s pairs for %s (%s)", verb, arch, f"{pairs:,}", limit, device)
        if not args.cpu and (gpus := torch.cuda.device_count()) > args.distributed_world_size == 1:
            logger.info("using 1 of %d GPUs; docs/training.md shows how to use more", gpus)
        if args.max_update * (args.batch_size or pairs) * args.update_freq[-1] < pairs and not (
            given.max_update or given.max_epoch
        ):
            logger.info(
                "that is under one epoch; for more, give --max-update and --total-num-update"
            )
        if run:
            log_changed_flags(run, args)
        _warn_of_schedule(args, given)
    try:
        distributed.call_main(cfg, _main)
    except FloatingPointError as error:
        last.with_name("crash.pt").unlink(missing_ok=True)  # fairseq's dump of the broken weights
        kept = f"{last} is intact" if last.exists() else "no checkpoint was written"
        cure = "lower --lr" + (", or use --bf16 in place of --fp16" if args.amp else "")
        raise CdecError(f"the loss is not finite (NaN or Inf); {kept}; {cure}") from error
    except torch.OutOfMemoryError as error:
        raise CdecError(
            "the GPU is out of memory; halve --batch-size and double --update-freq, "
            "which keeps the schedule"
        ) from error
    # Not after an error: NCCL could wait here for processes that are still waiting for this one.
    if torch.distributed.is_initialized():
        torch.distributed.destroy_process_group()
    if _leads(given) and best_beside(last).exists():
        # A Transformer validates greedily, to save time; that says little about a beam's lengths.
        greedy = family_named(arch).transformer and args.valid_beam == 1
        if not (args.disable_validation or greedy):
            _tune_length(best_beside(last), corpus, args)
        folder = export(last)  # again, in case a run was killed between its last two writes
        flag = "--faithful" if args.faithful or not is_confident(arch) else "--threshold 0.125"
        logger.info("done; next: cdec-generate --path %s --input FILE %s", folder, flag)


def _warn_of_schedule(args: argparse.Namespace, given: argparse.Namespace) -> None:
    """Warn if the run outlasts its schedule, or stops short of it without being told to."""
    stop, end = args.max_update, getattr(args, "total_num_update", 0)
    if args.lr_scheduler != "polynomial_decay" or args.max_epoch:
        return
    if stop > end:
        logger.warning(
            "the schedule ends at update %d (--total-num-update), but the run goes on to %d at the "
            "lowest rate; give --max-update and --total-num-update the same value",
            *(end, stop),
        )
    elif stop < end and not given.max_update:
        logger.warning(
            "the run stops at update %d, before its schedule ends; for all of it, give "
            "--max-update %d",
            *(stop, end),
        )


def _pairs(corpus: Corpus, args: argparse.Namespace) -> int:
    if args.faithful:
        return len(learn(corpus, args.train_subset, True, args.verifier, args.cpu).pairs or ())
    return int(corpus.counts["train"]["pairs"])


def _tune_length(checkpoint: Path, corpus: Corpus, args: argparse.Namespace) -> None:
    """Store in the checkpoint the decoding lengths that suit the validation set."""
    split = corpus.split(args.valid_subset.split(",")[0])
    records = RecordDataset(split, training=False, limit=max(1, args.valid_records)).records()
    trained = load_checkpoint(checkpoint)
    trained.model.to("cpu" if args.cpu else "cuda")
    counts = corpus.counts["train"]
    kind = generator_named(args.generator)
    tune_length(kind, trained, records, args.valid_beam, counts["text_units"] / counts["pairs"])
    config = trained.model.config
    logger.info("validation chose --lenpen %g --min-len %d", config.lenpen, config.min_len)
    if args.faithful:
        tune_reward(kind, trained, records, args.valid_beam)
        logger.info("validation chose a reward of %g for a field", trained.model.config.reward)
    state = torch.load(checkpoint, map_location="cpu", weights_only=True)
    state["extra_state"] |= checkpoint_entry(trained)
    checkpoint_utils.torch_persistent_save(state, str(checkpoint))


def _main(cfg: Any) -> None:
    """Runs in each training process."""
    master = distributed.is_master(cfg.distributed_training)
    logging.getLogger().setLevel(logging.ERROR)
    logging.getLogger("cdec").setLevel(logging.INFO if master else logging.ERROR)
    logging.getLogger("cdec.plugins.progress").disabled = cfg.common.log_format != "none"
    logging.getLogger("fairseq.logging.progress_bar").setLevel(
        logging.INFO if master else logging.ERROR
    )
    fairseq_train.train, fairseq_train.Trainer = _train_epoch_unless_done, CdecTrainer
    tune_process()
    if cfg.task.autocast_bf16:
        limit_kernel_caches()
    fairseq_train.main(cfg)


def _train_epoch_unless_done(cfg: Any, trainer: Any, *rest: Any) -> Any:
    """fairseq asks whether to stop only after a step, so rerunning a finished run would add one."""
    waited = getattr(fairseq_train.should_stop_early, "num_runs", 0)
    if (
        0 < cfg.optimization.max_update <= trainer.get_num_updates()
        or 0 < cfg.checkpoint.patience <= waited
    ):
        return [None], True
    return _train_epoch(cfg, trainer, *rest)


def _parser() -> Any:
    def error(message: str) -> None:
        raise CdecError(f"{message}; see cdec-train --help")

    parser = options.get_training_parser(default_task="cdec")
    parser.prog, parser.error = "cdec-train", error
    # fairseq would take every visible GPU, and so plan fewer updates on a larger machine.
    parser.set_defaults(distributed_world_size=1)
    return parser


def _parse(
    argv: list[str],
    given: argparse.Namespace,
    corpus: Corpus,
    arch: str,
    earlier: Trained | None,
    lasting: dict[str, Any],
) -> argparse.Namespace:
    if (given.batch_size is not None and given.batch_size < 1) or min(given.update_freq) < 1:
        raise CdecError("--batch-size and --update-freq must be at least 1")
    if given.seed < 0 or not all(rate >= 0 for rate in given.lr):
        raise CdecError("--seed and --lr must be at least 0")
    processes = int(os.environ.get("WORLD_SIZE", given.distributed_world_size))
    pairs, kind = _pairs(corpus, given), _model_type(arch, given, earlier)
    evidence = learn(corpus, given.train_subset, given.faithful, given.verifier, given.cpu).evidence
    complete = load_statistics(evidence).slots.states_everything
    tune = lasting.get("tune") or recipe.default_tune(pairs, arch, given.faithful, kind, complete)
    values = recipe.defaults(
        pairs,
        arch,
        earlier.model.config.form if earlier and "--form" not in _flag_names(argv) else given.form,
        given.batch_size,
        given.update_freq[-1] * processes,
        kind,
        given.tune if "--tune" in _flag_names(argv) else tune,
        choose_device("cpu" if given.cpu else None).type == "cpu",
    )
    values |= lasting
    if given.faithful:  # the repaired texts have nothing left to skip
        values["variational_after"] = sys.maxsize
    if given.max_tokens and not given.batch_size:
        values |= {"batch_size": None, "batch_size_valid": None}
    if not (given.max_epoch or given.max_update):
        values["max_update"] = values["total_num_update"]
    if given.keep_last_epochs > 0:
        values["no_epoch_checkpoints"] = False
    if given.best_checkpoint_metric not in _METRICS:
        raise CdecError(
            f"--best-checkpoint-metric is {given.best_checkpoint_metric}; "
            f"it must be one of {', '.join(_METRICS)}"
        )
    if given.best_checkpoint_metric.endswith("loss") and "--best-checkpoint-metric" in "\0".join(
        argv
    ):
        values["maximize_best_checkpoint_metric"] = False
    if given.log_interval != CommonConfig.log_interval:
        values["log_format"] = "simple"
    if earlier:
        config, transformer = earlier.model.config, family_named(arch).transformer
        values |= {"encoder_embed_dim": config.width, "linearise": config.linearised}
        values["no_copy"] = not (config.copies_pieces if transformer else config.copies)
        values |= inheriting.backbone_flags(earlier) | {"confidence": config.confidence}
    elif given.encoder_embed_path:
        values["encoder_embed_dim"] = vector_width(Path(given.encoder_embed_path))
    choosing.refuse_other_architectures(arch, _flag_names(argv))
    args: argparse.Namespace = options.parse_args_and_arch(
        _parser(), argv, modify_parser=lambda parser: parser.set_defaults(**values)
    )
    if isinstance(end := getattr(args, "total_num_update", None), str):  # fairseq leaves it so
        try:
            args.total_num_update = float(end)
        except ValueError:
            raise CdecError(f"--total-num-update is {end!r}; it must be a number") from None
    if args.end_learning_rate is None:
        args.end_learning_rate = args.lr[0] / 20
    return args


def _flag_names(argv: list[str]) -> set[str]:
    return {argument.partition("=")[0] for argument in argv}


def _model_type(arch: str, given: argparse.Namespace, earlier: Trained | None) -> str:
    if earlier and earlier.model.config.backbone:
        return str(earlier.model.config.backbone["config"]["model_type"])
    if earlier or not family_named(arch).transformer:
        return ""
    return model_type(given.pretrained or family_named(arch).pretrained)


def _set_devices(args: argparse.Namespace) -> None:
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
