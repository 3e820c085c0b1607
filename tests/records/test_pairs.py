import json

import pytest

from cdec.records import ReadOptions, record_to_line
from cdec.records.options import NAMING

NEW = ReadOptions(naming=NAMING)
RELEASED = ReadOptions.from_json({"format": "jsonl"})
SPECS = [{"name": "Colour", "value": "red"}, {"value": 3, "name": "Net Weight"}]


@pytest.fixture
def fields(read):
    def fields(specs, model=NEW, **options):
        line = json.dumps({"title": "Orb", "specs": specs})
        return read("a.jsonl", line, remembered=model, **options)[0].fields[1:]

    return fields


@pytest.mark.parametrize(
    "specs",
    [
        SPECS,
        [{"key": "Colour", "values": ["red"]}, {"key": "net_weight", "values": [3]}],
        [["Colour", "red"], ["Net weight", 3]],
        {"general": SPECS},
    ],
)
def test_pairs_become_fields(fields, specs):
    assert fields(specs) == (("colour", "red"), ("net_weight", "3"))


@pytest.mark.parametrize("model", [RELEASED, None])
def test_only_new_models_read_them_so(fields, model):
    assert [name for name, _ in fields(SPECS[:1], model)] == ["specs_name", "specs_value"]


def test_a_missing_half_takes_nothing_from_another_pair(fields):
    found = fields([{"name": "Lid", "value": None}, {"value": "oak"}, SPECS[0]])
    assert found == (("specs_name", "Lid"), ("specs_value", "oak"), ("colour", "red"))


def test_other_keys_go_with_their_pair(fields):
    found = fields([{"name": "Weight", "value": 3, "unit": "kg"}])
    assert found == (("weight", "3"), ("weight_unit", "kg"))


def test_a_pair_can_be_ignored_and_cannot_pass_for_a_column(fields):
    assert fields(SPECS, ignore_fields=("Colour",)) == (("net_weight", "3"),)
    assert fields([{"name": "Title", "value": "Default"}]) == (("specs_title", "Default"),)


@pytest.mark.parametrize("specs", [[[51.5, 0.1]], [["S", "M"], ["S", "M", "L"]], [{"name": "A"}]])
def test_other_lists_stay(fields, specs):
    assert fields(specs) == fields(specs, RELEASED)


def test_numbered_columns_are_pairs_and_others_are_not(read):
    text = "Brand name,Brand value,Attribute 1 value(s),Attribute 1 name\nLumo,£2m,Oak,Wood\n"
    (record,) = read("a.csv", text, remembered=NEW)
    assert record.fields == (("brand_name", "Lumo"), ("brand_value", "£2m"), ("wood", "Oak"))


def test_a_cleaned_copy_gives_the_fields_of_its_original(read):
    line = json.dumps({"specs": SPECS, "text": "Red."})
    copy = record_to_line(read("a.jsonl", line)[0])
    assert (
        read("b.jsonl", copy, remembered=NEW)[0].fields
        == read("a.jsonl", line, remembered=NEW)[0].fields
    )
