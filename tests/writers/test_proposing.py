"""Wording a table with nothing given."""

import re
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
from cdec.writers.wording.phrasing import glossary, learning
from cdec.writers.wording.phrasing.table import SHIPPED, phrase_table
from cdec.writers.wording.proposing import ProposingWriter
from cdec.writers.wording.shapes import Shape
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
        ({"name": "Lark", "price": 9, "store type": "Licensed"}, "sold at"),
        ({"name": "Lark", "Computer": 569}, "a computer of"),
        ({"name": "Lark", "seatbelt": 0.42}, "a seat belt of"),
        ({"name": "Lark", "drinkage": "yes"}, "has a drink age"),
        ({"name": "Lark", "walkers": 63.25}, "63.25 walkers"),
        ({"emp_title": "teacher", "annual_income": 900, "term": 60}, "Teacher has"),
        ({"name": "Alto", "Business.Associate.Present": "no"}, "is not business"),
    ],
)
def test_a_heading_is_not_forced_into_a_phrase_that_misstates_it(row, wrong):
    [result] = cdec.load().generate([row])
    assert str(list(row.values())[-1]) in result.text
    assert wrong not in result.text


@pytest.mark.parametrize(
    ("row", "wrong"),
    [
        ({"hair": "Dark", "head": "Wide", "freq": 2}, "headed"),
        ({"litter": "B", "deaths": 1}, "caused"),
        ({"name": "Utah", "expendpp": 5.1, "ptratio": 18, "tsalary": 34, "total": 917}, "comes"),
        ({"name": "Neon", "bp": 27}, "blood"),
        ({"name": "Biwt", "check_time": 46}, "check-in"),
        ({"name": "Elm Lodge", "SquareFeet": 900}, "a square of"),
        ({"name": "Elm Lodge", "rent_pa": 900}, "Pa"),
        ({"name": "Etna", "Pop. within 30 km": 900}, "900 km"),
        ({"salary_type": "year", "salary": 900}, "a year"),
        ({"name": "Ely", "dist": 4}, "distance"),
        (dict.fromkeys(["read", "write", "socst", "ses", "schtyp", "prog"], 5), "speed"),
        ({"date": "2015-12-21", "month": 12, "births": 9}, "in December"),
    ],
)
def test_no_sense_is_guessed_for_a_heading_that_has_several(row, wrong):
    (text,) = texts([row])
    assert str(list(row.values())[-1]) in text
    assert wrong not in text


def test_a_run_together_heading_is_parted_in_the_middle():
    assert phrase_table().read("homeownership").meaning == "home ownership"


def test_the_shipped_table_is_what_the_corpus_teaches():
    learned = learning.to_json(learning.learn(list(learning.read_corpus())))
    assert learned == SHIPPED.read_text(encoding="utf-8")


def test_a_word_is_added_to_a_heading_only_if_tables_agree(tmp_path):
    def phrase(*sentences):
        lines = (f"# pump | the\nflow_l | 9 | flow | L | {sentence}" for sentence in sentences)
        (tmp_path / "tables.txt").write_text("\n\n".join(lines))
        table = learning.learn(list(learning.read_corpus(tmp_path)), tmp_path / "no glossary")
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
        ({"altitude_mean_meters": 1400}, "an average altitude of 1,400 m"),
        ({"carbohydrate": 37}, "a carbohydrate content of 37"),
        ({"pct_moisture": 12}, "a moisture content of 12%"),
        ({"origin": "USA"}, " the USA"),
        ({"city": "Porto", "country": "Portugal", "floors": 2}, "is in Porto, Portugal"),
        ({"longevity_hours": "3-5"}, "3-5 hours"),
        ({"opening_hours": "9am-5pm"}, "is open 9am-5pm"),
        ({"publisher": "Holt", "published": 1990}, "was published by Holt in 1990."),
    ],
)
def test_a_heading_gets_the_words_that_it_calls_for(fields, said):
    (text,) = texts([{"name": "Orb"} | fields])
    assert said.replace("the Orb", "Orb") in text.replace("the Orb", "Orb")


def test_a_row_with_no_name_is_introduced_by_its_kind_or_by_what_a_row_is():
    rows = [{"species": "Elm", "height_m": height} for height in (9, 12)]
    assert texts(rows)[0].startswith("This is an elm. It")
    assert texts([{"bedrooms": 2}], row="flat") == ["This flat has 2 bedrooms."]


def table(text):
    """Return the rows of a table whose lines are parted by semicolons."""
    headings, *lines = (line.strip().split(",") for line in text.split(";"))
    return [dict(zip(headings, line, strict=True)) for line in lines]


def first_texts(rows):
    """Return the first row's text, worded by itself and by the template for all the rows."""
    records = list(records_from_objects(rows))
    wording, _ = ProposingWriter(Wording(), Options(), records).propose()
    return texts(rows)[0], best_texts(TemplateWriter(wording, Options()), records)[0].text


@pytest.mark.parametrize(
    ("rows", "text"),
    [
        (
            "title,year,director,runtime_min; Tide,1990,Ada Quill,92",
            "Tide is a 1990 film directed by Ada Quill. It runs for 92 minutes.",
        ),
        (
            "year,month,day,magnitude,deaths; 1990,Mar,4,6.1,3",
            "This earthquake occurred on March 4, 1990, and caused 3 deaths. "
            "It had a magnitude of 6.1.",
        ),
        (
            "operator,flight phase,height_ft; Alto Air,climb,7000",
            "This incident involved an aircraft of Alto Air and occurred during the climb phase "
            "at a height of 7,000 ft.",
        ),
        (
            "customer name,order date,quantity; Ada Quill,1990-05-04,2",
            "This order was placed by Ada Quill on May 4, 1990, and had a quantity of 2.",
        ),
        (
            "contestant,season,age; Ada Quill,3,22",
            "Ada Quill competed in season 3 and was 22 years old at the time.",
        ),
        (
            "country,continent,year,population; Peru,South America,1990,900",
            "Peru is a country in South America. In 1990, it had a population of 900.",
        ),
        (
            "year,visitors,revenue; 1990,40,900",
            "In 1990, the revenue was 900, and the number of visitors was 40.",
        ),
        ("product name,price; Trail Shoes,£9", "The Trail Shoes cost £9."),
    ],
)
def test_the_headings_together_tell_what_a_row_is_and_when_it_held(rows, text):
    by_row, by_template = first_texts(table(rows))
    assert by_row == text
    assert by_template == text or "Shoes" in text  # only a row's own name shows its number


def test_a_surname_that_stands_first_is_said_once():
    assert texts(table("surname,first name,sex,age; Quill,Ada,f,34"))[0].count("Quill") == 1


def test_an_age_beside_a_date_is_not_said_to_hold_now():
    [text] = texts(table("name,sex,age,admitted; Ada Quill,f,34,1990-05-04"))
    assert "a recorded age of 34" in text


def test_a_year_that_all_rows_share_is_not_when_they_were_made():
    rows = [{"name": f"Mill {i}", "looms": i + 2, "year": 2016} for i in range(6)]
    assert texts(rows)[0] == "In 2016, Mill 0 had 2 looms."


def test_a_place_that_many_rows_share_does_not_name_them():
    rows = [{"state": "Ohio", "income": 900 + i, "population": 40} for i in range(6)]
    assert not texts(rows)[0].startswith("Ohio")


def test_a_date_in_parts_reads_well_with_any_part_empty():
    rows = table("year,month,day,magnitude,deaths; 1990,3,4,6,3; 1990,3,,6,3; 1990,,4,6,3")
    records = list(records_from_objects(rows))
    wording, _ = ProposingWriter(Wording(), Options(), records).propose()
    written = best_texts(TemplateWriter(wording, Options()), records)
    for result, date in zip(written, ("on March 4, 1990", "in March 1990", "in 1990"), strict=True):
        assert result.text.startswith(f"This earthquake occurred {date}")


@pytest.mark.parametrize(
    ("heading", "cells", "said"),
    [
        ("state", ["WA", "OH", "TX"], "Washington"),
        ("state", ["WA", "NSW", "VIC"], "WA"),
        ("state", ["WA"], "WA"),
        ("built", ["04/05/2019", "25/05/2019"], "May 4, 2019"),
        ("built", ["04/05/2019", "05/25/2019"], "April 5, 2019"),
        ("built", ["04/05/2019"], "04/05/2019"),
        ("artist", ["Quill, Ada", "Moss, Ina", "Holt, Teo"], "by Ada Quill"),
        ("artist", ["Holt, Inc.", "Moss, Ltd.", "Lumo, Co."], "by Holt, Inc."),
    ],
)
def test_a_cell_is_respelled_only_if_its_column_shows_how(heading, cells, said):
    rows = [{"name": f"Orb {i}", heading: cell} for i, cell in enumerate(cells)]
    assert all(said in text for text in first_texts(rows))


def test_each_line_of_the_glossary_is_well_formed():
    for (title, *about), lines in glossary.read_blocks(learning.GLOSSARY):
        if title in ("spellings", "units", "codes"):
            continue
        assert not about or about[1] in ("present", "past", "dated", "observed")
        for headings, kinds, *cells in lines:
            if not cells:
                assert kinds in ("NAME", "KIND", "SKIP", "NEVER", "-"), headings
                continue
            assert {kind.split()[0] for kind in kinds.split(", ")} <= {*Shape, "flag"}, headings
            assert cells[0].startswith(("It ", "Its ")), headings
            has_value = re.search(r"\{(?:lower|place|who)?\}", cells[0]) is not None
            assert (" / " in cells[0]) == (kinds == "flag") != has_value, headings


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


def test_a_name_gets_no_plural_verb_where_the_first_sentence_is_empty():
    full = {"name": "Ben Fischer", "occupation": "baker", "nationality": "Swiss", "salary": 9}
    rows = [full | {"age": 30}, dict.fromkeys(full, "") | {"name": "Ada Moss", "age": 41}]
    records = list(records_from_objects(rows))
    wording, _ = ProposingWriter(Wording(), Options(), records).propose()
    text = TemplateWriter(wording, Options()).word(records[1]).draft.text
    assert text.startswith("Ada Moss")
    assert not re.search("Moss (are|have)", text)


def test_a_date_with_a_year_of_two_digits_is_not_put_in_an_order():
    rows = [
        {"name": name, "opened": day} for name, day in (("Orb", "19/05/04"), ("Arc", "21/11/02"))
    ]
    assert "19/05/04" in texts(rows)[0]


@pytest.mark.parametrize(
    ("row", "wrong"),
    [
        ({"sp": "B", "sex": "M", "FL": 12.8, "RW": 10.9}, "person"),
        ({"year": 1984, "date": "1985-04-20", "round": 28, "goals": 2}, "1984"),
        ({"laps": 40, "prize": 900, "country": "Canada"}, "is in Canada"),
    ],
)
def test_a_row_with_no_name_gets_no_guessed_kind_time_or_place(row, wrong):
    assert wrong not in texts([row])[0]


@pytest.mark.parametrize(
    ("headings", "row", "wrong"),
    [
        ("Tour Code,Tour Name,Days", "NP{0},Trek {0},9", "name is Trek"),
        ("Session Title,Speaker,Room", "Talk {0},Ada {0},B", "title is Talk"),
        ("Sighting Date,Species,Calves", "Thu {0} Aug 2023,Porpoise,2", "2023 is a"),
    ],
)
def test_a_title_names_a_row_rather_than_a_code_a_speaker_or_a_date(headings, row, wrong):
    rows = table("; ".join([headings, *map(row.format, range(1, 7))]))
    text = texts(rows)[0]
    assert all(cell in text or cell.lower() in text for cell in rows[0].values())
    assert wrong not in text


def test_a_row_with_a_key_of_its_own_is_not_named_by_its_place():
    counties = ["Elko", "Canyon", "Klamath", "Lane", "Marion", "Teton"]
    rows = [{"parcel_id": f"9-{i}", "county": c, "acres": 10 + i} for i, c in enumerate(counties)]
    assert not texts(rows)[0].startswith("Elko")
    assert texts([{"county": row["county"], "acres": row["acres"]} for row in rows])[0].startswith(
        "Elko"
    )


@pytest.mark.parametrize(("cell", "written"), [("2021-04", "April 2021"), ("2011-12", "2011-12")])
def test_a_month_is_spelled_out_but_a_season_is_not(cell, written):
    assert written in texts([{"name": "Orb", "released": cell}])[0]


def test_an_adjective_is_no_kind():
    assert (
        "is a traditional."
        not in texts([{"name": "Oak", "school_type": "Traditional", "enrollment": 9}])[0]
    )
