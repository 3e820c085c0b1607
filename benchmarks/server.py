"""cdec-serve under 32 clients, against the commands: records a second, and the same answers.

Neither side's start is timed: the command runs in this process, after a run on other records.
The share by CPU time is the one to read if the machine is busy with other work. It needs Linux.
"""

import argparse
import json
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from itertools import chain
from operator import sub
from pathlib import Path
from typing import Any, NamedTuple

import torch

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


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    lines: Lines


def tasks(model: str) -> dict[str, Task]:
    return {
        "generate": Task(generate.main, ["--path", model], "/generate", 512, (1, 8)),
        "audit": Task(audit.main, [], "/audit", 64),
    }


def clocks(pid: int) -> tuple[float, float]:
    """The time, and the CPU time that a process has used."""
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return time.perf_counter(), (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def by_command(task: Task, records: Lines) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "in.jsonl"), Path(folder, "out.jsonl")
        source.write_text("".join(json.dumps(record) + "\n" for record in records))
        files = ["--input", str(source), "--output", str(output), "--output-format", "jsonl"]
        started = clocks(os.getpid())
        assert task.command([*task.flags, *files]) == 0
        seconds = list(map(sub, clocks(os.getpid()), started))
        return Run(*seconds, list(map(json.loads, output.read_bytes().splitlines())))


def by_server(server: harness.Server, task: Task, records: Lines, size: int) -> Run:
    """Each client sends `size` records, waits for their answer, and sends the next."""
    parts = [records[start : start + size] for start in range(0, len(records), size)]
    bodies = enumerate([json.dumps({"records": part}).encode() for part in parts])
    answers = [b""] * len(parts)

    def client(_: int) -> None:
        connection = HTTPConnection(server.url.removeprefix("http://"))
        for i, body in bodies:
            connection.request("POST", task.route, body)
            answers[i] = connection.getresponse().read()
        connection.close()

    started = clocks(server.process.pid)
    with ThreadPoolExecutor(CLIENTS) as clients:
        list(clients.map(client, range(CLIENTS)))
    seconds = list(map(sub, clocks(server.process.pid), started))
    return Run(*seconds, [r for answer in answers for r in json.loads(answer)["results"]])


def biographies() -> Iterator[dict[str, Any]]:
    splits = (read_records(harness.DATA / "wikibio" / name) for name in ("test", "valid", "train"))
    for i, record in enumerate(chain.from_iterable(splits)):
        yield json.loads(record_to_line(record)) | {"id": i}


def compare(server: harness.Server, task: Task, records: Lines) -> dict[str, Any]:
    timed, warming = records[: task.records], records[-8:]
    by_command(task, warming)
    by_server(server, task, warming, len(warming))
    command = by_command(task, timed)
    rows = []
    for size in task.request_sizes:
        served = by_server(server, task, timed, size)
        gaps = [harness.difference(*pair) for pair in zip(served.lines, command.lines, strict=True)]
        rows.append(
            {
                "records_a_request": size,
                "records_a_second": len(timed) / served.seconds,
                "share": command.seconds / served.seconds,
                "share_by_cpu_time": command.cpu_seconds / served.cpu_seconds,
                "answers_that_differ": sum(gap > ROUNDING for gap in gaps),
                "largest_rounding": max(gap for gap in [0.0, *gaps] if gap <= ROUNDING),
            }
        )
    rate = len(timed) / command.seconds
    return {"records": len(timed), "command_records_a_second": rate, "server": rows}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a model that was trained on the small WikiBio")
    model, records = parser.parse_args().model, list(biographies())
    with harness.serving("--path", model) as server:
        found = {name: compare(server, task, records) for name, task in tasks(model).items()}
    setting = {"threads": torch.get_num_threads(), "load_average": os.getloadavg()[0]}
    harness.record("server", setting | {"clients": CLIENTS, "target": TARGET} | found)
    if any(row["answers_that_differ"] for one in found.values() for row in one["server"]):
        raise SystemExit("the server's answers differ from the commands'")


if __name__ == "__main__":
    main()
