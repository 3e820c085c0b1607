import json

import pytest

from cdec.errors import CdecError
from cdec.metrics.hypotheses import read_outputs, read_system
from cdec.records import Record, read_records

TEXTS = ['Orb is "red", they say.', "Arc glows."]
RECORDS = [Record(name, (("name", name),)) for name in ("orb", "arc")]
LINES = [{"id": "arc", "text": TEXTS[1]}, {"id": "orb", "text": TEXTS[0]}]


def texts(path, content):
    path.write_text(content, encoding="utf-8")
    return read_system(str(path), RECORDS, "the input").texts


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("data", [TEXTS, LINES, {"results": LINES}])
def test_a_json_list(tmp_path, data, indent):
    assert texts(tmp_path / "a", "\n" + json.dumps(data, indent=indent)) == TEXTS


def test_objects_one_after_another_keep_their_numbers(tmp_path, caplog):
    line = {"text": "Orb.", "tokens": [{"confidence": 0.5}, {"confidence": 1}]}
    (tmp_path / "a").write_text(json.dumps(line, indent=1))
    assert read_outputs(tmp_path / "a", RECORDS[:1], "the input") == [line]
    assert not caplog.text


@pytest.mark.parametrize("first", ["[Orb] glows.", "{Orb} glows.", '["Orb"] is its name.', ""])
def test_plain_text_may_start_with_a_bracket_or_be_named_like_a_table(tmp_path, first):
    assert texts(tmp_path / "a.csv", f"{first}\nArc, a lamp.\n") == [first, "Arc, a lamp."]


def test_json_that_is_cut_short_is_not_taken_for_text(tmp_path):
    with pytest.raises(CdecError, match="line 2: not valid JSON"):
        texts(tmp_path / "a", '{"text": "Orb."}\n{"text": "Ar')


@pytest.mark.parametrize("name", ["out.csv", "out.tsv", "out.xlsx", "out.json"])
def test_whatever_cdec_generate_wrote(cli, tmp_path, name):
    rows, wording = tmp_path / "in.csv", tmp_path / "w.toml"
    rows.write_text('name,colour,text\nOrb,"red, matt",Old.\nArc,blue,Older.\n')
    wording.write_text('[fields]\ncolour = "It is {value}."')
    cli("generate", "--input", rows, "--wording", wording, "--output", tmp_path / name)
    system = read_system(str(tmp_path / name), list(read_records(rows)), "in.csv")
    assert system.texts == ["Orb is red, matt.", "Arc is blue."]
