"""The README's three commands, and what `--threshold` promises of their model."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from cdec.experiments.synthetic import facts_stated, unsupported_claims
from cdec.report.lines import text_at
from cdec.store.folder import load_model
from tests.conftest import execute

ROOT = Path(__file__).parents[2]
SAMPLE = ROOT / "data_bin" / "sample"
THRESHOLDS = (0.0, 0.125, 0.8)
SHORTER = "--max-update 50 --total-num-update 50 --warmup-updates 5 --valid-records 2"
RNN = ["--arch", "confident_pointer_generator"]


@pytest.fixture(
    scope="module",
    params=[
        pytest.param(SHORTER, id="shorter"),
        pytest.param("", id="typed", marks=pytest.mark.slow),
    ],
)
def run(tmp_path_factory, request):
    """The folder in which the commands ran, and what they printed."""
    folder = tmp_path_factory.mktemp("readme")
    (folder / "data_bin").mkdir()
    (folder / "data_bin" / "sample").symlink_to(SAMPLE)
    script = re.search(r"```sh\n(cdec-preprocess.*?)```", (ROOT / "README.md").read_text(), re.S)[1]
    script = re.sub(r"(?m)^cdec-train .*", rf"\g<0> {request.param}", script)
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    result = subprocess.run(
        ["sh", "-ec", script], cwd=folder, env=os.environ | path, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    return folder, result.stdout


def test_the_three_commands_and_the_threshold(run, cli):
    # One test, so that parallel workers do not each train the model.
    folder, printed = run
    tables = [json.loads(line)["table"] for line in (SAMPLE / "test.jsonl").open()]
    texts = re.findall(r"^D-\d+\t\S+\t(.*)$", printed, re.MULTILINE)
    assert len(texts) == len(tables)
    for table, text in zip(tables, texts, strict=True):
        verb = "is an?" if "occupation" in table else "(is|was)"
        assert re.fullmatch(rf"[A-Z].* {verb} .*\w\.", text)
    assert sum(map(facts_stated, tables, texts)) >= 0.95 * sum(map(len, tables))
    words = (re.findall(r"[\w-]+", text) for text in texts)
    assert sum(map(bool, map(unsupported_claims, tables, words))) <= 1

    model = ["--path", folder / "checkpoints" / "biographies" / "model"]
    model += ["--input", SAMPLE / "test.jsonl"]
    hyp = folder / "hyp.jsonl"
    cli("generate", *model, "--threshold", 0.45, "--output-format", "jsonl", "--output", hyp)
    lines = list(map(json.loads, hyp.read_text().splitlines()))
    for line in lines:
        assert all(token["confidence"] >= 0.45 for token in line["tokens"])
        assert {token["deleted"] for token in line["tokens"]} == {False}
    assert [text_at(line, 0.125) for line in lines] == texts != [text_at(line, 0) for line in lines]
    data = ["--input", SAMPLE / "test.jsonl", "--json"]
    swept = json.loads(cli("sweep", *data, "--hyp", hyp, "--thresholds", *THRESHOLDS).out)
    outputs = set()
    for threshold, point in zip(THRESHOLDS, swept["thresholds"], strict=True):
        out = "".join(f"{text}\n" for text in texts)
        if threshold != 0.125:
            out = cli("generate", *model, "--threshold", threshold).out
        assert out.splitlines() == [text_at(line, threshold) for line in lines]
        (folder / "plain.txt").write_text(out)
        (scores,) = json.loads(cli("score", *data, "--hyp", folder / "plain.txt").out)["systems"]
        assert point["parent"] == pytest.approx(scores["parent"])
        outputs.add(out)
    assert len(outputs) > 1


@pytest.mark.parametrize(("flags", "form"), [([], "sentences"), (["--form", "paper"], "paper")])
def test_the_folder_records_the_form_and_a_resumed_run_keeps_it(small_data, tmp_path, flags, form):
    common = [small_data, "--save-dir", tmp_path, "--encoder-embed-dim", 8, "--disable-validation"]
    execute("cdec-train", *common, *RNN, "--max-update", 1, *flags)
    assert json.loads((tmp_path / "model" / "config.json").read_text())["model"]["form"] == form
    if flags == ["--form", "paper"]:
        execute("cdec-train", *common, "--max-update", 2)
        assert load_model(tmp_path).model.config.form == "paper"
        refused = execute("cdec-train", *common, "--form", "sentences", status=2)
        assert "has --form paper, not sentences" in refused.stderr


def test_a_flag_of_the_other_form_is_refused(small_data, tmp_path):
    flags = [*RNN, "--save-dir", tmp_path, "--rho", 1]
    assert "--rho has no effect" in execute("cdec-train", small_data, *flags, status=2).stderr
