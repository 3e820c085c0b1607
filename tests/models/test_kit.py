"""What must hold of every architecture."""

from dataclasses import replace

import pytest
import torch

from benchmarks.forced import force
from cdec import training_flags as flags
from cdec.faithful.trained import faithful_writer
from cdec.models.batching import pad
from cdec.models.config import ModelConfig
from cdec.models.families import build, codec_for, family_named, family_of
from cdec.models.paper.objective import Variational
from cdec.models.pretrained import backbone
from cdec.options import Options
from cdec.records import ReadOptions, Record
from cdec.store.folder import load_model, save_folder
from cdec.store.trained import Trained
from cdec.writers.model import ModelWriter
from cdec.writers.writer import best_texts
from tests.models import toy

SYSTEMS = [
    *((arch, None) for arch in flags.ARCHITECTURES if not family_named(arch).pretrained),
    *((arch, "bert") for arch in ("confident_bert_to_rnn", "bert_to_bert")),
    *((arch, kind) for arch in ("seq2seq", "confident_seq2seq") for kind in ("t5", "bart")),
    ("seq2seq", "byt5"),
    ("bert_to_bert", "bert", "copying"),
    ("confident_pointer_generator", None, "sentences"),
    ("confident_bert_to_rnn", "bert", "sentences"),
]
RECORDS = [Record(i, tuple(table.items()), (text,)) for i, (table, text) in enumerate(toy.PAIRS)]


@pytest.fixture(params=SYSTEMS, ids=lambda system: "-".join(filter(None, system)))
def trained(request, checkpoints):
    arch, kind, *options = request.param
    torch.manual_seed(0)
    words, confident = toy.CODEC, flags.is_confident(arch)
    config = ModelConfig(
        *(len(words.words), words.writable, len(words.fields), 24, 0.0),
        **dict.fromkeys(["confident", "base_lm", "calibrated"], confident),
        family=arch.removeprefix("confident_"),
        form="sentences" if "sentences" in options else "paper",
        copies_pieces="copying" in options,
    )
    module = pieces = None
    if kind:
        module, pieces, _ = fetched = backbone.fetch(
            str(checkpoints / kind), family_of(config).shape, (0, 0), 0
        )
        config = replace(config, backbone=backbone.describe(kind, fetched))
    model = build(config, module).eval()
    if family_of(config).transformer:
        model.learn_pieces(pieces)
    elif "sentences" in options:
        model.learn_corpus(toy.id_pairs(), words.words.symbols)
    if confident:
        model.kappa.data.fill_(0.3)
    return Trained(model, codec_for(config, words, pieces), ReadOptions())


def batch(trained, records=RECORDS):
    codec = trained.codec
    sources = list(map(codec.encode_record, records))
    targets = [codec.encode_text(s.record.references[0].split(), s) for s in sources]
    return pad([source.ids for source in sources]), pad(targets)


def loss(trained, records=RECORDS, variational=None):
    model, family = trained.model, family_of(trained.model.config)
    if model.config.confident:
        return family.confident(model, *batch(trained, records), variational).total
    return family.likelihood(model, *batch(trained, records)).total


def texts(trained, records=RECORDS, **settings):
    model = ModelWriter(trained, Options(**{"beam": 3, "max_len_b": 9} | settings))
    return best_texts(faithful_writer(model, model) if model.options.faithful else model, records)


def test_the_kit_covers_every_architecture():
    assert {arch for arch, *_ in SYSTEMS} == set(flags.ARCHITECTURES)


@pytest.mark.parametrize("without_replacement", [False, True])
def test_every_weight_gets_a_gradient(trained, without_replacement):
    trained.model.train()
    loss(trained, variational=Variational(without_replacement=without_replacement)).backward()
    for name, weight in trained.model.named_parameters():
        assert weight.grad is not None, name
        assert weight.grad.isfinite().all(), name
        # A softmax ignores a bias on its keys.
        assert weight.grad.any() or name.endswith(("key.bias", "k_proj.bias")), name


def test_a_batch_equals_its_records_one_by_one(trained):
    alone = sum(loss(trained, [record]) for record in RECORDS)
    assert loss(trained).item() == pytest.approx(alone.item(), rel=1e-4)
    for together, record in zip(texts(trained), RECORDS, strict=True):
        (single,) = texts(trained, [record])
        assert (together.text, together.score) == (single.text, pytest.approx(single.score, 1e-3))


def test_decoding_step_by_step_gives_the_training_probabilities(trained):
    model, family = trained.model, family_of(trained.model.config)
    # Every word here can be written or copied; the structure-aware model scores copies as <unk>.
    records = [replace(record, references=("is a poet",)) for record in RECORDS]
    source, target = batch(trained, records)
    with torch.no_grad():
        decoding, total = family.decoding(model, source, False), 0
        for ids in target.split(1, 1):
            weights = decoding.weights()[:, 0]
            assert weights.sum(1).tolist() == pytest.approx([1] * len(source), abs=1e-4)
            total -= weights.gather(1, ids).log().sum().item()
            decoding.advance(torch.zeros_like(ids), ids)
        wanted = family.likelihood(model, source, target).total.item()
    if model.config.family == "structure_aware_seq2seq":
        assert total <= wanted + 1e-3  # "poet" may also gain the unknown word's share
    else:
        assert total == pytest.approx(wanted, rel=1e-4)


def test_the_model_folder_gives_the_same_output(trained, tmp_path):
    save_folder(trained, tmp_path / "model")
    loaded = load_model(tmp_path / "model")
    assert loss(loaded).item() == loss(trained).item()
    assert texts(loaded) == texts(trained)
    assert len(list(loaded.model.parameters())) == len(list(trained.model.parameters()))


def test_it_learns_a_text_and_shows_where_its_words_come_from(trained):
    # No tiny tokeniser but BART's has these letters.
    record = Record(0, (("name", "Ivić"), ("town", "Łódź")), ("ivić is łódź",))
    optimiser = torch.optim.Adam(trained.model.parameters(), 0.008)
    for _ in range(200):
        optimiser.zero_grad()
        (total := loss(trained, [record])).backward()
        optimiser.step()
        if total < 1:
            break
    (result,) = texts(trained, [record], max_len_b=20)
    assert result.text == "Ivić is Łódź"
    assert [token.source and token.source.field for token in result.tokens] == [
        "name", None, "town"
    ]  # fmt: skip
    (forced,) = force(trained, [record], [result.text])
    for token, same in zip(result.tokens, forced, strict=True):
        assert 0 < token.confidence == pytest.approx(same.confidence, abs=1e-4)


def test_a_record_and_a_text_far_beyond_the_limits(trained):
    record = Record(0, tuple((f"field_{i}", "x" * 700 if i == 0 else "a b c") for i in range(300)))
    assert len(texts(trained, [record, Record(1, ())])) == 2
    assert len(force(trained, [record], ["is a poet " * 60])[0]) == 180


def test_a_faithful_search_writes_only_whole_permitted_words(trained):
    permitted = {"ann", "lee", "poet", "leeds", "is", "a"}
    (best,) = texts(trained, RECORDS[:1], faithful=True, nbest=3, max_len_b=30)
    written = [r for r in (best, *best.alternatives) if "composed" not in (r.reason or "")]
    assert all(result.status in ("checked", "needs_review") for result in written)
    assert {token.token for result in written for token in result.tokens} <= permitted
    assert any(result.tokens for result in written)
