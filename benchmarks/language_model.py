"""The language-model writer before the check, beside other engines on the same prompts.

Each engine decodes greedily, 8 records at a time, after a warm-up in which it may cache the shared
start of the prompts. llama.cpp needs `llama-server` on the path and the model as a Q8_0 GGUF file.
"""

import argparse
import importlib.util
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial

import requests
import torch

from benchmarks import any_table, harness
from cdec.models.causal.model import LanguageModel
from cdec.options import Options
from cdec.pipeline.models import WRITER_MODEL
from cdec.process import tune_process
from cdec.records import Record
from cdec.writers.language_model import LanguageModelWriter
from cdec.writers.prompts import Prompts
from cdec.writers.writer import Request, best_texts

BATCH, LIMIT, PORT = 8, 200, 8931
CPU, PROMPTS = torch.device("cpu"), Prompts(Options())
Engine = Callable[[Sequence[Record]], list[str]]


def encoded(model: LanguageModel, records: Sequence[Record]) -> tuple[list[int], list[list[int]]]:
    """Return the shared start of the prompts, and the rest of each, the shortest first."""
    chat = model.chat(PROMPTS.opening)
    rests = [chat.rest(PROMPTS.question(Request(record))) for record in records]
    return chat.opening, sorted(rests, key=len)


@contextmanager
def ours(name: str, confidences: bool = False) -> Iterator[Engine]:
    writer = LanguageModelWriter(
        LanguageModel(name, CPU), PROMPTS, Options(every_threshold=confidences)
    )
    yield lambda records: [result.text for result in best_texts(writer, records)]


@contextmanager
def transformers(name: str) -> Iterator[Engine]:
    model = LanguageModel(name, CPU, "fp32")
    model.network.set_attn_implementation("sdpa")

    def write(records: Sequence[Record]) -> list[str]:
        opening, rests = encoded(model, records)
        texts = []
        for start in range(0, len(rests), BATCH):
            rows = [torch.tensor(opening + rest) for rest in rests[start : start + BATCH]]
            ids = torch.nn.utils.rnn.pad_sequence(rows, True, -1, padding_side="left")
            options = {"max_new_tokens": LIMIT, "do_sample": False, "eos_token_id": [*model.ends]}
            found = model.network.generate(ids.clamp(min=0), attention_mask=ids >= 0, **options)
            for row in found[:, ids.shape[1] :].tolist():
                texts.append(model.spell([token for token in row if token not in model.ends]))
        return texts

    yield write


@contextmanager
def ctranslate2(name: str) -> Iterator[Engine]:
    import ctranslate2 as peer

    model = LanguageModel(name, CPU)
    spelled = model._tokenizer.convert_ids_to_tokens
    with tempfile.TemporaryDirectory() as folder:
        peer.converters.TransformersConverter(name).convert(folder, quantization="int8", force=True)
        generator = peer.Generator(folder, intra_threads=torch.get_num_threads())

    def write(records: Sequence[Record]) -> list[str]:
        opening, rests = encoded(model, records)
        found = generator.generate_batch(
            list(map(spelled, rests)),
            static_prompt=spelled(opening),
            include_prompt_in_result=False,
            max_batch_size=BATCH,
            max_length=LIMIT,
            end_token=[*model.ends],
        )
        return [model.spell(result.sequences_ids[0]) for result in found]

    yield write


@contextmanager
def llama_cpp(name: str, gguf: str) -> Iterator[Engine]:
    model, url = LanguageModel(name, CPU), f"http://127.0.0.1:{PORT}"

    def ask(ids: list[int]) -> str:
        body = {"prompt": ids, "n_predict": LIMIT, "temperature": 0, "stop": ["\n"]}
        return requests.post(f"{url}/completion", json=body, timeout=3600).json()["content"]

    def write(records: Sequence[Record]) -> list[str]:
        opening, rests = encoded(model, records)
        with ThreadPoolExecutor(BATCH) as pool:
            return list(pool.map(ask, [opening + rest for rest in rests]))

    flags = ["-m", gguf, "--port", PORT, "-np", BATCH, "-c", 1024 * BATCH]
    command = ["llama-server", *map(str, flags), "-t", str(torch.get_num_threads())]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None:
                time.sleep(0.5)
                with suppress(requests.ConnectionError):
                    if requests.get(f"{url}/health", timeout=5).ok:
                        break
            yield write
        finally:
            server.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pretrained", default=WRITER_MODEL)
    parser.add_argument("--gguf", help="the same model for llama.cpp")
    parser.add_argument("--records", type=int, default=16)
    args = parser.parse_args()
    tune_process()
    engines = {"cdec": ours, "cdec with confidences": partial(ours, confidences=True)}
    engines["transformers, fp32"] = transformers
    if importlib.util.find_spec("ctranslate2"):
        engines["CTranslate2, int8"] = ctranslate2
    if args.gguf:
        engines["llama.cpp, Q8_0"] = partial(llama_cpp, gguf=args.gguf)

    tables = [any_table.sample(name, args.records) for name in any_table.SOURCES]
    records = [record for row in zip(*tables, strict=False) for record in row][: args.records]
    warm_up = [Record(i, (("name", f"Orb {i}"), ("colour", "red"))) for i in range(BATCH)]
    figures = {}
    for name, engine in engines.items():
        with engine(args.pretrained) as write:
            write(warm_up[:1] if engine is transformers else warm_up)  # it caches nothing
            started = time.perf_counter()
            words = sum(len(text.split()) for text in write(records))
            seconds = time.perf_counter() - started
        del write
        figures[name] = {
            "records_a_second": len(records) / seconds,
            "words_a_second": words / seconds,
        }
    setup = {"model": args.pretrained, "records": len(records), "threads": torch.get_num_threads()}
    harness.record("language-model", setup | figures)


if __name__ == "__main__":
    main()
