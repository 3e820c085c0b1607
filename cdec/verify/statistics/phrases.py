"""A verifier that backs the phrases that a record table has learned for a field or a value."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product

from cdec.phrases.record_table import LONGEST, Entry, RecordTable, parts_of
from cdec.results import Source
from cdec.verify.matching.steps import match
from cdec.verify.matching.text import Kind
from cdec.verify.statistics.cooccurrence import IMPLIES
from cdec.verify.verifier import Assessment, Code, Finding, Pair, Reason


class PhraseVerifier:
    evidence = ("phrases",)

    def __init__(self, table: RecordTable) -> None:
        self._table = table

    def verify(self, pairs: Sequence[Pair]) -> list[Assessment]:
        return [Assessment(list(self._findings(pair))) for pair in pairs]

    def _findings(self, pair: Pair) -> Iterator[Finding]:
        by_phrase = defaultdict(list)
        for entry, place in self._table.backed(pair.record):
            by_phrase[entry.phrase].append((entry, place))
        backing: defaultdict[int, list[tuple[Entry, int]]] = defaultdict(list)
        matches = match(pair.record, pair.document).by_word()
        for phrase, words in _phrases(pair.document.words):
            for word, (entry, place) in product(words, by_phrase.get(phrase, ())):
                # A name is a claim of its own, which the value must usually come with.
                if matches[word].kind is not Kind.NEW_NAME or entry.predicts >= IMPLIES:
                    backing[word].append((entry, place))
        for word, found in backing.items():
            entry, place = max(found, key=lambda f: f[0].predicts * f[0].explains)
            support = round(0.6 + 0.3 * entry.predicts, 2)
            yield Finding(*pair.document.span(word), support, *_reason(pair, entry, place))


def _phrases(words: Sequence[str]) -> Iterator[tuple[str, list[int]]]:
    """Yield each n-gram as the table would spell it, with the whole words that it covers."""
    parts = [(part, n) for n, word in enumerate(words) for part in parts_of(word)]
    spellings = [part for part, _ in parts]
    word_of = [-1, *(n for _, n in parts), -1]
    for start in range(len(parts)):
        for end in range(start + 1, min(start + LONGEST, len(parts)) + 1):
            whole = set(word_of[start + 1 : end + 1]) - {word_of[start], word_of[end + 1]}
            yield " ".join(spellings[start:end]), sorted(whole)


def _reason(pair: Pair, entry: Entry, place: int) -> tuple[Reason, Source | None]:
    message = f'"{entry.phrase}" words {entry.field}'
    if not entry.value:
        return Reason(Code.FIELD, message, entry.field), None
    name, value, position, path = pair.record.facts[place]
    first = entry.value.split()[0]
    index = next((i for i, word in enumerate(value.split()) if first in parts_of(word)), 0)
    source = Source(field=name, index=index, position=position, path=path)
    return Reason(Code.INFERRED, f"{message}: {entry.value}"), source
