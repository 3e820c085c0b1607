"""Training rate against OpenNMT-py's copy model and the literal equations.

`python -m benchmarks.training PYTHON`, where PYTHON has OpenNMT-py 3.5.1 (see docs/speed.md).
"""

import json
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from benchmarks import harness
from benchmarks.harness import SIZES, Size
from cdec.corpus.folder import Corpus
from cdec.models.paper.pointer_generator import PointerGenerator
from cdec.models.paper.sampling import KeepRule
from cdec.plugins.dataset import RecordDataset
from cdec.process import tune_process
from cdec.store.folder import load_model
from cdec.text.vocabulary import RESERVED
from tests import literal

# The paper's form slows as it learns to keep more words, so its timing starts after WARM updates.
WARM, EVERY = 150, 5
TIMED = {SIZES["small"]: 85, SIZES["large"]: 25}  # updates; 85 are nearly an epoch
RNN = ["--arch", "confident_pointer_generator"]
SYSTEMS = {
    "pointer_generator": (EVERY, ["--arch", "pointer_generator"]),
    "sentences": (EVERY, [*RNN, "--form", "sentences", "--variational-after", 0]),
    "paper": (WARM, [*RNN, "--form", "paper"]),
}


def rate(times: dict[int, float], size: Size, first: int = EVERY) -> float:
    return TIMED[size] * size.batch / (times[first + TIMED[size]] - times[first])


def ours(data: Path, size: Size, folder: Path, name: str) -> float:
    """The whole of fairseq's trainer, with data loading and the optimiser."""
    first, flags = SYSTEMS[name]
    flags = [*flags, "--encoder-embed-dim", size.width, "--batch-size", size.batch, "--cpu"]
    flags += ["--max-update", first + TIMED[size], "--log-interval", 1, "--log-format", "json"]
    flags += ["--disable-validation", "--save-interval", 1000, "--save-dir", folder / name]
    arguments = harness.command("cdec-train", data, *flags)
    return rate(harness.update_times(arguments, harness.CDEC_UPDATE), size, first)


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
        **{"optim": "adam", "learning_rate": 0.002, "train_steps": TIMED[size] + EVERY},
        "report_every": EVERY,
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
    rates = {"opennmt": opennmt(data, size, folder, python)}
    rates |= {name: ours(data, size, folder, name) for name in SYSTEMS}
    count = 6 if size.words < 5000 else 2
    slow, started = passes(data, size, folder / "paper", literal_loss, count), time.perf_counter()
    slow()
    rates["literal"] = count * size.batch / (time.perf_counter() - started)
    return {
        "size": size._asdict() | {"words": Corpus(data).codec.writable - RESERVED},
        "threads": torch.get_num_threads(),
        "pairs_a_second": rates,
        "over_opennmt": {name: rates[name] / rates["opennmt"] for name in SYSTEMS},
        "paper_over_literal": rates["paper"] / rates["literal"],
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
