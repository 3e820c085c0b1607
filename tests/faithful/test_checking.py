from dataclasses import replace

import pytest

from cdec.faithful.checking import Checker
from cdec.faithful.composing import compose
from cdec.faithful.permitting import Permitter
from cdec.phrases.record_table import Entry, RecordTable
from cdec.records import Record
from cdec.verify.statistics.corpus import CorpusStatistics, loads, with_table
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
    result = Checker(learned, ADA, 0).check(generation(SOUND.replace(old, new))).generation
    assert result.status == "needs_review"
    assert reason in result.reason


@pytest.mark.parametrize(
    ("field", "value", "reason"),
    [
        ("occupation", "former painter", "lacks the “former”"),
        ("occupation", "not painter", "lacks the “not”"),
        ("birth_date", "before 3 July 1966", "lacks the “before”"),
        ("name", "Ada Byron Quill", "the whole name"),
        ("name", "", "the record has no name"),
    ],
)
def test_a_value_must_not_lose_what_matters(learned, field, value, reason):
    fields = tuple(pair for pair in (dict(ADA.fields) | {field: value}).items() if pair[1])
    assert (
        reason in Checker(learned, Record(0, fields), 0).check(generation(SOUND)).generation.reason
    )


def test_blank_cells_and_unclear_answers_are_not_facts():
    records = [
        Record(i, (("name", f"Inn{i}"), ("dogs", ("no", "yes")[i % 2])), ("It is an inn.",))
        for i in range(20)
    ]
    learned = CorpusStatistics.learn(records)
    for value, kept in {"Y": "yes", "0": "no", "Yes": "Yes", "maybe": None}.items():
        record = Record(0, (("name", "Zed"), ("area", "N/A"), ("dogs", value)))
        assert learned.facts_only(record).fields[1:] == ((("dogs", kept),) if kept else ())


def test_another_language_gets_no_english():
    fields = (("name", "Ana Ruiz"), ("birth_place", "Alicante"))
    text = "Ana Ruiz se mudó a Alicante."
    learned = CorpusStatistics.learn(
        [Record(i, (*fields, ("n", str(i))), (text,)) for i in range(20)]
    )
    assert Checker(learned, Record(0, fields), 0).check(generation(text)).generation.text == text
    assert compose(learned.habits, Record(0, fields), True) is None


def test_a_word_that_the_model_barely_chose(learned):
    checker = Checker(learned, ADA, 0)
    forced, unsure = (checker.check(generation(SOUND, painter=p)) for p in (0.01, 0.2))
    assert (forced.passed, unsure.passed) == (False, True)
    assert unsure.generation.reason == "the model is unsure of “painter”"


def test_a_new_word_for_the_subject_needs_a_field_that_names_kinds():
    def record(word, field="focus"):
        return Record(0, (("name", "Ada Quill"), (field, word)), (f"Ada Quill is a {word}.",))

    learned = CorpusStatistics.learn([record("poet", "focus" + "s" * n) for n in range(3)])
    for word, field, status in [
        ("poet", "focus", "checked"),
        ("medicine", "focus", "needs_review"),
        ("luthier", "occupation", "checked"),
    ]:
        found = Checker(learned, new := record(word, field), 0).check(generation(new.references[0]))
        assert (found.passed, found.generation.status) == (True, status)


def test_an_amount_is_not_used_again_but_a_name_may_be(learned):
    checker = Checker(learned, Record(0, (("name", "Halo 12"), ("weight", "17.6 kg"))), 0)
    for second, refused in {"It is 17.6 kg.": True, "The Halo 12 is a product.": False}.items():
        faults = checker.check(generation(f"The Halo 12 weighs 17.6 kg. {second}")).faults
        assert any("said twice" in fault.message for fault in faults) == refused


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
    for date in ("9:00", "before 3 May 1900", "1900 (disputed)"):
        assert "was born" not in (composed(("name", "Ada"), ("birth_date", date)) or "")
    assert composed(("birth_date", "1966")) is None
    assert compose(learned.habits, replace(ADA, triples=(("a", "b", "c"),)), True) is None


@pytest.mark.parametrize("place", ["Adamstown", "Ada, Ohio"])
def test_composing_keeps_a_fact_that_holds_the_name(learned, place):
    record = Record(0, (("name", "Ada"), ("birth_place", place)))
    assert compose(learned.habits, record, True).text == f"Ada was born in {place}."


@pytest.mark.parametrize(
    ("place", "status"), [("Port Ellen", "checked"), ("Port Ellen]", "needs_review")]
)
def test_a_composed_sentence_is_checked_only_if_it_passes(learned, place, status):
    record = Record(0, (("name", "Ada"), ("birth_place", place)))
    result = Checker(learned, record, 0).check_composed(compose(learned.habits, record, True))
    assert result.status == status
    assert ("unpaired bracket" in result.reason) == (status == "needs_review")


def test_a_record_table_backs_and_permits_a_word(learned):
    table = RecordTable([Entry("birth_place", "ellen", "islander", 9, 0.9, 0.9)], False)
    text = generation("Ada Quill (born 3 July 1966) is a painter, an islander.")
    for known, backed in ((learned, False), (loads(with_table(learned.dumps(), table)), True)):
        permitter = Permitter(known, ["islander"])
        assert bool(permitter.backed(permitter.facts(ADA))) == backed
        assert (not Checker(known, ADA, 0).check(text).faults) == backed


def test_a_composed_sentence_keeps_the_models_sound_opening(learned):
    def composed(start):
        checker = Checker(learned, ADA, 0)
        found = checker.check(generation(f"{start} was a sculptor."))
        return compose(learned.habits, ADA, True, checker.opening(found)).text

    start = "Ada Quill (3 July 1966 - 9 May 2001)"
    assert composed(start) == f"{start}, a painter, was born in Port Ellen."
    assert composed(start.replace("2001", "2002")).startswith("Ada Quill, a painter, was born on")
