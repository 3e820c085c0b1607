"""Locks on what is being written, and checksums of what is stored."""

import json
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest

import cdec
from cdec.corpus.folder import Corpus
from cdec.errors import CdecError
from cdec.store.folder import load_model, save_folder
from tests.conftest import STORED, names_in
from tests.phrases.toy import write_cafes

HOLD = """import sys, pathlib, cdec.files
with cdec.files.locked(pathlib.Path(sys.argv[1]), inside=sys.argv[2] == "True"):
    print(flush=True)
    input()"""
INPUT = "--input", STORED / "data" / "test.jsonl"


@contextmanager
def another_run(path, inside=False):
    """Hold the lock in another process, and end by killing that."""
    command = [sys.executable, "-c", HOLD, str(path), str(inside)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline()
        try:
            yield
        finally:
            process.kill()


@pytest.mark.parametrize(
    "line",
    [
        ["generate", "--path", STORED / "model", *INPUT, "--output"],
        ["audit", "--verifier", "matching", *INPUT, "--output"],
        ["audit", "--verifier", "matching", *INPUT, "--clean"],
        ["preprocess", "--trainpref", INPUT[1], "--validpref", INPUT[1], "--destdir"],
    ],
)
def test_the_second_run_is_told_and_a_killed_one_leaves_no_lock(cli, tmp_path, line):
    (tmp_path / "link").symlink_to(tmp_path)
    with another_run(tmp_path / "link" / "out"):
        cli(*line, tmp_path / "out", "--overwrite", fails="another run is writing to it")
        assert not (tmp_path / "out").exists()
    cli(*line, tmp_path / "out")
    assert names_in(tmp_path) == ["link", "out"]


def test_a_second_training_run_is_told(cli, tmp_path):
    with another_run(tmp_path, inside=True):
        cli("train", STORED / "data", "--save-dir", tmp_path, fails="another run is writing to it")


@contextmanager
def flipped(path):
    """Change one bit in the second half of a file, where it is data rather than a header."""
    good = path.read_bytes()
    place = len(good) * 2 // 3
    path.write_bytes(good[:place] + bytes([good[place] ^ 1]) + good[place + 1 :])
    yield
    path.write_bytes(good)


def assert_damage_is_named(folder, header, open_folder):
    files = [path for path in folder.rglob("*.*") if path.name != header]
    assert files
    for path in files:
        open_folder(folder)
        with flipped(path), pytest.raises(CdecError, match=f"{path.name}: is damaged"):
            open_folder(folder)


def test_a_flipped_bit_in_binarised_data(small_data, tmp_path):
    def open_splits(folder):
        return [Corpus(folder).split(name) for name in ("train", "valid", "test")]

    assert_damage_is_named(shutil.copytree(small_data, tmp_path / "data"), "meta.json", open_splits)


def test_a_flipped_bit_in_a_model(tmp_path):
    save_folder(load_model(STORED.with_name("v3") / "sentences"), tmp_path / "model")
    assert_damage_is_named(tmp_path / "model", "config.json", cdec.load)


def test_a_flipped_bit_in_a_phrase_table(cli, tmp_path):
    from cdec.phrases.folder import load_record_table

    write_cafes(tmp_path / "cafes.jsonl")
    cli("phrases", "train", "--trainpref", tmp_path / "cafes.jsonl", "--destdir", tmp_path / "t")
    assert_damage_is_named(tmp_path / "t", "phrases.json", load_record_table)


def test_a_flipped_bit_in_a_verifier(tmp_path, monkeypatch):
    from cdec.verify.learned import folder

    monkeypatch.chdir(STORED.with_name("verifier-v1"))
    folder.save_model(folder.load_model(STORED.with_name("verifier-v1") / "verifier"), tmp_path)
    assert_damage_is_named(tmp_path, "verifier.json", folder.load_model)


def test_a_flipped_bit_in_a_released_checkpoint(tmp_path):
    shutil.copy(STORED / "checkpoint.pt", tmp_path)
    assert_damage_is_named(tmp_path, None, lambda folder: cdec.load(folder / "checkpoint.pt"))


def test_a_file_may_be_changed_once_its_checksum_is_deleted(tmp_path):
    save_folder(load_model(STORED / "model"), tmp_path)
    header = json.loads((tmp_path / "config.json").read_text())
    del header["checksums"]["model.safetensors"]
    (tmp_path / "config.json").write_text(json.dumps(header))
    with flipped(tmp_path / "model.safetensors"):
        assert cdec.load(tmp_path).generate([{"name": "Bo"}])[0].text


def test_the_evidence_may_be_changed_once_its_checksum_is_deleted(tmp_path):
    save_folder(load_model(STORED.with_name("v3") / "sentences"), tmp_path)
    header = json.loads((tmp_path / "config.json").read_text())
    del header["checksums"]["evidence.json"]
    (tmp_path / "config.json").write_text(json.dumps(header))
    changed = (tmp_path / "evidence.json").read_text("utf-8") + " "
    (tmp_path / "evidence.json").write_text(changed, "utf-8")
    assert load_model(tmp_path).statistics == changed
