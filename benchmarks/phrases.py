"""The experiments of Deng, Xu & Gao 2008 on the Tanaka corpus, Japanese to English.

Every table is tuned on the development set alone, then translates the test set once.
"""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from benchmarks import harness
from cdec.metrics.scoring import compare
from cdec.phrases.bitext import Bitext, read_bitext
from cdec.phrases.settings import BEAM, FEATURES, PhraseSettings
from cdec.phrases.training import Parameters, Trainer
from cdec.phrases.tuning import bleu_statistics
from cdec.report.plot import ACCENT, to_svg

ABLATION = {"posteriors": ("hmm", "model1"), "and consistency": ("hmm", "model1", "consistency")}
TAUS = (2, 4, 6, 8, 10, 12, 14, 18)
PLOT = Path(__file__).parents[1] / "docs" / "phrases-tau.svg"


def tanaka(split: str) -> Bitext:
    prefix = str(harness.DATA / "tanaka" / split)
    return read_bitext(prefix, ("ja", "en"), PhraseSettings().max_sentence_length)


def main() -> None:
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    usual, held_out = PhraseSettings(), [tanaka("dev"), tanaka("test")]
    trainer = Trainer(tanaka("train"), held_out, "union", usual.max_phrase_length)
    systems = {"viterbi": replace(usual, method="viterbi"), "posterior": usual}
    systems |= {name: replace(usual, features=features) for name, features in ABLATION.items()}
    runs = {name: (settings, trainer.tune(settings)) for name, settings in systems.items()}
    # These keep the tuned λ, so they differ from the posterior table in one thing only.
    best = runs["posterior"][1]
    for method in ("intersection", "union"):
        settings = replace(usual, method=method)
        runs[method] = settings, trainer.tune_decoder(settings, best)
    for tau in TAUS:
        runs[f"tau {tau}"] = usual, trainer.tune_decoder(usual, best._replace(tau=tau))
    scores = compare([_statistics(trainer, *run) for run in runs.values()])
    figures = {
        name: _describe(trainer, *run)
        | {"bleu": score["bleu"], "interval": score["interval"]["bleu"], "p": score["p"]["bleu"]}
        for (name, run), score in zip(runs.items(), scores, strict=True)
    }
    harness.record("phrases", {"tables": figures})
    PLOT.write_text(plot(figures), encoding="utf-8")


def _statistics(trainer: Trainer, settings: PhraseSettings, parameters: Parameters) -> np.ndarray:
    test = trainer.held_out[1]
    translations = trainer.decoder(settings, parameters, test).translate(parameters.weights, BEAM)
    return bleu_statistics(translations, test.references)


def _describe(trainer: Trainer, settings: PhraseSettings, parameters: Parameters) -> dict[str, Any]:
    figures: dict[str, Any] = {
        "entries": int(np.count_nonzero(trainer.counts(settings, parameters)))
    }
    if settings.method != "viterbi":
        figures["lambda"] = dict(zip(FEATURES, parameters.features.tolist(), strict=True))
        figures["tau"] = parameters.tau
    return figures | {"dev bleu": parameters.bleu}


def plot(figures: dict[str, Any]) -> str:
    points = [figures[f"tau {tau}"] for tau in TAUS]
    bleu, sizes = [p["bleu"] for p in points], [p["entries"] / 1e6 for p in points]
    figure = Figure(figsize=(7.2, 4.6), layout="constrained")
    axes = figure.add_subplot(xlabel="τ", ylabel="test BLEU")
    axes.set_title("BLEU and table size against τ", loc="left")
    axes.plot(TAUS, bleu, "o-", color=ACCENT, label="BLEU")
    axes.axhline(figures["viterbi"]["bleu"], color=ACCENT, ls=":", label="BLEU, Viterbi table")
    right = axes.twinx()
    right.plot(TAUS, sizes, "s-", color="#b4530a", label="table size")
    right.set_ylabel("millions of phrase pairs")
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    return to_svg(figure)


if __name__ == "__main__":
    main()
