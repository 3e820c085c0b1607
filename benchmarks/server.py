"""cdec-serve under 32 clients, against the commands: records a second, and the same answers.

Neither side's start is timed: the command runs in this process, after a run on other records.
"""

import argparse
import json
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks import harness
from cdec.records import read_records, record_to_line
from cdec_cli import audit, generate

CLIENTS = 32
TARGET = 0.8  # of the command's throughput
ROUNDING = 1e-4

Lines = list[dict[str, Any]]


class Task(NamedTuple):
    command: Callable[[list[str]], int]
    flags: list[str]
    route: str
    records: int
    request_sizes: tuple[int, ...] = (1,)


def tasks(model: str) -> dict[str, Task]:
    return {
        "generate": Task(generate.main, ["--path", model], "/generate", 512, (1, 8)),
        "audit": Task(audit.main, [], "/audit", 64),
    }


def by_command(task: Task, records: Lines) -> tuple[float, Lines]:
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "in.jsonl"), Path(folder, "out.jsonl")
        source.write_text("".join(json.dumps(record) + "\n" for record in records))
        files = ["--input", str(source), "--output", str(output), "--output-format", "jsonl"]
        started = time.perf_counter()
        assert task.command([*task.flags, *files]) == 0
        seconds = time.perf_counter() - started
        return len(records) / seconds, list(map(json.loads, output.read_bytes().splitlines()))


def by_server(url: str, task: Task, records: Lines, size: int) -> tuple[float, Lines]:
    """Each client sends `size` records, waits for their answer, and sends the next."""
    parts = [records[start : start + size] for start in range(0, len(records), size)]
    bodies = enumerate([json.dumps({"records": part}).encode() for part in parts])
    answers = [b""] * len(parts)

    def client(_: int) -> None:
        connection = HTTPConnection(url.removeprefix("http://"))
        for i, body in bodies:
            connection.request("POST", task.route, body)
            answers[i] = connection.getresponse().read()
        connection.close()

    started = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as clients:
        list(clients.map(client, range(CLIENTS)))
    seconds = time.perf_counter() - started
    return len(records) / seconds, [r for answer in answers for r in json.loads(answer)["results"]]


def biographies() -> Iterator[dict[str, Any]]:
    splits = (read_records(harness.DATA / "wikibio" / name) for name in ("test", "valid", "train"))
    for i, record in enumerate(chain.from_iterable(splits)):
        yield json.loads(record_to_line(record)) | {"id": i}


def compare(url: str, task: Task, records: Lines) -> dict[str, Any]:
    timed, warming = records[: task.records], records[-8:]
    by_command(task, warming)
    by_server(url, task, warming, len(warming))
    command, expected = by_command(task, timed)
    rows = []
    for size in task.request_sizes:
        server, found = by_server(url, task, timed, size)
        gaps = [harness.difference(*pair) for pair in zip(found, expected, strict=True)]
        rows.append(
            {
                "records_a_request": size,
                "records_a_second": server,
                "share": server / command,
                "answers_that_differ": sum(gap > ROUNDING for gap in gaps),
                "largest_rounding": max(gap for gap in [0.0, *gaps] if gap <= ROUNDING),
            }
        )
    return {"records": len(timed), "command_records_a_second": command, "server": rows}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a model that was trained on the small WikiBio")
    model, records = parser.parse_args().model, list(biographies())
    with harness.serving("--path", model) as server:
        found = {name: compare(server.url, task, records) for name, task in tasks(model).items()}
    harness.record("server", {"clients": CLIENTS, "target": TARGET} | found)
    if any(row["answers_that_differ"] for one in found.values() for row in one["server"]):
        raise SystemExit("the server's answers differ from the commands'")


if __name__ == "__main__":
    main()
