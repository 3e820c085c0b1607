"""The faithful loop as it is set up for a trained model."""

from cdec.faithful.checking import Checker
from cdec.faithful.loop import FaithfulWriter
from cdec.models.families import family_of
from cdec.verify.statistics.corpus import load_statistics
from cdec.writers.composer import Composer
from cdec.writers.model import ModelWriter


def faithful_writer(model: ModelWriter) -> FaithfulWriter:
    """Check the model's texts against the statistics in its folder; compose where none passes."""
    trained, settings = model.trained, model.settings
    statistics = load_statistics(trained.evidence)
    # A pretrained language model knows where a phrase ends better than a small corpus does.
    fluent = family_of(trained.model.config).fluent
    checker = Checker(statistics.auditor(), statistics, settings.threshold, not fluent)
    composer = Composer(statistics.slots, trained.codec.spelling.capitalise, settings.max_len_b)
    return FaithfulWriter(model, checker, composer, settings.nbest)
