from types import SimpleNamespace

import pytest

from cdec.faithful.checking import Checker
from cdec.faithful.loop import Stage
from cdec.faithful.plain import PlainWriter
from cdec.options import Options
from cdec.records import Record
from cdec.verify.matching_verifier import ONLY_VALUES, MatchingVerifier
from cdec.verify.statistics.corpus import CorpusStatistics
from cdec.verify.statistics.slots import SlotStatistics
from cdec.verify.statistics.tense import TenseModel
from cdec.writers.writer import best_texts
from tests.faithful.conftest import ADA, generation

SOUND = "Ada Quill (born 3 July 1966) is a painter from Port Ellen."


def checker(statistics, threshold):
    return Checker(statistics.verifier, Options(threshold=threshold), statistics)


def review(statistics, record, text, threshold=0.0):
    return checker(statistics, threshold).check([(record, text)])[0]


def shortened(statistics, failed, threshold=0.0):
    """Offer the failed text to the loop, and return its repair if there is one."""
    writer = SimpleNamespace(write=lambda _: [[failed.generation]])
    ((best, *_),) = Stage(writer, checker(statistics, threshold)).run([failed.record])
    return best if best.passed else None


def test_a_sound_text_is_checked_and_names_its_evidence(learned):
    result = review(learned, ADA, generation(SOUND)).generation
    assert (result.text, result.status, result.reason) == (SOUND, "checked", ONLY_VALUES)
    evidence = {t.token: (t.evidence, t.source and t.source.field) for t in result.tokens}
    assert evidence["Ellen"] == ("in the record", "birth_place")
    assert evidence["born"] == ("in most texts of the corpus", None)
    assert evidence["is"] == (None, None)


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("a painter", "a famous painter", "“famous”: not in the record"),
        ("1966", "1967", "birth_date is 3 July 1966"),
        ("a painter from Port Ellen", "a Port Ellen", "“Ellen” is unusual after “is a”"),
        ("painter from Port Ellen", "painter and", "breaks off"),
        ("a painter", "a painter painter", "“painter” is said twice"),
        ("Port Ellen", "Ellen", "“Ellen” is only a part of birth_place"),
        ("Ada Quill", "Ada", "the whole name"),
        ("Port Ellen.", "1966.", "“1966” is said twice"),
        ("is a painter", "is a a painter", "no training text has “a a”"),
        (SOUND, "Ada Quill.", "no field but the name"),
    ],
)
def test_each_kind_of_fault_is_named(learned, old, new, reason):
    result = review(learned, ADA, generation(SOUND.replace(old, new))).generation
    assert result.status == "needs_review"
    assert reason in result.reason


@pytest.mark.parametrize(
    ("field", "value", "reason"),
    [
        ("occupation", "former painter", "only a part of occupation"),
        ("occupation", "not painter", "occupation is not painter"),
        ("birth_date", "before 3 July 1966", "only a part of birth_date"),
        ("name", "Ada Byron Quill", "the whole name"),
        ("name", "", "the record has no name"),
    ],
)
def test_a_value_must_not_lose_what_matters(learned, field, value, reason):
    fields = tuple(pair for pair in (dict(ADA.fields) | {field: value}).items() if pair[1])
    assert reason in review(learned, Record(0, fields), generation(SOUND)).generation.reason


def test_blank_cells_and_unclear_answers_are_not_facts():
    records = [
        Record(i, (("name", f"Inn{i}"), ("dogs", ("no", "yes")[i % 2])), ("It is an inn.",))
        for i in range(20)
    ]
    learned = CorpusStatistics.learn(records)
    for value, kept in {"Y": "yes", "0": "no", "Yes": "Yes", "maybe": None}.items():
        record = Record(0, (("name", "Zed"), ("area", "N/A"), ("dogs", value)))
        assert learned.without_blanks(record).fields[1:] == ((("dogs", kept),) if kept else ())


def test_another_language_gets_no_english():
    fields = (("name", "Ana Ruiz"), ("birth_place", "Alicante"))
    text = "Ana Ruiz se mudó a Alicante."
    learned = CorpusStatistics.learn(
        [Record(i, (*fields, ("n", str(i))), (text,)) for i in range(20)]
    )
    assert review(learned, Record(0, fields), generation(text)).generation.text == text


def test_a_word_that_the_model_barely_chose(learned):
    forced, unsure = (review(learned, ADA, generation(SOUND, painter=p)) for p in (0.01, 0.2))
    assert (forced.passed, unsure.passed) == (False, True)


@pytest.mark.parametrize(
    ("value", "said", "whole"),
    [
        ("$9 a week", "$9", False),
        ("$9 a week", "$9 a week", True),
        ("12.50 plus tax", "12.50", False),
        ("~7 m", "7 m", False),
        ("~7 m", "about 7 m", True),
        ("7 m", "7", False),
        ("7 m", "7 metres", True),
        ("60% wool, 40% silk", "60% wool", False),
        ("pine board with foil", "pine", False),
        ("North Macedonia", "Macedonia", False),
        ("Bath, England", "Bath", True),
        ("$3 billion", "$billion", False),
        ("1871-00-00", "1871-00-00", False),
    ],
)
def test_a_value_is_whole_or_the_text_fails(value, said, whole):
    record = Record(0, (("name", "Orb"), ("entry", value)))
    checker = Checker(MatchingVerifier(), Options())
    assert checker.check([(record, generation(f"The entry of Orb is {said}."))])[0].passed == whole


def test_a_sentence_may_not_be_said_twice():
    text = generation("Ada Quill is a painter. Ada Quill is from Port Ellen. Ada is a painter.")
    (found,) = Checker(MatchingVerifier(), Options()).check([(ADA, text)])
    assert [fault.message for fault in found.faults] == ["a sentence is said twice"]


def test_an_amount_is_not_used_again_but_a_name_may_be(learned):
    record = Record(0, (("name", "Halo 12"), ("weight", "17.6 kg")))
    for second, refused in {"It is 17.6 kg.": True, "The Halo 12 is a product.": False}.items():
        faults = review(
            learned, record, generation(f"The Halo 12 weighs 17.6 kg. {second}")
        ).problems
        assert any("said twice" in fault.message for fault in faults) == refused


def test_a_word_under_the_threshold_fails_the_text_and_is_not_cut_out(learned):
    found = review(learned, ADA, generation(SOUND, painter=0.1), 0.2)
    assert "“painter”: confidence under the threshold" in found.generation.reason
    assert shortened(learned, found, 0.2) is None


def test_a_noun_that_a_field_only_suggests_needs_a_sure_model(learned):
    record = Record(0, (("name", "Ada Quill"), ("party", "Green")))
    text = "Ada Quill is a politician."
    assert (
        "is a guess" in review(learned, record, generation(text, politician=0.1)).generation.reason
    )
    assert "is a guess" not in (review(learned, record, generation(text)).generation.reason or "")


@pytest.mark.parametrize(
    ("old", "new", "left"),
    [
        ("a painter", "an Irish painter", SOUND),
        ("Port Ellen", "Paris", "Ada Quill (born 3 July 1966) is a painter."),
        ("painter", "sculptor", None),
    ],
)
def test_shortening_leaves_a_whole_sentence_or_nothing(learned, old, new, left):
    found = shortened(learned, review(learned, ADA, generation(SOUND.replace(old, new))))
    assert (found and found.generation.text) == left
    if found:
        assert "".join(token.token for token in found.generation.tokens) == left.replace(" ", "")


@pytest.mark.parametrize("judge_values", [True, False])
def test_a_pretrained_model_may_be_surprised_by_a_value(learned, judge_values):
    checker = Checker(learned.verifier, Options(), learned, judge_values=judge_values)
    drafts = [(ADA, generation(SOUND, **{word: 0.01})) for word in ("painter", "from")]
    assert [found.passed for found in checker.check(drafts)] == [not judge_values, False]


def test_the_fallback_states_the_usual_fields_and_no_echo_of_the_name():
    def fields(i):
        rare = {f"note{n}": f"mark{n}x{i}" for n in range(4)}
        return {"name": f"Orb{i} Lamp", "photo": f"Orb{i} Lamp at dusk", **rare, "price": f"{i}9"}

    records = [
        Record(i, tuple(fields(i).items()), (f"Orb{i} Lamp costs {i}9, with mark{i % 4}x{i}.",))
        for i in range(1, 41)
    ]
    writer = PlainWriter(CorpusStatistics.learn(records).slots, Options(), True)
    (written,) = best_texts(writer, records[:1])
    assert "19" in written.text
    assert "dusk" not in written.text


@pytest.mark.parametrize(
    ("field", "value", "logits", "is_said"),
    [
        ("position", "winger", [5, 0, 0], True),
        ("position", "winger", [0, 5, 0], False),  # the career has ended
        ("position", "left wing left wing", [5, 0, 0], False),
        ("position", "30px left wing", [5, 0, 0], False),
        ("clubs", "Leeds York Hull", [5, 0, 0], False),  # texts copy only a part of it
        ("term_start", "4 May 1990", [0, 5, 0], True),
        ("term_start", "4 May 1990 2 June 1999", [0, 5, 0], False),
        ("statsend", "1946", [5, 0, 0], False),  # no phrase is known for it
    ],
)
def test_the_fallback_leaves_out_what_it_may_misstate(field, value, logits, is_said):
    fields = ("birth_date", "position", "clubs", "term_start", "statsend")
    counts = {"offered": dict.fromkeys(fields, 20), "stated": dict.fromkeys(fields, 10)}
    slots = SlotStatistics(counts | {"whole": {"position": 9, "clubs": 2}, "cut": {"clubs": 8}})
    writer = PlainWriter(slots, Options(), True, tenses=TenseModel(2015, {"any record": logits}))
    record = Record(0, (("name", "Ada Quill"), ("birth_date", "1 March 1960"), (field, value)))
    text = writer.word(record).draft.text
    assert "1960" in text
    assert (value.split()[-1] in text) == is_said
