import csv
import json
from pathlib import Path

import pytest

from cdec_cli import rate

RECORDS = 40
WRITE = ["write", "--input", "people.csv", "--hyp", "loose.txt", "--hyp", "strict.txt"]


@pytest.fixture(autouse=True)
def systems(tmp_path, monkeypatch):
    """The two systems agree on every fourth record. Elsewhere the loose one invents."""
    monkeypatch.chdir(tmp_path)
    names = [f"Zoë{i}" for i in range(RECORDS)]
    write_lines("people.csv", ["name,job,text", *(f"{n},cook,{n} is a cook." for n in names)])
    write_lines("strict.txt", [f"{name} cooks." for name in names])
    loose = [f"{n} cooks{' famously' if i % 4 else ''} ." for i, n in enumerate(names)]
    write_lines("loose.txt", loose)


def write_lines(name, lines):
    Path(name).write_text("\n".join(lines) + "\n", encoding="utf-8")


def study(*flags, folder="study"):
    assert rate.main([*WRITE, "--destdir", folder, *flags]) == 0
    with Path(folder, "sheet.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def answered(rows):
    invented = {"faithful": "No", "coverage": "1", "fluency": "Mostly Fluent"}
    sound = {"faithful": " yes", "coverage": "2", "fluency": "fluent"}
    return [row | (invented if "famously" in row["text"] else sound) for row in rows]


def save(name, rows, encoding="utf-8", delimiter=","):
    with Path(name).open("w", encoding=encoding, newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)
    return name


def read(capsys, *sheets):
    capsys.readouterr()
    assert rate.main(["read", "--key", "study/key.json", "--json", *sheets]) == 0
    out, err = capsys.readouterr()
    return json.loads(out), err


def refusal(capsys, *argv):
    capsys.readouterr()
    assert rate.main(argv) == 2
    [line] = capsys.readouterr().err.splitlines()
    return line


def test_the_sheet_is_blind_and_shuffled():
    rows = study()
    assert len(rows) == 70  # a text that both systems wrote is rated once
    sheet = Path("study/sheet.csv").read_text(encoding="utf-8")
    assert not any(clue in sheet for clue in ("loose", "strict", " ."))
    first = {row["record"]: row["text"] for row in reversed(rows)}
    assert 8 <= sum("famously" in text for text in first.values()) <= 22
    numbers = [int(row["text"].split()[0][3:]) for row in rows]
    assert numbers != sorted(numbers)
    assert rows[0]["record"] == f"name: Zoë{numbers[0]}\njob: cook"
    assert rows[0]["reference"] == f"Zoë{numbers[0]} is a cook."


def test_the_seed_decides_the_sample():
    a, b, c = (
        study("--sample", "5", "--seed", seed, folder=f"s{i}") for i, seed in enumerate("112")
    )
    assert a == b
    assert len({row["record"] for row in a}) == 5
    assert {row["record"] for row in a} != {row["record"] for row in c}


def test_a_text_cannot_become_a_formula():
    write_lines("loose.txt", ["=1+1"] * RECORDS)
    assert {row["text"] for row in study() if "cooks" not in row["text"]} == {"'=1+1"}


def test_overwriting_is_asked_for_and_spares_filled_sheets(capsys):
    save("study/mine.csv", answered(study()))
    assert "--overwrite" in refusal(capsys, *WRITE, "--destdir", "study")
    study("--overwrite")
    assert read(capsys, "study/mine.csv")[0]["records"] == RECORDS


def test_answers_go_back_to_their_systems(capsys):
    rows = sorted(answered(study()), key=lambda row: row["text"])
    result, err = read(capsys, save("a.csv", rows))
    loose, strict = result["systems"]
    measures = ("name", "faithful", "coverage", "fluent", "mostly_fluent", "publishable")
    assert [loose[name] for name in measures] == ["loose.txt", 25, 1.25, 25, 100, 25]
    assert [strict[name] for name in measures] == ["strict.txt", 100, 2, 100, 100, 100]
    assert strict["ready"] == 100
    assert loose["ready"] <= 25
    assert loose["interval"]["faithful"] == pytest.approx([12.5, 40], abs=2.5)
    assert strict["p"]["faithful"] < 0.001
    assert strict["p"]["mostly_fluent"] == 1
    assert (result["agreement"], err) == (None, "")


def test_raters_are_averaged_and_compared(capsys):
    rows = answered(study())
    sheets = save("a.csv", rows), save("b.csv", [row | {"fluency": "not"} for row in rows])
    result, _ = read(capsys, *sheets)
    assert [result["systems"][1][name] for name in ("faithful", "publishable")] == [100, 50]
    assert result["agreement"]["faithful"] == {"same": 100, "alpha": 1}
    assert result["agreement"]["fluency"]["same"] == 0
    assert rate.main(["read", "--key", "study", *sheets]) == 0
    table = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert table[2] == "strict.txt 100.0 ±0.0 2.00 ±0.00 50.0 ±0.0 50.0 ±0.0 50.0 ±0.0 50.0 ±0.0"
    assert "faithful 100.0 1.00" in table


def test_a_record_counts_only_when_all_its_texts_are_rated(capsys):
    rows = study()
    skipped = next(i for i, row in enumerate(rows) if "famously" in row["text"])
    filled = [*answered(rows[:skipped]), rows[skipped], *answered(rows[skipped + 1 :])]
    result, err = read(capsys, save("a.csv", filled))
    assert result["records"] == RECORDS - 1
    assert "1 of 40 records are not fully rated" in err


@pytest.mark.parametrize(("encoding", "delimiter"), [("utf-8-sig", ";"), ("utf-16", "\t")])
def test_a_sheet_as_a_spreadsheet_saves_it(capsys, encoding, delimiter):
    result, _ = read(capsys, save("a.csv", answered(study()), encoding, delimiter))
    assert result["systems"][0]["faithful"] == 25


@pytest.mark.parametrize(
    "typed", [("Yes.", "2E+00", "Mostly."), ("ｙｅｓ", "２,0", "ｍｏｓｔｌｙ")]
)
def test_answers_as_phones_and_other_keyboards_type_them(capsys, typed):
    answers = dict(zip(("faithful", "coverage", "fluency"), typed, strict=True))
    rows = [row | answers for row in study()]
    system = read(capsys, save("a.csv", rows))[0]["systems"][0]
    measures = "faithful", "coverage", "fluent", "mostly_fluent"
    assert [system[name] for name in measures] == [100, 2, 0, 100]
    sheet = save("a.csv", [row | {"coverage": "1.5"} for row in rows])
    assert "write a whole number" in refusal(capsys, "read", "--key", "study", sheet)


def test_a_sheet_in_a_code_page(capsys):
    sheet = save("a.csv", answered(study()), "cp1252", ";")
    assert read(capsys, sheet, "--encoding", "cp1252")[0]["systems"][0]["faithful"] == 25


def test_a_workbook(capsys):
    book = pytest.importorskip("openpyxl").Workbook()
    rows = [row | {"coverage": int(row["coverage"])} for row in answered(study())]
    for cells in (rows[0].keys(), *(row.values() for row in rows)):
        book.active.append(list(cells))
    book.save("a.xlsx")
    assert read(capsys, "a.xlsx")[0]["systems"][0]["coverage"] == 1.25


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"faithful": "maybe"}, "faithful is 'maybe'; write yes or no"),
        ({"coverage": "3"}, "coverage is '3'; write a whole number from 0 to 2"),
        ({"coverage": "1.5"}, "coverage is '1.5'"),
        ({"fluency": ""}, "fluency is blank; write fluent, mostly or not"),
        ({"item": "t0"}, "not in the key"),
    ],
)
def test_a_bad_answer_names_its_row(capsys, change, message):
    rows = answered(study())
    rows[3] |= change
    line = refusal(capsys, "read", "--key", "study", save("a.csv", rows))
    assert "a.csv, row 5" in line
    assert message in line


def test_sheets_that_cannot_be_counted(capsys):
    rows = answered(study())
    half = [row for row in rows if "famously" in row["text"]]
    for sheets, message in [
        (["study/sheet.csv"], "no row is rated"),
        (["people.csv"], "has no column 'item'"),
        ([save("a.csv", rows), "./a.csv"], "given twice"),
        ([save("b.csv", rows + rows)], "rated twice"),
        ([save("c.csv", half)], "no record has all its texts rated"),
    ]:
        assert message in refusal(capsys, "read", "--key", "study", *sheets)


@pytest.mark.parametrize(
    "key",
    ["", "[]", '{"version": 1}',
     '{"version": 1, "systems": ["a"], "records": [{"id": 0, "fields": 1, "items": []}]}'],
)  # fmt: skip
def test_a_damaged_key(capsys, key):
    Path("key.json").write_text(key)
    assert "key.json: is not the key" in refusal(capsys, "read", "--key", "key.json", "people.csv")


def test_a_key_whose_values_have_the_wrong_types(capsys):
    record = {"id": 0, "fields": 1.5, "items": "t"}
    Path("key.json").write_text(json.dumps({"version": 1, "systems": "a", "records": [record]}))
    assert "key.json: is not the key" in refusal(capsys, "read", "--key", "key.json", "people.csv")
