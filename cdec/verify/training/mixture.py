"""The examples for each stage of training: which sources, and how much of each."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from multiprocessing import get_context
from random import Random

from cdec.verify.learned.windows import Sizes, WindowMaker
from cdec.verify.training.chat import as_chat
from cdec.verify.training.counterfactuals import make_text
from cdec.verify.training.entries import CORPUS, MadeText, read_corpus
from cdec.verify.training.labels import Example, LabelledText, examples_of
from cdec.verify.training.mistakes import Description, as_written, with_changed_row

_RELATION_SHARE = 0.06  # of the made texts, from Rel2Text
_DESCRIPTION_SHARE = 0.36  # from the texts that models wrote
_CHANGED_SHARE = 0.3  # of the true ones among those, whose row is changed
_CHAT_SHARE = 0.06
_CHUNKS = 16  # each has a seed of its own, so the examples do not depend on the processes
_WORDS, _FACT_TOKENS = (1, 32, 48, 64, 96), (96, 128, 160, 224)


@dataclass(frozen=True)
class Sources:
    entries: Sequence[MadeText]  # cdec's own corpus
    descriptions: Sequence[Description] = ()
    relations: Sequence[MadeText] = ()
    sentences: Sequence[LabelledText] = ()  # with one label each

    def made_texts(self, count: int, random: Random) -> Iterator[LabelledText]:
        own = [field for entry in self.entries for field in entry.fields]
        others = [field for entry in self.relations for field in entry.fields]
        for _ in range(count):
            roll = random.random()
            if self.descriptions and roll < _DESCRIPTION_SHARE:
                text = _described(random.choice(self.descriptions), random)
            elif others and roll > 1 - _RELATION_SHARE:
                text = make_text(random.choice(self.relations), others, random)
            else:
                text = make_text(random.choice(self.entries), own, random)
            yield as_chat(text, random) if random.random() < _CHAT_SHARE else text


def _described(description: Description, random: Random) -> LabelledText:
    if not description.marks and random.random() < _CHANGED_SHARE:
        return with_changed_row(description, random)
    return as_written(description)


def own_entries() -> list[MadeText]:
    return [entry for path in sorted(CORPUS.glob("*.txt")) for entry in read_corpus(path)]


def make_examples(
    sources: Sources,
    made: int,
    given: Sequence[LabelledText],
    maker: WindowMaker,
    seed: int,
    processes: int = 1,
) -> list[Example]:
    """Cut into windows the `given` texts, and `made` new ones from the sources."""
    counts = [len(range(i, made, _CHUNKS)) for i in range(_CHUNKS)]
    arguments = (
        counts,
        [given[i::_CHUNKS] for i in range(_CHUNKS)],
        (f"{seed} {i}" for i in range(_CHUNKS)),
    )
    work = partial(_examples, replace(sources, sentences=()), maker)
    if processes == 1:
        return [example for chunk in map(work, *arguments) for example in chunk]
    with ProcessPoolExecutor(processes, get_context("spawn")) as pool:
        return [example for chunk in pool.map(work, *arguments) for example in chunk]


def _examples(
    sources: Sources, maker: WindowMaker, made: int, given: Sequence[LabelledText], seed: str
) -> list[Example]:
    random = Random(seed)
    examples = [example for text in given for example in examples_of(text, maker, Sizes())]
    for text in sources.made_texts(made, random):
        examples += examples_of(text, maker, Sizes(*map(random.choice, (_WORDS, _FACT_TOKENS))))
    return examples
