"""The order in which claims are worked out. An earlier step's words are left to it."""

from cdec.verify.calculating.chance import without_chance_matches
from cdec.verify.calculating.changes import check_directions, check_signs
from cdec.verify.calculating.clauses import sentences_of
from cdec.verify.calculating.comparing import check_comparisons
from cdec.verify.calculating.contests import check_contests
from cdec.verify.calculating.counts import check_quantifiers
from cdec.verify.calculating.derived import check_numbers
from cdec.verify.calculating.extremes import check_extremes, check_ranges
from cdec.verify.calculating.items import check_items
from cdec.verify.calculating.order import check_order
from cdec.verify.calculating.settling import leave_open
from cdec.verify.calculating.spans import check_centuries, check_weekdays
from cdec.verify.calculating.standings import doubt_standings
from cdec.verify.grammar import ORDINALS
from cdec.verify.matching.text import Kind, MatchedText

_STEPS = (
    check_contests,
    check_signs,
    check_comparisons,
    check_extremes,
    check_ranges,
    check_numbers,
    check_quantifiers,
    check_directions,
    check_weekdays,
    check_centuries,
    check_order,
    check_items,
    doubt_standings,
)


def calculate(text: MatchedText) -> None:
    """Fill `text.calculations`. Run it last, since it reads what each word has matched."""
    if text.lang == "en":
        for sentence in sentences_of(text):
            for clause in without_chance_matches(sentence).clauses():
                for step in _STEPS:
                    step(clause)
    new = (i for i in range(len(text.terms)) if text.kind(i) in (Kind.DERIVABLE, Kind.NEW_NUMBER))
    own = (i for i in new if text.terms[i].stem not in text.index.labels)
    leave_open(text, (i for i in own if text.terms[i].spelling not in ORDINALS))
