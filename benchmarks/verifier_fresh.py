"""Have two small models describe real rows, of subjects that the verifier never trained on.

`python -m benchmarks.verifier_fresh OUT.jsonl` writes a `table` and a `text` a line. Once a rater
has added `faithful` to each, `CDEC_FRESH=OUT.jsonl` has `benchmarks.verifier` score them. The rows'
licences keep the file out of the repository.
"""

import argparse
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from benchmarks.harness import DATA
from cdec.records import normalise_name, read_records
from cdec.records.options import ReadOptions

WRITERS = ("HuggingFaceTB/SmolLM2-360M-Instruct", "HuggingFaceTB/SmolLM2-1.7B-Instruct")
COLUMNS = {
    "tables/cars.json": "Name Miles_per_Gallon Cylinders Horsepower Weight_in_lbs Year Origin",
    "tables/penguins.csv": "species island bill_length_mm flipper_length_mm body_mass_g sex",
    "tables/headphones.csv.gz": "name price type microphone wireless color",
    "tables/clothes.csv.gz": "ProductName ProductBrand Gender Price_(INR) PrimaryColor",
    "tables/coffee.csv.gz": "Country.of.Origin Region Variety Processing.Method Total.Cup.Points",
    "tables/elements.csv.gz": "name symbol number category phase melt discovered_by",
    "tables/food.csv.gz": "product_name fat_amount carbohydrate sugar protein",
    "viggo/test.jsonl.gz": "name release_year developer genres platforms has_multiplayer",
}
_ROWS, _BATCH, _MOST_TOKENS = 20, 32, 90
_ORDER = "Describe this record in one or two factual sentences. Say only what it says."

Row = Sequence[tuple[str, str]]


def drawn_rows() -> Iterator[Row]:
    for name, columns in COLUMNS.items():
        wanted = set(map(normalise_name, columns.split()))
        options = ReadOptions(encoding="cp1252" if "clothes" in name else None)
        records = read_records(DATA / name, options)
        rows = {tuple(f for f in record.fields if f[0] in wanted): None for record in records}
        yield from Random(0).sample([row for row in rows if len(row) > 3], _ROWS)


def described(rows: Sequence[Row], writer: str) -> Iterator[str]:
    tokeniser = AutoTokenizer.from_pretrained(writer, padding_side="left")
    model = AutoModelForCausalLM.from_pretrained(writer, dtype=torch.bfloat16)
    for start in range(0, len(rows), _BATCH):
        records = ("\n".join(map(": ".join, row)) for row in rows[start : start + _BATCH])
        chats = [
            [{"role": "system", "content": _ORDER}, {"role": "user", "content": record}]
            for record in records
        ]
        prompts = tokeniser.apply_chat_template(
            chats, add_generation_prompt=True, padding=True, return_tensors="pt", return_dict=True
        )
        written = model.generate(**prompts, do_sample=False, max_new_tokens=_MOST_TOKENS)
        own = written[:, prompts["input_ids"].shape[1] :]
        yield from tokeniser.batch_decode(own, skip_special_tokens=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    output, rows = parser.parse_args().output, list(drawn_rows())
    with output.open("w", encoding="utf-8") as file:
        for writer in WRITERS:
            for row, text in zip(rows, described(rows, writer), strict=True):
                print(
                    json.dumps({"table": row, "text": text, "writer": writer}),
                    file=file,
                    flush=True,
                )


if __name__ == "__main__":
    main()
