"""The faithful loop as it is set up for a trained model."""

from dataclasses import replace

from cdec.faithful.checking import Checker
from cdec.faithful.loop import FaithfulWriter, Stage
from cdec.faithful.plain import PlainWriter
from cdec.faithful.requirements import editors_requirement
from cdec.faithful.untrained import wording_stage
from cdec.models.families import family_of
from cdec.verify.statistics.corpus import load_statistics
from cdec.writers.demands import NO_DEMANDS, Demands
from cdec.writers.model import ModelWriter
from cdec.writers.wording.file import Wording
from cdec.writers.wording.writer import WordingWriter
from cdec.writers.writer import Writer


def faithful_writer(
    model: ModelWriter,
    demands: Demands = NO_DEMANDS,
    wording: Wording | None = None,
    candidates: Writer | None = None,
) -> FaithfulWriter:
    """Check the model's texts against the statistics in its folder.

    Where none passes, fall back to `wording`, or for an English corpus to the plain wording.
    `candidates`, if given, offers the model's texts in its place.
    """
    trained, settings = model.trained, model.settings
    statistics = replace(load_statistics(trained.evidence), required_fields=demands.named_fields)
    # A pretrained language model knows where a phrase ends better than a small corpus does.
    fluent = family_of(trained.model.config).pretrained_decoder
    requirements = [editors_requirement(demands)]
    checker = Checker(
        statistics.faithful_auditor(settings.verifier, str(trained.device)),
        statistics,
        settings.threshold,
        not fluent,
        requirements,
    )

    demands = replace(demands, max_words=demands.max_words or settings.max_len_b)
    capitalise, writer = trained.codec.spelling.capitalise, None
    if wording:
        writer = WordingWriter(wording, demands, capitalise)
    elif statistics.slots.is_english:
        writer = PlainWriter(statistics.slots, demands, capitalise)
    # A wording's sentences are not meant to read like the corpus's.
    fallback = wording_stage(writer, replace(checker, statistics=None)) if writer else None
    return FaithfulWriter(Stage(candidates or model, checker), fallback, settings.nbest)
