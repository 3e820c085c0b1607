"""Labels for the verifier from a review: what a person took out of a text was unsupported."""

import unicodedata
from collections.abc import Iterator
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from cdec.records import ReadOptions, Record
from cdec.records.options import DEFAULTS
from cdec.records.reviewed import CORRECTED, read_review
from cdec.text.document import Document

# A correction that shares less of the shorter text is a new text, and does not show the fault.
_LEAST_SHARED = 0.5


def read_review_labels(
    path: str | Path, options: ReadOptions = DEFAULTS
) -> Iterator[tuple[dict[str, Any], Record]]:
    """Yield a `text` with its `spans`, and its record, for each text that a review can label.

    An approved text and a correction are clean. A rejected text is left out, since nothing says
    which of its words are wrong.
    """
    for record in read_review(path, options):
        for final in record.references:
            original = record.review.original
            if record.review.decision == CORRECTED and (spans := removed_spans(original, final)):
                marks = [{"char_start": start, "char_end": end} for start, end in spans]
                yield {"text": original, "spans": marks}, record
            yield {"text": final, "spans": []}, record


def removed_spans(text: str, correction: str) -> list[tuple[int, int]]:
    """Return the character spans of `text` whose words the correction deleted or replaced.

    Changes of case and punctuation do not count, nor do words that were only moved.
    """
    before, places = _words(text)
    after, _ = _words(correction)
    matcher = SequenceMatcher(None, before, after, autojunk=False)
    shared = sum(block.size for block in matcher.get_matching_blocks())
    if shared < _LEAST_SHARED * min(len(before), len(after)):
        return []
    edits = matcher.get_opcodes()
    inserted = [after[start:end] for kind, _, _, start, end in edits if kind == "insert"]
    return [
        (places[start][0], places[end - 1][1])
        for kind, start, end, _, _ in edits
        if kind == "replace" or (kind == "delete" and before[start:end] not in inserted)
    ]


def _words(text: str) -> tuple[list[str], list[tuple[int, int]]]:
    """Return the words that are not punctuation, in lower case, and their character spans."""
    document = Document.from_text(text)
    kept = [i for i, word in enumerate(document.words) if any(map(_has_meaning, word))]
    return [document.words[i].casefold() for i in kept], [document.span(i) for i in kept]


def _has_meaning(character: str) -> bool:
    """Whether a character is a letter, a digit or a symbol such as a currency's."""
    return unicodedata.category(character)[0] in "LNS"
