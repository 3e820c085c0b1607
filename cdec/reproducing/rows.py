"""Making each row's result file: its test outputs and their statistics."""

import logging
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from cdec.corpus.building import BuildOptions, build_corpus
from cdec.corpus.folder import Corpus
from cdec.errors import CdecError
from cdec.metrics.normaliser import Normaliser
from cdec.metrics.scoring import Scorer
from cdec.records import Record
from cdec.reproducing import systems
from cdec.reproducing.runs import Run, store, stored, train_all
from cdec.reproducing.systems import BASELINE, BERT_TO_RNN, CONFIDENT, ROWS
from cdec.text.learning import CodecOptions
from cdec.text.words import Tokeniser
from cdec.verify import Auditor
from cdec.verify.divergence import Divergence
from cdec.verify.entailment import Entailment, load_judge

logger = logging.getLogger(__name__)

Result = dict[str, Any]


@dataclass
class Experiment:
    corpus: Corpus
    folder: Path
    preset: str
    seeds: list[int]
    glove: str | None = None
    search: bool = False  # for ρ, γ and λ
    entailment: str | None = None
    extra: tuple[str, ...] = ()  # for every run
    jobs: int = 1

    def seeds_of(self, row: str) -> list[int]:
        """A pretrained model is dear on two cores."""
        dear = self.preset == "small" and systems.is_pretrained(ROWS[row].run)
        return self.seeds[:1] if dear else self.seeds

    def plan(self, rows: list[str]) -> list[Run]:
        """Every run that the rows need, but for those that wait on the search."""
        runs: list[Run] = []
        for row in rows:
            name = ROWS[row].run
            runs += self._trials(name) or [self._run(name, seed) for seed in self.seeds_of(row)]
        return list(dict.fromkeys(runs))

    def results(self, rows: list[str]) -> dict[str, list[Result]]:
        """For each row, a result for each seed. Only what is missing is made."""
        self._check_corpus()
        missing = [(r, seed) for r in rows for seed in self.seeds_of(r) if not self._has(r, seed)]
        if any(ROWS[row].run == BERT_TO_RNN for row, _ in missing):
            self._make_subwords()
        names = dict.fromkeys(ROWS[row].run for row, _ in missing)
        train_all([trial for name in names for trial in self._trials(name)], self.jobs)
        train_all([self._chosen(ROWS[row].run, seed) for row, seed in missing], self.jobs)
        return {row: [self._result(row, seed) for seed in self.seeds_of(row)] for row in rows}

    @cached_property
    def records(self) -> list[Record]:
        records = [record for record in self.corpus.split("test") if record.references]
        if not records:
            raise CdecError(f"{self.corpus.path}: has no test texts to score against; add some")
        return records

    @cached_property
    def scorer(self) -> Scorer:
        return Scorer(Normaliser.like(self.corpus.codec.tokeniser))

    @cached_property
    def _auditor(self) -> Auditor:
        return Auditor(Entailment(load_judge(self.entailment))) if self.entailment else Auditor()

    def _check_corpus(self) -> None:
        path = self.folder / "corpus.json"
        mark = {"vocabulary": self.corpus.codec.fingerprint(), "test": len(self.records)}
        if (found := stored(path, ())) is None:
            store(path, {"flags": [], **mark})
        elif not mark.items() <= found.items():
            raise CdecError(f"{self.folder}: holds results for another corpus; give another one")

    def _data(self, name: str) -> Path:
        without_copying = self.preset == "paper" and name == BERT_TO_RNN
        return self.folder / "subwords" if without_copying else self.corpus.path

    def _make_subwords(self) -> None:
        if not (data := self._data(BERT_TO_RNN)).exists():
            inputs = {name: str(self.corpus.path / f"{name}.jsonl") for name in self.corpus.counts}
            words = self.corpus.codec.tokeniser
            codec = CodecOptions(subwords=True)
            build_corpus(
                inputs, data, BuildOptions(codec=codec, tokenised=words.tokenised, lang=words.lang)
            )

    def _run(self, name: str, seed: int, point: tuple[str, ...] = ()) -> Run:
        flags = systems.flags(name, self.preset, self.corpus.counts["train"]["pairs"], self.glove)
        folder = self.folder / "runs" / "-".join([name, *point[1::2], str(seed)])
        return Run(self._data(name), folder, (*flags, *point, *self.extra, "--seed", str(seed)))

    def _trials(self, name: str) -> list[Run]:
        points = systems.grid(name) if self.search else []
        return [self._run(name, self.seeds[0], tuple(point)) for point in points]

    def _chosen(self, name: str, seed: int) -> Run:
        """With the point of the grid that had the best PARENT F1 on the validation set."""
        if not (trials := self._trials(name)):
            return self._run(name, seed)
        scores = [(trial.outcome() or {}).get("best") or 0 for trial in trials]
        return self._run(name, seed, tuple(systems.grid(name)[scores.index(max(scores))]))

    def _path(self, row: str, seed: int) -> Path:
        return self.folder / "rows" / f"{row}-{seed}.json"

    def _has(self, row: str, seed: int) -> bool:
        return self._path(row, seed).exists()

    def _result(self, row: str, seed: int) -> Result:
        run, path = self._chosen(ROWS[row].run, seed), self._path(row, seed)
        result = stored(path, run.flags)
        if result is None:
            logger.info("scoring %s, seed %d", row, seed)
            result = self._truncated(seed) if row == "truncated" else self._decoded(row, run)
            scorer = Scorer(Normaliser.like(self.corpus.codec.tokeniser))
            for record, text in zip(self.records, result["texts"], strict=True):
                scorer.add(record, text)
            result["statistics"] = scorer.statistics().tolist()
        elif result["entailment"] == self.entailment or not self.entailment:
            return result
        totals, pairs = Divergence(), list(zip(self.records, result["texts"], strict=True))
        for record, verdict in zip(self.records, self._auditor.audit_all(pairs), strict=True):
            totals.add(record, verdict)
        result |= {"seed": seed, "audit": totals.totals(), "entailment": self.entailment}
        store(path, result)
        return result

    def _decoded(self, row: str, run: Run) -> Result:
        from cdec.api import load
        from cdec.search.generating import generate
        from cdec.search.settings import Settings

        trained = load(run.folder / "model")._trained
        settings = Settings(threshold=ROWS[row].threshold, calibrated=ROWS[row].calibrated)
        outputs = generate(trained, list(map(trained.codec.encode_record, self.records)), settings)
        kappa = trained.model.kappa
        return (run.outcome() or {}) | {
            "texts": [output.text for output in outputs],
            "kappa": None if kappa is None else kappa.item(),
        }

    def _truncated(self, seed: int) -> Result:
        """The paper drops two words from each text, which there matches the confident length."""
        long, short = (self._result(row, seed) for row in (BASELINE, CONFIDENT))
        tokeniser = Tokeniser(lang=self.corpus.codec.tokeniser.lang)  # outputs are running text
        words = [list(map(tokeniser.split, result["texts"])) for result in (long, short)]
        drop = max(0, round((sum(map(len, words[0])) - sum(map(len, words[1]))) / len(words[0])))
        texts = [tokeniser.join(text[: max(1, len(text) - drop)]) for text in words[0]]
        return long | {"texts": texts, "words_dropped": drop}
