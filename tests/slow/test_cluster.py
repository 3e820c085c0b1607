"""The library's Ray recipe on two nodes, each in a network namespace with no way out."""

import json
import os
import secrets
import shutil
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import cdec
from tests.library.samples import MODEL, PEOPLE

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not (shutil.which("ip") and os.geteuid() == 0), reason="namespaces need iproute2 and root"
    ),
]

HEAD, WORKER = "10.200.0.1", "10.200.0.2"
PARTS, ROWS, BATCH = 8, 24, 8  # blocks, rows in each, and rows in a call
PATIENCE = 300  # seconds
# The worker hangs in its second block, so that it dies with rows both written and under way.
DRIVER = f"""
import json, os, pathlib, time
import ray, cdec

ray.init("{HEAD}:6379", _node_ip_address="{HEAD}")
model, auditor = cdec.load({str(MODEL)!r}), cdec.Auditor(verifier="matching")
folder = pathlib.Path.cwd()

def describe(batch):
    node, log = os.environ["NODE"], folder / "done-by-worker"
    records = [json.loads(line) for line in batch["record"].to_pylist()]
    results = auditor.audit(records, model.generate(records))
    if node == "{WORKER}":
        with log.open("a") as file:
            file.write("." * len(records))
        if len(log.read_text()) > {ROWS + BATCH}:
            (folder / "midway").touch()
            time.sleep({PATIENCE})
    while node == "{HEAD}" and not (folder / "midway").exists():
        time.sleep(0.2)
    batch = batch.append_column("text", [[result.text for result in results]])
    return batch.append_column("node", [[node] * len(results)])

table = ray.data.read_parquet(str(folder / "in.parquet")).repartition({PARTS})
table = table.map_batches(describe, batch_format="pyarrow", batch_size={BATCH})
table.write_parquet(str(folder / "out"))
"""


def ip(command):
    return subprocess.run(
        ["ip", *command.split()], check=True, capture_output=True, text=True
    ).stdout


def kill_all_in(namespace):
    for pid in ip(f"netns pids {namespace}").split():
        with suppress(ProcessLookupError):
            os.kill(int(pid), signal.SIGKILL)


@pytest.fixture
def namespaces():
    names = {HEAD: f"cdec-head-{os.getpid()}", WORKER: f"cdec-worker-{os.getpid()}"}
    with ExitStack() as stack:
        for name in names.values():
            ip(f"netns add {name}")
            stack.callback(ip, f"netns delete {name}")
            stack.callback(kill_all_in, name)
        ip(f"-n {names[HEAD]} link add link0 type veth peer name link0 netns {names[WORKER]}")
        for address, name in names.items():
            ip(f"-n {name} address add {address}/24 dev link0")
            ip(f"-n {name} link set link0 up")
            ip(f"-n {name} link set lo up")
        yield names


def test_no_row_is_lost_or_written_twice_when_a_node_dies(namespaces, environment, tmp_path):
    people = [PEOPLE[i % len(PEOPLE)] for i in range(PARTS * ROWS)]
    table = pa.table({"row": range(len(people)), "record": list(map(json.dumps, people))})
    pq.write_table(table, tmp_path / "in.parquet")
    variables = environment | {
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "1",  # listen beyond loopback
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": secrets.token_hex(),
        "OMP_NUM_THREADS": "1",
    }

    def start(node, *command):
        command = ["ip", "netns", "exec", namespaces[node], *map(str, command)]
        return subprocess.Popen(command, env=variables | {"NODE": node}, cwd=tmp_path)

    ray = Path(sys.executable).with_name("ray")
    for node, role in (
        (HEAD, "--head --include-dashboard=false"),
        (WORKER, f"--address={HEAD}:6379"),
    ):
        flags = f"{role} --node-ip-address={node} --num-cpus=1 --object-store-memory=200000000"
        assert start(node, ray, "start", *flags.split()).wait(PATIENCE) == 0
    driver, deadline = start(HEAD, sys.executable, "-c", DRIVER), time.monotonic() + PATIENCE
    while not (tmp_path / "midway").exists():
        assert driver.poll() is None
        assert time.monotonic() < deadline
        time.sleep(0.2)
    kill_all_in(namespaces[WORKER])
    assert driver.wait(PATIENCE) == 0

    written = pq.read_table(tmp_path / "out").sort_by("row").to_pydict()
    assert written["row"] == list(range(len(people)))
    assert written["text"] == [result.text for result in cdec.load(MODEL).generate(people)]
    assert set(written["node"]) == {HEAD, WORKER}
