"""Starting, the key, a full queue and stopping. The writer is an endpoint that can stall."""

import os
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from benchmarks.harness import serving
from tests.library.endpoint import ANSWER, local_endpoint
from tests.library.samples import LAMPS, MODEL, WORDING

KEY = "a-key-of-enough-length"


@pytest.fixture
def flags(tmp_path):
    (tmp_path / "lamps.toml").write_text(WORDING)
    return ["--wording", tmp_path / "lamps.toml", "--verifier", "matching"]


def generate(server, records, key=KEY, **options):
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    body = {"records": records} | options
    return requests.post(server.url + "/generate", json=body, headers=headers, timeout=60)


def wait_until(holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def queued(server):
    """The records in hand, or None once the server takes no connections."""
    try:
        return requests.get(server.url + "/health", timeout=60).json()["queued"]
    except requests.ConnectionError:
        return None


def test_a_full_queue_answers_429_and_sigterm_finishes_the_rest(flags):
    with (
        local_endpoint() as endpoint,
        serving(*flags, "--endpoint", endpoint.url, "--max-queue", 3) as server,
        ThreadPoolExecutor() as clients,
    ):
        endpoint.may_answer.clear()
        accepted = [clients.submit(generate, server, [{"name": "Refused", "watts": 1}])]
        assert endpoint.asked.wait(60)
        accepted += [clients.submit(generate, server, LAMPS[:1]) for _ in range(2)]
        wait_until(lambda: queued(server) == 3)
        refused = generate(server, LAMPS[:1])
        assert (refused.status_code, refused.headers["Retry-After"]) == (429, "1")

        server.process.terminate()
        wait_until(lambda: queued(server) is None)
        endpoint.may_answer.set()
        failed, *answers = (future.result() for future in accepted)
        assert failed.status_code == 503
        assert [answer.json()["results"][0]["text"] for answer in answers] == [ANSWER] * 2
        assert server.process.wait(60) == 0
    assert "answered 403" in "".join(server.log)


def test_a_key_is_required_once_it_is_set_and_flags_apply_to_each_request(flags):
    flags += ["--faithful", "--ignore-fields", "colour", "--id-field", "sku"]
    with serving(*flags, env=os.environ | {"CDEC_SERVER_KEY": KEY}) as server:
        for wrong in ("", KEY[:-1], "é"):
            assert generate(server, LAMPS, wrong).status_code == 401
        assert queued(server) == 0
        records = [LAMPS[0] | {"sku": "L1"}, {"name": "Arc", "watts": 60}]
        assert [
            (line["id"], line["text"], line["status"])
            for line in generate(server, records).json()["results"]
        ] == [("L1", "Orb draws 40 watts.", "checked"), (1, "Arc draws 60 watts.", "checked")]
        assert generate(server, records[1:]).status_code == 200  # with neither column
        assert "a wording lacks" in generate(server, LAMPS, threshold=0.5).json()["detail"]
    assert KEY not in "".join(server.log)


def test_bad_usage(cli, monkeypatch, tmp_path):
    monkeypatch.delenv("CDEC_SERVER_KEY", raising=False)
    absent = ["--wording", tmp_path / "absent.toml"]  # so that none of these can ever listen
    cli("serve", *absent, "--port", 0, fails="absent.toml: No such file")
    for host in ("0.0.0.0", "::", ""):
        cli("serve", *absent, "--port", 0, "--host", host, fails="set CDEC_SERVER_KEY")
    cli("serve", *absent, "--port", 70_000, fails="is not a port")
    cli("serve", *absent, "--port", 0, "--path", MODEL, fails="only with --faithful")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        cli("serve", *absent, "--port", taken.getsockname()[1], fails="already in use")
    monkeypatch.setenv("CDEC_SERVER_KEY", "short")
    cli("serve", *absent, "--port", 0, fails="at least 16")
