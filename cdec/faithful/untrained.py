"""The faithful loop as it is set up for a wording, and for a prompted language model."""

import logging
from collections.abc import Sequence
from functools import partial
from statistics import fmean

from cdec.faithful.branches import Branch, BranchChecker, History
from cdec.faithful.checking import Checker
from cdec.faithful.loop import FaithfulWriter, Stage
from cdec.faithful.requirements import enough_facts
from cdec.faithful.worded import CheckedWording
from cdec.options import Options
from cdec.records import Record
from cdec.verify.auditing import audit_all
from cdec.verify.explained import explaining
from cdec.verify.loading import load_verifier
from cdec.writers.prompts import chooser
from cdec.writers.wording.writer import WordingWriter
from cdec.writers.writer import Writer

logger = logging.getLogger(__name__)

_SUPPORTED_SHARE = 0.75  # the least share of an example's words that its record must support


def with_checks(
    prompted: Writer | None,
    wording: WordingWriter,
    options: Options,
    sample: Sequence[Record],
    memory: dict[Branch, History] | None,
) -> Writer:
    """Check a language model's texts and fall back to the wording's; or check the wording alone.

    `memory` holds what earlier runs found of the same wording's branches.
    """
    meanings = wording.wording.meanings
    load = partial(load_verifier, options.verifier, options.device)
    plain = CheckedWording(BranchChecker(wording, load, sample, memory))
    if prompted is None:
        return plain
    # Unless the user asked for something else, a text must state a fair share of the facts.
    has_orders = options.instruction or options.max_words
    requirements = [] if has_orders else [enough_facts(chooser(wording.wording, options))]
    # A wording adds no word of its own to a record's. A language model may, and so it gets less
    # benefit of the doubt.
    verifier = load_verifier(options.verifier, options.device, strict=True)
    checker = Checker(explaining(verifier, meanings), options, requirements=requirements)
    rewrites = 1 if options.endpoint else 0  # a small model does not learn from its faults
    return FaithfulWriter(Stage(prompted, checker, rewrites), plain)


def supported_examples(options: Options) -> tuple[Record, ...]:
    """Return the examples, less those that would teach a model to invent."""
    examples, verifier = options.examples, load_verifier(options.verifier, options.device)
    verdicts = audit_all(verifier, ((example, example.references[0]) for example in examples))
    shares = (fmean(token.supported for token in verdict.tokens) for verdict in verdicts)
    kept = tuple(e for e, share in zip(examples, shares, strict=True) if share >= _SUPPORTED_SHARE)
    if left_out := len(examples) - len(kept):
        logger.warning(
            "%d of %d examples say much that their records do not, and are not used",
            *(left_out, len(examples)),
        )
    return kept
