"""Train with default flags on a real corpus, and score its test set.

`python -m benchmarks.quality CORPUS FOLDER [--seed N]`. Models and outputs stay in FOLDER, to
be read; a model that is already there is not trained again.
"""

import argparse
import json
import os
import time
from pathlib import Path

from benchmarks import harness
from benchmarks.harness import DATA

PLAIN, CONFIDENT = "pointer_generator", "confident_pointer_generator"
CORPORA = {
    "wikibio": (["train", "valid", "test"], [PLAIN, CONFIDENT]),
    "e2e": (["trainset.csv", "devset.csv", "testset_w_refs.csv"], [PLAIN]),
    "webnlg": (["train", "dev", "test"], [PLAIN]),
}


def train(data: Path, arch: str, seed: int, save: Path) -> dict[str, object]:
    timing = save / "timing.json"
    if not timing.exists():
        started = time.perf_counter()
        harness.output("cdec-train", data, "--arch", arch, "--save-dir", save, "--seed", seed)
        threads = int(os.environ.get("OMP_NUM_THREADS", os.cpu_count() or 1))
        timing.write_text(
            json.dumps({"minutes": (time.perf_counter() - started) / 60, "threads": threads})
        )
    return dict(json.loads(timing.read_text()))


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("corpus", choices=CORPORA)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    names, archs = CORPORA[args.corpus]
    splits = [DATA / args.corpus / name for name in names]
    data = args.folder / "data"
    if not data.exists():
        flags = ["--trainpref", splits[0], "--validpref", splits[1], "--testpref", splits[2]]
        harness.output("cdec-preprocess", *flags, "--destdir", data)

    outputs, training = {}, {}
    for arch in archs:
        save = args.folder / f"{arch}-{args.seed}"
        training[arch] = train(data, arch, args.seed, save)
        for threshold in [0, 0.125] if arch == CONFIDENT else [0]:
            outputs[f"{arch} --threshold {threshold}"] = path = save / f"test-{threshold}.txt"
            flags = ["--path", save / "model", "--threshold", threshold, "--output-format", "text"]
            path.write_text(harness.output("cdec-generate", data, *flags), encoding="utf-8")
    scores = harness.output(
        "cdec-score", "--input", splits[2], "--json", "--hyp", *outputs.values()
    )
    result = json.loads(scores)
    for system, name in zip(result["systems"], outputs, strict=True):
        system["name"] = name
    harness.record(f"quality-{args.corpus}-{args.seed}", result | {"training": training})


if __name__ == "__main__":
    main()
