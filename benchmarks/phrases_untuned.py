"""How well the decoder translates with no tuning set, on five language pairs.

Four pairs are the translated messages of the programs in /usr/share/locale, so their figures
depend on what is installed. The rule for the weight was chosen on the development sets, less
the Korean one; the figures are the test sets'.
"""

import gettext
import random
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks import harness
from benchmarks.phrases import tanaka
from cdec.phrases.bitext import Bitext
from cdec.phrases.settings import TUNING_BEAM, PhraseSettings
from cdec.phrases.training import Trainer
from cdec.phrases.tuning import bleu
from cdec.phrases.word_order import swapped_share

LOCALES = Path("/usr/share/locale")
LANGUAGES = ("fr", "de", "tr", "ko")
TRAINING, HELD_OUT = 8_000, 500
FIXED = (-0.05, -0.8)  # the weights of distortion to compare with


def messages(language: str) -> list[Bitext]:
    """Training, development and test pairs from `language` to English, of 6 to 25 words."""
    pairs = {}
    for path in sorted((LOCALES / language).glob("LC_MESSAGES/*.mo")):
        with path.open("rb") as file:
            try:
                catalogue = gettext.GNUTranslations(file)._catalog  # type: ignore[attr-defined]
            except (UnicodeError, IndexError):  # a header that Python cannot read
                continue
        for english, foreign in catalogue.items():
            if isinstance(english, str) and english != foreign:
                pair = _words(foreign), _words(english)
                if all(6 <= len(side) <= 25 for side in pair):
                    pairs[tuple(pair[1])] = pair
    rows = list(pairs.values())
    random.Random(0).shuffle(rows)
    parts = rows[2 * HELD_OUT :][:TRAINING], rows[:HELD_OUT], rows[HELD_OUT : 2 * HELD_OUT]
    return [Bitext([s for s, _ in p], [t for _, t in p], [True] * len(p)) for p in parts]


def _words(text: str) -> list[str]:
    return re.findall(r"%?\w+|\S", text.lower())


def corpora() -> Iterator[tuple[str, list[Bitext]]]:
    train = Bitext(*(part[:TRAINING] for part in tanaka("train")))
    yield "ja", [train, tanaka("dev"), tanaka("test")]
    for language in LANGUAGES:
        yield language, messages(language)


def measure(train: Bitext, dev: Bitext, test: Bitext) -> dict[str, float]:
    settings = PhraseSettings(tuning_steps=0)
    trainer = Trainer(train, [dev, test], settings.method, settings.max_phrase_length)
    untuned, held_out = trainer.tune(settings), trainer.held_out[1]
    decoder = trainer.decoder(settings, untuned, held_out)

    def score(distortion: float) -> float:
        weights = np.append(untuned.weights[:-1], distortion)
        return bleu(decoder.translate(weights, TUNING_BEAM), held_out.references)

    chosen = float(untuned.weights[-1])
    scores = {weight: score(weight) for weight in {*FIXED, chosen}}
    return {
        "pairs": len(train.sources),
        "swapped": swapped_share(trainer.alignment),
        "distortion": chosen,
        "bleu": scores[chosen],
        **{f"bleu at {weight}": scores[weight] for weight in FIXED},
    }


def main() -> None:
    harness.record("phrases-untuned", {name: measure(*splits) for name, splits in corpora()})


if __name__ == "__main__":
    main()
