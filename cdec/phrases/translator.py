"""Translate text with the system in a phrase folder."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from cdec.phrases import folder
from cdec.phrases.arpa import read_arpa
from cdec.phrases.bitext import split_line
from cdec.phrases.decoder import Decoder, DecoderInput
from cdec.phrases.moses import read_table
from cdec.phrases.settings import MOST_WORDS, WEIGHTS
from cdec.phrases.spans import PhraseList, index_spans
from cdec.phrases.table import PhraseTable
from cdec.versions import reading_stored

_BATCH = 20_000  # sentences for which the table is read at once


class Translator:
    def __init__(self, path: Path) -> None:
        config, self._table = folder.read_config(path, needs_text=True), path / folder.TABLE
        with reading_stored(path / folder.CONFIG, folder.CURE):
            self._weights = np.array([float(config["weights"][name]) for name in WEIGHTS])
            self._size, self._longest, self._limit = (
                int(config[name]) for name in ("entries", "max_phrase_length", "distortion_limit")
            )
        with reading_stored(path / folder.LANGUAGE_MODEL, folder.CURE):
            self._model, self._target_words = read_arpa(path / folder.LANGUAGE_MODEL)

    def translate(self, lines: Sequence[str], beam: int) -> Iterator[str]:
        """Translate each line. One that is too long for the decoder is cut into equal pieces."""
        for start in range(0, len(lines), _BATCH):
            pieces = [_pieces(split_line(line)) for line in lines[start : start + _BATCH]]
            done = self._translate([piece for own in pieces for piece in own], beam)
            yield from (" ".join(islice(done, len(own))) for own in pieces)

    def _translate(self, sentences: list[list[str]], beam: int) -> Iterator[str]:
        copies = self._target_words.add(sentences)
        spans = index_spans(copies, self._longest)
        phrases = spans.phrases.to_strings(self._target_words.spellings())
        ids = {phrase: n for n, phrase in enumerate(phrases)}
        lines = list(read_table(self._table, ids, self._size))
        words, starts = self._target_words.add([line.target.split() for line in lines])
        table = PhraseTable(
            np.array([ids[line.source] for line in lines], np.int64),
            PhraseList(words, starts[:-1], np.diff(starts)),
            np.log([line.scores for line in lines]).reshape(-1, 4),
        )
        inputs = DecoderInput(spans.ids, copies.starts, copies.words)
        spellings = self._target_words.spellings()
        decoder = Decoder(table, self._model, inputs, self._limit)
        for found in decoder.translate(self._weights, beam):
            yield " ".join(spellings[word] for word in found.words)


def _pieces(words: list[str]) -> list[list[str]]:
    count = -(-len(words) // MOST_WORDS)
    return [words[len(words) * n // count : len(words) * (n + 1) // count] for n in range(count)]
