"""`cdec.audit`, and the `cdec.Auditor` that keeps its models between calls."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from cdec.api import inputs
from cdec.api.errors import caller_errors
from cdec.api.inputs import Names, Records, Rows, StrPath, Texts
from cdec.api.pickling import Reloadable
from cdec.errors import CdecError
from cdec.pipeline.models import refuse_unknown_columns
from cdec.records import ReadOptions, read_records
from cdec.records.locate import locate
from cdec.verify.auditing import audit_all
from cdec.verify.explained import explaining
from cdec.verify.loading import load_verifier
from cdec.verify.statistics.cooccurrence import CooccurrenceModel
from cdec.verify.verdict import Verdict
from cdec.verify.verifier import Verifier
from cdec.writers.wording.file import read_wording

AuditResult = Verdict


class _Arguments(NamedTuple):
    verifier: str | None
    device: str | None
    corpus: Path | None
    corpus_files: tuple[Path, ...]
    wording: Path | None = None


class Auditor(Reloadable[_Arguments, Verifier]):
    """Judges texts against their records. The arguments are the flags of `cdec-audit`.

    `verifier` is "learned", "matching" or a folder, and runs on `device`, as in `cdec.load`. The
    corpus at `trainpref` helps where only values are matched. A `wording` file explains the table.
    """

    def __init__(
        self,
        *,
        verifier: StrPath | None = None,
        trainpref: StrPath | None = None,
        device: str | None = None,
        wording: StrPath | None = None,
    ) -> None:
        with caller_errors():
            name = inputs.name_or_folder("verifier", verifier)
            corpus = inputs.absolute("trainpref", trainpref)
            files = tuple(locate(corpus)) if corpus else ()
            device, explained = inputs.string("device", device), inputs.absolute("wording", wording)
            super().__init__(_Arguments(name, device, corpus, files, explained))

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
        whole_table: bool = False,
    ) -> list[AuditResult]:
        """Return one result for each text, in order. `records` are dicts, a DataFrame or a path.

        `texts` has a string or a `Generation` for each record, or is the `Path` of a file. By
        default the records' own texts are audited. With `skip_invalid`, a malformed record or text
        gives no result, and the others keep their ids. With `whole_table`, any number of texts are
        each judged against all the records, and have their own numbers as ids.
        """
        with caller_errors():
            options = inputs.read_options(
                text_field, id_field, ignore_fields, group_by, skip_invalid
            )
            wording = self._arguments.wording and read_wording(self._arguments.wording)
            columns = ReadOptions(private=wording.meanings.private) if wording else None
            read = inputs.open_records(records, options, remembered=columns)
            if wording:
                refuse_unknown_columns(read, wording)
            rows = Rows(read, skip_invalid)
            pairs = rows.whole_with_texts(texts) if whole_table else rows.with_texts(texts)
            return list(audit_all(self._loaded, pairs))

    def _load(self) -> Verifier:
        name, device, path, _, wording = self._arguments
        meanings = read_wording(wording).meanings if wording else None
        corpus = CooccurrenceModel(read_records(path, need_text=True)) if path else None
        if corpus and not corpus.records:
            raise CdecError(f"{path}: has no texts to learn from; give a corpus with a text column")
        return explaining(load_verifier(name, device, corpus=corpus), meanings)

    def _paths(self) -> Iterable[Path | str | None]:
        return self._arguments.verifier, self._arguments.wording, *self._arguments.corpus_files


def audit(
    records: Records,
    texts: Texts | None = None,
    *,
    verifier: StrPath | None = None,
    device: str | None = None,
    wording: StrPath | None = None,
    text_field: str | None = None,
    id_field: str | None = None,
    ignore_fields: Names = (),
    group_by: str | None = None,
    skip_invalid: bool = False,
    whole_table: bool = False,
) -> list[AuditResult]:
    """Judge each text against its record, as `Auditor(…).audit` does."""
    return Auditor(verifier=verifier, device=device, wording=wording).audit(
        records,
        texts,
        text_field=text_field,
        id_field=id_field,
        ignore_fields=ignore_fields,
        group_by=group_by,
        skip_invalid=skip_invalid,
        whole_table=whole_table,
    )
