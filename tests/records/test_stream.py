import gzip
import io
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from cdec.errors import CdecError
from cdec.records import ReadOptions, read_records

from .samples import as_parquet, as_webnlg, as_xlsx, tables


def test_a_folder_is_read_in_natural_order(write, tmp_path):
    for number in (10, 2):
        write(f"train/part{number}.csv", f"name,n\nA,{number}\n")
    write("train/.hidden.csv", "junk")
    records = read_records(tmp_path / "train")
    assert [(r.id, r.fields[1][1]) for r in records] == [(0, "2"), (1, "10")]


def test_a_prefix_finds_its_file(write, tmp_path):
    write("train.jsonl.gz", gzip.compress(b'{"a": 1}'))
    assert tables(read_records(tmp_path / "train")) == [{"a": "1"}]


@pytest.mark.parametrize(
    ("files", "path", "cause"),
    [
        (["trainset.csv", "devset.csv"], "", "mixes splits"),
        (["train/a.xml", "test/a.xml"], "", r"mixes splits \('test', 'train'\)"),
        (["a.csv", "b.json"], "", "mixes formats"),
        (["notes.md"], "", "no file of a known kind"),
        (["a.csv", "a.json"], "a", "give the full name"),
        (["a.csv"], "b.csv", "no such file.*'a.csv'"),
    ],
)
def test_a_path_that_names_no_one_input(write, tmp_path, files, path, cause):
    for name in files:
        write(name, "")
    with pytest.raises(CdecError, match=cause):
        read_records(tmp_path / path)


def test_an_unknown_format(refusal):
    assert "--format" in refusal("a.txt", "Some prose.\nMore, and more.\nThe end.\n")
    with pytest.raises(CdecError, match="not a format"):
        read_records("-", ReadOptions(format="yaml"))


@pytest.mark.parametrize(
    "make",
    [
        lambda: gzip.compress(b"subject;p\nA;B\n"),
        lambda: b'{"data": [{"subject": "A", "p": "B"}]}',
        lambda: b"subject_1:A\tp_1:B\n",
        lambda: as_webnlg([([("A", "p", "B")], [])]).encode(),
        lambda: as_xlsx([["subject", "p"], ["A", "B"]]),
        lambda: as_parquet({"subject": ["A"], "p": ["B"]}),
    ],
    ids=["gzip", "json", "box", "webnlg", "xlsx", "parquet"],
)
def test_standard_input_takes_any_format(monkeypatch, make):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(make())))
    assert tables(read_records("-")) == [{"subject": "A", "p": "B"}]
    assert not sys.stdin.closed


@pytest.mark.parametrize(
    "start",
    ['{"name": "A"}\n', '{\n"name": "A"}\n', '[{"name": "A"},\n', "name,n\nA,\n", "MR\nname[A]\n"],
)
def test_a_record_arrives_while_the_pipe_is_open(monkeypatch, start):
    out, into = os.pipe()
    with os.fdopen(out) as stdin, ThreadPoolExecutor(1) as pool, os.fdopen(into, "w") as pipe:
        monkeypatch.setattr(sys, "stdin", stdin)
        print(start, end="", file=pipe, flush=True)
        stream = read_records("-")
        assert pool.submit(next, stream).result(timeout=5).fields == (("name", "A"),)
        stream.close()


def test_asking_for_the_format_loses_no_record(write):
    stream = read_records(write("a.box", "n_1:a\nn_1:b\n"))
    assert (stream.format, stream.tokenised) == ("wikibio", True)
    assert len(list(stream)) == 2


def test_the_import_loads_no_reader():
    code = "import sys, cdec.records; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    heavy = {"torch", "numpy", "pyarrow", "openpyxl", "defusedxml", "cdec.records.builder"}
    assert not heavy & set(loaded)
