import os
import pickle
import shutil
import subprocess
import sys

import pytest

import cdec
from tests.library.endpoint import ANSWER, local_endpoint
from tests.library.samples import LAMPS, MODEL, PEOPLE, PEOPLE_FILE, TEXTS, WORDING

KEY = "key-that-must-stay-secret"


def copy(value):
    return pickle.loads(pickle.dumps(value))


def test_a_pickle_is_small_and_unchanged_by_use():
    model, auditor = cdec.load(MODEL), cdec.Auditor(verifier="matching", trainpref=PEOPLE_FILE)
    before = pickle.dumps((model, auditor))
    written, audited = model.generate(PEOPLE), auditor.audit(PEOPLE, TEXTS)
    assert pickle.dumps((model, auditor)) == before
    assert len(before) < 2000
    assert copy(model).generate(PEOPLE) == copy(written)
    assert copy(copy(auditor)).audit(PEOPLE, TEXTS) == copy(audited)
    assert copy(model) is copy(model)  # a worker loads it once


def test_a_pickle_works_and_is_the_same_in_another_process(wording, monkeypatch):
    monkeypatch.chdir(wording.parent)
    pickled = pickle.dumps(cdec.load(wording=wording.name, ban_words=["blue", "green"]))
    code = f"""
import pickle, sys, cdec
assert pickle.loads(sys.stdin.buffer.read()).generate({LAMPS})[1].text == "Arc draws 60 watts."
again = cdec.load(wording={str(wording)!r}, ban_words=["blue", "green"])
sys.stdout.buffer.write(pickle.dumps(again))"""
    options = {"cwd": "/", "env": os.environ | {"PYTHONHASHSEED": "7"}}
    assert (
        subprocess.check_output([sys.executable, "-c", code], input=pickled, **options) == pickled
    )


def test_a_pickle_follows_the_files(wording):
    writer = cdec.load(wording=wording)
    pickled = pickle.dumps(writer)
    wording.write_text(WORDING.replace("draws", "consumes"))
    assert pickle.dumps(cdec.load(wording=wording)) != pickled
    assert "draws" in writer.generate(LAMPS)[0].text
    with pytest.raises(cdec.CdecError, match="changed after loading"):
        pickle.dumps(writer)
    with pytest.raises(cdec.CdecError, match="has changed since it was pickled"):
        pickle.loads(pickled).generate(LAMPS)


def test_a_worker_without_the_model_says_so_at_first_use(tmp_path):
    shutil.copytree(MODEL, tmp_path / "model")
    pickled = pickle.dumps(cdec.load(tmp_path))
    shutil.rmtree(tmp_path / "model")
    restored = pickle.loads(pickled)
    with pytest.raises(cdec.CdecError, match="is not on this machine"):
        restored.generate(PEOPLE)


def test_a_pickle_holds_no_key(wording, monkeypatch):
    monkeypatch.setenv("CDEC_API_KEY", KEY)
    with local_endpoint() as server:
        writer = cdec.load(endpoint=server.url, wording=wording)
        writer.generate(LAMPS[:1])
        assert KEY.encode() not in pickle.dumps(writer)
        monkeypatch.setenv("CDEC_API_KEY", "the-workers-own")
        assert copy(writer).generate(LAMPS[:1])[0].text == ANSWER
        assert server.keys == [f"Bearer {KEY}", "Bearer the-workers-own"]
        with pytest.raises(cdec.CdecError, match="holds a password"):
            pickle.dumps(cdec.load(endpoint=server.url.replace("//", f"//me:{KEY}@")))
