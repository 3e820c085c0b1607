"""Describing a Shopify or WooCommerce export, and giving it back for the shop to import."""

import csv
import gzip
import io
import json
import re
from pathlib import Path

import pytest

from tests.library.endpoint import local_endpoint

# In each, a mug has two variants and a lamp has one. BOOKKEEPING finds every cell that is private.
SHOPIFY = """\
Handle,Title,Body (HTML),Vendor,Type,Tags,Published,Option1 Name,Option1 Value,Variant SKU,\
Variant Inventory Qty,Variant Price,Variant Compare At Price,Cost per item,Image Src
zz-tarn,Tarn Mug,<p>zz old</p>,Holt,Mug,zz-tag,TRUE,Colour,Green,zz-1,7731,14.00,7799,7.73,zz.jpg
zz-tarn,,,,,,,,White,zz-2,7732,16.50,,7.73,
zz-tarn,,,,,,,,,,,,,,zz-2.jpg
zz-orb,Orb Lamp,zz old,Lumo,Lamp,,TRUE,Title,Default Title,zz-3,7733,45.00,,7.74,
"""
NEW_SHOPIFY = """\
Title,URL handle,Description,Vendor,Type,Status,SKU,Barcode,Option1 name,Option1 value,Price,\
Compare-at price,Cost per item,Inventory quantity,SEO description
Tarn Mug,zz-tarn,zz old,Holt,Mug,active,zz-1,'007731,Colour,Green,14.00,7799,7.73,7731,zz seo
,zz-tarn,,,,,zz-2,,,White,16.50,,7.73,7732,
Orb Lamp,zz-orb,zz old,Lumo,Lamp,active,zz-3,,Title,Default Title,45.00,,7.74,7733,
"""
WOOCOMMERCE = """\
ID,Type,SKU,Name,Published,Short description,Description,Stock,Weight (kg),Regular price,\
Categories,Parent,Purchase note,Attribute 1 name,Attribute 1 value(s)
7701,variable,zz-1,Tarn Mug,1,zz short,zz old,,0.3,,Kitchen > Mugs,,zz note,Colour,"Green, White"
7702,variation,zz-2,Tarn Mug - Green,1,,zz green,7731,,14.00,,zz-1,,Colour,Green
7703,variation,zz-3,Tarn Mug - White,1,,,7732,,16.50,,id:7701,,Colour,White
7704,simple,zz-4,Orb Lamp,1,,zz old,7733,2,45.00,Lamps,,,,
"""
BOOKKEEPING = re.compile(
    r"zz|7[.,]?7\d|default title|publish|active|simple|variable|variation|handle|sku|stock|"
    r"inventory|per.item|compare",
    re.IGNORECASE,
)
CHECKED = "--faithful", "--verifier", "matching"
EXPORTS = {"shopify": SHOPIFY, "new-shopify": NEW_SHOPIFY, "woocommerce": WOOCOMMERCE}
each_export = pytest.mark.parametrize("export", EXPORTS.values(), ids=EXPORTS)


def rows_of(table):
    return list(csv.DictReader(io.StringIO(table, newline="")))


def body(row):
    return row.get("Body (HTML)", row.get("Description"))


def without_texts(rows):
    """Each row's headings and cells in order, with the description emptied in a product's row."""
    return [
        [
            (heading, "" if is_product and heading in ("Body (HTML)", "Description") else cell)
            for heading, cell in row.items()
        ]
        for row in rows
        for is_product in [row.get("Title") or row.get("Type") in ("simple", "variable")]
    ]


@pytest.fixture
def run(cli, tmp_path, monkeypatch):
    """Describe an export. CSV output gives `rows`, and `output="text"` gives `texts`."""
    monkeypatch.chdir(tmp_path)

    def generate(export, *flags, wording=None, output="csv", fails=None):
        Path("export.csv").write_text(export, "utf-8", newline="")
        if wording:
            Path("w.toml").write_text(wording, "utf-8")
            flags = *flags, "--wording", "w.toml"
        result = cli(
            "generate", "--input", "export.csv", "--output-format", output, *flags, fails=fails
        )
        result.rows, result.texts = rows_of(result.out), result.out.splitlines()
        return result

    return generate


@each_export
def test_a_product_has_one_text_with_its_options_and_prices_and_no_bookkeeping(run, export):
    result = run(export, *CHECKED, output="text")
    mug, lamp = result.texts
    assert all(words in mug for words in ("Tarn Mug", "Green and White", "14.00 to 16.50"))
    assert all(words in lamp for words in ("Orb Lamp", "45"))
    assert not BOOKKEEPING.search(result.out)
    assert not re.search("[$€£]", result.out)
    assert "2 of 2 texts are checked" in result.err


@each_export
@pytest.mark.parametrize("flags", [(), CHECKED, ("--ignore-fields", "Type")])
def test_csv_output_is_the_export_with_only_its_products_descriptions_changed(run, export, flags):
    rows = run(export, *flags).rows
    assert without_texts(rows) == without_texts(rows_of(export))
    assert re.fullmatch("<p>[^<]*Tarn Mug[^<]*</p>", body(rows[0]))
    assert re.fullmatch("<p>[^<]*Orb Lamp[^<]*</p>", body(rows[-1]))


@pytest.mark.parametrize(
    "cell",
    [
        *("  padded ", "007", "N/A", "-3", '"one, ""two""\nthree"', "e\u0301\xa0中"),
        "- hand wash",
        "+5 cm",
    ],
)
def test_an_awkward_cell_comes_back_as_it_was(run, cell):
    export = SHOPIFY.replace("zz-tag", cell)
    assert run(export).rows[0]["Tags"] == rows_of(export)[0]["Tags"]


def test_an_export_without_a_description_gains_that_column(run):
    export = "Handle,Title,Variant Price\norb,Orb Lamp,45\n"
    (row,) = run(export).rows
    assert list(row) == ["Handle", "Title", "Variant Price", "Body (HTML)"]
    assert "45" in body(row)


@pytest.mark.parametrize(
    "order",
    [(1, 4, 2, 3), (2, 1, 3, 4), (3, 2, 1, 4)],
)
def test_a_variation_joins_its_product_wherever_it_stands(run, order):
    lines = WOOCOMMERCE.splitlines(keepends=True)
    rows = run("".join(lines[i] for i in (0, *order))).rows
    texts = {row["ID"]: body(row) for row in rows}
    assert (len(rows), texts["7702"], texts["7703"]) == (4, "zz green", "")
    assert "14.00 to 16.50" in texts["7701"]


def test_a_shopify_product_of_any_type_gets_its_text(run):
    assert "Tarn Mug" in body(run(SHOPIFY.replace(",Mug,", ",Mug variation,")).rows[0])


def test_an_option_named_title_is_stated_unless_it_is_the_default(run):
    export = SHOPIFY.replace("Colour,Green", "Title,Green")
    assert "Green and White" in run(export, output="text").texts[0]


def test_a_colour_is_not_listed_as_a_size(run):
    export = (
        "Handle,Title,Vendor,Type,Option1 Name,Option1 Value,Option2 Name,Option2 Value,"
        "Variant Price\nhaze,Haze,Holt,Jackets,Size,Large,Color,True Penny,132\n"
    )
    assert "size Large and True Penny" not in run(export, output="text").out


@each_export
def test_no_bookkeeping_is_sent_to_an_endpoint(run, cli, export):
    with local_endpoint('text = "A mug."') as server:
        run(export, "--endpoint", server.url)
        cli("wording", "--input", "export.csv", "--endpoint", server.url, *CHECKED[1:])
    messages = [m for request in server.bodies for m in request["messages"] if m["role"] == "user"]
    assert sum("16.50" in message["content"] for message in messages) >= 2
    assert not BOOKKEEPING.search(json.dumps(messages))


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("{{ title }} is by {{ vendor }}.", "<p>Tarn &lt;3 is by Holt &amp; Sons.</p>"),
        ("<b>{{ title }}</b> is by {{ vendor }}.", "<b>Tarn &lt;3</b> is by Holt &amp; Sons."),
        (r"{{ title }}\n\n{{ type }}\nR & D", "<p>Tarn &lt;3</p><p>Mug<br>R &amp; D</p>"),
    ],
)
def test_a_text_is_html_and_is_escaped_once(run, template, expected):
    export = SHOPIFY.replace("Tarn Mug", "Tarn <3").replace("Holt", "Holt & Sons")
    assert body(run(export, wording=f'text = "{template}"').rows[0]) == expected


@each_export
def test_a_text_that_needs_review_stays_out_and_its_product_is_named(run, export):
    name = "Name" if export is WOOCOMMERCE else "Title"
    result = run(export, *CHECKED, "--require-fields", name, "--ban-words", "Orb")
    assert result.rows[-1] == rows_of(export)[-1]
    assert "Tarn Mug" in body(result.rows[0])
    assert re.search(r"(zz-orb|7704)\) needs review", result.err)


def test_only_checked_leaves_out_every_row_of_the_other_products(run):
    flags = "--require-fields", "Title", "--ban-words", "Tarn", "--only-checked"
    assert [row["Handle"] for row in run(SHOPIFY, *CHECKED, *flags).rows] == ["zz-orb"]


@pytest.mark.parametrize(
    ("flags", "wording"),
    [((), 'text = "{{ title }} is {{ variant_sku }}."'), (("--require-fields", "Variant SKU"), "")],
)
def test_bookkeeping_is_stated_only_where_it_is_named(run, flags, wording):
    _, lamp = run(SHOPIFY, *flags, wording=wording, output="text").texts
    assert "zz-3" in lamp
    assert not re.search("zz-orb|773|7.74", lamp)


def test_explaining_a_column_gives_its_currency_and_reveals_nothing(run):
    wording = "[columns]\nvariant_price.currency = 'GBP'\ncost_per_item.currency = 'GBP'"
    result = run(SHOPIFY, wording=wording, output="text")
    assert "£14.00 to £16.50" in result.out
    assert not BOOKKEEPING.search(result.out)


def test_a_private_column_is_copied_but_not_stated(run):
    lamp = run(SHOPIFY, wording="[columns]\nVendor.private = true").rows[-1]
    assert (lamp["Vendor"], "Lumo" in body(lamp)) == ("Lumo", False)


def taught(run, mug="", lamp=""):
    Path("ours.csv").write_text(
        SHOPIFY.replace("<p>zz old</p>", mug).replace("zz old", lamp), "utf-8"
    )
    return run(SHOPIFY, "--examples", "ours.csv", output="text").texts


def test_an_example_gives_the_currency_and_teaches_no_bookkeeping(run):
    mug, lamp = taught(run, lamp="The Orb Lamp is made by Lumo and costs £45. We have 7733 left.")
    assert lamp == "The Orb Lamp is made by Lumo and costs £45."
    assert "£16.50" in mug
    assert not BOOKKEEPING.search(mug)


@pytest.mark.parametrize(
    "examples",
    [
        {"lamp": "The Orb Lamp by Lumo costs £45."},
        {"mug": "The Tarn Mug by Holt costs £14 to £16.50."},
    ],
)
def test_a_template_from_examples_gives_a_range_of_prices(run, examples):
    mug, lamp = taught(run, **examples)
    assert re.search(r"£14(\.00)? to £16\.50", mug)
    assert "£45" in lamp


def test_grouping_by_the_handle_is_the_default(run):
    assert run(SHOPIFY, "--group-by", "Handle").out == run(SHOPIFY).out


def test_grouping_by_nothing_keeps_the_variants_apart(run):
    green, white, *_ = run(SHOPIFY, "--group-by", "", output="text").texts
    assert ("14" in green, "16.5" in green, "White" in green) == (True, False, False)
    assert ("14" in white, "16.5" in white) == (False, True)


def test_a_products_description_is_never_that_of_one_variant(run):
    text = body(run(SHOPIFY, "--group-by", "").rows[0])
    assert ("Green" in text, "14.00" in text) == ("White" in text, "16.50" in text)


def test_shards_part_the_products_and_keep_their_rows_together(run):
    shards = [run(SHOPIFY, "--num-shards", 2, "--shard-id", i).rows for i in (0, 1)]
    assert [*shards[0], *shards[1]] == run(SHOPIFY).rows


@pytest.mark.parametrize("flags", [(), ("--group-by", "Handle")])
def test_the_shared_export(run, corpora, flags):
    if not (path := corpora.parent / "cases/writing/shop-export.csv").exists():
        pytest.skip("the shared cases are absent")
    export = path.read_text("utf-8")
    rows = run(export, *CHECKED, *flags).rows
    assert without_texts(rows) == without_texts(rows_of(export))
    mug, _, lamp = map(body, rows)
    assert ("14.00 to 16.00" in mug, "45.00" in lamp) == (True, True)
    assert not re.search(r"fenn|orb|\b(12|4|7|3\.17|11\.93)\b|publish|handle", mug + lamp)


def test_a_real_export_comes_back_whole_with_each_products_prices(run, corpora):
    if not (path := corpora / "tables/shopify-snowdevil.csv.gz").exists():
        pytest.skip("the real export is absent")
    export = gzip.decompress(path.read_bytes()).decode()
    rows = run(export, *CHECKED).rows
    assert without_texts(rows) == without_texts(rows_of(export))
    for product in (row for row in rows if row["Title"]):
        own = (row["Variant Price"] for row in rows if row["Handle"] == product["Handle"])
        prices = sorted(map(float, filter(None, own)))
        assert all(f"{price:,.2f}" in body(product) for price in (prices[0], prices[-1]))
        assert not re.search(f"{product['Handle']}|shopify|deny|manual|http", body(product))
