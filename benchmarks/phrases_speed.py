"""How long cdec-phrases takes on the Tanaka corpus, and Model 1 against NLTK's."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numba
from nltk.translate import AlignedSent, IBMModel1

from benchmarks import harness
from benchmarks.phrases import tanaka
from cdec.phrases.aligner import ITERATIONS, build_grid, train_model1
from cdec.phrases.alignment import align
from cdec.phrases.bitext import Bitext
from cdec.phrases.export import save_system
from cdec.phrases.sentences import WordIndex
from cdec.phrases.settings import BEAM, PhraseSettings
from cdec.phrases.training import Trainer
from cdec.phrases.translator import Translator

Seconds = dict[str, dict[str, float]]


@contextmanager
def timing(seconds: Seconds, stage: str) -> Iterator[None]:
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    seconds[stage] = {"wall": time.perf_counter() - wall, "cpu": time.process_time() - cpu}


def run(train: Bitext, valid: Bitext, folder: Path) -> Seconds:
    seconds: Seconds = {}
    with timing(seconds, "NLTK's Model 1"):
        pairs = zip(train.targets, train.sources, strict=True)
        IBMModel1([AlignedSent(*pair) for pair in pairs], ITERATIONS)
    with timing(seconds, "Model 1"):
        train_model1(*build_grid(WordIndex().add(train.sources), WordIndex().add(train.targets)), 0)
    with timing(seconds, "both models, both directions, symmetrised"):
        align(WordIndex().add(train.sources), WordIndex().add(train.targets))
    settings = PhraseSettings()
    with timing(seconds, "aligning and features"):
        trainer = Trainer(train, [valid], settings.method, settings.max_phrase_length)
    with timing(seconds, "tuning"):
        parameters = trainer.tune(settings)
    with timing(seconds, "writing the folder"):
        save_system(trainer, settings, parameters, folder, overwrite=True)
    with timing(seconds, "loading it and translating 500 sentences"):
        list(Translator(folder).translate([" ".join(words) for words in valid.sources], BEAM))
    return seconds


def main() -> None:
    train, valid = tanaka("train"), tanaka("dev")
    with tempfile.TemporaryDirectory() as folder:
        few = Bitext(*(part[:5] for part in train))
        run(few, few, Path(folder))  # so that nothing is compiled on the clock
        seconds = run(train, valid, Path(folder))
    theirs, ours = seconds["NLTK's Model 1"], seconds["Model 1"]
    ratios = {clock: theirs[clock] / ours[clock] for clock in ours}
    figures = {"threads": numba.config.NUMBA_NUM_THREADS, "seconds": seconds}
    harness.record("phrases-speed", figures | {"times as fast as NLTK": ratios})


if __name__ == "__main__":
    main()
