"""Cutting words into sentencepiece subwords."""

import io
from collections import Counter
from functools import lru_cache

# Marks a piece that continues a word. No word holds white space, so nothing can collide with it.
CONTINUES = " "


class Subwords:
    def __init__(self, model: bytes) -> None:
        import sentencepiece

        self.model = model
        self._processor = sentencepiece.SentencePieceProcessor(model_proto=model)
        self.split = lru_cache(maxsize=1 << 17)(self._split)

    def __reduce__(self) -> tuple[type["Subwords"], tuple[bytes]]:
        return Subwords, (self.model,)

    def _split(self, word: str) -> tuple[str, ...]:
        pieces = self._processor.encode(word, out_type=str)
        if "".join(pieces) != word:  # sentencepiece reads U+2581 as a space
            return (word,)
        return pieces[0], *(CONTINUES + piece for piece in pieces[1:])

    @classmethod
    def learn(cls, counts: Counter[str], size: int) -> "Subwords":
        """Learn about `size` pieces from folded words and their counts."""
        import sentencepiece

        model = io.BytesIO()
        characters = len({character for word in counts for character in word})
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=(word for word, n in counts.items() for _ in range(min(n, 100))),
            model_writer=model,
            model_type="bpe",
            vocab_size=max(size, characters + 16),
            hard_vocab_limit=False,
            character_coverage=1.0,
            # Words are cut one by one and left unchanged, so that a value and its copy agree.
            add_dummy_prefix=False,
            normalization_rule_name="identity",
            minloglevel=2,
        )
        return cls(model.getvalue())
