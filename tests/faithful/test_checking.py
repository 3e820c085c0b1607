from dataclasses import replace

import pytest

from cdec.faithful.checking import Checker
from cdec.faithful.composing import compose
from cdec.records import Record
from tests.faithful.conftest import ADA, generation

SOUND = "Ada Quill (born 3 July 1966) is a painter from Port Ellen."


def test_a_sound_text_is_checked_and_names_its_evidence(learned):
    result = Checker(learned, ADA, 0).check(generation(SOUND)).generation
    assert (result.text, result.status, result.reason) == (SOUND, "checked", None)
    evidence = {t.token: (t.evidence, t.source and t.source.field) for t in result.tokens}
    assert evidence["Ellen"] == ("in the record", "birth_place")
    assert evidence["born"] == ("words the field birth_date", None)
    assert evidence["is"] == (None, None)


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("a painter", "a famous painter", "“famous”: not in the record"),
        ("1966", "1967", "birth_date is 3 July 1966"),
        ("3 July 1966", "9 May 2001", "wrong role"),
        ("a painter from Port Ellen", "a Port Ellen", "“Port Ellen”: wrong role"),
        ("painter from Port Ellen", "painter and", "breaks off"),
        ("a painter", "a painter painter", "“painter” is said twice"),
        ("Port Ellen", "Ellen", "“Ellen” is only a part of birth_place"),
        ("Ada Quill", "Ada", "the whole name"),
        ("is a painter", "is a a painter", "no training text has “a a”"),
        (SOUND, "Ada Quill.", "no field but the name"),
    ],
)
def test_each_kind_of_fault_is_named(learned, old, new, reason):
    result = Checker(learned, ADA, 0).check(generation(SOUND.replace(old, new))).generation
    assert result.status == "needs_review"
    assert reason in result.reason


def test_a_word_under_the_threshold_fails_the_text_and_is_not_cut_out(learned):
    checker = Checker(learned, ADA, 0.2)
    found = checker.check(generation(SOUND, painter=0.1))
    assert "“painter”: confidence under the threshold" in found.generation.reason
    assert checker.shortened(found) is None


def test_a_noun_that_a_field_only_suggests_needs_a_sure_model(learned):
    record = Record(0, (("name", "Ada Quill"), ("party", "Green")))
    text, checker = "Ada Quill is a politician.", Checker(learned, record, 0)
    assert "is a guess" in checker.check(generation(text, politician=0.1)).generation.reason
    assert "is a guess" not in (checker.check(generation(text)).generation.reason or "")


@pytest.mark.parametrize(
    ("old", "new", "left"),
    [
        ("a painter", "an Irish painter", SOUND),
        ("Port Ellen", "Paris", "Ada Quill (born 3 July 1966) is a painter."),
        ("painter", "sculptor", None),
    ],
)
def test_shortening_leaves_a_whole_sentence_or_nothing(learned, old, new, left):
    checker = Checker(learned, ADA, 0)
    found = checker.shortened(checker.check(generation(SOUND.replace(old, new))))
    assert (found and found.generation.text) == left
    if found:
        assert "".join(token.token for token in found.generation.tokens) == left.replace(" ", "")


def test_composed_sentences(learned):
    def composed(*fields):
        result = compose(learned.habits, Record(0, fields), True)
        for token in result.tokens if result else ():
            if token.source:
                assert token.token in dict(fields)[token.source.field].split()[token.source.index]
        return result and result.text

    assert composed(*ADA.fields) == (
        "Ada Quill, a painter, was born on 3 July 1966 in Port Ellen and died on 9 May 2001."
    )
    assert composed(("title", "Halo"), ("release_date", "1999")) == "Halo was released in 1999."
    assert composed(("name", "Ada"), ("occupation", "poet")) == "The occupation of Ada is poet."
    assert composed(("name", "Ada"), ("birth_date", "unknown"), ("xq", "7")) is None
    assert composed(("birth_date", "1966")) is None
    assert compose(learned.habits, replace(ADA, triples=(("a", "b", "c"),)), True) is None
