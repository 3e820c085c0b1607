import json
import re
import statistics
import unicodedata

import pytest

from ..conftest import execute

PEOPLE = """id,name,occupation,birth_place,text
a,Ada Quill,painter,Leeds,Ada Quill is a famous painter.
b,Bo Li,potter,Oslo,Bo Li is a potter born in Oslo.
c,Cy Orr,poet,Bath,Cy Orr was born in Ely.
"""


@pytest.fixture
def people(tmp_path):
    path = tmp_path / "people.csv"
    path.write_text(PEOPLE)
    return path


@pytest.fixture
def hyp(tmp_path):
    path = tmp_path / "hyp.txt"
    path.write_text("Ada Quill is a painter.\nBo Li is a potter.\nCy Orr is a poet.\n")
    return path


def lines(result):
    return [json.loads(line) for line in result.out.splitlines()]


def test_text_output_marks_words_and_says_why(cli, people):
    result = cli("audit", "--input", people)
    first, reason, second, *_ = result.out.splitlines()
    assert re.fullmatch(r"a\t0\.[4-6]\d\tAda Quill is a \[\[famous\]\] painter\.", first)
    assert re.fullmatch(r"\t\tfamous: .*not in the record", reason)
    assert second == "b\t1.00\tBo Li is a potter born in Oslo."
    assert "evidence: matching, learned\n" in result.err


def test_jsonl_has_a_line_for_each_text(cli, people, hyp):
    own = lines(cli("audit", "--input", people, "--output-format", "jsonl"))
    reason = own[0]["unsupported_spans"][0]["reason"]
    assert reason.endswith("not in the record")
    assert [line["id"] for line in own] == ["a", "b", "c"]
    assert own[0]["unsupported_spans"] == [
        {"start": 4, "end": 5, "char_start": 15, "char_end": 21, "text": "famous"}
        | {"code": "not_in_record", "reason": reason}
    ]
    assert [(line["status"], line["reason"]) for line in own[:2]] == [
        ("needs_review", f"“famous”: {reason}"),
        ("checked", None),
    ]
    assert own[0]["tokens"][1]["source"] == {"field": "name", "index": 1, "position": 0, "path": []}
    both = lines(cli("audit", "--input", people, "--hyp", hyp, hyp, "--output-format", "jsonl"))
    assert [(line["id"], line["faithfulness"]) for line in both[:2]] == [("a", 1), ("a", 1)]
    assert both[0]["system"] == str(hyp)


def test_character_offsets_count_code_points_of_the_text_as_given(cli, people, hyp):
    text = "  Ada   Quill 🎨 (e\u0301) is a famous painter."
    hyp.write_text(f"{text}\n\nCy Orr is a.\n", encoding="utf-8")
    first, *rest = lines(cli("audit", "--input", people, "--hyp", hyp, "--output-format", "jsonl"))
    span = first["unsupported_spans"][-1]
    assert first["text"] == text
    assert text[span["char_start"] : span["char_end"]] == span["text"] == "famous"
    assert [line["ill_formed"] for line in rest] == ["empty", "breaks off"]
    assert all(line["reason"].endswith(f"ill-formed: {line['ill_formed']}") for line in rest)
    assert {line["status"] for line in rest} == {"needs_review"}


@pytest.mark.parametrize("place", ["Málaga", "Cần Thơ", "서울", "Ọ̀yọ́"])
def test_a_text_with_decomposed_letters_is_judged_like_a_composed_one(cli, tmp_path, place):
    (tmp_path / "in.csv").write_text(f"name,city\nZoë,{place}\n", encoding="utf-8")
    flags = "--input", tmp_path / "in.csv", "--hyp", tmp_path / "hyp", "--verifier", "matching"
    for form in ("NFC", "NFD"):
        text = unicodedata.normalize(form, f"Zoë is in <b>{place}</b> and Århus.")
        (tmp_path / "hyp").write_text(text, encoding="utf-8")
        [line] = lines(cli("audit", *flags, "--output-format", "jsonl"))
        [span] = line["unsupported_spans"]
        assert (line["text"], line["fields_covered"]) == (text, ["name", "city"])
        assert text[span["char_start"] : span["char_end"]] == unicodedata.normalize(form, "Århus")


def test_the_page_holds_every_text(cli, people, tmp_path):
    cli("audit", "--input", people, "--output-format", "html", "--output", tmp_path / "a.html")
    assert '"famous"' in (tmp_path / "a.html").read_text()


def test_fail_under_sets_the_exit_status_and_keeps_the_output(cli, people, hyp, tmp_path):
    cli("audit", "--input", people, "--hyp", hyp, "--fail-under", 1)
    out = tmp_path / "out.txt"
    failed = execute(
        "cdec-audit", "--input", people, "--fail-under", 0.8, "--output", out, status=1
    )
    assert "2 under 0.8" in failed.stderr
    assert re.search(r"id 'a' fails, at .*\n  characters 15-21 “famous”: .*record", failed.stderr)
    assert "[[famous]]" in out.read_text()


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        ("Bo Li is a potter and a thief.", ["--verifier", "matching"]),
        ("Bo Li est une potter qui ne ment jamais et guérit tous les malades.", []),
    ],
)
def test_a_text_that_nothing_judged_passes_no_threshold(people, text, flags):
    people.write_text(f"name,occupation,text\nBo Li,potter,Bo Li is a potter.\nBo Li,potter,{text}")
    log = execute("cdec-audit", "--input", people, "--fail-under", 0.1, *flags, status=1).stderr
    assert re.search(r"id 1 fails, at .*\n  “.*” could not be judged", log)
    assert "id 0 fails" not in log


def test_the_suffix_chooses_the_format_and_no_input_is_replaced(cli, people, tmp_path):
    flags = "audit", "--input", people, "--verifier", "matching"
    for name in ("a.jsonl", "a.json", "a.html"):
        cli(*flags, "--output", tmp_path / name)
    expected = lines(cli(*flags, "--output-format", "jsonl"))
    assert list(map(json.loads, (tmp_path / "a.jsonl").read_text().splitlines())) == expected
    assert json.loads((tmp_path / "a.json").read_text()) == expected
    assert "<html" in (tmp_path / "a.html").read_text()
    cli(*flags, "--output", tmp_path / "a.xlsx", fails="cannot be xlsx")
    cli(*flags, "--clean", tmp_path / "clean.csv", fails="end its name in .jsonl")
    cli(*flags, "--summary", "--output", tmp_path / "b.html", fails="has no page")
    cli(*flags, "--clean", people, "--overwrite", fails="is an input of this run")


def test_a_training_set_gets_a_report_and_a_cleaned_copy(cli, people, tmp_path):
    copy = tmp_path / "clean.jsonl"
    arguments = "audit", "--input", people, "--summary"
    (report,) = lines(cli(*arguments, "--clean", copy, "--output-format", "jsonl"))
    assert (report["texts"], report["divergent"]) == (3, 66.67)
    place = next(field for field in report["fields"] if field["field"] == "birth_place")
    assert (place["stated"], place["contradicted"]) == (33.33, 33.33)
    again = lines(cli("audit", "--input", copy, "--output-format", "jsonl"))
    assert [(line["id"], line["text"]) for line in again] == [
        ("a", "Ada Quill is a painter."),
        ("b", "Bo Li is a potter born in Oslo."),
        ("c", "Cy Orr was born in Bath."),
    ]
    assert "birth_place" in cli(*arguments).out
    cli(*arguments, "--clean", copy, fails="--overwrite")


def test_a_corpus_helps_only_where_the_learned_verifier_does_not_know_the_language(cli, people):
    other = people.with_name("other.txt")
    other.write_text("Ada Quill est une femme qui soigne les malades.\nBo Li is a potter.\n.\n")
    flags = "--hyp", other, "--trainpref", people, "--output-format", "jsonl"
    french, english, _ = lines(cli("audit", "--input", people, *flags))
    assert french["evidence"] == ["matching", "corpus"]
    assert english["evidence"] == ["matching", "learned"]


def test_bad_usage_gets_one_line(cli, people, hyp, tmp_path):
    bare = tmp_path / "bare.csv"
    bare.write_text("name,city\nAda,Leeds\n")
    cli("audit", "--input", bare, "--output", tmp_path / "out", fails="has no texts; give --hyp")
    assert not (tmp_path / "out").exists()
    assert not cli("audit", "--input", bare, "--output-format", "html", fails="has no texts").out
    cli("audit", "--input", bare, "--hyp", hyp, fails="has 3 outputs")
    (tmp_path / "long.txt").write_text("a\n" + "word " * 20_001 + "\nc\n")
    cli("audit", "--input", people, "--hyp", tmp_path / "long.txt", fails="text 2 is longer than")
    cli("audit", "--input", people, "--fail-under", 80, fails="from 0 to 1")
    cli("audit", "--input", people, "--summary", "--output-format", "html", fails="has no page")
    cli("audit", "--input", people, "--summary", "--hyp", hyp, hyp, fails="one --hyp")
    cli("audit", "--input", "-", "--hyp", "-", fails="only once")
    cli("audit", "--input", people, "--clean", "-", fails="a file of its own")


def test_score_has_the_reference_free_columns(cli, people, hyp):
    hyp.write_text("Ada Quill is a painter.\nBo Li is a Swedish potter.\nCy Orr is a.\n")
    arguments = "score", "--input", people, "--hyp", hyp, "--verifier", "matching"
    (system,) = json.loads(cli(*arguments, "--json").out)["systems"]
    assert (system["unsupported_words"], system["ill_formed"]) == (6.67, 33.33)
    assert system["fields_covered"] == 1.67
    assert cli(*arguments).out.splitlines()[-3].split()[2:] == ["6.7%", "1.67", "33.3%"]


def test_score_loads_no_verifier_unless_asked(cli, people, hyp, monkeypatch):
    monkeypatch.delattr("cdec.pipeline.scoring.load_verifier")
    result = cli("score", "--input", people, "--hyp", hyp, "--ref", hyp)
    assert "BLEU" in result.out
    assert "faithfulness" not in result.out


def test_score_needs_no_reference_for_them(cli, people, hyp):
    people.write_text("".join(line.rpartition(",")[0] + "\n" for line in PEOPLE.splitlines()))
    result = cli("score", "--input", people, "--hyp", hyp, "--json")
    (system,) = json.loads(result.out)["systems"]
    assert (system["bleu"], system["faithfulness"]) == (None, 1)
    assert "no references" in result.err


@pytest.mark.slow
def test_faithfulness_follows_peoples_ratings(cli, corpora, tmp_path):
    text = (corpora / "ratings/webnlg2020.jsonl").read_text(encoding="utf-8")
    rows = [json.loads(line) for line in text.splitlines()]
    pairs = (json.dumps({"triples": row["triples"], "text": row["output"]}) for row in rows)
    (tmp_path / "rated.jsonl").write_text("\n".join(pairs))
    audited = lines(cli("audit", "--input", tmp_path / "rated.jsonl", "--output-format", "jsonl"))
    ours = [line["faithfulness"] for line in audited]
    assert statistics.correlation(ours, [row["correctness"] for row in rows]) >= 0.55


def test_an_empty_text_gets_its_line_and_fails(cli, people, hyp):
    hyp.write_text("Ada Quill is a painter.\n\nCy Orr is a poet.\n")
    result = cli("audit", "--input", people, "--hyp", hyp, "--output-format", "jsonl")
    assert [line["faithfulness"] for line in lines(result)] == [1, 0, 1]
    people.write_text("id,name,text\na,Ada,\nb,Bo,Bo.\nc,Cy,\n")
    result = cli("audit", "--input", people, "--output-format", "jsonl")
    assert [line["ill_formed"] for line in lines(result)] == ["empty", None, "empty"]
    flags = "--fail-under", 0.1, "--verifier", "matching"
    execute("cdec-audit", "--input", people, *flags, status=1)


def test_a_named_column_need_be_in_only_one_of_input_and_corpus(cli, people, hyp, tmp_path):
    other = tmp_path / "other.csv"
    other.write_text("key,name,note,blurb\nk,Di Fox,x,Di Fox is here.\n")
    flags = "--text-field", "blurb", "--id-field", "key", "--ignore-fields", "note,birth_place"
    flags += "--output-format", "jsonl"
    forward = "audit", "--input", people, "--trainpref", other, *flags
    assert [line["id"] for line in lines(cli(*forward))] == ["a", "b", "c"]
    (line,) = lines(cli("audit", "--input", other, "--trainpref", people, *flags))
    assert (line["id"], line["text"]) == ("k", "Di Fox is here.")
    hyp.write_text("Ada Quill is a famous painter.\n" * 3)
    assert lines(cli(*forward, "--hyp", hyp))[0]["unsupported_spans"][0]["text"] == "famous"
    cli(*forward, "--ignore-fields", "nope", fails="there is no column")


def test_a_shops_export_is_judged_by_its_words_and_cleaned_with_its_tags(cli, tmp_path):
    rows = [
        "Name,Description,Attribute 1 name,Attribute 1 value(s)",
        "Vik Jug,<p>The <b>Vik Jug</b> is blue.</p>\\n<ul><li>Glaze: blue</li></ul>,Glaze,Blue",
        "Vik Jug,<p>The <b>Vik Jug</b> has a blue glaze.</p>"
        "<p>It won a <i>prize</i> in 1990.</p>,Glaze,Blue",
    ]
    (tmp_path / "shop.csv").write_text("\n".join(rows))
    flags = "--output-format", "jsonl", "--clean", tmp_path / "clean.jsonl"
    sound, unsound = lines(cli("audit", "--input", tmp_path / "shop.csv", *flags))
    assert (sound["status"], unsound["status"]) == ("checked", "needs_review")
    cleaned = json.loads((tmp_path / "clean.jsonl").read_text().splitlines()[1])
    assert cleaned["text"] == ["<p>The <b>Vik Jug</b> has a blue glaze.</p>"]
