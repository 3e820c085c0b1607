"""Getting a table's wording: from the user's file or examples, or from the table's first rows."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from cdec.errors import CdecError
from cdec.journal import Journal
from cdec.options import Options
from cdec.pipeline.models import Models
from cdec.records import Record
from cdec.records.limits import listing, quote
from cdec.records.meanings import headings_of
from cdec.records.shops import shop_of
from cdec.writers.wording.file import Wording
from cdec.writers.wording.template.variables import unknown_names
from cdec.writers.wording.writer import TemplateWriter, WordingWriter

logger = logging.getLogger(__name__)


def given_wording(options: Options, models: Models, sample: Sequence[Record]) -> Wording:
    """Return the user's wording file, if any, with what is known of a shop's columns."""
    wording = models.wording or Wording(lang=options.lang or "en")
    if sample and sample[0].rows and (shop := shop_of(headings_of(sample[0]))):
        return (
            wording
            if wording.has_words
            else replace(wording, meanings=wording.meanings.over(shop.meanings))
        )
    return wording


def wording_writer(
    options: Options, models: Models, sample: Sequence[Record], journal: Journal
) -> WordingWriter:
    wording = given_wording(options, models, sample)
    is_taught = options.examples and not options.is_prompted
    if is_taught or not wording.has_words:
        journal.require_content("the first rows, which the wording was made for", sample)
    if is_taught:
        wording, _ = from_examples(wording, options, sample)
    else:
        warn_of_unknown_columns(wording, sample)
    return writer_of(wording, options, sample)


def writer_of(wording: Wording, options: Options, sample: Sequence[Record]) -> WordingWriter:
    # A template needs neither the phrase table nor the dictionary, which take a moment to load.
    if wording.text:
        return TemplateWriter(wording, options)
    from cdec.writers.wording.planning import FieldWriter
    from cdec.writers.wording.proposing import ProposingWriter

    if wording.fields:
        writer = FieldWriter(wording, options)
        topics = (topic for record in sample for topic in writer.topics(record))
        fields = {statement.field: None for topic in topics for statement in topic.statements}
        if missing := [name for name in fields if name not in wording.fields]:
            logger.warning(
                "%s has no sentence for these fields: %s", wording.source, listing(missing)
            )
        return writer
    if not wording.lang.lower().startswith("en"):
        raise CdecError(
            f"cdec's own phrases are English; for {quote(wording.lang)}, give --examples, "
            "or a wording file with a template"
        )
    proposing = ProposingWriter(wording, options, sample)
    if proposing.cryptic and not options.is_prompted:
        logger.warning(
            "these headings are cryptic: %s. For better texts, describe a few rows yourself and "
            "give them as --examples, or have a large model word the table with cdec-wording "
            "--endpoint; or say what each one means under [columns]",
            listing(proposing.cryptic),
        )
    return proposing


def from_examples(
    given: Wording, options: Options, sample: Sequence[Record]
) -> tuple[Wording, dict[str, str]]:
    """Learn a template, and say what it lacks. Return the columns that it leaves out too."""
    from cdec.writers.wording.examples.learning import learn_wording

    if given.has_words:
        logger.info("the examples replace the sentences of %s", given.source)
    given = replace(given, text="", fields={}, approved=(), source="the template of the examples")
    wording, unbacked, unseen, left_out = learn_wording(given, options, options.examples, sample)
    if unbacked:
        logger.warning(
            "no column backs these words of the examples, so they are not copied: %s",
            ", ".join(f"“{words}”" for words in unbacked),
        )
    if wording.meanings.row and not given.meanings.row:
        logger.info("the examples call every row %s", quote(wording.meanings.row))
    for field, codes in unseen.items():
        logger.warning(
            "no example puts these values of %s in words: %s; add one, or list them in [columns]",
            *(quote(field), listing(codes)),
        )
    return wording, left_out


def warn_of_unknown_columns(wording: Wording, sample: Sequence[Record]) -> None:
    """Records that are objects need not all have the same keys, so this is no error."""
    names = [*(wording.template.names.values() if wording.text else ()), *wording.meanings.columns]
    if len(sample) > 1 and not sample[0].rows and (unknown := unknown_names(names, sample)):
        logger.warning(
            "%s names %s, which the first records lack", wording.source, listing(unknown)
        )
