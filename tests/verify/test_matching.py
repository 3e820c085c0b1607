import pytest

from cdec.results import Source

from .marks import ADA, COLLEGE, KETTLE, PUB, assert_marks, audit


@pytest.mark.parametrize(
    ("fields", "text"),
    [
        (ADA, "Ada Quill (10 December 1815 – 27 November 1852) was an English painter."),
        (ADA, "ADA QUILL was born on Dec 10th, 1815 in LEEDS and died in Zurich."),
        (ADA, "Quill, a British singer and guitarist, was born on 12/10/1815."),
        (ADA, "ada quill -lrb- 1815 -- 52 -rrb- was a painter of the 1850s ."),
        (PUB, "The Heron is an inexpensive Thai pub rated three out of five."),
        (PUB, "Close to the Corn Exchange, The Heron isn't kid-friendly."),
        (KETTLE, "Norvik's cordless Fjord 2 weighs 820 grams and costs $1,249.5."),
        (COLLEGE, "Oak College has 27,400 students and 2900 employees."),
        (COLLEGE, "Port Avon is the capital of Norland, which is led by Ina Moss."),
        ({"name": "Avon", "population": "1234567"}, "Avon has 1.2 million inhabitants."),
        ({"name": "Bo", "birth_place": "Akron, Ohio"}, "Bo is an American."),
        ({"name": "Bo", "land": "Dänemark", "beruf": "Maler"}, "Bo ist ein dänischer Maler."),
    ],
)
def test_other_wordings_of_a_value_are_supported(fields, text):
    assert assert_marks(fields, text).faithfulness > 0.8


@pytest.mark.parametrize(
    ("fields", "text"),
    [
        (ADA, "Ada Quill was born on [[27]] December 1815."),  # the other date's day
        (ADA, "Ada Quill was born on 10 [[May]] 1815."),
        (ADA, "Ada [[Finch]] was a painter."),
        (ADA, "ada [[finch]] was a painter ."),
        (ADA, "Ada Quill was a [[French]] painter."),
        (ADA, "Ada Quill was a [[sculptor]]."),
        (ADA, "Ada Quill was a [[former]] painter."),
        (ADA, "Ada Quill was [[not]] a painter."),
        (ADA, "Ada Quill was a painter [[who won a medal in 1840]]."),
        (ADA, "Ada Quill was a painter [[and collected rare stamps]]."),
        (PUB, "The Heron is rated [[5]] out of 5."),
        (PUB, "The Heron is a [[family friendly]] pub."),
        (KETTLE, "The Fjord 2 is a [[red]] kettle that weighs 820 [[kg]]."),
        (KETTLE, "The Fjord 2 is [[not cordless]]."),
        (KETTLE, "The Fjord 2 is a kettle. [[Customers love it]]."),
        ({"name": "Oslo", "low": "-5"}, "Oslo has a low of [[5]]."),
        ({"name": "Bo", "birth_place": "Australia"}, "Bo is [[Austrian]]."),
    ],
)
def test_what_the_record_lacks_is_marked(fields, text):
    assert assert_marks(fields, text).faithfulness < 0.75


def test_a_source_counts_the_words_of_the_value_as_written():
    verdict = audit(ADA, "Quill was born in England in December 1815.")
    sources = {word.token: word.source for word in verdict.words}
    assert sources["Quill"] == Source(field="name", index=1)
    assert sources["England"] == Source(field="birth_place", index=1)
    assert sources["December"] == sources["1815"] == Source(field="birth_date", index=0)
    assert sources["was"] is None


def test_fields_count_as_covered_only_when_stated_in_their_role():
    fields = ADA | {"full_name": "Ada May Quill"}
    verdict = audit(fields, "Ada May Quill, or Ada Quill, was an English painter born in vocals.")
    assert verdict.fields_covered == ("name", "occupation")
