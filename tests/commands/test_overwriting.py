"""What `--overwrite` may replace, and what the new file keeps of the old."""

import os
import shutil
from pathlib import Path

import pytest

from cdec_cli.common import open_output
from tests.conftest import STORED

FILES = {
    "rows/lamps.csv": "name,watts\nOrb,40\n",
    "w.toml": '[fields]\nwatts = "It draws {value} watts."\n',
    "texts.txt": "Orb draws 40 watts.\n",
    "bio.box": "name_1:ada\n",
    "bio.summary": "ada .\n",
    "pairs.de": "haus\n",
    "study/sheet.csv": "name\nOrb\n",
}
WORDED = "generate --wording w.toml --input"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, content in FILES.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(content)
    Path("link.csv").symlink_to("rows/lamps.csv")


@pytest.mark.parametrize(
    "line",
    [
        f"{WORDED} rows/lamps.csv --output rows/../rows/lamps.csv",
        f"{WORDED} rows/lamps.csv --output link.csv",
        f"{WORDED} rows/lamps --output rows/lamps.csv",
        f"{WORDED} rows --output rows/lamps.csv",
        f"{WORDED} - --output rows/lamps.csv",
        f"{WORDED} rows --output w.toml",
        f"{WORDED} bio --output bio.summary",
        "audit --input rows --hyp texts.txt --output texts.txt",
        "audit --input rows --hyp texts.txt --clean rows/lamps.csv",
        "wording --input link.csv --output rows/lamps.csv",
        "review publish rows/lamps.csv --output rows/lamps.csv",
        "phrases translate --path table --input texts.txt --output texts.txt",
        "phrases align --path table --input pairs -s de -t en --output pairs.de",
        "rate write --input study/sheet.csv --hyp texts.txt --destdir study",
    ],
)
def test_an_input_is_never_replaced(cli, monkeypatch, line):
    with Path("rows/lamps.csv").open() as redirected:
        monkeypatch.setattr("sys.stdin", redirected)
        cli(*line.split(), "--overwrite", fails="is an input of this run")
    assert {name: Path(name).read_text() for name in FILES} == FILES


def test_nor_is_a_file_of_the_model(cli):
    shutil.copytree(STORED / "model", "model")
    line = "generate --path model --input rows --overwrite --output model/config.json"
    cli(*line.split(), fails="is an input of this run")


def test_an_earlier_output_beside_the_input_may_be_replaced(cli):
    for _ in range(2):
        cli(*f"{WORDED} rows/lamps --overwrite --output rows/lamps.txt".split())
    assert Path("rows/lamps.txt").read_text() == FILES["texts.txt"]


def mode(path):
    return Path(path).stat().st_mode & 0o777


@pytest.mark.parametrize("permissions", [0o600, 0o664, 0o444])
def test_a_replaced_file_keeps_its_permissions_but_not_its_date(permissions):
    path = Path("texts.txt")
    path.chmod(permissions)
    os.utime(path, (0, 0))
    with open_output(path, overwrite=True) as out:
        assert mode(out.name) == 0o600  # nobody else reads it meanwhile
        out.write("new")
    assert (path.read_text(), mode(path)) == ("new", permissions)
    assert path.stat().st_mtime > 0


def test_a_new_file_gets_the_usual_permissions():
    with open_output(Path("new.txt"), overwrite=False):
        pass
    assert mode("new.txt") == mode("texts.txt")


def test_a_replaced_folder_keeps_its_own_and_its_files(cli):
    rows = STORED / "data" / "test.jsonl"
    line = "preprocess", "--trainpref", rows, "--validpref", rows, "--destdir", "data"
    cli(*line)
    Path("data").chmod(0o750)
    Path("data/train.jsonl").chmod(0o600)
    cli(*line, "--overwrite")
    assert (mode("data"), mode("data/train.jsonl")) == (0o750, 0o600)
