import json
from dataclasses import fields

import pandas as pd
import pytest

import cdec
from benchmarks.harness import difference
from tests.library.samples import (
    LAMPS,
    PEOPLE,
    PEOPLE_FILE,
    ROUNDING,
    TEXTS,
    TEXTS_FILE,
    lines,
)

FLAGS = ["--input", PEOPLE_FILE, "--verifier", "matching"]
LAMP_TEXTS = ["Orb is red.", "Arc draws 61 watts."]


def audit(records, texts=None, **options):
    return cdec.audit(records, texts, verifier="matching", **options)


def score(records, texts, **options):
    return cdec.score(records, texts, verifier="matching", **options)


def test_an_audit_gives_the_commands_lines(cli):
    for texts, flags in [(TEXTS, ["--hyp", TEXTS_FILE]), (None, [])]:
        expected = lines(cli("audit", *FLAGS, *flags, "--output-format", "jsonl").out)
        assert [result.to_json() for result in audit(PEOPLE, texts)] == expected
    assert audit(PEOPLE_FILE, TEXTS_FILE) == audit(PEOPLE, TEXTS)
    assert {field.name for field in fields(cdec.AuditResult)} == {*expected[0]}


def test_an_auditor_takes_the_commands_corpus(cli):
    auditor = cdec.Auditor(verifier="matching", trainpref=PEOPLE_FILE)
    flags = ["--hyp", TEXTS_FILE, "--trainpref", PEOPLE_FILE]
    expected = lines(cli("audit", *FLAGS, *flags, "--output-format", "jsonl").out)
    results = auditor.audit(PEOPLE, TEXTS)
    assert difference([result.to_json() for result in results], expected) < ROUNDING
    assert results[0].evidence == ("matching", "corpus")


def test_a_result_points_into_the_text_as_it_was_given():
    frame = pd.DataFrame(LAMPS).assign(claim=["Orb is red.", "  Arc 💡 draws 61 watts."])
    orb, arc = audit(frame, frame["claim"], ignore_fields="claim")
    assert (orb.status, orb.tokens[2].source) == ("checked", cdec.Source(field="colour", index=0))
    (span,) = arc.unsupported_spans
    assert frame["claim"][1][span.char_start : span.char_end] == span.text == "61"
    assert arc.status == "needs_review"


def test_skipping_a_row_keeps_the_other_texts_with_their_records(wording):
    records = [None, LAMPS[0], LAMPS[0], LAMPS[1]]
    results = audit(records, ["x", float("nan"), *LAMP_TEXTS], skip_invalid=True)
    assert [(result.id, result.text) for result in results] == [*enumerate(LAMP_TEXTS, 2)]
    written = cdec.load(wording=wording).generate(records, skip_invalid=True)
    results = audit(records, written, skip_invalid=True)
    assert [(result.id, result.text) for result in results] == [(g.id, g.text) for g in written]
    assert audit([], []) == audit([]) == []
    with pytest.raises(cdec.CdecError, match="has 3 items, but there are 2 records"):
        audit([*LAMPS, None], [*LAMP_TEXTS, "x"], group_by="name", skip_invalid=True)


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["One."], "texts: has 1 items, but there are 2 records"),
        ("Or", "texts: got a str"),
        (["One.", None], r"texts\[1\]: 'None' is not a text"),
        (["\ud800", "Two."], r"texts\[0\]: .* holds a broken character"),
        (["x" * 100_001, "Two."], r"texts\[0\]: a value is longer"),
        (None, "has no texts; give texts, or name them with text_field"),
        (TEXTS_FILE.with_name("absent.txt"), "absent.txt"),
    ],
)
def test_bad_texts(texts, message):
    with pytest.raises(cdec.CdecError, match=message):
        audit(LAMPS, texts)


def test_scores_are_the_commands(cli, tmp_path):
    references = [person["text"] for person in PEOPLE]
    (tmp_path / "own").write_text("\n".join(references), encoding="utf-8")
    flags = ["--hyp", TEXTS_FILE, tmp_path / "own", "--json", "--bootstrap", 20, "--lambda", 0.3]
    expected = json.loads(cli("score", *FLAGS, *flags).out)
    systems = {str(TEXTS_FILE): TEXTS, str(tmp_path / "own"): references}
    found = score(PEOPLE, systems, bootstrap=20, parent_lambda=0.3)
    assert [scores.to_json() for scores in found.values()] == expected["systems"]
    first, second = found.values()
    assert first.parent.f1 == expected["systems"][0]["parent"]["f1"]
    assert (second.bleu, first.signatures) == (100, expected["signatures"])
    assert {*expected["systems"][0]} <= {field.name for field in fields(cdec.Scores)}


def test_scores_follow_what_is_given():
    alone = score(LAMPS, LAMP_TEXTS)
    assert (alone.bleu, alone.parent, alone.divergent) == (None, None, 50)
    references = [LAMP_TEXTS[0], ["Arc is blue.", LAMP_TEXTS[1]]]
    assert score(LAMPS, LAMP_TEXTS, references=references, bootstrap=1).bleu == 100
    no_fields = score([{}, {}], LAMP_TEXTS, references=references, bootstrap=1)
    assert (no_fields.bleu, no_fields.parent, no_fields.faithfulness) == (100, None, None)
    assert score(LAMPS, [LAMP_TEXTS[0], None], skip_invalid=True).divergent == 0


@pytest.mark.parametrize(
    ("records", "texts", "options", "message"),
    [
        ([], [], {}, "there are none to score"),
        (LAMPS, [None, None], {"skip_invalid": True}, "there are none to score"),
        (LAMPS, {}, {}, "names no system"),
        (LAMPS, {"ours": ["One.", 2]}, {}, r"texts\['ours'\]\[1\]"),
        (LAMPS, LAMP_TEXTS, {"references": ["One."]}, "references: has 1 items"),
        (LAMPS, LAMP_TEXTS, {"parent_lambda": 2}, "parent_lambda is 2"),
        (LAMPS, LAMP_TEXTS, {"bootstrap": 0}, "bootstrap is 0"),
    ],
)
def test_bad_scoring(records, texts, options, message):
    with pytest.raises(cdec.CdecError, match=message):
        score(records, texts, **options)
