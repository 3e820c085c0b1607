"""Learn a record table, by aligning the cues of each record to spans of its text with the HMM.

Most of a record is never said and much of a text has no cue, so the best pair of a sentence is
no yardstick for the others. Posteriors are summed over the corpus and judged there instead.
"""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from cdec.phrases import hmm
from cdec.phrases.aligner import Aligner, hmm_of, train_aligner
from cdec.phrases.entry_selection import FEWEST, PosteriorSums, TokenisedRecord, choose_entries
from cdec.phrases.jit import in_parallel
from cdec.phrases.record_table import LONGEST, RecordCue, RecordTable, cues_of, items_of, words_of
from cdec.phrases.sentences import WordIndex
from cdec.records import Record
from cdec.text.words import Tokeniser, looks_tokenised

logger = logging.getLogger(__name__)

MOST_RECORDS = 20_000  # enough for common pairs, and a bound on time and memory
_TEXTS_A_RECORD = 5
_MOST_WORDS = 100  # of a text
_MOST_CUES = 100  # of a record
_NULL, _PRIOR = 0.3, 2.0
_LEAST_POSTERIOR = 0.02  # smaller ones are not summed
_PLACEHOLDER = " "  # begins each placeholder; no real word has a space


class _SentencePair(NamedTuple):
    cues: list[RecordCue]
    words: tuple[str, ...]


def learn_record_table(records: Iterable[Record]) -> RecordTable:
    """Learn a record table. It is empty if the records are too few to show anything."""
    chosen = _group_by_record(records)
    tokeniser = Tokeniser(looks_tokenised(text for texts in chosen.values() for text in texts))
    examples = list(_tokenise(chosen, tokeniser))
    pairs = list(_sentence_pairs(examples))
    if not pairs:
        return RecordTable(tokeniser.tokenised, [])
    given = WordIndex().add([[f"{field} {value}" for field, value in p.cues] for p in pairs])
    aligner = train_aligner(given, WordIndex().add([p.words for p in pairs]), _NULL, _PRIOR)
    shares = in_parallel(lambda *share: _sum_posteriors(aligner, pairs, *share), len(pairs))
    return RecordTable(tokeniser.tokenised, choose_entries(shares, examples))


def _group_by_record(records: Iterable[Record]) -> dict[tuple[tuple[str, str], ...], list[str]]:
    """Group texts by record, so that one record with many texts cannot make an entry by itself."""
    chosen: dict[tuple[tuple[str, str], ...], list[str]] = {}
    for record in records:
        if record.fields and record.references:
            texts = chosen.setdefault(record.fields, [])
            texts += record.references[: _TEXTS_A_RECORD - len(texts)]
            if len(chosen) == MOST_RECORDS:
                logger.info("learning phrases from the first %d records", MOST_RECORDS)
                break
    return chosen


def _tokenise(
    chosen: dict[tuple[tuple[str, str], ...], list[str]], tokeniser: Tokeniser
) -> Iterator[TokenisedRecord]:
    for fields, texts in chosen.items():
        itemised = [(field, items_of(tokeniser, value)) for field, value in fields]
        cues = {cue for field, items in itemised for cue in cues_of(field, items)}
        yield TokenisedRecord(
            itemised, cues, [words_of(tokeniser, text)[:_MOST_WORDS] for text in texts]
        )


def _sentence_pairs(examples: list[TokenisedRecord]) -> Iterator[_SentencePair]:
    """Pair each text with its record, written as a sequence of cues for the aligner.

    A word copied from a rare value becomes its field's placeholder, which the field then explains.
    """
    cue_counts = Counter(cue for example in examples for cue in example.cues)
    word_counts = Counter(word for e in examples for word in set().union(*e.texts))
    for example in examples:
        cues: dict[RecordCue, None] = {}
        placeholders: dict[str, str] = {}
        for field, items in example.fields:
            cues[field, ""] = None
            for item in items:
                whole = field, " ".join(item)
                own = [whole] if cue_counts[whole] >= FEWEST else cues_of(field, [item])
                cues.update((cue, None) for cue in own if cue_counts[cue] >= FEWEST)
                for word in item:
                    placeholders.setdefault(word, _PLACEHOLDER + field)
        kept = [cue for cue in cues if cue_counts[cue] >= FEWEST][:_MOST_CUES]
        for word in (word for _, value in kept for word in value.split()):
            placeholders.pop(word, None)
        for text in example.texts:
            words = [
                placeholders.get(w) or (w if word_counts[w] >= FEWEST else _PLACEHOLDER)
                for w in text
            ]
            if kept and words:
                yield _SentencePair(kept, tuple(words))


def _sum_posteriors(
    aligner: Aligner, pairs: list[_SentencePair], start: int, stop: int
) -> PosteriorSums:
    found: PosteriorSums = defaultdict(float)
    for n in range(start, stop):
        cues, words = pairs[n]
        # A field and the cue after it are one span too: "kid friendly" and "not" belong together.
        leads = [not value and bool(after) for (_, value), (_, after) in pairwise(cues)]
        posteriors = hmm.span_posteriors(*hmm_of(aligner, n), np.array([*leads, 0]) + 1, LONGEST)
        places = np.nonzero(posteriors >= _LEAST_POSTERIOR)
        columns = (column.tolist() for column in (*places, posteriors[places]))
        for i, a, j, b, posterior in zip(*columns, strict=True):
            found[cues[i + a], words[j : j + b + 1]] += posterior
    return found
