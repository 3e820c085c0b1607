import csv
import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"
SMALL = "--encoder-embed-dim 48 --lr 0.01 --max-update 300 --total-num-update 300"
SMALL += " --save-interval 9 --validate-interval 9 --verifier matching"


def test_the_tutorials_commands_run_at_a_small_size(tmp_path):
    page = (DOCS / "tutorial.md").read_text(encoding="utf-8")
    script = "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL)).replace(" 3000 ", " 600 ")
    script = re.sub(r"(?m)^cdec-train .*", rf"\g<0> {SMALL}", script)
    examples = re.search(r"```csv\n(.*?)```", page, re.DOTALL)[1]
    (tmp_path / "ours.csv").write_text(examples, encoding="utf-8")
    (tmp_path / "example.py").write_text(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1])
    (tmp_path / "docs").symlink_to(DOCS)
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    command = ["sh", "-ec", script + "python example.py"]
    result = subprocess.run(
        command, cwd=tmp_path, env=os.environ | path, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    assert result.stdout.splitlines()[-1].startswith("The Halo 12 is")

    with (tmp_path / "worded.csv").open(encoding="utf-8", newline="") as lines:
        worded = list(csv.DictReader(lines))
    assert all(f"> {row['text']}\n" in page for row in worded[:2])
    assert [row["status"] for row in worded] == ["checked"] * 20

    with (tmp_path / "descriptions.csv").open(encoding="utf-8", newline="") as lines:
        rows = list(csv.DictReader(lines))
    assert [row["id"] for row in rows] == [str(10_001 + i) for i in range(20)]
    for column in ("name", "brand", "price"):
        assert sum(row[column] in row["text"] for row in rows) >= 17, column
    made = runpy.run_path(str(DOCS / "make_products.py"))
    assert not [
        row for row in rows for claim in made["PRAISE"] + made["SLOGANS"] if claim in row["text"]
    ]
    assert sum(row["status"] == "checked" and ". " in row["text"] for row in rows) >= 17


def test_the_readmes_example_gives_the_readmes_text(cli, tmp_path):
    page = (DOCS.parent / "README.md").read_text(encoding="utf-8")
    lines = re.search(r"(?m)^\| `species`.*\n.*\n.*\n.*", page)[0].splitlines()
    header, _, ours, new = (re.sub(r"`|\*.*:\* ", "", line[2:-2]).split(" | ") for line in lines)
    for name, rows in {"ours": [header, ours], "new": [header[:-1], new[:-1]]}.items():
        with (tmp_path / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)
    result = cli("generate", "--input", tmp_path / "new.csv", "--examples", tmp_path / "ours.csv")
    assert result.out == f"{new[-1]}\n"
    assert "“handsome”" in result.err
