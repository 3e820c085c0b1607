"""Build the learned verifier from its sources, or adapt it to a user's labelled texts."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path
from random import Random

import torch

from cdec.errors import CdecError
from cdec.plugins.verifier import fit
from cdec.verify.learned.folder import Design, Model, load_model, new_model, save_model
from cdec.verify.loading import verifier_folder
from cdec.verify.training.datasets import read_infotabs, read_relations, read_spans
from cdec.verify.training.labels import LabelledText
from cdec.verify.training.mistakes import training_descriptions
from cdec.verify.training.mixture import Sources, make_examples, own_entries

logger = logging.getLogger(__name__)

MADE_TEXTS = 30_000
_SENTENCE_SHARE = 0.25  # of InfoTabS's sentences, for each made text
_BUILDING = ["--lr", "7e-4", "--max-tokens", "2000", "--max-epoch", "1"]
_ADAPTING = ["--lr", "3e-4", "--max-tokens", "1500", "--max-epoch", "1"]
_FEW_TEXTS = 20_000  # are not worth starting processes for


def read_sources(infotabs: Path | None = None, rel2text: Path | None = None) -> Sources:
    relations = list(read_relations(rel2text, Random(0))) if rel2text else []
    sentences = list(read_infotabs(infotabs)) if infotabs else []
    return Sources(own_entries(), training_descriptions(), relations, sentences)


def read_labelled(paths: Sequence[Path]) -> list[LabelledText]:
    texts = [text for path in paths for text in read_spans(path)]
    if not texts:
        raise CdecError(f"{paths[0]}: has no texts; give one JSON line for each")
    return texts


def build(sources: Sources, design: Design, made: int, flags: Sequence[str] = ()) -> Model:
    """Train a new adapter on texts made from the sources. `flags` are fairseq-train's."""
    torch.manual_seed(0)
    model = new_model(design)
    _train(model, sources, made, [], [*_BUILDING, *flags])
    return model


def adapt(
    model: Model,
    sources: Sources,
    labelled: Sequence[LabelledText],
    passes: int = 3,
    flags: Sequence[str] = (),
) -> None:
    """Train on the labelled texts, mixed with some of the sources' so that it forgets little."""
    given = [*labelled] * passes
    made = sum(len(text.text) for text in given) // 300
    _train(model, sources, made, given, [*_ADAPTING, *flags])


def adapt_folder(
    start: str | None, paths: Sequence[Path], folder: Path, passes: int, flags: Sequence[str]
) -> None:
    """Adapt the verifier named `start` to the labelled files, and write it to `folder`."""
    labelled = read_labelled(paths)
    model = load_model(verifier_folder(start))
    adapt(model, read_sources(), labelled, passes, flags)
    save_model(model, folder)


def _train(
    model: Model, sources: Sources, made: int, given: Sequence[LabelledText], flags: Sequence[str]
) -> None:
    if sources.sentences:
        given = [*given, *Random(made).choices(sources.sentences, k=int(_SENTENCE_SHARE * made))]
    processes = 1 if made + len(given) < _FEW_TEXTS else os.cpu_count() or 1
    examples = make_examples(sources, made, given, model.windows, len(given), processes)
    tokens = sum(len(example.window.ids) for example in examples)
    logger.info("training on %s windows, of %s tokens", f"{len(examples):,}", f"{tokens:,}")
    fit(model.network, examples, flags)
