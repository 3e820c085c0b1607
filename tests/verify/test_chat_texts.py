"""Texts as chat models lay them out."""

import pytest

from .marks import assert_caught, audit, learned

LAMP = {"name": "Orb", "colour": "red", "watts": "40", "price_eur": "25", "energy_class": "A+"}
TABLE = "| Name | Watts | Price |\n|---|---|---|\n| Orb | {} | {} |"


@pytest.mark.parametrize(
    "text",
    [
        "Sure! Here is a short description:\n\nOrb is red.\n\nLet me know if you need more.",
        "## Overview\nOrb is red [1]. It draws 40 watts [2][3].",
        "**Orb**\n- **Colour:** red\n- **Watts:** 40",
        TABLE.format(40, 25),
    ],
)
def test_what_frames_a_text_claims_nothing(text):
    verdict = audit(LAMP, text, main=learned())
    assert verdict.status == "checked", verdict.reason


@pytest.mark.parametrize(
    "text",
    [
        "Sure! Here is a short description:\n\nOrb is [[blue]].",
        "## [[Award-winning]] Orb\nIt is red.",
        TABLE.format("[[25]]", "[[40]]"),
    ],
)
def test_a_claim_inside_the_frame_is_still_judged(text):
    assert_caught(LAMP, text)


@pytest.mark.parametrize(
    ("text", "flaw"),
    [
        ("orb has the energy class a+.", None),
        ("Orb measures 25 in.", None),
        ("Orb is 25 cm across.", None),
        ("Orb is made in.", "breaks off"),
        ("Orb came out in 2020 in.", "breaks off"),
    ],
)
def test_a_text_may_end_on_a_grade_a_unit_or_an_adverb(text, flaw):
    assert audit(LAMP, text).ill_formed == flaw
