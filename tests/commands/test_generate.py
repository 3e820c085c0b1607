import csv
import io
import json
import random
import shutil

import pandas
import pytest

import cdec
from cdec.experiments.synthetic import biography
from cdec.report.outputs import as_line
from tests.conftest import STORED, execute

MODEL, DATA = STORED / "model", STORED / "data"
TABLES = [biography(random.Random(seed))["table"] for seed in range(100, 124)]
AWKWARD = [
    {},
    {"name": "Ann\nLee\tJr"},
    {"name": "a|b c￨d", "occupation": "</s>"},
    {"name": "<unk>", "shoe_size": "9"},
    {"name": "Bo\u2028Cy", "birth_place": "far " * 600, "mood": "calm"},
]


@pytest.fixture(scope="module")
def model():
    return cdec.load(MODEL, device="cpu")


@pytest.fixture
def run(cli, tmp_path):
    def run(tables, *flags, **options):
        (tmp_path / "in.jsonl").write_text("".join(json.dumps(table) + "\n" for table in tables))
        return cli(
            "generate",
            "--path",
            MODEL,
            "--input",
            tmp_path / "in.jsonl",
            "--cpu",
            *flags,
            **options,
        )

    return run


def parsed(result):
    return [json.loads(line) for line in result.out.splitlines()]


def test_the_api_gives_what_the_command_gives(run, model):
    lines = parsed(run(TABLES, "--output-format", "jsonl", "--threshold", 0.5, "--nbest", 2))
    for records in (TABLES, pandas.DataFrame(TABLES)):
        assert list(map(as_line, model.generate(records, threshold=0.5, nbest=2))) == lines
    assert [line["id"] for line in lines] == list(range(len(TABLES)))


def test_an_output_is_the_same_alone_in_any_batch_and_in_any_position(model):
    tables = TABLES + AWKWARD
    alone = [model.generate([table])[0] for table in tables]
    for size in (3, 64):
        order = random.Random(size).sample(range(len(tables)), len(tables))
        for i, result in zip(
            order, model.generate([tables[i] for i in order], batch_size=size), strict=True
        ):
            assert result.text == alone[i].text
            assert [t.source for t in result.tokens] == [t.source for t in alone[i].tokens]
            assert result.score == pytest.approx(alone[i].score, abs=1e-5)


def test_unseen_words_are_copied_with_their_source(model):
    table = {"Name": "Ada McÖztürk", "Birth Date": "1815-12-10", "occupation": "painter"}
    [result] = model.generate([table])
    assert result.text.startswith("Ada McÖztürk (born 10 December 1815)")
    assert result.tokens[1].source == cdec.Source(field="name", index=1)
    assert result.tokens[3].source is None


def test_the_threshold_deletes_words_and_changes_nothing_else(model):
    [whole] = model.generate(TABLES[:1])
    cut = sorted(token.confidence for token in whole.tokens)[2]
    [result] = model.generate(TABLES[:1], threshold=cut)
    assert [t.deleted for t in result.tokens] == [t.confidence < cut for t in whole.tokens]
    kept = "".join(token.token for token in result.tokens if not token.deleted)
    assert result.text.replace(" ", "") == kept != whole.text.replace(" ", "")


def test_every_record_gets_one_line(run):
    result = run(AWKWARD)
    assert len(result.out.splitlines()) == len(AWKWARD)
    assert result.out.startswith("\nAnn Lee")
    unknown, cut, empty = result.err.splitlines()
    assert unknown.endswith("shoe_size, mood")
    assert "512" in cut
    assert "empty" in empty


@pytest.mark.parametrize("options", [{"threshold": None}, {"threshold": "0.1"}, {"beam": 2.0}])
def test_the_api_names_a_bad_argument(model, options):
    with pytest.raises(cdec.CdecError, match=next(iter(options))):
        model.generate(TABLES, **options)


def test_generation_is_lazy(model):
    def endless():
        while True:
            yield TABLES[0]

    assert next(model.stream(endless(), batch_size=1)).id == 0


def test_shards_make_up_the_whole(run):
    whole = run(TABLES).out.splitlines()
    for shard in range(3):
        assert (
            run(TABLES, "--num-shards", 3, "--shard-id", shard).out.splitlines() == whole[shard::3]
        )


def test_csv_keeps_the_columns_and_makes_no_formula(cli, tmp_path):
    (tmp_path / "in.csv").write_text('ID,Name,text,Note\n007,=cmd Lee,old,-5\n8,"Bo, Jr",,@x\n')
    flags = "--input", tmp_path / "in.csv", "--output-format", "csv"
    header, first, second = csv.reader(io.StringIO(cli("generate", "--path", MODEL, *flags).out))
    assert header == ["ID", "Name", "text", "Note", "generated_text"]
    assert (first[:4], second[:4]) == (
        ["007", "'=cmd Lee", "old", "-5"],
        ["8", "Bo, Jr", "", "'@x"],
    )
    assert not first[4].startswith("=")


def test_only_a_page_takes_several_models(run):
    second = "--path", STORED / "checkpoint.pt"
    text = run(TABLES[:1]).out.strip()
    one, two = (run(TABLES[:1], "--output-format", "html", *more).out for more in ((), second))
    assert two.count(text.split()[-1].strip(".")) > one.count(text.split()[-1].strip(".")) > 0
    assert "checkpoint.pt" in two
    run(TABLES, *second, fails="one --path")


def test_a_binarised_split_prints_fairseqs_lines_then_the_scores(cli):
    *lines, scores = cli("generate", DATA, "--path", STORED / "checkpoint.pt").out.splitlines()
    assert [line.split("\t")[0] for line in lines] == [
        f"{k}-{i}" for i in range(8) for k in "STHDPC"
    ]
    words, logs, confidences = (lines[i].split("\t")[-1].split() for i in (2, 4, 5))
    assert len(words) == len(confidences) == len(logs) - 1
    assert sum(map(float, logs)) / len(logs) == pytest.approx(
        float(lines[2].split("\t")[1]), abs=1e-3
    )
    assert "PARENT" in scores


def test_a_moved_model_needs_neither_fairseq_nor_pickle(tmp_path):
    shutil.copytree(MODEL, tmp_path / "moved")
    script = (
        "import sys, cdec; assert 'torch' not in sys.modules\n"
        "sys.addaudithook(lambda event, _: event == 'pickle.find_class' and sys.exit(3))\n"
        "print(cdec.load('moved').generate([{'name': 'Bo Lee'}])[0].text)\n"
        "assert 'fairseq' not in sys.modules"
    )
    assert execute("python", "-c", script, cwd=tmp_path).stdout.startswith("Bo Lee")


def test_standard_input():
    result = execute(
        "cdec-generate", "--path", MODEL, "--input", "-", input="name,occupation\nBo Lee,chemist\n"
    )
    assert result.stdout.startswith("Bo Lee")


def test_an_output_file_is_whole_or_absent_and_never_replaced_unasked(run, tmp_path):
    out = tmp_path / "out.txt"
    run([*TABLES, "not a record"], "--output", out, "--buffer-size", 1, fails="in.jsonl, line 25")
    assert not out.exists()
    run(TABLES, "--output", out)
    run(TABLES[:1], "--output", out, fails="--overwrite")
    assert len(out.read_text().splitlines()) == len(TABLES)


STORED_FILES = sorted(str(p.relative_to(STORED)) for p in [*MODEL.iterdir(), *DATA.glob("*.json")])


@pytest.mark.parametrize(
    "name", [*STORED_FILES, "checkpoint.pt", "data/test.jsonl", "data/ids/test.sources.bin"]
)
def test_a_truncated_file_is_named(cli, tmp_path, name):
    copy = shutil.copytree(STORED, tmp_path / "copy")
    (copy / name).write_bytes((copy / name).read_bytes()[:100])
    model = copy / (name if name.endswith(".pt") else "model")
    cli("generate", copy / "data", "--path", model, fails=name)


@pytest.mark.parametrize("name", ["model/config.json", "data/meta.json"])
def test_a_newer_format_is_refused(cli, tmp_path, name):
    copy = shutil.copytree(STORED, tmp_path / "copy")
    (copy / name).write_text(
        json.dumps(json.loads((copy / name).read_text()) | {"format_version": 99})
    )
    cli("generate", copy / "data", "--path", copy / "model", fails="upgrade cdec")


def test_mistakes(cli, run, small_data, tmp_path):
    cli("generate", small_data, "--path", MODEL, fails="does not match")
    cli("generate", DATA, "--path", tmp_path / "absent", fails="does not exist")
    cli("generate", DATA, "--path", MODEL, "--gen-subset", "dev", fails="it has train, valid, test")
    cli("generate", "--path", MODEL, fails="either")
    run(TABLES, "--threshold", 2, fails="from 0 to 1")
    run(TABLES, "--num-shards", 2, "--shard-id", 2, fails="--shard-id")


@pytest.mark.parametrize(
    "command",
    ["audit", "demo", "generate", "preprocess", "rate", "review", "score", "sweep", "train"],
)
def test_help_does_not_load_torch(command):
    script = (
        f"import atexit, os, sys, cdec_cli.{command} as command\n"
        "atexit.register(lambda: 'torch' in sys.modules and os._exit(3))\n"
        "command.main(['--help'])"
    )
    assert f"cdec-{command}" in execute("python", "-c", script).stdout
