"""cdec-sweep: what each threshold gains in precision and costs in recall."""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path

from cdec.files import refuse_existing

from . import common

_THRESHOLDS = (0.0, 0.025, 0.05, 0.1, 0.125, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5)


def main(argv: Sequence[str] | None = None) -> int:
    parser = common.Parser("cdec-sweep", "Score one run of cdec-generate at many thresholds.")
    add = parser.add_argument
    add("--input", required=True, metavar="P", help="the records, with their references")
    add("--hyp", required=True, metavar="FILE", help="from cdec-generate --output-format jsonl")
    add(
        "--thresholds",
        nargs="+",
        type=common.probability,
        default=_THRESHOLDS,
        metavar="T",
        help=f"default: {len(_THRESHOLDS)} from 0 to {_THRESHOLDS[-1]}",
    )
    add("--plot", type=_svg, metavar="FILE.svg", help="draw PARENT precision against recall")
    add("--overwrite", action="store_true", help="replace a plot that exists")
    common.add_lang_argument(add)
    add("--json", action="store_true")
    common.add_input_arguments(parser)
    return common.run(parser, _sweep, argv)


def _svg(name: str) -> Path:
    if not name.lower().endswith(".svg"):
        raise argparse.ArgumentTypeError(f"the plot is SVG, so {name!r} must end in .svg")
    return Path(name)


def _sweep(args: argparse.Namespace) -> None:
    from cdec.pipeline.scoring import read_evaluation_set, sweep_thresholds
    from cdec.report.tables import sweep_table

    if args.plot:
        refuse_existing(args.plot, args.overwrite)  # before the slow part
    options = common.read_options(args)
    data = read_evaluation_set(args.input, options, lang=args.lang, need_text=True)
    result = sweep_thresholds(data, args.hyp, args.thresholds)
    if args.plot:
        from cdec.report.plot import precision_recall_plot, to_svg

        with common.open_output(args.plot, args.overwrite) as out:
            out.write(to_svg(precision_recall_plot(result["thresholds"])))
    print(json.dumps(result, indent=2) if args.json else sweep_table(result))
