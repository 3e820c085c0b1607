"""Set phrases that call for a field without naming it: "made of", "works for", "X's"."""

from cdec.verify.grammar import word_set
from cdec.verify.rules.annotated import FAINT, FAIR, FIRM, AnnotatedText, Expectation, Mention
from cdec.verify.rules.lexicon.relations import FRAMES, Kind
from cdec.verify.values.stemming import stem, stems

_SITUATING = word_set("is are come comes originates found available published")
_FRAMES = {
    (stem(verb), preposition): stems(word_set(fields))
    for verbs, prepositions, fields in (line.split("|") for line in FRAMES.strip().splitlines())
    for verb in verbs.split()
    for preposition in prepositions.split()
}


def read_frame(text: AnnotatedText, slot: Mention, i: int) -> bool:
    """Expect the field that a set phrase ending at term `i` calls for. True if there is one."""
    fields = _FRAMES.get((text.terms[i - 1].stem, text.keys[i])) if i > 0 else None
    if not fields or text.is_content(slot.end):
        return False
    facts = text.facts.all
    fits = frozenset(n for n, fact in enumerate(facts) if fields & fact.meaning.own)
    if not fits:
        return False
    # "works for Leeds" is short for Leeds Council, and "comes in 2 sizes" counts them.
    short = {n for n, _ in text.facts.places.get(text.keys[slot.start], ())}
    kinds = (Kind.PLACE, Kind.NAME, Kind.BODY, Kind.PERSON, Kind.CLASS, Kind.THING)
    offends = text.facts.of_kind(*kinds) - (slot.facts if short & fits else frozenset())
    firm = not slot.facts <= text.facts.of_kind(Kind.PERSON)  # one may work for a manager
    message = f"not {facts[min(fits)].name}"
    slot.expects.append(Expectation(fits, offends, FAIR, FIRM if firm else FAINT, message))
    return True


def read_owner(text: AnnotatedText, slot: Mention, owned: Mention | None) -> None:
    """In "X's Y is", expect X to be somebody, and Y to be the record's subject."""
    of_kind = text.facts.of_kind
    somebody = of_kind(Kind.BODY, Kind.PERSON, Kind.NAME, Kind.PLACE)
    things = of_kind(Kind.THING, Kind.QUALITY)
    if slot.start == 0 or text.starts_sentence(slot.start):  # with no article before it
        things |= of_kind(Kind.CLASS)
    reward = 0 if text.record.triples else FAIR  # there, any subject can own
    slot.expects.append(Expectation(somebody, things, reward, FAIR, "not an owner"))
    if owned and not text.record.triples and text.key(owned.end) in ("is", "was", "has"):
        offends = of_kind(Kind.THING, Kind.BODY)
        owned.expects.append(Expectation(of_kind(Kind.NAME), offends, FAIR, FAIR, "not a name"))


def read_source(text: AnnotatedText, slot: Mention, i: int) -> None:
    """Among triples, expect an object after "is from" or "is found in"."""
    if text.key(i) in ("from", "in", "by") and text.key(i - 1) in _SITUATING:
        subjects = text.facts.of_kind(Kind.NAME)
        objects = frozenset(range(len(text.facts.all))) - subjects
        slot.expects.append(Expectation(objects, subjects, FAINT, FAINT, "not an object"))


def read_address(text: AnnotatedText, inner: Mention, outer: Mention) -> None:
    """In "in X, Y.", expect the country to come last."""
    places = text.facts.of_kind(Kind.PLACE)
    ends = text.key(outer.end) in (".", ",", "and", "")
    if ends and inner.facts & places and outer.facts & places:
        countries = frozenset(n for n in places if text.facts.all[n].name.endswith("country"))
        message = "which comes last in an address"
        inner.expects.append(Expectation(frozenset(), countries, 0, FAIR, message))
        outer.expects.append(Expectation(countries, frozenset(), FAIR, 0, message))
