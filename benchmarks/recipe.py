"""The recipe with `--faithful`, against CTranslate2's unchecked int8 decoding of the same model.

`python -m benchmarks.recipe DATA MODEL`, in an environment that has ctranslate2. Both use torch's
number of threads. cdec is timed from records to checked text, and CTranslate2 from pieces to words.
"""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import ctranslate2
import torch
import transformers

import cdec
from benchmarks import harness
from cdec.corpus.folder import Corpus
from cdec.metrics.normaliser import Normaliser
from cdec.metrics.scoring import Scorer, summary
from cdec.options import Options
from cdec.pipeline.generating import generate
from cdec.pipeline.models import Models
from cdec.process import tune_process
from cdec.records import Record
from cdec.store.folder import load_model
from cdec.text.piece_codec import PIECE
from cdec.text.vocabulary import PAD, RESERVED

BEAM = 8
PEER_BATCH = 16
System = Callable[[list[Record]], list[Any]]


def ours(path: Path, precision: str | None = None, **settings: Any) -> System:
    options = Options(path=path, device="cpu", precision=precision, beam=BEAM, **settings)
    models = Models(options).load()
    return lambda records: [out for _, out in generate(records, options, models)]


def peer(path: Path, folder: Path, records: list[Record]) -> System:
    trained = load_model(path)
    codec, saved = trained.codec, folder / "transformers"
    trained.model.backbone.save_pretrained(saved)
    tokenizer = transformers.AutoTokenizer.from_pretrained(trained.model.config.backbone["name"])
    tokenizer.save_pretrained(saved)
    converter = ctranslate2.converters.TransformersConverter(str(saved))
    engine = ctranslate2.Translator(
        converter.convert(str(folder / "converted"), quantization="int8"),
        compute_type="int8",
        intra_threads=torch.get_num_threads(),
    )
    sources = {record.id: codec.encode_record(record) for record in records}
    pieces = {
        id_: tokenizer.convert_ids_to_tokens(
            [piece - RESERVED for piece in source.ids[:, PIECE].tolist() if piece != PAD]
        )
        for id_, source in sources.items()
    }

    def write(batch: list[Record]) -> list[cdec.Generation]:
        results = engine.translate_batch(
            [pieces[record.id] for record in batch],
            beam_size=BEAM,
            max_batch_size=PEER_BATCH,
            max_decoding_length=codec.longest_output,
        )
        outputs = []
        for record, result in zip(batch, results, strict=True):
            ids = [RESERVED + id_ for id_ in tokenizer.convert_tokens_to_ids(result.hypotheses[0])]
            text = " ".join(" ".join(codec.decode(ids, sources[record.id])).split())
            outputs.append(cdec.Generation(id=record.id, text=text, tokens=(), score=0.0))
        return outputs

    return write


def quality(corpus: Corpus, records: list[Record], outputs: list[Any]) -> dict[str, Any]:
    scorer = Scorer(Normaliser.like(corpus.codec.tokeniser))
    for record, output in zip(records, outputs, strict=True):
        scorer.add(record, output.text)
    checked = 100 * statistics.fmean(output.status == "checked" for output in outputs)
    return summary(scorer.statistics()) | ({"checked": checked} if outputs[0].status else {})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("model", type=Path)
    parser.add_argument("--records", type=int, help="only the first N of the test set")
    parser.add_argument("--slow", action="store_true", help="also fp32, with the full beam only")
    parser.add_argument("--unchecked", action="store_true", help="also cdec without --faithful")
    args = parser.parse_args()
    tune_process()
    corpus = Corpus(args.data)
    records = list(corpus.split("test"))[: args.records]
    systems = {"faithful": ours(args.model, faithful=True)}
    with tempfile.TemporaryDirectory() as folder:
        systems["ctranslate2"] = peer(args.model, Path(folder), records)
    if args.slow:
        systems["slow"] = ours(args.model, "fp32", faithful=True, first_beam=BEAM)
    if args.unchecked:
        systems["unchecked"] = ours(args.model)
    figures: dict[str, Any] = {}
    for name, write in systems.items():
        write(records[:1])  # loads what is loaded on first use
        started = time.perf_counter()
        outputs = write(records)
        rate = len(records) / (time.perf_counter() - started)
        figures[name] = {"records_a_second": rate} | quality(corpus, records, outputs)
    ratio = figures["faithful"]["records_a_second"] / figures["ctranslate2"]["records_a_second"]
    setup = {"records": len(records), "threads": torch.get_num_threads()}
    setup["ctranslate2_version"] = ctranslate2.__version__
    harness.record("recipe", setup | figures | {"faithful_over_ctranslate2": ratio})


if __name__ == "__main__":
    main()
