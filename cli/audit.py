"""cdec-audit: judge texts against their records, word by word, with no reference."""

import argparse
import atexit
import gc
import json
import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain, islice, tee
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from cdec.errors import CdecError
from cdec.records import ReadOptions, Record, normalise_name, read_records, record_to_line

from . import common

if TYPE_CHECKING:
    from cdec.verify import Auditor, Verdict
    from cdec.verify.rules.cooccurrence import Corpus

    Row = tuple[Record, list[Verdict]]

logger = logging.getLogger("cdec")

_EXAMPLES = """examples:
  cdec-audit --input products.csv --hyp descriptions.txt --fail-under 0.8
  cdec-audit --input wikibio/train --summary --clean train.clean.jsonl"""


def main(argv: Sequence[str] | None = None) -> int:
    parser = common.Parser("cdec-audit", "Show which words their record supports.", _EXAMPLES)
    add = parser.add_argument
    add("--input", metavar="P", required=True, help="the records")
    many: dict[str, Any] = {"nargs": "+", "action": "extend", "metavar": "FILE"}
    add("--hyp", **many, help="texts, one line a record or cdec's jsonl (default: the input's own)")
    add("--output-format", choices=("text", "jsonl", "html"), default="text")
    add("--fail-under", type=common.probability, metavar="X", help="exit 1 if any text is under X")
    add("--summary", action="store_true", help="print divergence by field in place of the texts")
    add(
        "--clean",
        type=Path,
        metavar="FILE",
        help="write the pairs as jsonl, less what is unsupported",
    )
    common.add_output_arguments(parser)
    add = parser.add_argument_group("evidence, beside matching").add_argument
    add("--trainpref", metavar="P", help="learn from this corpus which words go with which values")
    add("--phrases", type=Path, metavar="DIR", help="use this record table from cdec-phrases train")
    add("--path", metavar="DIR/model", help="use this trained model's confidence")
    common.add_entailment_argument(add)
    common.add_input_arguments(parser)
    return common.run(parser, _audit, argv)


def _audit(args: argparse.Namespace) -> int:
    from cdec.verify.divergence import Divergence

    _check_usage(args)
    # The audit makes many small objects and no cycles; looking for some costs a fifth of its time.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    totals = Divergence()
    failing: list[Verdict] = []
    with ExitStack() as stack:
        out = stack.enter_context(common.open_output(args.output, args.overwrite))
        copy = args.clean and stack.enter_context(common.open_output(args.clean, args.overwrite))
        auditor, texts = _prepare(args)
        logger.info("evidence: %s", ", ".join(auditor.evidence))

        def tallied(rows: Iterable["Row"]) -> Iterator["Row"]:
            for record, verdicts in rows:
                for verdict in verdicts:
                    totals.add(record, verdict)
                    if verdict.faithfulness < (args.fail_under or 0):
                        failing.append(verdict)
                yield record, verdicts

        rows = tallied(_rows(auditor, texts))
        _write(args, out, _cleaning(auditor, rows, copy) if copy else rows)
        if args.summary:
            _write_summary(args, out, totals.report() | {"evidence": list(auditor.evidence)})
    mean = totals.totals()["faithfulness"]
    logger.info(
        "%d of %d texts have unsupported words; mean faithfulness %.2f",
        *(totals.divergent, totals.texts, mean),
    )
    if failing:
        worst = min(failing, key=lambda verdict: verdict.faithfulness)
        logger.info(
            "failed: %d under %g; the lowest is id %r, at %.2f",
            *(len(failing), args.fail_under, worst.id, worst.faithfulness),
        )
    return 1 if failing else 0


def _check_usage(args: argparse.Namespace) -> None:
    if args.summary and args.output_format == "html":
        raise CdecError("--summary has no page; give --output-format text or jsonl")
    if len(args.hyp or ()) > 1 and (args.summary or args.clean):
        raise CdecError("--summary and --clean take one system; give one --hyp")
    if [args.input, args.trainpref, *(args.hyp or ())].count("-") > 1:
        raise CdecError("standard input can be read only once; give the others as files")
    if args.clean and str(args.clean) == str(args.output or "-"):
        raise CdecError(f"{args.clean}: is where the audit goes; give --clean a file of its own")


def _prepare(args: argparse.Namespace) -> tuple["Auditor", Iterable[tuple[Record, Sequence[str]]]]:
    """The auditor, and each record with its texts."""
    from cdec.metrics.hypotheses import read_outputs
    from cdec.phrases.folder import load_record_table
    from cdec.verify import Auditor, Evidence
    from cdec.verify.confidence import Confidence
    from cdec.verify.entailment import DEFAULT_MODEL, Entailment, load_judge
    from cdec.verify.rules.cooccurrence import MOST_TEXTS, Corpus
    from cdec.verify.rules.phrases import Phrases

    table = load_record_table(args.phrases) if args.phrases else None
    model = None
    if args.path:
        from cdec.api import load

        model = load(args.path)
    options, remembered = common.read_options(args), model._trained.reader if model else None
    records: Iterable[Record]
    sources: list[Evidence] = []
    if args.trainpref:
        corpus, records = _read_both(args, options, remembered or ReadOptions())
        sources.append(corpus)
    else:
        records = read_records(args.input, options, remembered=remembered)
    if (
        not sources and (args.summary or args.clean) and not args.hyp
    ):  # a training set is its own corpus
        head = list(islice(records, MOST_TEXTS))
        sources.append(Corpus(head))
        records = chain(head, records)
    texts: Iterable[tuple[Record, Sequence[str]]]
    if args.hyp:
        records = list(records)
        systems = [read_outputs(path, records, args.input) for path in args.hyp]
        texts = [(r, [o["text"] for o in row]) for r, *row in zip(records, *systems, strict=True)]
    else:
        texts = _own_texts(records)
    texts = iter(texts)
    first = next(texts, None)  # before anything is written, or a model downloaded
    if first is None:
        raise CdecError(f"{args.input}: has no texts; give --hyp, or name them with --text-field")
    if table:
        sources.append(Phrases(table))
    if model:
        sources.append(Confidence(model._force))
    if args.entailment is not None:
        sources.append(Entailment(load_judge(args.entailment or DEFAULT_MODEL)))
    return Auditor(*sources), chain([first], texts)


def _read_both(
    args: argparse.Namespace, options: ReadOptions, remembered: ReadOptions
) -> tuple["Corpus", Iterable[Record]]:
    """The corpus and the input. A column that a flag names need be in only one of them."""
    from cdec.records.roles import TEXT_NAMES
    from cdec.verify.rules.cooccurrence import Corpus

    # Remembered columns may be absent; named ones may not.
    optional = replace(
        remembered,
        text_field=options.text_field or remembered.text_field,
        id_field=options.id_field or remembered.id_field,
        ignore_fields=options.ignore_fields + remembered.ignore_fields,
    )
    unnamed = replace(options, text_field=None, id_field=None, ignore_fields=())
    stream = read_records(args.trainpref, unnamed, need_text=True, remembered=optional)
    corpus = Corpus(stream)
    if not corpus.records:
        raise CdecError(f"{args.trainpref}: has no texts to learn from; give --text-field")
    seen = stream._reading.roles.seen

    def missing(name: str | None) -> str | None:
        return name if name and normalise_name(name) not in seen else None

    required = replace(
        options,
        text_field=missing(options.text_field),
        id_field=missing(options.id_field),
        ignore_fields=tuple(filter(missing, options.ignore_fields)),
    )
    optional = replace(
        remembered,
        text_field=remembered.text_field if required.text_field else optional.text_field,
        id_field=remembered.id_field if required.id_field else optional.id_field,
        ignore_fields=tuple(set(optional.ignore_fields) - set(required.ignore_fields)),
    )
    renamed = bool(options.text_field) and not required.text_field
    records = read_records(
        args.input, required, need_text=renamed and not args.hyp, remembered=optional
    )
    if not (renamed and args.hyp):
        return corpus, records
    # The input's own text, under another name, must not vouch for the texts under audit.
    texts = set(TEXT_NAMES).difference(seen)
    return corpus, (
        r if r.triples else r.with_facts([f for f in r.facts if f.name not in texts])
        for r in records
    )


def _own_texts(records: Iterable[Record]) -> Iterator[tuple[Record, Sequence[str]]]:
    """A record with no text is audited as empty, unless no record has one."""
    records = iter(records)
    head = []
    for record in records:
        head.append(record)
        if record.references:
            yield from ((r, r.references or ("",)) for r in chain(head, records))


def _rows(auditor: "Auditor", texts: Iterable[tuple[Record, Sequence[str]]]) -> Iterator["Row"]:
    ahead, behind = tee(texts)
    verdicts = auditor.audit_all((record, text) for record, own in ahead for text in own)
    for record, own in behind:
        yield record, list(islice(verdicts, len(own)))


def _cleaning(auditor: "Auditor", rows: Iterable["Row"], out: TextIO) -> Iterator["Row"]:
    from cdec.faithful.cleaning import cleaned

    whole = kept = total = 0
    for record, verdicts in rows:
        copy = cleaned(auditor, record, verdicts)
        if copy.references:
            out.write(record_to_line(copy).decode())
        whole += sum(verdict.text in copy.references for verdict in verdicts)
        kept += len(copy.references)
        total += len(verdicts)
        yield record, verdicts
    logger.info(
        "cleaned copy: %d texts whole, %d shortened, %d dropped", whole, kept - whole, total - kept
    )


def _write(args: argparse.Namespace, out: TextIO, rows: Iterable["Row"]) -> None:
    from cdec.report.audit import audit_text
    from cdec.report.page import write_page
    from cdec.report.terminal import wants_colour
    from cdec.verify.rules.annotated import SUPPORTED

    systems = args.hyp or ["text"]
    if args.output_format == "html":
        lines = ((record, [verdict.to_json() for verdict in verdicts]) for record, verdicts in rows)
        if not args.hyp:  # a row for each of a record's own texts
            lines = ((record, [line]) for record, own in lines for line in own)
        write_page(out, lines, systems, title=f"Audit of {args.input}", threshold=SUPPORTED)
        return
    colour = wants_colour(out)
    for _, verdicts in rows:
        for number, verdict in enumerate(() if args.summary else verdicts):
            line = verdict.to_json() | ({"system": systems[number]} if len(systems) > 1 else {})
            jsonl = args.output_format == "jsonl"
            out.write(
                (json.dumps(line, ensure_ascii=False) if jsonl else audit_text(line, colour)) + "\n"
            )


def _write_summary(args: argparse.Namespace, out: TextIO, report: dict[str, Any]) -> None:
    from cdec.report.audit import divergence_text

    jsonl = args.output_format == "jsonl"
    print(json.dumps(report, ensure_ascii=False) if jsonl else divergence_text(report), file=out)
