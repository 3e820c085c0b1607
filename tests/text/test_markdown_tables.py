from cdec.text.document import Document
from cdec.text.markdown_tables import column_headings


def headed(text):
    document = Document.from_text(text)
    return {document.words[i]: heading for i, heading in column_headings(document).items()}


def test_each_cell_knows_its_column():
    table = "| Name | **Net weight** | Price |\n|---|--:|---|\n| Orb | 2 kg | 40 |\n| Arc | | 9 |"
    assert headed(table) == {
        "Orb": "Name", "2": "Net weight", "40": "Price", "Arc": "Name", "9": "Price"
    }  # fmt: skip


def test_a_table_of_labels_and_values_has_no_need():
    assert headed("| Field | Value |\n|---|---|\n| Price | 40 |\n") == {}
