"""What a wording leaves out of a text, and how it says so."""

import logging

import pytest

import cdec
from cdec.options import Options
from cdec.records import records_from_objects
from cdec.writers.prompts import Prompts
from cdec.writers.wording.file import Wording, read_wording
from cdec.writers.wording.planning import FieldWriter
from cdec.writers.wording.proposing import ProposingWriter
from cdec.writers.writer import Request, best_texts
from tests.conftest import STORED

PARTS = ["base", "stem", "shade", "cord", "plug", "knob", "rim", "arm", "foot", "cap", "hook"]
WIDE = {"name": "Orb"} | {part: f"{part}wood" for part in PARTS}
LONG = " ".join(["very"] * 45)


def written(row, wording=None, **demands):
    """Return a row's text, and the fields that were left out of it with the cause of each."""
    writer = FieldWriter(wording or Wording(), Options(**demands))
    [record] = records_from_objects([row])
    return best_texts(writer, [record])[0].text, writer.plan(record).left_out


@pytest.fixture
def file_for(tmp_path):
    def write(fields, settings=""):
        lines = [settings, "[fields]", *(f'{f} = "Its {f} is {{value}}."' for f in fields)]
        (tmp_path / "w.toml").write_text("\n".join(lines))
        return tmp_path / "w.toml"

    return write


def test_a_file_states_every_field_that_it_has_a_sentence_for(file_for, caplog):
    text, left_out = written(WIDE | {"cost": "9"}, read_wording(file_for(PARTS)))
    assert [part for part in PARTS if f"{part}wood" not in text] == []
    assert (left_out, caplog.text) == ({}, "")


def test_a_proposed_template_names_what_it_leaves_out():
    records = list(records_from_objects([WIDE | {"story": LONG}]))
    wording, left_out = ProposingWriter(Wording(), Options(), records).propose()
    assert "over 40 words" in left_out.pop("story")
    assert {*wording.named_fields, *left_out} == set(WIDE)
    assert set(left_out.values()) == {"a text states at most 8 fields"}


@pytest.mark.parametrize(
    ("value", "cause", "said"),
    [
        ("https://example.org/orb", "is an address", "https://example.org/orb"),
        (LONG, "over 40 words", LONG),
        (list("ABCDEFGHI"), "over 8 values", "A, B, C, D, E, F, G, H and I"),
        ([{"part": "shade", "more": LONG}], "over 40 words", LONG),
    ],
)
def test_a_limit_on_values_spares_a_field_that_is_asked_for(file_for, value, cause, said):
    row = {"name": "Orb", "colour": "red", "note": value}
    text, left_out = written(row)
    assert said not in text
    assert cause in left_out["note"]
    assert said in written(row, read_wording(file_for(["note"])))[0]
    if not isinstance(value[0], dict):
        assert said in written(row, require_fields=("note",))[0]


def test_a_required_field_that_a_file_lacks_is_stated_unless_it_is_struck_out(file_for):
    row, path = {"name": "Orb", "colour": "red", "maker": "Lumo", "cost": "9"}, file_for(["colour"])
    text, _ = written(row, read_wording(path), require_fields=("maker",))
    assert text == "Orb is made by Lumo. Its colour is red."
    path.write_text(path.read_text() + '\nmaker = ""')
    text, left_out = written(row, read_wording(path), require_fields=("maker",))
    assert (text, left_out) == ("The colour of Orb is red.", {"maker": "it has no sentence"})


def test_a_value_that_repeats_the_name_is_said_if_it_is_asked_for(file_for):
    row = {"name": "Bath", "city": "Bath"}
    assert written(row, read_wording(file_for(["city"])))[0] == "The city of Bath is Bath."


def test_each_limit_names_what_it_left_out(file_for):
    assert written(WIDE)[1] == dict.fromkeys(PARTS[8:], "a text states at most 8 fields")
    assert list(written(WIDE, read_wording(file_for(PARTS, "most_facts = 10")))[1]) == ["hook"]
    row = {"name": "Orb", "colour": "red", "maker": "<b>Lumo</b>", "shop_id": "7", "rim": "oak"}
    row |= {"origin": "NA", "price": "N/A", "stock": "-", "shade": "cheap silk"}
    text, left_out = written(row, ban_words=("cheap",), max_words=6)
    assert text == "Orb is red."
    assert {field: why.split()[-1] for field, why in left_out.items()} == {
        "maker": "out",
        "origin": "blank",
        "shop_id": "bookkeeping",
        "shade": "word",
        "rim": "words",
    }


def test_a_field_is_warned_of_once_and_the_warnings_end(caplog):
    writer = FieldWriter(Wording(most_facts=1), Options())
    rows = [{"name": "Orb", "colour": "red", f"part{i // 2}": "oak"} for i in range(100)]
    for record in records_from_objects(rows):
        best_texts(writer, [record])
    assert len(caplog.records) == 21
    assert "at most 1 fields: 'part0';" in caplog.messages[0]
    assert "'part20' and perhaps others" in caplog.messages[-1]


def test_what_a_prompt_leaves_out_is_warned_of(caplog):
    [record] = records_from_objects([WIDE])
    with caplog.at_level(logging.WARNING):
        assert "hook" not in Prompts(Options()).question(Request(record))
    assert "'foot', 'cap', 'hook'" in caplog.text


@pytest.mark.parametrize("value", ["NA", "Null", "TBA"])
def test_a_required_word_is_stated_though_it_may_stand_for_a_blank(file_for, value):
    def result(**demands):
        writer = cdec.load(wording=file_for(["code", "colour"]), **demands)
        rows = [{"name": "Orb", "code": value, "colour": "red"}]
        return writer.generate(rows, faithful=True, verifier="matching")[0]

    required, optional = result(require_fields="code"), result()
    assert required.text == f"The code of Orb is {value}, and its colour is red."
    assert optional.text == "The colour of Orb is red."
    assert (required.status, optional.status) == ("checked", "checked")
    assert "left out" not in (required.reason or "")
    assert optional.reason.endswith("left out: code")


def test_a_trained_model_must_state_it_too():
    model = cdec.load(STORED.with_name("v3") / "sentences", require_fields="birth_place")
    row = {"name": "Ada Quill", "birth_place": "NA", "occupation": "painter"}
    [result] = model.generate([row], faithful=True, verifier="matching")
    assert "NA" in result.text
