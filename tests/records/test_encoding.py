import io

import pytest

from cdec.errors import CdecError
from cdec.records import encoding
from cdec.records.input_file import read_lines


def decoded(data):
    return "".join(encoding.decode(io.BufferedReader(io.BytesIO(data)), "input", None))


@pytest.mark.parametrize("text", ["∞\n", "™", "n,p\n★★★,±½\n", "a\n😀 → ─── ✓\n", "Łódź,東京\n"])
def test_utf_8_full_of_symbols_is_still_utf_8(text):
    assert decoded(text.encode()) == text


@pytest.mark.parametrize("text", ["n,p\nLamp,£5\n", "name,n\n®,12\n", "n,d\nLamp,It’s 20 °C\n"])
def test_a_short_file_in_windows_1252(text):
    assert decoded(text.encode("cp1252")) == text


@pytest.mark.parametrize("name", ["utf-8", "cp1252", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("padding", range(120, 132))
def test_the_first_accent_may_come_late_and_straddle_two_blocks(monkeypatch, name, padding):
    monkeypatch.setattr(encoding, "_BLOCK_SIZE", 64)
    text = ("plain, " * 20)[:padding] + "€é, and more\nCafé\n"
    assert decoded(text.encode(name)) == text


def test_only_a_block_is_read_ahead():
    stream = io.BufferedReader(io.BytesIO("Café\n".encode("cp1252") * 2_000_000))
    assert next(encoding.decode(stream, "input", None)).startswith("Café\n")
    assert stream.tell() < 2 * encoding._BLOCK_SIZE


def test_the_warning_shows_how_another_code_page_was_read(caplog):
    decoded("name,city\nA,Łódź\n".encode("cp1250"))
    assert "as in 'A,£ódŸ'; --encoding" in caplog.text


@pytest.mark.parametrize(("city", "name"), [("Москва", "cp1251"), ("東京都", "euc_jp")])
def test_another_script_is_refused_rather_than_garbled(city, name):
    with pytest.raises(CdecError, match=r"neither UTF-8 nor Windows-1252.*--encoding"):
        decoded(f"name,city\nA,{city}\n".encode(name))


def test_an_xml_declaration_names_the_encoding():
    text = '<?xml version="1.0" encoding="windows-1251"?>\n<a>Москва</a>\n'
    assert decoded(text.encode("cp1251")) == text


@pytest.mark.parametrize("name", ["utf-8-sig", "utf-16", "cp1252"])
def test_lines_of_text(write, name):
    path = write("a.txt", "Café\r\n\r\nb\x0cc\rd\n".encode(name))
    assert read_lines(path) == ["Café", "", "b\x0cc", "d"]


def test_a_broken_byte_in_lines_of_text(write):
    with pytest.raises(CdecError, match="line 2: has a broken character"):
        read_lines(write("a.txt", "Café\n".encode() + b"\xff\n"))
