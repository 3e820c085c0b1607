"""Every writer, through `cdec.load`."""

import inspect
import subprocess
import sys

import pytest

import cdec
from benchmarks.harness import difference
from tests.library.endpoint import ANSWER, local_endpoint
from tests.library.samples import LAMPS, MODEL, PEOPLE, PEOPLE_FILE, ROUNDING, lines, write_lines

CHECKED = {"faithful": True, "verifier": "matching"}
CHECKED_FLAGS = ["--faithful", "--verifier", "matching"]


@pytest.fixture
def command(cli, tmp_path):
    def generate(records, *flags):
        file = write_lines(tmp_path / "records.jsonl", records)
        return lines(cli("generate", "--input", file, "--output-format", "jsonl", *flags).out)

    return generate


def as_lines(results):
    return [result.to_json() for result in results]


def test_importing_cdec_loads_no_heavy_package():
    code = "import sys, cdec; print({'torch', 'numpy', 'fastapi', 'cdec.api'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
    assert all(hasattr(cdec, name) for name in cdec.__all__)
    assert "faithful" in inspect.signature(cdec.Generator.generate).parameters


def test_a_trained_model_gives_the_commands_lines(command):
    model = cdec.load(MODEL)
    expected = command(PEOPLE, "--path", MODEL, "--threshold", 0.125)
    for line in expected:
        del line["by_threshold"]
    assert difference(as_lines(model.generate(PEOPLE, threshold=0.125)), expected) < ROUNDING
    assert model.generate(str(PEOPLE_FILE)) == model.generate(PEOPLE)


def test_demands_reach_a_trained_model(command):
    results = cdec.load(MODEL, ban_words="born", max_words=9).generate(PEOPLE, **CHECKED)
    flags = ["--path", MODEL, "--ban-words", "born", "--max-words", 9, *CHECKED_FLAGS]
    assert difference(as_lines(results), command(PEOPLE, *flags)) < ROUNDING
    assert results != cdec.load(MODEL).generate(PEOPLE, **CHECKED)


def test_a_wording_file_gives_the_commands_lines(command, wording):
    results = cdec.load(wording=wording).generate(LAMPS, **CHECKED)
    assert results[0].text == "Orb draws 40 watts. Its colour is red."
    assert as_lines(results) == command(LAMPS, "--wording", wording, *CHECKED_FLAGS)


def test_the_default_writer_gives_the_commands_lines(command):
    assert as_lines(cdec.load().generate(LAMPS, **CHECKED)) == command(LAMPS, *CHECKED_FLAGS)


def test_a_language_model_gives_the_commands_lines(command, language_model, wording, tmp_path):
    examples = [{"name": "Box", "watts": 5, "text": "Box draws 5 watts."}]
    given = {"pretrained": language_model, "wording": wording, "instruction": "Be brief."}
    writer = cdec.load(**given, examples=examples)
    flags = [part for name, value in given.items() for part in (f"--{name}", value)]
    expected = command(LAMPS, *flags, "--examples", write_lines(tmp_path / "e.jsonl", examples))
    assert any(token["base_probability"] for line in expected for token in line["tokens"])
    assert difference(as_lines(writer.generate(LAMPS)), expected) < ROUNDING


def test_an_endpoint_gives_the_commands_lines(command, wording):
    with local_endpoint() as server:
        results = cdec.load(endpoint=server.url, wording=wording).generate(LAMPS, **CHECKED)
        flags = ["--endpoint", server.url, "--wording", wording, *CHECKED_FLAGS]
        assert as_lines(results) == command(LAMPS, *flags)
    assert results[0].text == ANSWER


def test_columns_can_be_named_and_bad_records_skipped(wording):
    writer, records = cdec.load(wording=wording), [LAMPS[0], 7, LAMPS[1]]
    with pytest.raises(cdec.CdecError, match=r"^records\[1\]: .*, or pass skip_invalid=True$"):
        writer.generate(records)
    assert [result.id for result in writer.generate(records, skip_invalid=True)] == [0, 2]
    orb, _ = writer.generate(LAMPS, id_field="colour")
    assert (orb.id, orb.text) == ("red", "Orb draws 40 watts.")
    assert writer.generate(LAMPS, ignore_fields="watts")[0].text == "The colour of Orb is red."


@pytest.mark.parametrize(
    ("loading", "calling", "message"),
    [
        ({"wording": "absent.toml"}, {}, "absent.toml: No such file"),
        ({"endpoint": "localhost"}, {}, "^endpoint is no URL"),
        ({"pretrained": "./absent"}, {}, "no such folder"),
        ({"path": MODEL, "instruction": "Be brief."}, {}, "leave it or path out"),
        ({"path": MODEL, "max_words": 9}, {}, "only with faithful=True"),
        ({"path": 7}, {}, "path is 7; it must be a path"),
        ({"max_words": 0}, {}, "max_words is 0"),
        ({"ban_words": [3]}, {}, "ban_words is 3"),
        ({"examples": LAMPS}, {}, "examples: no text column"),
        ({}, {"beam": 2}, "^beam is for a trained model's search"),
        ({"require_fields": "wats"}, {}, "there is no field 'wats'"),
        ({"path": MODEL}, {"ignore_fields": ["wats"]}, "give ignore_fields one of these"),
    ],
)
def test_bad_usage(loading, calling, message):
    with pytest.raises(cdec.CdecError, match=message):
        cdec.load(**loading).generate(LAMPS, **calling)


def test_a_torch_device_and_empty_strings_are_taken():
    import torch

    writer = cdec.load(MODEL, device=torch.device("cpu"), endpoint="", endpoint_model="")
    assert writer.generate(PEOPLE) == cdec.load(MODEL).generate(PEOPLE)
