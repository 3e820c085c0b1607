"""The settings and defaults of phrase tables and their decoder. `--help` imports this."""

from collections.abc import Sequence
from dataclasses import dataclass

METHODS = ("posterior", "viterbi", "union", "intersection")
# Where tuning starts. The first weight of each set stays at 1, since only their ratios matter.
FEATURES = {"hmm": 1.0, "model1": 0.5, "consistency": 1.0, "bilingual": 0.0, "monolingual": 0.0}
TAU = 10.0
WEIGHTS = {
    "language_model": 1.0,
    "source_given_target": 0.4,
    "lexical_source_given_target": 0.2,
    "target_given_source": 0.9,
    "lexical_target_given_source": 0.2,
    "phrases": 0.0,
    "words": 2.0,
    "distortion": -0.05,
}
BEAM, TUNING_BEAM = 200, 40
MOST_ALIGNED = 500  # words of a new sentence; the time to align grows with the cube
MOST_WORDS = 62  # that the decoder takes at once: it keeps one bit for each


@dataclass(frozen=True)
class PhraseSettings:
    method: str = METHODS[0]
    features: Sequence[str] = tuple(FEATURES)
    tau: float | None = None  # None: tuned
    max_phrase_length: int = 7
    max_sentence_length: int = 60
    distortion_limit: int = 12
    tuning_steps: int = 40
