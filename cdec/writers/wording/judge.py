"""A language model's opinion on which pattern is good English, and on what is a person.

The model never writes here. It ranks sentences that were made for it, so a value that reads like an
instruction has nothing to command.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from statistics import fmean
from typing import TYPE_CHECKING

from cdec.verify.grammar import article_before
from cdec.writers.wording.patterns import VALUE, candidates
from cdec.writers.wording.statements import Statement, Topic, in_words
from cdec.writers.wording.values import Shape

if TYPE_CHECKING:
    from cdec.models.causal.model import LanguageModel, Prefix

_PATTERN_EXAMPLES = """\
Each field of a table is put into one sentence of correct English.

doors: 4 => It has 4 doors.
architect: Mira Holt => Its architect is Mira Holt.
written by: Tom Ash => It was written by Tom Ash.
wingspan cm: 31 => It has a wingspan of 31 cm.
type: ferry => It is a ferry.
ingredients: rice => Its ingredients include rice.
profession: baker => It is a baker.
founded: 1921 => It was founded in 1921.
torque: 210 => It has a torque of 210.
borders: Peru => It borders Peru.
season: 2011 => Its season is 2011.
litres per day: 9 => Its litres per day figure is 9.
sauna: yes => It has a sauna.
type: Diesel => Its type is Diesel.
closed: 4 May 1990 => It closed on 4 May 1990.
rank: 3 => Its rank is 3.
to france: 1802 => Its “to france” entry is 1802.
part of: Blue Line => It is part of Blue Line.
refundable: yes => It is refundable.
"""
_PERSON_EXAMPLES = """\
Blue Line (opened, stations) is a thing
Mira Holt (born, spouse) is a person
Anna Karenina (author, pages) is a thing
A baker is a person
A novel is a thing
T. Okafor (team, goals) is a person
Rocky (cast, writer, year) is a thing
The Smiths (origin, members) is a thing
Li Na (department, salary) is a person
"""
# In nats. The model favours short sentences, so the plain pattern starts ahead, and the one that
# merely quotes the heading starts behind.
_PLAIN_BONUS, _QUOTING_PENALTY, _FAVOUR = 1.0, 2.0, 5.0
_THING, _PERSON = -1.7, -0.6  # log odds; between them, neither pronoun is safe
_SHOWN_WORDS, _SHOWN_CHARACTERS = 3, 40  # of a value; more would only cost time


class Judge:
    """`load` is called only when there is something to judge."""

    def __init__(self, load: Callable[[], "LanguageModel"]) -> None:
        self._load = load

    def rank(self, statement: Statement, favoured: Sequence[str] = ()) -> dict[str, float]:
        """Score a statement's patterns, and any `favoured` ones. The best comes first."""
        heading, shape, group = statement.heading, statement.shape, statement.group
        patterns = [*candidates(heading, shape, group), *favoured]
        if len(patterns) == 1:
            return {patterns[0]: 0.0}
        value, judged = _shown(statement), patterns
        if shape in (Shape.YES, Shape.NO):  # "no" gets the negation of the pattern for "yes"
            value, judged = "yes", [*candidates(heading, Shape.YES, group), *favoured]
        judged = [p.replace(f" a {VALUE}", f" {article_before(value)} {VALUE}") for p in judged]
        sentences = [f" {pattern.replace(VALUE, value)}" for pattern in judged]
        logs = self._patterns.score(f"{group} {heading}: {value} =>".lstrip(), sentences)
        logs[0] += _PLAIN_BONUS
        scores = [
            log + _FAVOUR * (pattern in favoured) - _QUOTING_PENALTY * ("“" in pattern)
            for pattern, log in zip(patterns, logs, strict=True)
        ]
        ranked: dict[str, float] = {}
        for score, pattern in sorted(zip(scores, patterns, strict=True), reverse=True):
            ranked.setdefault(pattern, score)  # two patterns can have the same negation
        return ranked

    def pronoun(self, rows: Sequence[Topic]) -> str:
        """Choose "it" or "they" for rows with the same fields; in doubt, "none"."""
        odds = fmean(map(self._odds_of_person, rows))
        return "they" if odds > _PERSON else "it" if odds < _THING else "none"

    def _odds_of_person(self, row: Topic) -> float:
        if row.name is None or any(map(str.isdigit, row.name.value)):
            return -_FAVOUR
        hints = ", ".join(statement.heading[:30] for statement in row.statements[:4])
        kinds = [s.facts[0].value for s in row.statements if s.may_be_kind]
        if not row.name.name.endswith(("name", "title")):  # the column is `player`, or `hotel`
            kinds = [in_words(row.name.name)]
        subjects = [f"A {kind[:_SHOWN_CHARACTERS]}" for kind in kinds[:3] if kind.islower()]
        subjects = subjects or [f"{row.name.value[:_SHOWN_CHARACTERS]} ({hints})"]
        scores = (self._people.score(f"{s} is a", [" person", " thing"]) for s in subjects)
        return max(person - thing for person, thing in scores)

    @cached_property
    def _model(self) -> "LanguageModel":
        return self._load()

    @cached_property
    def _patterns(self) -> "Prefix":
        return self._model.prefix(self._model.encode(_PATTERN_EXAMPLES, start=True))

    @cached_property
    def _people(self) -> "Prefix":
        return self._model.prefix(self._model.encode(_PERSON_EXAMPLES, start=True))


def _shown(statement: Statement) -> str:
    values = [fact.value for fact in statement.facts[:2]] if statement.shape is Shape.LIST else []
    return " and ".join(
        " ".join(value.split()[:_SHOWN_WORDS])[:_SHOWN_CHARACTERS].rstrip(",;.( ")
        for value in values or [statement.value.text]
    )
