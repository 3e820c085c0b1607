"""The inputs that the library's and the server's tests share."""

import json
from pathlib import Path

TESTS = Path(__file__).parents[1]
MODEL = TESTS / "stored" / "v3" / "sentences"
PEOPLE_FILE = TESTS / "golden" / "inputs" / "people.jsonl"
TEXTS_FILE = PEOPLE_FILE.with_suffix(".hyp")
WORDING = '[fields]\nwatts = "It draws {value} watts."\ncolour = "Its colour is {value}."\n'
LAMPS = [
    {"name": "Orb", "watts": 40, "colour": "red"},
    {"name": "Arc", "watts": 60, "colour": "blue"},
]
ROUNDING = 1e-4  # a model's floats depend on its batch in their last digits


def lines(text):
    return list(map(json.loads, text.splitlines()))


def write_lines(path, objects):
    path.write_text("".join(json.dumps(one) + "\n" for one in objects), encoding="utf-8")
    return path


PEOPLE = lines(PEOPLE_FILE.read_text(encoding="utf-8"))
TEXTS = TEXTS_FILE.read_text(encoding="utf-8").splitlines()
