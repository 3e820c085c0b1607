"""A server with a trained model: its answers, and what it says to bad requests."""

import json
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection

import pytest
import requests

from benchmarks.harness import difference, serving
from tests.library.samples import (
    MODEL,
    PEOPLE,
    PEOPLE_FILE,
    ROUNDING,
    TEXTS,
    TEXTS_FILE,
    lines,
)

MOST_BYTES = 200_000
FLAGS = ["--path", MODEL, "--verifier", "matching"]


@pytest.fixture(scope="module")
def url():
    with serving(*FLAGS, "--max-body-size", MOST_BYTES, "--max-queue", 100) as server:
        yield server.url
    assert server.process.returncode == 0
    assert "Traceback" not in "".join(server.log)


def post(url, **body):
    return requests.post(url, json=body, timeout=60)


def test_clients_at_once_get_the_commands_lines_whatever_the_others_send(url, cli):
    def command(name, *flags):
        return lines(cli(name, "--input", PEOPLE_FILE, "--output-format", "jsonl", *flags).out)

    plain, checked = command("generate", "--path", MODEL), command("generate", *FLAGS, "--faithful")
    sure = command("generate", "--path", MODEL, "--threshold", 0.999)
    audited = command("audit", "--hyp", TEXTS_FILE, "--verifier", "matching")
    assert len({json.dumps(one) for one in (plain, checked, sure)}) == 3
    asked = []
    for i, person in enumerate(PEOPLE):
        records = [person | {"id": i}]
        asked += [
            ("/generate", {"records": records}, plain[i]),
            ("/generate", {"records": records, "faithful": True}, checked[i]),
            ("/generate", {"records": records, "threshold": 0.999}, sure[i]),
            ("/generate", {"records": [person, i]}, None),
            ("/audit", {"records": records, "texts": [TEXTS[i]]}, audited[i]),
        ]
    with ThreadPoolExecutor(len(asked)) as clients:
        answers = list(clients.map(lambda one: post(url + one[0], **one[1]), asked))
    for answer, (_, _, line) in zip(answers, asked, strict=True):
        if line is None:
            assert (answer.status_code, answer.json()["detail"][:11]) == (422, "records[1]:")
        else:
            assert difference(answer.json(), {"results": [line]}) < ROUNDING


def test_a_record_is_read_as_the_commands_read_json(url):
    body = '\ufeff{"records": [{"name": "Orb", "price": 4.50, "size": "S", "size": "XL"}], '
    body += '"texts": ["Orb is 4.50 in S and XL."]}'
    (result,) = requests.post(url + "/audit", data=body.encode(), timeout=60).json()["results"]
    sources = [token["source"]["position"] for token in result["tokens"] if token["source"]]
    assert sources == [0, 1, 2, 3]


def test_ids_count_within_a_request_and_bad_records_can_be_skipped(url):
    answer = post(url + "/generate", records=[PEOPLE[0], [], {}], skip_invalid=True).json()
    assert [(line["id"], bool(line["text"])) for line in answer["results"]] == [
        (0, True),
        (2, False),
    ]
    assert post(url + "/audit", records=[]).json() == {"results": []}
    assert post(url + "/audit", records=PEOPLE[:1]).json()["results"][0]["text"] == TEXTS[0]


@pytest.mark.parametrize(
    ("path", "body", "status", "message"),
    [
        ("/generate", b"", 400, "not valid JSON"),
        ("/generate", b'{\n"records": [}', 400, "line 2: not valid JSON"),
        ("/generate", b"[]", 422, "not an object"),
        ("/generate", b"[" * 100_000, 422, "nested more than"),
        ("/generate", b"{}", 422, "records: field required"),
        ("/generate", b'{"records": {"a": 1}}', 422, "records: input should be a valid list"),
        ("/generate", b'{"records": [], "\\ud800": 1}', 422, "is no key of a request"),
        ("/generate", b'{"records": [], "threshold": 2}', 422, "threshold: input should be less"),
        ("/generate", b'{"records": [], "faithful": "no"}', 422, "faithful: input should be a"),
        ("/generate", b'{"records": [{}, 3]}', 422, 'or send "skip_invalid": true'),
        ("/generate", b'{"records": [{}, {"a": "caf\xe9"}]}', 422, "records[1]: 'caf"),
        ("/generate", b'{"records": [{"table": [1]}]}', 422, "records[0]: '1' in the table"),
        ("/generate", b'{"records": [%s{}]}' % (b"{}," * 100), 413, "send at most 100"),
        ("/audit", b'{"records": [%s3]}' % (b"3," * 100), 413, "send at most 100"),  # unread
        ("/audit", b'{"records": [{"text": [%s"a"]}]}' % (b'"a",' * 100), 413, "at most 100"),
        ("/audit", b'{"records": [{}], "texts": []}', 422, "has 0 items, but there are 1"),
        ("/audit", b'{"records": [{}], "texts": [5]}', 422, "texts[0]: '5' is not a text"),
        ("/audit", b'{"records": [{}], "texts": ["\\ud800"]}', 422, "texts[0]: "),
        ("/audit", b'{"records": [{"a": "b"}]}', 422, 'has no texts; send "texts"'),
        ("/nowhere", b"{}", 404, "Not Found"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_requests(url, path, body, status, message):
    answer = requests.post(url + path, data=body, timeout=60)
    assert answer.status_code == status
    assert message in answer.json()["detail"]


@pytest.mark.parametrize(
    ("header", "start"),
    [
        (("Content-Length", str(10**10)), b""),
        (("Transfer-Encoding", "chunked"), b"%x\r\n%s\r\n" % (9**9, b" " * MOST_BYTES)),
    ],
    ids=["stated", "chunked"],
)
def test_a_large_body_is_refused_before_it_has_all_come(url, header, start):
    connection = HTTPConnection(url.removeprefix("http://"), timeout=20)
    connection.putrequest("POST", "/generate")
    connection.putheader(*header)
    connection.endheaders(start)
    answer = connection.getresponse()
    assert (answer.status, b"larger than 200,000 bytes" in answer.read()) == (413, True)
    connection.close()


def test_a_client_that_sends_a_large_body_whole_still_gets_the_refusal(url):
    assert requests.post(url + "/audit", data=b" " * 50 * MOST_BYTES, timeout=60).status_code == 413


@pytest.mark.parametrize("header", [{"Origin": "https://shop.example"}, {"Host": "shop.example"}])
def test_without_a_key_a_web_page_is_refused(url, header):
    answer = requests.post(url + "/audit", json={"records": []}, headers=header, timeout=60)
    assert answer.status_code == 403


def test_health_and_the_description(url):
    health = requests.get(url + "/health", timeout=60).json()
    assert (health["status"], health["queued"]) == ("ok", 0)
    description = requests.get(url + "/openapi.json", timeout=60).json()
    assert list(description["paths"]) == ["/generate", "/audit", "/health"]
    schemas = description["components"]["schemas"]
    for path, name in {"/generate": "GenerationLine", "/audit": "Verdict"}.items():
        (line,) = post(url + path, records=PEOPLE[:1]).json()["results"]
        assert {*schemas[name]["required"]} <= {*line} <= {*schemas[name]["properties"]}
