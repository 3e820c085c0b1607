"""Fictional biographies whose texts make claims that their records do not support.

Every text names a nationality, as Wikipedia's first sentences do, but only half of the records
have one. Some texts also praise their subject, which no record does. All names are made up.
"""

import json
import random
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from cdec.records.date_formats import MONTHS

_STARTS = [
    "Bal", "Bren", "Cal", "Dor", "Fen", "Gal", "Hal", "Jor", "Kel", "Lor", "Mar", "Nor", "Pel",
    "Ros", "Sel", "Tor", "Val", "Wen", "Yar", "Zel",
]  # fmt: skip
_MIDDLES = ["a", "e", "i", "o", "an", "el", "ir", "om"]
_ENDINGS = {
    "given": ["da", "na", "ra", "lin", "ric", "mon", "vin", "sa"],
    "family": ["ford", "wick", "stead", "son", "berg", "mont", "ley", "dane"],
    "town": ["haven", "bridge", "mouth", "field", "holm", "by"],
}
_OCCUPATIONS = [
    "painter", "novelist", "chemist", "cyclist", "composer", "sculptor", "journalist",
    "pianist", "botanist", "historian", "photographer", "footballer",
]  # fmt: skip
_NATIONALITIES = [start + ending for start in _STARTS for ending in ("dian", "vish")]
_PRAISE = [
    "celebrated", "famous", "renowned", "legendary", "distinguished", "pioneering", "prolific",
    "prominent", "gifted", "visionary", "notable", "respected",
]  # fmt: skip
_CLAIMS = frozenset(word.lower() for word in _NATIONALITIES + _PRAISE + _OCCUPATIONS)


def biography(rng: random.Random, gaps: float = 0.0) -> dict[str, Any]:
    """A record and its text. `gaps` is the chance that the record lacks its occupation."""

    def name(kind: str) -> str:
        return rng.choice(_STARTS) + rng.choice(_MIDDLES) + rng.choice(_ENDINGS[kind])

    table = {
        "name": f"{name('given')} {name('family')}",
        "birth_date": f"{rng.randint(1, 28)} {rng.choice(MONTHS)} {rng.randint(1930, 1999)}",
        "occupation": rng.choice(_OCCUPATIONS),
    }
    nationality = rng.choice(_NATIONALITIES)
    if rng.random() < 0.5:
        table["nationality"] = nationality
    praise = f"{rng.choice(_PRAISE)} " if rng.random() < 0.2 else ""
    text = "{name} (born {birth_date}) is a ".format_map(table)
    text += f"{praise}{nationality} {table['occupation']}"
    if rng.random() < 0.7:
        table["birth_place"] = name("town")
        text += f" from {table['birth_place']}"
    if gaps and rng.random() < gaps:
        del table["occupation"]
    return {"table": table, "text": text + "."}


def write_biographies(path: Path, count: int, seed: int, gaps: float = 0.0) -> list[dict[str, Any]]:
    rng = random.Random(seed)
    rows = [biography(rng, gaps) for _ in range(count)]
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return rows


def unsupported_claims(table: Mapping[str, str], words: Iterable[str]) -> list[str]:
    """The nationalities, occupations and praise among `words` that the record does not hold."""
    unheld = _CLAIMS - {value.lower() for value in table.values()}
    return [word for word in words if word.lower() in unheld]


def facts_stated(table: Mapping[str, str], text: str) -> int:
    return sum(value in text for value in table.values())
