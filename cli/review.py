"""cdec-review: read back the file that the review page exports."""

import argparse
import json
import logging
from collections.abc import Callable, Sequence
from dataclasses import asdict

from cdec.errors import CdecError
from cdec.records import ReadOptions

from . import common

logger = logging.getLogger("cdec")

_EXAMPLES = """examples:
  cdec-review publish page-reviewed.csv --output published.csv
  cdec-review training page-reviewed.csv --output train.jsonl
  cdec-review labels page-reviewed.csv --output marked.jsonl
  cdec-review bound page-reviewed.csv

The page comes from cdec-generate or cdec-audit, with --output-format html."""


def main(argv: Sequence[str] | None = None) -> int:
    parser = common.Parser("cdec-review", "Use the decisions made on a review page.", _EXAMPLES)
    steps = parser.add_subparsers(required=True, metavar="publish|training|labels|bound")

    def add_step(
        name: str, step: Callable[[argparse.Namespace], None], about: str
    ) -> argparse.ArgumentParser:
        command = steps.add_parser(name, help=about, description=about)
        command.set_defaults(step=step)
        command.add_argument("review", metavar="FILE", help="the page's export: CSV or a workbook")
        common.add_output_arguments(command)
        add = command.add_argument_group("reading the file (all detected by default)").add_argument
        add("--encoding", metavar="NAME")
        add("--delimiter", metavar="CHAR")
        add("--sheet", metavar="NAME", help="of a workbook")
        add("--skip-invalid", action="store_true", help="skip and count malformed rows")
        return command

    publish = add_step("publish", _publish, "write the input's rows that have an accepted text")
    publish.add_argument("--output-format", choices=("csv", "xlsx", "jsonl"), default="csv")
    training = add_step("training", _publish, "write the accepted texts for cdec-preprocess")
    training.set_defaults(output_format="jsonl")
    for command in (publish, training):
        add = command.add_argument
        add("--with-checked", action="store_true", help="add the undecided texts that are checked")
        add("--system", metavar="NAME", help="of a page with several, take this one's texts")
    add_step("labels", _labels, "write labels for cdec-verifier adapt --labelled")
    add = add_step("bound", _bound, "bound the error rate among the checked texts").add_argument
    add("--confidence", type=common.probability, default=0.95, metavar="P", help="(0.95)")
    add("--json", action="store_true")
    return common.run(parser, lambda args: args.step(args), argv)


def _options(args: argparse.Namespace) -> ReadOptions:
    names = ("encoding", "delimiter", "sheet", "skip_invalid")
    return ReadOptions(group_by="", **{name: getattr(args, name) for name in names})


def _publish(args: argparse.Namespace) -> None:
    from cdec.api import reviews
    from cdec.report.table_files import write_csv, write_xlsx

    if args.output_format == "xlsx" and not common.is_file(args.output):
        raise CdecError("a workbook is written to a file; give --output FILE.xlsx")
    records = reviews.load_review(args.review, _options(args))
    kept = reviews.accepted(
        records, args.review, with_checked=args.with_checked, system=args.system
    )
    with common.open_output(args.output, args.overwrite) as out:
        if args.output_format == "csv":
            write_csv(out, reviews.published_rows(kept))
        elif args.output_format == "xlsx":
            write_xlsx(out.buffer, reviews.published_rows(kept))
        else:
            reviews.write_pairs(out, kept)
    logger.info("wrote %d of %d texts", len(kept), len(records))


def _labels(args: argparse.Namespace) -> None:
    from cdec.api import reviews

    with common.open_output(args.output, args.overwrite) as out:
        reviews.write_labels(out, args.review, _options(args))


def _bound(args: argparse.Namespace) -> None:
    from cdec.api import reviews

    if not 0.5 <= args.confidence < 1:
        raise CdecError(f"--confidence is {args.confidence:g}; give at least 0.5, and under 1")
    records = reviews.load_review(args.review, _options(args))
    bound = reviews.error_bound(records, args.review, args.confidence)
    with common.open_output(args.output, args.overwrite) as out:
        print(json.dumps(asdict(bound), indent=2) if args.json else bound, file=out)
