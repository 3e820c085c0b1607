"""Marking values that stand in the wrong role: "born in vocals", or two values swapped."""

from itertools import combinations, pairwise

from cdec.verify.rules.annotated import FIRM, AnnotatedText, Label, Mention
from cdec.verify.rules.lexicon.relations import Kind
from cdec.verify.values.terms import is_year
from cdec.verify.verifier import Code

_SWAP_GAIN = 2.0  # how much better two values must fit each other's places than their own
_LINK = 0.5  # for standing next to a value that a triple joins this one to
_MOST_PAIRED = 60  # pairs grow as the square, so a longer text is paired in parts
_RANGE_WORDS = {"-", "--", "to", "until", "bis"}


def check_roles(text: AnnotatedText) -> None:
    """Mark values that break what their place expects, alone or as the two halves of a swap."""
    _check_ranges(text)
    mentions = text.mentions
    for start in range(0, len(mentions), _MOST_PAIRED):
        part = mentions[start : start + _MOST_PAIRED]
        fits = [_fit(mention, mention) for mention in part]
        if min(fits) < 0:
            swapped = _check_swaps(text, part, fits)
            for i, mention in enumerate(part):
                if fits[i] <= -FIRM and i not in swapped:
                    broken = (e for e in mention.expects if e.weigh(mention) < 0)
                    _fault(text, mention, max(broken, key=lambda e: e.penalty).message)


def _fit(slot: Mention, filler: Mention) -> float:
    return sum(expectation.weigh(filler) for expectation in slot.expects)


def _check_swaps(text: AnnotatedText, mentions: list[Mention], fits: list[float]) -> set[int]:
    numeric = text.facts.of_kind(Kind.TIME, Kind.AMOUNT)
    gains = []
    for i, j in combinations(range(len(mentions)), 2):
        a, b = mentions[i], mentions[j]
        # A flat field may list several values unpunctuated; a triple's is one name.
        whole = (a.whole and b.whole) or not text.record.triples
        alike = (a.facts <= numeric) == (b.facts <= numeric)
        misfit = (min if alike else max)(fits[i], fits[j]) < 0
        if whole and misfit and a.facts.isdisjoint(b.facts):
            here, there = _fit(a, b) - fits[i], _fit(b, a) - fits[j]
            if min(here, there) >= 0 and here + there > 0:
                gains.append((here + there + _link_gain(text, mentions, i, j), i, j))
    swapped: set[int] = set()
    for gain, i, j in sorted(gains, reverse=True):
        if gain >= _SWAP_GAIN and swapped.isdisjoint((i, j)):
            swapped |= {i, j}
            for mention, other in ((mentions[i], mentions[j]), (mentions[j], mentions[i])):
                first, last = text.word_of[other.start], text.word_of[other.end - 1]
                _fault(text, mention, f"swapped with “{' '.join(text.words[first : last + 1])}”")
    return swapped


def _link_gain(text: AnnotatedText, mentions: list[Mention], i: int, j: int) -> float:
    if not text.record.triples:
        return 0
    order = list(mentions)
    order[i], order[j] = order[j], order[i]
    return _LINK * (_links(order) - _links(mentions))


def _links(mentions: list[Mention]) -> int:
    """Count neighbours that share a triple. Fields 2n and 2n + 1 are the ends of triple n."""
    return sum(any(n ^ 1 in b.facts for n in a.facts) for a, b in pairwise(mentions))


def _check_ranges(text: AnnotatedText) -> None:
    """Mark both dates of "(A – B)" if A is the later one."""
    for pair in pairwise(text.mentions):
        first, second = pair
        if second.start - first.end == 1 and text.key(first.end) in _RANGE_WORDS:
            years = [[t.key for t in text.terms[m.start : m.end] if is_year(t)] for m in pair]
            if all(len(found) == 1 for found in years) and years[0] > years[1]:
                for mention in pair:
                    _fault(text, mention, "but the dates run backwards")


def _fault(text: AnnotatedText, mention: Mention, why: str) -> None:
    for i in range(mention.start, mention.end):
        label = text.labels[i]
        if label and label.code is Code.VALUE and label.source:
            message = f"wrong role: this is {label.source.field}, {why}"
            text.labels[i] = Label(0.15, Code.WRONG_ROLE, message, label.source)
