"""A review's files, opened in LibreOffice Calc and saved again."""

import shutil
import subprocess

import openpyxl
import pytest

from cdec.records import read_records
from tests.conftest import STORED

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not shutil.which("soffice"), reason="install LibreOffice Calc"),
]

EXPORT = STORED.with_name("review-v1") / "people-reviewed.csv"
# The filter's options are a comma, a double quote and UTF-8; then the first line, and column types.
CSV = "Text - txt - csv (StarCalc):44,34,76"
AS_TEXT = f"{CSV},1," + "/".join(f"{column}/2" for column in range(1, 9))
NOTES = ['a "b", c; d', "two\nlines", "@SUM(A1)", "+44 20 7946", "😀 東京", "12345678901234567890"]


@pytest.fixture(scope="module")
def save_again(tmp_path_factory):
    profile = tmp_path_factory.mktemp("profile").as_uri()

    def save(path, suffix, opened_as=CSV):
        folder = tmp_path_factory.mktemp("saved")
        command = ["soffice", f"-env:UserInstallation={profile}", "--headless"]
        command += [f"--infilter={opened_as}"] * (path.suffix == ".csv")
        command += ["--convert-to", f"csv:{CSV}" if suffix == "csv" else suffix]
        subprocess.run([*command, "--outdir", folder, path], check=True, capture_output=True)
        return folder / f"{path.stem}.{suffix}"

    return save


@pytest.fixture
def publish(cli, tmp_path):
    """Publishes the stored export, with a column of awkward notes from its input."""
    exported = list(read_records(EXPORT))
    book = openpyxl.Workbook()
    book.active.append([*dict(exported[0].columns), "note"])
    for record, note in zip(exported, NOTES * 2, strict=False):
        book.active.append([*dict(record.columns).values(), note])
    for row in book.active:
        for cell in row:
            cell.data_type = "s"
    book.save(tmp_path / "people.xlsx")

    def run(suffix):
        path = tmp_path / f"published.{suffix}"
        cli("review", "publish", EXPORT, "--input", tmp_path / "people.xlsx", "--output", path)
        return path

    return run


def cells(path):
    return [dict(record.columns) for record in read_records(path)]


def test_a_published_workbook_comes_back_cell_for_cell(publish, save_again):
    path = publish("xlsx")
    assert cells(save_again(path, "xlsx")) == cells(path) == cells(publish("csv"))
    assert [cells(path)[0][name] for name in ("sku", "fee", "cost")] == ["007", "12.50", "=1+1"]


def test_so_does_a_published_csv_file_that_is_opened_as_text(publish, save_again):
    path = publish("csv")
    assert cells(save_again(path, "csv", AS_TEXT)) == cells(path)


def test_a_csv_file_keeps_its_words_and_runs_nothing_when_types_are_guessed(publish, save_again):
    path = publish("csv")
    sheet = openpyxl.load_workbook(save_again(path, "xlsx")).active
    assert "f" not in {cell.data_type for row in sheet for cell in row}
    for before, after in zip(cells(path), cells(save_again(path, "csv")), strict=True):
        assert all(after[name] == before[name] for name in ("name", "city", "cost", "bio"))


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_an_export_that_was_saved_again_publishes_the_same(cli, save_again, suffix):
    again = save_again(EXPORT, suffix)
    assert cli("review", "publish", again).out == cli("review", "publish", EXPORT).out
