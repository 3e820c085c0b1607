"""Getting a table's wording: from the user's file, or proposed from the table's first rows."""

import logging
from collections.abc import Sequence

from cdec.journal import Journal
from cdec.options import Options
from cdec.pipeline.models import Models
from cdec.records import Record
from cdec.records.limits import listing
from cdec.writers.wording.file import to_toml
from cdec.writers.wording.proposing import ProposingWriter
from cdec.writers.wording.writer import WordingWriter

logger = logging.getLogger(__name__)


def wording_writer(
    options: Options, models: Models, sample: Sequence[Record], journal: Journal
) -> WordingWriter:
    if models.wording is None:
        journal.require_content("the first rows, which the wording was proposed from", sample)
        proposing = ProposingWriter(models.judge, options, sample)
        # A pattern is chosen on the first record that needs it. A resumed run that chose it
        # again, on a later record, could choose another.
        journal.keep("patterns", proposing.wording.fields)
        journal.keep("pronouns", proposing.pronouns)
        return proposing
    writer = WordingWriter(models.wording, options)
    topics = (topic for record in sample for topic in writer.topics(record))
    fields = {statement.field: None for topic in topics for statement in topic.statements}
    if missing := [name for name in fields if name not in writer.wording.fields]:
        logger.warning("%s has no sentence for these fields: %s", options.wording, listing(missing))
    return writer


def propose_wording(records: Sequence[Record], options: Options, models: Models) -> str:
    """Return a wording file for the records. Their texts, if any, suggest phrases."""
    table = None
    if any(record.references for record in records):
        from cdec.phrases.record_learning import learn_record_table  # imports numba

        table = learn_record_table(records)
    writer = ProposingWriter(models.judge, options, records, table)
    return to_toml(writer.propose(records), writer.examples)
