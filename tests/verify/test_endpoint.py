"""`cdec-audit --endpoint`, against a stand-in that gives set answers."""

import json

import pytest

from tests.library.endpoint import local_endpoint

TEXT = "Orb is a famous lamp of 15 kg with 5 bulbs."


@pytest.fixture
def judged(cli, tmp_path):
    def run(answer, text=TEXT, *flags, **expected):
        row = {"table": {"name": "Orb", "weight": "15 kg", "bulbs": 5}, "text": text}
        (tmp_path / "rows.jsonl").write_text(f"{json.dumps(row)}\n" * (1 + len(flags)))
        answer = answer if isinstance(answer, str) else json.dumps({"spans": answer})
        with local_endpoint(answer) as server:
            flags += "--input", tmp_path / "rows.jsonl", "--endpoint", server.url
            out = cli("audit", *flags, "--output-format", "jsonl", **expected).out
        return json.loads(out or "{}"), server.bodies

    return run


def span(text, code="not_in_record"):
    return {"text": text, "reason": "it is not there", "code": code}


def marks(line):
    return [(span["text"], span["code"]) for span in line["unsupported_spans"]]


def test_the_judges_spans_are_marked_with_its_reasons(judged):
    line, (body,) = judged([span("famous"), span("lamp", "unverified")])
    assert marks(line) == [("famous", "not_in_record"), ("lamp", "unverified")]
    assert "“famous”: it is not there" in line["reason"]
    assert line["evidence"] == ["matching", "endpoint"]
    record = [["name", "Orb"], ["weight", "15 kg"], ["bulbs", "5"]]
    assert json.loads(body["messages"][-1]["content"]) == {"record": record, "text": TEXT}


@pytest.mark.parametrize("form", ["{}", "```json\n{}\n```", "<think>Hm.</think>{}"])
def test_a_text_with_no_span_is_checked(judged, form):
    assert judged(form.format('{"spans": []}'))[0]["status"] == "checked"


def test_a_span_is_whole_words(judged):
    assert marks(judged([span("5")])[0]) == [("5", "not_in_record")]


def test_the_exact_checks_overrule_the_judge(judged):
    assert marks(judged([], "Orb weighs 15 g.")[0]) == [("15 g", "contradicted")]
    line, _ = judged([span("4", "contradicted")], "Orb has over 4 bulbs.")
    assert line["status"] == "checked"


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ([span("a well-known lamp")], "marked 'a well-known lamp', which is not in the text"),
        ([span(" ")], "which is not in the text"),
        ([span("famous", "fine")], "gave no list of spans"),
        ("All good!", "gave no list of spans"),
        ("{}", "gave no list of spans"),
        ("", "gave no list of spans"),
    ],
)
def test_an_answer_that_cannot_be_used_is_never_a_pass(judged, answer, cause):
    line, _ = judged(answer)
    assert line["status"] == "needs_review"
    assert cause in line["reason"]
    assert line["faithfulness"] < 0.75


def test_no_more_is_sent_than_was_allowed(judged):
    _, bodies = judged([], TEXT, "--max-requests=1", fails="raise --max-requests")
    assert len(bodies) == 1


def test_flags_that_would_be_ignored_are_refused(cli):
    flags = "audit", "--input", "rows.csv"
    cli(*flags, "--endpoint-model", "big", fails="give --endpoint")
    cli(*flags, "--endpoint", "http://localhost/v1", "--verifier", "matching", fails="leave out")
