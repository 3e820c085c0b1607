"""Scoring the texts for a split of a binarised corpus as they are written."""

from cdec.corpus.folder import Corpus
from cdec.errors import CdecError
from cdec.metrics.normaliser import Normaliser
from cdec.metrics.scoring import Scorer, describe, summary
from cdec.report.outputs import Results
from cdec.text.codec import Codec


class ScoredSplit:
    """The records of a split, and the running scores of one model's texts for them."""

    def __init__(self, corpus: Corpus, name: str, codec: Codec) -> None:
        if corpus.codec.fingerprint() != codec.fingerprint():
            raise CdecError(
                f"{corpus.path}: its vocabulary does not match the model's; "
                f"give the model's own data, or --input {corpus.path / name}.jsonl"
            )
        self.records = corpus.split(name)
        self._scorer = Scorer(Normaliser.like(codec.tokeniser))

    def score(self, results: Results) -> Results:
        """Pass the results through, scoring each one whose record has a reference."""
        for record, generation in results:
            if record.references:
                self._scorer.add(record, generation.text)
            yield record, generation

    def scores(self) -> str | None:
        """The scores so far on one line, or None if no record had a reference."""
        statistics = self._scorer.statistics()
        return describe(summary(statistics)) if len(statistics) else None
