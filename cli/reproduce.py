"""cdec-reproduce: train and score the rows of the paper's Tables 2 and 3."""

import argparse
import logging
import shlex
from collections.abc import Sequence
from pathlib import Path

from cdec.errors import CdecError
from cdec.experiments.systems import PRESETS, ROWS, with_dependencies

from . import common


def main(argv: Sequence[str] | None = None) -> int:
    parser = common.Parser(
        "cdec-reproduce",
        "Train and score the paper's systems; write DIR/tables.md and DIR/tables.json.\n"
        "Run it again to go on: a row whose file is in DIR/rows is not made twice.",
        f"rows: {', '.join(ROWS)}",
    )
    add = parser.add_argument
    add("data", type=Path, help="a binarised folder, or one that holds train, valid and test")
    add("--save-dir", type=Path, required=True, metavar="DIR")
    add(
        "--preset",
        choices=PRESETS,
        default="small",
        help="small: two cores; default: as cdec-train; paper: Table 1 and its search, on a GPU",
    )
    add("--rows", nargs="+", choices=ROWS, default=list(ROWS), metavar="ROW", help="(all)")
    add("--seeds", nargs="+", type=int, default=[1, 2, 3], metavar="N", help="(1 2 3)")
    add("--glove", type=Path, metavar="FILE", help="200-wide vectors; the paper preset needs them")
    add("--no-search", action="store_true", help="paper: take ρ, γ and λ from Table 1")
    add("--train-flags", default="", metavar="'FLAGS'", help="more flags for every cdec-train")
    add("--jobs", type=common.positive, metavar="N", help="runs at once (2 for small, else 1)")
    add("--dry-run", action="store_true", help="print the training commands, and run none")
    common.add_verifier_argument(add)
    return common.run(parser, _reproduce, argv)


def _reproduce(args: argparse.Namespace) -> None:
    from cdec.experiments.rows import Experiment, open_corpus
    from cdec.experiments.tables import write_tables

    if args.preset == "paper" and not (args.glove and args.glove.is_file()):
        raise CdecError("--preset paper starts from GloVe; give glove.6B.200d.txt with --glove")
    try:
        train_flags = tuple(shlex.split(args.train_flags))
    except ValueError as error:
        raise CdecError(f"--train-flags: {error}; check the quotes") from error
    experiment = Experiment(
        open_corpus(args.data, args.save_dir),
        args.save_dir,
        args.preset,
        list(dict.fromkeys(args.seeds)),
        glove=args.glove and str(args.glove),
        search=args.preset == "paper" and not args.no_search,
        verifier=args.verifier,
        train_flags=train_flags,
        jobs=args.jobs or (2 if args.preset == "small" else 1),
    )
    rows = with_dependencies(args.rows)
    if args.dry_run:
        print("\n".join(run.command for run in experiment.plan(rows)))
        return

    from cdec.process import tune_process

    tune_process()
    print(write_tables(experiment, rows), end="")
    logging.getLogger("cdec").info("wrote tables.md and tables.json in %s", args.save_dir)
