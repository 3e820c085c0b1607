"""What an example's words become on rows that are unlike its own."""

import csv

import pytest

from cdec.options import Options
from cdec.records import records_from_objects
from cdec.writers.wording.examples.learning import learn_wording
from cdec.writers.wording.file import Wording, parse_wording, to_toml
from cdec.writers.wording.writer import TemplateWriter


def described(table, *texts):
    """Describe each row of a table, whose lines are parted by " / ", from texts for the first."""
    rows = list(csv.DictReader(table.split(" / ")))
    examples = list(
        records_from_objects([r | {"text": t} for r, t in zip(rows, texts, strict=False)])
    )
    records = list(records_from_objects(rows))
    wording = learn_wording(Wording(), Options(), examples, records).wording
    writer = TemplateWriter(parse_wording(to_toml(wording), "the file"), Options())
    return [writer.word(record).draft.text for record in records]


@pytest.mark.parametrize(
    "pattern",
    [
        "Ruiz led Moss by {1}% to {2}% in {0}.",
        "Of {0}'s residents, {1}% are foreign-born and {2}% hold a degree.",
        "{0} has a head {1} mm long and a skull {2} mm wide.",
        "{0} averaged {1} MB/s when reading and {2} MB/s when writing.",
        "{0} lays {1} eggs and incubates them for a week, and the young stay for {2} days.",
        "The incident in {0}, classed as minor, involved {1} people and {2} cars.",
        "{0} has {1} doctors, or {2} per 100,000 residents.",
        "In {0}, {1}% were satisfied with the mayor and {2}% dissatisfied.",
        "The drought that began in {0} lasted {1} days and cost {2} lives.",
    ],
)
def test_words_that_the_examples_share_are_kept_as_they_stand(pattern):
    rows = [("Ely", 51, 20), ("Rye", 62, 31), ("Bath", 43, 12), ("York", 74, 23)]
    table = " / ".join(["name,first,second", *(",".join(map(str, row)) for row in rows)])
    texts = [pattern.format(*row) for row in rows]
    assert described(table, *texts[:3])[3] == texts[3].replace(", classed as minor,", "")


@pytest.mark.parametrize(
    ("heading", "cells", "example", "expected"),
    [
        ("state", "FL OH", "is in Florida", "is in Ohio"),
        ("country", "DE PE", "is made in Germany", "is made in Peru"),
        ("country", "Peru USA", "is made in Peru", "is made in the USA"),
        ("country", "Netherlands Peru", "is made in the Netherlands", "is made in Peru"),
        ("origin", "Japan Peru", "is a Japanese lamp", "is a Peruvian lamp"),
        ("season", "S07 S12", "competed in season 7", "competed in season 12"),
        ("day", "Mon Thu", "opens on Monday", "opens on Thursday"),
        ("issued", "Mar-2018 Dec-2019", "dates from March 2018", "dates from December 2019"),
        (
            "open_season",
            "May-Sep Jun-Oct",
            "is open from May to September",
            "is open from June to October",
        ),
        ("hour", "9 17", "opens at 9 a.m. daily", "opens at 5 p.m. daily"),
        ("opens", "14:00 09:30", "opens at 2pm", "opens at 9:30am"),
        (
            "sold",
            "4-Apr-24 19-Dec-98",
            "was sold on April 4, 2024",
            "was sold on December 19, 1998",
        ),
        ("sold", "9/15/11 1/2/12", "was sold on 15 September 2011", "was sold on 2 January 2012"),
        ("post", "standard firstClass", "goes by standard post", "goes by first class post"),
        ("county", "GRANT ERIE", "is in Grant County", "is in Erie County"),
        ("depth", '10" 14"', "is a 10-inch mattress", "is a 14-inch mattress"),
        ("weight", "37.9 83.81666", "weighs 37.9 kg", "weighs 83.82 kg"),
        ("share", "0.4 0.35", "polled 40%", "polled 35%"),
        ("crew", "4 1", "carries 4 people", "carries 1 person"),
        ("checks", "2 0", "appears in two databases", "appears in no databases"),
        ("delay", "1 7", "left one day late", "left seven days late"),
    ],
)
def test_a_spelling_carries_over_to_the_other_cells(heading, cells, example, expected):
    table = "name,{} / Orb,{} / Arc,{}".format(
        heading, *('"' + c.replace('"', '""') + '"' for c in cells.split())
    )
    assert described(table, f"Orb {example}.") == [f"Orb {example}.", f"Arc {expected}."]


@pytest.mark.parametrize(
    ("table", "example", "like", "unlike"),
    [
        (
            "team,goals,conceded / Ely,30,20 / Rye,41,40 / Bath,22,36",
            "Ely is a club, outscoring its rivals 30 to 20.",
            "Rye is a club, outscoring its rivals 41 to 40.",
            "outscoring",
        ),
        (
            "name,open,close / Orb,100,104 / Arc,90,95 / Halo,80,75",
            "Orb opened at 100 and closed higher at 104.",
            "Arc opened at 90 and closed higher at 95.",
            "higher",
        ),
        (
            "home,away,goals,conceded / Ely,Rye,1,3 / Bath,York,0,2 / Hull,Kent,1,1",
            "Ely hosted Rye, and lost 1-3.",
            "Bath hosted York, and lost 0-2.",
            "lost",
        ),
        (
            "name,change / Orb,1.5 / Arc,4.5 / Halo,-2.5",
            "Orb has risen 1.5%.",
            "Arc has risen 4.5%.",
            "risen",
        ),
        (
            "name,town,delay / Orb,Ely,-7 / Arc,Rye,-3 / Halo,Bath,12",
            "Orb left Ely, 7 minutes early.",
            "Arc left Rye, 3 minutes early.",
            "early",
        ),
        (
            "name,year,amount / Peru,1963,0 / Chad,1970,0 / Mali,1971,5400",
            "In 1963, Peru received no aid.",
            "In 1970, Chad received no aid.",
            "no aid",
        ),
    ],
)
def test_a_word_that_rests_on_the_numbers_is_said_only_where_they_agree(
    table, example, like, unlike
):
    texts = described(table, example)
    assert texts[:2] == [example, like]
    assert unlike not in texts[2]


@pytest.mark.parametrize(
    ("table", "examples", "wrong"),
    [
        (
            "name,people,inmetro / Ely,74,0 / Rye,21,0 / Bath,35,1",
            [
                "Ely is a non-metropolitan county of 74 people.",
                "Rye is a non-metropolitan county of 21 people.",
            ],
            "non-metropolitan",
        ),
        (
            "age,year,sex / 58,1969,0 / 47,1971,0 / 36,1972,1",
            [
                "A 58-year-old woman had surgery in 1969.",
                "A 47-year-old woman had surgery in 1971.",
            ],
            "woman",
        ),
        (
            "name,days,status / Ada,3228,2 / Eve,2460,2 / Joe,185,1",
            ["Ada was alive after 3,228 days.", "Eve was alive after 2,460 days."],
            "alive",
        ),
        (
            "name,weeks,reason / Ada,22,a / Eve,6,b / Joe,2,b / Sam,9,a",
            [
                "Ada, who had resigned, was out of work for 22 weeks.",
                "Eve, who had retired, was out of work for 6 weeks.",
                "Joe, who had retired, was out of work for 2 weeks.",
            ],
            "retired",
        ),
        ("name,score / Ada,4.0 / Eve,3.1", ["Ada scored a perfect 4.0."], "perfect"),
        (
            "season,play,play1 / 2,foe,foe / 1,foe,friend",
            ["The round was in season 2. Both chose foe."],
            "Both",
        ),
        ("name,mass / Orb,2 / Arc,90", ["Orb weighs just 2 kg."], "just"),
        (
            "name,goal,raised / Orb,3000,6400 / Arc,1500,700",
            ["Orb doubled its $3,000 goal, raising $6,400."],
            "doubled",
        ),
        (
            "name,wit,zeal / Ada,8,7 / Eve,5,9",
            ["Wit, at 8, was the strongest mark for Ada, beside zeal at 7."],
            "strongest",
        ),
        (
            "name,total,currency / Orb,750,USD / Arc,240,EUR",
            ["Orb costs $750."],
            "$",
        ),
        (
            "name,season,age / Ada Moss,S07,46 / Eve Falk,,30",
            ["Ada Moss competed in season 7 at the age of 46."],
            "is aged",
        ),
        (
            "name,firm,miles / Orb,Flash,3 / Arc,other,17",
            ["Orb is a trip with Flash of 3 miles."],
            "other",
        ),
        (
            "name,rate,newborns / Malta,11,5 / Chad,108,34",
            ["In Malta, under-five mortality is 11.", "In Chad, under-five mortality is 108."],
            "under-34",
        ),
    ],
)
def test_what_may_hold_for_the_examples_alone_is_not_said_of_an_unlike_row(table, examples, wrong):
    text = described(table, *examples)[-1]
    assert text
    assert wrong not in text


def test_a_full_stop_that_a_value_ends_in_may_end_the_sentence():
    table = "name,maker,size / Orb,Tin Co.,12 / Arc,Holt,16"
    assert described(table, "Orb is made by Tin Co. It holds 12 ounces.")[1] == (
        "Arc is made by Holt. It holds 16 ounces."
    )


def test_a_row_that_the_best_opening_fails_gets_that_of_another_example():
    table = "name,kind,town,year / Orb,inn,Ely,1901 / Arc,mill,Rye,1850 / Halo,,Bath,1777"
    texts = "Orb is an inn in Ely, built in 1901.", "Arc was built in Rye in 1850."
    assert described(table, *texts)[2] == "Halo was built in Bath in 1777."


def test_a_short_name_is_not_the_first_that_a_text_gives():
    table = "name,season,born / Ada Moss,7,1967 / Eve Falk,,1979"
    text = described(table, "Ada Moss competed in season 7. Ada was born in 1967.")[1]
    assert text.startswith("Eve Falk")


def test_a_count_is_not_said_twice_where_one_example_words_its_zero():
    table = "name,episodes,wins / Ada,9,0 / Eve,5,2 / Joe,4,0"
    texts = "Ada lasted 9 episodes and had no wins.", "Eve is a baker. Eve had two wins."
    assert described(table, *texts)[2] == "Joe lasted 4 episodes and had no wins."


def test_a_number_keeps_the_scale_of_the_word_after_it():
    table = "name,town,profit / Orb,,38 / Arc,,52 / Halo,Ely,1200 / Kite,Rye,41"
    small = [f"{name} made ${n} million." for name, n in (("Orb", 38), ("Arc", 52))]
    text = described(table, *small, "Halo, of Ely, made $1.2 billion.")[3]
    assert text.endswith(("$41 million.", "$0.04 billion.", "$0.041 billion."))


@pytest.mark.parametrize(
    ("table", "example", "text"),
    [
        ("name,trained / Orb,4 / Arc,0", "Orb trained 4 workers.", "Arc trained no workers."),
        ("name,age / Orb,4 / Arc,0", "Orb is 4 years old.", "Arc is 0 years old."),
        ("name,bib_num / Ada,47 / Eve,5498", "Ada wore bib 47.", "Eve wore bib 5498."),
        (
            "name,ccn,beds / ST ANN HOSPICE,11,4 / ELM LODGE,12,9",
            "St Ann hospice (CCN 11) has 4 beds.",
            "Elm Lodge (CCN 12) has 9 beds.",
        ),
    ],
)
def test_a_value_unlike_the_examples_is_worded_as_a_person_would(table, example, text):
    assert described(table, example)[1] == text


def test_a_verb_is_not_said_of_an_outcome_that_no_example_has():
    table = "name,age,survived,days / Ada,40,dead,16 / Eve,51,dead,219 / Joe,45,alive,900"
    pattern = "{} joined at the age of {} and died {} days later."
    texts = described(table, pattern.format("Ada", 40, 16), pattern.format("Eve", 51, 219))
    assert "died" in texts[0]
    assert "died" not in texts[2]


@pytest.mark.parametrize(
    ("table", "example", "text"),
    [
        ("name,sales / Orb,42.6 / Arc,1250", "Orb made $42.6 million.", "Arc made $1.25 billion."),
        ("name,sales / Orb,6.42 / Arc,0.22", "Orb sold 6.42 million.", "Arc sold 220,000."),
        ("name,price / Orb,249.00 / Arc,69.00 / Box,8.50", "Orb costs £249.", "Arc costs £69."),
        (
            "name,area,baths / Orb,900,2 / Arc,700,1",
            "Orb offers 900 square feet and 2 baths.",
            "Arc offers 700 square feet and 1 bath.",
        ),
        (
            "name,hours / Orb,3420 / Arc,2175",
            "Orb has run 3,420 hours.",
            "Arc has run 2,175 hours.",
        ),
        ("name,sixes / Ada,2 / Eve,1", "Ada hit two sixes.", "Eve hit one six."),
        (
            "name,cuisine / Orb,Thai / Arc,Street Food",
            "Orb serves Thai food.",
            "Arc serves Street Food.",
        ),
        (
            "name,score / Ada,6-4 7-5 / Eve,6-1 6-2",
            "Ada won 6-4, 7-5.",
            "Eve won 6-1 6-2.",
        ),
        (
            "name,operator,operational / Orb,Holt,no / Arc,Tin,no / Box,Lumo,yes",
            "Orb is operated by Holt and is no longer operational.",
            "Arc is operated by Tin and is no longer operational.",
        ),
    ],
)
def test_the_words_around_a_value_suit_another_rows(table, example, text):
    assert described(table, example)[1].startswith(text)


def test_an_adjective_is_not_put_where_the_example_has_a_noun():
    table = "name,year,intake / Rex,2019,Stray / Tom,2021,Abandoned"
    assert described(table, "Rex came in 2019 as a stray.")[1] == "Tom came in 2021."


def test_a_country_is_not_tied_to_the_sex_of_the_example_that_names_it():
    table = "name,sex,bib,country / Ada,F,4,GBR / Joe,M,7,KEN / Tom,M,9,IRL / Eve,F,5,NED"
    texts = (
        f"{name} wore bib {bib} and represented {country}."
        for name, bib, country in [
            ("Ada", 4, "Great Britain"),
            ("Joe", 7, "Kenya"),
            ("Tom", 9, "Ireland"),
        ]
    )
    assert "Britain" not in described(table, *texts)[3]


@pytest.mark.parametrize(
    ("table", "example", "text"),
    [
        (
            "name,5G,year / Orb,yes,2020 / Arc,no,2021",
            "Orb is a 5G phone from 2020.",
            "Arc is a phone from 2021.",
        ),
        (
            "name,grades / Orb,9-12 / Arc,6-8",
            "Orb teaches grades 9 through 12.",
            "Arc teaches grades 6 through 8.",
        ),
        ("name,days / Orb,1 / Arc,14", "Orb was shot in a single day.", "Arc was shot in 14 days."),
        (
            "name,materials / Orb,brick/slate / Arc,stone/iron/glass",
            "Orb is built of brick and slate.",
            "Arc is built of stone, iron and glass.",
        ),
    ],
)
def test_a_term_a_range_or_a_count_is_not_copied_to_other_rows(table, example, text):
    assert described(table, example)[1] == text


def test_the_words_for_one_state_are_not_given_to_another():
    table = (
        "name,year,status / Orb,2002,Removed / Arc,1982,Active / Box,2013,Active"
        " / Jar,1999,Active / Tin,2001,Active"
    )
    texts = described(
        table,
        "Orb was a charity founded in 2002, and has since been removed from the register.",
        "Arc is a charity founded in 1982.",
        "Box is a charity founded in 2013.",
    )
    assert texts[3] == "Jar is a charity founded in 1999."


def test_a_verb_in_the_passive_does_not_bear_out_the_active():
    table = (
        "name,attacker,defender,outcome / Ely,Mercia,Kent,attacker won"
        " / Rye,Essex,Wessex,defender won / Bath,Gwent,Powys,defender won"
        " / York,Deira,Elmet,attacker won"
    )
    texts = described(
        table,
        "At Ely, Mercia attacked and defeated Kent.",
        "At Rye, Essex attacked but was defeated by Wessex.",
    )
    assert texts[2:] == [
        "At Bath, Gwent attacked but was defeated by Powys.",
        "At York, Deira attacked and defeated Elmet.",
    ]


def test_a_ship_is_not_called_by_a_surname():
    table = "ship,gross_tonnage,crew / Polar Tern,12500,125 / Glacier Queen,92000,910"
    text = described(table, "Polar Tern is a 12,500-ton ship. She carries 125 crew.")[1]
    assert text.endswith(". Glacier Queen carries 910 crew.")


def test_the_heading_before_a_date_is_not_taken_for_a_status():
    table = "name,registered,status / Orb,2013-05-14,Registered / Arc,2007-09-11,Under inquiry"
    text = described(table, "Registered on 14 May 2013, Orb is a charity.")[1]
    assert "registered on" in text.lower()
    assert "inquiry" not in text
