"""Learning a template from a few described rows."""

import csv
import json
import re
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import example as known
from hypothesis import given, settings
from hypothesis import strategies as st

from cdec.errors import CdecError
from cdec.options import Options
from cdec.records import records_from_objects
from cdec.writers.wording.examples.learning import learn_wording
from cdec.writers.wording.file import Wording, parse_wording, to_toml
from cdec.writers.wording.writer import TemplateWriter

LAMPS = (
    "name,colour,material,maker,weight,bulbs,price\n"
    "Orb,red,steel,Lumo,2.5,3,40\n"
    "Arc,orange,oak,Holt,4,1,65\n"
)
HOUSES = "name,town,pool,garage\nElm,York,yes,no\nOak,Bath,no,yes\nFir,Ely,no,no\nYew,Rye,,\n"
CARS = "name,seats,gearbox\nAlto,4,M\nBora,5,A\nClio,2,M\nDuna,7,C\nEos,6,A\nFox,2,M\n"
GERMAN = "Name,Farbe,Hersteller,Gewicht,Preis\nOrb,rot,Lumo,2.5,1450\nArc,blau,Holt,1200.75,65\n"
PLAIN = "The Orb is a red steel lamp by Lumo. It weighs 2.5 kg, has 3 bulbs and costs $40."


@pytest.fixture
def learn(cli, tmp_path, monkeypatch):
    """Describe a table, whose first rows the `texts` describe."""
    monkeypatch.chdir(tmp_path)

    def generate(table, *texts, flags=(), fails=None):
        Path("rows.csv").write_text(table, "utf-8")
        with Path("ours.csv").open("w", encoding="utf-8", newline="") as file:
            pairs = zip(csv.reader(table.splitlines()), ["text", *texts], strict=False)
            csv.writer(file).writerows([*row, text] for row, text in pairs)
        paths = "--input", "rows.csv", "--examples", "ours.csv"
        result = cli("generate", *paths, "--output-format", "jsonl", *flags, fails=fails)
        result.lines = list(map(json.loads, result.out.splitlines()))
        result.texts = [line["text"] for line in result.lines]
        return result

    return generate


def test_one_example_is_enough_and_its_own_row_gets_it_back(learn):
    result = learn(LAMPS, PLAIN, flags=["--faithful", "--verifier", "matching"])
    arc = "The Arc is an orange oak lamp by Holt. It weighs 4 kg, has 1 bulb and costs $65."
    assert result.texts == [PLAIN, arc]
    assert [line["status"] for line in result.lines] == ["checked", "checked"]
    assert "warning" not in result.err


@pytest.mark.parametrize(
    ("heading", "cells", "example", "expected"),
    [
        ("weight", "2.46 7.91", "weighs 2.5 kg", "weighs 7.9 kg"),
        ("weight", "2.0 2.75", "weighs 2 kg", "weighs 2.75 kg"),
        ("weight_g", "2000 350", "weighs 2 kg", "weighs 0.35 kg"),
        ("bulbs", "3 1", "has three bulbs", "has one bulb"),
        ("bulbs", "1 4", "has 1 bulb", "has 4 bulbs"),
        ("released", "2019-05-04 2021-12-25", "is from 4 May 2019", "is from 25 December 2021"),
        ("released", "2019-05-04 2021-12-25", "is from May 2019", "is from December 2021"),
        ("released", "2019-05-04 2021-12-25", "is from 2019", "is from 2021"),
        ("month", "5 12", "ships in May", "ships in December"),
        ("price", "1450 9.5", "costs £1,450", "costs £9.50"),
        ("price", "20 9.99", "costs $20", "costs $9.99"),
        ("colour", "RED BLUE", "is red", "is blue"),
        ("maker", "lumo holt", "is made by Lumo", "is made by Holt"),
        ("sold", "10400000 2300000", "has sold 10.4 million", "has sold 2.3 million"),
        ("discount", "0.25 0.1", "has a discount of 25%", "has a discount of 10%"),
        ("rank", "3 21", "is ranked 3rd", "is ranked 21st"),
        ("rating", "5 3", "is rated 5 out of 5", "is rated 3 out of 5"),
        ("sizes", "S|M|L M|XL", "comes in sizes S, M and L", "comes in sizes M and XL"),
        ("width", "30 8", "is a 30-inch lamp", "is an 8-inch lamp"),
        ("code", "00123 00456", "has the code 00123", "has the code 00456"),
        (
            *("released", "2019-05-04 2021-12-22"),
            *("came out on May 4th, 2019", "came out on December 22nd, 2021"),
        ),
    ],
)
def test_a_value_is_found_with_its_format(learn, heading, cells, example, expected):
    table = "name,{}\nOrb,{}\nArc,{}\n".format(heading, *cells.split())
    assert learn(table, f"Orb {example}.").texts == [f"Orb {example}.", f"Arc {expected}."]


def test_a_rounded_price_does_not_become_another_exact_one(learn):
    arc = learn("name,price\nOrb,19.99\nArc,5.49\n", "Orb costs $20.").texts[1]
    assert arc in ("Arc costs $5.", "Arc costs $5.49.")


@pytest.mark.parametrize(
    ("headings", "sentence"),
    [
        ("bedrooms,bathrooms", "has {1} bathrooms and {0} bedrooms"),
        ("width,height", "has a height of {1} cm and a width of {0} cm"),
        ("price,weight", "weighs {1} kg and costs ${0}"),
        ("floor,rooms", "has {1} rooms"),
    ],
)
def test_two_equal_cells_are_told_apart_by_the_words_beside_them(learn, headings, sentence):
    result = learn(f"name,{headings}\nElm,40,40\nOak,12,90\n", f"Elm {sentence.format(40, 40)}.")
    assert result.texts[1] == f"Oak {sentence.format(12, 90)}."


def test_equal_cells_that_nothing_tells_apart_get_learned_phrases(learn):
    result = learn(
        "name,width,height\nElm,40,40\nOak,12,90\n", "Elm is 40 cm high and 40 cm across."
    )
    assert all(words in result.texts[1] for words in ("12 cm wide", "90 cm tall"))


def test_a_cell_with_a_sign_is_found_without_it(learn):
    assert (
        learn("name,price\nOrb,$20\nArc,$9\n", "Orb costs 20 dollars.").texts[1] == "Arc costs $9."
    )


def test_an_examples_picture_is_not_copied(learn):
    assert "orb.jpg" not in learn(LAMPS, '<p>The Orb is red.</p><img src="orb.jpg">').texts[1]


def test_a_second_example_tells_equal_cells_apart(learn):
    texts = "Elm is 40 cm high and 40 cm wide.", "Oak is 90 cm high and 10 cm wide."
    result = learn("name,width,height\nElm,40,40\nOak,10,90\nAsh,5,7\n", *texts)
    assert result.texts == [*texts, "Ash is 7 cm high and 5 cm wide."]


@pytest.mark.parametrize(("yes", "no"), [("yes", "no"), ("1", "0"), ("Y", "N"), ("TRUE", "FALSE")])
def test_a_phrase_for_a_yes_is_kept_for_the_rows_with_a_yes(learn, yes, no):
    table = HOUSES.replace("yes", yes).replace("no", no)
    assert learn(table, "Elm is in York. It has a pool.").texts == [
        *("Elm is in York. It has a pool.", "Oak is in Bath.", "Fir is in Ely.", "Yew is in Rye.")
    ]


@pytest.mark.parametrize(
    ("example", "fir"),
    [
        ("Elm is in York. It has a pool but no garage.", "Fir is in Ely. It has no garage."),
        ("Elm is in York. It has a pool and lacks a garage.", "Fir is in Ely. It lacks a garage."),
        (
            "Elm is a house in York with a pool and without a garage.",
            "Fir is a house in Ely without a garage.",
        ),
    ],
)
def test_a_phrase_for_a_no_is_kept_for_a_no_and_not_for_an_empty_cell(learn, example, fir):
    _, oak, found, yew = learn(HOUSES, example).texts
    assert found == fir
    assert not re.search("(no|lacks a|without a) garage|a pool", oak)
    assert yew.endswith("in Rye.")


@pytest.mark.parametrize("claim", ["has a garage", "has no pool"])
def test_a_claim_that_its_own_row_denies_is_named_and_not_learned(learn, claim):
    result = learn(HOUSES, f"Elm is in York. It {claim}.")
    assert result.texts[0] == "Elm is in York."
    assert re.search(f"no column backs.*{claim.split()[-1]}", result.err)


def test_a_code_takes_its_examples_words_and_an_unseen_one_is_named_and_left_unsaid(learn):
    manual, automatic = "seats and a manual gearbox.", "seats and an automatic gearbox."
    result = learn(CARS, f"The Alto has 4 {manual}", f"The Bora has 5 {automatic}")
    assert result.texts[2:5] == [
        *(f"The Clio has 2 {manual}", "The Duna has 7 seats.", f"The Eos has 6 {automatic}")
    ]
    assert "of 'gearbox' in words: 'C';" in result.err


def test_the_opposite_of_a_yes_is_not_said_of_every_row(learn):
    table = "firm,town,remote\nAlto,York,no\nBora,Ely,yes\nClio,Rye,no\nDuna,Bath,yes\n"
    text = "{} is hiring a cook to work {} in {}."
    ways = ("Alto", "on site", "York"), ("Bora", "remotely", "Ely"), ("Clio", "on site", "Rye")
    duna = learn(table, *(text.format(*way) for way in ways)).texts[3]
    assert "Bath" in duna
    assert "site" not in duna


@pytest.mark.parametrize(
    ("table", "examples", "wrong"),
    [
        (
            "job,amount,rate,term\nclerk,900,2,6\nbaker,700,3,9\nrn,500,4,12\npilot,300,5,18",
            [
                "$900 went to a clerk.",
                "$700 went to a baker.",
                "A nurse borrowed $500 at 4% over 12 months.",
            ],
            "nurse",
        ),
        (
            "town,now,before\nEly,900,800\nRye,700,750",
            ["Ely has 900 homes, up from 800."],
            "up from",
        ),
        (
            "name,colour,wireless\nOrb,red,no\nArc,blue,no\nHalo,black,yes",
            ["The Orb is a wired mouse in red.", "The Arc is a wired mouse in blue."],
            "wired",
        ),
        (
            "name,length,depth\nOrb,43,14\nArc,,17",
            ["Orb has a bill 43 mm long and 14 mm deep."],
            "has 17 mm deep",
        ),
        (
            "name,country\nOrb,Netherlands\nArc,Peru\nHalo,Chad",
            ["Orb is made in the Netherlands.", "Arc is made in Peru."],
            "the Chad",
        ),
        (
            "name,miles_per_gallon\nOrb,13\nArc,24\nHalo,19\nKite,31",
            ["Orb returns 13 mpg.", "Arc returns 24 mpg.", "Halo gets 19 miles to the gallon."],
            "miles mpg",
        ),
        (
            'name,price,range\nOrb,9,"20,23"\nArc,8,"18,28"',
            ["Orb costs $9. It covers 20 Hz to 23 kHz."],
            "18,28 kHz",
        ),
        (
            "amount,term,rate\n900,60,4\n700,36,6",
            ["It lends $900 over five years at 4%."],
            "five years",
        ),
        (
            "firm,town,hour\nAlto,Ely,9\nBora,Rye,17",
            [
                "Alto is from Ely. It set out in the 9 a.m. hour.",
            ],
            "17 a.m.",
        ),
        (
            "band,age,wing\nB1,immature,398\nB2,adult,435\nB3,immature,165\nB4,adult,190",
            [
                "B1 is an immature red-tailed hawk with a 398 mm wing.",
                "B2 is an adult red-tailed hawk with a 435 mm wing.",
                "B3 is an immature sharp-shinned hawk.",
            ],
            "tailed",
        ),
    ],
)
def test_what_holds_for_one_example_is_not_said_of_another_row(learn, table, examples, wrong):
    text = learn(table, *examples).texts[-1]
    assert text
    assert wrong not in text


def test_a_pronoun_follows_the_row_and_is_never_guessed(learn):
    table = "name,sex,born,town\nAda Moss,F,1950,York\nTeo Falk,M,1961,Bonn\nKim Lee,,1970,Ely\n"
    _, teo, kim = learn(table, "Ada Moss was born in 1950. She lives in York.").texts
    assert teo == "Teo Falk was born in 1961. He lives in Bonn."
    assert not re.search(r"\b(He|She)\b", kim)


@pytest.mark.parametrize(
    ("example", "words"),
    [
        ("The Orb is a stunning red lamp.", "stunning"),
        ("The Orb is a red lamp, ideal for families.", "ideal for families"),
        ("The Orb is a waterproof Italian lamp by Lumo.", "waterproof Italian"),
        ("The Orb is red. It has a 10-year warranty.", "10-year warranty"),
        ("The Orb costs $40 with free delivery.", "free delivery"),
        ("The Orb is green and costs $40.", "green"),
        ("The Orb is red and costs $25.", "$25"),
        ("The Orb is light at 2.5 kg.", "light"),
        ("The Orb is red. It has a 3-year warranty.", "warranty"),
    ],
)
def test_unbacked_words_are_named_and_not_copied(learn, example, words):
    result = learn(LAMPS, example)
    assert "Arc" in result.texts[1]
    assert words not in result.texts[1]
    assert words in result.err.partition("no column backs")[2]


@pytest.mark.parametrize(
    "example",
    [
        PLAIN,
        "Made by Lumo, the Orb is a red lamp. With 3 bulbs and a steel frame, it weighs 2.5 kg. "
        "Yours for $40!",
        "The Orb is a red lamp by Lumo.\n\n- Material: steel\n- Weight: 2.5 kg\n- 3 bulbs\n- $40",
        "<p>The Orb is a red lamp by Lumo.</p><ul><li>Material: steel</li><li>Weight: 2.5 kg</li>"
        "<li>3 bulbs</li><li>Price: $40</li></ul>",
        "The Orb is a red steel lamp by Lumo with 3 bulbs. It weighs 2.5 kg; its price is $40.",
    ],
)
def test_with_each_cell_emptied_in_turn_a_text_says_the_rest_and_reads_well(learn, example):
    cells = LAMPS.splitlines()[1].split(",")
    rows = [",".join("" if cell == gap else cell for cell in cells) for gap in cells]
    texts = learn(LAMPS + "\n".join(rows), example).texts[2:]
    for gap, text in zip(cells, texts, strict=True):
        assert [text.count(cell) for cell in cells] == [cell != gap for cell in cells], text
        stranded = r"\b(and|with|by|for|an?|has|is|weighs|costs) ?([.,!<]|and\b|$)|: ?(<|$)"
        broken = r" [.,;]|  |[.,][.,]|^[a-z]|\. [a-z]|\(\)|<(\w+)></|^- ?$|\ba [aeio]"
        assert not re.search(f"{stranded}|{broken}", text, re.MULTILINE), text


def test_other_examples_add_what_the_base_lacks_and_an_unstated_column_is_left_out(learn):
    texts = "The Orb is a red steel lamp by Lumo.", "The Arc is a lamp. It costs $65."
    assert learn(LAMPS, *texts).texts[0] == f"{texts[0]} It costs $40."


def test_only_the_first_eight_examples_are_used(learn):
    table = "name,colour,price\n" + "Orb,red,40\n" * 9
    assert learn(table, *["Orb is red."] * 8, "Orb is red. It costs $40.").texts[0] == "Orb is red."


def test_examples_that_call_their_rows_by_different_nouns_still_teach_their_values(learn):
    table = "name,colour,price\nOrb,red,20\nArc,blue,9\n"
    orb, _ = learn(table, "Orb is a red lamp.", "Arc is a blue chair that costs $9.").texts
    assert "red" in orb
    assert "chair" not in orb


@pytest.mark.parametrize(
    "layout",
    [
        "The {0} is a lamp by {1}.\n\nIt costs ${2}.",
        "The {0} is a lamp.\n\n- Maker: {1}\n- Price: ${2}",
        "<p>The {0} is a lamp.</p>\n<ul>\n<li>Maker: {1}</li>\n<li>Price: ${2}</li>\n</ul>",
        "{{{{ name }}}} {{% if %}} {0} is made by {1}.",
        "<h2>{0}</h2><p>The {0} is a lamp by {1}. It costs ${2}.</p>",
        "The {0} is a lamp by {1}. The {0} costs ${2}.",
    ],
)
def test_paragraphs_bullets_and_blocks_are_kept(learn, layout):
    result = learn(LAMPS, layout.format("Orb", "Lumo", 40))
    assert "no column backs" not in result.err
    expected = layout.format("Arc", "Holt", 65)
    assert result.texts[1] in (expected, expected.replace("The Arc costs", "It costs"))


def test_values_are_escaped_only_if_the_example_is_html(learn):
    table, example = LAMPS.replace("Holt", "Holt & Sons"), "The Orb is a lamp by Lumo."
    assert learn(table, example).texts[1] == "The Arc is a lamp by Holt & Sons."
    html = learn(table, f"<p>{example}</p>").texts[1]
    assert html == "<p>The Arc is a lamp by Holt &amp; Sons.</p>"


@pytest.mark.parametrize("flags", [["--lang", "de"], []])
def test_a_german_example_gives_german_texts_and_numbers(learn, flags):
    text = "Die Leuchte {} von {} ist {}. Sie wiegt {} kg und kostet {} €."
    result = learn(GERMAN, text.format("Orb", "Lumo", "rot", "2,5", "1.450"), flags=flags)
    assert result.texts[1] == text.format("Arc", "Holt", "blau", "1.200,75", "65")


def test_a_german_sentence_is_cut_at_commas_and_und(learn):
    example = "Orb ist rot. Sie wiegt 2,5 kg, hat 10 Jahre Garantie und kostet 1.450 €."
    result = learn(f"{GERMAN}Box,grün,Holt,3,\n", example, flags=["--lang", "de"])
    assert result.texts[2] == "Box ist grün. Sie wiegt 3 kg."
    assert "“hat 10 Jahre Garantie”" in result.err


@pytest.mark.parametrize("example", ["A lovely thing.", "...", "<p></p>", "It costs $999."])
def test_examples_that_state_nothing_are_refused(learn, example):
    learn(LAMPS, example, fails="no example's text states a value of its row")


def test_an_example_that_states_nothing_does_not_spoil_the_others(learn):
    assert learn(LAMPS, "A lovely thing.", "Arc costs $65.").texts[0] == "Orb costs $40."


@pytest.mark.parametrize("sentence", ["was made and sold by", "was designed and made in"])
def test_two_verbs_may_share_a_value(learn, sentence):
    result = learn("name,place\nOrb,York\nArc,Ely\n", f"Orb {sentence} York.")
    assert result.texts[1].endswith(" Ely.")


PIECES = re.split(
    r"\|",
    "Orb|red|Lumo|2.5|kg|3|three|bulbs|$40|dimmer|medium|May|2019|it|It|its|she|is|has|weighs|"
    'costs|a|The|and|or|no|not|with|by|in|which|lovely|lamp|und|ist|,|.|;|:|(|)|-|!|\'s|"""|\\|'
    "{{|}}|{%|%}|{#|<p>|</p>|<li>|<br>|&amp;|\n|\n\n|\n- ",
)
HEADINGS = "name", "colour", "maker", "weight", "bulbs", "price", "dimmer", "size", "released"
ROWS = [
    ("Orb", "red", "Lumo", "2.5", "3", "40", "yes", "M", "2019-05-04"),
    ("Arc", "orange", "Holt", "4", "1", "65", "no", "L", "2020-01-01"),
    ("Box", "", "", "", "0", "", "", "M", ""),
]


@known([";"])
@settings(max_examples=100)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=4), min_size=1, max_size=14))
def test_any_text_gives_a_template_that_compiles_and_fills_or_is_refused(pieces):
    records = list(records_from_objects([dict(zip(HEADINGS, row, strict=True)) for row in ROWS]))
    for text in " ".join(pieces), " ".join(["The Orb is red", *pieces]):
        try:
            examples = [replace(records[0], references=(text,))]
            learned = learn_wording(Wording(), Options(), examples, records).wording
        except CdecError as error:
            if "no example's text states a value" in str(error):
                continue
            raise
        writer = TemplateWriter(parse_wording(to_toml(learned), "the file"), Options())
        orb, *_ = (writer.word(record).draft.text for record in records)
        assert orb
