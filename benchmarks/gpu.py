"""`make gpu-check`: agreement with the CPU, then throughput. It needs no corpus.

With `--cpu` it goes through the same steps on the CPU, at a small size, to test itself.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import torch

import cdec
from benchmarks import harness
from cdec.corpus.synthetic import write_biographies


def check(
    folder: Path, device: str, precision: str, updates: int, records: int
) -> dict[str, float]:
    save, batch = folder / precision, 64
    flags = ["--save-dir", save, "--batch-size", batch, "--encoder-embed-dim", 200]
    flags += ["--max-update", updates, "--log-interval", 1, "--log-format", "json"]
    flags += ["--disable-validation", "--distributed-world-size", 1]
    flags += ["--cpu"] * (device == "cpu") + [f"--{precision}"] * (precision != "fp32")
    arguments = harness.command("cdec-train", folder / "data", *flags)
    times = harness.update_times(arguments, harness.CDEC_UPDATE)
    first = sorted(times)[len(times) // 4]

    rows = write_biographies(folder / "new.jsonl", records, seed=2)
    model = cdec.load(save / "model", device=device, precision=precision)
    expected = cdec.load(save / "model", device="cpu").generate(rows[:200])
    found = model.generate(rows[:200])
    started = time.perf_counter()
    model.generate(rows, batch_size=512)
    return {
        "training_pairs_a_second": (max(times) - first)
        * batch
        / (times[max(times)] - times[first]),
        "decoding_records_a_second": records / (time.perf_counter() - started),
        "same_text_as_cpu": sum(a.text == b.text for a, b in zip(expected, found, strict=True))
        / len(found),
    }


def main() -> None:
    device = "cpu" if "--cpu" in sys.argv else "cuda"
    if device == "cuda":
        if not torch.cuda.is_available():
            raise SystemExit("there is no CUDA device")
        subprocess.run(harness.command("pytest", "-q", "-m", "gpu"), check=True)
    sizes = (200, 5000) if device == "cuda" else (30, 100)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_biographies(folder / "train.jsonl", 4000, seed=1)
        harness.output(
            "cdec-preprocess", "--trainpref", folder / "train", "--destdir", folder / "data"
        )
        precisions = ["fp32", "bf16", "fp16"] if device == "cuda" else ["fp32", "bf16"]
        figures = {name: check(folder, device, name, *sizes) for name in precisions}
    if device == "cuda":
        harness.record("gpu", {"gpu": torch.cuda.get_device_name()} | figures)
    else:
        print(json.dumps(figures, indent=1))
    for name, found in figures.items():
        # Half precision may turn a near tie the other way.
        if found["same_text_as_cpu"] < (0.99 if name == "fp32" else 0.9):
            raise SystemExit(f"{name} disagrees with the CPU")


if __name__ == "__main__":
    main()
