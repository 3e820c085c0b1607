"""A list of symbols, after four reserved ids."""

from collections.abc import Iterable

BOS, PAD, EOS, UNK = range(4)  # fairseq's order
RESERVED = 4


class Vocabulary:
    """Reserved ids have no spelling here, so a value such as `</s>` is a word like any other."""

    def __init__(self, symbols: Iterable[str]) -> None:
        self.symbols = list(symbols)
        self.ids = {symbol: i for i, symbol in enumerate(self.symbols, RESERVED)}

    def __len__(self) -> int:
        return RESERVED + len(self.symbols)

    def __getitem__(self, id_: int) -> str:
        if id_ < RESERVED:
            raise IndexError(f"id {id_} is reserved")
        return self.symbols[id_ - RESERVED]
