"""`cdec.audit`, and the `cdec.Auditor` that keeps its models between calls."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from cdec.api.auditing import entailment_model, load_auditor
from cdec.api.library import inputs
from cdec.api.library.errors import caller_errors
from cdec.api.library.inputs import Names, Records, Rows, StrPath, Texts
from cdec.api.library.pickling import Reloadable
from cdec.api.library.results import audit_result
from cdec.errors import CdecError
from cdec.phrases.folder import load_record_table
from cdec.records import read_records
from cdec.records.locate import locate
from cdec.results import AuditResult
from cdec.verify import combiner
from cdec.verify.loading import load_verifier
from cdec.verify.statistics.cooccurrence import CooccurrenceModel

if TYPE_CHECKING:
    from cdec.api.generation import TrainedGenerator


@dataclass(frozen=True, kw_only=True)
class _Evidence:
    verifier: str | None
    path: Path | None
    phrases: Path | None
    corpus: Path | None
    corpus_files: tuple[Path, ...]
    entailment: str | None
    device: str | None = None


class Auditor(Reloadable[_Evidence]):
    """Judges texts against their records. The arguments are the flags of `cdec-audit`.

    `verifier` is "learned", "matching" or a folder. The rest add evidence: a trained model at
    `path`, a record table at `phrases`, the training corpus at `trainpref`, and an `entailment`
    model (True for the default one). The models run on `device`, as in `cdec.load`.
    """

    def __init__(
        self,
        *,
        verifier: StrPath | None = None,
        path: StrPath | None = None,
        phrases: StrPath | None = None,
        trainpref: StrPath | None = None,
        entailment: StrPath | bool = False,
        device: str | None = None,
    ) -> None:
        with caller_errors():
            corpus = inputs.absolute("trainpref", trainpref)
            evidence = _Evidence(
                verifier=inputs.name_or_folder("verifier", verifier),
                path=inputs.absolute("path", path),
                phrases=inputs.absolute("phrases", phrases),
                corpus=corpus,
                corpus_files=tuple(locate(corpus)) if corpus else (),
                entailment=entailment_name(entailment),
                device=inputs.string("device", device),
            )
            self._set_options(evidence)
            _ = self._combiner  # so that a mistake shows now

    def audit(
        self,
        records: Records,
        texts: Texts | None = None,
        *,
        text_field: str | None = None,
        id_field: str | None = None,
        ignore_fields: Names = (),
        group_by: str | None = None,
        skip_invalid: bool = False,
    ) -> list[AuditResult]:
        """Return one result for each text, in order. `records` are dicts, a DataFrame or a path.

        `texts` has a string or a `Generation` for each record, or is the `Path` of a file. By
        default the records' own texts are audited. With `skip_invalid`, a malformed record or text
        gives no result, and the others keep their ids.
        """
        with caller_errors():
            options = inputs.read_options(
                text_field, id_field, ignore_fields, group_by, skip_invalid
            )
            remembered = self._model._remembered if self._model else None
            rows = Rows(inputs.open_records(records, options, remembered=remembered), skip_invalid)
            return list(map(audit_result, self._combiner.audit_all(rows.with_texts(texts))))

    @cached_property
    def _combiner(self) -> combiner.Auditor:
        self._check_files()
        options = self._options
        table = load_record_table(options.phrases) if options.phrases else None
        corpus = self._learn(options.corpus) if options.corpus else None
        main = load_verifier(options.verifier, device=options.device)
        return load_auditor(options.entailment, corpus, table, self._model, main, options.device)

    @cached_property
    def _model(self) -> "TrainedGenerator | None":
        if not self._options.path:
            return None
        from cdec.api.generation import load  # imports torch

        self._check_files()
        return load(self._options.path, device=self._options.device)

    def _learn(self, path: Path) -> CooccurrenceModel:
        remembered = self._model._remembered if self._model else None
        corpus = CooccurrenceModel(read_records(path, need_text=True, remembered=remembered))
        if not corpus.records:
            raise CdecError(f"{path}: has no texts to learn from; give a corpus with a text column")
        return corpus

    def _paths(self) -> Iterable[Path | str | None]:
        options = self._options
        models = options.verifier, options.path, options.phrases, options.entailment
        return *models, *options.corpus_files


def audit(
    records: Records,
    texts: Texts | None = None,
    *,
    verifier: StrPath | None = None,
    device: str | None = None,
    text_field: str | None = None,
    id_field: str | None = None,
    ignore_fields: Names = (),
    group_by: str | None = None,
    skip_invalid: bool = False,
) -> list[AuditResult]:
    """Judge each text against its record, as `Auditor(…).audit` does."""
    return Auditor(verifier=verifier, device=device).audit(
        records,
        texts,
        text_field=text_field,
        id_field=id_field,
        ignore_fields=ignore_fields,
        group_by=group_by,
        skip_invalid=skip_invalid,
    )


def entailment_name(entailment: StrPath | bool | None) -> str | None:
    if entailment is None or isinstance(entailment, bool):
        return entailment_model("" if entailment else None)
    return inputs.name_or_folder("entailment", entailment)
