"""Is the attention score high on copied facts and low on function words?

`python -m benchmarks.attention DATA MODEL` reads the first validation references with a model.
"""

import argparse
from collections import defaultdict
from itertools import islice
from pathlib import Path
from statistics import fmean

from benchmarks import harness
from benchmarks.forced import force
from cdec.corpus.folder import Corpus
from cdec.store.folder import load_model
from cdec.verify.grammar import FUNCTION_WORDS


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    parser.add_argument("model", type=Path)
    args = parser.parse_args()
    records = list(islice(Corpus(args.data).split("valid"), 48))
    words = defaultdict(list)
    for tokens in force(load_model(args.model), records, [r.references[0] for r in records]):
        for token in tokens:
            if token.token in FUNCTION_WORDS["en"]:
                words["function words"].append(token)
            elif token.token.isalnum():
                words["in the record" if token.source else "not in the record"].append(token)
    figures = {
        kind: {"words": len(found)}
        | {name: fmean(getattr(t, name) for t in found) for name in ("attention", "confidence")}
        for kind, found in words.items()
    }
    harness.record("attention", figures)


if __name__ == "__main__":
    main()
