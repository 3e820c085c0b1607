"""A template's tags, lines, HTML, tokens and limits."""

import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cdec import CdecError
from cdec.writers.wording.template import sandbox
from tests.writers.test_template_values import filled, writer_for

IT = "{% set it = name | then('it') %}"
ROWS = [{"name": f"Orb {i}", "gap": "", "sizes": ["S", "M", "L"]} for i in range(30)]
NESTED = {
    "details": {"maker": "Lumo", "Top Speed": 90, "gap": ""},
    "kinds": [{"size": "S", "price": 100}, {"size": "M"}, {"size": "L", "price": 9}],
}
MARKUP = '<i>"R&D\'s" lamp'
CELLS = st.text("aeoXZé灯05 .,;:!?'\"<>&()-_$%{}|\n", min_size=1, max_size=12)


def tag(name, *alternatives):
    return f"{{% {name} %}}{'{% or %}'.join(alternatives)}{{% end{name.split()[0]} %}}"


@pytest.mark.parametrize(
    ("template", "text"),
    [
        ("It is red. It is by {{ gap }}. It is big.", "It is red. It is big."),
        ("It is {{ gap }}! Is it big?", "Is it big?"),
        ("By {{ maker }}. It is {{ gap }}.", "By Lumo Inc."),
        ("By {{ maker }} in {{ gap }}. It is big.", "It is big."),
        ("By {{ gap }}\nIt is big", "It is big"),
        ("它是{{ gap }}。它很大。", "它很大。"),
        ("It is approx. {{ gap }} kg. Fine.", "Fine."),
        ("By Dr. {{ gap }} of St. Ives. Fine.", "Fine."),
        ("It is {{ gap }}. 5 fit.", "5 fit."),
    ],
)
def test_a_sentence_that_prints_an_empty_cell_is_left_out(template, text):
    assert filled(template, gap="", maker="Lumo Inc.") == text


@pytest.mark.parametrize(
    "expression",
    [
        *(f"gap | {name}" for name in ("a", "upper", "series", "span", "round", "percent", "int")),
        *(f"gap | {name}" for name in ("sum", "sort", "count('bulb')", "word(1)", "date", "join")),
        *("gap | replace('a', 'b')", "gap ~ ' kg'", "gap + 1", "'%s' % gap", "gap.strip()"),
        *(
            f"gap | {name}"
            for name in ("first", "last", "min", "max", "urlencode", "a | replace('x', 'y')")
        ),
        "gap | random",
        "name | word(2)",
    ],
)
def test_an_empty_cell_stays_empty_through_an_expression(expression):
    assert filled(f"It is {{{{ {expression} }}}}. Fine.", gap="") == "Fine."


def test_an_unguarded_empty_cell_is_warned_of_once_and_a_guarded_one_never(caplog):
    writer_for(tag("optional", "{{ gap }}") + "{% if gap %}{{ gap }}{% endif %}A.").generate(ROWS)
    assert caplog.messages == []
    writer_for("A. It is {{ gap }}.").generate(ROWS)
    assert ["'gap'" in message for message in caplog.messages] == [True]


@pytest.mark.parametrize(
    ("template", "text"),
    [
        ("A lamp" + tag("optional", " by {{ name }}") + ".", "A lamp by Orb."),
        ("A " + tag("optional", "{{ gap }}") + " lamp.", "A lamp."),
        ("A lamp, " + tag("optional", "by {{ gap }}") + ".", "A lamp."),
        (tag("optional", "{{ zero }} left"), "0 left"),
        (tag("optional", "{{ gap }}", "{{ name }}", "ask"), "Orb"),
        (tag("optional", "{{ name }}" + tag("optional", " by {{ gap }}")), "Orb"),
        (tag("sentence", "it is {{ gap }}.", "it is new."), "It is new."),
        (tag("sentence", "a. {{ gap }}. b.") + "C.", "C."),
        (tag("sentence", "{{ 'éclair' | a }} is near."), "An éclair is near."),
        (tag("sentence", "{{ player }} fits."), "iPod fits."),
        (tag("sentence", "<b>new</b>."), "<b>New</b>."),
        (tag("sentence", "“new”."), "“New”."),
    ],
)
def test_optional_and_sentence_leave_out_what_an_empty_cell_spoils(template, text):
    assert filled(template, gap="", zero=0, player="iPod") == text


@pytest.mark.parametrize(
    ("joint", "three", "two"),
    [
        ("", "A, B and C", "A and B"),
        ('"or"', "A, B or C", "A or B"),
        ('"serial"', "A, B, and C", "A and B"),
        ('","', "A, B, C", "A, B"),
        ('""', "A B C", "A B"),
    ],
)
def test_a_series_joins_the_lines_that_print(joint, three, two):
    lines = "\n  A\n  {{ gap }} finish\n\n  {% if gap %}D{% endif %}\n  B\n  {{ x }}\n"
    template = tag(f"series {joint}", lines)
    assert [filled(template, gap="", x=x) for x in ("C", "")] == [three, two]


@pytest.mark.parametrize("line", ["{{ gap }}", "{% if gap %}a dimmer{% endif %}"])
def test_a_series_with_no_line_left_is_an_empty_cell(line):
    template = tag("sentence", f"It has {tag('series', line)}.", "It is bare.")
    assert filled(template, gap="") == "It is bare."


@pytest.mark.parametrize(
    "template",
    [
        tag("choose", "S", "M", "L"),
        tag("choose", "S", "{{ gap }}", "M", "L"),
        "{{ choose('S', 'M', 'L') }}",
        "{{ sizes | random }}",
    ],
)
def test_a_choice_varies_between_rows_and_is_steady_for_one(template):
    texts = [result.text for result in writer_for(template).generate(ROWS)]
    assert set(texts) == {"S", "M", "L"}
    assert [result.text for result in writer_for(template).generate(ROWS[::-1])] == texts[::-1]


@pytest.mark.parametrize(
    ("name", "colour", "text"),
    [
        ("Orb", "red", "Orb is red. It is new."),
        ("Orb", "", "Orb is new."),
        ("", "red", "It is red. It is new."),
    ],
)
def test_the_first_sentence_that_prints_has_the_name(name, colour, text):
    sentences = [tag("sentence", f"{{{{ it }}}} is {what}.") for what in ("{{ colour }}", "new")]
    assert filled(IT + " ".join(sentences), name=name, colour=colour) == text


@pytest.mark.parametrize(
    "template",
    [tag("choose", tag("sentence", "A.")), "{% autoescape false %}{{ x }}{% endautoescape %}"],
)
def test_a_block_that_could_undo_a_promise_is_refused(template):
    with pytest.raises(CdecError, match="line 1"):
        writer_for(template)


def test_a_mention_takes_a_filter():
    assert filled(IT + tag("sentence", "{{ it | upper }} is new.")) == "ORB is new."


@pytest.mark.parametrize(("kind", "text"), [("lamp", "A red lamp."), ("", "It is red.")])
def test_a_value_is_said_once_a_sentence_has_printed_it(kind, text):
    again = "{% if colour is not said %}It is {{ colour }}.{% endif %}"
    assert filled(tag("sentence", "A {{ colour }} {{ x }}.") + again, x=kind, colour="red") == text


@pytest.mark.parametrize(
    ("template", "text"),
    [
        ("{{ details.maker }} {{ details.top_speed }} {{ details['Top Speed'] }}", "Lumo 90 90"),
        ("A {{ details.gap }}. B {{ details.no.such }}. C {{ kinds[9].size }}. D.", "D."),
        ("{{ kinds }}", "S (price 100), M and L (price 9)"),
        ("{{ kinds | count('size') }}: {{ kinds | join('/', 'size') }}", "3 sizes: S/M/L"),
        ("{{ kinds | map(attribute='price') | select | span }}", "9 to 100"),
        ("{{ (kinds | selectattr('price') | sort(attribute='price'))[0].size }}", "L"),
        ("{% for k in kinds %}{{ k.size }} is {{ k.price }}. {% endfor %}", "S is 100. L is 9."),
        ("{% for key, own in details | items %}{{ own }};{% endfor %}", "Lumo;90;"),
        ("{% for c in colours %}{{ loop.index }}{{ c }} {% endfor %}", "1red 2blue"),
        ("{% for n in name %}[{{ n }}]{% endfor %}", "[Orb]"),
        ("{% for g in details.gap %}some{% else %}none{% endfor %}", "none"),
        ("{{ tags | length }}", "1"),
    ],
)
def test_nested_values_and_lists_can_be_reached_and_looped_over(template, text):
    assert filled(template, **NESTED, colours="red|blue", tags=["Bath, England"]) == text


@pytest.mark.parametrize(
    ("template", "text"),
    [
        ("A\nB\n\nC", "A\nB\n\nC"),
        ("A\n{% if gap %}B{% endif %}\nC", "A\nC"),
        ("A\n{% if name %}\n  B\n{% endif %}\n{# a remark #}\nC", "A\nB\nC"),
        ("A\n\n{% if gap %}B{% endif %}\n\nC", "A\n\nC"),
        ("- {{ name }}\n- {{ gap }}\n  - B", "- Orb\n  - B"),
        ("Sizes:\n{% for s in 'SM'.split('-') %}\n- {{ s }}\n{% endfor %}\nC", "Sizes:\n- SM\nC"),
        ("1. A\n2. {{ gap }}", "1. A"),
    ],
)
def test_a_line_break_stays_and_an_emptied_line_goes(template, text):
    assert filled(template, gap="") == text


@pytest.mark.parametrize(
    "expression",
    [
        *(f"x | {name}" for name in ("a", "lower", "upper", "title", "capitalize", "trim", "e")),
        *(f"x | {name}" for name in ("common", "plural", "singular", "word(1)", "words", "span")),
        *(f"x | {name}" for name in ("number", "round", "compact", "date", "month", "ordinal")),
        *(f"x | {name}" for name in ("first", "last", "list", "min", "max", "random", "reverse")),
        *(f"x | {name}" for name in ("sort", "string", "sum", "unique", "select", "format", "int")),
        *("x", "x | truncate(12)", "x | urlencode", "x | then('it')", "gap | default(x)"),
        *("name | replace('O', x)", "n | unit(x)", "n | currency(x)", "n | count(x)", "x | e | e"),
        *(
            "both",
            "both | series",
            "both | join(x)",
            "both | map('a') | series",
            "[1, 2] | span(x)",
        ),
        *("x ~ x", "x + x", "(x | a) + x", "(x | a) * 2", "'%s' % x", "('%s' | e) % x", "[x, x]"),
        *("x[:3]", "x.lower()", "x.split()", "choose(x, x)", "part", "part.label"),
        "both | series(x)",
        "both | map('a')",
        "x | a | replace('lamp', 'light')",
    ],
)
def test_no_filter_or_operator_lets_markup_through_or_escapes_it_twice(expression):
    row = {"x": MARKUP, "both": [MARKUP, "<b>"], "part": {"label": MARKUP}, "n": 2, "gap": ""}
    inner = re.fullmatch("<p>(.+)</p>", filled(f"<p>{{{{ {expression} }}}}</p>", **row))[1]
    assert not re.search(r"""[<>"']|&(?!#?\w+;)|&amp;#?\w+;""", inner)


@pytest.mark.parametrize(
    "template",
    [
        *(f"<p>{tag(name, '{{ x }}')}</p>" for name in ("optional", "sentence", "choose")),
        tag("series", "<b>{{ x }}</b>\n{{ x }}"),
        '<a title="{{ x }}">Go</a>',
        "{% macro bold(words) %}<b>{{ words }}</b>{% endmacro %}{{ bold(x) }}",
        "{% set bold %}<b>{{ x }}</b>{% endset %}{{ bold }}",
        "<p>" + tag("series x", "A\nB"),
        "{{ '<b>' ~ x ~ '</b>' }}",
    ],
)
def test_a_value_is_escaped_in_every_kind_of_block(template):
    text = filled(template, x=MARKUP)
    assert "<i>" not in text
    assert MARKUP in html.unescape(text)


@pytest.mark.parametrize(
    "template",
    ["{{ x }}", "1 < 2 {{ x }} > 3", "{# <b> #}{{ x }}"],
)
def test_a_template_with_no_tag_escapes_nothing(template):
    assert MARKUP in filled(template, x=MARKUP)


@pytest.mark.parametrize(
    ("template", "text"),
    [
        ("<ul><li>A</li><li>{{ gap }}</li></ul>", "<ul><li>A</li></ul>"),
        ("<ul>\n<li>{{ gap }}</li>\n</ul>\n<p>A</p>", "<p>A</p>"),
        ("<p>A. <b>B {{ gap }}</b>. C.</p>", "<p>A. C.</p>"),
        ("A<br>{{ gap }}", "A<br>"),
        ("<td>A</td><td>{{ gap }}</td>", "<td>A</td><td></td>"),
    ],
)
def test_html_stays_whole_around_its_values(template, text):
    assert filled(template, gap="", mass="5 kg") == text


@given(CELLS)
def test_html_says_what_plain_text_says(cell):
    text = filled("<p>It is [{{ x }}]</p>", x=cell).removeprefix("<p>").removesuffix("</p>")
    assert not re.search("[<>\"']", text)
    assert html.unescape(text) == filled("It is [{{ x }}]", x=cell)


def tokens(template, **row):
    return writer_for(template).generate([row])[0].tokens


def test_a_values_tokens_know_their_place_and_the_templates_own_have_none():
    row = {"name": "Orb Two", "colour": "Dark Red", "parts": [{"kg": 1500.5}]}
    found = tokens("{{ name }} is {{ colour | lower | a }} lamp of {{ parts[0].kg }}.", **row)
    assert [(t.token, t.source and (t.source.field, t.source.index)) for t in found] == [
        *[("Orb", ("name", 0)), ("Two", ("name", 1)), ("is", None), ("a", None)],
        *[("dark", ("colour", 0)), ("red", ("colour", 1)), ("lamp", None), ("of", None)],
        *[("1,500.5", ("parts_kg", 0)), (".", None)],
    ]
    assert found[-2].source.path == ("parts", 0, "kg")


def test_equal_values_and_own_words_are_not_confused():
    found = tokens("red {{ shade }} {{ base }}", base="red", shade="red")
    assert [t.source and t.source.field for t in found] == [None, "shade", "base"]


@pytest.mark.parametrize("cell", ["S | M | L", "XL | M | L"])
def test_an_item_of_a_cell_points_at_its_own_word(cell):
    assert tokens("{{ x | last }}", x=cell)[0].source.index == 4


def test_a_calculated_value_is_inferred_from_its_columns():
    (token,) = tokens("{{ price - rebate }}", price=80, rebate=5)
    assert (token.token, token.inferred) == ("75", True)
    assert "price, rebate" in token.evidence


@pytest.mark.parametrize(
    "template",
    [
        "It's {{ x | a }} ({{ y | upper }}), e.g. {{ y }} kg.\n\n- ${{ x | series }}",
        IT + tag("sentence", "{{ it }} has " + tag("series", "{{ x }}\n{{ y | plural }}") + "."),
        '<p title="{{ x }}">{{ y | capitalize }} &amp; {{ x | word(1) }}</p>',
    ],
)
@given(x=CELLS, y=CELLS)
def test_the_tokens_spell_the_text_and_point_into_their_cells(template, x, y):
    row = {"name": "Orb", "x": x, "y": y}
    (result,) = writer_for(template).generate([row])
    assert "".join("".join(t.token for t in result.tokens).split()) == "".join(result.text.split())
    assert result.text.encode().decode() == result.text
    sources = [token.source for token in result.tokens if token.source]
    assert all(0 <= source.index < len(row[source.field].split()) for source in sources)


def doubling(start, step):
    loop = f"{{% for i in range(40) %}}{{% set n.x = {step} %}}{{% endfor %}}"
    return f"{{% set n = namespace(x={start}) %}}{loop}"


@pytest.mark.parametrize(
    "template",
    [
        "{{ 'a' * 200001 }}",
        "{% for i in range(999) %}{{ 'a' * 999 }}{% endfor %}",
        "{% set unused %}{% for i in range(999) %}{{ 'a' * 999 }}{% endfor %}{% endset %}",
        "{{ range(999) | join('a' * 999) }}",
        "{{ ('a' * 999) | replace('a', 'b' * 999) }}",
        doubling("'ab'", "n.x ~ n.x"),
        doubling("[1]", "n.x + n.x"),
        doubling("9", "n.x * n.x"),
    ],
)
def test_a_row_may_make_only_so_many_characters(template):
    with pytest.raises(CdecError, match=r"line 1: at id '0', .* 200,000 characters"):
        filled(template)


def test_the_limit_on_characters_is_for_each_row():
    results = writer_for("{{ 'a' * 150000 }}").generate(ROWS[:2])
    assert [len(result.text) for result in results] == [150_000] * 2


@pytest.mark.parametrize(
    "template",
    [
        "{% for i in range(9999) %}{% for j in range(9999) %}{% endfor %}{% endfor %}",
        "{% macro m(n) %}{{ m(n - 1) ~ m(n - 1) if n }}{% endmacro %}{{ m(30) }}",
    ],
)
def test_a_row_may_take_only_so_long(template, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sandbox, "MOST_SECONDS", 0.02)
        with pytest.raises(CdecError, match=r"line 1: at id '0', it takes over 0\.02 seconds"):
            filled(template)
    assert filled("{{ name | upper }}") == "ORB"


@pytest.mark.parametrize(
    "template",
    [
        *("{{ name.__class__ }}", "{{ name.__class__.__mro__ }}", "{{ sizes.append(1) }}"),
        *("{{ '{}'.format(1) }}", "{{ name | attr('cell') }}", "{{ name | safe }}", "{{ self }}"),
        *("{% include 'w.toml' %}", "{% extends 'w.toml' %}", "{% import 'w.toml' as w %}"),
        *("{{ range(10 ** 9) | list }}", "{{ 9 ** 999 }}", "{{ '%999999s' % name }}"),
        *("{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}", "{{ 1 / 0 }}", "{{ choose() }}"),
        *("{% optional %}", "{% or %}", "{{ name | word }}", "{{ name | date('%d') }}"),
        pytest.param("{{" + "(" * 500 + "1" + ")" * 500 + "}}", id="brackets"),
        "{{ name.upper ~ '' }}",
        "{{ 1e400 | round }}",
    ],
)
def test_what_a_template_cannot_do_is_an_error_that_names_its_line(template):
    with pytest.raises(CdecError, match=r"w\.toml: text, line \d") as error:
        filled(f"A.\n{template}", sizes=["S", "M"])
    assert "line 2" in str(error.value) or "nested" in str(error.value)


def test_a_failure_on_a_later_row_exits_2_and_names_that_row(cli, tmp_path):
    (tmp_path / "t.csv").write_text("id,name\nA1,Orb\nB2,Fen\n")
    (tmp_path / "w.toml").write_text("text = '''\nA.\n{{ 1 / 0 if name == 'Fen' }}'''")
    flags = "--input", tmp_path / "t.csv", "--wording", tmp_path / "w.toml"
    cli("generate", *flags, fails="line 2: at id 'B2'")
