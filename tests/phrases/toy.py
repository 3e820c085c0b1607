"""Invented corpora: a language that puts its verb last, and cafés with their descriptions."""

import random

from cdec.phrases.bitext import Bitext
from cdec.records import Record, record_to_line

SUBJECTS = {"miu": "cat", "wof": "dog", "piri": "bird", "|||": "<s>"}
OBJECTS = {"blub": "fish", "pano": "loaf", "[x]": "a&amp;b"}
ADJECTIVES = {"roa": "red", "gran": "big", "vel": "very old", "lesh": "quiet"}
VERBS = {"sika": "sees", "nomu": "eats", "talo": "talks to", "hurra": "|||"}


def bitext(size, seed=0):
    rng = random.Random(seed)

    def noun(nouns):
        name, quality = rng.choice(list(nouns)), rng.choice(["", *ADJECTIVES])
        return f"{name} {quality}", f"the {ADJECTIVES.get(quality, '')} {nouns[name]}"

    sources, targets = [], []
    for _ in range(size):
        who, whom, verb = noun(SUBJECTS), noun(OBJECTS), rng.choice(list(VERBS))
        sources.append(f"{who[0]} {whom[0]} {verb} 。".split())
        targets.append(f"{who[1]} {VERBS[verb]} {whom[1]} .".split())
    return Bitext(sources, targets, [True] * size)


def write_bitext(prefix, size, seed=0):
    text = bitext(size, seed)
    for language, sentences in (("xx", text.sources), ("en", text.targets)):
        lines = "".join(" ".join(words) + "\n" for words in sentences)
        prefix.with_suffix(f".{language}").write_text(lines, encoding="utf-8")


def cafes(size=300):
    rng = random.Random(0)
    peoples = {"Ost": "Ostic", "Vel": "Marnish", "Dun": "Korvan", "Rye": "Tessan"}
    for number in range(size):
        region, welcome = rng.choice(list(peoples)), rng.choice(["yes", "no", None])
        fields = [("name", f"Cafe{number}"), ("region", f"Town{number}, {region}")]
        text = f"Cafe{number} is a {rng.choice(['', '', 'peerless '])}{peoples[region]} diner"
        if welcome:
            fields.append(("family_friendly", welcome))
            text += f" and is {'not ' * (welcome == 'no')}kid-friendly"
        yield Record(number, tuple(fields), (text + ".",))


def write_cafes(path):
    path.write_bytes(b"".join(map(record_to_line, cafes())))
