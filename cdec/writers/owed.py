"""What a text must say of its record, where the corpus's texts say everything."""

from collections import Counter

from cdec.store.trained import Trained
from cdec.text.codec import EncodedRecord
from cdec.text.words import fold
from cdec.verify import grammar
from cdec.verify.statistics.corpus import load_statistics

_USUALLY = 0.7  # of the texts state a field, for it to be owed
_FUNCTION_WORDS = grammar.FUNCTION_WORDS["en"]


def owed_ids(trained: Trained, source: EncodedRecord) -> list[list[int]]:
    """For each value, or item of a list, return the output ids of which any one states it.

    A yes-or-no field is stated by the words of its name.
    """
    slots, codec = load_statistics(trained.statistics).slots, trained.codec
    if not slots.states_everything:
        return []
    items: list[set[str]] = []
    for fact, _ in source.facts:
        if slots.rate(fact.name) >= _USUALLY:
            is_answer = fact.value.lower() in grammar.YES | grammar.NO
            parts = [fact.name.replace("_", " ")] if is_answer else fact.value.split(", ")
            items += (set(map(fold, codec.tokeniser.value_words(part)[1])) for part in parts)
    # Of "first person, third person", "person" tells neither.
    uses = Counter(word for item in items for word in item)
    telling = (
        sorted(w for w in item if uses[w] == 1 and w[0].isalnum() and w not in _FUNCTION_WORDS)
        for item in items
    )
    # The last id tells words apart; the first may be a mere space.
    found = ([ids[-1] for ids in codec.spell(words, source) if ids] for words in telling)
    return [ids for ids in found if ids]
