"""Starting a new model from word vectors, or from a model of another corpus."""

import logging
from collections.abc import Iterator
from pathlib import Path

import torch
from torch import Tensor

from cdec.errors import CdecError
from cdec.store.trained import Trained
from cdec.text.vocabulary import RESERVED, Vocabulary
from cdec.text.words import fold

logger = logging.getLogger(__name__)


def vector_width(path: Path) -> int:
    for _, _, numbers in _vectors(path):
        return len(numbers.split())
    raise CdecError(
        f"{path}: holds no vectors; give a file with a word and its numbers on each line"
    )


@torch.no_grad()
def load_vectors(trained: Trained, path: Path) -> None:
    """GloVe's text format. Words that the file lacks keep their random vectors."""
    table, wanted = trained.model.get_parameter("embedding.weight"), dict(trained.codec.words.ids)
    width = table.shape[1]
    if (found := vector_width(path)) != width:
        raise CdecError(
            f"{path}: has vectors of {found} numbers, but the model's width is {width}; "
            f"pass --encoder-embed-dim {found}"
        )
    for number, word, numbers in _vectors(path):
        # Some releases hold phrases, whose later words stand before the numbers.
        if fold(word) in wanted and len(parts := numbers.split()) <= width:
            try:
                vector = torch.tensor([float(x) for x in parts])
            except ValueError:
                vector = torch.empty(0)
            if len(vector) != width or not vector.isfinite().all():
                raise CdecError(
                    f"{path}, line {number}: is not a word and {width} numbers; mend the line"
                )
            table[wanted.pop(fold(word))] = vector
    total = len(trained.codec.words.ids)
    logger.info("%s: has vectors for %d of %d words", path, total - len(wanted), total)


def _vectors(path: Path) -> Iterator[tuple[int, str, str]]:
    with path.open(encoding="utf-8-sig", errors="replace") as lines:
        for number, line in enumerate(lines, 1):
            word, _, numbers = line.strip("\r\n ").partition(" ")
            # word2vec and fastText start with the counts of rows and columns.
            if numbers and not (number == 1 and word.isdecimal() and numbers.isdecimal()):
                yield number, word, numbers


@torch.no_grad()
def transfer(old: Trained, new: Trained) -> None:
    """Copy what the two share. Words and fields are matched by name; new ones start at random."""
    words, fields = (old.codec.words, new.codec.words), (old.codec.fields, new.codec.fields)
    vocabularies = dict.fromkeys(["embedding.weight", "output.weight", "output.bias"], words)
    vocabularies |= dict.fromkeys(["word_bias", "symbols.word_bias"], words)
    vocabularies |= dict.fromkeys(["encoder.fields.weight", "fields.weight"], fields)
    weights = old.model.state_dict()
    for name, weight in new.model.state_dict().items():
        if name in vocabularies and name in weights:
            _copy_rows(weights[name], weight, *vocabularies[name])
        elif name.startswith("symbols.slot"):  # two rows for each of the first fields
            _copy_rows(weights[name].unflatten(0, (-1, 2)), weight.unflatten(0, (-1, 2)), *fields)
        elif name in weights and not name.startswith("cues."):  # those are the new corpus's
            weight.copy_(weights[name])
    fresh = [len(after.ids.keys() - before.ids.keys()) for before, after in (words, fields)]
    if any(fresh):
        logger.info("fine-tuning with %d new words and %d new fields", *fresh)


def _copy_rows(source: Tensor, target: Tensor, old: Vocabulary, new: Vocabulary) -> None:
    """An output layer has rows only for the first words."""
    known = old.symbols[: len(source) - RESERVED]
    shared = list(set(new.symbols[: len(target) - RESERVED]).intersection(known))
    rows = [[*range(RESERVED), *(names.ids[symbol] for symbol in shared)] for names in (old, new)]
    target[rows[1]] = source[rows[0]].to(target)
