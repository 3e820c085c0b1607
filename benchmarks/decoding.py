"""Beam-8 decoding against fairseq's own generator. Weights are random; outputs have 20 words."""

import statistics
import tempfile
import time
import warnings
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import fairseq
import torch
from fairseq.data import Dictionary, data_utils
from fairseq.models import ARCH_CONFIG_REGISTRY, ARCH_MODEL_REGISTRY
from fairseq.sequence_generator import SequenceGenerator

from benchmarks import harness
from benchmarks.harness import SIZES, Size
from cdec.corpus.folder import Corpus
from cdec.models.config import FORMS, PAPER, ModelConfig
from cdec.models.families import build
from cdec.options import Options
from cdec.plugins.dataset import RecordDataset
from cdec.process import tune_process
from cdec.records import Record
from cdec.store.trained import Trained
from cdec.text.codec import WORD, Codec
from cdec.text.vocabulary import EOS, PAD, UNK
from cdec.writers.model import ModelWriter
from cdec.writers.writer import best_texts

BEAM, LENGTH, BATCH, ROUNDS = 8, 20, 64, 3
CUE_PAIRS = 200
PEERS = ("transformer_pointer_generator", "lstm")


def ours(
    corpus: Corpus, size: Size, records: list[Record], form: str, precision: str
) -> Callable[[], None]:
    """From records to spelled text; fairseq is timed only from ids to ids."""
    codec = corpus.codec
    config = ModelConfig(len(codec.words), codec.writable, len(codec.fields), size.width, form=form)
    trained = Trained(build(config).eval(), codec, corpus.reader)
    if form == PAPER:
        trained.model.kappa.data.fill_(0.03)
    else:
        pairs = RecordDataset(corpus.split("train"), training=True)
        trained.model.learn_corpus([pairs[i][1:] for i in range(CUE_PAIRS)], codec.words.symbols)
    trained.prepare(torch.device("cpu"), precision)
    settings = Options(beam=BEAM, min_len=LENGTH, max_len_b=LENGTH, batch_size=BATCH)

    def work() -> None:
        results = best_texts(ModelWriter(trained, settings), records)
        assert all(len(result.tokens) == LENGTH for result in results)

    return work


def stock(arch: str, codec: Codec, size: Size, records: list[Record]) -> Callable[[], None]:
    sources = sorted(
        (codec.encode_record(record).ids[:, WORD] for record in records), key=lambda ids: -len(ids)
    )
    words = Dictionary()
    for id_ in range(len(words), codec.writable):
        words.add_symbol(codec.words[id_])
    flags: dict[str, Any] = {"encoder_layers": 1, "decoder_layers": 1, "max_source_positions": 1024}
    flags |= {"encoder_embed_dim": size.width, "decoder_embed_dim": size.width}
    if arch == "lstm":
        flags |= {"encoder_bidirectional": True, "encoder_hidden_size": size.width // 2}
        flags |= {"decoder_out_embed_dim": size.width, "criterion": "cross_entropy"}
    else:
        markers = max(map(len, sources))
        for position in range(markers):
            words.add_symbol(f"<unk-{position}>")
        flags |= {"source_position_markers": markers, "alignment_heads": 1, "alignment_layer": -1}
        flags |= {"encoder_ffn_embed_dim": 4 * size.width, "share_all_embeddings": True}
        flags |= {
            "encoder_attention_heads": 4,
            "decoder_attention_heads": 4,
            "force_generation": None,
        }
    args = Namespace(**flags)
    ARCH_CONFIG_REGISTRY[arch](args)
    task = SimpleNamespace(source_dictionary=words, target_dictionary=words)
    model = ARCH_MODEL_REGISTRY[arch].build_model(args, task).eval()
    generator = SequenceGenerator([model], words, BEAM, max_len_b=LENGTH, min_len=LENGTH)
    rows = [torch.from_numpy(ids).long() for ids in sources]
    rows = [row.masked_fill(row >= codec.writable, UNK) for row in rows]
    batches = [rows[start : start + BATCH] for start in range(0, len(rows), BATCH)]

    def work() -> None:
        for batch in batches:
            tokens = data_utils.collate_tokens(batch, PAD, EOS, left_pad=True)
            inputs = {"src_tokens": tokens, "src_lengths": (tokens != PAD).sum(1)}
            found = generator.generate([model], {"net_input": inputs})
            assert all(len(best["tokens"]) == LENGTH + 1 for best, *_ in found)

    return work


def measure(size: Size, folder: Path) -> dict[str, object]:
    corpus = Corpus(harness.binarise(size, folder))
    records = list(corpus.split("train"))[: (2 * BATCH if size.words < 5000 else BATCH // 2)]
    systems = {
        f"{form} {precision}": ours(corpus, size, records, form, precision)
        for form in FORMS
        for precision in ("fp32", "int8")
    }
    for arch in PEERS:
        systems[arch] = stock(arch, corpus.codec, size, records)

    def rate(work: Callable[[], None]) -> float:
        started = time.perf_counter()
        work()
        return len(records) / (time.perf_counter() - started)

    rounds = [{name: rate(work) for name, work in systems.items()} for _ in range(ROUNDS + 1)][1:]
    rates = {name: statistics.median(found[name] for found in rounds) for name in systems}
    return {
        "records_a_second": rates,
        "rounds": rounds,
        "over_lstm": {name: rate / rates["lstm"] for name, rate in rates.items()},
    }


def main() -> None:
    warnings.simplefilter("ignore")
    example = Path(fairseq.__file__).parent / "examples" / "pointer_generator"
    fairseq.utils.import_user_module(Namespace(user_dir=str(example / "pointer_generator_src")))
    tune_process()  # for all the systems
    with tempfile.TemporaryDirectory() as folder:
        harness.record(
            "decoding", {name: measure(size, Path(folder)) for name, size in SIZES.items()}
        )


if __name__ == "__main__":
    main()
