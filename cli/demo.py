"""cdec-demo: the baseline, the confident model and `--faithful` on a corpus with planted claims."""

import argparse
import tempfile
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from statistics import fmean
from typing import Any

from . import common

_EXAMPLES_SHOWN = 6


def main(argv: Sequence[str] | None = None) -> int:
    parser = common.Parser(
        "cdec-demo",
        "Train three small models on fictional biographies whose texts make unsupported claims,\n"
        "and count the claims that each repeats. Nothing is downloaded.",
    )
    parser.add_argument("--dir", type=Path, help="keep the corpus, models and outputs here")
    parser.add_argument("--records", type=common.positive, default=2000, help="to train on (2000)")
    parser.add_argument("--updates", type=common.positive, default=700, help="of each model (700)")
    parser.add_argument("--seed", type=int, default=1)
    return common.run(parser, _demo, argv)


def _demo(args: argparse.Namespace) -> None:
    from cdec.experiments.demo import run_demo

    with nullcontext(args.dir) if args.dir else tempfile.TemporaryDirectory() as folder:
        result = run_demo(Path(folder), records=args.records, updates=args.updates, seed=args.seed)
    _print(result["tables"], result["systems"])


def _print(tables: list[dict[str, str]], systems: dict[str, dict[str, Any]]) -> None:
    for i, table in enumerate(tables[:_EXAMPLES_SHOWN]):
        print("\nrecord    ", " | ".join(f"{name}: {value}" for name, value in table.items()))
        for name, system in systems.items():
            claims = system["claims"][i]
            mark = f"   <- unsupported: {', '.join(claims)}" if claims else ""
            print(f"{name:10} {system['texts'][i]}{mark}")
    print(f"\nOn {len(tables)} unseen records:")
    print(f"{'':10} {'texts with an unsupported claim':>32} {'facts stated':>14}")
    for name, system in systems.items():
        unfaithful = fmean(map(bool, system["claims"]))
        print(f"{name:10} {unfaithful:>32.1%} {system['facts_stated']:>14.1%}")
    checked = systems["faithful"]["checked"]
    print(f"\n--faithful marked {checked} of its texts as checked. On your own records:")
    print("  cdec-train DATA --save-dir DIR")
    print("  cdec-generate --path DIR/model --input FILE --threshold 0.125")
