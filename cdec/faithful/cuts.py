"""Proposing ranges of words to cut so that a faulty span goes and a sentence is left.

The guesses at grammar come from `ShallowParse`. In the examples, [brackets] show the cut.
"""

from collections.abc import Iterator

from cdec.text.document import SENTENCE_ENDS
from cdec.verify import grammar
from cdec.verify.grammar import AND, RELATIVES, word_set
from cdec.verify.shallow_parse import ShallowParse, WordRange
from cdec.verify.values.terms import terms_of

_TAILS = grammar.CLAUSE_OPENERS | word_set(", ; -- best known der die")
_ENDS = SENTENCE_ENDS | word_set(", ; )")
_PAUSES = word_set(", ; --")
_OF = word_set("of 's von")


def cuts(text: ShallowParse, start: int, end: int) -> Iterator[WordRange]:
    """Yield cuts that remove words `start` to `end`, the smallest first."""
    found = _cuts(text, start, end)
    return (
        cut
        for cut in found
        if _leaves_sentence(text, *cut) and not _drops_former_qualifier(text, *cut)
    )


def _leaves_sentence(text: ShallowParse, start: int, end: int) -> bool:
    """Does the sentence go whole, or keep its verb? "Orb [costs] $40" does neither.

    Where no verb can be told, any word might be it.
    """
    sentence = text.sentence(start)
    if start == sentence.start and end >= sentence.stop:
        return True
    if text.bracket(start) or (text.keys[start] == "(" and text.keys[end - 1] == ")"):
        return True
    verbs = text.main_verbs(sentence)
    return bool(verbs) and not any(start <= verb < end for verb in verbs)


def _drops_former_qualifier(text: ShallowParse, start: int, end: int) -> bool:
    """Would the cut say that something still holds? "A [former] mayor" is not a mayor."""
    kept = end < len(text.words) and text.is_content(end)
    return kept and not grammar.NO_LONGER.isdisjoint(text.keys[start:end])


def _cuts(text: ShallowParse, start: int, end: int) -> Iterator[WordRange]:
    if start and (sentence := text.sentence(start)).start == start and end >= sentence.stop:
        yield start, min(sentence.stop + 1, len(text.words))
    if text.is_wrong(start, end) or text.keys[end] == "%":
        yield from _large_cuts(text, start, end)  # no word cut out of a wrong value mends it
        return
    if start and text.keys[start] in _TAILS and text.keys[end] in _ENDS:
        lead = start - (text.keys[start - 1] in _PAUSES)
        if text.can_end(lead - 1):
            yield lead, end  # a clause that is marked whole: "a painter[, who won a medal]"
    start, end = text.core(start, end)
    if text.keys[start - 1] == text.keys[end] == '"':
        start, end = start - 1, end + 1
    if text.keys[start - 1].isdecimal() and terms_of(text.keys[start], "en")[0].month:
        # A day is no use without its month: "(born [4 May 1900] in Leeds)".
        start, last = start - 1, text.run(start, start + 1)[1]
        end = max(last, end - (text.keys[end - 1] in grammar.PREPOSITIONS))
        if text.bracket(start) and text.keys[end] in grammar.PREPOSITIONS:
            yield start, end
    else:
        yield from _word_cuts(text, start, end)
    if not (text.is_verb(start) and text.is_content(start - 1)):
        yield from _phrase_cuts(text, *text.run(start, end))
    yield from _large_cuts(text, start, end)


def _large_cuts(text: ShallowParse, start: int, end: int) -> Iterator[WordRange]:
    """Yield a part of a bracket, the bracket, the last clause, or the sentence."""
    keys, sentence = text.keys, text.sentence(start)
    if inner := text.bracket(start):
        # The commas of "May 4, 1990" and "Leeds, England" divide nothing.
        marks = [
            i for i in inner if keys[i] == ";" or (keys[i] == "," and not text.is_value(i + 1))
        ]
        marks = [i for i in marks if keys[i] == ";" or not keys[i + 1][0].isdecimal()]
        left = max((i for i in marks if i < start), default=None)
        right = min((i for i in marks if i >= end), default=None)
        if left is not None:
            yield left, right or inner.stop
        elif right is not None:
            yield inner.start, right + 1
        yield inner.start - 1, inner.stop + 1
    for i in range(start, sentence.start + 2, -1) if not inner else ():
        if keys[i] in _TAILS and keys[i - 1] not in _TAILS and not text.bracket(i):
            verbs = (grammar.COPULAS | {"has"}).intersection(keys[sentence.start : i - 1])
            if verbs and text.can_end(i - 1):
                yield i, sentence.stop
                break
    if sentence.start:  # the first cannot go: the rest lean on it for their subject
        yield sentence.start, min(sentence.stop + 1, len(text.words))


def _word_cuts(text: ShallowParse, start: int, end: int) -> Iterator[WordRange]:
    """Yield some words of a noun phrase."""
    keys, (first, last) = text.keys, text.run(start, end)
    if not text.is_content(start):
        named = end == start + 1 and not text.words[start].punctuation  # "Ada [May] Quill"
        if (named or keys[start] == '"') and text.is_value(start - 1) and text.is_value(end):
            yield start, end
        return
    indefinite = keys[first - 1] in grammar.INDEFINITE
    in_subject = grammar.COPULAS.isdisjoint(keys[:start]) and not text.bracket(start)
    adverb = keys[start].endswith("ly") or (keys[start - 1] in RELATIVES and text.is_verb(end))
    if adverb and end == start + 1 and not text.is_value(end):
        yield start, end  # "who [last] played"
    elif indefinite and keys[end] == "'s":
        yield start, end + 1  # "a [men's] coach"
    elif end < last:
        if all(text.names_field(i) or text.is_filler(i) for i in range(end, last)):
            return  # "has a [poor] rating" would say nothing
        if _is_modifier(text, start, end):
            yield start, end
    elif first < start and text.is_value(start - 1) and not indefinite:
        bare = keys[first - 1] in grammar.PREPOSITIONS or text.bracket(start)
        named = in_subject and keys[end] in grammar.COPULAS | {"(", ","}
        if named or (bare and not keys[start - 1].isdecimal()):
            yield start, end  # "for Leeds [F.C.]"
    elif text.is_nationality(start - 1) and keys[end] in AND | {","} and text.is_content(end + 1):
        yield start, end + 1  # "a Welsh [poet and] painter"


def _is_modifier(text: ShallowParse, start: int, end: int) -> bool:
    """Do these words qualify the next one? A verb, as in "a shop [serving] tea", does not."""
    keys, (first, last) = text.keys, text.run(start, end)
    before, opening = keys[start - 1], text.sentence(start).start
    if text.in_one_field([start - 1, end]) or text.is_nationality(start - 1):
        return True  # "John [Paul] Smith", "a Welsh [abstract] painter"
    if before in grammar.ARTICLES | grammar.PREPOSITIONS - {"to"}:
        return before in grammar.INDEFINITE or text.is_value(end)  # "a [famous] painter"
    if any(text.is_verb(i) or keys[i] in grammar.PREPOSITIONS for i in range(start, end)):
        return False
    if first == opening and keys[last] in grammar.AUXILIARIES | {"("}:
        return keys[end][0].isalpha()  # in the subject: "[Sir] Tom Ash is"
    common_noun = text.words[end].token[0].islower()
    if before in AND | {","}:  # "a poet and [famous] painter", "a [film and] [radio] actor"
        both_go = common_noun and not text.words[start - 2].supported
        return both_go or text.in_one_field([start - 2, end])
    if first == start:  # "(born [Anne] Ada Quill)"
        opens = start == opening or before in grammar.COPULAS or bool(text.bracket(start))
        return opens and text.is_value(end)
    return common_noun and keys[first - 1] in grammar.INDEFINITE  # "a red [desk] lamp"


def _phrase_cuts(text: ShallowParse, start: int, end: int) -> Iterator[WordRange]:
    """Yield a whole noun phrase, with the words that lead to it and those that modify it."""
    keys = text.keys
    while keys[end] in _OF or (keys[end] == "(" and ")" in keys[end:]):
        after = end + 1 + (keys[end + 1] in grammar.DETERMINERS)
        end = keys.index(")", end) + 1 if keys[end] == "(" else text.run(after, after + 1)[1]
        end = min(end, len(text.words))
    lead = start
    while keys[lead - 1] in grammar.DETERMINERS and text.is_content(start):
        lead -= 1
    listed = keys[end] in AND | {","} and text.is_content(end + 1) and not text.is_verb(end + 1)
    if listed and text.is_content(start) and keys[lead - 1] not in AND | _PAUSES | {"(", "."}:
        yield start, end + 1  # "a [poet and] painter"
    if keys[end] not in _ENDS | _TAILS | grammar.PREPOSITIONS:
        return
    if keys[lead] not in _TAILS | grammar.PREPOSITIONS:
        lead -= 1
    if keys[lead] not in _TAILS | grammar.PREPOSITIONS or lead < text.sentence(start).start + 2:
        return
    if keys[lead] in grammar.PREPOSITIONS and keys[end] in AND and not text.is_verb(end + 1):
        return  # "for [Leeds] and the national team"
    if text.is_verb(lead - 1) and keys[lead] in grammar.PREPOSITIONS:
        if keys[end] in grammar.PREPOSITIONS:
            yield lead, end  # "plays [for Leeds] as a winger"
        while text.is_verb(lead - 1) or keys[lead - 1] in _TAILS | grammar.COPULAS | {"has"}:
            lead -= 1
        if keys[lead] not in _TAILS or keys[end] in grammar.PREPOSITIONS:
            return
    while keys[lead - 1] in _PAUSES | AND:
        lead -= 1
    # What follows a clause's own verb cannot outlive it.
    verbal = not RELATIVES.isdisjoint(keys[lead:end])
    if lead > 0 and text.can_end(lead - 1) and not (verbal and keys[end] not in _ENDS):
        yield lead, end  # "a painter [from Leeds]"
