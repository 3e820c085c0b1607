"""Count added, wrong and missing attributes in E2E outputs, by patterns that know that corpus.

It shares nothing with cdec's own check, so it can judge it.
`python -m benchmarks.e2e_slots` tries it on the challenge baseline's output.
"""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from statistics import fmean

from benchmarks.harness import DATA
from cdec.records import read_records

_KIDS = r"(?:family|families|child|children|kid|kids)"
_OUT_OF = r"(?: out of (?:5|five)|[- ]stars?)"
_RATED = r"(?:customer[- ]|customer service )?(?:rat(?:ed|ings?)|reviews?|satisfaction)"
_PRICED = r"(?:pric(?:es?|ed|ing)|cost)"


def _rating(number: str, adjective: str) -> str:
    after = rf"{_RATED}(?: (?:is|are|of|as|it))* (?:{adjective})\b(?![- ]{_PRICED})"
    return rf"\b(?:{number}){_OUT_OF}|\b(?:{adjective})[- ]{_RATED}|{after}"


def _price(amount: str, adjective: str) -> str:
    after = rf"{_PRICED}(?: (?:range|is|are|of|in|the))* (?:{adjective})\b(?![- ]{_RATED})"
    return rf"{amount}|\b(?:{adjective})[- ]{_PRICED}|{after}"


# For each attribute, its meanings. The values on one line mean the same.
PATTERNS = {
    "eat_type": {"coffee shop": "coffee|caf[eé]", "pub": r"\bpub\b", "restaurant": "restaurant"},
    "food": {
        "fast food": "fast[- ]food",
        "english": "english|british",
        **{food: food for food in ("chinese", "french", "indian", "italian", "japanese")},
    },
    "area": {"riverside": "river", "city centre": r"cent(?:re|er)\b"},
    "price_range": {
        "cheap|less than £20": _price(r"cheap|inexpensive|(?:less than|under) £20", "low"),
        "moderate|£20-25": _price(r"£20 ?(?:-|to|and) ?£?25", "moderate(?:ly)?|average|mid|medium"),
        "high|more than £30": _price(r"\bexpensive|(?:more than|over) £30", "high(?:ly|er)?"),
    },
    "customer_rating": {
        "low|1 out of 5": _rating("1|one", "low(?:ly)?|poor(?:ly)?"),
        "average|3 out of 5": _rating("3|three", "average|moderate(?:ly)?"),
        "high|5 out of 5": _rating("5|five", "high(?:ly)?|excellent|great"),
    },
}
_NO_KIDS = rf"(?:\bnot|\bnon|n't|\bno)\b(?:[- ]\w+){{0,3}}?[- ]{_KIDS}\b|adult"


def errors(fields: Mapping[str, str], text: str, places: Iterable[str]) -> Counter[str]:
    """`places` are all the corpus's names of venues."""
    found, text = Counter(attributes=len(fields)), text.lower()
    own = [fields[name].lower() for name in ("name", "near") if name in fields]
    found["missing"] += sum(name not in text for name in own)
    for name in sorted({*own, *places}, key=len, reverse=True):
        found["added"] += name in text and name not in own
        text = text.replace(name, "_")
    said = {
        attribute: {values for values, pattern in meanings.items() if re.search(pattern, text)}
        for attribute, meanings in PATTERNS.items()
    }
    denied, rest = re.search(_NO_KIDS, text), re.sub(_NO_KIDS, "", text)
    said["family_friendly"] = {"no"} if denied else set()
    said["family_friendly"] |= {"yes"} if re.search(rf"\b{_KIDS}\b", rest) else set()
    if fields.get("eat_type") != "restaurant":  # any venue may be called one
        said["eat_type"].discard("restaurant")
    for attribute, meanings in said.items():
        value = fields.get(attribute, "").lower()
        right = {values for values in meanings if value in values.split("|")}
        if value and not right:
            found["wrong" if meanings else "missing"] += 1
        else:
            found["added"] += len(meanings - right)
    return found


def shares(tables: list[dict[str, str]], texts: Iterable[str]) -> dict[str, float]:
    """In percent of all attributes."""
    places = {table[name].lower() for table in tables for name in ("name", "near") if name in table}
    total: Counter[str] = Counter()
    for table, text in zip(tables, texts, strict=True):
        total.update(errors(table, text, places))
    return {kind: 100 * total[kind] / total["attributes"] for kind in ("added", "wrong", "missing")}


def yes_or_no_share(tables: list[dict[str, str]], texts: Iterable[str]) -> float:
    """The percentage of the `family_friendly` fields that the texts state rightly."""
    asked = (
        errors({"family_friendly": table["family_friendly"]}, text, ())
        for table, text in zip(tables, texts, strict=True)
        if "family_friendly" in table
    )
    return 100 * fmean(not (found["wrong"] or found["missing"]) for found in asked)


def challenge_baseline() -> dict[str, float]:
    with (DATA / "e2e" / "tgen-output.tsv").open(encoding="utf-8-sig", newline="") as lines:
        outputs = {row["MR"]: row["output"] for row in csv.DictReader(lines, delimiter="\t")}
    records = list(read_records(str(DATA / "e2e" / "testset_w_refs.csv")))
    texts = [outputs[dict(record.columns)["mr"]] for record in records]
    return shares([dict(record.fields) for record in records], texts)


if __name__ == "__main__":
    print(challenge_baseline())
