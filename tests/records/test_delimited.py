import gzip
import unicodedata

import pytest

from cdec.records import ReadOptions, limits, read_records

from .samples import as_csv, tables

ROWS = [
    ["id", "Product Name", "price", "description"],
    ["00123", "Café Öztürk", "1,200.50", 'A "quiet" one; £20-25.'],
    ["00124", "McDonald", "3,5", "Two\nlines."],
    ["00125", "", "7", ""],
]
CLEAN = as_csv(ROWS)
EXPECTED = [
    ("00123", {"product_name": "Café Öztürk", "price": "1,200.50"}, ('A "quiet" one; £20-25.',)),
    ("00124", {"product_name": "McDonald", "price": "3,5"}, ("Two\nlines.",)),
    ("00125", {"price": "7"}, ()),
]
SAVED_AS = {
    "clean": CLEAN,
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "gzip": gzip.compress(CLEAN.encode("utf-16")),
    "decomposed": unicodedata.normalize("NFD", CLEAN),
    "semicolons": as_csv(ROWS, delimiter=";"),
    "tabs": as_csv(ROWS, delimiter="\t"),
    "sep line": "sep=|\n" + as_csv(ROWS, delimiter="|"),
    "title": "Spring range\n\n" + CLEAN,
    "title that is a usual heading": "Summary\n" + CLEAN,
    "padded title": "Spring range,,,\n,,,\n" + CLEAN,
    "title with a comma": "Products, spring\n" + CLEAN,
    "title with a comma, semicolons": "Products, spring\n" + as_csv(ROWS, delimiter=";"),
    "group names": "Details,,Values,\n" + CLEAN,
    "comments": "# Exported: 2024-11-14\n# Source: shop\n" + CLEAN,
    "blank rows": as_csv([[], *ROWS[:2], [], [""] * 4, *ROWS[2:], []]),
    "header case": as_csv([[" ID", "PRODUCT  NAME ", "Price", "Description"], *ROWS[1:]]),
    "column order": as_csv(row[::-1] for row in ROWS),
    "trailing delimiter": as_csv([*row, ""] for row in ROWS),
    "pandas index": as_csv([n - 1 if n else "", *row] for n, row in enumerate(ROWS)),
    "joined files": as_csv([*ROWS[:2], ROWS[0], *ROWS[2:]]),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_every_saved_form_gives_the_clean_result(read, form):
    records = read("a.csv", SAVED_AS[form])
    assert [(r.id, dict(r.fields), r.references) for r in records] == EXPECTED


def test_columns_are_kept_as_written(read):
    assert [r.columns for r in read("a.csv", CLEAN)] == [
        tuple(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]
    ]


def test_equal_rows_are_not_merged(read):
    assert [r.id for r in read("a.csv", "name,text\nA,x\nA,x\nA,y\n")] == [0, 1, 2]


def test_a_row_without_fields_is_a_record(read):
    assert tables(read("a.csv", "id,name\n1,A\n2,\n3,B\n")) == [{"name": "A"}, {}, {"name": "B"}]
    assert tables(read("a.csv", 'name\nA\n""\n\nB\n')) == [{"name": "A"}, {}, {"name": "B"}]


@pytest.mark.parametrize("top", ['Report\n""\n', "# Exported: today\n# Source: shop\n", "```csv\n"])
def test_a_title_above_one_column(read, top):
    assert tables(read("a.csv", top + "name\nA\nB\n")) == [{"name": "A"}, {"name": "B"}]


def test_a_quote_in_tsv_is_a_character(read):
    assert read("a.tsv", 'name\tn\n"Weird Al" Y\t1\n')[0].fields[0] == ("name", '"Weird Al" Y')


@pytest.mark.parametrize(
    ("content", "count", "warning"),
    [
        ("name,kg\nA,1\nB,2\nTotal,3\n", 2, "line 4: sums up the rows above"),
        ("name;eur\nA;1.000,5\nSubtotal;1.000,5\nB;2\nSum:;2\nTotal;1.002,50\n", 2, "line 6: sums"),
        ("name,year,staff\nShell,2020,87\nTotal,2020,105\n", 2, "line 3: is no sum"),
        ("name,weight\n,kg\nA,1\nB,2\n", 2, "line 2: holds units"),
        ("name,weight,n\n-,kg,-\nA,1,3\nB,2,4\n", 2, "line 2: holds units"),
        ("name,weight\n", 0, "has no records"),
        ("name,kg\nA,1\n,\nB,2\n", 2, "line 3: blank rows"),
        ("Ada,1815\nBob,1900\n", 1, "line 1: taken as the header"),
    ],
)
def test_a_doubtful_reading_is_reported(read, caplog, content, count, warning):
    assert len(read("a.csv", content)) == count
    assert warning in caplog.text


@pytest.mark.parametrize("first", [",N/A", "Orb,ask", ",about 5 kg"])
def test_a_first_record_with_no_number_is_not_taken_for_units(read, first):
    assert len(read("a.csv", f"name,weight\n{first}\nA,1\nB,2\n")) == 3


def test_a_code_fence_and_the_padding_of_a_fixed_width_export(read):
    assert tables(read("a.csv", "```csv\nname,n\nA\0\0,1\0\n```\n")) == [{"name": "A", "n": "1"}]


def test_a_clean_file_gives_no_warning(read, caplog):
    read("a.csv", CLEAN + "\n\n")
    assert not caplog.text


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("name,n\nA,1\nB\n", "line 3: the row has 1 of the header's 2 cells"),
        ('name,n\n"A\nB",1\nC,2,3\n', "line 4: the row has 3 cells"),
        ("item,n\nA,1\nB,2\nC,x,y\nD,3\n", "line 4: the row has 3 cells"),
        ("name\nSmith, John\nDoe, Jane\n", "line 2: the row has 2 cells"),
        ('name,n\nA,"1\nB,2\n', "line 2: a quote is unclosed"),
        ("name,,n\nA,x,1\n", "line 2: column 2 holds 'x' but has no heading"),
        ("Birth Date,birth_date\n1,2\n", "name the same field"),
        (b"name,city\nA,\x81\x8d\x90x\n", "--encoding"),
        ("name,n\nÉéé,1\n".encode() + b"\xff,2\n", "line 3"),
        (b"name,n\nA\0B,1\n", "binary"),
        (gzip.compress(CLEAN.encode())[:-12], "cut short"),
        (b"\xd0\xcf\x11\xe0 old workbook", ".xls"),
        pytest.param("a,b\n1," + "x" * (limits.MAX_VALUE + 1), "longer than", id="long value"),
        pytest.param("a,b\n1," + "x" * (2 * limits.MAX_VALUE), "longer than", id="longer value"),
        pytest.param(
            ",".join(f"c{n}" for n in range(limits.MAX_FIELDS + 1)), "more than", id="many fields"
        ),
    ],
)
def test_a_fault_is_named(refusal, content, cause):
    assert cause in refusal("a.csv", content)


def test_invalid_rows_are_skipped_and_counted(write, caplog):
    path = write("a.csv", 'name,n\nA,"1\nB,2\nC\nD,4\n')
    stream = read_records(path, ReadOptions(skip_invalid=True))
    assert [(r.id, r.fields[0][1]) for r in stream] == [(1, "B"), (3, "D")]
    assert stream.skipped == 2
    assert "skipped 2 of 4" in caplog.text


def test_a_stated_encoding_and_delimiter(read, refusal):
    content = "name:city\nA:Москва\n".encode("cp1251")
    records = read("a.csv", content, encoding="cp1251", delimiter=":")
    assert tables(records) == [{"name": "A", "city": "Москва"}]
    assert "not an encoding" in refusal("a.csv", CLEAN, encoding="klingon")
    assert "one character" in refusal("a.csv", CLEAN, delimiter="::")
