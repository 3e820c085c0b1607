"""The language model as an ARPA file, with its words escaped as in the phrase table."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from cdec.phrases.compiled import Ints, Reals
from cdec.phrases.language_model import LanguageModel
from cdec.phrases.moses import escape, unescape
from cdec.phrases.numbering import find_all, halves, joined, number
from cdec.phrases.sentences import RESERVED, Vocabulary

_RESERVED = ["<unk>", "<s>", "</s>"]
_LOG_10 = math.log(10)


def write_arpa(path: Path, model: LanguageModel, spellings: Sequence[str]) -> None:
    words = _RESERVED + [escape(word) for word in spellings[RESERVED : len(model.unigram_scores)]]
    pairs = _extended(words, model.bigrams.keys, words)
    orders: list[tuple[list[str], Reals, Reals | None]] = [
        (words, model.unigram_scores, model.unigram_backoffs),
        (pairs, model.bigram_scores, model.bigram_backoffs),
        (_extended(pairs, model.trigrams.keys, words), model.trigram_scores, None),
    ]
    with path.open("w", encoding="utf-8", newline="") as out:
        out.write("\\data\\\n")
        out.writelines(f"ngram {n}={len(order[0])}\n" for n, order in enumerate(orders, 1))
        for n, (grams, scores, backoffs) in enumerate(orders, 1):
            columns = [_written(scores), grams, *([] if backoffs is None else [_written(backoffs)])]
            out.write(f"\n\\{n}-grams:\n")
            out.writelines("\t".join(row) + "\n" for row in zip(*columns, strict=True))
        out.write("\n\\end\\\n")


def read_arpa(path: Path) -> tuple[LanguageModel, Vocabulary]:
    """Of a file that `write_arpa` wrote. Any other raises whatever error comes first."""
    _, *sections, end = path.read_text(encoding="utf-8").split("\n\n")
    one, two, three = ([row.split() for row in part.split("\n")[1:]] for part in sections)
    words = [row[1] for row in one]
    if words[:RESERVED] != _RESERVED or end.strip() != "\\end\\":
        raise ValueError("not written by cdec")
    vocabulary, ids = Vocabulary(), {word: n for n, word in enumerate(words)}
    vocabulary.add([[unescape(word) for word in words[RESERVED:]]])

    def column(rows: list[list[str]], n: int) -> Ints:
        return np.array([ids[row[n]] for row in rows], np.int64)

    def logs(rows: list[list[str]], n: int) -> Reals:
        return np.array([float(row[n]) * _LOG_10 for row in rows])

    bigrams, _ = number(joined(column(two, 1), column(two, 2)))
    contexts = find_all(bigrams, joined(column(three, 1), column(three, 2)))
    trigrams, _ = number(joined(contexts, column(three, 3)))
    lower = logs(one, 0), logs(one, 2), bigrams, logs(two, 0), logs(two, 3)
    return LanguageModel(*lower, trigrams, logs(three, 0)), vocabulary


def _extended(contexts: list[str], keys: Ints, words: list[str]) -> list[str]:
    firsts, lasts = (half.tolist() for half in halves(keys))
    return [f"{contexts[first]} {words[last]}" for first, last in zip(firsts, lasts, strict=True)]


def _written(logs: Reals) -> list[str]:
    return [f"{value:.6f}" for value in (logs / _LOG_10).tolist()]
