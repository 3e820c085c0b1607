"""cdec-review: read back the file that the review page exports."""

import argparse
import json
import logging
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

from cdec.errors import CdecError
from cdec.records import ReadOptions

from . import common

if TYPE_CHECKING:
    from cdec.records.reviewed import ReviewedRecord

logger = logging.getLogger("cdec")

_PUBLISHED_FORMATS = ("csv", "tsv", "xlsx", "jsonl", "json")
_EXAMPLES = """examples:
  cdec-review publish page-reviewed.csv --output published.csv
  cdec-review publish page-reviewed.csv --input products.csv --output published.xlsx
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
        add = command.add_argument_group("reading the file").add_argument
        add("--encoding", metavar="NAME", help="if not UTF-8, such as cp1252")
        add("--delimiter", metavar="CHAR")
        add("--sheet", metavar="NAME", help="of a workbook")
        add("--skip-invalid", action="store_true", help="skip and count malformed rows")
        return command

    publish = add_step("publish", _publish, "write the input's rows that have an accepted text")
    add = publish.add_argument
    add("--output-format", choices=_PUBLISHED_FORMATS, help="default: by --output's suffix, or csv")
    add = publish.add_argument_group(
        "the columns that were not on the page", "--delimiter and --sheet then describe --input."
    ).add_argument
    add("--input", metavar="P", help="the records that the page was made from")
    add("--id-field", metavar="NAME", help="as the page's command had it")
    add("--group-by", metavar="NAME", help="as the page's command had it")
    many: dict[str, Any] = {"nargs": "+", "action": "extend", "default": [], "metavar": "NAME"}
    add("--ignore-fields", **many, help="columns of --input that are not to be published")
    training = add_step("training", _training, "write the accepted texts for cdec-preprocess")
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


def _accepted(args: argparse.Namespace, options: ReadOptions) -> list["ReviewedRecord"]:
    from cdec.review import decisions

    records = decisions.load_review(args.review, options)
    kept = decisions.accepted(
        records, args.review, with_checked=args.with_checked, system=args.system
    )
    logger.info("taking %d of %d texts", len(kept), len(records))
    return kept


def _publish(args: argparse.Namespace) -> None:
    from cdec.report.table_files import write_table
    from cdec.review.decisions import write_json_lines
    from cdec.review.publishing import as_table, published_rows

    output_format = args.output_format or common.format_of(args.output, _PUBLISHED_FORMATS)
    if output_format == "xlsx" and not common.is_file(args.output):
        raise CdecError("a workbook is written to a file; give --output FILE.xlsx")
    if not args.input and (args.id_field or args.group_by or args.ignore_fields):
        raise CdecError("--id-field, --group-by and --ignore-fields are for --input; give that too")
    options = _options(args)
    records = _accepted(
        args, replace(options, delimiter=None, sheet=None) if args.input else options
    )
    ignored = common.split_at_commas(args.ignore_fields)
    input_options = replace(
        options, id_field=args.id_field, group_by=args.group_by, ignore_fields=ignored
    )
    rows = published_rows(records, args.input, input_options)
    with common.open_output(args.output, args.overwrite) as out:
        if output_format == "jsonl":
            write_json_lines(out, rows)
        elif output_format == "json":
            print(json.dumps(rows, ensure_ascii=False, indent=1), file=out)
        else:
            write_table(out, as_table(rows), output_format, for_excel=common.is_file(args.output))


def _training(args: argparse.Namespace) -> None:
    from cdec.review import decisions

    common.format_of(args.output, ["jsonl"])
    records = _accepted(args, _options(args))
    with common.open_output(args.output, args.overwrite) as out:
        decisions.write_pairs(out, records)


def _labels(args: argparse.Namespace) -> None:
    from cdec.review import decisions

    common.format_of(args.output, ["jsonl"])
    with common.open_output(args.output, args.overwrite) as out:
        decisions.write_labels(out, args.review, _options(args))


def _bound(args: argparse.Namespace) -> None:
    from cdec.review import decisions

    if not 0.5 <= args.confidence < 1:
        raise CdecError(f"--confidence is {args.confidence:g}; give at least 0.5, and under 1")
    as_json = args.json or common.format_of(args.output, ["text", "json"]) == "json"
    records = decisions.load_review(args.review, _options(args))
    bound = decisions.error_bound(records, args.review, args.confidence)
    with common.open_output(args.output, args.overwrite) as out:
        print(json.dumps(asdict(bound), indent=2) if as_json else bound, file=out)
