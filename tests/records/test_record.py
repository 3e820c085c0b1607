import json

import pytest

import cdec
from cdec.records import Fact, ReadOptions, record_from_line, record_to_line, records_from_objects
from tests.conftest import STORED

SHIRT = {"name": "Tee", "note": "", "Sizes": [{"cost": 9, "code": "s"}, {"cost": 12}]}
FACTS = [
    Fact("name", "Tee", 0, ()),
    Fact("sizes_cost", "9", 1, ("Sizes", 0, "cost")),
    Fact("sizes_cost", "12", 2, ("Sizes", 1, "cost")),
]


def read(data):
    return next(records_from_objects([data], ReadOptions(ignore_fields=("sizes_code",))))


@pytest.mark.parametrize(
    "data", [{"id": 7, **SHIRT, "text": "A tee."}, {"table": SHIRT}, {"table": [*SHIRT.items()]}]
)
def test_facts_keep_their_position_and_path(data):
    assert read(data).facts == FACTS
    assert record_from_line(record_to_line(read(data))).facts == FACTS


def test_taking_a_fact_out_does_not_renumber_the_rest():
    assert read(SHIRT).with_facts(FACTS[2:]).facts == FACTS[2:]


@pytest.mark.parametrize("faithful", [False, True])
def test_a_generated_word_names_the_position_of_its_source(faithful):
    table = {"note": "n/a", "name": "Ada Quill", "birth": {"date": "3 July 1966"}}
    (result,) = cdec.load(STORED / "model").generate([table], faithful=faithful)
    sources = {token.token: token.source for token in result.tokens}
    assert (sources["1966"].position, sources["1966"].path) == (2, ("birth", "date"))
    assert sources["1966"] == cdec.Source(field="birth_date", index=2)


def test_an_audited_word_tells_fields_of_one_name_apart(cli, tmp_path):
    path = tmp_path / "shirt.jsonl"
    path.write_text(json.dumps(SHIRT | {"text": "Tee costs 12"}))
    line = json.loads(cli("audit", "--input", path, "--output-format", "jsonl").out)
    assert line["tokens"][2]["source"] == {
        "field": "sizes_cost",
        "index": 0,
        "position": 3,
        "path": ["Sizes", 1, "cost"],
    }
