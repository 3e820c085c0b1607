"""A pretrained tokeniser, applied word by word."""

import json
import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

_BASE_LETTER = re.compile(r"LATIN \w+ (?:LETTER|LIGATURE) (?:DOTLESS |SHARP )?(\w\w?)\b")
_FILLER = "x"
_LONGEST_WORD = 1000  # WordPiece gives up on a word of over 100 characters


class Pieces:
    """`definition` is the content of a `tokenizer.json`. A text may hold `limit` pieces."""

    def __init__(self, definition: str, limit: int) -> None:
        from tokenizers import Tokenizer

        self.definition, self.limit = definition, limit
        data = json.loads(definition) | {"truncation": None, "padding": None}
        self._marks_continuations = data["model"]["type"] == "WordPiece"
        # A generous allowance for the length of a text; English takes about 1.5 pieces, or 5 bytes.
        only_bytes = data["model"].get("byte_fallback") and data["model"].get("merges") == []
        self.most_a_word = 10 if only_bytes else 2.5
        if self._marks_continuations:
            data["pre_tokenizer"] = None  # or "hip-hop" would come back as three words
            data["model"]["max_input_chars_per_word"] = _LONGEST_WORD
        self._tokenizer = tokenizer = Tokenizer.from_str(json.dumps(data))
        self.special = {token["id"] for token in data["added_tokens"] if token["special"]}
        self.size: int = tokenizer.get_vocab_size()
        self.ids = lru_cache(maxsize=1 << 17)(self._ids)
        self.stand_in = lru_cache(maxsize=1 << 17)(self._stand_in)
        framed = tokenizer.encode(_FILLER)
        inner = [i for i, added in enumerate(framed.special_tokens_mask) if not added]
        self.head, self.tail = framed.ids[: inner[0]], framed.ids[inner[-1] + 1 :]

    def __reduce__(self) -> tuple[type["Pieces"], tuple[str, int]]:
        return Pieces, (self.definition, self.limit)

    def starts_word(self, id_: int) -> bool:
        piece: str = self._tokenizer.id_to_token(id_) or ""
        return not piece.startswith("##") if self._marks_continuations else piece[:1] in "▁Ġ"

    def word(self, ids: Sequence[int]) -> str:
        """What the pieces of one word spell."""
        return "".join(self._tokenizer.decode(list(ids)).split()).removeprefix(
            "" if self.starts_word(ids[0]) else "##"
        )

    def mark(self, symbol: str) -> tuple[int, ...]:
        """Punctuation as the model met it in pretraining, which is attached in most."""
        attached = self.ids(_FILLER + symbol)[len(self.ids(_FILLER)) :]
        return self.ids(symbol) if self._marks_continuations else attached

    def _ids(self, word: str) -> tuple[int, ...]:
        spaced = word if self._marks_continuations else f" {word}"
        return tuple(self._tokenizer.encode(spaced, add_special_tokens=False).ids)

    def _survives(self, word: str) -> bool:
        ids = self.ids(word)
        whole = [self.starts_word(i) for i in ids] == [True] + [False] * (len(ids) - 1)
        return whole and self.special.isdisjoint(ids) and self.word(ids) == word

    def _stand_in(self, word: str) -> str:
        """The nearest word that comes back unchanged from its pieces: `ivić` gives `ivic`."""
        if self._survives(word):
            return word
        near = "".join(c if self._survives(_FILLER + c) else _plain_letter(c) for c in word)
        return near if self._survives(near) else _FILLER


def byte_definition() -> str:
    """A `tokenizer.json` for ByT5, which ships none: three symbols, then one id for each byte."""
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors

    symbols = ["<pad>", "</s>", "<unk>"]
    # `ByteLevel` writes a printable byte as itself, and the others, in order, from U+0100 on.
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    substitutes = (letter for letter in alphabet if ord(letter) > 255)
    letters = [chr(byte) if chr(byte) in alphabet else next(substitutes) for byte in range(256)]
    ids = {piece: id_ for id_, piece in enumerate(symbols + letters)}
    tokenizer = Tokenizer(models.BPE(ids, [], byte_fallback=True))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    tokenizer.post_processor = processors.TemplateProcessing("$A </s>", None, [("</s>", 1)])
    tokenizer.add_special_tokens(symbols)
    return str(tokenizer.to_str())


def _plain_letter(character: str) -> str:
    found = _BASE_LETTER.match(unicodedata.name(character, ""))
    return found[1].lower() if found else _FILLER
