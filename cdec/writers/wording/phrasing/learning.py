"""Learning the phrase table from the corpus: `python -m cdec.writers.wording.phrasing.learning`.

A phrase that adds a word to its heading, as "weighs" does, is kept only if tables agree on it.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

import msgspec

from cdec.text import inflection
from cdec.verify.grammar import FUNCTION_WORDS
from cdec.verify.values.stemming import stem
from cdec.writers.wording.phrasing import glossary
from cdec.writers.wording.phrasing import table as keys
from cdec.writers.wording.phrasing.headings import FLAG, dimension_of, in_words, kind_of
from cdec.writers.wording.phrasing.table import VALUE, Phrase, PhraseTable, key
from cdec.writers.wording.shapes import Shape, shape_of

CORPUS = Path(__file__).with_name("corpus")
GLOSSARY = CORPUS / "glossary"
_AGREED = 0.7  # the share of a heading's tables that must add the same word
_COMMON = 12  # headings that take a word, such as "comes", before one table may vouch for it
_LEAST_HEADINGS = 3  # behind a new spelling of a word, or the role of a last word

_TWO_SENSES = ("min", "nm", "in", "mb", "pa")  # minimum, nanometres, millibars, per annum

T = TypeVar("T")
_dumps = msgspec.json.Encoder(order="deterministic").encode


class Line(NamedTuple):
    """One column of a table in the corpus."""

    header: str
    value: str
    role: str = ""
    meaning: str = ""
    unit: str = ""
    phrase: Phrase = Phrase("")

    @property
    def kind(self) -> str:
        shape = shape_of(self.value, self.meaning)
        return FLAG if self.phrase.denial else kind_of(shape, self.value, self.unit)


class Table(NamedTuple):
    subject: str
    of: str  # its class
    lines: list[Line]


def read_corpus(folder: Path = CORPUS) -> Iterator[Table]:
    for (subject, of), lines in glossary.read_blocks(folder):
        yield Table(subject, of, [_line(*cells) for cells in lines])


def _line(header: str, value: str, *others: str) -> Line:
    if len(others) == 1:
        return Line(header, value, others[0])
    meaning, unit, written, opening = [*others, ""][:4]
    written = written.replace("It had ", "It has ")  # the heading does not give the tense
    return Line(header, value, "", meaning, unit, glossary.written_phrase(written, opening))


def learn(tables: Sequence[Table], glossary_folder: Path = GLOSSARY) -> PhraseTable:
    lines = [line for table in tables for line in table.lines]
    words = {word.lower() for line in lines for word in re.findall(r"\w{2,}", line.meaning)}
    kinds = [table.subject for table in tables]
    kinds += [line.value for line in lines if line.role == keys.KIND]
    learned = PhraseTable(
        _spellings(lines),
        *_units(lines),
        words={word for word in words if not inflection.lemmas(word)},
        kinds={inflection.head_of(kind)[1].lower() for kind in kinds},
    )
    glossary.add_words(learned, glossary_folder)
    learned.roles = _roles(lines, learned)
    learned.classes = _classes(tables, learned)
    learned.phrases = _exact_phrases(tables, learned)
    glossary.add_phrases(learned, glossary_folder)
    return learned


def _abbreviates(short: str, word: str) -> bool:
    letters = iter(word.lower())
    return short[:1].lower() == word[:1].lower() and all(c in letters for c in short.lower())


def _letters(text: str) -> str:
    return re.sub(r"[^a-z]", "", text.lower())


def _spellings(lines: Sequence[Line]) -> dict[str, str]:
    """Find the words of headings that their meanings give capitals or a hyphen, as "Wi-Fi".

    Abbreviations are left to the glossary: a few tables cannot show that `pub` has one sense.
    """
    found = defaultdict[str, list[str]](list)
    for line in lines:
        meant = {_letters(word): word for word in line.meaning.split()}
        for word in filter(str.isalpha, in_words(line.header).split()):
            if _letters(word) in meant:
                found[word].append(meant[_letters(word)])
    return {
        word: full
        for word, own in found.items()
        if (full := _agreed(own)) and full != word and len(word) > 1
        if own.count(full) >= _LEAST_HEADINGS or not inflection.lemmas(word)
    }


def _units(lines: Sequence[Line]) -> tuple[dict[str, str], dict[str, list[str]]]:
    """Find the endings of headings that are units. Of those that may not be, keep the nouns."""
    found = defaultdict[str, list[str]](list)
    nouns = defaultdict[str, set[str]](set)
    for line in lines:
        words = in_words(line.header).lower().replace("(", "").replace(")", "").split()
        if shape_of(line.value) not in (Shape.NUMBER, Shape.YEAR) or len(words) < 2 or line.role:
            continue
        meant = line.meaning.split()
        kept = [i for i, word in enumerate(words) if any(_abbreviates(word, w) for w in meant)]
        start = kept[-1] + 1 if kept and kept[-1] < len(words) - 1 else len(words) - 1
        found[" ".join(words[start:]).removeprefix("in ")].append(line.unit)
        if line.unit and meant:
            nouns[dimension_of(line.unit)].add(meant[-1])
    units = {}
    for ending, own in found.items():
        unit = _agreed(list(filter(None, own)), 0.5) or ""
        short, full = sorted(map(_letters, (ending, unit)), key=len)
        if unit and (_abbreviates(short, full) or dimension_of(ending) == dimension_of(unit)):
            units[ending] = unit
    doubtful = (
        ending
        for ending, unit in units.items()
        if len(ending) == 1 or ending in _TWO_SENSES or _agreed(found[ending], 0.75) != unit
    )
    return units, {e: sorted(nouns[dimension_of(units[e])]) for e in doubtful if e.isalpha()}


def _roles(lines: Sequence[Line], table: PhraseTable) -> dict[str, tuple[str, float]]:
    found = defaultdict[str, list[str]](list)
    for line in lines:
        meaning = table.read(line.header).meaning.lower()
        found[meaning].append(line.role)
        if " " in meaning:
            found[f"* {meaning.split()[-1]}"].append(line.role)
    roles = {}
    for meaning, own in found.items():
        role, count = Counter(filter(None, own)).most_common(1)[0] if any(own) else ("", 0)
        share = round(count / (len(own) + 0.5), 2)  # one table alone is not agreement
        is_ending = meaning.startswith("* ")
        is_telling = count >= _LEAST_HEADINGS and meaning[2:] not in FUNCTION_WORDS["en"]
        if share >= 0.6 and is_telling if is_ending else share >= 0.25:
            roles[meaning] = role, share
    # A heading that has a sentence must not fall to the role of its last word.
    spared = (m for m in found if m not in roles and f"* {m.rpartition(' ')[2]}" in roles)
    return roles | dict.fromkeys(spared, ("", 0.0))


def _classes(tables: Sequence[Table], table: PhraseTable) -> dict[str, tuple[int, int, int]]:
    counts = defaultdict[str, Counter[str]](Counter)
    for own in tables:
        words = {word for line in own.lines for word in table.read(line.header).meaning.split()}
        for word in ("", *words):
            counts[word][own.of] += 1
    return {
        w: (n[keys.PERSON], n[keys.THE], n[keys.BARE]) for w, n in counts.items() if n.total() > 1
    }


def _exact_phrases(tables: Sequence[Table], table: PhraseTable) -> dict[str, Phrase]:
    found = defaultdict[tuple[str, str, str], list[Phrase]](list)
    takers = defaultdict[str, set[str]](set)
    for own in tables:
        classes = [own.of, keys.LITERAL] + [keys.ANY_THING] * (own.of != keys.PERSON)
        for line in (line for line in own.lines if line.phrase.sentence):
            read = table.read(line.header, bool(line.unit))
            # Where we miss a heading's unit, its sentence would lack one.
            spellings = {line.meaning, read.meaning if read.unit == line.unit else line.meaning}
            for meaning in map(str.lower, spellings):
                for of in classes:
                    found[meaning, line.kind, of].append(line.phrase)
                for word in _added(line.phrase.sentence, meaning):
                    takers[word].add(meaning)
    common = {word for word, headings in takers.items() if len(headings) >= _COMMON}
    common = {word for word in common if "VERB" in inflection.lemmas(word) and word.endswith("s")}
    chosen = {
        place: phrase
        for place, own in found.items()
        if (phrase := _best(own, place[0], common, adds=place[2] != keys.LITERAL))
    }

    def is_redundant(meaning: str, kind: str, of: str) -> bool:
        wider = [keys.ANY_THING] * (of in (keys.THE, keys.BARE)) + [keys.LITERAL] * (
            of != keys.LITERAL
        )
        others = (chosen[meaning, kind, w] for w in wider if (meaning, kind, w) in chosen)
        return next(others, None) == chosen[meaning, kind, of]

    return {key(*place): phrase for place, phrase in chosen.items() if not is_redundant(*place)}


def _best(phrases: Sequence[Phrase], meaning: str, common: set[str], adds: bool) -> Phrase | None:
    """Choose a heading's commonest sentence, among those whose added words are agreed on."""
    votes = Counter(word for phrase in phrases for word in _added(phrase.sentence, meaning))

    def is_safe(sentence: str) -> bool:
        added = _added(sentence, meaning)
        is_inflected = not set(_content(meaning)) <= {*_content(sentence), "number", "date"}
        if is_inflected and len(phrases) == 1 and " " not in meaning:
            return False  # the `base` of one table is not what every row is based in
        least = 1 if added <= common and _has_all(sentence, meaning) else 2
        is_agreed = all(votes[word] >= max(least, _AGREED * len(phrases)) for word in added)
        if not (added or _has_all(sentence, meaning)):  # "It is in {value}" may suit few tables
            return adds and sentences[sentence] >= max(2, len(phrases) / 2)
        return (not added or (adds and is_agreed)) and f"the {VALUE}." not in sentence

    sentences = Counter(phrase.sentence for phrase in phrases)
    sentence = next((s for s, _ in sentences.most_common() if is_safe(s)), None)
    if sentence is None:
        return None
    own = [phrase for phrase in phrases if phrase.sentence == sentence]
    opening = _agreed([phrase.opening for phrase in own], 0.5) or ""
    is_usual = sum(phrase.opening == opening for phrase in phrases) >= max(2, len(phrases) / 2)
    return Phrase(
        sentence,
        count=len(phrases),
        values=keys.LOWER * (2 * sum(bool(phrase.values) for phrase in phrases) > len(phrases)),
        denial=Counter(phrase.denial for phrase in own).most_common(1)[0][0],
        opening=opening if is_usual and adds else "",
        ends=sum(phrase.ends for phrase in phrases) >= max(2, _AGREED * len(phrases)),
    )


def _content(text: str) -> list[str]:
    words = re.findall(r"\w+", re.sub(r"\{\w+\}", "", text.lower()))
    return [word for word in words if word not in FUNCTION_WORDS["en"]]


def _added(sentence: str, meaning: str) -> set[str]:
    known = set(map(stem, _content(meaning)))
    return {word for word in _content(sentence) if stem(word) not in known}


def _has_all(sentence: str, meaning: str) -> bool:
    said = set(map(stem, _content(sentence)))
    return all(stem(word) in said for word in _content(meaning) if word not in ("number", "date"))


def _agreed(votes: Sequence[T], share: float = _AGREED) -> T | None:
    best = Counter(votes).most_common(1)
    return best[0][0] if best and best[0][1] >= share * len(votes) else None


def to_json(table: PhraseTable) -> str:
    """Write one entry a line, in order, so that a change to the corpus gives a readable diff."""
    parts = []
    for name, part in msgspec.structs.asdict(table).items():
        text = _dumps(part).decode()
        if isinstance(part, dict):
            entries = (_dumps({k: part[k]}).decode()[1:-1] for k in sorted(part))
            text = "{\n" + ",\n".join(entries) + "\n}"
        parts.append(f'"{name}": {text}')
    return "{" + ",\n".join(parts) + "}\n"


if __name__ == "__main__":
    keys.SHIPPED.write_text(to_json(learn(list(read_corpus()))), encoding="utf-8")
