"""Training rate against OpenNMT-py's copy model and the literal equations.

`python -m benchmarks.training PYTHON`, where PYTHON has OpenNMT-py 3.5.1 (see docs/speed.md).
"""

import json
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from benchmarks import floor, harness
from benchmarks.harness import SIZES, Size
from cdec.corpus.folder import Corpus
from cdec.models.objective import Variational, confident_loss, likelihood_loss
from cdec.models.pointer_generator import PointerGenerator
from cdec.models.sampling import KeepRule
from cdec.plugins.dataset import RecordDataset
from cdec.store.folder import load_model
from cdec.text.vocabulary import RESERVED
from cdec.tuning import tune_process
from tests import literal

# Confident training slows as it learns to keep more words, so timing starts after WARM updates.
WARM, TIMED, ROUNDS = 150, 30, 3


def trained(data: Path, size: Size, arch: str, folder: Path) -> Path:
    flags = ["--arch", arch, "--encoder-embed-dim", size.width, "--batch-size", size.batch, "--cpu"]
    flags += ["--form", "paper"] if arch.startswith("confident_") else []
    flags += ["--max-update", WARM, "--disable-validation", "--save-dir", folder]
    harness.output("cdec-train", data, *flags)
    return folder


def rate(times: dict[int, float], size: Size) -> float:
    first, last = sorted(times)[0], max(times)
    return (last - first) * size.batch / (times[last] - times[first])


def ours(data: Path, size: Size, start: Path) -> float:
    """The whole of fairseq's trainer, with data loading and the optimiser."""
    flags = ["--restore-file", start / "checkpoint_last.pt", "--batch-size", size.batch, "--cpu"]
    arguments = harness.cdec_training(data, start, WARM + TIMED + 5, 5, *flags)
    return rate(harness.update_times(arguments, harness.CDEC_UPDATE), size)


def opennmt(data: Path, size: Size, folder: Path, python: str) -> float:
    """It reads the values alone, so that its input is no longer than ours."""
    corpus = Corpus(data)
    codec, records = corpus.codec, list(corpus.split("train"))
    files = {
        "src": [" ".join(codec.encode_record(record).units) for record in records],
        "tgt": [record.references[0] for record in records],
        "src_vocab": [f"{word}\t9" for word in codec.words.symbols],
        "tgt_vocab": [f"{word}\t9" for word in codec.words.symbols[: codec.writable - RESERVED]],
    }
    for name, lines in files.items():
        (folder / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    config = {
        "data": {"corpus_1": {"path_src": str(folder / "src"), "path_tgt": str(folder / "tgt")}},
        **{name: str(folder / name) for name in ("src_vocab", "tgt_vocab")},
        **{"save_model": str(folder / "onmt"), "save_checkpoint_steps": 0, "num_workers": 0},
        **{"copy_attn": True, "reuse_copy_attn": True, "encoder_type": "brnn", "layers": 1},
        **{"hidden_size": size.width, "word_vec_size": size.width, "batch_size": size.batch},
        **{"optim": "adam", "learning_rate": 0.002, "train_steps": TIMED + 5, "report_every": 5},
        "bucket_size": len(records),
    }
    (folder / "onmt.yaml").write_text(json.dumps(config))
    arguments = [python, "-m", "onmt.bin.train", "-config", str(folder / "onmt.yaml")]
    return rate(harness.update_times(arguments, r"Step +(\d+)/"), size)


def literal_loss(model: PointerGenerator, source: Tensor, target: Tensor) -> Tensor:
    decide = literal.keep_drawn(torch.rand(len(target), 4, target.shape[1]))
    loss: Tensor = literal.variational(
        literal.run(model, source, target, decide, KeepRule(), 4)[0], 0.25
    )
    return loss.mean(1).sum()


def passes(
    data: Path, size: Size, start: Path, loss: Callable[..., Tensor], count: int
) -> Callable[[], None]:
    """Forward and backward over `count` batches, evenly spread over the lengths."""
    model = load_model(start).model.train()
    dataset = RecordDataset(Corpus(data).split("train"), training=True)
    np.random.seed(1)
    order = dataset.ordered_indices()
    firsts = ((np.arange(count) + 0.5) / count * (len(order) - size.batch)).astype(int)
    batches = [dataset.collater([dataset[i] for i in order[s : s + size.batch]]) for s in firsts]

    def work() -> None:
        for batch in batches:
            loss(model, batch["net_input"]["source"], batch["target"]).backward()

    return work


def measure(size: Size, folder: Path, python: str) -> dict[str, object]:
    data = harness.binarise(size, folder)
    plain = trained(data, size, "pointer_generator", folder / "plain")
    confident = trained(data, size, "confident_pointer_generator", folder / "confident")
    count = 12 if size.words < 5000 else 2
    slow = passes(data, size, confident, literal_loss, count)

    def literal_rate() -> float:
        started = time.perf_counter()
        slow()
        return count * size.batch / (time.perf_counter() - started)

    systems = {
        "opennmt": lambda: opennmt(data, size, folder, python),
        "pointer_generator": lambda: ours(data, size, plain),
        "confident": lambda: ours(data, size, confident),
        "literal": literal_rate,
    }
    rounds = [{name: run() for name, run in systems.items()} for _ in range(ROUNDS)]
    rates = {name: statistics.median(found[name] for found in rounds) for name in systems}
    works = {
        "pointer_generator": passes(data, size, plain, lambda *x: likelihood_loss(*x).total, 8),
        "confident": passes(
            data, size, confident, lambda *x: confident_loss(*x, Variational()).total, 8
        ),
    }
    peak = floor.peak_rate()
    floors = {name: 8 * size.batch * peak / floor.operations(work) for name, work in works.items()}
    return {
        "size": size._asdict() | {"words": Corpus(data).codec.writable - RESERVED},
        "pairs_a_second": rates,
        "rounds": rounds,
        "pointer_generator_over_opennmt": rates["pointer_generator"] / rates["opennmt"],
        "confident_over_opennmt": rates["confident"] / rates["opennmt"],
        "confident_over_literal": rates["confident"] / rates["literal"],
        "peak_gflops": peak / 1e9,
        "floor_pairs_a_second": floors,
    }


def main() -> None:
    tune_process()
    figures = {}
    for name, size in SIZES.items():
        with tempfile.TemporaryDirectory() as folder:
            figures[name] = measure(size, Path(folder), sys.argv[1])
    harness.record("training", figures)


if __name__ == "__main__":
    main()
