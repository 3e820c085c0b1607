"""cdec-generate with no trained model, and cdec-wording. A toy stands in for the verifier."""

import csv
import io
import json
import os
import shutil
import socket
import subprocess
import threading
import time
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import product

import pytest
import requests

from cdec.chat import address, client
from cdec.faithful import untrained
from cdec.pipeline import models, wording_files
from tests.conftest import STORED, execute
from tests.verify.toy import NumberVerifier

ROWS = "name,watts,colour,cost price\nOrb,40,red,7\nArc,60,blue,9\n"
WORDING = '[fields]\nwatts = "It draws {value} watts."\ncolour = "Its colour is {value}."\n'
KEY = "key-that-must-stay-secret"


class Covering(NumberVerifier):
    def verify(self, pairs):
        return [
            replace(found, fields_covered=[n for n, v in p.record.fields if v in p.document.text])
            for p, found in zip(pairs, super().verify(pairs), strict=True)
        ]


@pytest.fixture
def run(cli, tmp_path, monkeypatch, language_model):
    """Run cdec-generate on ROWS. `w.toml` holds WORDING."""
    monkeypatch.chdir(tmp_path)
    for module in (untrained, wording_files):
        monkeypatch.setattr(module, "load_verifier", lambda *_, **__: Covering())
    monkeypatch.setattr(models, "WRITER_MODEL", str(language_model))
    (tmp_path / "rows.csv").write_text(ROWS)
    (tmp_path / "w.toml").write_text(WORDING)

    def generate(*flags, fails=None):
        given = ["--input", "rows.csv", "--ignore-fields", "cost price", "--output-format", "jsonl"]
        result = cli("generate", *given, *flags, fails=fails)
        result.lines = list(map(json.loads, result.out.splitlines()))
        return result

    return generate


def test_a_table_alone_gives_checked_texts(run):
    orb, arc = run("--faithful").lines
    assert (orb["status"], arc["status"]) == ("checked", "checked")
    assert all(word in arc["text"] for word in ("Arc", "60", "blue"))
    assert "9" not in arc["text"]


def test_a_proposed_file_writes_what_the_table_alone_does(run, cli):
    cli("wording", "--input", "rows.csv", "--ignore-fields", "cost price", "--output", "new.toml")
    assert run("--wording", "new.toml").lines == run().lines


def test_a_field_that_the_file_lacks_is_left_out_with_a_warning(run, tmp_path):
    (tmp_path / "w.toml").write_text(WORDING.partition("colour")[0])
    result = run("--wording", "w.toml")
    assert result.lines[0]["text"] == "Orb draws 40 watts."
    assert "has no sentence for these fields: 'colour'" in result.err


def test_a_sentence_that_adds_a_claim_is_reported_and_never_cut(run, tmp_path):
    (tmp_path / "w.toml").write_text(
        WORDING.replace("Its colour is {value}", "It is {value} for 99 years")
    )
    result = run("--wording", "w.toml", "--faithful")
    orb, _ = result.lines
    assert orb["text"] == "Orb draws 40 watts and is red for 99 years."
    assert orb["status"] == "needs_review"
    assert orb["reason"].startswith("the template says “99”")
    assert result.err.count("w.toml says “99”") == 1


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        (["--require-fields", "colour", "--ban-words", "red"], "“red” is banned"),
        (["--require-fields", "watts,colour", "--max-words", "3"], "over the limit of 3"),
    ],
)
def test_demands_that_cannot_be_met_need_review(run, flags, reason):
    orb, _ = run("--wording", "w.toml", "--faithful", *flags).lines
    assert orb["status"] == "needs_review"
    assert reason in orb["reason"]


def test_a_language_model_writes_with_confidences_and_falls_back(run, tmp_path):
    (tmp_path / "examples.csv").write_text("name,watts,text\nBox,5,Box draws 5 watts.\n")
    flags = ["--examples", "examples.csv", "--instruction", "Be brief.", "--wording", "w.toml"]
    tokens = [token for line in run(*flags).lines for token in line["tokens"]]
    assert tokens
    assert all(t["base_probability"] is not None and t["confidence"] < 1 for t in tokens)
    orb, _ = run(*flags, "--faithful").lines
    assert (orb["text"], orb["status"]) == ("Orb draws 40 watts. Its colour is red.", "checked")
    assert orb["reason"].startswith("composed")


def test_an_example_that_its_record_does_not_support_is_not_used(run, tmp_path):
    (tmp_path / "examples.csv").write_text("name,text\nBox,Box has 5 or 6.\n")
    result = run("--examples", "examples.csv", "--instruction", "Be brief.", "--faithful")
    assert "1 of 1 examples say much that their records do not" in result.err


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--beam", "4"], "--beam is for a trained model"),
        (["--path", STORED / "model", "--instruction", "x"], "with no trained model"),
        (["--path", STORED / "model", "--max-words", "9"], "only with --faithful"),
        (["--wording", "w.toml", "--threshold", "0.5"], "a wording lacks"),
        (["--threshold", "0.5"], "a wording lacks; give --path or --pretrained"),
        (["--wording", "none.toml"], "none.toml: No such file"),
        (["--require-fields", "wats"], "there is no field 'wats'"),
        (["--examples", "rows.csv"], "no text column"),
        (["--max-requests", "3"], "is for --endpoint"),
        (["--endpoint", "localhost"], "is no URL"),
        (["--pretrained", "./absent"], "no such folder"),
    ],
)
def test_bad_usage(run, flags, message):
    run(*flags, fails=message)


def test_csv_and_html_need_no_model(run, cli):
    flags = ["--input", "rows.csv", "--wording", "w.toml", "--faithful", "--output-format"]
    rows = list(csv.DictReader(io.StringIO(cli("generate", *flags, "csv").out)))
    assert [(row["name"], row["status"]) for row in rows] == [
        ("Orb", "checked"),
        ("Arc", "checked"),
    ]
    assert cli("generate", *flags, "html").out.count('"draws"') == 2


def test_checked_texts_train_a_confident_model(run, cli, tmp_path):
    names = map("".join, product("BDFGKLMNPT", "aeiou", "lmnrs"))
    colours = ("red", "blue", "pink")
    rows = "".join(f"{name},{i % 7 + 1}0,{colours[i % 3]}\n" for i, name in enumerate(names))
    (tmp_path / "some.csv").write_text(f"name,watts,colour\nArc,,\n{rows}")
    flags = ["--wording", "w.toml", "--faithful", "--only-checked", "--output-format", "csv"]
    cli("generate", "--input", "some.csv", *flags, "--output", "checked.csv")
    assert "Arc" not in (tmp_path / "checked.csv").read_text()  # nothing could be said of it
    flags = ["--text-field", "text", "--ignore-fields", "status", "reason", "--workers", 1]
    cli("preprocess", "--trainpref", "checked.csv", *flags, "--destdir", "data")
    flags = ["--arch", "confident_pointer_generator", "--encoder-embed-dim", 32, "--lr", 0.015]
    flags += ["--max-update", 120, "--total-num-update", 120]
    execute("cdec-train", "data", "--save-dir", "trained", "--disable-validation", *flags)
    assert (
        run("--path", "trained/model").lines[1]["text"] == "Arc draws 60 watts. Its colour is blue."
    )


def completion(text, ending="stop", **message):
    usage = {"prompt_tokens": 10, "completion_tokens": 3}
    choice = {"message": {"content": text, **message}, "finish_reason": ending}
    return 200, {}, {"choices": [choice], "usage": usage}


@pytest.fixture
def server(monkeypatch):
    """A local endpoint that gives the `answers` in order, and then repeats the last."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            local.asked.append((self.path, self.headers["Authorization"], body))
            status, headers, answer = local.answers[min(len(local.asked), len(local.answers)) - 1]
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(json.dumps(answer).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as local:
        local.asked, local.waits = [], []
        local.flags = ["--endpoint", f"http://127.0.0.1:{local.server_port}/v1"]
        monkeypatch.setenv(address.KEY_VARIABLE, KEY)
        monkeypatch.setattr(client, "_AT_ONCE", 1)
        monkeypatch.setattr(client.time, "sleep", local.waits.append)
        threading.Thread(target=local.serve_forever, args=(0.01,)).start()
        yield local
        local.shutdown()


def test_an_endpoint_is_corrected_once_and_then_replaced(run, server):
    texts = ["Orb is red at 41 watts.", "Arc is 7.", "Orb is red at\n40 watts.", "Arc is 60."]
    server.answers = list(map(completion, texts))
    result = run(*server.flags, "--endpoint-model", "big", "--wording", "w.toml", "--faithful")
    assert [(line["text"], line["status"]) for line in result.lines] == [
        ("Orb is red at 40 watts.", "checked"),
        ("Arc draws 60 watts. Its colour is blue.", "checked"),  # "Arc is 60." says too little
    ]
    assert "4 requests, 40 prompt tokens, 12 completion tokens" in result.err
    path, key, body = server.asked[2]
    assert (path, key, body["model"]) == ("/v1/chat/completions", f"Bearer {KEY}", "big")
    assert "“41”: no field holds this number" in body["messages"][-1]["content"]
    assert "cost" not in json.dumps(server.asked)


def test_an_endpoint_is_tried_again_after_the_wait_that_it_asks_for(run, server):
    server.answers = [
        (503, {}, {}),
        (503, {}, {}),
        (429, {"Retry-After": "30"}, {}),
        completion("Hi."),
    ]
    assert [line["text"] for line in run(*server.flags).lines] == ["Hi.", "Hi."]
    assert server.waits[:4] == pytest.approx([0, 1, 2, 30], abs=0.5)


def test_the_cap_on_requests_counts_retries(run, server):
    server.answers = [(500, {}, {}), completion("Hi.")]
    run(*server.flags, "--max-requests", 2, fails="raise --max-requests")
    assert len(server.asked) == 2


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ((401, {}, {"error": f"bad key {KEY}"}), "answered 401"),
        ((307, {"Location": "/elsewhere"}, {}), "answered 307"),
        ((503, {}, {}), "answered 503"),
        ((400, {}, {"error": "no such model"}), "answered 400"),  # whatever the record
        ((200, {}, {"choices": []}), "no chat completion"),
    ],
)
def test_an_endpoints_error_is_one_line_without_the_key(run, server, answer, message):
    server.answers = [answer]
    assert KEY not in run(*server.flags, fails=message).err
    assert {path for path, _, _ in server.asked} == {"/v1/chat/completions"}


def test_an_option_that_an_endpoint_refuses_is_left_out_from_then_on(run, server):
    def refusing(name):
        return 400, {}, {"error": {"message": "Not with this model.", "param": name}}

    server.answers = [refusing("temperature"), refusing("max_completion_tokens"), completion("Hi.")]
    assert [line["text"] for line in run(*server.flags).lines] == ["Hi.", "Hi."]
    assert [list(body)[1:] for _, _, body in server.asked] == [
        ["temperature", "max_completion_tokens"],
        ["max_completion_tokens"],
        [],
        [],
    ]


@pytest.mark.parametrize(
    ("answer", "why"),
    [
        (completion("Orb draws 4", "length"), "did not finish: its finish_reason is 'length'"),
        (completion("Orb is", "content_filter"), "did not finish"),
        (completion(None, refusal="I will not."), "refused: 'I will not.'"),
        (completion(None), "gave an empty answer"),
        (completion("<think>Is Orb red?"), "gave an empty answer"),
        ((400, {}, {"error": f"too long for {KEY}"}), "answered 400"),
    ],
)
def test_a_row_that_gets_no_whole_text_is_reported_and_the_run_goes_on(run, server, answer, why):
    good = "Arc is blue at 60 watts."
    for flags, first in (([], ""), (["--faithful"], "Orb draws 40 watts. Its colour is red.")):
        server.answers, server.asked = [answer, completion(good)], []
        result = run(*server.flags, "--wording", "w.toml", *flags)
        assert [line["text"] for line in result.lines] == [first, good]
        assert f"id 0 has no text from the endpoint, which {why}" in result.err
        assert KEY not in result.err


@pytest.mark.parametrize(
    "content",
    [
        "<think>\nIs it blue?\n</think>\n\nOrb is red.",
        "Is it blue?</think>Orb is red.",
        "[THINK]Is it blue?[/THINK]Orb is red.",
        [{"type": "thinking", "thinking": "Is it blue?"}, {"type": "text", "text": "Orb is red."}],
    ],
)
def test_a_models_reasoning_is_not_its_text(run, server, content):
    server.answers = [completion(content)]
    assert run(*server.flags).lines[0]["text"] == "Orb is red."


@pytest.mark.skipif(
    not (shutil.which("llama-server") and os.environ.get("CDEC_GGUF")),
    reason="needs llama.cpp's llama-server, and a chat model's file in CDEC_GGUF",
)
def test_a_real_server(run, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as free:
        url = f"http://127.0.0.1:{free.getsockname()[1]}"
    command = ["llama-server", "--model", os.environ["CDEC_GGUF"], "--api-key", KEY]
    monkeypatch.setenv(address.KEY_VARIABLE, KEY)
    with subprocess.Popen([*command, "--port", url.rpartition(":")[2]]) as process:
        try:
            while process.poll() is None and not is_ready(url):
                time.sleep(0.2)
            result = run("--endpoint", f"{url}/v1")
        finally:
            process.terminate()
    assert ["Orb" in line["text"] for line in result.lines] == [True, False]
    assert "2 requests" in result.err
    assert " 0 completion tokens" not in result.err


def is_ready(url):
    try:
        return requests.get(f"{url}/health", timeout=5).ok
    except requests.ConnectionError:
        return False
