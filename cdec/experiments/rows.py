"""Make the result file of each row of the tables: its test outputs and their statistics."""

import logging
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from cdec.corpus.building import BuildOptions, build_corpus
from cdec.corpus.folder import META, Corpus
from cdec.errors import CdecError
from cdec.experiments import systems
from cdec.experiments.runs import TrainingRun, load_result, save_result, train_all
from cdec.experiments.systems import BASELINE, BERT_TO_RNN, CONFIDENT, ROWS
from cdec.metrics.normaliser import Normaliser
from cdec.metrics.scoring import Scorer
from cdec.options import Options
from cdec.pipeline.generating import generate
from cdec.pipeline.models import Models
from cdec.pipeline.scoring import audit_totals
from cdec.records import Record
from cdec.text.learning import CodecOptions
from cdec.text.words import Tokeniser
from cdec.verify.loading import load_verifier

logger = logging.getLogger(__name__)

Result = dict[str, Any]


def open_corpus(data: Path, folder: Path) -> Corpus:
    """Open binarised data; a folder of raw splits is first binarised into `folder`, once."""
    if not data.is_dir() or (data / META).exists():
        return Corpus(data)
    if (folder / "data").exists():
        return Corpus(folder / "data")
    inputs = {name: str(data / name) for name in ("train", "valid", "test")}
    return build_corpus(inputs, folder / "data", BuildOptions())


@dataclass
class Experiment:
    """The runs and results for one corpus and preset, kept in `folder` so that work resumes."""

    corpus: Corpus
    folder: Path
    preset: str
    seeds: list[int]
    glove: str | None = None
    search: bool = False  # run the paper's grid search for ρ, γ and λ
    verifier: str | None = None  # of the audit's columns
    train_flags: tuple[str, ...] = ()  # added to every run
    jobs: int = 1

    def seeds_of(self, row: str) -> list[int]:
        """The seeds of a row. The small preset trains a pretrained model, which is slow, once."""
        is_slow = self.preset == "small" and systems.is_pretrained(ROWS[row].run)
        return self.seeds[:1] if is_slow else self.seeds

    def plan(self, rows: list[str]) -> list[TrainingRun]:
        """The runs that the rows need, except those whose flags the grid search will choose."""
        runs: list[TrainingRun] = []
        for row in rows:
            name = ROWS[row].run
            runs += self._trials(name) or [self._run(name, seed) for seed in self.seeds_of(row)]
        return list(dict.fromkeys(runs))

    def results(self, rows: list[str]) -> dict[str, list[Result]]:
        """For each row, a result for each seed. Only what is missing is made."""
        self._check_corpus()
        missing = [
            (r, seed) for r in rows for seed in self.seeds_of(r) if not self._is_done(r, seed)
        ]
        if any(ROWS[row].run == BERT_TO_RNN for row, _ in missing):
            self._make_subwords()
        names = dict.fromkeys(ROWS[row].run for row, _ in missing)
        train_all([trial for name in names for trial in self._trials(name)], self.jobs)
        train_all([self._best_run(ROWS[row].run, seed) for row, seed in missing], self.jobs)
        return {row: [self._result(row, seed) for seed in self.seeds_of(row)] for row in rows}

    @cached_property
    def records(self) -> list[Record]:
        records = [record for record in self.corpus.split("test") if record.references]
        if not records:
            raise CdecError(f"{self.corpus.path}: has no test texts to score against; add some")
        return records

    def new_scorer(self) -> Scorer:
        return Scorer(Normaliser.like(self.corpus.codec.tokeniser))

    def _check_corpus(self) -> None:
        """Refuse a folder that holds results for another corpus."""
        path = self.folder / "corpus.json"
        identity = {"vocabulary": self.corpus.codec.fingerprint(), "test": len(self.records)}
        if (found := load_result(path, ())) is None:
            save_result(path, {"flags": [], **identity})
        elif not identity.items() <= found.items():
            raise CdecError(f"{self.folder}: holds results for another corpus; give another one")

    def _data_for(self, name: str) -> Path:
        without_copying = self.preset == "paper" and name == BERT_TO_RNN
        return self.folder / "subwords" if without_copying else self.corpus.path

    def _make_subwords(self) -> None:
        if not (data := self._data_for(BERT_TO_RNN)).exists():
            inputs = {name: str(self.corpus.path / f"{name}.jsonl") for name in self.corpus.counts}
            words = self.corpus.codec.tokeniser
            codec = CodecOptions(subwords=True)
            build_corpus(
                inputs, data, BuildOptions(codec=codec, tokenised=words.tokenised, lang=words.lang)
            )

    def _run(self, name: str, seed: int, point: tuple[str, ...] = ()) -> TrainingRun:
        flags = systems.flags(name, self.preset, self.corpus.counts["train"]["pairs"], self.glove)
        folder = self.folder / "runs" / "-".join([name, *point[1::2], str(seed)])
        return TrainingRun(
            self._data_for(name), folder, (*flags, *point, *self.train_flags, "--seed", str(seed))
        )

    def _trials(self, name: str) -> list[TrainingRun]:
        points = systems.grid(name) if self.search else []
        return [self._run(name, self.seeds[0], tuple(point)) for point in points]

    def _best_run(self, name: str, seed: int) -> TrainingRun:
        """The run whose point of the grid had the best PARENT F1 on the validation set."""
        if not (trials := self._trials(name)):
            return self._run(name, seed)
        scores = [(trial.outcome() or {}).get("best") or 0 for trial in trials]
        return self._run(name, seed, tuple(systems.grid(name)[scores.index(max(scores))]))

    def _result_path(self, row: str, seed: int) -> Path:
        return self.folder / "rows" / f"{row}-{seed}.json"

    def _is_done(self, row: str, seed: int) -> bool:
        return self._result_path(row, seed).exists()

    def _result(self, row: str, seed: int) -> Result:
        run, path = self._best_run(ROWS[row].run, seed), self._result_path(row, seed)
        result = load_result(path, run.flags)
        if result is None:
            logger.info("scoring %s, seed %d", row, seed)
            result = self._truncate(seed) if row == "truncated" else self._decode(row, run)
            scorer = self.new_scorer()
            for record, text in zip(self.records, result["texts"], strict=True):
                scorer.add(record, text)
            result["statistics"] = scorer.statistics().tolist()
        elif result.get("verifier") == self.verifier:
            return result
        audit = audit_totals(load_verifier(self.verifier), self.records, result["texts"])
        result |= {"seed": seed, "audit": audit, "verifier": self.verifier}
        save_result(path, result)
        return result

    def _decode(self, row: str, run: TrainingRun) -> Result:
        threshold, calibrated = ROWS[row].threshold, ROWS[row].calibrated
        options = Options(path=run.folder / "model", threshold=threshold, calibrated=calibrated)
        models = Models(options)
        outputs = [text for _, text in generate(self.records, options, models)]
        kappa = models.trained.model.kappa
        return (run.outcome() or {}) | {
            "texts": [output.text for output in outputs],
            "kappa": None if kappa is None else kappa.item(),
        }

    def _truncate(self, seed: int) -> Result:
        long, short = (self._result(row, seed) for row in (BASELINE, CONFIDENT))
        texts, drop = truncated(long["texts"], short["texts"], self.corpus.codec.tokeniser.lang)
        return long | {"texts": texts, "words_dropped": drop}


def truncated(long: list[str], short: list[str], lang: str) -> tuple[list[str], int]:
    """Cut `long` texts to the mean length of the `short`. Return them, and the words each lost."""
    tokeniser = Tokeniser(lang=lang)  # outputs are running text
    words = [list(map(tokeniser.split, texts)) for texts in (long, short)]
    drop = max(0, round((sum(map(len, words[0])) - sum(map(len, words[1]))) / len(long)))
    return [tokeniser.join(text[: max(1, len(text) - drop)]) for text in words[0]], drop
