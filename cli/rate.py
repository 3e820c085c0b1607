"""cdec-rate: blind rating sheets for people, and the figures that their answers give."""

import argparse
import json
import logging
from collections.abc import Sequence
from pathlib import Path

from cdec.errors import CdecError
from cdec.records import read_records

from . import common
from .overwriting import refuse_if_input

logger = logging.getLogger("cdec")


def main(argv: Sequence[str] | None = None) -> int:
    parser = common.Parser("cdec-rate", "Have people rate faithfulness, coverage and fluency.")
    steps = parser.add_subparsers(required=True, metavar="write|read")

    about = "write a blind, shuffled sheet, its instructions and its key"
    write = steps.add_parser("write", help=about, description=about)
    write.set_defaults(step=_write)
    add = write.add_argument
    add("--input", required=True, metavar="P", help="the records")
    add(
        "--hyp",
        nargs="+",
        action="extend",
        required=True,
        metavar="FILE",
        help="a system's texts: one a line, or cdec-generate's file; the first is the baseline",
    )
    add("--destdir", type=Path, required=True, metavar="DIR")
    add("--sample", type=common.positive, default=100, metavar="N", help="records to rate (100)")
    add("--seed", type=int, default=1, metavar="N", help="of the sample and the order (1)")
    add("--overwrite", action="store_true", help="replace the sheet and key in DIR")
    common.add_input_arguments(write)

    about = "read filled sheets; later systems are tested against the first"
    read = steps.add_parser("read", help=about, description=about)
    read.set_defaults(step=_read)
    add = read.add_argument
    add("sheets", nargs="+", type=Path, metavar="SHEET", help="one file a rater: CSV or a workbook")
    add("--key", type=Path, required=True, metavar="FILE", help="the key.json of these sheets")
    add("--encoding", metavar="NAME", help="if not UTF-8, such as cp1252")
    add("--json", action="store_true")
    return common.run(parser, lambda args: args.step(args), argv)


def _write(args: argparse.Namespace) -> None:
    from cdec.metrics.hypotheses import read_system
    from cdec.review.rating_sheet import KEY, RUBRIC, SHEET, write_study

    for name in (SHEET, KEY, RUBRIC):
        refuse_if_input(args.destdir / name, args)
    records = list(read_records(args.input, common.read_options(args)))
    if not records:
        raise CdecError(f"{args.input}: has no records; give the records that were described")
    systems = [read_system(path, records, args.input) for path in args.hyp]
    key = write_study(
        args.destdir, records, systems, sample=args.sample, seed=args.seed, overwrite=args.overwrite
    )
    texts = sum(len(set(record.items)) for record in key.records)
    logger.info("%s: %d texts of %d records to rate", args.destdir, texts, len(key.records))
    logger.info("Give each rater %s and %s. Keep %s from them.", SHEET, RUBRIC, KEY)


def _read(args: argparse.Namespace) -> None:
    from cdec.report.tables import rating_table
    from cdec.review.rating_sheet import read_key
    from cdec.review.ratings import read_ratings

    result = read_ratings(read_key(args.key), args.sheets, args.encoding)
    print(json.dumps(result, indent=2) if args.json else rating_table(result))
