"""The verifier in the package, on cases of each kind that are not in its corpus."""

import json
import shutil

import pytest

from cdec.errors import CdecError
from cdec.text.document import Document
from cdec.verify.auditing import audit_all
from cdec.verify.learned.folder import SHIPPED
from cdec.verify.loading import load_verifier
from cdec.verify.matching.steps import match

from .marks import ADA, KETTLE, assert_caught, assert_marks, audit, learned, record

FERRY = {
    "name": "Solveig",
    "launched": "1988",
    "retired": "2014",
    "builder": "Marren Yard",
    "deck": "no cars allowed",
    "extras": {"sauna": False, "cinema": True},
}


@pytest.mark.parametrize(
    ("fields", "text"),
    [
        (ADA, "Ada Quill was a [[sculptor]]."),
        (ADA, "ada [[finch]] was a painter ."),
        (ADA, "Ada Quill was a painter [[who won a medal in 1840]]."),
        (ADA, "Ada Quill was a painter [[and collected rare stamps]]."),
        (KETTLE, "The Fjord 2 is a [[red]] kettle."),
        (KETTLE, "The Fjord 2 is a kettle. [[Customers love it]]."),
        (FERRY, "Solveig was launched in [[2014]] and retired in [[1988]]."),
        (FERRY, "Solveig [[has a sauna]]."),
        (FERRY, "[[Cars are allowed]] on the deck of Solveig."),
        (FERRY, "<p>Solveig was built by <b>[[Tellin]] Yard</b>.</p>"),
        (FERRY, "[[Sorry, I am unable to help with this request]]."),
    ],
)
def test_a_false_text_is_marked_at_its_fault(fields, text):
    assert assert_caught(fields, text).faithfulness < 0.75


@pytest.mark.parametrize(
    ("fields", "text"),
    [
        (ADA, "Ada Quill, a British singer and guitarist, was born in Leeds."),
        (KETTLE, "Norvik makes the Fjord 2, an olive kettle that weighs 820 grams."),
        (FERRY, "Solveig was launched in 1988 and taken out of service in 2014."),
        (FERRY, "Solveig has a cinema, but no sauna."),
    ],
)
def test_a_true_paraphrase_is_checked(fields, text):
    line = assert_marks(fields, text, main=learned()).to_json()
    assert (line["status"], line["evidence"]) == ("checked", ["matching", "learned"])
    assert line["faithfulness"] > 0.75


@pytest.mark.parametrize("word", ["7-" * 60 + "7", "Marren-Yard-" * 4 + "bankrupt"])
def test_a_word_too_long_for_the_network_passes_only_if_the_record_has_it(word):
    assert_caught(FERRY, f"Solveig was built by [[{word}]].")
    assert_marks(FERRY | {"builder": word}, f"Solveig was built by {word}.", main=learned())


def test_reasons_tell_a_contradiction_from_an_addition_and_name_the_field():
    wrong = assert_caught(FERRY, "Solveig was launched in [[1989]].").unsupported_spans[0]
    added = assert_caught(
        FERRY, "Solveig was launched in 1988 [[and sails to Bergen]]."
    ).unsupported_spans[0]
    assert (wrong.code, wrong.reason) == ("contradicted", "launched is 1988")
    assert added.code == "not_in_record"
    words = audit(KETTLE, "The Fjord 2 costs 1249.50.", main=learned()).tokens
    assert (words[3].token, words[3].source.field) == ("costs", "price")


@pytest.mark.parametrize(
    "text",
    [
        "Corran is the highest peak.",
        "Ida was born on a Saturday.",
        "Ida has run 6.2 miles.",
    ],
)
def test_the_words_around_a_calculation_that_holds_pass_with_it(text):
    peaks = [{"name": "Corran", "height_m": "910"}, {"name": "Ullie", "height_m": "655"}]
    fields = (
        {"peaks": peaks}
        if "peak" in text
        else {"name": "Ida", "born": "2021-06-05", "run": "10 km"}
    )
    assert_marks({"table": fields}, text, main=learned())
    assert_caught({"table": fields}, f"{text[:-1]} [[and won a medal]].")


def test_a_converted_amount_still_needs_its_role():
    assert_caught({"name": "Orb", "weight": "1.5 kg"}, "Orb [[can lift 1500 g]].")


def test_a_word_of_a_heading_does_not_point_there_when_it_means_another_field():
    fields = {"name": "Orb", "material": "oak", "made_in": "Peru"}
    made = audit(fields, "Orb is made of oak.", main=learned()).tokens[2]
    assert (made.source and made.source.field) in (None, "material")


def test_an_exact_check_overrules_the_model():
    assert_caught({"name": "Orb", "debt": "$6 billion"}, "Orb has a debt of [[$6]].")


def test_a_fact_at_the_end_of_a_huge_record_is_found_and_no_window_grows():
    def stock(items):
        parts = [{"part": f"bolt{i}", "bin": str(i)} for i in range(items)]
        return {"name": "Depot", "stock": [*parts, {"part": "gasket", "colour": "teal"}]}

    assert_marks(stock(2000), "The gasket is teal.", main=learned())
    assert_caught(stock(2000), "The gasket is [[yellow]].")
    text = match(record(stock(2000)), Document.from_text("The gasket is teal. " * 100))
    windows = list(learned()._model.windows.windows(text, learned()._sizes))
    assert [i for window in windows for i in window.words] == list(range(500))
    assert max(len(window.ids) for window in windows) < 400


def test_a_verdict_does_not_depend_on_the_other_texts():
    texts = ["Ada Quill was a famous painter.", "Ada Quill died in Zürich in 1852. " * 4]
    together = list(audit_all(learned(), [(record(ADA), text) for text in texts]))
    assert together == [audit(ADA, text, main=learned()) for text in texts]


def test_a_text_cannot_spell_the_models_special_tokens():
    text = match(record({"name": "Orb [SEP]"}), Document.from_text("Orb is [SEP] [CLS] here."))
    (window,) = learned()._model.windows.windows(text, learned()._sizes)
    assert list(window.ids).count(window.ids[-1]) == 2


@pytest.mark.parametrize(
    ("fields", "text"),
    [
        ({"名称": "青山", "海拔": "820米"}, "青山是一座山，它的海拔为820米。"),
        ({"name": "Orb", "peso": "2 kg"}, "La lámpara Orb pesa 2 kg y se vende en las tiendas."),
    ],
)
def test_another_language_is_only_matched_and_the_result_says_so(fields, text):
    line = audit(fields, text, main=learned()).to_json()
    assert (line["evidence"], line["status"]) == (["matching"], "needs_review")
    assert "does not know this text's language" in line["caveat"]


def test_the_adapter_is_small_and_names_its_base():
    assert sum(path.stat().st_size for path in SHIPPED.iterdir()) < 10_000_000
    stored = json.loads((SHIPPED / "verifier.json").read_text())
    assert stored["design"]["base"] == "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
    assert all(len(digest) == 64 for digest in stored["sha256"].values())


@pytest.mark.parametrize(
    ("value", "written"), [("1299", "1,299"), ("1604.0", "1,604"), ("2,500,000", "2500000")]
)
def test_the_spelling_of_a_number_does_not_change_the_verdict(value, written):
    fields = {"name": "Tarn College", "students": "8150", "doctoral students": value}
    copied, respelled = (
        assert_marks(fields, f"Tarn College has {number} doctoral students.", main=learned())
        for number in (value, written)
    )
    assert [w.support for w in respelled.tokens] == [w.support for w in copied.tokens]


def test_a_verifier_marks_by_the_limit_in_its_own_folder(tmp_path):
    shutil.copytree(SHIPPED, tmp_path / "own")
    header = json.loads((SHIPPED / "verifier.json").read_text())
    text = "Solveig was launched in 1988 and sails to Bergen."

    def with_limit(limit, checked=None):
        header["calibration"] |= {"limit": limit, "checked_limit": checked or limit}
        (tmp_path / "own" / "verifier.json").write_text(json.dumps(header))
        return load_verifier(tmp_path / "own")

    assert audit(FERRY, text, main=learned()).unsupported_spans
    assert not audit(FERRY, text, main=with_limit(0.999999)).unsupported_spans
    doubted = audit(FERRY, text, main=with_limit(0.999999, checked=0.4))
    assert (doubted.status, doubted.errors) == ("needs_review", [])
    with pytest.raises(CdecError, match="is damaged"):
        with_limit(47)
