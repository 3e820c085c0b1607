"""Building, adapting and loading a verifier, on a tiny base with random weights."""

import json
import shutil
from random import Random

import numpy as np
import pytest
import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers, processors

import cdec
from cdec.verify import loading
from cdec.verify.learned import folder as folders
from cdec.verify.learned.judging import Prediction
from cdec.verify.learned.network import Label
from cdec.verify.training import calibrating
from cdec.verify.training.chat import as_chat
from cdec.verify.training.counterfactuals import make_text
from cdec.verify.training.datasets import read_spans
from cdec.verify.training.entries import read_corpus
from cdec.verify.training.labels import BACKED
from cdec.verify.training.mistakes import (
    VALIDATION,
    as_written,
    read_descriptions,
    training_descriptions,
    with_changed_row,
)
from cdec.verify.training.mixture import own_entries
from tests.conftest import STORED

WORDS = ["[PAD]", "[CLS]", "[SEP]", "[UNK]", "Orb", "is", "red", "glossy", "name", "colour", "."]


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    folder = tmp_path_factory.mktemp("base")
    torch.manual_seed(0)
    config = transformers.DebertaV2Config(
        vocab_size=len(WORDS), hidden_size=16, num_hidden_layers=2, num_attention_heads=2,
        intermediate_size=16, relative_attention=True, position_buckets=8, share_att_key=True,
        max_position_embeddings=64, norm_rel_ebd="layer_norm", pos_att_type=["p2c", "c2p"],
        position_biased_input=False, initializer_range=0.3, pooler_hidden_size=16,
    )  # fmt: skip
    transformers.DebertaV2ForSequenceClassification(config).save_pretrained(folder)
    tokenizer = Tokenizer(models.WordLevel({w: i for i, w in enumerate(WORDS)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    tokenizer.save(str(folder / "tokenizer.json"))
    return folder


@pytest.fixture
def verifier(base, tmp_path):
    own = shutil.copytree(base, tmp_path / "base")
    folders.save_model(folders.new_model(folders.Design(str(own), 1, 4)), tmp_path / "verifier")
    return tmp_path / "verifier"


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("name,colour,text\nOrb,red,Orb is glossy.\nOrb,red,Orb is red.\n")
    return path


@pytest.mark.parametrize("length", [1, 5, 90])
def test_the_encoder_computes_what_transformers_does(base, length):
    ids = torch.randint(len(WORDS), (2, length), generator=torch.Generator().manual_seed(0))
    expected = transformers.AutoModel.from_pretrained(base)(ids).last_hidden_state
    encoder = folders.new_model(folders.Design(str(base), 1, 4)).network.encoder
    nothing = torch.zeros(2, 1, 1, length)
    for _ in ("with adapters", "with them folded in"):
        torch.testing.assert_close(encoder(ids, 0, nothing, [nothing]), expected, atol=1e-4, rtol=0)
        encoder.fix()


def test_a_built_verifier_learns_a_users_labels(cli, base, table, tmp_path):
    flags = "--pretrained", base, "--freeze-layers", 1, "--rank", 4, "--texts", 20
    cli("verifier", "build", *flags, "--destdir", tmp_path / "built")
    row = {"table": {"name": "Orb", "colour": "red"}}
    rows = [
        row | {"text": "Orb is glossy.", "spans": [{"char_start": 7, "char_end": 13}]},
        row | {"text": "Orb is red.", "spans": []},
    ]
    (tmp_path / "labels.jsonl").write_text("\n".join(map(json.dumps, rows)))
    flags = "--verifier", tmp_path / "built", "--labelled", tmp_path / "labels.jsonl"
    flags += "--passes", 100, "--lr", 0.02, "--max-tokens", 400
    cli("verifier", "adapt", *flags, "--destdir", tmp_path / "own")
    out = cli("audit", "--input", table, "--verifier", tmp_path / "own").out
    assert "Orb is [[glossy]]." in out
    assert "\tOrb is red.\n" in out
    cli("verifier", "adapt", *flags, "--destdir", tmp_path / "own", fails="already exists")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("{", "line 1: is not valid JSON"),
        ("3", "line 1: holds no record"),
        ('{"table": {"a": 1}, "text": "x",}', "line 1: is not valid JSON"),
        ('{"table": {"a": 1}, "text": "x"}', "line 1: lacks a text or its spans"),
        ('{"table": {"a": 1}, "text": "x", "spans": [{"start": 0, "end": 9}]}', "not within"),
        ("", "has no texts"),
    ],
)
def test_bad_labels_are_refused_with_their_line(cli, tmp_path, line, message):
    (tmp_path / "labels.jsonl").write_text(line)
    flags = "--labelled", tmp_path / "labels.jsonl", "--destdir", tmp_path / "own"
    cli("verifier", "adapt", *flags, fails=message)


@pytest.mark.parametrize("command", ["adapt", "build"])
def test_a_folder_with_other_files_is_never_replaced(cli, verifier, table, command):
    labels = verifier / "labels.jsonl"
    labels.write_text("mine")
    flags = "verifier", command, "--labelled", labels, "--overwrite", "--destdir"
    for folder in (verifier, verifier.parent):
        cli(*flags, folder, fails="holds more than a verifier")
    cli(*flags, table, fails="is a file")
    assert labels.read_text() == "mine"


def test_nor_is_one_that_got_them_during_the_training(verifier):
    model = folders.load_model(verifier)
    folders.save_model(model, verifier)
    (verifier / "notes.txt").write_text("mine")
    with pytest.raises(cdec.CdecError, match="holds more than a verifier"):
        folders.save_model(model, verifier)
    assert (verifier / "notes.txt").exists()


def test_a_changed_base_or_a_damaged_adapter_is_refused(cli, verifier, table, tmp_path):
    flags = "audit", "--input", table, "--verifier", verifier
    with (tmp_path / "base" / "model.safetensors").open("ab") as weights:
        weights.write(b"\0")
    cli(*flags, fails="model.safetensors: is not the file that the verifier was trained on")
    (verifier / "adapter.safetensors").write_bytes(b"cut")
    cli(*flags, fails="is damaged")
    cli("audit", "--input", table, "--verifier", "nope", fails="nope: is no verifier")


def test_nothing_is_judged_without_the_base(cli, verifier, table, tmp_path, monkeypatch):
    def offline(*_, **__):
        raise OSError("no network")

    shutil.rmtree(tmp_path / "base")
    monkeypatch.setattr(folders, "snapshot_download", offline)
    monkeypatch.setattr(folders, "SHIPPED", verifier)
    cure = "(no network); check the network, or give --verifier matching"
    for flags in ([], ["--verifier", verifier], ["--verifier", loading.LEARNED]):
        assert not cli("audit", "--input", table, *flags, fails=cure).out
    (tmp_path / "w.toml").write_text('[fields]\ncolour = "It is {value}."')
    cli("generate", "--input", table, "--wording", tmp_path / "w.toml", "--faithful", fails=cure)
    with pytest.raises(cdec.CdecError, match='or give verifier="matching"'):
        cdec.audit(table)


def test_the_verifier_leaves_a_gpu_alone_when_told_to(cli, verifier, table, tmp_path, monkeypatch):
    def move(module, device):
        devices.append(str(device))
        return module

    devices = []
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(torch.nn.Module, "to", move)
    wording = tmp_path / "w.toml"
    wording.write_text('[fields]\ncolour = "It is {value}."')
    (tmp_path / "texts.txt").write_text("Orb.\nOrb.\n")
    flags = "--input", table, "--verifier", verifier, "--cpu"
    cli("audit", *flags)
    cli("generate", *flags, "--wording", wording, "--faithful")
    cdec.load(wording=wording, device="cpu").generate(table, faithful=True, verifier=verifier)
    cli("generate", *flags, "--path", STORED / "model", "--faithful")
    cli("score", *flags, "--hyp", tmp_path / "texts.txt")
    cdec.audit(table, verifier=verifier, device="cpu")
    cdec.score(table, ["Orb."] * 2, verifier=verifier, device="cpu")
    assert set(devices) == {"cpu"}

    for name, chosen in ((None, "cuda"), ("cuda:1", "cuda:1")):
        cdec.Auditor(verifier=verifier, device=name)
        assert devices[-1] == chosen
    with pytest.raises(cdec.CdecError, match="there is no CUDA device 2"):
        cdec.Auditor(verifier=verifier, device="cuda:2")


def test_a_made_texts_labels_follow_its_record(tmp_path):
    (tmp_path / "a.txt").write_text(
        "# lamp\nname = Orb\nshade = crimson | navy\n- Orb [glows *crimson*@shade]{ at night}.\n"
    )
    (entry,), random, seen = read_corpus(tmp_path / "a.txt"), Random(0), set()
    for _ in range(200):
        record, text, spans = make_text(entry, entry.fields, random)
        labels = {text[s.start : s.end]: s.answers for s in spans}
        value = record.fields[-1][1] if len(record.fields) > 1 else None
        wanted = {"crimson": Label.VALUE, "navy": Label.CONTRADICTED, None: Label.NOT_IN_RECORD}
        assert labels["crimson"] - {Label.GUESSED} == {wanted[value]}
        assert labels.get("at night", {Label.NOT_IN_RECORD}) == {Label.NOT_IN_RECORD}
        seen.add(value)
    assert len(seen) == 3


@pytest.fixture
def described(tmp_path):
    rows = "name | watts | price\n> Orb | 40 | 25\n"
    texts = "- Orb draws 40 watts, and costs 25.\n- Orb is a {?lamp} that {!costs 40}.\n"
    (tmp_path / "a.txt").write_text(f"# lamp\n{rows}{texts}")
    return list(read_descriptions(tmp_path / "a.txt"))


def faults(labelled):
    spans = (span for span in labelled.spans if span.answers.isdisjoint(BACKED))
    return {labelled.text[span.start : span.end] for span in spans}


def test_a_written_texts_marks_survive_a_greeting(described):
    true, wrong = described
    assert (true.is_wrong, wrong.is_wrong) == (False, True)
    assert wrong.text == "Orb is a lamp that costs 40."
    dressed = [as_chat(as_written(wrong), Random(seed)) for seed in range(20)]
    assert all(faults(labelled) == {"lamp", "costs 40"} for labelled in dressed)
    assert len({labelled.text for labelled in dressed}) > 10


def test_a_true_text_is_faulted_just_where_its_row_was_changed(described):
    true, seen = described[0], set()
    for seed in range(40):
        labelled = with_changed_row(true, Random(seed))
        changed = true.row.items() - set(labelled.record.fields)
        assert faults(labelled) == {cell for _, cell in changed}
        seen.add(len(changed))
    assert seen == {1, 2}


def test_the_limit_is_the_highest_that_few_wrong_texts_pass(described, verifier, monkeypatch):
    def predictions(_, texts):
        """Doubt the nth wrong text's words by n in 100."""
        labels = (np.array([1 - n / 100, 0, 0, 0, n / 100, 0, 0]) for n in range(len(texts)))
        return [[Prediction(own, [], np.array([]))] * 8 for own in labels]

    monkeypatch.setattr(calibrating, "read_descriptions", lambda _: described[1:] * 100)
    monkeypatch.setattr(calibrating, "predictions_for", predictions)
    for share in (0.1, 0.3):
        monkeypatch.setattr(calibrating, "MOST_PASSING", share + 0.015)
        folders.save_model(calibrating.calibrated(folders.load_model(verifier)), verifier)
        assert folders.load_model(verifier).calibration.checked_limit == share


def test_no_validation_row_is_trained_on():
    rows = [description.row for description in training_descriptions()]
    held_out = list(read_descriptions(VALIDATION))
    assert len(held_out) > 150
    assert not [description for description in held_out if description.row in rows]


def test_the_corpus_shares_no_wording_with_the_twins(corpora):
    def five_grams(text):
        words = text.lower().replace(".", " ").replace(",", " ").split()
        return {tuple(words[i : i + 5]) for i in range(len(words) - 4)}

    twins = (corpora.parent / "cases" / "claims.jsonl").read_text(encoding="utf-8").splitlines()
    theirs = [json.loads(line)[side] for line in twins for side in ("true", "false")]
    texts = [text for entry in own_entries() for text in entry.texts]
    ours = " ".join("".join(w.options[0] for p in text for w in p.words) for text in texts)
    assert len(texts) > 6000
    assert not five_grams(ours) & set().union(*map(five_grams, theirs))


def test_offsets_may_be_written_as_floats_or_as_text(tmp_path):
    line = '{"table": {"a": 1}, "text": "It is red.", "spans": [{"start": 6.0, "end": "9"}]}'
    (tmp_path / "labels.jsonl").write_text(line)
    (labelled,) = read_spans(tmp_path / "labels.jsonl")
    assert labelled.text[labelled.spans[1].start : labelled.spans[1].end] == "red"
