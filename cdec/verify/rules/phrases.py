"""Evidence from a record table: phrases that a field or a value was learned to back."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from cdec.phrases.record_table import LONGEST, Entry, RecordTable, parts_of
from cdec.verify.rules.annotated import Basis, Case, Finding
from cdec.verify.rules.field_names import LINKING
from cdec.verify.rules.lexicon.wording import CLAIMS
from cdec.verify.values.terms import Sort

_IMPLIES = 0.7  # the least `predicts` for a word that is a claim of its own: "American", "former"


class Phrases:
    name = "phrases"

    def __init__(self, table: RecordTable) -> None:
        self._table = table

    def weigh(self, cases: Sequence[Case]) -> None:
        for case in cases:
            unknown = [i for i in range(len(case.terms)) if _is_unknown(case, i)]
            backing = self._backing(case) if unknown else {}
            for i in unknown:
                claim = i in case.countries or case.keys[i] in CLAIMS
                found = backing.get(case.owners[i], [])
                found = [(e, place) for e, place in found if not claim or e.predicts >= _IMPLIES]
                if found:
                    entry, place = max(found, key=lambda f: f[0].predicts * f[0].explains)
                    case.findings[i] = _finding(case, entry, place)

    def _backing(self, case: Case) -> dict[int, list[tuple[Entry, int]]]:
        """For each word of the text, the entries that cover it, with their fields' places."""
        by_phrase = defaultdict(list)
        for entry, place in self._table.backed(case.record):
            by_phrase[entry.phrase].append((entry, place))
        backing: defaultdict[int, list[tuple[Entry, int]]] = defaultdict(list)
        for phrase, words in _phrases(case):
            for word in words if phrase in by_phrase else ():
                backing[word] += by_phrase[phrase]
        return backing


def _is_unknown(case: Case, i: int) -> bool:
    term = case.terms[i]
    return (
        case.is_open(i) and term.sort is Sort.WORD and not term.month and term.stem not in LINKING
    )


def _phrases(case: Case) -> Iterator[tuple[str, list[int]]]:
    """Each run of the text as the table would spell it, with the whole words that it covers."""
    parts = [(part, n) for n, word in enumerate(case.words) for part in parts_of(word)]
    spellings = [part for part, _ in parts]
    owners = [-1, *(n for _, n in parts), -1]
    for start in range(len(parts)):
        for end in range(start + 1, min(start + LONGEST, len(parts)) + 1):
            whole = set(owners[start + 1 : end + 1]) - {owners[start], owners[end + 1]}
            yield " ".join(spellings[start:end]), sorted(whole)


def _finding(case: Case, entry: Entry, place: int) -> Finding:
    support = round(0.6 + 0.3 * entry.predicts, 2)
    if not entry.value:
        return Finding(support, Basis.FIELD, f'"{entry.phrase}" words {entry.field}')
    fact, first = case.facts.all[place], entry.value.split()[0]
    position = next((p for p, term in enumerate(fact.value.terms) if term.spelling == first), 0)
    reason = f'"{entry.phrase}" words {entry.field}: {entry.value}'
    return Finding(support, Basis.INFERRED, reason, fact.source(position))
