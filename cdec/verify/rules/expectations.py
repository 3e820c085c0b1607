"""What the words around each value lead a reader to expect in its place."""

from collections.abc import Iterator
from typing import NamedTuple

from cdec.verify import grammar
from cdec.verify.rules.annotated import FAINT, FAIR, FIRM, Case, Expectation, Mention
from cdec.verify.rules.field_names import LINKING, UNITS
from cdec.verify.rules.frames import read_address, read_frame, read_owner, read_source
from cdec.verify.rules.lexicon import words
from cdec.verify.rules.lexicon.relations import PLACING, Kind
from cdec.verify.values.terms import Sort, stem

_AT = words("in on at im am within")
_OF = words("of for in at to")
_LEADS_ON = (
    grammar.PREPOSITIONS
    | grammar.COPULAS
    | grammar.ARTICLES
    | words(': " called named just only approximately include includes')
)
_LEADS_BACK = grammar.DETERMINERS | words("as 1 of")
_PARTICIPLES = words("born written built led known spoken made geboren gestorben * †")
_EVENTS = words("born died geboren gestorben * †")
_NEAR = frozenset(map(stem, words("near close next beside nearby")))
_NUMERIC = (Kind.TIME, Kind.AMOUNT)
_PROPER = (Kind.NAME, Kind.PERSON, Kind.BODY, Kind.PLACE)
_COMMON = (Kind.CLASS, Kind.THING, Kind.QUALITY)


class _Cue(NamedTuple):
    """Terms of the text that name a field."""

    start: int
    end: int
    facts: frozenset[int]


def read_slots(case: Case) -> None:
    """Give each mention its expectations. They do not depend on which value fills the place."""
    if case.mentions:
        _Slots(case).read()


class _Slots:
    def __init__(self, case: Case) -> None:
        self.case, self.facts = case, case.facts
        self.everything = frozenset(range(len(case.facts.all)))
        self.at: list[Mention | None] = [None] * (len(case.terms) + 1)  # so that [-1] is None
        for mention in case.mentions:
            self.at[mention.start : mention.end] = [mention] * (mention.end - mention.start)

    def read(self) -> None:
        for cue in self._cues():
            self._read_cue(cue)
        for i, term in enumerate(self.case.terms):
            if self.at[i] is None:
                if term.key in _EVENTS:
                    self._read_event(i)
                elif term.key in grammar.INDEFINITE:
                    self._read_class(i)
        for mention in self.case.mentions:
            self._read_neighbours(mention)

    def _cues(self) -> Iterator[_Cue]:
        cue = None
        for i, term in enumerate(self.case.terms):
            if not term.content or self.at[i] or term.sort is Sort.NUMBER:
                continue
            named = self.facts.announced_by(term.stem)
            if cue and cue.end == i and (named or term.stem in self.facts.name_stems):
                # "doctoral students" is narrower than either word.
                narrower = frozenset(
                    n for n in cue.facts if term.stem in self.facts.all[n].meaning.own
                )
                cue = _Cue(cue.start, i + 1, narrower or cue.facts & named or cue.facts | named)
            elif named:
                if cue:
                    yield cue
                cue = _Cue(i, i + 1, named)
        if cue:
            yield cue

    def _read_cue(self, cue: _Cue) -> None:
        case = self.case
        last = case.terms[cue.end - 1]
        behind, linked = self._behind(cue)
        ahead = self._ahead(cue.end)
        gap = {case.key(i) for i in range(cue.end, ahead.start if ahead else cue.end)}
        numeric = cue.facts <= self.facts.of_kind(*_NUMERIC)
        onward = {self.facts.all[n].name.rpartition("_")[2] for n in cue.facts}
        if last.stem in _NEAR:
            self._value(ahead, cue, FIRM if ahead and ahead.whole else FAIR)
        elif behind and behind.end == cue.start and behind.facts & cue.facts:
            self._value(behind, cue, FIRM)
        elif onward <= grammar.PREPOSITIONS:  # `part_of` and `made_in` read as their names do
            if onward & gap:
                self._value(ahead, cue, FIRM, gap)
                self._topic(behind if linked else None, cue)
        elif last.key.endswith("ed") or last.key in _PARTICIPLES or case.key(cue.end) == "by":
            if gap & grammar.PREPOSITIONS:  # "X was directed by Y"
                agent = "by" in gap and cue.facts.isdisjoint(self.facts.of_kind(Kind.PLACE))
                if agent or "by" not in gap:
                    self._value(ahead, cue, FIRM if agent or "as" in gap else FAIR, gap)
                    self._topic(behind if linked else None, cue)
            else:  # "Y directed X" or "highly rated": either may be the value
                self._value(behind, cue, 0)
                self._value(ahead, cue, 0)
        elif behind and behind.end == cue.start and not gap & grammar.COPULAS:
            # "2900 students", "Italian food"; but "the Apollo 11 pilot", "5 pages of 10"
            self._value(behind, cue, FIRM if numeric else FAIR, lenient=True)
            self._value(ahead, cue, FAIR if numeric and gap <= {"of"} else 0, lenient=True)
        elif behind and linked and not gap & grammar.COPULAS and not last.key.endswith("ing"):
            if numeric or (ahead and not gap):  # "X is a length of 5", "X is architect Y"
                self._value(ahead, cue, FAIR, lenient=True)
            else:  # "Y is the capital of X"
                self._value(behind, cue, FIRM if gap & _OF else FAIR)
                self._topic(ahead, cue)
        elif ahead and gap & _OF and (value := self._after_copula(ahead)):
            self._topic(ahead, cue)  # "the capital of X is Y"
            self._value(value, cue, FIRM)
        elif gap & grammar.COPULAS:  # "its capital is Y", but not "the anthem of the country is Y"
            if not self._is_governed(cue.start) and not gap & grammar.PREPOSITIONS:
                self._value(ahead, cue, FIRM)
        else:  # "has a length of Y", but also "the capital of X"
            self._value(ahead, cue, FIRM if numeric else FAIR, gap, lenient=True)

    def _value(
        self,
        slot: Mention | None,
        cue: _Cue,
        penalty: float,
        gap: set[str] | None = None,
        lenient: bool = False,
    ) -> None:
        """Expect the cue's field here. If `lenient`, what it is a field of will do too."""
        if slot is None:
            return
        # "jazz musician" is no claim that jazz is the record's `musical_artist`.
        last = self.case.terms[cue.end - 1].stem
        loose = {
            n for n in self.facts.worded_by(last) if last not in self.facts.all[n].meaning.cues
        }
        fits, offends = cue.facts, self.everything - loose
        if lenient:
            topics = self.facts.topics(cue.facts)
            offends -= topics
            if not cue.facts <= self.facts.of_kind(*_NUMERIC):
                fits |= topics
        if gap and gap & _AT:
            if cue.facts <= self.facts.of_kind(Kind.PERSON):
                return
            # "directed in 1999" says when, not who; and a place may lie in the right one.
            offends -= self.facts.of_kind(Kind.PLACE)
            if cue.facts.isdisjoint(self.facts.of_kind(Kind.TIME)):
                offends -= self.facts.of_kind(Kind.TIME)
        reason = f"not {self.facts.all[min(cue.facts)].name}"
        slot.expects.append(Expectation(fits, offends, penalty or FAINT, penalty, reason, True))

    def _topic(self, slot: Mention | None, cue: _Cue) -> None:
        if slot:
            reason = f"not what has the {self.facts.all[min(cue.facts)].name}"
            topics = self.facts.topics(cue.facts)
            slot.expects.append(Expectation(topics, cue.facts, FAIR, FAIR, reason, True))

    def _ahead(self, start: int) -> Mention | None:
        for i in range(start, len(self.case.terms)):
            if self.at[i]:
                return self.at[i]
            term = self.case.terms[i]
            noun = i == start and term.stem in LINKING  # "price range"
            if not (noun or term.key in _LEADS_ON or term.stem in UNITS):
                break
        return None

    def _behind(self, cue: _Cue) -> tuple[Mention | None, bool]:
        """The value before a cue, and whether "is" or "as" links the two."""
        case = self.case
        i, linked, relative = cue.start - 1, False, False
        while i >= 0 and not self.at[i]:
            term = case.terms[i]
            if term.key in ("who", "which", "that") or (
                term.key == "," and case.key(i + 1) in ("who", "which")
            ):
                relative = True
            elif term.key in grammar.COPULAS or term.key == "as":
                linked = True
            elif term.key in ("has", "have", "had", "also"):
                linked = linked and case.key(i + 1) in grammar.COPULAS
                if not linked and term.key != "also":
                    return None, False
            elif (
                linked
                or not (term.key in _LEADS_BACK or term.stem in UNITS or term.stem in LINKING)
                or (term.key == "of" and case.key(i - 1) != "1")
            ):
                return None, False
            i -= 1
        behind = self.at[i]
        # In "the club of Leeds is the owner", the subject is not Leeds.
        if behind and linked and self._is_governed(behind.start):
            return None, False
        if relative and not linked:
            return None, False
        return behind, linked

    def _is_governed(self, start: int) -> bool:
        i = start - 1
        i -= self.case.key(i) in grammar.DETERMINERS
        comma = self.case.key(i) == "," and self.at[i - 1] is not None
        return comma or self.case.key(i) in grammar.PREPOSITIONS

    def _after_copula(self, mention: Mention) -> Mention | None:
        is_copula = self.case.key(mention.end) in grammar.COPULAS
        value = self._ahead(mention.end) if is_copula else None
        if value and any(self.case.key(i) in _AT for i in range(mention.end, value.start)):
            return None
        return value

    def _read_event(self, i: int) -> None:
        """After "born" come its date and its place, in either order."""
        case, event = self.case, self.case.terms[i]
        named = self.facts.announced_by(event.stem)
        offends = frozenset(
            n for n, fact in enumerate(self.facts.all) if event.stem in fact.meaning.opposed
        )
        j = i + 1
        while True:
            placed = case.key(j) in _AT
            j += placed
            slot = self.at[j + (case.key(j) == "the" and not self.at[j])]
            if slot is None:
                return
            reason = f"after “{event.spelling}”"
            slot.expects.append(Expectation(named, offends, FAIR, 2 * FIRM, reason))
            if placed:
                self._expect_place(slot, FAINT if slot.start in self.case.countries else FIRM)
            j = slot.end + (case.key(slot.end) == "," and case.key(slot.end + 1) in _AT)

    def _expect_place(self, slot: Mention, penalty: float) -> None:
        case, of_kind = self.case, self.facts.of_kind
        if case.is_content(slot.end) and not self.at[slot.end]:
            penalty = min(penalty, FAINT)  # "in the jazz club"
        places = of_kind(Kind.PLACE, Kind.TIME)
        reason = "not a place or a date"
        offends = of_kind(*_COMMON, Kind.PERSON)
        slot.expects.append(Expectation(places, offends, FAIR, penalty, reason))
        # Any entity can be the subject of a triple, and places are called after people.
        doubtful = of_kind(Kind.NAME, Kind.AMOUNT)
        penalty = min(penalty, FAIR) if case.record.triples or not slot.whole else penalty
        slot.expects.append(Expectation(frozenset(), doubtful, 0, penalty, reason))

    def _read_class(self, article: int) -> None:
        """What something "is a" must end in a word for a kind of thing, and hold no name."""
        case, of_kind = self.case, self.facts.of_kind
        if not {case.key(article - 1), case.key(article - 2)} & grammar.COPULAS:
            return
        reason = "not a kind of thing"
        i = article + 1
        while True:
            start, modifiers = i, []
            while self.at[i] or (case.is_content(i) and not self._ends_noun(i, start)):
                modifiers += [slot] if (slot := self.at[i]) and slot.start == i else []
                i += 1
            head = self.at[i - 1] if i > start else None
            for slot in modifiers:
                if slot is not head:
                    slot.expects.append(
                        Expectation(frozenset(), of_kind(Kind.NAME), 0, FAIR, reason)
                    )
                    if head and head.start == slot.end and not head.facts & of_kind(Kind.CLASS):
                        classes = of_kind(Kind.CLASS)  # "a kettle steel"
                        slot.expects.append(Expectation(frozenset(), classes, 0, FAINT, reason))
            listed = case.key(i) in (",", "and", "und") and case.is_content(i + 1)
            if head:
                proper = not case.cased or head.whole or case.is_capitalised(head.end - 1)
                proper = proper and (head.whole or head.start not in case.countries)  # "a Soviet"
                # Before a comma it may be an adjective: "a riverside, family-run pub".
                penalty = FAIR if not proper or (listed and case.cased) else FIRM
                offends = of_kind(*_PROPER, *_NUMERIC)
                head.expects.append(
                    Expectation(of_kind(Kind.CLASS), offends, FAIR, penalty, reason)
                )
                qualities = of_kind(Kind.THING, Kind.QUALITY)
                head.expects.append(Expectation(frozenset(), qualities, 0, FAINT, reason))
            if i == start or not listed or case.record.triples or case.key(i) == ",":
                return
            i += 1

    def _ends_noun(self, i: int, start: int) -> bool:
        """Is this word what follows a noun, as in "a pub near" or "a pub called"?"""
        term = self.case.terms[i]
        if i == start or term.key in grammar.PREPOSITIONS or term.stem in _NEAR:
            return i > start
        verb = term.key.endswith(("ed", "ing")) or term.key in _PARTICIPLES
        return verb or term.key in ("name", "names")

    def _read_neighbours(self, slot: Mention) -> None:
        case, of_kind = self.case, self.facts.of_kind
        i = slot.start - 1
        i -= case.key(i) in grammar.ARTICLES and not self.at[i]
        before, after = case.key(i), case.key(slot.end)
        names = of_kind(Kind.NAME)
        indefinite = i + 1 < slot.start and case.key(i + 1) in grammar.INDEFINITE
        if after == "'s":
            read_owner(case, slot, self.at[slot.end + 1])
        elif after == "," and before in _AT and (outer := self.at[slot.end + 1]):
            read_address(case, slot, outer)
        if case.record.triples:
            read_source(case, slot, i)
        if read_frame(case, slot, i):
            return
        if before in _AT and not any(e.reason == "not a place or a date" for e in slot.expects):
            verb = case.key(i - 1)
            placed = verb in PLACING or (verb in ("made", "found") and not case.record.triples)
            if placed and before != "on":
                self._expect_place(slot, FIRM)
            elif before != "on":
                self._expect_place(slot, FAIR if verb in grammar.COPULAS else FAINT)
        elif before in ("called", "named") and not case.record.triples:
            offends = of_kind(*_COMMON, *_NUMERIC, Kind.PLACE)
            slot.expects.append(Expectation(names, offends, FAIR, FAIR, "not a name"))
        elif case.starts_sentence(i + 1) and not self.at[slot.end] and not indefinite:
            # The first sentence is nearly always about the record's own subject.
            weight = FAINT if case.record.triples or i >= 0 else FAIR
            if after != "'s" and (not case.is_content(slot.end) or after.endswith("s")):
                slot.expects.append(
                    Expectation(names, self.everything, weight, weight, "not a name")
                )
        self._read_preposition(slot, i)
        for unit in (before, after):
            if (sort := UNITS.get(stem(unit))) and (unit == after or not unit.isalpha()):
                measured = self.facts.worded_by(sort)
                if measured and not self.at[i if unit == before else slot.end]:
                    reason = f"not in {unit}"
                    slot.expects.append(Expectation(measured, self.everything, FAIR, FAIR, reason))

    def _read_preposition(self, slot: Mention, i: int) -> None:
        """Faint signs from "by X", "made of X" and "X, where"; `i` is the term before."""
        case, of_kind = self.case, self.facts.of_kind
        before = case.key(i)
        if before in ("by", "from") and not case.is_content(slot.end):
            fits = of_kind(Kind.PERSON, Kind.BODY, Kind.PLACE)
            offends = of_kind(Kind.CLASS, Kind.QUALITY, Kind.THING)
            offends |= frozenset() if case.record.triples else of_kind(Kind.NAME)
            # With a maker or an author in the record, this is where a reader looks for them.
            agents = of_kind(Kind.PERSON, Kind.BODY)
            weight = FAIR if agents and not case.record.triples else FAINT
            slot.expects.append(Expectation(fits, offends, weight, weight, f"after “{before}”"))
        if before in grammar.PREPOSITIONS and case.is_content(i - 1) and not self.at[i - 1]:
            verb = case.terms[i - 1]
            if (worded := self.facts.worded_by(verb.stem)) and not self.facts.announced_by(
                verb.stem
            ):
                reason = f"after “{verb.spelling} {before}”"
                slot.expects.append(Expectation(worded, self.everything, FAINT, FAINT, reason))
        if case.key(slot.end + (case.key(slot.end) == ",")) == "where":
            offends = self.everything - of_kind(Kind.NAME)
            slot.expects.append(
                Expectation(of_kind(Kind.PLACE), offends, FAINT, FAINT, "not a place")
            )
