"""How a template prints, compares and calculates with the cells of a row."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given
from hypothesis import strategies as st

import cdec

DOLLARS = '[columns]\nx = { currency = "USD" }\ny = { currency = "USD" }'
GRADES = '[columns]\nx = { values = { 0 = "new", 2 = "used", N = "north", X = "" } }'


def writer_for(template, settings="", **options):
    with TemporaryDirectory() as folder:
        path = Path(folder, "w.toml")
        path.write_text(f"text = {json.dumps(template, ensure_ascii=False)}\n{settings}", "utf-8")
        return cdec.load(wording=path, **options)


def filled(template, settings="", /, **row):
    """Return the text of a row, which is called Orb unless it has a name of its own."""
    return writer_for(template, settings).generate([{"name": "Orb"} | row])[0].text


@pytest.mark.parametrize(
    ("cell", "printed"),
    [
        ("145500", "145,500"),
        ("3.0", "3"),
        ("24.990000000000002", "24.99"),
        ("-1500", "-1,500"),
        ("999", "999"),
        ("1000", "1000"),
        ("2199", "2199"),
        ("2200", "2,200"),
        ("007500", "007500"),
        ("2019-05-04", "May 4, 2019"),
        ("2019-05-04T00:00:00", "May 4, 2019"),
        ("2019-02-30", "2019-02-30"),
        ("out_of_stock", "out of stock"),
        (True, "yes"),
        ("FALSE", "no"),
        (["S", "M", "L"], "S, M and L"),
        ("£1 249,50", "£1 249,50"),
        ("03/04/2019", "03/04/2019"),
        ("{{ 7 * 7 }}", "{{ 7 * 7 }}"),
        ("Dark  Oak", "Dark Oak"),
        ("-0.0", "0"),
    ],
)
def test_a_cell_prints_as_people_write_it(cell, printed):
    assert filled("{{ x }}", x=cell) == printed


def test_a_very_long_decimal_is_printed():
    assert filled("{{ x }}", x="1" * 29 + ".5").replace(",", "") == "1" * 29 + ".5"


@pytest.mark.parametrize(
    ("heading", "cell", "printed"),
    [
        ("id", "45292", "45292"),
        ("zip", "45292", "45292"),
        ("version", "3.0", "3.0"),
        ("release_date", "45292", "January 1, 2024"),
        ("candidate", "45292", "45,292"),
        ("paid", "45292", "45,292"),
    ],
)
def test_a_heading_tells_a_label_or_a_date_from_a_count(heading, cell, printed):
    assert filled(f"{{{{ {heading} }}}}", **{heading: cell}) == printed


def test_a_column_is_a_variable_under_its_name_or_its_heading():
    row = {"Price (INR)": 5, "Discount %": 7, "Größe": "M"}
    assert filled("{{ price_inr }} {{ cells['Discount %'] }} {{ größe }}", **row) == "5 7 M"


@pytest.mark.parametrize("variable", ["cells['range']", "range"])
def test_a_column_may_be_called_range(variable):
    assert filled(f"It goes {{{{ {variable} }}}} km.", range=400) == "It goes 400 km."


@pytest.mark.parametrize(
    ("column", "cell", "printed"),
    [
        ('unit = "km"', "1999", "1,999 km"),
        ('unit = "km"', "1,250", "1,250 km"),
        ('unit = "km"', "5 mi", "5 mi"),
        ('unit = "inches"', "1", "1 inch"),
        ('unit = "%"', "5", "5%"),
        ('currency = "INR"', "450000", "₹450,000"),
        ('currency = "usd"', "-2.5", "-$2.50"),
        ('currency = "USD"', "£5", "£5"),
        ('format = "text"', "145500", "145500"),
        ('format = "text"', "2019-05-04", "2019-05-04"),
        ('format = "number"', "1999", "1,999"),
        ('format = "year"', "2019-05-04", "2019"),
        ('format = "date"', "45292", "January 1, 2024"),
        ('format = "dmy"', "04/05/2019", "May 4, 2019"),
        ('format = "mdy"', "7/31/20 4:30 PM", "July 31, 2020, 4:30\u202fPM"),
        ('means = "day"', "2019/11/17", "November 17, 2019"),
        ('format = "mdy"', "04/05/2019", "April 5, 2019"),
        ('format = "mdy"', "31/05/2019", "31/05/2019"),
        ('values = { 2 = "used" }', "2.0", "used"),
        ('values = { M = "manual" }', "m", "manual"),
        ('values = { 2 = "used" }', "9", "9"),
        ('values = { X = "" }', "X", ""),
    ],
)
def test_an_explained_column_prints_as_it_is_told(column, cell, printed):
    assert filled("{{ x }}", f"[columns]\nx = {{ {column} }}", x=cell) == printed


def test_a_unit_stays_with_its_own_column():
    settings, row = '[columns]\n"Discount %" = { unit = "%" }', {"Discount %": 5, "Discount": 7}
    assert filled("{{ cells['Discount %'] }} is {{ discount }}", settings, **row) == "5% is 7"


@pytest.mark.parametrize(
    ("lang", "expression", "cell", "printed"),
    [
        ("de", "x", "1234567.5", "1.234.567,5"),
        ("de", "x", "2019-05-04", "4. Mai 2019"),
        ("de", "x", ["S", "M", "L"], "S, M und L"),
        ("de", "x | series('or')", "S|M", "S oder M"),
        ("de", "x | currency('EUR')", "9.5", "9,50\xa0€"),
        ("de", "x | month", 5, "Mai"),
        ("de", "x | count('Gang', 'Gänge')", 1, "1 Gang"),
        ("de", "x | count('Gang', 'Gänge')", 6, "6 Gänge"),
        ("de", "x * 2", "1,5", "3"),
        ("en-GB", "x", "2019-05-04", "4 May 2019"),
        ("en-IN", "x", "450000", "4,50,000"),
        ("fr", "x", "1234.5", "1\u202f234,5"),
        ("ja", "x", "2019-05-04", "2019年5月4日"),
        ("de-CH", "x", "1234567", "1'234'567"),
    ],
)
def test_the_locale_decides_numbers_dates_and_lists(lang, expression, cell, printed):
    assert filled(f"{{{{ {expression} }}}}", f'lang = "{lang}"', x=cell) == printed


def holds(condition, settings="", **row):
    return filled(f"{{{{ 'y' if {condition} else 'n' }}}}", settings, **row) == "y"


@pytest.mark.parametrize(
    ("cells", "truths"),
    [
        (["", None, "NA", "N/A", "-"], [False, False, False]),
        ([0, "0.0", "no", "No", False, "$0"], [False, True, True]),
        ([1, "-1", "yes", True, "red"], [True, True, False]),
    ],
    ids=["empty", "no", "yes"],
)
def test_an_empty_cell_a_zero_and_a_no_are_false_and_can_be_told_apart(cells, truths):
    for cell in cells:
        assert [holds(test, x=cell) for test in ("x", "x is defined", "x == false")] == truths, cell


def test_a_column_of_yes_or_no_reads_its_letters():
    truths = [holds("x", 'yes_or_no = ["X"]', x=cell) for cell in "1YTt0NFf"]
    assert truths == [True] * 4 + [False] * 4


@pytest.mark.parametrize(
    ("condition", "cell", "truth"),
    [
        ("x == 5", "5.0", True),
        ("x > 20", "100", True),
        ("x > 1000", "$1,250", True),
        ("x in [5, 6]", "5", True),
        ("x == '145500' and x == '145,500'", "145500", True),
        ("x == 'red' and x in ['Red']", "RED", True),
        ("x == 'Out of stock'", "out_of_stock", True),
        ("x != 'red'", "RED", False),
        ("'red' in x", ["Red", "Blue"], True),
        ("x > 1 or x <= 1", "", False),
        ("x > 1 or x <= 1", "ask", False),
        ("x > '2019-01-01'", "2019-05-04", True),
        ("x % 2 == 1", 5, True),
        ("x is odd", 5, True),
        ("'red' in x", "Red|Blue", True),
    ],
)
def test_a_value_compares_as_its_number_its_cell_or_its_words(condition, cell, truth):
    assert holds(condition, x=cell) is truth


def test_a_code_compares_as_itself_and_as_its_words():
    assert holds("x == 2 and x == 'Used'", GRADES, x=2)
    assert not holds("x is defined", GRADES, x="X")


def test_a_point_that_may_part_thousands_needs_its_column_explained():
    with pytest.raises(cdec.CdecError, match="decimals or thousands"):
        filled("{{ x }}", 'lang = "de"', x="1.125")
    assert filled("{{ x }}", 'lang = "de"\n[columns]\nx.format = "number"', x="1.125") == "1,125"


def test_a_filter_cannot_change_the_unit_of_a_column():
    assert filled("{{ x | unit('kg') }}", "[columns]\nx.unit = 'lb'", x=5) == "5 lb"


@pytest.mark.parametrize(
    ("form", "early", "late"), [("dmy", "10/01/2020", "04/05/2021"), ("date", 45292, "2025-01-01")]
)
def test_dates_compare_by_day(form, early, late):
    settings = f'[columns]\nx = {{ format = "{form}" }}\ny = {{ format = "{form}" }}'
    assert holds("x < y", settings, x=early, y=late)


@pytest.mark.parametrize(
    ("expression", "x", "y", "printed"),
    [
        ("x + y", 0.1, 0.2, "0.3"),
        ("x - y", "1,250", 50, "1200"),
        ("x * y", 1000, 500, "500,000"),
        ("x / y", 10, 3, "3.33"),
        ("x // y", 10, 3, "3"),
        ("-x", 7, 0, "-7"),
        ("x / y", 1, 0, ""),
        ("x * y", "", 2, ""),
        ("x * y", "red", 2, ""),
        ("x / y * y", 100, 12, "100"),
        ("(x / y) | percent(1)", 10, 3, "333.3%"),
        ("(x / y) | number(4)", 10, 3, "3.3333"),
        ("x - y", "$5", "$2", "$3"),
        ("x + y", "ask", 2, ""),
        ("'*' * (x | int)", 3, 0, "***"),
        ("range(x | int) | length", 3, 0, "3"),
        ("['a', 'b'][x | int]", 1, 0, "b"),
    ],
)
def test_arithmetic_is_exact_and_is_empty_with_no_number(expression, x, y, printed):
    assert filled(f"{{{{ {expression} }}}}", x=x, y=y) == printed


@pytest.mark.parametrize(
    ("expression", "untrue"), [("x + y", "501"), ("[x, y] | span", "1 kg to 500 g")]
)
def test_amounts_in_different_units_are_not_taken_as_bare_numbers(expression, untrue):
    assert filled(f"{{{{ {expression} }}}}", x="1 kg", y="500 g") != untrue


@pytest.mark.parametrize(
    ("template", "text"),
    [
        ("{{ x - y }}", "$20"),
        ("{{ x * n }}", "$240"),
        ("{{ (x / y) | number }}", "1.33"),
        ("{{ n * x }}", "$240"),
        ("{{ ((x - y) / x) | percent }} off", "25% off"),
        ("{{ (x - y) / x * 100 }}% off", "25% off"),
    ],
)
def test_a_result_is_money_only_if_it_is_an_amount(template, text):
    assert filled(template, DOLLARS, x=80, y=60, n=3) == text


@given(st.decimals(-(10**9), 10**9, places=2), st.decimals(-(10**9), 10**9, places=2))
def test_a_printed_number_and_a_sum_read_back_as_themselves(x, y):
    printed = filled("{{ x }} {{ x + y }}", x=str(x), y=str(y)).replace(",", "").split()
    assert list(map(type(x), printed)) == [x, x + y]


@pytest.mark.parametrize(
    ("filters", "cell", "printed"),
    [
        ("count('bedroom')", "1.0", "1 bedroom"),
        ("count('bedroom')", 1.5, "1.5 bedrooms"),
        ("count('box')", 0, "0 boxes"),
        ("count('box', zero='no')", 0, "no boxes"),
        ("count('size')", ["S", "M"], "2 sizes"),
        ("words | count('bulb')", 3, "three bulbs"),
        ("plural", "knife", "knives"),
        ("plural", "pair of shoes", "pairs of shoes"),
        ("singular", "knives", "knife"),
        ("singular", "glass", "glass"),
        ("ordinal", 3, "3rd"),
        ("ordinal", 112, "112th"),
        ("common", "LED Desk Lamp", "LED desk lamp"),
        ("common", "iPhone Case", "iPhone case"),
        ("upper", ["oak", "elm"], "OAK and ELM"),
        ("title", "men's coat", "Men's Coat"),
        ("capitalize", "dark oak", "Dark oak"),
        ("word(1)", "Ada May Quill", "Ada"),
        ("word(-1)", "Ada May Quill", "Quill"),
        ("series", "S|M|L", "S, M and L"),
        ("series('or')", "S; M", "S or M"),
        ("join('/')", "S, M (slim, tall)", "S/M (slim, tall)"),
        ("span", "16|14|100", "14 to 100"),
        ("span", [14, "14.0"], "14"),
        ("length", "S,M,L", "3"),
        ("length", "1,250", "1"),
        ("number", 1999, "1,999"),
        ("number(2)", "2.675", "2.68"),
        ("round(1)", "2.25", "2.3"),
        ("compact", 10_400_000, "10.4 million"),
        ("currency('USD') | compact", 10_400_000, "$10.4 million"),
        ("percent", 0.25, "25%"),
        ("unit('kg')", "5 lb", "5 lb"),
        ("unit(mass)", 5, "5 kg"),
        ("currency(money)", 5.5, "€5.50"),
        ("date('d MMMM y')", "2019-05-04", "4 May 2019"),
        ("date('full')", "2019-05-04", "Saturday, May 4, 2019"),
        ("date('short')", "soon", "soon"),
        ("month", 5, "May"),
        ("month", "Mar-2018", "March 2018"),
        ("month", "2018-03", "March 2018"),
        ("month", "May - Sep", "May to September"),
        ("month", "all year", "all year"),
        ("weekday", "Tues", "Tuesday"),
        ("string", "3.99e-10", "3.99e-10"),
        ("time", "14:05", "2:05 pm"),
        ("time('2.30AM')", "00:00", "12AM"),
        ("time('2:00 pm')", 12, "12:00 pm"),
        ("time('14:30')", 618, "06:18"),
        ("time", "2019-05-04 18:30", "6:30 pm"),
        ("time", "2019-05-04", "May 4, 2019"),
        ("span | time('2:30pm')", "08:00-18:30", "8am to 6:30pm"),
        ("date('MMMM y')", "June 9th, 2014", "June 2014"),
        ("date", "31 June 2014", "31 June 2014"),
        ("the", "United States", "the United States"),
        ("the", "The Netherlands", "The Netherlands"),
        ("apart | common", "firstClass", "first class"),
        ("title", "GIRL HARVEST III", "Girl Harvest III"),
        ("default('ask')", "NA", "ask"),
        ("default('ask')", 0, "0"),
        ("sort", "9|100|20", "9, 20 and 100"),
        ("max", [9, 100, 20], "100"),
        ("sum", "9|100|20", "129"),
        ("map('a') | series", ["owl", "cat"], "an owl and a cat"),
        ("truncate(12)", "one two three four", "one two…"),
        ("select | count('pet')", ["owl"], "1 pet"),
        ("unique | upper", ["owl", "owl"], "OWL"),
        ("select('eq', 'cat') | length", ["owl"], "0"),
        ("count('size')", "S|M", "2 sizes"),
        ("series", "S|M|L and XL", "S, M, L and XL"),
        ("reverse", "9|100", "100 and 9"),
        ("round(1)", "1,250.57", "1,250.6"),
        ("round(1)", "2.56 kg", "2.6 kg"),
        ("round", -0.04, "0"),
        ("abs", "-5 kg", "5 kg"),
        ("percent", "25%", "25%"),
        ("series | title", "oak|elm", "Oak And Elm"),
    ],
)
def test_a_filter_gives_what_its_name_says(filters, cell, printed):
    assert filled(f"{{{{ x | {filters} }}}}", x=cell, mass="kg", money="eur") == printed


@pytest.mark.parametrize(
    ("expression", "printed"), [("0.25 | percent", "25%"), ("1234.5 | number(2)", "1,234.50")]
)
def test_a_filter_acts_on_the_templates_own_number(expression, printed):
    assert filled(f"{{{{ {expression} }}}}") == printed


def test_a_full_date_adds_no_time_zone():
    assert "Universal" not in filled("{{ x | date('full') }}", x="2019-05-04 13:05")


@pytest.mark.parametrize(
    ("column", "filters", "cell", "printed"),
    [
        ('separator = "/"', "series", "S/M, tall/L", "S; M, tall; and L"),
        ('separator = ","', "series", "38,40", "38 and 40"),
        ('unit = "kg"', "number", 1500, "1,500"),
        ('unit = "kg"', "round(1)", 2.26, "2.3 kg"),
        ('values = { 2 = "used" }', "decoded", 2, "used"),
        ('values = { 2 = "used" }', "decoded", 9, ""),
        ('values = { A = "ash", E = "elm" }', "series", "A|E", "ash and elm"),
        ('separator = ","', "length", "100,200", "2"),
        ('values = { X = "" }', "series", "A|X", "A"),
    ],
)
def test_a_filter_follows_its_column(column, filters, cell, printed):
    assert filled(f"{{{{ x | {filters} }}}}", f"[columns]\nx = {{ {column} }}", x=cell) == printed


@pytest.mark.parametrize(
    "phrase",
    [
        *("an LED lamp", "a USB hub", "an hour", "a unicorn", "an umbrella", "a European car"),
        *("a one-off", "an 8-seat van", "an 11 kg bag", "a 110 V plug", "an x-ray", "an éclair"),
        *("a NASA probe", "an MP3 player", "a bus", "a lens", "a pair of scissors"),
    ],
)
def test_the_article_goes_by_sound(phrase):
    assert filled("It is {{ x | a }}.", x=phrase.split(" ", 1)[1]) == f"It is {phrase}."


@pytest.mark.parametrize(
    ("template", "cell", "text"),
    [
        ("It is {{ x | a }}.", "furniture", "It is furniture."),
        ("It has {{ x | a }} in it.", "headphones", "It has headphones in it."),
        ("It is {{ x | a }} shed.", "equipment", "It is an equipment shed."),
        ("{{ x | a | capitalize }} flew.", "owl", "An owl flew."),
        ("Buy {{ x | a }} today.", "shoes", "Buy shoes today."),
        ("It is {{ x | a }}.", "an owl", "It is an owl."),
    ],
)
def test_a_plural_or_a_mass_noun_gets_no_article_unless_a_noun_follows(template, cell, text):
    assert filled(template, x=cell) == text


@pytest.mark.parametrize(
    ("template", "cell", "text"),
    [
        ("{{ x }} kg", "5", "5 kg"),
        ("{{ x }} kg", "5kg", "5 kg"),
        ("{{ x }} kilograms", "5 kg", "5 kilograms"),
        ("{{ x }} kg", "500 g", "500 g"),
        ("{{ x }}% off", "5%", "5% off"),
        ("{{ x }} in width", "5 cm", "5 cm in width"),
        ("${{ x }}", "$5", "$5"),
        ("${{ x }}", "£5", "£5"),
        ("{{ x }} dollars", "$5", "$5"),
        ("${{ x | currency('USD') }}", "1500", "$1,500"),
        ("By {{ x }}. Next.", "Lumo Inc.", "By Lumo Inc. Next."),
        ("{{ x }} MB", "5 Mb", "5 Mb"),
        ("{{ x }} ms", "5 m", "5 m ms"),
        ("{{ x }} miles", "1 mile", "1 mile"),
        ("a {{ x }} pound cake", "500 g", "a 500 g pound cake"),
        ("a {{ x }} foot rest", "30 cm", "a 30 cm foot rest"),
        ("€{{ x }}", "5 €", "5 €"),
        ("${{ x }}", "-$5", "-$5"),
    ],
)
def test_a_unit_a_currency_or_a_full_stop_is_said_once(template, cell, text):
    assert filled(template, x=cell) == text


def test_the_date_filter_spells_out_a_month_with_no_day():
    (result,) = writer_for('{{ out | date("MMMM y") }}').generate([{"out": "2022-11"}])
    assert result.text == "November 2022"
