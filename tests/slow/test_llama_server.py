"""`--endpoint` of `cdec-audit` and `cdec-wording`, against llama.cpp's server and any chat model.

A small model seldom writes a template that works, so a grammar dictates its answer to
`cdec-wording`. That tests the exchange with the server, and not how well the prompt works.
"""

import json
import os
import shutil
import socket
import subprocess
from contextlib import contextmanager

import pytest
import requests
from requests.adapters import HTTPAdapter, Retry

from cdec.chat.address import Address

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not (shutil.which("llama-server") and os.environ.get("CDEC_GGUF")),
        reason="install llama.cpp, and set CDEC_GGUF to a chat model's file",
    ),
]


@contextmanager
def serving(*more_flags):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    flags = f"--host 127.0.0.1 --port {port} --ctx-size 4096 --n-predict 300 --offline"
    command = ["llama-server", "--model", os.environ["CDEC_GGUF"], *flags.split(), *more_flags]
    with subprocess.Popen(command) as server, requests.Session() as session:
        try:
            session.trust_env = False
            patient = Retry(60, backoff_factor=0.5, backoff_max=2, status_forcelist=[503])
            session.mount("http://", HTTPAdapter(max_retries=patient))
            session.get(f"http://127.0.0.1:{port}/health").raise_for_status()
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.terminate()


@pytest.fixture
def url():
    with serving() as url:
        yield url


def test_the_server_answers_in_our_schema_and_a_wrong_amount_never_passes(cli, url, tmp_path):
    texts = ["Orb is a red lamp.", "Orb is a blue lamp.", "Orb won a prize.", "Orb weighs 2 g."]
    rows = "".join(f"Orb,lamp,red,2 kg,{text}\n" for text in texts)
    (tmp_path / "lamps.csv").write_text(f"name,kind,colour,weight,text\n{rows}")
    flags = "--input", tmp_path / "lamps.csv", "--endpoint", url, "--output-format", "jsonl"
    result = cli("audit", *flags)
    lines = list(map(json.loads, result.out.splitlines()))
    assert "the endpoint: 4 requests" in result.err  # so no parameter was refused
    assert not [line for line in lines if "no list of spans" in (line["reason"] or "")]
    assert any(line["caveat"] is None for line in lines)
    assert "contradicted" in [span["code"] for span in lines[-1]["unsupported_spans"]]


@pytest.mark.parametrize("column", ["colour", "price"], ids=["sound", "faulty"])
def test_a_template_is_kept_or_its_faults_are_sent_back(cli, monkeypatch, tmp_path, column):
    table, wording = tmp_path / "lamps.csv", tmp_path / "lamps.toml"
    table.write_text("name,colour\nOrb,red\nArc,blue\n")
    text = "{{ name }}{% if X %} is {{ X }}{% endif %}.".replace("X", column)
    answer = f'```toml\ntext = "{text}"\n```'
    fault = None if column == "colour" else "uses price, which the table does not have"
    responses, post = [], Address.post

    def recording(address, body):
        responses.append(post(address, body))
        return responses[-1]

    monkeypatch.setattr(Address, "post", recording)
    flags = "--input", table, "--verifier", "matching"
    with serving("--grammar", f"root ::= {json.dumps(answer)}") as url:
        cli("wording", *flags, "--endpoint", url, "--output", wording, fails=fault)

    # A refused parameter or order of roles would be an error, and one more request.
    assert [response.status_code for response in responses] == [200] * (4 if fault else 2)
    first, *later = (json.loads(response.request.body)["messages"] for response in responses)
    for *opening, answered, feedback in later:
        assert opening == first
        assert answered == {"role": "assistant", "content": answer}
        assert feedback["role"] == "user"
        assert (fault or "Orb is red.") in feedback["content"]
    if fault:
        assert not wording.exists()
    else:
        texts = cli("generate", "--input", table, "--wording", wording).out
        assert texts.splitlines() == ["Orb is red.", "Arc is blue."]
