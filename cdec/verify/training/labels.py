"""Texts with labelled spans, and the training examples that are cut from them.

A label is the set of answers that count as right. People's marks do not say whether an unmarked
word states a value or claims nothing, and InfoTabS does not say which word of a sentence is false.
"""

from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cdec.records import Record
from cdec.text.document import Document
from cdec.verify.learned.network import Label
from cdec.verify.learned.windows import Sizes, Window, WindowMaker
from cdec.verify.matching.steps import match

Answers = frozenset[Label]
ANY = frozenset(Label)
UNSUPPORTED = frozenset({Label.NOT_IN_RECORD, Label.CONTRADICTED})
ABSENT = frozenset({Label.NOT_IN_RECORD, Label.GUESSED})
BACKED = frozenset({Label.NO_CLAIM, Label.FIELD, Label.VALUE})
UNMARKED = ANY - UNSUPPORTED  # people let praise and guesses pass


class LabelledSpan(NamedTuple):
    start: int  # characters
    end: int
    answers: Answers
    facts: Sequence[int] = ()  # the positions of those that it is about, if they are known
    somewhere: bool = False  # the answers hold for at least one of its words, not for each
    weight: float = 1.0


class LabelledText(NamedTuple):
    record: Record
    text: str
    spans: Sequence[LabelledSpan]  # a later one overrides an earlier one


class Example(NamedTuple):
    window: Window
    answers: NDArray[np.bool_]  # (W, C)
    weights: NDArray[np.float32]  # (W,)
    passages: NDArray[np.bool_]  # (W, S): what the word is about; none if that is not known
    groups: NDArray[np.bool_]  # (G, W): stretches with an unsupported word somewhere
    group_answers: NDArray[np.bool_]  # (G, C)


def examples_of(labelled: LabelledText, maker: WindowMaker, sizes: Sizes) -> Iterator[Example]:
    document = Document.from_text(labelled.text)
    text = match(labelled.record, document)
    own = [LabelledSpan(0, 0, ANY)] * len(document.words)
    for span in labelled.spans:
        for i in () if span.somewhere else document.words_in(span.start, span.end):
            own[i] = span
    groups = [(document.words_in(s.start, s.end), s.answers) for s in labelled.spans if s.somewhere]
    for window in maker.windows(text, sizes):
        spans = [own[i] for i in window.words]
        positions = [text.index.entries[number].fact.position for number in window.entries]
        inside = [(w, a) for w, a in groups if w and w[0] in window.words and w[-1] in window.words]
        yield Example(
            window,
            _table([span.answers for span in spans], list(Label)),
            np.array([span.weight for span in spans], np.float32),
            _table([span.facts for span in spans], positions),
            _table([words for words, _ in inside], window.words),
            _table([answers for _, answers in inside], list(Label)),
        )


def _table(rows: Sequence[Container[int]], columns: Sequence[int]) -> NDArray[np.bool_]:
    cells = [[column in row for column in columns] for row in rows]
    return np.array(cells, np.bool_).reshape(len(rows), len(columns))
