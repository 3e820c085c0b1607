import pytest

from .marks import ADA, COLLEGE, KETTLE, PUB, assert_caught, assert_marks, learned


def missed(*case):
    """A fault that the shipped adapter does not see. Training on more texts is the cure."""
    return pytest.param(
        *case, marks=pytest.mark.xfail(reason="a known miss", raises=AssertionError)
    )


@pytest.mark.parametrize(
    ("fields", "text"),
    [
        (ADA, "ada quill is a [[valencia]] ."),
        (ADA, "ada quill is currently a [[leeds]] ."),
        (ADA, "ada quill was born in [[vocals]] ."),
        (ADA, "Ada Quill was born on 10 December 1815 in [[Zürich]]."),
        (ADA, "Ada Quill died on [[10 December 1815]]."),
        (ADA, "Ada Quill ([[27 November 1852]] – [[10 December 1815]]) was a painter."),
        (ADA, "Ada Quill was born in [[Zürich]] and died in [[Leeds]]."),
        (PUB, "[[Corn Exchange]] is a pub near [[The Heron]]."),
        (PUB, "The Heron serves [[cheap]] food in the [[Thai]] price range."),
        missed(KETTLE, "The Fjord 2 is a [[Norvik]]."),
        ({"name": "Cy Orr", "job": "poet", "birth_place": "Bath"}, "Cy Orr is a [[Bath]]."),
        (ADA, "Ada Quill [[is]] a painter."),
        (COLLEGE, "Oak College has [[2900]] students and [[27400]] staff."),
        (COLLEGE, "The capital of [[Port Avon]] is [[Norland]]."),
        (COLLEGE, "Norland's leader is [[Port Avon]] and its capital is [[Ina Moss]]."),
    ],
)
def test_a_value_in_anothers_role_is_marked(fields, text):
    assert assert_caught(fields, text).faithfulness < 0.75


@pytest.mark.parametrize(
    ("fields", "text"),
    [
        (ADA, "Ada Quill played for Valencia."),
        (ADA, "Leeds is the birthplace of Ada Quill."),
        ({"name": "Bo Li (painter)"}, "Bo Li is a painter."),
        (PUB, "There is a pub called The Heron near the Corn Exchange."),
        (COLLEGE, "The leader of Norland is Ina Moss."),
        (COLLEGE, "Ina Moss is the leader of Norland, where Oak College is located."),
        (COLLEGE, "The number of students at Oak College is 27400."),
    ],
)
def test_a_value_in_its_own_role_is_not(fields, text):
    assert_marks(fields, text, main=learned())


STAFF = {
    "first_name": "Ina",
    "last_name": "Moss",
    "gender": "female",
    "job": "nurse",
    "manager": "Bo Quill",
    "spouse": "Cy Orr",
    "children": "Tom",
    "employer": "Norvik",
    "city": "Leeds",
}
STEEL = KETTLE | {"material": "steel"}


@pytest.mark.parametrize(
    ("fields", "text"),
    [
        (STAFF, "Ina [[Quill]] is a nurse."),
        (STAFF, "[[He]] is a nurse."),
        (STAFF, "[[Cy Orr]] is a nurse in Leeds."),
        (STAFF, "Ina Moss works for [[Leeds]]."),
        (STEEL, "The Fjord 2 is a kettle from [[steel]]. It is made of [[Norvik]]."),
        (STEEL, "[[Olive]]'s Fjord 2 comes in [[Norvik]]."),
    ],
)
def test_people_and_makers_are_told_apart(fields, text):
    assert assert_caught(fields, text).faithfulness < 0.75


@pytest.mark.parametrize(
    ("fields", "text"),
    [
        (STAFF, "Ina Moss works for Norvik. She is a nurse."),
        (STAFF, "Ina Moss married Cy Orr, and he lives in Leeds."),
        (STAFF, "Cy Orr is her husband."),
        (STAFF, "Her son is Tom Moss."),
        (STAFF | {"employer": "Leeds Council"}, "Ina Moss works for Leeds."),
        (STEEL, "Norvik's Fjord 2 is made of steel and comes in olive."),
    ],
)
def test_people_and_makers_in_their_own_places_pass(fields, text):
    assert_marks(fields, text, main=learned())
