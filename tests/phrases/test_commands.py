import json
import random
import shutil
from collections import Counter
from pathlib import Path

import pytest
from sacremoses import MosesTokenizer

from . import toy

# What a released cdec stored must keep giving the same output. Never regenerate these files.
STORED = Path(__file__).parents[1] / "stored" / "phrases-v1"
TRAIN = ["phrases", "train", "--trainpref", "train", "--destdir", "out"]
TEXT = [*TRAIN, "--source-lang", "xx", "--target-lang", "en"]


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for seed, (name, size) in enumerate({"train": 200, "valid": 10, "test": 30}.items()):
        toy.write_bitext(Path(name), size, seed)


def lines(path):
    return Path(path).read_text("utf-8").splitlines()


def translate(cli, text, path=STORED / "text", fails=None):
    Path("input").write_text(text, "utf-8")
    return cli("phrases", "translate", "--path", path, "--input", "input", fails=fails).out


@pytest.mark.parametrize("method", ["posterior", "viterbi", "union", "intersection"])
def test_each_method_learns_to_translate(cli, method):
    out = cli(*TEXT, "--validpref", "valid", "--method", method, "--tuning-steps", 3).out
    table = [line.split(" ||| ") for line in lines("out/phrase-table")]
    assert out.startswith(f"out: {len(table)} phrase pairs from 200 sentence pairs; validation")
    totals = Counter()
    for source, target, scores in table:  # the corpus's own `|||` has added no column
        totals["e", target] += float(scores.split()[0])
        totals["f", source] += float(scores.split()[2])
    assert list(totals.values()) == pytest.approx([1] * len(totals), abs=1e-3)
    found = cli("phrases", "translate", "--path", "out", "--input", "test.xx").out.splitlines()
    right = [line for line, wanted in zip(found, lines("test.en"), strict=True) if line == wanted]
    assert len(right) >= 24
    assert {"|||", "<s>", "a&amp;b"} <= set(" ".join(right).split())


def test_empty_and_overlong_pairs_are_skipped_and_counted(cli):
    Path("train.xx").write_text("miu\n\nwof\n" + "miu " * 61 + "\nwof miu\n")
    Path("train.en").write_text("cat\ncat\ndog\ncat\ndog cat\n")
    err = cli(*TEXT).err
    assert "skipped 2 of 5 pairs, the first on line 2: 1 empty, 1 over 60 words" in err
    assert lines("out/aligned.grow-diag-final-and") == ["0-0", "", "0-0", "", "0-0 1-1"]


def test_bad_parallel_text_leaves_no_folder(cli):
    Path("valid.en").write_text("one\n")
    cli(*TEXT, "--validpref", "valid", fails="valid.xx has 10 lines, but valid.en has 1")
    cli(*TEXT, "--validpref", "absent", fails="absent.xx: does not exist")
    cli(*TEXT, "--max-sentence-length", 2, fails="train.xx and train.en: no pair")
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([*TRAIN, "--source-lang", "xx"], "needs both"),
        ([*TRAIN, "--method", "viterbi"], "needs both"),
        ([*TEXT, "--tau", "nan"], "not a number from 0 up"),
        ([*TEXT, "--tau", 1, "--method", "viterbi"], "no --tau"),
        ([*TEXT, "--features", "model1"], "must include hmm"),
        ([*TEXT, "--text-field", "x"], "do not apply"),
        (["phrases", "lookup", "--path", "."], "has no phrases.json"),
        (["phrases", "lookup", "--path", STORED / "text"], "give a source phrase"),
        (
            ["phrases", "translate", "--path", STORED / "records", "--input", "test.xx"],
            "on records",
        ),
    ],
)
def test_bad_usage(cli, arguments, message):
    cli(*arguments, fails=message)


def test_only_a_phrase_folder_is_overwritten_and_only_when_asked(cli):
    shutil.copytree(STORED / "records", "out")
    cli(*TEXT, fails="pass --overwrite")
    Path("out/notes.txt").touch()
    cli(*TEXT, "--overwrite", fails="holds more than a phrase table")
    Path("out/notes.txt").unlink()
    cli(*TEXT, "--overwrite")
    assert not Path("out/record-table.json").exists()


def test_blank_long_and_unknown_lines_keep_their_places(cli):
    blank, unknown, long = translate(cli, "\nqq\n" + "qq " * 150).splitlines()
    assert (blank, unknown, long.split()) == ("", "qq", ["qq"] * 150)
    assert translate(cli, "") == ""


@pytest.mark.parametrize("name", ["phrases.json", "phrase-table", "lm.arpa"])
def test_a_file_cut_short_is_named(cli, name):
    shutil.copytree(STORED / "text", "out")
    Path("out", name).write_text("\n".join(lines(f"out/{name}")[:-3]) + "\n", "utf-8")
    assert translate(cli, "miu\n", "out", fails=f"out/{name}: ") == ""


def test_a_bad_line_and_a_newer_version_are_refused(cli):
    shutil.copytree(STORED / "text", "out")
    Path("out/phrase-table").write_text("wof ||| dog ||| 1 1 1 1\nmiu ||| cat ||| 1 1 0 1\n")
    translate(cli, "miu\n", "out", fails="phrase-table, line 2")
    Path("out/phrases.json").write_text('{"format": "cdec-phrases", "format_version": 99}')
    translate(cli, "miu\n", "out", fails="upgrade cdec")


def align(cli, text, path="out", fails=None):
    Path("pairs").write_text(text, "utf-8")
    return cli("phrases", "align", "--path", path, "--input", "pairs", fails=fails).out.splitlines()


def test_the_saved_model_aligns_its_training_pairs_as_training_did(cli):
    cli(*TEXT)
    out = cli("phrases", "align", "--path", "out", "--input", "train", "-s", "xx", "-t", "en").out
    assert out.splitlines() == lines("out/aligned.grow-diag-final-and")


def test_new_pairs_are_aligned_line_for_line(cli):
    cli(*TEXT)
    pair = "miu roa blub nomu 。 ||| the red cat eats the fish ."
    new_words = pair.replace("blub", "qq").replace("fish", "zz")
    text = "\n".join([pair, "", "miu |||", pair.replace("|||", "\t"), new_words])
    known, blank, half, tabbed, unknown = align(cli, text)
    assert {"0-2", "1-1", "3-3", "2-5"} <= set(known.split())
    assert (blank, half, tabbed) == ("", "", known)
    assert {"0-2", "3-3", "2-5"} <= set(unknown.split())
    assert align(cli, "") == []
    align(cli, f"{pair}\nmiu cat\n", fails="pairs, line 2: is not one pair")
    align(cli, pair, STORED / "text", fails="train it again")


def test_the_stored_aligner_aligns_and_translates_as_it_did(cli):
    stored = STORED.with_name("phrases-v3")
    pairs = (stored / "pairs.txt").read_text("utf-8")
    assert align(cli, pairs, stored / "text") == lines(stored / "expected.links")
    out = translate(cli, (stored / "input.xx").read_text("utf-8"), stored / "text")
    assert out.splitlines() == lines(stored / "expected.en")


@pytest.mark.parametrize(("order", "distortion"), [(1, -0.8), (-1, -0.05)])
def test_with_no_tuning_set_jumps_cost_what_the_languages_call_for(cli, order, distortion):
    rng = random.Random(0)
    sentences = [rng.sample("abcdefghijkl", 6) for _ in range(230)]
    sources = [" ".join(words) for words in sentences]
    targets = [" ".join(words[::order]).upper() for words in sentences]
    Path("train.xx").write_text("\n".join(sources[:200]))
    Path("train.en").write_text("\n".join(targets[:200]))
    cli(*TEXT)
    assert json.loads(Path("out/phrases.json").read_text())["weights"]["distortion"] == distortion
    if order == 1:  # the language model knows no order here, so only that cost keeps it
        found = translate(cli, "\n".join(sources[200:]), "out").splitlines()
        assert sum(map(str.__eq__, found, targets[200:])) >= 24


def test_a_blank_end_and_decomposed_accents_change_nothing(cli):
    Path("train.xx").write_text("cafe\u0301\ncafé\n\n \n", "utf-8")
    Path("train.en").write_text("coffee\ncoffee\n")
    assert "1 phrase pairs from 2" in cli(*TEXT).out
    assert translate(cli, "café\ncafe\u0301\n", "out") == "coffee\ncoffee\n"


def test_an_older_table_with_decomposed_accents_is_found_by_either_spelling(cli):
    shutil.copytree(STORED / "text", "out")
    table = Path("out/phrase-table")
    table.write_text(table.read_text("utf-8").replace("miu", "miu\u0301"), "utf-8")
    assert translate(cli, "miú\nmiu\u0301\n", "out") == translate(cli, "miu\n") * 2


def test_a_record_table_is_trained_and_looked_up(cli):
    toy.write_cafes(Path("cafes.jsonl"))
    cli("phrases", "train", "--trainpref", "cafes", "--destdir", "out")
    header, row = cli("phrases", "lookup", "--path", "out", "region:", "Vel").out.splitlines()
    assert dict(zip(header.split("\t"), row.split("\t"), strict=True))["phrase"] == "marnish"
    absent = cli("phrases", "lookup", "--path", "out", "region: Zed")
    assert (absent.out, "no entry" in absent.err) == ("", True)


def test_the_stored_system_translates_as_it_did(cli):
    out = translate(cli, (STORED / "input.xx").read_text("utf-8"))
    assert out.splitlines() == lines(STORED / "expected.en")
    best = cli("phrases", "lookup", "--path", STORED / "text", "|||").out.splitlines()[1]
    assert best.startswith("|||\t<s>\t")


@pytest.mark.parametrize("name", ["phrases-v1-quotes", "phrases-v2"])
def test_stored_tables_with_quotes_translate_as_they_did(cli, name):
    stored = STORED.with_name(name)
    out = translate(cli, (stored / "input.xx").read_text("utf-8"), stored / "text")
    assert out.splitlines() == lines(stored / "expected.en")


def test_words_are_escaped_as_the_moses_tokeniser_escapes_them(cli):
    word = "&|<>[]'\"&apos;"
    for side in ("xx", "en"):
        Path(f"train.{side}").write_text(f"{side}{word}\n")
    cli(*TEXT)
    escaped = MosesTokenizer().escape_xml(word)
    assert lines("out/phrase-table")[0].startswith(f"xx{escaped} ||| en{escaped} ||| ")
    assert f"en{escaped}" in Path("out/lm.arpa").read_text("utf-8").split()
    assert translate(cli, f"xx{word}\n", "out") == f"en{word}\n"


def test_the_stored_record_table_is_listed_whole(cli):
    stored = json.loads((STORED / "records" / "record-table.json").read_text("utf-8"))["entries"]
    header, *rows = cli("phrases", "lookup", "--path", STORED / "records").out.splitlines()
    assert header.split("\t") == list(stored[0])
    assert rows == ["\t".join(map(str, entry.values())) for entry in stored]
    assert "marnish" in cli("phrases", "lookup", "--path", STORED / "records", "region: Vel").out
