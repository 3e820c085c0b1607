import pytest

from cdec.results import Source

from .marks import ADA, COLLEGE, KETTLE, PUB, STRICT, assert_marks, audit


@pytest.mark.parametrize(
    ("fields", "text"),
    [
        (ADA, "Ada Quill (10 December 1815 – 27 November 1852) was an English painter."),
        (ADA, "ADA QUILL was born on Dec 10th, 1815 in LEEDS and died in Zurich."),
        (ADA, "Quill, a British singer and guitarist, was born on 12/10/1815."),
        (ADA, "ada quill -lrb- 1815 -- 52 -rrb- was a painter of the 1850s ."),
        (PUB, "The Heron is an inexpensive Thai pub rated three out of five."),
        (PUB, "Close to the Corn Exchange, The Heron isn't kid-friendly."),
        (KETTLE, "Norvik's cordless Fjord 2 weighs 820 grams and costs 1,249.5."),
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
        (ADA, "Ada Quill was a [[French]] painter."),
        (ADA, "Ada Quill was not a [[painter]]."),
        (PUB, "The Heron is rated [[5]] out of 5."),
        (PUB, "The Heron is a [[family friendly]] pub."),
        (KETTLE, "The Fjord 2 is not [[cordless]]."),
        ({"name": "Bo", "safety": "not for infants"}, "Bo is [[for infants]]."),
        ({"name": "Bo", "specs": [{"name": "GPS", "value": "No"}]}, "Bo has [[GPS]]."),
        ({"name": "Bo", "extras": {"heated": False}}, "Bo is [[heated]]."),
        ({"名前": "森", "出身": "京都"}, "森は[[東]]都の出身。"),
        (ADA, "[[I cannot do that for you.]]"),
        ({"name": "Oslo", "low": "-5"}, "Oslo has a low of [[5]]."),
        ({"name": "Bo", "birth_place": "Australia"}, "Bo is [[Austrian]]."),
    ],
)
def test_what_the_record_lacks_is_marked(fields, text):
    assert assert_marks(fields, text).faithfulness < 0.75


def test_a_source_counts_the_words_of_the_value_as_written():
    verdict = audit(ADA, "Quill was born in England in December 1815.")
    sources = {word.token: word.source for word in verdict.tokens}
    assert sources["Quill"] == Source(field="name", index=1)
    assert sources["England"] == Source(field="birth_place", index=1)
    assert sources["December"] == sources["1815"] == Source(field="birth_date", index=0)
    assert sources["was"] is None


def test_the_subjects_names_are_covered_once_and_a_nationality_covers_no_place():
    fields = ADA | {"full_name": "Ada May Quill"}
    verdict = audit(fields, "Ada May Quill, or Ada Quill, was an English painter.")
    assert verdict.fields_covered == ("name", "occupation")


@pytest.mark.parametrize(
    ("fields", "text"),
    [
        (ADA, "ada [[finch]] was a painter ."),
        ({"name": "Bo", "job": "pianist"}, "Bo is a [[pianer]]."),
        ({"name": "Bo", "photo": "https://a.example/red-hat.png"}, "Bo is [[red]]."),
    ],
)
def test_a_strict_verifier_marks_any_word_that_is_no_form_of_the_records(fields, text):
    assert_marks(fields, text, main=STRICT)


def test_a_text_with_a_word_that_nothing_judged_is_not_checked():
    sound, unsure = (audit(ADA, f"Ada Quill was a {job}.").to_json() for job in ("painter", "spy"))
    assert (sound["status"], sound["caveat"]) == ("checked", "only values were matched")
    assert (unsure["status"], unsure["unsupported_spans"]) == ("needs_review", [])
    assert unsure["reason"] == "“spy” could not be judged; only values were matched"


@pytest.mark.parametrize(
    "text",
    [
        "Orb is on Linux but not on Mac.",
        "Orb is not on [[Linux]].",
        "Orb is available on Xbox, but not available on Steam.",
    ],
)
def test_a_yes_or_no_field_is_named_by_the_words_that_tell_it_apart(text):
    game = {"name": "Orb", "platform": "Xbox", "available_on_steam": "no"}
    assert_marks(game | {"has_linux_release": "yes", "has_mac_release": "no"}, text)


REVIEW = "We came on a wet day with two dogs and no staff were about, " + "so we sat down, " * 4


@pytest.mark.parametrize(
    ("fields", "text"),
    [
        ({"lining": "wool"}, "Orb has a non-slip wool lining."),
        ({"lining": "non-slip wool"}, "Orb is lined with wool."),
        ({"lining": "wool"}, "Orb has a [[non-wool]] lining."),
        ({"pet_friendly": "no"}, "Orb is non-pet-friendly."),
        ({"roof_rack": "no"}, "On Orb, a roof rack is not fitted."),
        ({"roof_rack": "yes"}, "On Orb, a [[roof rack]] is not fitted."),
        ({"heated": "no"}, "Orb is cooled rather than heated."),
        ({"heated": "yes"}, "Orb is cooled instead of [[heated]]."),
        ({"review": REVIEW}, "Orb has staff, but no dogs."),
        ({"reservations": "no"}, "Orb serves lunch. It has no reservations."),
        ({"extras": {"AirPlay": True, "HiFi": True}}, "Orb has AirPlay and HiFi."),
        ({"extras": {"HiFi": False}}, "Orb has [[HiFi]]."),
    ],
)
def test_a_denial_and_a_name_reach_as_far_as_their_own_words(fields, text):
    assert_marks({"table": {"name": "Orb"} | fields}, text)


@pytest.mark.parametrize(
    ("price", "text"),
    [
        ("1249.50", "Orb costs １２４９．５０."),
        ("１２４９．５０", "Orb costs １２４９．５０."),
        ("１２４９．５０", "Orb costs 1249.50."),
        ("820", "Orb costs [[２８０]]."),
    ],
)
def test_a_number_in_full_width_is_one_number(price, text):
    assert_marks({"name": "Orb", "price": price}, text)
