"""cdec-generate: text for each record, from a binarised split or from any input."""

import argparse
import sys
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice, tee
from pathlib import Path
from typing import TextIO

from cdec.errors import CdecError
from cdec.journal import Journal
from cdec.options import Options
from cdec.pipeline.models import Models
from cdec.records import Record, RecordStream
from cdec.records.shops import Shop, shop_of
from cdec.report import outputs
from cdec.report.outputs import Results
from cdec.report.shop_rows import shop_cell, shop_rows
from cdec.report.table_files import Table, has_fixed_columns, write_csv, write_table
from cdec.results import CHECKED
from cdec.review.page import write_page
from cdec.training_flags import TaskFlags

from . import common, resuming, writing

_FORMATS = ("text", "jsonl", "json", "csv", "tsv", "xlsx", "html", "fairseq")
_TABLES = ("csv", "tsv", "xlsx")
_JSON = ("jsonl", "json")


def main(argv: Sequence[str] | None = None) -> int:
    parser = common.Parser("cdec-generate", "Write a text for each record, in input order.")
    add, positive = parser.add_argument, common.positive
    add("data", nargs="?", help="a binarised folder; or give --input")
    add(
        "--path",
        default=[],
        action="append",
        metavar="MODEL",
        help="DIR/model or a checkpoint, if you trained one; html takes several",
    )
    add("--input", metavar="P", help="a file, a folder, a prefix, or - for standard input")
    add("--gen-subset", default="test", metavar="SPLIT", help="of the binarised folder (test)")
    add("--output-format", choices=_FORMATS, help="default: what the suffix of --output names")
    common.add_output_arguments(parser)
    resuming.add_resume_argument(parser)
    add("--only-checked", action="store_true", help="leave out the texts that need review")
    add("--quiet", action="store_true", help="print only the scores of a binarised split")

    writing.add_writer_arguments(parser)
    writing.add_demand_arguments(parser)
    writing.add_decoding_arguments(parser)

    add = parser.add_argument_group("fairseq plugins").add_argument
    add("--user-dir", metavar="DIR", help="a package that registers a confidence or a generator")
    add("--generator", metavar="NAME", help=f"({TaskFlags.generator})")

    add = parser.add_argument_group("speed").add_argument
    writing.add_speed_arguments(add)
    add("--buffer-size", type=positive, metavar="N", help="records to read before answering")
    add("--num-shards", type=positive, default=1, metavar="N")
    add("--shard-id", type=int, default=0, metavar="I", help="take records I, I + N, I + 2N …")
    common.add_input_arguments(parser)
    return common.run(parser, _generate, argv)


def _generate(args: argparse.Namespace) -> None:
    default = "fairseq" if args.data else "text"
    output_format = args.output_format or common.format_of(args.output, (default, *_FORMATS))
    _check_usage(args, output_format)
    # New records need not wait for fairseq, unless a plugin is named.
    uses_plugins = args.data or args.user_dir or args.generator
    options = writing.options_of(
        args,
        path=None,
        generator=args.generator or (TaskFlags.generator if uses_plugins else None),
        buffer_size=args.buffer_size or (1 if args.input == "-" and sys.stdin.isatty() else None),
        every_threshold=output_format in (*_JSON, "html"),  # for the sweep and the slider
    )
    systems = [replace(options, path=Path(path)) for path in args.path] or [options]
    systems[0].refuse_unused()
    with resuming.open_outputs(args, [args.output]) as (journal, [out]):
        if output_format == "xlsx" and out.isatty():
            raise CdecError("a workbook cannot be shown on a terminal; give --output FILE.xlsx")
        journal.require_content("the records of --examples", options.examples)
        if uses_plugins:
            common.import_plugins(args.user_dir)
        if args.path:
            from cdec.process import tune_process  # imports torch

            tune_process()
        _run(args, systems, output_format, journal, out)


def _run(
    args: argparse.Namespace,
    systems: Sequence[Options],
    output_format: str,
    journal: Journal,
    out: TextIO,
) -> None:
    """Write with each of `systems`, which differ only in their model."""
    from cdec.pipeline.generating import generate

    models, split = list(map(Models, systems)), None
    if args.data:
        from cdec.corpus.folder import Corpus
        from cdec.pipeline.splits import ScoredSplit

        split = ScoredSplit(Corpus(args.data), args.gen_subset, models[0].trained.codec)
    records = split.records if split else writing.open_input(args, systems[0], models[0])
    shard, table = _shard(records, output_format, args)
    shows_tokens = output_format not in ("text", *_TABLES) or out.isatty()
    results: Results
    results, *others = (
        generate(*system, journal, tokens=shows_tokens)
        for system in zip(tee(shard, len(systems)), systems, models, strict=True)
    )
    results = outputs.log_progress(split.score(results) if split else results)
    ignored = common.read_options(args).ignore_fields + models[0].columns.ignore_fields
    is_table = output_format in _TABLES and models[0].columns.products and args.group_by != ""
    shop = (
        shop_of(tuple(records.headings)) if is_table and isinstance(records, RecordStream) else None
    )
    ignored += models[0].columns.private
    _write(out, [results, *others], shop or table, output_format, ignored, args)
    if split and (scores := split.scores()):
        line = f"Generate {args.gen_subset} with beam={systems[0].beam}: {scores}"
        print(line, file=out if output_format == "fairseq" or args.quiet else sys.stderr)


def _shard(
    records: Iterable[Record], output_format: str, args: argparse.Namespace
) -> tuple[Iterable[Record], Table]:
    """Return this run's share of the records, and a table that sees the columns of them all."""
    is_for_spreadsheet = isinstance(records, RecordStream) and records.is_from_spreadsheet
    table = Table(args.faithful, has_fixed_columns(records, args.input), is_for_spreadsheet)
    records = table.watch(records) if output_format in _TABLES else records
    return islice(records, args.shard_id, None, args.num_shards), table


def _write(
    out: TextIO,
    systems: list[Results],
    table: Table | Shop,
    output_format: str,
    ignored: Sequence[str],
    args: argparse.Namespace,
) -> None:
    if args.faithful:
        systems[0] = outputs.log_statuses(
            systems[0], each=output_format == "text" or isinstance(table, Shop)
        )
    if args.only_checked:
        systems[0] = (result for result in systems[0] if result[1].status == CHECKED)
    if output_format == "html":
        title = args.input or f"{args.data} {args.gen_subset}"
        rows = (
            (row[0][0], [text.to_json() for _, text in row]) for row in zip(*systems, strict=True)
        )
        names, threshold = args.path or ["cdec"], args.threshold or 0
        write_page(out, rows, names, title=title, threshold=threshold, ignored=ignored)
    elif args.quiet and args.data:
        deque(systems[0], maxlen=0)  # only the scores are wanted
    elif output_format == "fairseq":
        outputs.write_fairseq(out, systems[0], args.shard_id, args.num_shards)
    elif isinstance(table, Shop) and output_format == "csv":
        write_csv(out, shop_rows(systems[0], table), guard=shop_cell)
    elif isinstance(table, Shop):
        write_table(out, shop_rows(systems[0], table), output_format, for_excel=False)
    elif output_format in _TABLES:
        marked = table.is_for_spreadsheet and common.is_file(args.output)
        write_table(out, table.rows(systems[0]), output_format, marked)
    else:
        outputs.FORMATS[output_format](out, systems[0])


def _check_usage(args: argparse.Namespace, output_format: str) -> None:
    if (args.data is None) == (args.input is None):
        raise CdecError("give either a binarised folder or --input")
    if not 0 <= args.shard_id < args.num_shards:
        raise CdecError(f"--shard-id is {args.shard_id}; it must be from 0 to --num-shards - 1")
    if (args.nbest or 1) > 1 and output_format not in (*_JSON, "fairseq"):
        raise CdecError(f"{output_format} output has one text a record; for --nbest, use jsonl")
    if args.verifier and not args.faithful:
        raise CdecError("--verifier checks the texts of --faithful; give that too")
    if len(args.path) > 1 and output_format != "html":
        raise CdecError("several models stand side by side only in html; give one --path")
    if args.only_checked and not (args.faithful and output_format in (*_TABLES, *_JSON)):
        raise CdecError(
            "--only-checked needs --faithful, and xlsx, csv or jsonl to tell the rows apart"
        )
    if args.data and not args.path:
        raise CdecError("a binarised folder needs the --path of a model trained on it")
    if args.user_dir and not args.path:
        raise CdecError("--user-dir is for a trained model's search; leave it out, or give --path")
