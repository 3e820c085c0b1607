import json
import shutil

import numpy as np
import pytest
import sacrebleu
from sacremoses import MosesDetokenizer

from cdec.corpus.folder import Corpus
from cdec.experiments.rows import Experiment
from cdec.metrics.normaliser import Normaliser
from cdec.metrics.scoring import Scorer
from cdec.metrics.significance import paired_bootstrap
from cdec.records import read_records
from cdec.text.words import plain
from tests.conftest import STORED

REFERENCES = [
    "ann lee jr. -lrb- born may 3 , 1950 -rrb- is a u.s. poet .",
    "bo's cafe is a women 's club , called `` the den '' .",
    "cy won $ 5 in 1960-1962 for acme inc. .",
]
OUTPUTS = [
    "ann lee jr. -lrb- born may 4 , 1950 -rrb- is a u.s. poet .",
    "bo's cafe is a men 's club , called `` the den '' .",
    "cy lost $ 5 in 1960-1962 for acme inc. .",
]
DETOKENISED = [
    "Ann Lee Jr. (born May 4, 1950) is a U.S. poet.",
    "Bo's Cafe is a men's club, called \"the den\".",
    "Cy lost $5 in 1960-1962 for Acme Inc..",
]


@pytest.fixture
def write(tmp_path):
    def write(name, lines):
        (tmp_path / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def records(write):
    rows = [{"table": {"name": " ".join(text.split()[:2])}, "text": text} for text in REFERENCES]
    return write("records.jsonl", map(json.dumps, rows))


def systems(cli, *arguments):
    return json.loads(
        cli("score", *arguments, "--json", "--bootstrap", 50, "--verifier", "matching").out
    )["systems"]


def test_bleu_is_sacrebleus(cli, write):
    second = ["ann lee is a poet .", "a men 's club .", "cy lost ."]
    refs = ["--ref", write("a", REFERENCES), "--ref", write("b", second)]
    [system] = systems(cli, *refs, "--hyp", write("hyp", OUTPUTS))
    expected = sacrebleu.corpus_bleu(OUTPUTS, [REFERENCES, second], tokenize="none").score
    assert system["bleu"] == pytest.approx(expected)
    assert system["parent"] is None


def test_detokenising_changes_no_score(cli, write, records):
    jsonl = [json.dumps({"id": i, "text": text}) for i, text in enumerate(OUTPUTS)][::-1]
    files = write("a", OUTPUTS), write("b", DETOKENISED), write("c", jsonl)
    found = systems(cli, "--input", records, "--hyp", *files)
    scores = [(system["bleu"], system["parent"], system["length"]) for system in found]
    assert scores[0] == scores[1] == scores[2]
    assert 50 < found[0]["parent"]["precision"] < 100
    assert found[1]["p"]["bleu"] == 1


def test_cased_scores_see_capitals(cli, write, records):
    flags = "--input", records, "--hyp", write("a", DETOKENISED)
    assert systems(cli, *flags, "--cased")[0]["bleu"] < systems(cli, *flags)[0]["bleu"] - 10


@pytest.mark.parametrize("lines", [OUTPUTS[:2], ["", *OUTPUTS]])
def test_unequal_lengths_are_an_error(cli, write, records, lines):
    path = write("short", lines)
    cli("score", "--input", records, "--hyp", path, fails=f"short: has {len(lines)} outputs")
    cli(
        "score", "--input", records, "--ref", path, "--hyp", write("a", OUTPUTS), fails="short: has"
    )


def test_the_table_has_signatures(cli, write, records):
    out = cli("score", "--input", records, "--hyp", write("a", OUTPUTS), write("b", REFERENCES)).out
    assert "100.00" in out
    assert "lambda:0.5" in out


def test_the_bootstrap_is_paired():
    random = np.random.default_rng(0)
    first = random.normal(0, 10, (200, 1))
    noise = random.normal(0, 1, (200, 1))
    noise -= noise.mean()
    systems = [first, first + noise + 0.5, first + noise + 0.01]
    base, better, same = paired_bootstrap(systems, {"x": sum}, 1000)
    low, high = base["interval"]["x"]
    assert high - low == pytest.approx(2 * 1.96 * first.std() / 200**0.5, rel=0.15)
    assert better["p"]["x"] < 0.01
    assert same["p"]["x"] > 0.5


def test_the_e2e_baseline_has_its_published_bleu(cli, corpora):
    folder = corpora / "e2e"
    [system] = systems(
        cli, "--input", folder / "testset_w_refs.csv", "--hyp", folder / "tgen-output.tsv"
    )
    assert system["bleu"] == pytest.approx(65.93, abs=0.01)


def test_detokenised_wikibio_references_score_as_the_originals(cli, corpora, write):
    prefix, moses = corpora / "wikibio" / "valid", MosesDetokenizer()
    texts = [record.references[0].split() for record in read_records(prefix)]
    path = write("a", (moses.detokenize(list(map(plain, text))) for text in texts))
    assert systems(cli, "--input", prefix, "--hyp", path)[0]["bleu"] > 99.5


def test_case_and_tokens_change_no_score_in_a_raw_corpus(cli, write):
    text = "Halo is a lamp. It's by St. Ives, for £5."
    records = write("r.jsonl", [json.dumps({"table": {"kind": "lamp"}, "text": text})])
    forms = [text, text.lower(), "halo is a lamp . it 's by st. ives , for £ 5 ."]
    files = [write(str(i), [form]) for i, form in enumerate(forms)]
    for system in systems(cli, "--input", records, "--hyp", *files):
        assert (system["bleu"], system["parent"]["f1"]) == pytest.approx((100, 100))


def test_a_clitic_that_the_reference_lacks_stays_one_token():
    assert Normaliser(tokenised=True).output_words("i don 't know .", {"i"})[1:3] == ["don", "'t"]


# English rules cut "d'art" into d and 'art, so it never matches the value "art". French rules do.
FRENCH = {"table": {"sujet": "art"}, "text": "Un musée d'art ouvre."}


def test_the_language_decides_the_tokens_and_shows_in_the_signature(cli, write):
    flags = "--input", write("r.jsonl", [json.dumps(FRENCH)]), "--hyp", write("a", [FRENCH["text"]])
    english, french = (
        json.loads(cli("score", *flags, "--json", *lang).out) for lang in ([], ["--lang", "fr"])
    )
    assert french["systems"][0]["parent"]["recall"] == pytest.approx(100)
    assert english["systems"][0]["parent"]["recall"] < 1
    assert all("|lang:fr|" in signature for signature in french["signatures"].values())
    assert all("|lang:en|" in signature for signature in english["signatures"].values())


def test_a_binarised_split_is_scored_in_the_models_language(cli, tmp_path, monkeypatch):
    model = shutil.copytree(STORED / "model", tmp_path / "model")
    vocabulary = model / "vocabulary.json"
    vocabulary.write_text(vocabulary.read_text().replace('"lang": "en"', '"lang": "fr"'))
    languages, add = set(), Scorer.add

    def spy(scorer, *arguments):
        languages.add(scorer._normaliser.lang)
        add(scorer, *arguments)

    monkeypatch.setattr(Scorer, "add", spy)
    cli("generate", STORED / "data", "--path", model, "--quiet")
    assert languages == {"fr"}


def test_the_tables_are_scored_in_the_corpus_language(cli, write, tmp_path):
    path = write("r.jsonl", [json.dumps(FRENCH)])
    splits = "--trainpref", path, "--validpref", path, "--testpref", path
    cli("preprocess", *splits, "--lang", "fr", "--destdir", tmp_path / "data")
    experiment = Experiment(Corpus(tmp_path / "data"), tmp_path, "small", [1])
    assert "|lang:fr|" in experiment.new_scorer().signatures()["parent"]


def test_blank_lines_at_the_end_of_a_file_are_no_texts(cli, write):
    def bleu(references, outputs):
        return systems(cli, "--ref", write("r", references), "--hyp", write("h", outputs))[0][
            "bleu"
        ]

    clean = bleu(REFERENCES, OUTPUTS)
    assert bleu(REFERENCES, [*OUTPUTS, "", " "]) == bleu([*REFERENCES, ""], OUTPUTS) == clean > 0
    hyp = write("h", [*OUTPUTS, "", "one more"])
    cli("score", "--ref", write("r", REFERENCES), "--hyp", hyp, fails="outputs, but")


def test_json_with_no_text_is_not_scored_as_a_text(cli, write):
    hyp = write("h", ['{"id": 0, "text": null}'])
    cli("score", "--ref", write("r", REFERENCES[:1]), "--hyp", hyp, fails="line 1: is not a JSON")
