"""One run of `cdec-train`: lock the folder, run fairseq's trainer, and export the best model."""

import logging
import os
from argparse import Namespace
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

import torch
from fairseq import checkpoint_utils
from fairseq.dataclass.utils import convert_namespace_to_omegaconf
from fairseq.distributed import utils as distributed

from cdec.corpus.folder import Corpus
from cdec.errors import CdecError
from cdec.files import locked
from cdec.models.families import family_named
from cdec.plugins import choosing
from cdec.plugins.arguments import all_arguments, count_pairs, given_flags
from cdec.plugins.dataset import RecordDataset
from cdec.plugins.generator import generator_named
from cdec.plugins.resuming import EarlierModel, find_earlier, last_checkpoint, log_changed_flags
from cdec.plugins.task import best_beside, export
from cdec.plugins.trainer import train_in_process
from cdec.plugins.validation import tune_length, tune_reward
from cdec.store.checkpoint import checkpoint_entry, load_checkpoint
from cdec.training_flags import DEFAULT_ARCH, is_confident

logger = logging.getLogger(__name__)


def train(arch: str | None, argv: Sequence[str]) -> None:
    """`argv` are the arguments of fairseq-train."""
    given = given_flags(arch or DEFAULT_ARCH, argv)
    corpus, leads = Corpus(given.data), _leads(given)
    # One process holds the lock for all those of its run.
    lock = locked(Path(given.save_dir), inside=True) if leads else nullcontext()
    with lock, choosing.downloading():
        earlier = find_earlier(given, corpus)
        arch = arch or (earlier.config.arch if earlier else choosing.default_arch(corpus, given))
        given = given_flags(arch, argv, earlier)
        args = all_arguments(argv, given, corpus, earlier)
        if leads:
            _log_plan(args, given, count_pairs(corpus, args), earlier)
            _warn_of_schedule(args, given)
        _run_trainer(args)
        if leads:
            _export_best(args, corpus)


def _leads(given: Namespace) -> bool:
    """Whether this is the first process of its run, or the only one."""
    if int(os.environ.get("WORLD_SIZE", "1")) > 1:  # under torchrun
        return int(os.environ.get("RANK", "0")) == 0
    if given.distributed_port > 0:  # fairseq then asks Slurm
        return int(os.environ.get("SLURM_PROCID", given.distributed_rank)) == 0
    return bool(given.distributed_rank == 0)


def _log_plan(args: Namespace, given: Namespace, pairs: int, earlier: EarlierModel | None) -> None:
    resumed = earlier.resumed if earlier else None
    limits = {"updates": args.max_update, "epochs": args.max_epoch}
    limit = " or ".join(f"{n:,} {unit}" for unit, n in limits.items() if n)
    verb, device = "resuming" if resumed else "training", "CPU" if args.cpu else "GPU"
    logger.info("%s %s on %s pairs for %s (%s)", verb, args.arch, f"{pairs:,}", limit, device)
    if not args.cpu and (gpus := torch.cuda.device_count()) > args.distributed_world_size == 1:
        logger.info("using 1 of %d GPUs; docs/training.md shows how to use more", gpus)
    pairs_read = args.max_update * (args.batch_size or pairs) * args.update_freq[-1]
    if pairs_read < pairs and not (given.max_update or given.max_epoch):
        logger.info("that is under one epoch; for more, give --max-update and --total-num-update")
    if resumed:
        log_changed_flags(resumed, args)


def _warn_of_schedule(args: Namespace, given: Namespace) -> None:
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


def _run_trainer(args: Namespace) -> None:
    """Train in as many processes as `args` asks for, and name the cure for a failure."""
    last = last_checkpoint(args)
    try:
        distributed.call_main(convert_namespace_to_omegaconf(args), train_in_process)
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


def _export_best(args: Namespace, corpus: Corpus) -> None:
    last = last_checkpoint(args)
    if not best_beside(last).exists():
        return
    # A Transformer validates greedily, to save time; that says little about a beam's lengths.
    greedy = family_named(args.arch).transformer and args.valid_beam == 1
    if not (args.disable_validation or greedy):
        _tune_length(best_beside(last), corpus, args)
    folder = export(last)  # again, in case a run was killed between its last two writes
    flag = "--faithful" if args.faithful or not is_confident(args.arch) else "--threshold 0.125"
    logger.info("done; next: cdec-generate --path %s --input FILE %s", folder, flag)


def _tune_length(checkpoint: Path, corpus: Corpus, args: Namespace) -> None:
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
