"""Building a `Codec` from training records: vocabularies, subwords and spelling."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from cdec.records import Record
from cdec.text.codec import Codec, Spelling
from cdec.text.paragraphs import BREAKS, running_text
from cdec.text.spacing import SpacingCounts
from cdec.text.subwords import Subwords
from cdec.text.vocabulary import RESERVED, Vocabulary
from cdec.text.words import Tokeniser, fold, plain, starts_sentence

_SPACED_TEXTS = 20_000  # enough to learn spacing from
_COMMON_SHARE = 0.02


@dataclass(frozen=True)
class CodecOptions:
    """A count or size of None follows the corpus."""

    max_source: int = 512
    max_target: int = 256
    text_words: int = 20_000
    record_words: int = 10_000
    text_threshold: int | None = None
    record_threshold: int | None = None
    subwords: bool = False
    subword_size: int | None = None


def learn_codec(
    records: Iterable[Record],
    field_names: Sequence[str],
    tokeniser: Tokeniser,
    options: CodecOptions,
) -> Codec:
    """`field_names` are those of the whole corpus."""
    counts = _Counts()
    for record in records:
        counts.add(record, tokeniser)
    codec = Codec(
        tokeniser,
        Vocabulary([]),
        RESERVED,
        Vocabulary(field_names),
        counts.spelling(),
        options.max_source,
        options.max_target,
        min(len(counts.longest), options.max_target),
    )
    if options.subwords:
        everything = counts.written + counts.read
        size = options.subword_size or min(8000, max(500, counts.texts))
        codec = replace(codec, subwords=Subwords.learn(everything, size))
        codec = replace(codec, longest_text=min(len(codec.units(counts.longest)), codec.max_target))
        writable = ranked(Counter(codec.units(list(counts.written))), 1, options.text_words)
        readable = ranked(Counter(codec.units(list(counts.read))), 1, options.record_words)
    else:
        threshold = min(5, max(1, round(math.log2(counts.texts)) - 5))
        # Only uses that the record cannot supply count. A name that is always copied stays out
        # of the output vocabulary, and so cannot be written about a record that lacks it.
        uses = Counter({word: counts.uncopied[word] for word in counts.written})
        needed = threshold if options.text_threshold is None else options.text_threshold
        for word in BREAKS.keys() & uses.keys():  # however rare, it cannot be copied
            uses[word] = max(uses[word], needed)
        writable = ranked(uses, needed, options.text_words)
        rare = options.record_threshold or 2 * max(threshold, 2)
        readable = ranked(counts.read, rare, options.record_words)
    words = Vocabulary(dict.fromkeys(writable + readable))
    return replace(codec, words=words, writable=RESERVED + len(writable))


def ranked(counts: Counter[str], threshold: int, limit: int) -> list[str]:
    frequent = [word for word, count in counts.items() if count >= threshold]
    return sorted(frequent, key=lambda word: (-counts[word], word))[:limit]


class _Counts:
    def __init__(self) -> None:
        self.texts = 0
        self.longest: list[str] = []
        self.read: Counter[str] = Counter()  # records that hold the word
        self.written: Counter[str] = Counter()  # texts that hold it
        self.uncopied: Counter[str] = Counter()  # texts that hold it while their record does not
        self.spellings: Counter[str] = Counter()  # inside a sentence, where case is the word's own
        self.capitalised = 0
        self.spacing = SpacingCounts()
        self.lowered: defaultdict[str, int] = defaultdict(int)  # field -> votes for less against

    def add(self, record: Record, tokeniser: Tokeniser) -> None:
        present: set[str] = set()
        capitals: dict[str, str] = {}
        for name, value in record.fields:
            words = tokeniser.value_words(value)[1]
            present.update(map(fold, words))
            if not value.islower():
                capitals.update((word.lower(), name) for word in words if word.istitle())
        self.read.update(present)
        for text in map(running_text, record.references):
            words = tokeniser.split_like(text, present)
            folded = set(map(fold, words))
            self.texts += 1
            self.longest = max(self.longest, words, key=len)
            self.written.update(folded)
            self.uncopied.update(folded - present)
            if not tokeniser.tokenised and self.texts <= _SPACED_TEXTS:
                self.spacing.add(text, words)
            inner = []
            for i, word in enumerate(words):
                if starts_sentence(words, i):
                    self.capitalised += word[0].isupper() - word[0].islower()
                else:
                    inner.append(word)
            self.spellings.update(inner)
            for word in inner if capitals else ():
                if word.lower() in capitals:
                    self.lowered[capitals[word.lower()]] += 1 if word.islower() else -1

    def spelling(self) -> Spelling:
        usual: dict[str, str] = {}
        for word, count in self.spellings.most_common(100_000):
            if count > 1:
                usual.setdefault(fold(word), plain(word))
        common = ranked(self.uncopied, max(2, round(_COMMON_SHARE * self.texts)), 200)
        return Spelling(
            {key: word for key, word in sorted(usual.items()) if word != key},
            [word for word in common if usual.get(word, word) == word],
            sorted(name for name, votes in self.lowered.items() if votes > 0),
            self.capitalised > 0,
            self.spacing.rules(),
        )
