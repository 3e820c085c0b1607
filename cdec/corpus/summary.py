"""The summary of a corpus that `cdec-preprocess` prints."""

from collections import Counter

from cdec.corpus.folder import Corpus
from cdec.text.vocabulary import RESERVED

_NAMES_SHOWN = 12


def summarise(corpus: Corpus) -> str:
    codec = corpus.codec
    unit = "subwords" if codec.subwords else "words"

    def column(n: Counter[str]) -> dict[str, str]:
        records, pairs, words = (max(n[name], 1) for name in ("records", "pairs", "words"))
        record_length, text_length = n["record_units"] / records, n["text_units"] / pairs
        return {
            "records": f"{n['records']:,}",
            "texts": f"{n['pairs']:,}",
            "rows with no text (left out)": f"{n['without_text']:,}",
            "invalid rows (skipped)": f"{n['skipped']:,}",
            "fields a record": f"{n['fields'] / records:.1f}",
            f"{unit} a record, mean / most": f"{record_length:.1f} / {n['longest_record']}",
            f"{unit} a text, mean / most": f"{text_length:.1f} / {n['longest_text']}",
            f"records truncated to {codec.max_source}": f"{n['cut_records']:,}",
            f"texts truncated to {codec.max_target}": f"{n['cut_texts']:,}",
            "text words not in their record": f"{n['words_not_in_record'] / words:.1%}",
        }

    columns = [{"": name} | column(Counter(counts)) for name, counts in corpus.counts.items()]
    lines = [f"{row:34}" + "".join(f"{c[row]:>14}" for c in columns) for row in columns[0]]
    names = codec.fields.symbols
    shown = ", ".join(names[:_NAMES_SHOWN]) + (", …" if len(names) > _NAMES_SHOWN else "")
    lines.append(f"{len(names):,} field names: {shown}")
    origin = f" from the column {corpus.reader.text_field}" if corpus.reader.text_field else ""
    kind = "already tokenised" if codec.tokeniser.tokenised else "raw"
    lines.append(
        f"format {corpus.reader.format}; {kind} text{origin}; "
        f"{codec.writable - RESERVED:,} {unit} can be written, any other is copied"
    )
    return "\n".join(lines)
