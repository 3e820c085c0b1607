"""A generator and an auditor in other processes, under `datasets` and Ray."""

import json
import subprocess
import sys

import pytest

import cdec
from tests.library.samples import MODEL, PEOPLE
from tests.slow.conftest import START_RAY

pytestmark = pytest.mark.slow

ROWS = [{"id": i, "json": json.dumps(person)} for i, person in enumerate(PEOPLE * 4)]
SETUP = f"""
import json, os, cdec
model, auditor = cdec.load({str(MODEL)!r}), cdec.Auditor(verifier="matching")
rows = {ROWS}

def describe(batch, model=model, auditor=auditor):
    import json, os  # a spawned process has none of this script's globals
    records = [json.loads(line) for line in batch["json"]]
    results = auditor.audit(records, model.generate(records))
    return {{
        "id": batch["id"],
        "found": [f"{{result.text}} {{result.faithfulness}}" for result in results],
        "process": [os.getpid()] * len(results),
    }}
"""


def run(code, environment):
    command = [sys.executable, "-c", SETUP + code + "\nprint(json.dumps([os.getpid(), *found]))"]
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout.splitlines()[-1])


def check(rows, caller):
    results = cdec.audit(PEOPLE, cdec.load(MODEL).generate(PEOPLE), verifier="matching")
    expected = [f"{result.text} {result.faithfulness}" for result in results] * 4
    assert [row["found"] for row in sorted(rows, key=lambda row: row["id"])] == expected
    assert caller not in {row["process"] for row in rows}


def test_datasets_maps_in_two_processes_with_one_fingerprint_in_every_run(environment):
    code = """
import datasets, multiprocess
from datasets.fingerprint import Hasher
multiprocess.set_start_method("spawn")
unused = Hasher.hash(describe)
model.generate([{"name": "Ada"}])
table = datasets.Dataset.from_list(rows)
mapped = table.map(describe, batched=True, batch_size=5, num_proc=int(os.environ["PROCESSES"]))
found = [mapped.to_list(), unused, Hasher.hash(describe)]
"""
    caller, rows, *first = run(code, environment | {"PROCESSES": "2", "PYTHONHASHSEED": "1"})
    check(rows, caller)
    _, _, *second = run(code, environment | {"PROCESSES": "1", "PYTHONHASHSEED": "2"})
    assert len({*first, *second}) == 1


def test_ray_data_maps_on_a_local_ray(environment):
    code = """
assert ray.util.get_node_ip_address() == "127.0.0.1"
table = ray.data.from_items(rows, override_num_blocks=4)
found = [table.map_batches(describe, batch_size=5).take_all()]
"""
    caller, rows = run(START_RAY + code, environment)
    check(rows, caller)
