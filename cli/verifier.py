"""cdec-verifier: fetch the verifier's base model, adapt the verifier, or build it anew."""

import argparse
import logging
from collections.abc import Sequence
from pathlib import Path

from . import common

logger = logging.getLogger("cdec")

_EXAMPLES = """examples:
  cdec-verifier fetch
  cdec-verifier adapt --labelled marked.jsonl --destdir my-verifier
  cdec-audit --input products.csv --verifier my-verifier"""
_LABELLED = 'JSON Lines with "table", "text" and the text\'s unsupported "spans"'


def main(argv: Sequence[str] | None = None) -> int:
    parser = common.Parser("cdec-verifier", "Manage the learned verifier.", _EXAMPLES)
    commands = parser.add_subparsers(required=True, parser_class=argparse.ArgumentParser)
    fetch = commands.add_parser("fetch", help="download the base model, for use offline")
    fetch.set_defaults(run=_fetch)
    adapt = commands.add_parser("adapt", help="train the verifier further on your own labels")
    adapt.set_defaults(run=_adapt)
    build = commands.add_parser("build", help="train a verifier from its sources")
    build.set_defaults(run=_build)

    for command in (fetch, adapt):
        command.add_argument("--verifier", metavar="DIR", help="(default: the one in the package)")
    for command in (adapt, build):
        add = command.add_argument
        add(
            "--labelled",
            type=Path,
            nargs="+",
            required=command is adapt,
            metavar="FILE",
            help=_LABELLED,
        )
        add("--destdir", type=Path, required=True, metavar="DIR")
        add("--overwrite", action="store_true", help="replace an existing verifier")
        add(
            "--passes", type=common.positive, default=3, help="over the labelled texts (default: 3)"
        )
        add("--lr", help="the peak learning rate")
        add("--max-tokens", help="in a batch")
        add("--max-update", help="stop early, after this many")
        add("--cpu", action="store_true", help="use no GPU")
    add = build.add_argument
    add("--infotabs", type=Path, metavar="FILE", help="InfoTabS's training set, as JSON Lines")
    add("--rel2text", type=Path, metavar="FILE", help="Rel2Text's training set, as JSON Lines")
    add("--texts", type=common.positive, metavar="N", help="to make from the corpus")
    add("--rank", type=common.positive, metavar="N", help="of the adapter")
    add("--pretrained", metavar="NAME", help="a DeBERTa-v3 model on the hub, or a folder")
    add("--freeze-layers", type=common.count, metavar="N", help="give the first N no adapter")
    return common.run(parser, lambda args: args.run(args), argv)


def _fetch(args: argparse.Namespace) -> int:
    from cdec.verify.learned.folder import load_model
    from cdec.verify.loading import verifier_folder

    load_model(verifier_folder(args.verifier))
    logger.info("the base model is on this machine, and its digests are right")
    return 0


def _adapt(args: argparse.Namespace) -> int:
    from cdec.plugins import verifier_training as training
    from cdec.verify.learned.folder import check_destination

    check_destination(args.destdir, args.overwrite)
    training.adapt_folder(args.verifier, args.labelled, args.destdir, args.passes, _flags(args))
    logger.info("done; next: cdec-audit --verifier %s --input FILE", args.destdir)
    return 0


def _build(args: argparse.Namespace) -> int:
    from cdec.plugins import verifier_training as training
    from cdec.verify.learned.folder import Design, check_destination, save_model
    from cdec.verify.training.calibrating import calibrated

    check_destination(args.destdir, args.overwrite)
    sources = training.read_sources(args.infotabs, args.rel2text)
    labelled = training.read_labelled(args.labelled) if args.labelled else []
    frozen = Design.frozen_layers if args.freeze_layers is None else args.freeze_layers
    design = Design(args.pretrained or Design.base, frozen, args.rank or Design.rank)
    model = training.build(sources, design, args.texts or training.MADE_TEXTS, _flags(args))
    if labelled:
        training.adapt(model, sources, labelled, args.passes, ["--cpu"] * args.cpu)
    save_model(calibrated(model), args.destdir)
    logger.info("done; next: cdec-audit --verifier %s --input FILE", args.destdir)
    return 0


def _flags(args: argparse.Namespace) -> list[str]:
    """Return the flags that go on to fairseq."""
    given = {"--lr": args.lr, "--max-tokens": args.max_tokens, "--max-update": args.max_update}
    return [f"{flag}={value}" for flag, value in given.items() if value] + ["--cpu"] * args.cpu
