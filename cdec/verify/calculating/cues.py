"""The English words that announce arithmetic. They belong to no one subject."""

from typing import NamedTuple

from cdec.verify.grammar import word_set
from cdec.verify.values.stemming import stem


def stems(words: str) -> frozenset[str]:
    """Return the words with their stems, since a function word is its own stem in a text."""
    return frozenset([*words.split(), *map(stem, words.split())])


class Measure(NamedTuple):
    """What an adjective measures, as the words that a column of it may have in its name."""

    sign: int  # 1 if more of the adjective means a greater number
    names: frozenset[str]  # none for "high", which suits any column
    inverse_names: frozenset[str]  # a faster runner has a smaller time


# Adjectives for more, those for less, the columns that they measure, and those that run backwards.
_MEASURES = [
    ("high great large big", "low small few", "", ""),
    ("tall", "short", "height", ""),
    ("long", "short", "length duration distance time runtime minutes seconds hours days km", ""),
    ("heavy", "light", "weight mass wt", ""),
    ("wide broad", "narrow", "width", ""),
    ("deep", "shallow", "depth", ""),
    ("expensive costly dear pricey", "cheap affordable", "price cost fee fare usd eur gbp", ""),
    ("warm hot", "cold cool", "temp temperature celsius feels", ""),
    ("fast quick", "slow", "speed gust", "time duration seconds minutes"),
    ("old", "young new recent", "age", "born birth founded built opened released year"),
    ("late", "early", "year", ""),
    ("populous", "", "population", ""),
    ("strong", "weak", "strength speed force", ""),
]
ADJECTIVES: dict[str, list[Measure]] = {}
for _more, _less, _names, _inverse in _MEASURES:
    for _sign, _words in ((1, _more), (-1, _less)):
        for _word in _words.split():
            ADJECTIVES.setdefault(_word, []).append(Measure(_sign, stems(_names), stems(_inverse)))


def _graded(ending: str) -> dict[str, str]:
    """Map "bigger", "heavier" and "wider" to their adjectives, beside forms that never occur."""
    return {
        root + ending: word
        for word in ADJECTIVES
        for root in (word.removesuffix("e"), word + word[-1], word.removesuffix("y") + "i")
    }


# By the dimension of a unit, the words that a column of it may have in its name.
MEASURED = {
    dimension: ADJECTIVES[word][0].names
    for dimension, word in {"temperature": "hot", "speed": "fast", "mass": "heavy"}.items()
}
COMPARATIVES, SUPERLATIVES = _graded("er"), _graded("est")
MORE = {"more": 1, "less": -1}
MOST = {"most": 1, "least": -1}
PEAKS = dict.fromkeys(word_set("peak peaks peaked peaking top topped maximum"), 1) | {"minimum": -1}
EXCEEDS = stems("exceed outnumber outsell outsold outscore outweigh outperform surpass outpoll")
FACTORS = {"twice": 2.0, "double": 2.0, "half": 0.5, "triple": 3.0}

RISES = stems(
    """rise rose risen increase grow grew grown growth climb gain jump surge soar up doubled
    tripled"""
)
FALLS = stems(
    """fall fell fallen drop decline decrease shrink shrank shrunk contracted dip plunge slip slid
    slide tumble slump reduce reduction down halved"""
)
MULTIPLIES = {"doubled": 2.0, "tripled": 3.0, "halved": 0.5}
STEADILY = word_set("steadily consistently continuously every each")
CHANGES = stems("change return delta diff difference move movement net balance profit yoy")
NEGATIVE = FALLS | stems("loss lost lose deficit shortfall outflow negative below under")
POSITIVE = RISES | stems("profit surplus inflow positive above")
EARLIER = word_set("previous prev prior last old before start open opening initial original")

TOTALS = word_set(
    "total totals totalled totaled totalling totaling altogether combined together sum"
)
AVERAGES = stems("average mean avg")
QUANTITIES = stems("quantity qty count units number")
RANKS = stems("rank ranking position place seed")  # to climb is to get a smaller one
FRACTIONS = word_set("half third thirds quarter quarters majority")
EXCEPTIONS = word_set("except apart but besides")
GAPS = stems("margin gap difference lead ahead behind clear apart separate")
REMAINDERS = stems("off save short left remain spare unsold above below more fewer less extra")
RANGES = stems("range vary fluctuate span")
SPANS = stems("age old later earlier after before for last lasted span over stay took")
BEFORE = dict.fromkeys(word_set("before precedes preceded predates"), True)
BEFORE |= dict.fromkeys(word_set("after follows"), False)
BIRTHS = stems("birth born dob birthday")
DEATHS = stems("death died dod")

WINS = stems("win won beat beaten defeat victory victorious triumph overcame edged prevail")
LOSSES = stems("lose lost loss")
DRAWS = stems("draw drew tie tied stalemate")
VERDICTS = stems("winner loser champion elected")
SCORES = stems("score goals points pts runs votes sets fulltime final")
PART_SCORES = stems("half halftime ht quarter period penalty extratime extra")
