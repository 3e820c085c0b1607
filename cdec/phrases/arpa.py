"""The language model as an ARPA file, with its words escaped as in the phrase table."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from cdec.phrases.jit import Floats, Ints
from cdec.phrases.key_index import find_all, index_keys, pack, unpack
from cdec.phrases.language_model import TrigramModel
from cdec.phrases.moses import escape, unescape
from cdec.phrases.sentences import RESERVED, WordIndex

_RESERVED = ["<unk>", "<s>", "</s>"]
_LOG_10 = math.log(10)


def write_arpa(path: Path, model: TrigramModel, spellings: Sequence[str]) -> None:
    words = _RESERVED + [escape(word) for word in spellings[RESERVED : len(model.unigram_scores)]]
    pairs = _ngram_strings(words, model.bigrams.keys, words)
    orders: list[tuple[list[str], Floats, Floats | None]] = [
        (words, model.unigram_scores, model.unigram_backoffs),
        (pairs, model.bigram_scores, model.bigram_backoffs),
        (_ngram_strings(pairs, model.trigrams.keys, words), model.trigram_scores, None),
    ]
    with path.open("w", encoding="utf-8", newline="") as out:
        out.write("\\data\\\n")
        out.writelines(f"ngram {n}={len(order[0])}\n" for n, order in enumerate(orders, 1))
        for n, (grams, scores, backoffs) in enumerate(orders, 1):
            columns = [
                _format_log10(scores),
                grams,
                *([] if backoffs is None else [_format_log10(backoffs)]),
            ]
            out.write(f"\n\\{n}-grams:\n")
            out.writelines("\t".join(row) + "\n" for row in zip(*columns, strict=True))
        out.write("\n\\end\\\n")


def read_arpa(path: Path) -> tuple[TrigramModel, WordIndex]:
    """Read a file that `write_arpa` wrote. The caller reports any error as a damaged file."""
    _, *sections, end = path.read_text(encoding="utf-8").split("\n\n")
    one, two, three = ([row.split() for row in part.split("\n")[1:]] for part in sections)
    words = [row[1] for row in one]
    if words[:RESERVED] != _RESERVED or end.strip() != "\\end\\":
        raise ValueError("not written by cdec")
    vocabulary, ids = WordIndex(), {word: n for n, word in enumerate(words)}
    vocabulary.add([[unescape(word) for word in words[RESERVED:]]])

    def column(rows: list[list[str]], n: int) -> Ints:
        return np.array([ids[row[n]] for row in rows], np.int64)

    def logs(rows: list[list[str]], n: int) -> Floats:
        return np.array([float(row[n]) * _LOG_10 for row in rows])

    bigrams, _ = index_keys(pack(column(two, 1), column(two, 2)))
    contexts = find_all(bigrams, pack(column(three, 1), column(three, 2)))
    trigrams, _ = index_keys(pack(contexts, column(three, 3)))
    lower = logs(one, 0), logs(one, 2), bigrams, logs(two, 0), logs(two, 3)
    return TrigramModel(*lower, trigrams, logs(three, 0)), vocabulary


def _ngram_strings(contexts: list[str], keys: Ints, words: list[str]) -> list[str]:
    firsts, lasts = (half.tolist() for half in unpack(keys))
    return [f"{contexts[first]} {words[last]}" for first, last in zip(firsts, lasts, strict=True)]


def _format_log10(logs: Floats) -> list[str]:
    return [f"{value:.6f}" for value in (logs / _LOG_10).tolist()]
