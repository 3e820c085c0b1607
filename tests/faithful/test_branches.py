"""What `checked` means for a template, whose own words are verified once for each branch."""

from itertools import permutations

import pytest

from cdec.faithful import untrained
from cdec.verify.matching_verifier import MatchingVerifier
from cdec.verify.verifier import Assessment, Code, Finding, Reason
from tests.writers.test_template_values import writer_for

NAMES = ["Orb", "Fen", "Tor", "Vale", "Wren", "Yew"]


class Counting:
    """Marks every word that the record lacks, and keeps the pairs that it was given."""

    evidence = ("counting",)

    def __init__(self):
        self.pairs, self.loads, self.judge = [], 0, MatchingVerifier(strict=True).verify

    def load(self, *_):
        self.loads += 1
        return self

    def verify(self, pairs):
        self.pairs += pairs
        return self.judge(pairs)

    def mark(self, word, code, support=0.0, only=""):
        """From now on, remark only on this word, in the texts that hold `only`."""

        def assess(text):
            at = text.find(word) if only in text else -1
            return Assessment([Finding(at, at + len(word), support, Reason(code))] * (at >= 0))

        self.judge = lambda pairs: [assess(pair.document.text) for pair in pairs]


@pytest.fixture(autouse=True)
def verifier(monkeypatch):
    counting = Counting()
    monkeypatch.setattr(untrained, "load_verifier", counting.load)
    return counting


def rows_of(column, *cells):
    return [{"name": name, column: cell} for name, cell in zip(NAMES, cells, strict=False)]


def written(template, rows, settings="", **options):
    return writer_for(template, settings, **options).generate(rows, faithful=True)


def checked(*arguments, **options):
    return [result.status == "checked" for result in written(*arguments, **options)]


@pytest.mark.parametrize(
    ("template", "branches"),
    [
        ("{{ name }} has {{ bulbs }} bulbs.", 1),
        ("{{ name }} is {{ kind | a }}.", 1),
        ("{{ name }} is stunning.", 1),
        ("{{ name }} is {{ kind | a }}.{% if pool %} It has a pool.{% endif %}", 2),
        ("{{ name }} has {{ 'a' if pool else 'no' }} pool.", 2),
    ],
)
def test_the_verifier_reads_each_branch_and_not_each_row(verifier, template, branches):
    rows = [
        {"name": f"Orb{i}", "bulbs": i, "kind": ["inn", "hut"][i % 2], "pool": i % 3 > 0}
        for i in range(300)
    ]
    assert len(written(template, rows)) == 300
    assert 1 <= len(verifier.pairs) <= 3 * branches


def test_a_writer_remembers_its_branches_between_calls(verifier):
    writer = writer_for("{{ name }} has a pool.")
    writer.generate(rows_of("pool", "yes"), faithful=True)
    verifier.pairs.clear()
    results = writer.generate(rows_of("pool", "yes", "yes", "no"), faithful=True)
    assert [result.status for result in results] == ["checked", "checked", "needs_review"]
    assert len(verifier.pairs) <= 1


@pytest.mark.parametrize(
    ("claim", "column", "true", "false"),
    [
        ("is red", "colour", ["red", "red"], ["blue", ""]),
        ("is red", "colour", ["red", "dark red", "red oak"], ["blue"]),
        ("has 2 bulbs", "bulbs", [2, 2], [3, ""]),
        ("has a pool", "pool", ["yes", "true"], ["no", ""]),
        ("has no pool", "pool", ["no", "no"], ["yes", ""]),
        ("is Italian", "origin", ["Italy", "Rome, Italy", "Pisa, Italy"], ["Peru"]),
        ("is red", "colour", [["red", "tan"]] * 3, [["blue", "tan"]]),
    ],
)
def test_a_word_that_is_true_of_some_rows_is_not_checked_on_the_others(claim, column, true, false):
    template = f"{{{{ name }}}} {claim}."
    assert checked(template, rows_of(column, *true)) == [True] * len(true)
    for cells in permutations(true + false):
        passed = zip(cells, checked(template, rows_of(column, *cells)), strict=True)
        assert [cell for cell, is_checked in passed if is_checked and cell in false] == []


def test_a_row_that_differs_is_tried_however_late_it_comes():
    rows = [{"name": f"Orb{i}", "colour": "blue" if i == 250 else "red"} for i in range(252)]
    assert checked("{{ name }} is red.", rows) == [True] * 250 + [False, True]


@pytest.mark.parametrize("no", ["0", *(no for no in "NF")])
def test_a_letter_that_means_no_backs_no_claim(no):
    assert checked("{{ name }} has a pool.", rows_of("pool", no), 'yes_or_no = ["pool"]') == [False]


@pytest.mark.parametrize(("only", "passes"), [("Orb", True), ("", False)])
def test_one_false_alarm_in_three_does_not_condemn_a_branch(verifier, only, passes):
    verifier.mark("glows", Code.NOT_IN_RECORD, only=only)
    assert checked("{{ name }} glows.", rows_of("bulbs", 1, 2, 3, 4)) == [passes] * 4
    assert len({pair.record.id for pair in verifier.pairs}) == 3


def test_a_users_sentence_is_never_cut_and_its_fault_is_reported_once(caplog):
    template = "{{ name }} has {{ bulbs }} bulbs.{% if bulbs > 1 %} It is stunning.{% endif %}"
    plain, *faulty = written(template, rows_of("bulbs", 1, 2, 3, 4))
    assert (plain.status, faulty[0].text) == ("checked", "Fen has 2 bulbs. It is stunning.")
    assert all(r.status == "needs_review" and "“stunning”" in r.reason for r in faulty)
    assert not any(token.deleted for token in faulty[0].tokens)
    assert ["w.toml" in m for m in caplog.messages if "stunning" in m] == [True]


def test_a_value_in_the_wrong_role_is_a_fault_but_one_that_is_merely_doubted_is_not(verifier):
    for code, passes in [(Code.WRONG_ROLE, False), (Code.NOT_IN_RECORD, True)]:
        verifier.mark("Lumo", code)
        assert checked("{{ name }} is by {{ buyer }}.", rows_of("buyer", "Lumo")) == [passes]


@pytest.mark.parametrize(
    "expression",
    [
        "maker",
        "maker | replace('Lumo', 'Solo')",
        "maker | first",
    ],
)
def test_a_row_that_prints_an_empty_cell_needs_review(expression):
    (result,) = written(f"{{{{ name }}}}. It is by {{{{ {expression} }}}}.", rows_of("maker", ""))
    assert (result.text, result.status) == ("Orb.", "needs_review")
    assert "maker is empty" in result.reason


def test_a_row_with_no_text_needs_review():
    assert checked("{% if pool %}{{ name }}{% endif %}", rows_of("pool", "no")) == [False]


@pytest.mark.parametrize(
    "claim",
    [
        "{{ 'stunning' }}",
        "{{ colour | default('blue') }}",
        "{{ name | replace('Orb', 'Solo') }}",
        "{{ mass | count('diamond') }}",
        "{{ mass | number }} kg",
        "{{ 2 + 7 }}",
    ],
)
def test_words_that_an_expression_adds_are_the_templates_own(claim):
    rows, settings = [{"name": "Orb", "mass": 5, "colour": ""}], "[columns]\nmass = { unit = 'lb' }"
    assert checked(f"It is {claim}.", rows, settings) == [False]


@pytest.mark.parametrize("demand", [{"max_words": 6}, {"ban_words": "cheap"}])
def test_an_editors_demand_never_makes_a_text_untrue(demand):
    template = "{{ name }} has {% if pool %}a pool: {{ pool }}{% else %}no pool{% endif %}."
    (result,) = written(
        template, rows_of("pool", "cheap and very deep"), "approved = true", **demand
    )
    assert "no pool" not in result.text


@pytest.mark.parametrize(
    ("claim", "settings"),
    [
        ("has free delivery", 'approved = ["Free delivery"]'),
        ("has {{ x }} out of 10", 'approved = ["out of 10"]'),
        ("is a desk lamp", 'row = "desk lamp"'),
        ("has {{ x }} bulbs", '[columns]\nx = { means = "bulbs" }'),
        ("is {{ x | number }} kg", '[columns]\nx = { unit = "kg" }'),
        ("is used", '[columns]\nx = { values = { 7 = "used" } }'),
    ],
)
def test_the_check_believes_what_the_file_vouches_for(claim, settings):
    template, rows = f"{{{{ name }}}} {claim}.", rows_of("x", 7)
    assert checked(template, rows) + checked(template, rows, settings) == [False, True]


@pytest.mark.parametrize(
    "claim",
    [
        "has free delivery and a warranty",
        "has 10 bulbs",
        "is free",
    ],
)
def test_an_approved_phrase_vouches_for_nothing_else(claim):
    settings = 'approved = ["out of 10", "free delivery"]'
    assert checked(f"{{{{ name }}}} {claim}.", rows_of("bulbs", 3), settings) == [False]


def test_approving_everything_loads_no_verifier_but_still_minds_empty_cells(verifier):
    rows = rows_of("maker", "Lumo", "")
    assert checked("{{ name }}. By stunning {{ maker }}.", rows, "approved = true") == [True, False]
    assert verifier.loads == 0


@pytest.mark.parametrize(
    ("approved", "name", "passes"),
    [
        ("[]", None, False),
        ("['leuchtet']", None, True),
        ("true", None, True),
        ("[]", "matching", True),
    ],
)
def test_words_that_nothing_could_judge_need_vouching_for(verifier, approved, name, passes):
    verifier.mark("leuchtet", Code.UNSURE, support=0.6)
    writer = writer_for("{{ name }} leuchtet {{ farbe }}.", f"lang = 'de'\napproved = {approved}")
    (result,) = writer.generate(rows_of("farbe", "rot"), faithful=True, verifier=name)
    assert (result.text, result.status == "checked") == ("Orb leuchtet rot.", passes)
    assert passes or "only English" in result.reason


@pytest.mark.parametrize("lang", ["en", "de", "fr", "ja"])
def test_a_value_is_true_however_it_is_printed(lang):
    template = "<p class='Big9'>{{ name }}: {{ day }}; {{ n | compact }}; {{ n / 7 }}; {{ x }}</p>"
    rows = [{"name": "R&D", "day": "2019-05-04", "n": 10_400_000, "x": "1234.5"}]
    assert checked(template, rows, f"lang = '{lang}'") == [True]


def test_each_word_has_its_evidence():
    (result,) = written(
        "{{ name }} has a pool and a view.", rows_of("pool", "yes"), "approved=['view']"
    )
    found = {
        t.token: (t.source and t.source.field, t.inferred) for t in result.tokens if t.evidence
    }
    assert found == {"Orb": ("name", False), "pool": ("pool", True), "view": (None, False)}


def test_the_verifier_never_sees_a_private_column(verifier):
    rows, settings = rows_of("origin", "Peru"), "[columns]\norigin = { private = true }"
    assert checked("{{ name }} is from Peru.", rows, settings) == [False]
    assert [pair.record.fields for pair in verifier.pairs] == [(("name", "Orb"),)]


def test_a_column_of_ones_and_zeros_is_shown_to_the_verifier_as_yes_and_no(verifier):
    written("{{ name }}{% if cancelled %} was cancelled{% endif %}.", rows_of("cancelled", 1, 0, 0))
    assert {dict(pair.record.fields)["cancelled"] for pair in verifier.pairs} == {"yes", "no"}


def test_a_fault_names_the_column_and_not_its_meaning():
    settings = '[columns]\npool = { means = "private pool" }'
    (result,) = written("{{ name }} has a private pool.", rows_of("pool", "no"), settings)
    assert "pool is no" in result.reason
    assert "private_pool" not in result.reason
