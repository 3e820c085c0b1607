"""Wording a table with nothing given."""

from types import SimpleNamespace

import pytest

import cdec
from cdec.faithful.branches import BranchChecker
from cdec.faithful.worded import CheckedWording
from cdec.options import Options
from cdec.records import records_from_objects
from cdec.records.meanings import Column, Meanings
from cdec.verify.verifier import Assessment, Code, Finding, Reason
from cdec.writers.wording.file import Wording
from cdec.writers.wording.phrasing import learning
from cdec.writers.wording.phrasing.table import SHIPPED, phrase_table
from cdec.writers.wording.proposing import ProposingWriter
from cdec.writers.wording.writer import TemplateWriter
from cdec.writers.writer import best_texts


def texts(rows, **meanings):
    records = list(records_from_objects(rows))
    writer = ProposingWriter(Wording(meanings=Meanings(**meanings)), Options(), records)
    return [result.text for result in best_texts(writer, records)]


@pytest.mark.parametrize(
    ("row", "wrong"),
    [
        ({"guests": 40, "fee": 9, "delay": 5, "officialTitle": "Pastor"}, "Pastor has"),
        ({"name": "Lark", "No.eggs": 4}, "no eggs"),
        ({"name": "Lark", "Incubate": 14}, "14 incubate"),
        ({"name": "Alto", "Business.Associate.Present": "no"}, "is not business"),
    ],
)
def test_a_heading_is_not_forced_into_a_phrase_that_misstates_it(row, wrong):
    [result] = cdec.load().generate([row])
    assert str(list(row.values())[-1]) in result.text
    assert wrong not in result.text


def test_a_run_together_heading_is_parted_in_the_middle():
    assert phrase_table().read("homeownership").meaning == "home ownership"


def test_the_shipped_table_is_what_the_corpus_teaches():
    learned = learning.to_json(learning.learn(list(learning.read_corpus())))
    assert learned == SHIPPED.read_text(encoding="utf-8")


def test_a_word_is_added_to_a_heading_only_if_tables_agree(tmp_path):
    def phrase(*sentences):
        lines = (f"# pump | the\nflow_l | 9 | flow | L | {sentence}" for sentence in sentences)
        (tmp_path / "tables.txt").write_text("\n\n".join(lines))
        table = learning.learn(list(learning.read_corpus(tmp_path)))
        return table.phrase("flow", "amount volume", "the").sentence

    assert phrase("It moves {}.", "It moves {}.") == "It moves {value}."
    assert phrase("It moves {}.") == "Its flow is {value}."
    assert (
        phrase("It moves {}.", "It leaks {}.", "It has a flow of {}.")
        == "It has a flow of {value}."
    )


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        (
            {"type": "Desk Lamp", "brand": "Lumo", "colour": "Red"},
            "Orb is a red desk lamp by Lumo.",
        ),
        ({"weight_kg": 3}, "weighs 3 kg"),
        ({"Price (INR)": 1450}, "costs ₹1,450"),
        ({"price": 9.5, "currency": "EUR"}, "costs €9.50."),
        ({"max_tilt_pct": 4}, "a maximum tilt of 4%"),
        ({"salary_min": 30000}, "a minimum salary of 30,000"),
        ({"num_quills": 1}, "has 1 quill."),
        ({"polished_by": "Ada"}, "was polished by Ada"),
        ({"released": "2019-05-04"}, "was released on May 4, 2019"),
        ({"released": "2999-05-04"}, "“released” entry of Orb is May 4, 2999"),
        ({"colour": "F"}, "colour of the Orb is F"),
        ({"comedy": "yes"}, "“comedy” entry of Orb is yes"),
        ({"category": "Kitchenware"}, "is in the Kitchenware category"),
        ({"type": "Gloves"}, "is in the Gloves category"),
    ],
)
def test_a_heading_gets_the_words_that_it_calls_for(fields, said):
    (text,) = texts([{"name": "Orb"} | fields])
    assert said.replace("the Orb", "Orb") in text.replace("the Orb", "Orb")


def test_a_row_with_no_name_is_introduced_by_its_kind_or_by_what_a_row_is():
    rows = [{"species": "Elm", "height_m": height} for height in (9, 12)]
    assert texts(rows)[0].startswith("This is an elm. It")
    assert texts([{"bedrooms": 2}], row="flat") == ["This flat has 2 bedrooms."]


def test_an_explained_column_is_no_longer_cryptic(caplog):
    row = {"name": "Orb", "colour": "red", "brand": "Lumo", "bulbs": 2, "cbl_lgth": 90}
    assert "90" not in cdec.load().generate([row])[0].text
    assert "cryptic: 'cbl_lgth'" in caplog.text
    assert all(way in caplog.text for way in ("--examples", "--endpoint"))
    columns = {"cbl_lgth": Column(means="cable length", unit="cm")}
    assert "90 cm" in texts([row], columns=columns)[0]


def test_people_get_their_pronoun_and_the_dead_the_past():
    row = {"name": "Ada Quill", "occupation": "painter", "birth_date": "1890-05-04"}
    assert "She was born" in texts([row | {"sex": "female"}])[0]
    assert "They were born" in texts([row])[0]
    assert texts([row | {"death_date": "1950-01-02"}])[0].startswith("Ada Quill was a painter")


def test_a_proposed_template_puts_only_the_dead_in_the_past():
    alive = {"name": "Ada Quill", "occupation": "painter", "sex": "f", "death_date": ""}
    records = list(records_from_objects([alive, alive | {"death_date": "1950-01-02"}]))
    wording, _ = ProposingWriter(Wording(), Options(), records).propose()
    first, second = best_texts(TemplateWriter(wording, Options()), records)
    assert (first.text.split()[2], second.text.split()[2]) == ("is", "was")


def test_a_number_that_looks_like_a_year_follows_its_column():
    rows = [{"name": "Orb", "reviews": count} for count in (1999, 45, 7000)]
    assert "has 1,999 reviews" in texts(rows)[0]


def test_a_column_of_ones_and_zeros_is_yes_or_no_unless_it_counts():
    yes, no = texts([{"name": "Orb", "touch dimmer": i, "bulbs": i} for i in (1, 0)])
    assert yes.endswith("has 1 bulb and a touch dimmer.")
    assert no.endswith("has no bulbs and no touch dimmer.")


def test_a_remark_in_a_column_of_counts_is_left_out():
    written = texts([{"name": "Orb", "rooms": n, "rent": n} for n in (2, 3, 4, "ask the agent")])
    assert ["room" in text for text in written] == [True, True, True, False]
    assert "ask the agent" in written[-1]


def test_a_field_that_is_given_in_brief_and_in_detail_is_said_once():
    brief = [{"name": "Motor type", "value": "electric"}]
    detail = [{"part": "Motor", "specs": [{"name": "Type", "value": "electric, brushless"}]}]
    assert texts([{"name": "Orb", "brief": brief, "details": detail}])[0].count("electric") == 1


def test_the_first_field_that_tells_rows_apart_names_them():
    rows = [{"shop_id": i, "room": "hall", "lantern": f"Orb{i}", "bulbs": 2} for i in range(6)]
    assert texts(rows)[3].removeprefix("The ").startswith("Orb3 ")


def test_a_proposed_template_reads_well_with_any_cell_empty():
    full = {"name": "Orb", "type": "lamp", "brand": "Lumo", "bulbs": 2, "dimmable": "yes"}
    full |= {"weight_kg": 3, "finish": "matt", "price": "£9"}
    rows = [full, *(full | {name: ""} for name in full)]
    records = list(records_from_objects(rows))
    wording, _ = ProposingWriter(Wording(), Options(), records).propose()
    for row, record in zip(rows, records, strict=True):
        draft = TemplateWriter(wording, Options()).word(record).draft
        assert draft.empty == []
        assert set(draft.fields) == {name for name in row if row[name]} - {"dimmable"}


def test_a_proposed_phrase_that_the_verifier_doubts_turns_plain():
    def verify(pairs):
        places = (pair.document.text.find("weighs") for pair in pairs)
        reason = Reason(Code.NOT_IN_RECORD)
        return [Assessment([Finding(at, at + 6, 0.0, reason)] * (at >= 0)) for at in places]

    records = list(records_from_objects([{"name": "Orb", "weight_kg": 3, "price": "£9"}]))
    writer = ProposingWriter(Wording(), Options(), records)
    checker = BranchChecker(writer, lambda: SimpleNamespace(verify=verify, evidence=()))
    (result,) = best_texts(CheckedWording(checker), records)
    assert result.status == "checked"
    assert all(words in result.text for words in ("weight", "3 kg", "costs £9"))
