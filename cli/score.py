"""cdec-score: BLEU, PARENT and the reference-free columns, for one or several systems."""

import argparse
import json
import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from cdec.errors import CdecError
from cdec.records import Record, read_records

from . import common

logger = logging.getLogger("cdec")


def main(argv: Sequence[str] | None = None) -> int:
    parser = common.Parser(
        "cdec-score", "Score outputs; later systems are tested against the first."
    )
    add = parser.add_argument
    add("--input", metavar="P", help="the records, with their references if any")
    many: dict[str, Any] = {"nargs": "+", "action": "extend", "metavar": "FILE"}
    add("--ref", **many, help="references, one line a record; PARENT also needs --input")
    add("--hyp", **many, required=True, help="outputs: one line a record, or cdec's jsonl")
    add("--json", action="store_true")
    add("--cased", action="store_true", help="keep capitals")
    common.add_lang_argument(add)
    add(
        "--lambda", dest="weight", type=_weight, default=0.5, metavar="λ|heuristic", help="PARENT's"
    )
    add("--bootstrap", type=common.positive, default=1000, metavar="N", help="resamples (1000)")
    common.add_entailment_argument(add)
    common.add_input_arguments(parser)
    return common.run(parser, _score, argv)


def _weight(text: str) -> float | None:
    return None if text == "heuristic" else common.probability(text)


def _score(args: argparse.Namespace) -> None:
    from cdec.metrics.hypotheses import read_outputs
    from cdec.report.audit import support_table
    from cdec.report.scores import score_table

    if args.entailment is not None and not args.input:
        raise CdecError("--entailment compares texts with their records; give --input")
    records, name, tokenised = _records(args)
    systems = [[o["text"] for o in read_outputs(path, records, name)] for path in args.hyp]
    referenced = any(record.references for record in records)
    if referenced:
        result = _against_references(args, records, systems, tokenised)
    elif args.input and records:
        logger.warning("%s has no references, so no BLEU or PARENT; see --ref, --text-field", name)
        rows = [
            {"name": path, "bleu": None, "parent": None, "length": _length(texts, args.lang)}
            for path, texts in zip(args.hyp, systems, strict=True)
        ]
        result = {"systems": rows, "records": len(records), "signatures": {}}
    else:
        raise CdecError(f"{name}: has no references; give --ref, or name them with --text-field")
    tables = [score_table(result)] if referenced else []
    if args.input:
        _add_support(args, records, systems, result)
        tables.append(support_table(result))
    print(json.dumps(result, indent=2) if args.json else "\n\n".join(tables))


def _length(texts: list[str], lang: str) -> float:
    from cdec.text.words import Tokeniser

    return sum(len(Tokeniser(lang=lang).split(text)) for text in texts) / len(texts)


def _add_support(
    args: argparse.Namespace,
    records: list[Record],
    systems: list[list[str]],
    result: dict[str, Any],
) -> None:
    """The columns that need no reference."""
    from cdec.verify import Auditor
    from cdec.verify.divergence import Divergence
    from cdec.verify.entailment import DEFAULT_MODEL, Entailment, load_judge

    model = None if args.entailment is None else args.entailment or DEFAULT_MODEL
    auditor = Auditor(Entailment(load_judge(model))) if model else Auditor()
    for row, texts in zip(result["systems"], systems, strict=True):
        totals = Divergence()
        verdicts = auditor.audit_all(zip(records, texts, strict=True))
        for record, verdict in zip(records, verdicts, strict=True):
            totals.add(record, verdict)
        row |= totals.totals()
    result["evidence"] = list(auditor.evidence)


def _against_references(
    args: argparse.Namespace, records: list[Record], systems: list[list[str]], tokenised: bool
) -> dict[str, Any]:
    from cdec.metrics.normaliser import Normaliser
    from cdec.metrics.scoring import Scorer, compare, scorable

    scored, tokenised = scorable(records, tokenised)
    scorers = [Scorer(Normaliser(tokenised, args.cased, args.lang), args.weight) for _ in systems]
    for scorer, texts in zip(scorers, systems, strict=True):
        for i in scored:
            scorer.add(records[i], texts[i])
    scores = compare([scorer.statistics() for scorer in scorers], args.bootstrap)
    rows = [{"name": path} | row for path, row in zip(args.hyp, scores, strict=True)]
    signatures = scorers[0].signatures()
    if not args.input:  # PARENT has no meaning without the records
        del signatures["parent"]
        for row in rows:
            row["parent"] = None
            row["interval"], row["p"] = ({"bleu": row[key]["bleu"]} for key in ("interval", "p"))
    return {"systems": rows, "records": len(scored), "signatures": signatures}


def _records(args: argparse.Namespace) -> tuple[list[Record], str, bool]:
    """The records with their references, what to call them, and if their format is tokenised."""
    from cdec.metrics.hypotheses import read_lines

    if not args.input and not args.ref:
        raise CdecError("nothing to score against; give --input or --ref")
    name, files = args.input or args.ref[0], [read_lines(path) for path in args.ref or ()]
    if args.input:
        stream = read_records(args.input, common.read_options(args))
        records, tokenised = list(stream), bool(stream.tokenised)
    else:
        records, tokenised = [Record(i, ()) for i in range(len(files[0]))], False
    for path, lines in zip(args.ref or (), files, strict=True):
        if len(lines) != len(records):
            raise CdecError(
                f"{path}: has {len(lines)} lines, but {name} has {len(records)} records; "
                "give one line a record, blank where it has no reference"
            )
    if files:
        records = [
            replace(record, references=tuple(filter(str.strip, texts)))
            for record, *texts in zip(records, *files, strict=True)
        ]
    return records, name, tokenised
