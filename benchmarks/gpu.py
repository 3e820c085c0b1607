"""`make gpu-check`: train and decode with every architecture in every precision, on a GPU.

Each model must write on the GPU what it writes on the CPU, and half precision must learn what
float32 learns. It needs no corpus. With `--cpu` it takes the same steps at a small size.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import torch

import cdec
from benchmarks import harness
from cdec.experiments.synthetic import write_biographies
from cdec.models.families import family_named
from cdec.models.pretrained.backbone import BackboneShape
from cdec.training_flags import ARCHITECTURES
from tests.pretrained import write_checkpoints

PRECISIONS = ("fp32", "bf16", "fp16")
Figures = dict[str, float]


class Size(NamedTuple):
    pairs: int
    width: int
    batch: int
    updates: int
    compared: int  # records that the CPU decodes too
    timed: int  # records decoded for the throughput


SIZES = {"cuda": Size(4000, 200, 64, 200, 200, 2000), "cpu": Size(100, 16, 4, 4, 4, 4)}


def train(folder: Path, arch: str, precision: str, args: argparse.Namespace) -> Figures:
    size = SIZES[args.device]
    flags = ["--arch", arch, "--save-dir", folder / arch / precision, "--batch-size", size.batch]
    flags += ["--max-update", size.updates, "--total-num-update", size.updates]
    flags += ["--warmup-updates", size.updates // 10 + 1, "--disable-validation"]
    flags += ["--log-interval", 1, "--log-format", "json"]
    # --amp is --fp16 under the name that a CPU accepts too.
    flags += {"fp32": [], "bf16": ["--bf16"], "fp16": ["--amp"]}[precision]
    if args.device == "cpu":
        flags.append("--cpu")
    if arch.startswith("confident_"):  # so that a run this short trains both ways
        flags += ["--variational-after", size.updates // 2]
    if arch == "seq2seq":  # confident_seq2seq chooses by the corpus, and here trains both sides
        flags += ["--tune", "decoder"]
    if not (family := family_named(arch)).transformer:
        flags += ["--encoder-embed-dim", size.width]
    if family.pretrained and not args.download:
        flags += [
            "--pretrained",
            folder / ("t5" if family.shape is BackboneShape.ENCODER_DECODER else "bert"),
        ]

    updates = [
        (second, json.loads(line[line.index("{") :]))
        for second, line in harness.timed_lines(
            harness.command("cdec-train", folder / "data", *flags)
        )
        if '"update": ' in line
    ]
    if len(updates) != size.updates:
        raise SystemExit(f"{arch} in {precision} made {len(updates)} of {size.updates} updates")
    seconds, logs = zip(*updates[len(updates) // 4 :], strict=True)  # the first are slow
    return {
        "training_pairs_a_second": (len(seconds) - 1) * size.batch / (seconds[-1] - seconds[0]),
        "nll": statistics.fmean(float(log["nll_loss"]) for log in logs),
    }


def decode(folder: Path, arch: str, precision: str, device: str) -> Figures:
    size, path = SIZES[device], folder / arch / precision / "model"
    rows = write_biographies(path.with_name("new.jsonl"), size.timed, seed=2)
    if (device, precision) == ("cpu", "fp16"):  # a CPU does not decode in fp16
        precision = "fp32"
    model, reference = (
        cdec.load(path, device=device, precision=precision),
        cdec.load(path, device="cpu", precision="fp32"),
    )
    expected, found = (m.generate(rows[: size.compared], max_len=40) for m in (reference, model))
    started = time.perf_counter()
    model.generate(rows, batch_size=128, max_len=40)
    pairs = list(zip(expected, found, strict=True))
    return {
        "decoding_records_a_second": len(rows) / (time.perf_counter() - started),
        "same_text_as_cpu": statistics.fmean(a.text == b.text for a, b in pairs),
        "score": statistics.fmean(result.score for result in found),
        "score_on_cpu": statistics.fmean(result.score for result in expected),
    }


def check(folder: Path, args: argparse.Namespace, arch: str) -> dict[str, Figures]:
    """Train and decode with one architecture, and return its figures by precision."""
    runs = {}
    for precision in PRECISIONS:
        run = train(folder, arch, precision, args)
        runs[precision] = run | decode(folder, arch, precision, args.device)
        print(arch, precision, runs[precision], file=sys.stderr)
    return runs


def faults(figures: dict[str, dict[str, Figures]], updates: int) -> list[str]:
    """What is wrong in the figures, which are by architecture and then precision."""

    def near(found: float, expected: float) -> bool:
        return abs(found - expected) <= 0.1 + 0.1 * abs(expected)  # false for NaN

    messages = []
    for arch, runs in figures.items():
        for precision, run in runs.items():
            # Half precision may turn a near tie the other way. A barely trained model has little
            # else, so there only the scores are compared.
            half = 0 if family_named(arch).transformer or updates < 100 else 0.9
            checks = {
                "writes other texts than the CPU": run["same_text_as_cpu"]
                >= (0.99 if precision == "fp32" else half),
                "scores its texts unlike the CPU": near(run["score"], run["score_on_cpu"]),
                "learns unlike float32": near(run["nll"], runs["fp32"]["nll"]),
            }
            messages += [f"{arch} in {precision} {what}" for what, ok in checks.items() if not ok]
    return messages


def parse(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--cpu", dest="device", action="store_const", const="cpu", default="cuda")
    add("--arch", nargs="+", choices=ARCHITECTURES, default=list(ARCHITECTURES))
    add("--download", action="store_true", help="real Flan-T5 and BERT, not tiny random ones")
    add("--jobs", type=int, default=1, help="architectures at once; they slow each other down")
    return parser.parse_args(argv)


def main(argv: Sequence[str] | None = None) -> None:
    args, failed = parse(argv), []
    if args.device == "cuda":
        if not torch.cuda.is_available():
            raise SystemExit("there is no CUDA device")
        if subprocess.run(harness.command("pytest", "-q", "-m", "gpu")).returncode:
            failed.append("the tests marked `gpu` fail")
    with tempfile.TemporaryDirectory() as name:
        folder = write_checkpoints(Path(name))
        write_biographies(folder / "train.jsonl", SIZES[args.device].pairs, seed=1)
        harness.output(
            "cdec-preprocess", "--trainpref", folder / "train", "--destdir", folder / "data"
        )
        # CUDA does not survive a fork.
        with ProcessPoolExecutor(args.jobs, get_context("spawn")) as pool:
            spread = pool.map if args.jobs > 1 else map
            figures = dict(
                zip(args.arch, spread(partial(check, folder, args), args.arch), strict=True)
            )
    if args.device == "cuda":
        setup = {"gpu": torch.cuda.get_device_name(), "real_pretrained_models": args.download}
        setup["jobs"] = args.jobs
        harness.record("gpu", setup | figures)
    else:
        print(json.dumps(figures, indent=1))
    if failed := failed + faults(figures, SIZES[args.device].updates):
        raise SystemExit("\n".join(failed))


if __name__ == "__main__":
    main()
