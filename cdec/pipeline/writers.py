"""Choosing the writer that some options call for."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace

from cdec.journal import Journal
from cdec.options import Options
from cdec.pipeline.models import Models
from cdec.records import Record
from cdec.writers.writer import Writer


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
        trained = kind(models.trained, replace(options, precision=models.precision), models.wording)
        at_end.callback(trained.model.log_warnings)
        return trained

    from cdec.faithful.untrained import faithful_writer, supported_examples
    from cdec.pipeline.wordings import wording_writer
    from cdec.writers.prompts import Prompts

    wording = wording_writer(options, models, sample, journal)
    prompted: Writer | None = None
    if options.faithful and options.examples:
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
    return faithful_writer(prompted, wording, options) if options.faithful else prompted or wording
