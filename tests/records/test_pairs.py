import json

import pytest

from cdec.errors import CdecError
from cdec.records import record_from_line, record_to_line
from cdec.records.nesting import record_to_object

SPECS = [{"name": "Colour", "value": "red"}, {"value": 3, "name": "Net Weight"}]


@pytest.fixture
def fields(read):
    def fields(specs, **options):
        line = json.dumps({"title": "Orb", "specs": specs})
        return read("a.jsonl", line, **options)[0].fields[1:]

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


def test_a_missing_half_takes_nothing_from_another_pair(fields):
    found = fields([{"name": "Lid", "value": None}, {"value": "oak"}, SPECS[0]])
    assert found == (("specs_name", "Lid"), ("specs_value", "oak"), ("colour", "red"))


def test_other_keys_go_with_their_pair(fields):
    found = fields([{"name": "Weight", "value": 3, "unit": "kg"}])
    assert found == (("weight", "3"), ("weight_unit", "kg"))


def test_a_pair_can_be_ignored_and_cannot_pass_for_a_column(fields):
    assert fields(SPECS, ignore_fields=("Colour",)) == (("net_weight", "3"),)
    assert fields([{"name": "Title", "value": "Default"}]) == (("specs_title", "Default"),)


def test_nor_can_it_pass_for_a_field_of_a_table(read):
    table = {"title": "Orb", "option1 name": "Title", "option1 value": "Default"}
    (record,) = read("a.jsonl", json.dumps({"table": table}))
    assert record.fields == (("title", "Orb"), ("option1_title", "Default"))


@pytest.mark.parametrize("specs", [[[51.5, 0.1]], [["S", "M"], ["S", "M", "L"]], [{"name": "A"}]])
def test_other_lists_stay(fields, specs):
    assert {name for name, _ in fields(specs)} <= {"specs", "specs_name"}


def test_numbered_columns_are_pairs_and_others_are_not(read):
    text = "Brand name,Brand value,Attribute 1 value(s),Attribute 1 name\nLumo,£2m,Oak,Wood\n"
    (record,) = read("a.csv", text)
    assert record.fields == (("brand_name", "Lumo"), ("brand_value", "£2m"), ("wood", "Oak"))


def test_a_pair_stays_as_it_is_if_a_wording_names_one_of_its_columns(read):
    text = "Option1 Name,Option1 Value,Option2 Name,Option2 Value\nShade,red,Wood,oak\n"
    (record,) = read("a.csv", text, fields=("option1_value",))
    assert record.fields == (("option1_name", "Shade"), ("option1_value", "red"), ("wood", "oak"))


def test_a_cleaned_copy_gives_the_fields_of_its_original(read):
    line = json.dumps({"specs": SPECS, "text": "Red."})
    copy = record_to_line(read("a.jsonl", line)[0])
    assert read("b.jsonl", copy)[0].facts == read("a.jsonl", line)[0].facts


def test_a_stored_fact_keeps_its_name_as_it_was_written(read):
    line = json.dumps({"specs": SPECS, "sizes": [{"Code": "S"}], "tags": ["1"]})
    stored = record_from_line(record_to_line(read("a.jsonl", line)[0]))
    assert [fact.pair_name for fact in stored.facts] == ["Colour", "Net Weight", "", ""]


@pytest.mark.parametrize(
    "row",
    [
        {"specs": [{"values": ["red", "tan"], "trait_type": "Colour", "note": "matt"}]},
        {"specs": [["Colour", "red"], ["Size", "M"]]},
        {"option1_name": "Colour", "option1_value": "red"},
    ],
)
def test_a_pair_is_written_back_as_it_was_read(read, row):
    assert dict(record_to_object(read("a.jsonl", json.dumps(row))[0])["table"]) == row


def test_a_pair_that_was_left_out_is_not_written_back(read):
    line = json.dumps({"specs": SPECS})
    (whole,) = read("a.jsonl", line)
    (ignoring,) = read("a.jsonl", line, ignore_fields=("net_weight",))
    for record in (ignoring, whole.with_facts(whole.facts[:1])):
        assert record_to_object(record)["table"] == [["specs", SPECS[:1]]]


def test_a_pair_of_columns_can_be_ignored_by_its_name(read):
    text = "title,Option1 Name,Option1 Value\nOrb,Shade,red\nArc,Cost,9\n"
    orb, arc = read("a.csv", text, ignore_fields=("cost",))
    assert (orb.fields[1:], arc.fields[1:]) == ((("shade", "red"),), ())
    with pytest.raises(CdecError, match="there is no column 'cots'"):
        read("a.csv", text, ignore_fields=("cots",))
