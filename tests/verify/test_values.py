import subprocess
import sys

import pytest

from cdec.verify.values.stemming import stem
from cdec.verify.values.terms import terms_of
from tests.conftest import STORED

from .marks import STRICT, assert_marks


@pytest.mark.parametrize(
    "words", ["play played players", "guitar guitarist", "write wrote writer", "direct director"]
)
def test_a_person_and_their_activity_share_a_stem(words):
    assert len(set(map(stem, words.split()))) == 1


def test_a_noun_that_means_more_than_its_root_keeps_a_stem_of_its_own():
    assert stem("representatives") == stem("representative") != stem("represent")
    assert stem("personalities") == stem("personality") != stem("person")
    assert_marks(
        {"name": "Bo Li", "nationality": "Norland"}, "Bo Li is a national of Norland.", main=STRICT
    )


@pytest.mark.parametrize(
    ("written", "key"),
    [
        ("1,249.50", "1249.5"),
        ("1.249,50", "1249.5"),
        ("1.200.000", "1200000"),
        ("12,5", "12.5"),
        ("1.2.3", "1.2.3"),
    ],
)
def test_numbers_are_read_in_english_and_german_notation(written, key):
    (term,) = terms_of(written, "en")
    assert term.key == key


def test_a_huge_number_is_still_a_number():
    huge = "1" + ",000" * 20
    assert_marks({"name": "Orb", "size": huge}, f"Orb has a size of {huge}.")


@pytest.mark.parametrize(
    ("value", "marked"),
    [
        ("10 °C", "Orb is at 50 °F."),
        ("10 °C", "At [[10 °F]] is Orb."),
        ("12 volts", "Orb is at [[12 amps]]."),
        ("Guam", "Orb is Guamanian."),
        ("Perth, Western Australia", "Orb is Australian."),
        ("Hong Kong", "Orb is [[French]]."),
        ("Batumi, Georgia", "Orb is [[American]]."),
        ("Paris, France", "Orb is French."),
    ],
)
def test_units_and_places_that_the_libraries_know(value, marked):
    assert_marks({"name": "Orb", "state": value}, marked)


def test_only_a_conversion_loads_pint():
    code = """import sys; from tests.verify.marks import audit
audit({"weight": "2 kg"}, "It weighs about 2 kilograms."); assert "pint" not in sys.modules
audit({"weight": "2 kg"}, "It weighs 2000 g."); assert "pint" in sys.modules"""
    subprocess.run([sys.executable, "-c", code], check=True, cwd=STORED.parents[2])
