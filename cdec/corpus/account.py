"""The short account of a corpus that `cdec-preprocess` ends with."""

from collections import Counter
from collections.abc import Callable

from cdec.corpus.folder import Corpus
from cdec.text.vocabulary import RESERVED

_NAMES_SHOWN = 12


def account(corpus: Corpus) -> str:
    codec = corpus.codec
    unit = "subwords" if codec.subwords else "words"

    def mean(counts: Counter[str], total: str, of: str) -> float:
        return counts[total] / max(counts[of], 1)

    def length(total: str, of: str, longest: str) -> Callable[[Counter[str]], str]:
        return lambda counts: f"{mean(counts, total, of):.1f} / {counts[longest]}"

    def count(name: str) -> Callable[[Counter[str]], str]:
        return lambda counts: f"{counts[name]:,}"

    rows: dict[str, Callable[[Counter[str]], str]] = {
        "records": count("records"),
        "texts": count("pairs"),
        "rows with no text (left out)": count("without_text"),
        "invalid rows (skipped)": count("skipped"),
        "fields a record": lambda counts: f"{mean(counts, 'fields', 'records'):.1f}",
        f"{unit} a record, mean / most": length("record_units", "records", "longest_record"),
        f"{unit} a text, mean / most": length("text_units", "pairs", "longest_text"),
        f"records truncated to {codec.max_source}": count("cut_records"),
        f"texts truncated to {codec.max_target}": count("cut_texts"),
        "text words not in their record": lambda c: (
            f"{mean(c, 'words_not_in_record', 'words'):.1%}"
        ),
    }
    splits = {name: Counter(counts) for name, counts in corpus.counts.items()}
    lines = [" " * 34 + "".join(f"{name:>14}" for name in splits)]
    for label, cell in rows.items():
        lines.append(f"{label:34}" + "".join(f"{cell(counts):>14}" for counts in splits.values()))
    names = codec.fields.symbols
    shown = ", ".join(names[:_NAMES_SHOWN]) + (", …" if len(names) > _NAMES_SHOWN else "")
    column = f" from the column {corpus.reader.text_field}" if corpus.reader.text_field else ""
    kind = "already tokenised" if codec.tokeniser.tokenised else "raw"
    return "\n".join(
        [
            *lines,
            f"{len(names):,} field names: {shown}",
            f"format {corpus.reader.format}; {kind} text{column}; "
            f"{codec.writable - RESERVED:,} {unit} can be written, any other is copied",
        ]
    )
