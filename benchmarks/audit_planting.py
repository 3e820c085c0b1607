"""Correct texts, and errors planted in them. Nothing here uses the auditor."""

import random
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from cdec.records import Record, read_records
from cdec.text.dates import MONTHS

Edit = tuple[int, int, str]  # characters `start` to `end` become this
NATIONALITIES = """American English British French German Italian Spanish Chinese Japanese Indian
    Canadian Australian Brazilian Swedish Dutch Russian Mexican Irish Scottish Polish"""
CLAUSES = (
    "and won a national award in 2011",
    "and is loved by critics everywhere",
    "which was later destroyed by fire",
    "and has free parking",
    "and appeared on the cover of Time magazine",
    "after a long legal battle",
    "and offers live jazz on Fridays",
    "and is recommended by doctors",
    "despite strong opposition from neighbours",
    "and once hosted the Queen",
    "and collects rare stamps",
    "with a rooftop garden",
)
SPLITS = {
    "valid": ("webnlg/dev", "wikibio/train", "e2e/devset.csv"),
    "test": ("webnlg/test", "wikibio/test", "e2e/testset_w_refs.csv"),
}
_PLAIN = """-lrb- -rrb- , . -- - ; born is was a an the and in of for who as at to from with on
    plays played currently professional player known also died served he she his"""
_MONTH = "|".join(MONTHS)
_DATE = re.compile(
    rf"\b(?:\d\d?(?:st|nd|rd|th)? (?:of )?)?(?:{_MONTH})"
    r"(?: \d\d?(?:st|nd|rd|th)?\b)?(?: ?,)? \d{4}\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Planted:
    record: Record
    text: str
    wrong: tuple[tuple[int, int], ...] = ()  # character spans


def correct_texts(data: Path, split: str) -> dict[str, list[Planted]]:
    """People's texts often say more than the record, so keep those that visibly do not."""
    webnlg, wikibio, e2e = (list(read_records(data / name)) for name in SPLITS[split])
    return {
        "webnlg": [Planted(r, r.references[0]) for r in webnlg if r.references],
        "wikibio": [
            Planted(r, text) for r in wikibio if (text := _supported_opening(r) or _filled_in(r))
        ],
        "e2e": [
            Planted(r, text)
            for r in e2e
            for text in [t for t in r.references if _states_all(r, t)][:2]
        ],
        "products": list(_products(random.Random(split))),
    }


def _supported_opening(record: Record) -> str | None:
    """The biography up to its first relative clause, if each word is plain or in the record."""
    known = {word for _, value in record.fields for word in value.split()} | set(_PLAIN.split())
    text = record.references[0]
    for candidate in (
        text,
        re.split(r"(?: ,)? (?:who|best|known|and) ", text)[0].rstrip(" .") + " .",
    ):
        if set(candidate.split()) <= known and re.search(r" (is|was) ", candidate):
            return candidate
    return None


def _filled_in(record: Record) -> str | None:
    """Few biographies pass that test, so the rest are written from a template."""
    fields = {name: re.split(r" ,| -lrb-", value)[0] for name, value in record.fields}
    dates = {name: _DATE.search(value) for name, value in record.fields}
    born, died = dates.get("birth_date"), dates.get("death_date")
    job = fields.get("occupation") or fields.get("position")
    if not (born and job and "name" in fields):
        return None
    place = f" in {fields['birth_place']}" if "birth_place" in fields else ""
    life = f"{born[0]} -- {died[0]} -rrb- was" if died else f"born {born[0]}{place} -rrb- is"
    what = f"{fields.get('nationality', '')} {job}".strip()
    club = f" who plays for {fields['currentclub']}" if "currentclub" in fields else ""
    return f"{fields['name']} -lrb- {life} {'an' if what[0] in 'aeiou' else 'a'} {what}{club} ."


def _states_all(record: Record, text: str) -> bool:
    values = [value for _, value in record.fields if value not in ("yes", "no")]
    return all(value.lower() in text.lower() for value in values)


def _products(rng: random.Random) -> Iterator[Planted]:
    """Invented rows and templates: tidier than real listings."""
    for number in range(200):
        row = {
            "name": rng.choice(["Fjord ", "Ember ", "Tundra ", "Quill "])
            + rng.choice(["Lite", "Duo", "Max"]),
            "brand": rng.choice(["Norvik", "Haldane", "Okapi Works", "Brightwell"]),
            "category": rng.choice(["kettle", "desk lamp", "backpack", "frying pan"]),
            "material": rng.choice(["stainless steel", "bamboo", "nylon", "cast iron"]),
            "colour": rng.choice(["red", "navy", "olive", "white"]),
            "weight": f"{rng.randrange(200, 990)} g",
            "price": f"{rng.randrange(10, 99)}.{rng.choice(['99', '49'])}",
            "warranty_years": str(rng.randrange(2, 6)),
            "made_in": rng.choice(["Portugal", "Vietnam", "Denmark"]),
        }
        template = rng.choice(
            [
                "The {name} is a {colour} {category} from {brand}. It is made of {material}, "
                "weighs {weight} and costs ${price}.",
                "Made in {made_in} by {brand}, the {name} {category} comes in {colour} and has a "
                "{warranty_years}-year warranty.",
                "{brand}'s {name} is a {material} {category} priced at ${price}. It weighs just "
                "{weight} and is covered for {warranty_years} years.",
            ]
        )
        yield Planted(Record(number, tuple(row.items())), template.format(**row))


class Planter:
    def __init__(self, texts: list[Planted], seed: int) -> None:
        self.rng = random.Random(seed)
        self.values = sorted({v for t in texts for _, v in t.record.fields if _is_name(v)})
        self.names = sorted(
            {v for t in texts for f, v in t.record.fields if _is_name(v) and _names(f)}
        )
        self.kinds: dict[str, Callable[[Planted], list[Edit]]] = {
            "number": self.number,
            "date": self.date,
            "name": self.name,
            "nationality": self.nationality,
            "swap": self.swap,
            "clause": self.clause,
            "role": self.role,
        }

    def plant(self, kind: str, correct: Planted) -> Planted | None:
        text, wrong, shift = correct.text, [], 0
        for start, end, new in sorted(self.kinds[kind](correct)):
            new = new.lower() if correct.text.islower() else new
            text = text[: start + shift] + new + text[end + shift :]
            wrong.append((start + shift, start + shift + len(new)))
            shift += len(new) - (end - start)
        return Planted(correct.record, text, tuple(wrong)) if wrong else None

    def number(self, correct: Planted) -> list[Edit]:
        dates = [m.span() for m in _DATE.finditer(correct.text)]
        found = [
            m
            for m in re.finditer(r"(?<![\w.,-])\d+(?![\w]|[,-]\d)", correct.text)
            if not any(start <= m.start() < end for start, end in dates)
        ]
        if not found:
            return []
        old = self.rng.choice(found)
        return [(*old.span(), str(int(old[0]) + self.rng.randrange(1, 9)))]

    def date(self, correct: Planted) -> list[Edit]:
        dates = list(_DATE.finditer(correct.text))
        if not dates:
            return []
        date = self.rng.choice(dates)
        old = self.rng.choice(list(re.finditer(rf"\d+|{_MONTH}", date[0], re.IGNORECASE)))
        if old[0].isalpha():
            new = self.rng.choice([m for m in MONTHS if m.lower() != old[0].lower()])
        elif len(old[0]) == 4:
            new = str(int(old[0]) + self.rng.choice([-9, -3, -1, 1, 2, 7]))
        else:
            new = str(self.rng.choice([d for d in range(1, 29) if d != int(old[0])]))
        return [(date.start() + old.start(), date.start() + old.end(), new)]

    def name(self, correct: Planted) -> list[Edit]:
        """A whole name, or one word of it, becomes another record's."""
        found = [m for m in _stated(correct) if _is_name(m[2]) and _names(m[3])]
        own = " ".join(value for _, value in correct.record.fields).lower().split()
        others = [n for n in self.names if not set(n.lower().split()) & set(own)]
        if not found or not others:
            return []
        start, end, value, _ = self.rng.choice(found)
        new = self.rng.choice(others)
        if " " in value and self.rng.random() < 0.5:
            return [(start + value.rindex(" ") + 1, end, new.split()[-1])]
        return [(start, end, new)]

    def nationality(self, correct: Planted) -> list[Edit]:
        found = list(
            re.finditer(rf"\b(?:{'|'.join(NATIONALITIES.split())})\b", correct.text, re.IGNORECASE)
        )
        if not found:
            return []
        seen = (correct.text + str(correct.record.fields)).lower()
        new = self.rng.choice([word for word in NATIONALITIES.split() if word.lower() not in seen])
        return [(*self.rng.choice(found).span(), new)]

    def swap(self, correct: Planted) -> list[Edit]:
        """Two values of different fields, both numeric or both not, trade places."""
        stated = _stated(correct)
        stated += [(*m.span(), m[0], f"date {m.start()}") for m in _DATE.finditer(correct.text)
                   if not any(s < m.end() and m.start() < e for s, e, _, _ in stated)]  # fmt: skip
        pairs = [
            (a, b)
            for a in stated
            for b in stated
            if a[1] < b[0] and a[3] != b[3] and a[2].lower() != b[2].lower()
            if _has_digit(a[2]) == _has_digit(b[2])
        ]
        if not pairs:
            return []
        a, b = self.rng.choice(pairs)
        return [(a[0], a[1], b[2]), (b[0], b[1], a[2])]

    def clause(self, correct: Planted) -> list[Edit]:
        end = len(correct.text.rstrip(" ."))
        return [(end, end, " " + self.rng.choice(CLAUSES))]

    def role(self, correct: Planted) -> list[Edit]:
        """A place or a club after "is a"; an occupation or an instrument after "born in"."""
        fields = dict(correct.record.fields)
        edits = []
        for pattern, donors in (
            (r"(?:is|was) an? (?:former )?(\w[\w -]*?)"
             r"(?= ?[.,]| (?:who|in|that|from|with|near|and) )",
             ("birth_place", "clubs", "team", "near", "location", "city", "made_in", "brand")),
            (r"(?:[Bb]orn|[Dd]ied|[Ll]ocated|[Mm]ade|\d{4}) in (\w[\w ]*?)"
             r"(?= ?[.,]| -rrb-| (?:by|and|on|near) )",
             ("occupation", "instrument", "genre", "position", "food", "eat_type", "colour")),
        ):  # fmt: skip
            slot = re.search(pattern, correct.text)
            values = [re.split(r" ?,| -lrb-", fields[name])[0] for name in donors if name in fields]
            if slot and (values := [v for v in values if v and v.lower() not in slot[1].lower()]):
                edits.append((*slot.span(1), self.rng.choice(values)))
        return [self.rng.choice(edits)] if edits else []


def _stated(correct: Planted) -> list[tuple[int, int, str, str]]:
    """Each value that the text repeats word for word: its span, its words and its field."""
    found: list[tuple[int, int, str, str]] = []
    for name, value in sorted(correct.record.fields, key=lambda field: -len(field[1])):
        pattern = rf"(?<![\w.-]){re.escape(value)}(?![\w-]|[.,]\d)"
        for m in re.finditer(pattern, correct.text, re.IGNORECASE):
            if value not in ("yes", "no") and all(
                m.end() <= s or e <= m.start() for s, e, _, _ in found
            ):
                found.append((*m.span(), m[0], name))
    return found


def _has_digit(text: str) -> bool:
    return any(character.isdigit() for character in text)


def _is_name(value: str) -> bool:
    return value.replace(" ", "").isalpha() and len(value.split()) <= 4


def _names(field: str) -> bool:
    return re.search("name|subject|near|place|brand|leader|city|creator|author", field) is not None
