"""What `cdec-wording` does: make a table's wording file, and try it on the table."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

from cdec.errors import CdecError
from cdec.faithful.branches import BranchChecker
from cdec.faithful.trying import Tryout, try_wording
from cdec.faithful.worded import CheckedWording
from cdec.options import Options
from cdec.pipeline.generating import without_private_examples
from cdec.pipeline.models import Models
from cdec.pipeline.wordings import from_examples, given_wording, writer_of
from cdec.records import Record, normalise_name
from cdec.records.meanings import headings_of
from cdec.records.names import loose_name
from cdec.verify.loading import load_verifier
from cdec.verify.verifier import Verifier
from cdec.writers.wording.file import Wording, column_lines
from cdec.writers.wording.proposing import ProposingWriter
from cdec.writers.wording.writer import TemplateWriter

_MOST_SHOWN, _ROWS_DOUBTED = 8, 30


class Work(NamedTuple):
    """A wording, and what its user should know of it."""

    wording: Wording
    tryout: Tryout
    left_out: dict[str, str]  # columns, each with why
    assumed: list[str]  # what a model said of the table, as lines of the file

    def report(self) -> Iterator[str]:
        texts, faults = self.tryout
        yield f"Rows that cover its branches ({min(len(texts), _MOST_SHOWN)} of {len(texts)}):"
        for record, text in texts[:_MOST_SHOWN]:
            yield f"  {record.id}: " + text.replace("\n", "\n    ")
        reasons: dict[str, list[str]] = {}
        for name, why in self.left_out.items():
            reasons.setdefault(why, []).append(name)
        sections = {
            "Columns left out": [f"{', '.join(names)}: {why}" for why, names in reasons.items()],
            "The model assumed this, and the check believes it, so read it": self.assumed,
            "Faults; reword them, or put true words in approved = […]": faults,
        }
        for title, lines in sections.items():
            yield from [f"\n{title}:", *(f"  {line}" for line in lines)] if lines else ()


def word_table(records: Sequence[Record], options: Options, models: Models) -> Work:
    """Ask the endpoint, learn from the examples, take the given file, or else propose a wording."""
    options = without_private_examples(options, models)
    given, left_out, assumed = given_wording(options, models, records), dict[str, str](), []
    load = cache(partial(load_verifier, options.verifier, options.device))
    if options.endpoint:
        wording = _from_endpoint(given, options, records, load)
        assumed = sorted({*column_lines(wording.meanings)} - {*column_lines(given.meanings)})
        assumed += [f'row = "{wording.meanings.row}"'] * (
            wording.meanings.row != given.meanings.row
        )
    elif options.examples:
        wording, left_out = from_examples(given, options, records)
    elif given.has_words:
        wording = given
    else:
        wording, left_out = _proposed(given, options, records, load)
    tryout = try_wording(writer_of(wording, options, records), records, load)
    return Work(wording, tryout, _unused(wording, records, left_out), assumed)


def _proposed(
    given: Wording, options: Options, records: Sequence[Record], load: Callable[[], Verifier]
) -> tuple[Wording, dict[str, str]]:
    if any(record.triples for record in records):
        raise CdecError(
            "triples have no columns for a template; write a sentence for each under [fields]"
        )
    writer = writer_of(given, options, records)
    assert isinstance(writer, ProposingWriter)
    checked = CheckedWording(BranchChecker(writer, load, records))
    doubts = [checked.doubts(record) for record in records[:_ROWS_DOUBTED]]
    return writer.propose(max(doubts, key=len))


def _from_endpoint(
    given: Wording, options: Options, records: Sequence[Record], load: Callable[[], Verifier]
) -> Wording:
    from cdec.chat.client import ChatClient
    from cdec.writers.wording.asking import ask_for_wording

    def faults_of(wording: Wording) -> list[str]:
        # Later rows may have gaps where these have none. Only a name is taken to be always there.
        writer = TemplateWriter(wording, replace(options, max_words=None, ban_words=()))
        fullest = max(records, key=lambda record: len(record.fields))
        if not any(writer.word(record).draft.sentences for record in records):
            raise CdecError("it gives no row a text")
        fields = list(writer.word(fullest).draft.fields)[1:]
        gaps = (fullest.with_facts([f for f in fullest.facts if f.name != name]) for name in fields)
        return try_wording(TemplateWriter(wording, options), [*records, *gaps], load).faults

    client = ChatClient(options.endpoint or "", options.endpoint_model, options.max_requests)
    try:
        return ask_for_wording(client, given, options, records, faults_of)
    finally:
        client.log_usage()


def _unused(wording: Wording, records: Sequence[Record], known: dict[str, str]) -> dict[str, str]:
    """Give a reason for each column that the wording does not use."""
    used = set(map(loose_name, wording.named_fields))
    filled = {fact.name: fact for record in records for fact in record.facts}
    headings = {normalise_name(h): None for record in records[:1] for h in headings_of(record)}
    reasons = {}
    for name in filled | headings:
        path = filled[name].path if name in filled else ()
        if not used.isdisjoint(map(loose_name, (name, *map(str, path[:1])))):
            continue
        if wording.meanings.of(name).private:
            reasons[name] = "it is private"
        elif name in filled:
            reasons[name] = known.get(name, "the wording does not use it")
        elif not name.startswith(("option", "attribute")) or not records[0].rows:
            is_shop = bool(records[0].rows)
            reasons[name] = (
                "it is the shop's bookkeeping, or ignored"
                if is_shop
                else "it is empty, ignored, an id or the text"
            )
    return reasons
