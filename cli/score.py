"""cdec-score: BLEU, PARENT and the reference-free columns, for one or several systems."""

import argparse
import json
from collections.abc import Sequence
from typing import Any

from . import common


def main(argv: Sequence[str] | None = None) -> int:
    parser = common.Parser(
        "cdec-score", "Score outputs; later systems are tested against the first."
    )
    add = parser.add_argument
    add("--input", metavar="P", help="the records, with their references if any")
    many: dict[str, Any] = {"nargs": "+", "action": "extend", "metavar": "FILE"}
    add("--ref", **many, help="references, one line a record; PARENT also needs --input")
    add("--hyp", **many, required=True, help="outputs: one line a record, or cdec-generate's file")
    add("--json", action="store_true")
    add("--cased", action="store_true", help="keep capitals")
    common.add_lang_argument(add)
    add(
        "--lambda",
        dest="parent_lambda",
        type=_parent_lambda,
        default=0.5,
        metavar="λ|heuristic",
        help="PARENT's",
    )
    add("--bootstrap", type=common.positive, default=1000, metavar="N", help="resamples (1000)")
    add(
        "--verifier",
        metavar="NAME|DIR",
        help="add the audit's columns, by learned, matching (values only) or a folder",
    )
    common.add_cpu_argument(add)
    common.add_input_arguments(parser)
    return common.run(parser, _score, argv)


def _parent_lambda(text: str) -> float | None:
    return None if text == "heuristic" else common.probability(text)


def _score(args: argparse.Namespace) -> None:
    from cdec.metrics.hypotheses import read_system
    from cdec.pipeline.scoring import read_evaluation_set, score
    from cdec.report.audit import support_table
    from cdec.report.tables import score_table

    options = common.read_options(args)
    data = read_evaluation_set(args.input, options, args.ref or (), lang=args.lang)
    result = score(
        data,
        [read_system(path, data.records, data.name) for path in args.hyp],
        cased=args.cased,
        parent_lambda=args.parent_lambda,
        resamples=args.bootstrap,
        verifier=args.verifier,
        device=args.device,
    )
    if args.json:
        print(json.dumps(result, indent=2))
        return
    tables = [score_table(result)] if data.referenced else []
    if "evidence" in result:
        tables.append(support_table(result))
    print(*tables, sep="\n\n")
