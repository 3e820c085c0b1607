"""Reading from the words around each value which fields are expected in its place."""

from collections.abc import Iterator
from typing import NamedTuple

from cdec.verify import grammar
from cdec.verify.grammar import word_set
from cdec.verify.rules.annotated import FAINT, FAIR, FIRM, AnnotatedText, Expectation, Mention
from cdec.verify.rules.field_names import LINKING, UNITS
from cdec.verify.rules.frames import read_address, read_frame, read_owner, read_source
from cdec.verify.rules.lexicon.relations import PLACING, Kind
from cdec.verify.values.stemming import stem
from cdec.verify.values.terms import TokenType

_AT = word_set("in on at im am within")
_OF = word_set("of for in at to")
_LEADS_ON = (
    grammar.PREPOSITIONS
    | grammar.COPULAS
    | grammar.ARTICLES
    | word_set(': " called named just only approximately include includes')
)
_LEADS_BACK = grammar.DETERMINERS | word_set("as 1 of")
_PARTICIPLES = word_set("born written built led known spoken made geboren gestorben * †")
_EVENTS = word_set("born died geboren gestorben * †")
_NEAR = frozenset(map(stem, word_set("near close next beside nearby")))
_NUMERIC = (Kind.TIME, Kind.AMOUNT)
_PROPER = (Kind.NAME, Kind.PERSON, Kind.BODY, Kind.PLACE)
_COMMON = (Kind.CLASS, Kind.THING, Kind.QUALITY)


class _Cue(NamedTuple):
    """Terms of the text that name a field."""

    start: int
    end: int
    facts: frozenset[int]


def add_expectations(text: AnnotatedText) -> None:
    """Give each mention its expectations. They do not depend on which value fills the place."""
    if text.mentions:
        _ExpectationReader(text).read()


class _ExpectationReader:
    def __init__(self, text: AnnotatedText) -> None:
        self.text, self.facts = text, text.facts
        self.everything = frozenset(range(len(text.facts.all)))
        self.at: list[Mention | None] = [None] * (len(text.terms) + 1)  # so that [-1] is None
        self.placed: set[int] = set()  # ids of the mentions that are expected to be places
        for mention in text.mentions:
            self.at[mention.start : mention.end] = [mention] * (mention.end - mention.start)

    def read(self) -> None:
        for cue in self._cues():
            self._read_cue(cue)
        for i, term in enumerate(self.text.terms):
            if self.at[i] is None:
                if term.key in _EVENTS:
                    self._read_event(i)
                elif term.key in grammar.INDEFINITE:
                    self._read_class(i)
        for mention in self.text.mentions:
            self._read_neighbours(mention)

    def _cues(self) -> Iterator[_Cue]:
        cue = None
        for i, term in enumerate(self.text.terms):
            if not term.content or self.at[i] or term.type is TokenType.NUMBER:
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
        text = self.text
        last = text.terms[cue.end - 1]
        behind, linked = self._behind(cue)
        ahead = self._ahead(cue.end)
        gap = {text.key(i) for i in range(cue.end, ahead.start if ahead else cue.end)}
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
        elif last.key.endswith("ed") or last.key in _PARTICIPLES or text.key(cue.end) == "by":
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
        last = self.text.terms[cue.end - 1].stem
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
        message = f"not {self.facts.all[min(cue.facts)].name}"
        slot.expects.append(Expectation(fits, offends, penalty or FAINT, penalty, message, True))

    def _topic(self, slot: Mention | None, cue: _Cue) -> None:
        if slot:
            message = f"not what has the {self.facts.all[min(cue.facts)].name}"
            topics = self.facts.topics(cue.facts)
            slot.expects.append(Expectation(topics, cue.facts, FAIR, FAIR, message, True))

    def _ahead(self, start: int) -> Mention | None:
        for i in range(start, len(self.text.terms)):
            if self.at[i]:
                return self.at[i]
            term = self.text.terms[i]
            noun = i == start and term.stem in LINKING  # "price range"
            if not (noun or term.key in _LEADS_ON or term.stem in UNITS):
                break
        return None

    def _behind(self, cue: _Cue) -> tuple[Mention | None, bool]:
        """Return the value before a cue, and whether "is" or "as" links the two."""
        text = self.text
        i, linked, relative = cue.start - 1, False, False
        while i >= 0 and not self.at[i]:
            term = text.terms[i]
            if term.key in ("who", "which", "that") or (
                term.key == "," and text.key(i + 1) in ("who", "which")
            ):
                relative = True
            elif term.key in grammar.COPULAS or term.key == "as":
                linked = True
            elif term.key in ("has", "have", "had", "also"):
                linked = linked and text.key(i + 1) in grammar.COPULAS
                if not linked and term.key != "also":
                    return None, False
            elif (
                linked
                or not (term.key in _LEADS_BACK or term.stem in UNITS or term.stem in LINKING)
                or (term.key == "of" and text.key(i - 1) != "1")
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
        i -= self.text.key(i) in grammar.DETERMINERS
        comma = self.text.key(i) == "," and self.at[i - 1] is not None
        return comma or self.text.key(i) in grammar.PREPOSITIONS

    def _after_copula(self, mention: Mention) -> Mention | None:
        is_copula = self.text.key(mention.end) in grammar.COPULAS
        value = self._ahead(mention.end) if is_copula else None
        if value and any(self.text.key(i) in _AT for i in range(mention.end, value.start)):
            return None
        return value

    def _read_event(self, i: int) -> None:
        """Expect an event's date and place, in either order, after a verb such as "born"."""
        text, event = self.text, self.text.terms[i]
        named = self.facts.announced_by(event.stem)
        offends = frozenset(
            n for n, fact in enumerate(self.facts.all) if event.stem in fact.meaning.opposed
        )
        j = i + 1
        while True:
            placed = text.key(j) in _AT
            j += placed
            slot = self.at[j + (text.key(j) == "the" and not self.at[j])]
            if slot is None:
                return
            message = f"after “{event.spelling}”"
            slot.expects.append(Expectation(named, offends, FAIR, 2 * FIRM, message))
            if placed:
                self._expect_place(slot, FAINT if slot.start in self.text.countries else FIRM)
            j = slot.end + (text.key(slot.end) == "," and text.key(slot.end + 1) in _AT)

    def _expect_place(self, slot: Mention, penalty: float) -> None:
        text, of_kind = self.text, self.facts.of_kind
        if text.is_content(slot.end) and not self.at[slot.end]:
            penalty = min(penalty, FAINT)  # "in the jazz club"
        self.placed.add(id(slot))
        places = of_kind(Kind.PLACE, Kind.TIME)
        message = "not a place or a date"
        offends = of_kind(*_COMMON, Kind.PERSON)
        slot.expects.append(Expectation(places, offends, FAIR, penalty, message))
        # Any entity can be the subject of a triple, and places are called after people.
        doubtful = of_kind(Kind.NAME, Kind.AMOUNT)
        penalty = min(penalty, FAIR) if text.record.triples or not slot.whole else penalty
        slot.expects.append(Expectation(frozenset(), doubtful, 0, penalty, message))

    def _read_class(self, article: int) -> None:
        """Expect the phrase after "is a" to end in a kind of thing, and to hold no name."""
        text, of_kind = self.text, self.facts.of_kind
        if not {text.key(article - 1), text.key(article - 2)} & grammar.COPULAS:
            return
        message = "not a kind of thing"
        i = article + 1
        while True:
            start, modifiers = i, []
            while self.at[i] or (text.is_content(i) and not self._ends_noun(i, start)):
                modifiers += [slot] if (slot := self.at[i]) and slot.start == i else []
                i += 1
            head = self.at[i - 1] if i > start else None
            for slot in modifiers:
                if slot is not head:
                    slot.expects.append(
                        Expectation(frozenset(), of_kind(Kind.NAME), 0, FAIR, message)
                    )
                    if head and head.start == slot.end and not head.facts & of_kind(Kind.CLASS):
                        classes = of_kind(Kind.CLASS)  # "a kettle steel"
                        slot.expects.append(Expectation(frozenset(), classes, 0, FAINT, message))
            listed = text.key(i) in (",", "and", "und") and text.is_content(i + 1)
            if head:
                proper = not text.cased or head.whole or text.is_capitalised(head.end - 1)
                proper = proper and (head.whole or head.start not in text.countries)  # "a Soviet"
                # Before a comma it may be an adjective: "a riverside, family-run pub".
                penalty = FAIR if not proper or (listed and text.cased) else FIRM
                offends = of_kind(*_PROPER, *_NUMERIC)
                head.expects.append(
                    Expectation(of_kind(Kind.CLASS), offends, FAIR, penalty, message)
                )
                qualities = of_kind(Kind.THING, Kind.QUALITY)
                head.expects.append(Expectation(frozenset(), qualities, 0, FAINT, message))
            if i == start or not listed or text.record.triples or text.key(i) == ",":
                return
            i += 1

    def _ends_noun(self, i: int, start: int) -> bool:
        """Is this word what follows a noun, as in "a pub near" or "a pub called"?"""
        term = self.text.terms[i]
        if i == start or term.key in grammar.PREPOSITIONS or term.stem in _NEAR:
            return i > start
        verb = term.key.endswith(("ed", "ing")) or term.key in _PARTICIPLES
        return verb or term.key in ("name", "names")

    def _read_neighbours(self, slot: Mention) -> None:
        text, of_kind = self.text, self.facts.of_kind
        i = slot.start - 1
        i -= text.key(i) in grammar.ARTICLES and not self.at[i]
        before, after = text.key(i), text.key(slot.end)
        names = of_kind(Kind.NAME)
        indefinite = i + 1 < slot.start and text.key(i + 1) in grammar.INDEFINITE
        if after == "'s":
            read_owner(text, slot, self.at[slot.end + 1])
        elif after == "," and before in _AT and (outer := self.at[slot.end + 1]):
            read_address(text, slot, outer)
        if text.record.triples:
            read_source(text, slot, i)
        if read_frame(text, slot, i):
            return
        if before in _AT and id(slot) not in self.placed:
            verb = text.key(i - 1)
            placed = verb in PLACING or (verb in ("made", "found") and not text.record.triples)
            if placed and before != "on":
                self._expect_place(slot, FIRM)
            elif before != "on":
                self._expect_place(slot, FAIR if verb in grammar.COPULAS else FAINT)
        elif before in ("called", "named") and not text.record.triples:
            offends = of_kind(*_COMMON, *_NUMERIC, Kind.PLACE)
            slot.expects.append(Expectation(names, offends, FAIR, FAIR, "not a name"))
        elif text.starts_sentence(i + 1) and not self.at[slot.end] and not indefinite:
            # The first sentence is nearly always about the record's own subject.
            weight = FAINT if text.record.triples or i >= 0 else FAIR
            if after != "'s" and (not text.is_content(slot.end) or after.endswith("s")):
                slot.expects.append(
                    Expectation(names, self.everything, weight, weight, "not a name")
                )
        self._read_preposition(slot, i)
        for unit in (before, after):
            if (sort := UNITS.get(stem(unit))) and (unit == after or not unit.isalpha()):
                measured = self.facts.worded_by(sort)
                if measured and not self.at[i if unit == before else slot.end]:
                    message = f"not in {unit}"
                    slot.expects.append(Expectation(measured, self.everything, FAIR, FAIR, message))

    def _read_preposition(self, slot: Mention, i: int) -> None:
        """Add weak expectations for "by X", "made of X" and "X, where". Term `i` precedes X."""
        text, of_kind = self.text, self.facts.of_kind
        before = text.key(i)
        if before in ("by", "from") and not text.is_content(slot.end):
            fits = of_kind(Kind.PERSON, Kind.BODY, Kind.PLACE)
            offends = of_kind(Kind.CLASS, Kind.QUALITY, Kind.THING)
            offends |= frozenset() if text.record.triples else of_kind(Kind.NAME)
            # With a maker or an author in the record, this is where a reader looks for them.
            agents = of_kind(Kind.PERSON, Kind.BODY)
            weight = FAIR if agents and not text.record.triples else FAINT
            slot.expects.append(Expectation(fits, offends, weight, weight, f"after “{before}”"))
        if before in grammar.PREPOSITIONS and text.is_content(i - 1) and not self.at[i - 1]:
            verb = text.terms[i - 1]
            if (worded := self.facts.worded_by(verb.stem)) and not self.facts.announced_by(
                verb.stem
            ):
                message = f"after “{verb.spelling} {before}”"
                slot.expects.append(Expectation(worded, self.everything, FAINT, FAINT, message))
        if text.key(slot.end + (text.key(slot.end) == ",")) == "where":
            offends = self.everything - of_kind(Kind.NAME)
            slot.expects.append(
                Expectation(of_kind(Kind.PLACE), offends, FAINT, FAINT, "not a place")
            )
