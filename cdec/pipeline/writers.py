"""Choosing the writer that some options call for."""

import logging
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace

from cdec.journal import Journal
from cdec.options import Options
from cdec.pipeline.models import Models
from cdec.records import Record
from cdec.writers.writer import Writer

logger = logging.getLogger(__name__)


def make_writer(
    options: Options, models: Models, sample: Sequence[Record], journal: Journal, at_end: ExitStack
) -> Writer:
    """Return a trained model, an endpoint, a language model or a wording, with any check on it.

    `sample` is the first records, which a writer that was not trained learns the table from. The
    `journal` keeps what a writer settles as it goes, and `at_end` gets its closing remarks.
    """
    # Each branch imports its own modules, which together take seconds.
    if options.path:
        from cdec.confident.writing import TrainedWriter

        kind = TrainedWriter
        if options.generator:
            from cdec.plugins.generator import generator_named

            kind = generator_named(options.generator)
        trained, precision = models.prepared
        if options.faithful and trained.statistics is None:
            logger.warning("this model stores no statistics, so the check is weak; train it again")
        writer = kind(trained, replace(options, precision=precision), models.wording)
        at_end.callback(writer.model.log_warnings)
        return writer

    from cdec.pipeline.wordings import wording_writer

    wording = wording_writer(options, models, sample, journal)
    if not (options.faithful or options.is_prompted):
        return wording

    from cdec.faithful.untrained import supported_examples, with_checks
    from cdec.writers.prompts import Prompts

    prompted: Writer | None = None
    if options.faithful and options.examples and options.is_prompted:
        options = replace(options, examples=supported_examples(options))
    if options.endpoint:
        from cdec.writers.endpoint import EndpointWriter

        prompted = EndpointWriter(Prompts(options, wording.wording), options)
        journal.keep("usage", prompted.usage)
        at_end.callback(prompted.log_usage)
    elif options.is_prompted:
        from cdec.writers.language_model import LanguageModelWriter

        prompts = Prompts(options, wording.wording)
        prompted = LanguageModelWriter(models.language_model, prompts, options)
    if options.faithful:
        is_given = wording.wording is models.wording
        memory = models.branches[options.verifier] if is_given else None
        return with_checks(prompted, wording, options, sample, memory)
    return prompted or wording
