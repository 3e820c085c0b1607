"""cdec-generate: text for each record, from a binarised split or from any input."""

import argparse
import logging
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields
from itertools import islice, tee
from typing import TYPE_CHECKING, TextIO

from cdec.errors import CdecError
from cdec.records import Record, read_records
from cdec.report.terminal import printable
from cdec.results import Generation
from cdec.search.settings import Settings

from . import common

if TYPE_CHECKING:
    from cdec.api import Generator
    from cdec.metrics.scoring import Scorer

logger = logging.getLogger("cdec")
Results = Iterable[tuple[Record, Generation]]


def main(argv: Sequence[str] | None = None) -> int:
    parser = common.Parser("cdec-generate", "Write a text for each record, in input order.")
    add, positive = parser.add_argument, common.positive
    add("data", nargs="?", help="a binarised folder; or give --input")
    add(
        "--path",
        required=True,
        action="append",
        metavar="MODEL",
        help="DIR/model, or a checkpoint; html takes several",
    )
    add("--input", metavar="P", help="a file, a folder, a prefix, or - for standard input")
    add("--gen-subset", default="test", metavar="SPLIT", help="of the binarised folder (test)")
    add("--output-format", choices=["text", "jsonl", "csv", "html", "fairseq"])
    common.add_output_arguments(parser)
    add("--quiet", action="store_true", help="print only the scores of a binarised split")

    add = parser.add_argument_group("decoding").add_argument
    add("--faithful", action="store_true", help="write only what the record backs, and check it")
    add("--phrases", metavar="DIR", help="a record table, as more evidence for --faithful")
    add("--threshold", type=float, metavar="C", help="delete words with less confidence (0)")
    add("--beam", type=int, metavar="N", help=f"({Settings.beam})")
    add("--nbest", type=int, metavar="N", help="hypotheses to show, in jsonl and fairseq forms")
    add("--lenpen", type=float, metavar="X", help="higher is longer (the model's own)")
    add("--min-len", type=int, metavar="N", help="(the model's own)")
    add("--max-len-a", type=float, metavar="A", help="at most A × the record's length + B words")
    add("--max-len-b", type=int, metavar="B", help="default: the longest training text")
    add("--no-repeat-ngram-size", type=int, metavar="N", help="never write N words in a row twice")
    add("--allow-doubles", action="store_true", help="a word may follow itself, unlike the record")
    add("--no-calibration", dest="calibrated", action="store_false", help="Eq. 8, not Eq. 10")

    add = parser.add_argument_group("speed").add_argument
    add("--batch-size", type=int, metavar="N", help=f"({Settings.batch_size})")
    add("--buffer-size", type=positive, metavar="N", help="records to read before answering")
    add("--num-shards", type=positive, default=1, metavar="N")
    add("--shard-id", type=int, default=0, metavar="I", help="take records I, I + N, I + 2N …")
    add("--cpu", action="store_true", help="leave the GPU alone")
    for name in ("fp16", "bf16"):
        add(f"--{name}", dest="precision", action="store_const", const=name, default="fp32")
    common.add_input_arguments(parser)
    return common.run(parser, _generate, argv)


def _generate(args: argparse.Namespace) -> None:
    if (args.data is None) == (args.input is None):
        raise CdecError("give either a binarised folder or --input")
    if not 0 <= args.shard_id < args.num_shards:
        raise CdecError(f"--shard-id is {args.shard_id}; it must be from 0 to --num-shards - 1")
    given = {field.name: getattr(args, field.name) for field in fields(Settings)}
    settings = Settings(**{name: value for name, value in given.items() if value is not None})
    form = args.output_format or ("fairseq" if args.data else "text")
    if settings.nbest > 1 and form not in ("jsonl", "fairseq"):
        raise CdecError(f"{form} output has one text a record; for --nbest, use jsonl")
    if args.phrases and not args.faithful:
        raise CdecError("--phrases is evidence for --faithful; give that too")
    if len(args.path) > 1 and form != "html":
        raise CdecError("several models stand side by side only in html; give one --path")

    from cdec.api import load
    from cdec.tuning import tune_process

    tune_process()
    with common.open_output(args.output, args.overwrite) as out:
        device = "cpu" if args.cpu else None
        generator, *others = (
            load(path, device=device, precision=args.precision, phrases=args.phrases)
            for path in args.path
        )
        records, scorer = _records(args, generator)
        buffer = args.buffer_size or (1 if args.input == "-" and sys.stdin.isatty() else None)
        shard, *copies = tee(islice(records, args.shard_id, None, args.num_shards), len(args.path))
        results = _scored(generator._run(shard, settings, buffer), scorer)
        if settings.faithful:
            results = _with_statuses(results, each=form == "text")
        if form == "html":
            beside = [
                other._run(copy, settings) for other, copy in zip(others, copies, strict=True)
            ]
            _write_page(out, [results, *beside], args, settings.threshold)
        else:
            _write(out, results, "quiet" if args.quiet and scorer else form, args)
        if scorer and len(scorer.statistics()):
            from cdec.metrics.scoring import describe, summary

            scores = describe(summary(scorer.statistics()))
            line = f"Generate {args.gen_subset} with beam={settings.beam}: {scores}"
            print(line, file=out if form == "fairseq" or args.quiet else sys.stderr)


def _records(
    args: argparse.Namespace, generator: "Generator"
) -> tuple[Iterable[Record], "Scorer | None"]:
    trained = generator._trained
    if args.input is not None:
        return read_records(args.input, common.read_options(args), remembered=trained.reader), None

    from cdec.corpus.folder import Corpus
    from cdec.metrics.normaliser import Normaliser
    from cdec.metrics.scoring import Scorer

    corpus = Corpus(args.data)
    if corpus.codec.fingerprint() != trained.codec.fingerprint():
        raise CdecError(
            f"{args.path[0]}: was trained on data whose vocabulary does not match {args.data}; "
            f"give its own data, or --input {corpus.path / args.gen_subset}.jsonl"
        )
    return corpus.split(args.gen_subset), Scorer(Normaliser.like(trained.codec.tokeniser))


def _scored(results: Results, scorer: "Scorer | None") -> Iterator[tuple[Record, Generation]]:
    for count, (record, generation) in enumerate(results, 1):
        if scorer and record.references:
            scorer.add(record, generation.text)
        if count % 10_000 == 0:
            logger.info("%d records done", count)
        yield record, generation


def _with_statuses(results: Results, each: bool) -> Iterator[tuple[Record, Generation]]:
    """Plain text has no room for a status, so with `each` a doubt goes to the log."""
    total = checked = 0
    for total, (record, generation) in enumerate(results, 1):
        checked += generation.status == "checked"
        if each and generation.status != "checked":
            reason = printable(generation.reason or "")
            logger.warning("line %d (id %s) needs review: %s", total, record.id, reason)
        yield record, generation
    logger.info("%d of %d texts are checked; %d need review", checked, total, total - checked)


def _write(out: TextIO, results: Results, form: str, args: argparse.Namespace) -> None:
    from cdec.report import outputs

    if form == "quiet":
        for _ in results:
            pass
    elif form == "fairseq":
        outputs.write_fairseq(out, results, args.shard_id, args.num_shards)
    else:
        writers = {"text": outputs.write_text, "jsonl": outputs.write_jsonl}
        writers.get(form, outputs.write_csv)(out, results)


def _write_page(
    out: TextIO, systems: list[Results], args: argparse.Namespace, threshold: float
) -> None:
    from cdec.report.outputs import as_line
    from cdec.report.page import write_page

    rows = (
        (row[0][0], [as_line(generation) for _, generation in row])
        for row in zip(*systems, strict=True)
    )
    title = args.input or f"{args.data} {args.gen_subset}"
    write_page(out, rows, args.path, title=title, threshold=threshold)
