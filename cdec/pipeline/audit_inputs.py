"""Read what an audit needs: the records, the texts for each, and perhaps a training corpus."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

from cdec.errors import CdecError
from cdec.journal import Journal, digest
from cdec.metrics.hypotheses import checked_outputs, stream_outputs
from cdec.records import ReadOptions, Record, normalise_name, read_records
from cdec.records.roles import TEXT_NAMES
from cdec.records.whole_table import whole_table
from cdec.scratch import Spool
from cdec.verify.statistics.cooccurrence import CooccurrenceModel

RecordTexts = tuple[Record, Sequence[str]]


def texts_to_audit(
    records: Iterable[Record], name: str, hyps: Sequence[str]
) -> Iterator[RecordTexts]:
    """Pair each record with its line of each file in `hyps`, or else with its own texts.

    Files that do not fit the records are refused at once. What is read ahead waits on disk.
    """
    head: Spool[Record] = Spool()
    if hyps:
        head.extend(records)
        systems = [Spool(one["text"] for one in stream_outputs(path, head, name)) for path in hyps]
        if head:
            return zip(head, zip(*systems, strict=True), strict=True)
    else:
        records = iter(records)
        for record in records:
            head.append(record)
            if record.references:  # then any record without a text is audited as an empty one
                return ((r, r.references or ("",)) for r in chain(head, records))
    raise CdecError(f"{name}: has no texts; give --hyp, or name them with --text-field")


def texts_about_table(
    records: Sequence[Record], name: str, options: ReadOptions, texts: Iterable[str] | None
) -> Iterator[RecordTexts]:
    """Pair each text with all the rows, under its own number. By default, take the rows' texts."""
    table = whole_table(records, name, options)
    own = (text for record in records for text in record.references)
    numbered = list(enumerate(own if texts is None else texts))
    if not numbered:
        raise CdecError(f"{name}: has no texts; give --hyp, or name them with --text-field")
    return ((replace(table, id=number), [text]) for number, text in numbered)


def texts_in(path: str) -> list[str]:
    """Read a file's texts. Blank lines, as between paragraphs, are none."""
    texts = [output["text"] for output in checked_outputs(path) if output["text"].strip()]
    if not texts:
        raise CdecError(f"{path}: has no texts; write one on each line")
    return texts


def learn_corpus(records: Iterable[Record], name: str, journal: Journal) -> CooccurrenceModel:
    """Learn from the records, and tell the journal that every verdict depends on them."""
    content = ""

    def noted() -> Iterator[Record]:
        nonlocal content
        for record in records:
            content = digest((content, record))
            yield record

    corpus = CooccurrenceModel(noted())
    journal.require_content(name, content)
    return corpus


def read_with_corpus(
    path: str, trainpref: str, options: ReadOptions, has_hyps: bool, journal: Journal
) -> tuple[CooccurrenceModel, Iterable[Record]]:
    """Learn from the corpus and open the input. A named column need be in only one of them.

    The readers insist on the columns in their options, but not on those that are `remembered`.
    """
    unnamed = replace(options, text_field=None, id_field=None, ignore_fields=())
    stream = read_records(trainpref, unnamed, need_text=True, remembered=options)
    corpus = learn_corpus(stream, "the records of --trainpref", journal)
    if not corpus.records:
        raise CdecError(f"{trainpref}: has no texts to learn from; give --text-field")
    in_corpus = stream.columns

    def unless_in_corpus(name: str | None) -> str | None:
        return name if name and normalise_name(name) not in in_corpus else None

    required = replace(
        options,
        text_field=unless_in_corpus(options.text_field),
        id_field=unless_in_corpus(options.id_field),
        ignore_fields=tuple(filter(unless_in_corpus, options.ignore_fields)),
    )
    optional = ReadOptions(
        text_field=None if required.text_field else options.text_field,
        id_field=None if required.id_field else options.id_field,
        ignore_fields=tuple(set(options.ignore_fields) - set(required.ignore_fields)),
    )
    renamed = bool(options.text_field) and not required.text_field
    records = read_records(path, required, need_text=renamed and not has_hyps, remembered=optional)
    if not (renamed and has_hyps):
        return corpus, records
    # The input's own text, under another name, must not vouch for the texts under audit.
    texts = set(TEXT_NAMES).difference(in_corpus)
    return corpus, (
        r if r.triples else r.with_facts([fact for fact in r.facts if fact.name not in texts])
        for r in records
    )
