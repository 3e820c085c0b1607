"""`cdec-audit --endpoint`, against llama.cpp's server with any chat model."""

import json
import os
import shutil
import socket
import subprocess

import pytest
import requests
from requests.adapters import HTTPAdapter, Retry

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not (shutil.which("llama-server") and os.environ.get("CDEC_GGUF")),
        reason="install llama.cpp, and set CDEC_GGUF to a chat model's file",
    ),
]


@pytest.fixture
def url():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    flags = f"--host 127.0.0.1 --port {port} --ctx-size 4096 --n-predict 300 --offline"
    command = ["llama-server", "--model", os.environ["CDEC_GGUF"], *flags.split()]
    with subprocess.Popen(command) as server, requests.Session() as session:
        try:
            session.trust_env = False
            patient = Retry(60, backoff_factor=0.5, backoff_max=2, status_forcelist=[503])
            session.mount("http://", HTTPAdapter(max_retries=patient))
            session.get(f"http://127.0.0.1:{port}/health").raise_for_status()
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.terminate()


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
