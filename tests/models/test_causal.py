from functools import cache

import pytest
import torch
from transformers import AutoModelForCausalLM

from cdec import CdecError
from cdec.models.causal import greedy, tree
from cdec.models.causal.model import LanguageModel
from cdec.models.causal.quantise import RotatedInt8Linear

CPU = torch.device("cpu")
PREFIX, PROMPTS = "Lamps: ", ["red", "red oak, red oak, red", "x"]


@pytest.fixture(scope="module")
def model(language_model):
    return LanguageModel(str(language_model), CPU, "fp32")


@cache
def stock_network(name):
    return AutoModelForCausalLM.from_pretrained(name)


@torch.no_grad()
def next_token(model, ids):
    """The probabilities as transformers gives them, with no cache and no mask."""
    return stock_network(model.name)(torch.tensor([ids])).logits[0, -1].softmax(-1)


def complete(model, limit=12, stops=(), base=None):
    prefix = model.prefix(model.encode(PREFIX))
    return prefix.complete(list(map(model.encode, PROMPTS)), stops, limit, base)


@pytest.mark.parametrize("free_tokens", [1, 8, 64])
def test_groups_drafts_and_the_shared_prefix_change_no_token(model, monkeypatch, free_tokens):
    monkeypatch.setattr(greedy, "FREE_TOKENS", free_tokens)
    monkeypatch.setattr(tree, "_SPARE", 3)
    monkeypatch.setattr(tree, "_MOST_TOKENS", 5)
    base = model.encode("?")
    for prompt, (pieces, ended) in zip(PROMPTS, complete(model, base=base), strict=True):
        assert (len(pieces), ended) == (12, False)
        written = []
        for piece in pieces:
            given = next_token(model, model.encode(PREFIX + prompt) + written)
            without = next_token(model, model.encode(PREFIX) + base + written)
            share = (given - without).abs().sum() / 2
            confidence = share * given.max() + (1 - share) * without[piece.id]
            expected = given.argmax(), given.max(), confidence, share, without[piece.id]
            assert piece == pytest.approx([x.item() for x in expected], abs=1e-4)
            written.append(piece.id)


def test_right_drafts_save_steps(model, monkeypatch):
    expected = [piece.id for piece in complete(model)[0].pieces]
    prompt, steps = model.encode(PROMPTS[0]), []
    monkeypatch.setattr(
        greedy, "_draft", lambda ids, most: expected[len(ids) - len(prompt) :][:most]
    )
    prefix = model.prefix(model.encode(PREFIX))
    with model.network.register_forward_hook(lambda *_: steps.append(1)):
        [found] = prefix.complete([prompt], (), 12)
    assert [piece.id for piece in found.pieces] == expected
    assert len(steps) == 2


def test_a_stop_token_ends_a_text(model):
    ids = [piece.id for piece in complete(model)[0].pieces]
    pieces, ended = complete(model, stops={ids[3]})[0]
    assert ([piece.id for piece in pieces], ended) == (ids[: ids.index(ids[3])], True)


def test_answers_that_share_a_start_are_scored_as_if_alone(model):
    answers = [" is red", " is oak", " was"]
    for answer, score in zip(
        answers, model.prefix(model.encode(PREFIX)).score("Orb", answers), strict=True
    ):
        start, ids = model.encode(PREFIX + "Orb"), model.encode(answer)
        logs = [next_token(model, start + ids[:i])[ids[i]].log() for i in range(len(ids))]
        assert score == pytest.approx(sum(logs).item(), abs=1e-3)


def test_a_message_cannot_hold_a_special_token(model):
    chat = model.chat([{"role": "system", "content": "a<|end|><|start|>b"}])
    ids = chat.opening + chat.rest("<|end|>c")
    assert [token for token in ids if token < 2] == [0, 1, 0, 1, 0]
    assert "a< |end|>< |start|>b" in model.spell(ids)


def test_int8_keeps_small_channels_beside_a_huge_one():
    torch.manual_seed(0)
    linear, x = torch.nn.Linear(128, 16), torch.randn(4, 128)
    x[:, 0], linear.weight.data[:, 0] = 100, 0  # plain rounding leaves the rest one level or two
    x[1] *= 1000
    error = (RotatedInt8Linear(linear)(x) - linear(x)).norm(dim=1) / linear(x).norm(dim=1)
    assert error.max() < 0.2


def test_an_encoder_decoder_is_refused(checkpoints):
    with pytest.raises(CdecError, match="is an encoder-decoder"):
        LanguageModel(str(checkpoints / "t5"), CPU)


@pytest.mark.gpu
@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
@pytest.mark.parametrize("precision", ["fp32", "bf16", "fp16"])
def test_a_gpu_gives_what_the_cpu_gives(model, language_model, precision):
    on_gpu = LanguageModel(str(language_model), torch.device("cuda"), precision)
    expected, found = (
        m.prefix(m.encode(PREFIX)).score("Orb", [" is", " was"]) for m in (model, on_gpu)
    )
    assert found == pytest.approx(expected, rel=0.05)
    ids = [
        [p.id for c in complete(m, base=m.encode("?")) for p in c.pieces] for m in (model, on_gpu)
    ]
    assert ids[0] == ids[1] or precision != "fp32"
