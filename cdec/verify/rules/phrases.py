"""Matching the phrases that a record table has learned for a field or a value."""

from collections import defaultdict
from collections.abc import Iterator

from cdec.phrases.record_table import LONGEST, Entry, RecordTable, parts_of
from cdec.verify.rules.annotated import AnnotatedText, Label
from cdec.verify.rules.field_names import LINKING
from cdec.verify.rules.lexicon.wording import CLAIMS
from cdec.verify.values.terms import TokenType
from cdec.verify.verifier import Code

_IMPLIES = 0.7  # the least `predicts` for a word that is a claim of its own: "American", "former"


def match_phrases(text: AnnotatedText, table: RecordTable) -> None:
    """Label the unknown words that are part of a phrase which the table lists for this record."""
    unknown = [i for i in range(len(text.terms)) if _is_unknown(text, i)]
    backing = _backing(text, table) if unknown else {}
    for i in unknown:
        claim = i in text.countries or text.keys[i] in CLAIMS
        found = backing.get(text.word_of[i], [])
        found = [(e, place) for e, place in found if not claim or e.predicts >= _IMPLIES]
        if found:
            entry, place = max(found, key=lambda f: f[0].predicts * f[0].explains)
            text.labels[i] = _label(text, entry, place)


def _backing(text: AnnotatedText, table: RecordTable) -> dict[int, list[tuple[Entry, int]]]:
    """For each word of the text, return the entries that cover it, with their fields' places."""
    by_phrase = defaultdict(list)
    for entry, place in table.backed(text.record):
        by_phrase[entry.phrase].append((entry, place))
    backing: defaultdict[int, list[tuple[Entry, int]]] = defaultdict(list)
    for phrase, words in _phrases(text):
        for word in words if phrase in by_phrase else ():
            backing[word] += by_phrase[phrase]
    return backing


def _is_unknown(text: AnnotatedText, i: int) -> bool:
    term = text.terms[i]
    return (
        text.is_open(i)
        and term.type is TokenType.WORD
        and not term.month
        and term.stem not in LINKING
    )


def _phrases(text: AnnotatedText) -> Iterator[tuple[str, list[int]]]:
    """Yield each n-gram as the table would spell it, with the whole words that it covers."""
    parts = [(part, n) for n, word in enumerate(text.words) for part in parts_of(word)]
    spellings = [part for part, _ in parts]
    word_of = [-1, *(n for _, n in parts), -1]
    for start in range(len(parts)):
        for end in range(start + 1, min(start + LONGEST, len(parts)) + 1):
            whole = set(word_of[start + 1 : end + 1]) - {word_of[start], word_of[end + 1]}
            yield " ".join(spellings[start:end]), sorted(whole)


def _label(text: AnnotatedText, entry: Entry, place: int) -> Label:
    support = round(0.6 + 0.3 * entry.predicts, 2)
    if not entry.value:
        return Label(
            support, Code.FIELD, f'"{entry.phrase}" words {entry.field}', field=entry.field
        )
    fact, first = text.facts.all[place], entry.value.split()[0]
    position = next((p for p, term in enumerate(fact.value.terms) if term.spelling == first), 0)
    message = f'"{entry.phrase}" words {entry.field}: {entry.value}'
    return Label(support, Code.INFERRED, message, fact.source(position))
