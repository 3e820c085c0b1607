"""Combining the network's prediction for each word with the word's exact match."""

import math
from collections import defaultdict
from collections.abc import Sequence, Set
from itertools import takewhile
from typing import Annotated, NamedTuple

import numpy as np
from msgspec import Meta, Struct
from numpy.typing import NDArray

from cdec.results import Source
from cdec.verify.corrections import correction
from cdec.verify.grammar import INDEFINITE, NEGATIONS, PREPOSITIONS
from cdec.verify.learned.network import Label
from cdec.verify.learned.windows import SHOWN_CHARACTERS
from cdec.verify.matching.text import SAME_AMOUNT, Kind, Match, MatchedText, Outcome
from cdec.verify.values.terms import is_punctuation
from cdec.verify.verifier import SUPPORTED, Code, Finding, Reason

Probability = Annotated[float, Meta(gt=0, lt=1)]
Weight = Annotated[float, Meta(gt=0)]
# The pointer's least probability for a field to be named: as backing a word, and as refuting one.
_SURE_SOURCE, _SURE_FAULT = 0.85, 0.5
_LEADING_WORDS = 2  # before an amount, which say what it measures
_CLAIM_WORDS = 8  # on each side of a calculated word


class Calibration(Struct, frozen=True, forbid_unknown_fields=True):
    """How a word's doubt, its probability of being unsupported, becomes a mark and a score.

    Each adapter stores its own, in verifier.json.
    """

    limit: Probability  # the doubt from which a word is marked as an error
    checked_limit: Probability  # the doubt from which it is unverified, so its text is not checked
    strict_limit: Probability  # the same, for a text that can be written again
    spread: Probability  # a mark spreads over neighbours that have this share of its doubt
    # A name or a number that the record lacks is this many times likelier to be wrong than the
    # network says, which takes new ones on trust too readily.
    new_name_odds: Weight
    new_number_odds: Weight
    negligible: Probability  # the doubt up to which a word has full support
    certain: Probability  # the doubt of a word that an exact check refutes
    likely: Probability  # the doubt of a word that the record nearly has
    # Penalties for the most doubted unmarked word, and for the mean doubt. With no mark, they must
    # leave faithfulness above 0.75.
    doubt_penalty: Weight
    mean_penalty: Weight
    most_with_no_mark: Weight
    longest_value: int  # in terms; the words of a longer one are prose, and have no one role
    # The odds of an error are multiplied by the share of the record that was shown, to this power.
    unseen_power: Annotated[float, Meta(ge=0)] = 0.0

    def __post_init__(self) -> None:
        if self.negligible >= self.limit:
            raise ValueError("negligible must be under the limit")


class Prediction(NamedTuple):
    labels: NDArray[np.float32]  # the probability of each `Label`
    entries: Sequence[int]  # those that the network was shown
    pointer: NDArray[np.float32]  # for each of them, the probability that the word is about it

    def entry(self, among: Sequence[int] = (), least: float = 0.0) -> int | None:
        """Return the entry that the word is most likely about, if that is at `least` so likely."""
        shares: defaultdict[int, float] = defaultdict(float)
        for number, share in zip(self.entries, self.pointer.tolist(), strict=True):
            if not among or number in among:
                shares[number] += share
        best = max(shares, key=shares.__getitem__, default=None)
        return best if best is not None and shares[best] >= least * sum(shares.values()) else None


def judge(
    text: MatchedText,
    predictions: Sequence[Prediction],
    calibration: Calibration,
    strict: bool = False,
) -> tuple[list[Finding], float]:
    """Return a finding for each word, and a penalty for how much of the text is in doubt."""
    limit = calibration.strict_limit if strict else calibration.checked_limit
    limit = min(limit, calibration.limit)
    negligible = min(calibration.negligible, limit / 2)
    doubts, matches = doubts_of(text, predictions, calibration), text.by_word()
    words = zip(doubts, predictions, matches, strict=True)
    faults = [_fault_probability(text, *word, calibration.unseen_power) for word in words]
    errors = _marked(text, faults, calibration.limit, calibration.spread)
    # In "a famous painter", the article is doubted only for its company.
    errors -= {
        i for i in errors if text.words[i] in INDEFINITE and i - 1 not in errors and i + 1 in errors
    }
    marked = errors | _unsettled(text, doubts, limit, errors)
    findings = []
    for i, (match, prediction) in enumerate(zip(matches, predictions, strict=True)):
        if i in marked:
            support = (SUPPORTED - 0.01) * min(1, (1 - doubts[i]) / (1 - limit))
            found = (
                _fault(text, i, match, prediction, calibration.longest_value)
                if i in errors
                else (_unverified(match, prediction), None)
            )
        else:
            support = 1 - SUPPORTED * _share(doubts[i], negligible, limit)
            found = _backing(text, i, match, prediction, calibration.longest_value)
        findings.append(Finding(*text.document.span(i), round(support, 2), *found))
    unmarked = [doubt for i, doubt in enumerate(doubts) if i not in marked]
    penalty = calibration.doubt_penalty * _share(max(unmarked, default=0), negligible, limit)
    excess = sorted(max(0, doubt - negligible) for doubt in doubts)
    # A span's own penalty already pays for one wrong word.
    mean = sum(excess[:-1] if marked else excess) / max(1, len(doubts))
    penalty += calibration.mean_penalty * mean
    return findings, penalty if marked else min(penalty, calibration.most_with_no_mark)


def doubts_of(
    text: MatchedText, predictions: Sequence[Prediction], calibration: Calibration
) -> list[float]:
    """Return the probability that each word is unsupported."""
    matches = text.by_word()
    words = zip(text.words, matches, predictions, strict=True)
    doubts = [_doubt(*word, text.index.names, calibration) for word in words]
    for i, doubt in (_converted(text, matches, doubts) | _explained(text, matches, doubts)).items():
        doubts[i] = doubt
    for i, calculation in text.calculations.items():
        known = {Outcome.HOLDS: 0.0, Outcome.FAILS: calibration.certain}
        doubts[i] = known.get(calculation.outcome, doubts[i])
    return doubts


def _converted(
    text: MatchedText, matches: Sequence[Match], doubts: Sequence[float]
) -> dict[int, float]:
    """Give an amount in another unit the doubts of the words that lead to it, by a noisy OR.

    The network cannot convert, so where it doubts such an amount's role, it spreads that thinly.
    """
    return {
        i: 1 - math.prod(1 - doubt for doubt in doubts[max(i - _LEADING_WORDS, own.start) : i + 1])
        for own in text.sentences
        for i in own
        if matches[i].message == SAME_AMOUNT and text.words[i][0].isdecimal()
    }


def _explained(
    text: MatchedText, matches: Sequence[Match], doubts: Sequence[float]
) -> dict[int, float]:
    """Lower the doubts around a calculation that holds, which the network could not make.

    Its function words and the facts that it rests on are cleared. Any other word keeps the doubt
    that is its own, as under a noisy OR with the doubt of the calculated word.
    """
    entries, found = text.index.entries, {}
    for sentence in text.sentences:
        for i in sentence:
            calculation = text.calculations.get(i)
            if not calculation or calculation.outcome is not Outcome.HOLDS:
                continue
            items = {entries[number].group for number in calculation.entries} - {()}
            for j in range(
                max(i - _CLAIM_WORDS, sentence.start), min(i + _CLAIM_WORDS, sentence.stop)
            ):
                match = matches[j]
                own = (n in calculation.entries or entries[n].group in items for n in match.entries)
                is_operand = match.kind <= Kind.FIELD and any(own)
                if is_operand or (
                    match.kind is Kind.LINK and text.words[j].lower() not in NEGATIONS
                ):
                    found[j] = 0.0
                elif match.kind <= Kind.UNKNOWN:
                    rest = max(0, doubts[j] - doubts[i]) / max(1 - doubts[i], 0.05)
                    found[j] = min(found.get(j, 1.0), rest)
    return found


def _fault_probability(
    text: MatchedText, doubt: float, prediction: Prediction, match: Match, unseen_power: float
) -> float:
    """Return the probability that a word is wrong, and not just beyond confirming.

    A guess may well be right. So may a word whose fact the network was not shown.
    """
    if match.kind is Kind.DIFFERS:
        return doubt
    seen = len(set(prediction.entries)) / max(1, len(text.index.entries))
    if match.kind.is_value:
        # It doubts the record's own word, and can point to no other fact that belongs there.
        is_vague = prediction.entry() in match.entries if _contradicts(prediction) else seen < 1
        if is_vague:
            return 0.0
    return _with_odds(doubt * (1 - _guessed(prediction, match)), (seen or 1) ** unseen_power)


def _with_odds(probability: float, odds: float) -> float:
    return odds * probability / (odds * probability + 1 - probability)


def _guessed(prediction: Prediction, match: Match) -> float:
    """Return the share of a word's doubt that is for its being a guess."""
    doubt = float(prediction.labels[Label.PRAISE :].sum())
    return (
        0.0
        if match.kind is Kind.DIFFERS
        else float(prediction.labels[Label.GUESSED]) / max(doubt, 1e-9)
    )


def _unverified(match: Match, prediction: Prediction) -> Reason:
    if match.kind is Kind.NEW_UNIT:
        return Reason(Code.UNVERIFIED, match.message)
    is_guess = _guessed(prediction, match) > 0.5
    return Reason(
        Code.UNVERIFIED,
        "a guess: the record does not say" if is_guess else "could not be confirmed",
    )


def _share(doubt: float, negligible: float, limit: float) -> float:
    """Return how far a doubt is on the way from negligible to a mark, from 0 to 1."""
    return min(1, max(0, doubt - negligible) / (limit - negligible))


def _doubt(
    word: str, match: Match, prediction: Prediction, names: Set[int], calibration: Calibration
) -> float:
    """Return the probability that a word is unsupported."""
    if match.kind is Kind.DIFFERS:
        return calibration.certain
    if match.kind is Kind.NEW_NAME and match.source and match.entries[0] in names:
        return calibration.likely  # it stands in for a part of the subject's name
    if match.kind >= Kind.UNKNOWN and len(word) > SHOWN_CHARACTERS:
        return calibration.likely  # the network may not have seen the part that is new
    doubt = min(1, float(prediction.labels[Label.PRAISE :].sum()))
    by_kind = {
        Kind.NEW_NAME: calibration.new_name_odds,
        Kind.NEW_NUMBER: calibration.new_number_odds,
    }
    return _with_odds(doubt, by_kind.get(match.kind, 1))


def _marked(text: MatchedText, doubts: Sequence[float], limit: float, spread: float) -> set[int]:
    """Mark each word over the limit, with its doubted neighbours."""
    marked: set[int] = set()
    # A mark does not end on a function word or a value that is doubted only for its company.
    can_end = [
        match.kind > Kind.WHOLE or doubt >= limit
        for match, doubt in zip(text.by_word(), doubts, strict=True)
    ]

    def reach(words: Sequence[int]) -> int:
        least = spread * doubts[words[0]]
        return [i for i in takewhile(lambda i: doubts[i] >= least, words) if can_end[i]][-1]

    for sentence in text.sentences:
        words = [i for i in sentence if not is_punctuation(text.words[i])]
        for at, i in enumerate(words):
            if doubts[i] >= limit and i not in marked:
                marked.update(range(reach(words[at::-1]), reach(words[at:]) + 1))
    return marked


def _unsettled(
    text: MatchedText, doubts: Sequence[float], limit: float, errors: Set[int]
) -> set[int]:
    """Return the words over the limit, less function words that share a sentence with an error."""
    matches, words = text.by_word(), _marked(text, doubts, limit, 1.0)
    for sentence in text.sentences:
        if not errors.isdisjoint(sentence):
            words -= {i for i in sentence if matches[i].kind is Kind.LINK}
    return words


def _contradicts(prediction: Prediction) -> bool:
    return bool(prediction.labels[Label.PRAISE :].argmax() + Label.PRAISE == Label.CONTRADICTED)


def _fault(
    text: MatchedText, i: int, match: Match, prediction: Prediction, longest: int
) -> tuple[Reason, Source | None]:
    entries, number = text.index.entries, prediction.entry()
    if match.kind >= Kind.POLARITY and match.source:
        right = correction(text, i, match, entries[match.entries[0]])
        code = Code.WRONG_ROLE if match.kind is Kind.OTHER_ITEM else Code.CONTRADICTED
        return Reason(code, match.message, correction=right), match.source
    if not _contradicts(prediction) or number is None:
        is_praise = prediction.labels[Label.PRAISE] > prediction.labels[Label.NOT_IN_RECORD]
        message = "an opinion, not in the record" if is_praise else "not in the record"
        return Reason(Code.NOT_IN_RECORD, message), None
    is_sure = prediction.entry(least=_SURE_FAULT) is not None
    right = correction(text, i, match, entries[number]) if is_sure else None
    if Kind.WHOLE <= match.kind <= Kind.PART:
        own = entries[match.entries[0]]
        if own.truth is None and len(own.value.terms) <= longest:
            message = f"wrong role: this is {own.name}"
            if number in match.entries or not is_sure:
                return Reason(Code.WRONG_ROLE, message), match.source
            message += f", and {entries[number].description}"
            return Reason(Code.WRONG_ROLE, message, correction=right), match.source
    if not is_sure:
        return Reason(Code.CONTRADICTED, "the record says otherwise"), None
    entry = entries[number]
    return Reason(Code.CONTRADICTED, entry.description, correction=right), entry.source()


def _names_field(text: MatchedText, i: int, match: Match) -> bool:
    """Is the word used as in the field's name? "Made of" is not `made_in`."""
    following = text.key(text.terms_in(range(i, i + 1)).stop)
    ends = {text.index.entries[number].label.rpartition(" ")[2] for number in match.entries}
    return not (following in PREPOSITIONS and ends <= PREPOSITIONS - {following})


def _backing(
    text: MatchedText, i: int, match: Match, prediction: Prediction, longest: int
) -> tuple[Reason, Source | None]:
    entries = text.index.entries
    label = prediction.labels[: Label.NOT_IN_RECORD].argmax()
    # One word of a long value, such as "with" or "good", is there by chance as often as not.
    by_chance = match.kind in (Kind.PART, Kind.NEAR) and label == Label.NO_CLAIM
    by_chance = by_chance and len(entries[match.entries[0]].value.terms) > longest
    if match.kind.is_value and not by_chance:
        number, source = prediction.entry(match.entries), match.source
        if number is not None and number != match.entries[0]:  # two fields have this value
            keys = [term.key for term in entries[number].value.terms]
            key = text.keys[text.terms_in(range(i, i + 1))[0]]
            source = entries[number].source(keys.index(key) if key in keys else 0)
        return Reason(Code.VALUE, match.message, verbatim=match.verbatim), source
    if match.kind is Kind.PLACE:
        return Reason(Code.INFERRED, match.message), match.source
    named = match.kind is Kind.FIELD and _names_field(text, i, match)
    number = prediction.entry(match.entries if named else (), _SURE_SOURCE)
    if match.kind is Kind.FIELD and not named and number in match.entries:
        number = None
    claims = label in (Label.FIELD, Label.VALUE) or match.kind is Kind.FIELD
    if match.kind is Kind.LINK or not claims:
        return Reason(Code.NO_CLAIM), None
    if number is None:
        return Reason(Code.INFERRED, "follows from the record"), None
    entry = entries[number]
    if label == Label.VALUE:
        return Reason(Code.INFERRED, f"follows from {entry.name}"), entry.source()
    return Reason(Code.FIELD, f"refers to the {entry.name} column", entry.fact.name), entry.source()
