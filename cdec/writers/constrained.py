"""Turning each record's allowed words into constraints on the beam search."""

from weakref import WeakKeyDictionary

import torch

from cdec.records import Record
from cdec.search.constraints import ConstraintProcessor, Constraints, Trie
from cdec.store.trained import Trained
from cdec.text.codec import Codec, EncodedRecord
from cdec.text.vocabulary import RESERVED
from cdec.verify.statistics.corpus import CorpusStatistics, load_statistics
from cdec.verify.values.index import index_of
from cdec.writers.allowed_words import AllowedWords


class _ConstraintBuilder:
    def __init__(self, codec: Codec, statistics: CorpusStatistics) -> None:
        self._codec, self.statistics = codec, statistics
        # A model of whole words can write only its own; any other, all those of the corpus.
        known = [] if codec.subwords else codec.words.symbols[: codec.writable - RESERVED]
        self._allowed = AllowedWords(statistics, [*known, *statistics.slots.words])
        self.always = Trie(codec.spell(self._allowed.always, codec.encode_record(Record(0, ()))))

    def build(self, source: EncodedRecord, reward: float) -> Constraints:
        index = index_of(source.record, self.statistics.slots.lang)
        words = [*self._codec.present(source), *self._allowed.backed_by(index)]
        spelled = dict(zip(words, self._codec.spell(words, source), strict=True))
        rewards = []
        for rate, cues in self._allowed.coverage_targets(index):
            # The last id tells words apart; the first may be a mere space.
            ids = [spelled[word][-1] for word in cues if spelled.get(word)]
            rewards.append((reward * rate, ids))
        return Constraints(Trie(spelled.values()), rewards)


# Indexing the vocabulary takes longer than a batch, so it is done once for a model.
_builders: WeakKeyDictionary[torch.nn.Module, _ConstraintBuilder] = WeakKeyDictionary()


def constrain(
    trained: Trained, sources: list[EncodedRecord], threshold: float
) -> ConstraintProcessor:
    """Allow only words that each record may back, and reward the fields that texts state."""
    statistics, builder = load_statistics(trained.statistics), _builders.get(trained.model)
    if builder is None or builder.statistics is not statistics:
        builder = _builders[trained.model] = _ConstraintBuilder(trained.codec, statistics)
    constraints = [builder.build(source, trained.model.config.reward) for source in sources]
    return ConstraintProcessor(builder.always, constraints, threshold, trained.device)
