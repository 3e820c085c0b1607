"""`--resume` of cdec-generate and cdec-audit, after a bad row. test_kills.py has the kills."""

import errno
import json
import random
import shutil
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest

from cdec.experiments.synthetic import biography
from cdec.journal import Journal
from cdec.pipeline import auditing, generating
from cdec.records import Record
from cdec.verify.auditing import audit
from cdec.verify.matching_verifier import MatchingVerifier
from cdec.verify.verdict import Verdict
from tests.conftest import STORED, names_in

ROWS = [biography(random.Random(seed)) for seed in range(7)]
BAD = "not a record"
WORDING = '[fields]\noccupation = "They work as {value}."\n'
MODEL = f"generate --path {STORED / 'model'} --cpu --beam 2"
WORDED = "generate --wording w.toml"
AUDIT = "audit --verifier matching"
FAITHFUL = "--faithful --verifier matching"
JOURNAL = Path("out.cdec-journal")


@pytest.fixture
def run(cli, tmp_path, monkeypatch):
    """Run a command line on some rows, two at a time. `done` lists the ids that it worked on."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(auditing, "_WINDOW", 2)
    Path("w.toml").write_text(WORDING)
    generate, judge, done = generating.best_texts, auditing.Audit._judge, []

    def noted_generate(writer, records):
        done.extend(record.id for record in records)
        return generate(writer, records)

    def noted_judge(run, window, cleans):
        done.extend(record.id for record, _ in window)
        return judge(run, window, cleans)

    monkeypatch.setattr(generating, "best_texts", noted_generate)
    monkeypatch.setattr(auditing.Audit, "_judge", noted_judge)

    def run(line, rows=ROWS, output="out", fails=None):
        Path("in.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        flags = ["--input", "in.jsonl", "--output", output]
        flags += ["--buffer-size", 2] * line.startswith("generate")
        done.clear()
        result = cli(*line.split(), *flags, fails=fails)
        result.done = sorted(set(done))
        return result

    return run


@contextmanager
def stopped_at(id):
    """Make the disk fail when a run reaches the window that holds a record."""
    results = Journal.results

    def failing(journal, window, *rest):
        if any(record.id == id for record, _ in window):
            raise OSError(errno.EIO, "Input/output error")
        return results(journal, window, *rest)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Journal, "results", failing)
        yield


def assert_resumes(run, line, rows=ROWS):
    """A bad last row stops the run. Once it is mended, only its window is left to do."""
    whole = run(line, rows, output="whole")
    stopped = run(line, [*rows[:-1], BAD], fails="in.jsonl, line 7")
    assert "--resume" in stopped.err.splitlines()[-1]
    assert not Path("out").exists()
    resumed = run(f"{line} --resume", rows)
    assert (stopped.done, resumed.done) == ([0, 1, 2, 3, 4, 5], [6])
    assert Path("out").read_bytes() == Path("whole").read_bytes() != b""
    assert not JOURNAL.exists()
    return whole, resumed


@pytest.mark.parametrize("form", ["text", "jsonl", "csv", "xlsx", "html", "fairseq"])
def test_every_format_of_a_trained_model(run, form):
    assert_resumes(run, f"{MODEL} --output-format {form}")


@pytest.mark.parametrize(
    "line",
    [
        f"{MODEL} --nbest 2 --threshold 0.5 --output-format jsonl",
        f"{MODEL} {FAITHFUL} --output-format fairseq",
        f"{MODEL} --path {STORED / 'checkpoint.pt'} --output-format html",
        f"generate --path {STORED.with_name('v3') / 'sentences'} --beam 1 --output-format jsonl",
        f"{WORDED} --output-format jsonl",
        f"{WORDED} {FAITHFUL} --only-checked --output-format csv",
        f"{AUDIT} --output-format text",
        f"{AUDIT} --output-format html",
        f"{AUDIT} --output-format jsonl",
    ],
)
def test_other_writers_and_the_audit(run, line):
    assert_resumes(run, line)


def test_a_shard_of_a_binarised_split_keeps_its_scores(run, cli):
    line = [*MODEL.split(), STORED / "data", "--num-shards", 2, "--buffer-size", 1]
    whole = cli(*line).out
    with stopped_at(4):
        cli(*line, "--output", "out", fails="--resume")
    assert "2 results were taken" in cli(*line, "--output", "out", "--resume").err
    assert Path("out").read_text() == whole


def test_a_language_model(run, language_model):
    assert_resumes(run, f"{WORDED} --pretrained {language_model} --output-format jsonl")


def test_a_proposed_wording_is_the_same_when_the_run_is_resumed(run):
    rows = [{"name": f"Orb{i}", "bulbs": i or 1999} for i in range(7)]
    assert_resumes(run, "generate", rows)
    assert Path("out").read_text().splitlines()[-1].endswith("Orb6 has 6 bulbs.")


def test_an_endpoint_is_not_paid_twice_and_its_cap_holds(run, monkeypatch):
    asked = []

    def post(url, json, **_):
        asked.append(json)
        answer = {"choices": [{"message": {"content": "Hello."}}]}
        return SimpleNamespace(status_code=200, json=lambda: answer)

    monkeypatch.setattr("requests.post", post)
    line = f"{WORDED} --endpoint http://me:sesame@127.0.0.1:1/v1 --max-requests 6"
    run(line, [*ROWS[:-1], BAD], fails="line 7")
    assert b"sesame" not in JOURNAL.read_bytes()
    run(f"{line} --resume", fails="id 6 has no text, since all 6 requests are spent")
    assert (len(asked), Path("out").exists()) == (6, False)
    run(f"{line} --resume --max-requests 7")
    assert (len(asked), Path("out").read_text()) == (7, "Hello.\n" * 7)


def test_a_summary_and_a_cleaned_copy_count_the_finished_rows(run):
    rows = [row | {"text": f"{row['text']} They won 14 prizes."} for row in ROWS]
    shutil.copy(STORED / "data" / "test.jsonl", "corpus.jsonl")
    line = f"{AUDIT} --trainpref corpus.jsonl --summary --overwrite --clean clean.jsonl"
    run(line, rows)
    clean = Path("clean.jsonl").read_text()
    Path("out").unlink()
    whole, resumed = assert_resumes(run, line, rows)
    assert Path("clean.jsonl").read_text() == clean != ""
    assert "prizes" not in clean
    assert whole.err.splitlines()[-2:] == resumed.err.splitlines()[-2:]

    run(line, [*rows[:-1], BAD], fails="line 7")
    shutil.copy(STORED / "data" / "valid.jsonl", "corpus.jsonl")
    run(f"{line} --resume", rows, fails="a change in the records of --trainpref")


def test_a_finished_text_of_hyp_may_not_change(run):
    Path("a.txt").write_text("One.\n" * 7)
    with stopped_at(4):
        run(f"{AUDIT} --hyp a.txt", fails="--resume")
    Path("a.txt").write_text("One.\n" * 3 + "Two.\n" * 4)
    run(f"{AUDIT} --hyp a.txt --resume", fails="rows have changed, first at id '3'")
    Path("a.txt").write_text("One.\n" * 4 + "Two.\n" * 3)
    assert run(f"{AUDIT} --hyp a.txt --resume").done == [4, 5, 6]


@pytest.mark.parametrize("line", [WORDED, AUDIT])
@pytest.mark.parametrize(
    ("rows", "flags", "message"),
    [
        ([*ROWS[:3], ROWS[0], *ROWS[4:]], "", "rows have changed, first at id '3'"),
        ([ROWS[1], ROWS[0], *ROWS[2:]], "", "rows have changed, first at id '0'"),
        (ROWS[:5], "", "lacks rows that were finished"),
        (ROWS[:4], "", "lacks rows that were finished"),
        (ROWS, "--output-format jsonl", "--output-format was"),
        (ROWS, "--cpu", "--cpu was not given"),
        (ROWS, "--ignore-fields name", "--ignore-fields was not given, and is now 'name'"),
    ],
)
def test_a_change_is_refused_and_costs_nothing(run, line, rows, flags, message):
    run(line, [*ROWS[:-1], BAD], fails="line 7")
    kept = JOURNAL.read_bytes()
    run(f"{line} --resume {flags}", rows, fails=message)
    assert (JOURNAL.read_bytes(), Path("out").exists()) == (kept, False)


def test_a_changed_model_or_wording_is_refused(run):
    shutil.copytree(STORED / "model", "model")
    run("generate --path model", [*ROWS[:2], BAD], fails="line 3")
    shutil.copytree(STORED.with_name("v3") / "sentences", "model", dirs_exist_ok=True)
    run("generate --path model --resume", fails="a change in the files of --path")
    run(WORDED, [*ROWS[:2], BAD], fails="line 3")
    Path("w.toml").write_text(WORDING.replace("work", "toil"))
    run(f"{WORDED} --resume", fails="a change in the files of --wording")


def test_the_bad_row_may_be_skipped_instead(run):
    rows = [*ROWS[:4], BAD, *ROWS[4:]]
    run(f"{WORDED} --skip-invalid", rows, output="whole")
    run(WORDED, rows, fails="line 5")
    assert len(run(f"{WORDED} --resume --skip-invalid", rows).done) == 3
    assert Path("out").read_text() == Path("whole").read_text()


def test_a_journal_that_is_cut_or_damaged_anywhere_costs_only_what_follows(run):
    run(WORDED, output="whole")
    run(WORDED, [*ROWS[:-1], BAD], fails="line 7")
    kept, rng = JOURNAL.read_bytes(), random.Random(1)
    for place in rng.sample(range(len(kept)), 6):
        finished = 2 * max(0, kept[:place].count(b"\n") - 1)
        for rest in (b"", b"~" + kept[place + 1 :]):
            JOURNAL.write_bytes(kept[:place] + rest)
            assert run(f"{WORDED} --resume").done == list(range(finished, 7))
            assert Path("out").read_text() == Path("whole").read_text()
            Path("out").unlink()


def test_forgetting_resume_sets_the_earlier_work_aside(run):
    run(WORDED, [*ROWS[:-1], BAD], fails="line 7")
    kept = JOURNAL.read_bytes()
    assert "starting again" in run(WORDED, [*ROWS[:2], BAD], fails="line 3").err
    assert Path(f"{JOURNAL}.old").read_bytes() == kept
    assert run(WORDED).done == list(range(7))
    assert names_in(Path()) == ["in.jsonl", "out", "w.toml"]


def test_resume_needs_a_file_and_never_replaces_a_finished_one(run):
    run(f"{WORDED} --resume", output="-", fails="give --output FILE")
    assert "starting from the first row" in run(f"{WORDED} --resume").err
    run(f"{WORDED} --resume", ROWS[:1], fails="--overwrite")
    assert len(Path("out").read_text().splitlines()) == 7


def test_a_verdict_comes_back_whole_from_its_entry(tmp_path):
    record = Record("a", (("name", "Orb"), ("watts", "40")), paths=(("lamp", 0), ()))
    verdict = audit(MatchingVerifier(), record, "<p>Orb draws <b>41</b> watts &amp; (glows</p>")
    Journal(tmp_path / "journal").results([(record, ())], lambda: verdict, Verdict)
    copy = Journal(tmp_path / "journal", resume=True).results([(record, ())], pytest.fail, Verdict)
    assert verdict.unsupported_spans
    assert verdict.ill_formed
    assert (copy, copy.to_json()) == (verdict, verdict.to_json())
