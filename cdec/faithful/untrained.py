"""The faithful loop as it is set up for a wording, and for a prompted language model."""

from dataclasses import replace

from cdec.faithful.checking import Checker
from cdec.faithful.loop import Stage
from cdec.faithful.requirements import enough_facts
from cdec.writers.prompts import Prompts
from cdec.writers.writer import Writer


def wording_stage(writer: Writer, checker: Checker) -> Stage:
    """A wording leaves out a faulty statement whole, which is safer than cutting its words."""
    return Stage(writer, checker, rewrites=2, cuts=False)


def prompted_stage(writer: Writer, checker: Checker, prompts: Prompts, rewrites: int) -> Stage:
    """Unless the user asked for something else, a text must state a fair share of the facts."""
    if not (prompts.instruction or prompts.demands.max_words):
        requirements = [*checker.requirements, enough_facts(prompts.choose)]
        checker = replace(checker, requirements=requirements)
    return Stage(writer, checker, rewrites)
