"""cdec-audit: judge texts against their records, word by word, with no reference."""

import argparse
import logging
from collections import deque
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cdec.errors import CdecError

from . import common, resuming, writing

logger = logging.getLogger("cdec")

_FORMATS = ("text", "jsonl", "json", "html")
_EXAMPLES = """examples:
  cdec-audit --input products.csv --hyp descriptions.txt --fail-under 0.8
  cdec-audit --input sales.csv --hyp summary.txt --whole-table
  cdec-audit --input wikibio/train --summary --clean train.clean.jsonl"""


def main(argv: Sequence[str] | None = None) -> int:
    parser = common.Parser("cdec-audit", "Show which words their record supports.", _EXAMPLES)
    add = parser.add_argument
    add("--input", metavar="P", required=True, help="the records")
    many: dict[str, Any] = {"nargs": "+", "action": "extend", "metavar": "FILE"}
    add("--hyp", **many, help="texts, one line a record or cdec's jsonl (default: the input's own)")
    add("--whole-table", action="store_true", help="judge each text against all the rows")
    add("--output-format", choices=_FORMATS, help="default: what the suffix of --output names")
    add(
        "--fail-under",
        type=common.probability,
        metavar="X",
        help="exit 1 if a text is under X or unjudged",
    )
    add("--summary", action="store_true", help="print divergence by field in place of the texts")
    add(
        "--clean",
        type=Path,
        metavar="FILE",
        help="write the pairs as jsonl, corrected or cut to what is supported",
    )
    common.add_output_arguments(parser)
    resuming.add_resume_argument(parser)
    add = parser.add_argument_group("evidence").add_argument
    common.add_verifier_argument(add)
    add("--wording", type=Path, metavar="FILE", help="a wording file that explains the table")
    add("--trainpref", metavar="P", help="a corpus, to help where only values are matched")
    writing.add_endpoint_arguments(add)
    common.add_cpu_argument(add)
    common.add_input_arguments(parser)
    return common.run(parser, _audit, argv)


def _audit(args: argparse.Namespace) -> int:
    from cdec.options import Options
    from cdec.pipeline.auditing import open_audit
    from cdec.report import audit as report
    from cdec.review.page import write_page
    from cdec.verify.verifier import SUPPORTED

    args.output_format = args.output_format or common.format_of(args.output, _FORMATS)
    _check_usage(args)
    reading = common.read_options(args)
    paths = [args.output, args.clean] if args.clean else [args.output]
    with resuming.open_outputs(args, paths) as (journal, [out, *copy]):
        judge = None
        if args.endpoint:
            from cdec.verify.endpoint import EndpointVerifier

            cap = args.max_requests or Options.max_requests
            judge = EndpointVerifier(args.endpoint, args.endpoint_model, cap)
            journal.keep("usage", judge.client.usage)
        audit = open_audit(
            args.input,
            reading,
            args.hyp or (),
            journal,
            verifier=judge or args.verifier,
            whole_table=args.whole_table,
            trainpref=args.trainpref,
            is_training_set=bool(args.summary or args.clean),
            device=args.device,
            fail_under=args.fail_under,
            wording=args.wording,
        )
        logger.info("evidence: %s", ", ".join(audit.verifier.evidence))
        rows = audit.rows_with_cleaned_copy(*copy) if copy else audit.rows()
        if args.summary:
            deque(rows, maxlen=0)  # only the totals are wanted
            report.write_summary(out, audit.summary(), args.output_format)
        elif args.output_format == "html":
            if not args.hyp:  # a record's own texts are no rivals, so each gets a row
                rows = ((record, [verdict]) for record, verdicts in rows for verdict in verdicts)
            lines = ((record, [v.to_json() for v in verdicts]) for record, verdicts in rows)
            title = f"Audit of {args.input}"
            names, ignored = args.hyp or ["text"], reading.ignore_fields
            write_page(out, lines, names, title=title, threshold=SUPPORTED, ignored=ignored)
        else:
            report.write_lines(out, rows, args.hyp or (), args.output_format)
    if judge:
        judge.client.log_usage()
    logger.info(
        "%d of %d texts have unsupported words; mean faithfulness %.2f",
        *(audit.totals.divergent, audit.totals.texts, audit.totals.totals()["faithfulness"]),
    )
    if unverified := audit.totals.unverified:
        logger.info("%d more need review, for a claim that is unverified", unverified)
    for caveat, count in audit.caveats.items():
        logger.warning("for %d of %d texts, %s", count, audit.totals.texts, caveat)
    for verdict in audit.failing:
        logger.info("%s", report.failure(verdict))
    if audit.failing:
        worst = min(audit.failing, key=lambda verdict: verdict.faithfulness)
        logger.info(
            "failed: %d under %g or unjudged; the lowest is id %r, at %.2f",
            *(len(audit.failing), args.fail_under, worst.id, worst.faithfulness),
        )
    return 1 if audit.failing else 0


def _check_usage(args: argparse.Namespace) -> None:
    common.format_of(args.clean, ["jsonl"])  # refuses a name that promises another
    if args.summary and args.output_format == "html":
        raise CdecError("--summary has no page; give --output-format text or jsonl")
    if len(args.hyp or ()) > 1 and (args.summary or args.clean):
        raise CdecError("--summary and --clean take one system; give one --hyp")
    if len(args.hyp or ()) > 1 and args.whole_table:
        raise CdecError("--whole-table takes one file of texts; give one --hyp")
    if args.endpoint and (args.verifier or args.trainpref):
        raise CdecError("--endpoint is the verifier; leave out --verifier and --trainpref")
    if not args.endpoint and (args.endpoint_model or args.max_requests):
        raise CdecError("--endpoint-model and --max-requests need a server; give --endpoint")
    if [args.input, args.trainpref, *(args.hyp or ())].count("-") > 1:
        raise CdecError("standard input can be read only once; give the others as files")
    if args.clean and args.clean.resolve() == (args.output or Path("-")).resolve():
        raise CdecError(f"{args.clean}: is where the audit goes; give --clean a file of its own")
