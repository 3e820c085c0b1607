from collections import Counter
from dataclasses import replace

import pytest

from cdec.faithful.repair import shortened
from cdec.faithful.training_pairs import repaired_pairs
from cdec.verify.auditing import audit
from tests.faithful.conftest import ADA


def pairs(learned, *texts, record=ADA):
    counts = Counter()
    return list(
        repaired_pairs(
            learned,
            learned.faithful_verifier("learned", "cpu", strict=False),
            [replace(record, references=texts)],
            counts,
        )
    ), +counts


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Ada Quill was a famous painter.", "Ada Quill was a painter."),
        ("Adeline Quill was a painter.", "Ada Quill was a painter."),
        (
            "Ada Quill (Irish: Áda; born 3 July 1966) was a painter.",
            "Ada Quill (born 3 July 1966) was a painter.",
        ),
        ("Ada Quill ( ) was a painter.", "Ada Quill was a painter."),
        (
            "Ada Quill (born 3 July 1966 in Port Ellen) is a sculptor.",
            "Ada Quill was born on 3 July 1966 in Port Ellen.",
        ),
        ("Ada Quill was a sculptor who died on 9 May 2001.", "Ada Quill died on 9 May 2001."),
    ],
)
def test_repairs(learned, text, wanted):
    (pair,), _ = pairs(learned, text)
    assert pair.references == (wanted,)


@pytest.mark.parametrize("word", ["former", "retired", "former famous"])
def test_a_repair_does_not_bring_back_what_has_ended(learned, word):
    text = f"Ada Quill (born 3 July 1966) is a {word} painter."
    repaired = shortened(ADA, audit(learned.verifier, ADA, text), recast=True)
    assert repaired.text == "Ada Quill was born on 3 July 1966."


def test_a_text_beyond_repair_is_left_out_and_a_sound_one_is_preferred(learned):
    assert pairs(learned, "Ada Quill was a sculptor.") == ([], {"left out": 1})
    found, counts = pairs(learned, "Ada Quill was a famous painter.", "Ada Quill is a painter.")
    assert [pair.references for pair in found] == [("Ada Quill is a painter.",)]
    assert counts == {"kept": 1, "left out": 1}


def test_a_usual_field_that_the_text_skips_leaves_the_record(learned):
    (pair,), _ = pairs(learned, "Ada Quill was a painter from Port Ellen.")
    # This corpus always states a birth date, and has never met a death date.
    assert [name for name, _ in pair.fields] == ["name", "birth_place", "death_date", "occupation"]
