"""The faithful loop as it is set up for a trained model."""

from dataclasses import replace

from cdec.faithful.branches import BranchChecker
from cdec.faithful.checking import Checker
from cdec.faithful.loop import FaithfulWriter, Stage
from cdec.faithful.plain import PlainWriter
from cdec.faithful.requirements import sure_tense
from cdec.faithful.worded import CheckedWording
from cdec.models.families import family_of
from cdec.verify.explained import explaining
from cdec.verify.statistics.corpus import load_statistics
from cdec.writers.briefing import load_tenses
from cdec.writers.model import ModelWriter
from cdec.writers.wording.file import Wording
from cdec.writers.wording.planning import FieldWriter
from cdec.writers.wording.writer import TemplateWriter, WordingWriter
from cdec.writers.writer import Writer


def faithful_writer(
    model: ModelWriter, candidates: Writer, wording: Wording | None = None
) -> FaithfulWriter:
    """Check the model's texts, as `candidates` offers them, with the statistics in its folder.

    Where none passes, fall back to `wording`, or for an English corpus to the plain wording.
    """
    trained, options = model.trained, model.options
    statistics = load_statistics(trained.statistics)
    verifier = statistics.faithful_verifier(options.verifier, str(trained.device), strict=True)
    # A pretrained language model knows where a phrase ends better than a small corpus does.
    judge_values = not family_of(trained.model.config).pretrained_decoder
    tenses = load_tenses(trained.tenses)
    requirements = [sure_tense(tenses, options.as_of)] if tenses else []
    explained = explaining(verifier, wording.meanings if wording else None)
    main = Stage(candidates, Checker(explained, options, statistics, judge_values, requirements))

    brief = replace(options, max_words=options.max_words or options.max_len_b or None)
    capitalise = trained.codec.spelling.capitalise
    writer: WordingWriter
    if wording and wording.text:
        writer = TemplateWriter(wording, brief)
    elif wording and wording.fields:
        writer = FieldWriter(wording, brief, capitalise)
    elif statistics.is_english:
        writer = PlainWriter(statistics.slots, brief, capitalise, wording=wording, tenses=tenses)
    else:
        return FaithfulWriter(main, None, options.nbest)
    fallback = CheckedWording(BranchChecker(writer, lambda: verifier))
    return FaithfulWriter(main, fallback, options.nbest)
