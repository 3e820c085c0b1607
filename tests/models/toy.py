"""Small random models and batches."""

import torch

from cdec.models.batching import pad
from cdec.models.config import ModelConfig
from cdec.models.paper.pointer_generator import PointerGenerator
from cdec.records import Record
from cdec.text.codec import Codec, Spelling
from cdec.text.vocabulary import Vocabulary
from cdec.text.words import Tokeniser

CODEC = Codec(
    tokeniser=Tokeniser(tokenised=True),
    words=Vocabulary(["is", "a", "poet", "leeds"]),
    writable=7,  # "leeds" is read, but only copied
    fields=Vocabulary(["name", "job", "town"]),
    spelling=Spelling(),
    max_source=50,
    max_target=50,
    longest_text=8,
)
PAIRS = [
    ({"name": "ann lee", "job": "poet", "town": "leeds"}, "ann lee is a famous poet leeds"),
    ({"name": "bo"}, "bo is a poet"),
    ({"name": "cy cy", "town": "york"}, "cy"),
]
VARIANTS = {
    "confident": {},
    "no base LM": {"base_lm": False},
    "no calibration": {"calibrated": False},
    "linearised": {"linearised": True},
    "plain": {"confident": False, "base_lm": False, "calibrated": False},
}


def model(seed=0, dtype=torch.float64, **changes):
    torch.manual_seed(seed)
    settings = {"width": 6, "dropout": 0.0} | changes
    config = ModelConfig(len(CODEC.words), CODEC.writable, len(CODEC.fields), **settings)
    network = PointerGenerator(config).to(dtype)
    with torch.no_grad():
        for weight in network.parameters():
            weight.add_(torch.randn_like(weight) * 0.5)
    return network


def records(pairs=PAIRS):
    return [Record(i, tuple(pair[0].items())) for i, pair in enumerate(pairs)]


def sources(pairs=PAIRS):
    return list(map(CODEC.encode_record, records(pairs)))


def batch(pairs=PAIRS):
    encoded = sources(pairs)
    targets = [
        CODEC.encode_text(text.split(), s) for s, (_, text) in zip(encoded, pairs, strict=True)
    ]
    return pad([source.ids for source in encoded]), pad(targets)


def gradients(network, loss):
    names, weights = zip(*network.named_parameters(), strict=True)
    found = torch.autograd.grad(loss, weights, materialize_grads=True, retain_graph=True)
    return dict(zip(names, found, strict=True))


def id_pairs(pairs=PAIRS):
    """Each record's ids with its text's, as a corpus stores them."""
    return [
        (source.ids, CODEC.encode_text(text.split(), source))
        for source, (_, text) in zip(sources(pairs), pairs, strict=True)
    ]
