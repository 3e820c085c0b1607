"""Write a trained translation system to its folder."""

from pathlib import Path
from typing import Any

import numpy as np

from cdec.phrases import folder
from cdec.phrases.alignment import pharaoh_lines
from cdec.phrases.arpa import write_arpa
from cdec.phrases.moses import escape, write_table
from cdec.phrases.settings import FEATURES, WEIGHTS, PhraseSettings
from cdec.phrases.training import Parameters, Trainer
from cdec.phrases.word_model import write_word_model


def save_system(
    trainer: Trainer, settings: PhraseSettings, parameters: Parameters, path: Path, overwrite: bool
) -> int:
    """Write the table, both models and the alignments; return the number of phrase pairs."""
    table = trainer.pairs.table(trainer.counts(settings, parameters))
    config: dict[str, Any] = {
        "mode": folder.TEXT,
        "method": settings.method,
        "entries": len(table.sources),
        "max_phrase_length": settings.max_phrase_length,
        "distortion_limit": settings.distortion_limit,
        "weights": dict(zip(WEIGHTS, parameters.weights.tolist(), strict=True)),
        "valid_bleu": parameters.bleu,
    }
    if settings.method != "viterbi":
        config["lambda"] = dict(zip(FEATURES, parameters.features.tolist(), strict=True))
        config["tau"] = parameters.tau
    source_words, target_words = trainer.source_words.spellings(), trainer.target_words.spellings()
    with folder.writing(path, overwrite, config) as draft:
        write_table(
            draft / folder.TABLE,
            trainer.pairs.source.select(table.sources).to_strings(list(map(escape, source_words))),
            table.targets.to_strings(list(map(escape, target_words))),
            np.exp(table.scores).T.tolist(),
        )
        write_arpa(draft / folder.LANGUAGE_MODEL, trainer.model, target_words)
        write_word_model(draft / folder.WORD_MODEL, trainer.alignment, source_words, target_words)
        lines = pharaoh_lines(trainer.alignment)
        with (draft / folder.ALIGNMENT).open("w", encoding="utf-8", newline="") as out:
            out.writelines((next(lines) if kept else "") + "\n" for kept in trainer.kept)
    return len(table.sources)
