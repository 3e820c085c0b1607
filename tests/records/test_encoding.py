import io

import pytest

from cdec.errors import CdecError
from cdec.records import read_records
from cdec.records.input_file import read_lines

from .samples import tables

CODE_PAGES = {
    "cp1252": "Málaga",
    "cp850": "Köln",
    "cp1250": "Łódź",
    "cp1254": "Muğla",
    "cp1251": "Москва",
    "shift_jis": "東京",
}


@pytest.mark.parametrize("city", ["∞", "★★★ ±½", "😀 → ─── ✓", "Łódź 東京", "a\ufffdb"])
def test_utf_8_needs_no_flag(read, city):
    assert tables(read("a.csv", f"name,city\nA,{city}")) == [{"name": "A", "city": city}]


@pytest.mark.parametrize("stated", [None, "cp1252"])
@pytest.mark.parametrize("name", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_a_byte_order_mark_decides(read, name, stated):
    content = "\ufeffname,city\r\nA,Łódź\r\n".encode(name)
    assert tables(read("a.csv", content, encoding=stated)) == [{"name": "A", "city": "Łódź"}]


@pytest.mark.parametrize(("name", "city"), CODE_PAGES.items())
def test_a_code_page_is_refused_until_it_is_named(read, refusal, name, city):
    content = f"name,city\r\nA,Bath\r\nB,{city}\r\n".encode(name)
    for skip_invalid in (False, True):  # or every row with an accent would be lost
        message = refusal("a.csv", content, skip_invalid=skip_invalid)
        assert "line 3: 'B," in message
        assert "--encoding cp1252" in message
    assert tables(read("a.csv", content, encoding=name))[1]["city"] == city


def test_utf_16_with_no_mark_must_be_named(read, refusal):
    content = "name,city\nA,Łódź\n".encode("utf-16-be")
    assert "line 1: holds NUL bytes" in refusal("a.csv", content)
    assert "is not utf-16 text" in refusal("a.csv", content, encoding="utf-16")
    assert tables(read("a.csv", content, encoding="utf-16-be"))[0]["city"] == "Łódź"


def test_the_message_finds_a_bad_byte_far_into_a_file_and_a_line(refusal):
    lines = ["name,note", *["A,plain"] * 5000, f"B,{'long ' * 50}café au lait"]
    message = refusal("a.csv", "\n".join(lines).encode("cp1252"))
    assert "line 5002: '…g long long long caf� au lait' is not UTF-8" in message


def test_a_character_cut_short_at_the_end(refusal):
    assert "line 2: 'A,caf�'" in refusal("a.csv", "name,note\nA,café".encode()[:-1])
    assert "line 2" in refusal("a.csv", "name,note\nA,café".encode("utf-16")[:-1])


def test_an_xml_declaration_names_the_encoding(read, refusal):
    text = (
        '<?xml version="1.0" encoding="windows-1251"?>\n<benchmark><entry><modifiedtripleset>'
        "<mtriple>A | city | Москва</mtriple></modifiedtripleset></entry></benchmark>"
    )
    assert read("a.xml", text.encode("cp1251"))[0].triples == (("A", "city", "Москва"),)
    assert "is not klingon" in refusal("a.xml", text.replace("windows-1251", "klingon"))


def test_standard_input_stays_open(monkeypatch):
    stdin = io.TextIOWrapper(io.BytesIO(b"name,city\nA,Bath\n"))
    monkeypatch.setattr("sys.stdin", stdin)
    assert len(list(read_records("-"))) == 1
    assert not stdin.closed


@pytest.mark.parametrize("name", ["utf-8", "utf-8-sig", "utf-16"])
def test_lines_of_text(write, name):
    path = write("a.txt", "Café\r\n\r\nb\x0cc\rd\n".encode(name))
    assert read_lines(path) == ["Café", "", "b\x0cc", "d"]


def test_lines_of_text_in_a_code_page(write):
    with pytest.raises(CdecError, match=r"line 2: 'Caf�' is not UTF-8 text; save the file as UTF"):
        read_lines(write("a.txt", "Tea\nCafé\n".encode("cp1252")))
