"""Forced decoding: how sure a trained model is of each word of a given text."""

import sys
from collections.abc import Sequence
from dataclasses import replace

import torch

from cdec.models.batching import pad
from cdec.models.confidence import TINY
from cdec.models.families import family_of
from cdec.records import Record
from cdec.results import Token
from cdec.store.trained import Trained
from cdec.text.detokenise import Emitted, realise
from cdec.text.paragraphs import BREAKS, with_break_words
from cdec.text.vocabulary import UNK
from cdec.writers.briefing import encode


@torch.inference_mode()
def force(
    trained: Trained, records: Sequence[Record], texts: Sequence[str]
) -> list[tuple[Token, ...]]:
    """Score the words of given texts by forced decoding. A word the model lacks scores 0."""
    codec = replace(trained.codec, max_target=sys.maxsize)
    sources = [encode(trained, record) for record in records]
    words = list(map(codec.text_words, map(with_break_words, texts), map(codec.present, sources)))
    units, ids_of = zip(*map(codec.forced, words, sources), strict=True)
    targets = pad(ids_of).to(trained.device)  # (B, T)
    read = pad([source.ids for source in sources]).to(trained.device)
    decoding = family_of(trained.model.config).decoding(trained.model, read)
    steps = []
    for ids in targets.split(1, 1):
        weights = decoding.weights()[:, 0]
        probability = weights.gather(1, ids) / weights.sum(1, keepdim=True).clamp(min=TINY)
        step = torch.cat([probability, *decoding.advance(torch.zeros_like(ids), ids)], 1)
        step[:, :2] *= ids != UNK
        steps.append(step)
    results = []
    for i, rows in enumerate(torch.stack(steps, 1).tolist()):
        unread = [[0.0] * len(rows[0])] * len(units[i])  # past the most that the model can take in
        output = [
            Emitted.of(UNK, row) for row in (rows[: len(ids_of[i]) - 1] + unread)[: len(unread)]
        ]
        tokens = realise(codec, sources[i], units[i], output)[1]
        written = [word for word in words[i] if word not in BREAKS]
        results.append(tuple(replace(t, token=w) for t, w in zip(tokens, written, strict=True)))
    return results
