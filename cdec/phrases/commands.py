"""Train phrase tables, look phrases up in them, and align new sentence pairs."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import astuple

from cdec.errors import CdecError
from cdec.phrases import folder, moses
from cdec.phrases.bitext import Bitext, read_bitext, read_joined, split_line
from cdec.phrases.record_table import RecordPhrase, RecordTable
from cdec.phrases.settings import MOST_ALIGNED, MOST_WORDS, PhraseSettings
from cdec.records import ReadOptions, read_records
from cdec.versions import reading_stored

logger = logging.getLogger(__name__)


def train_on_text(
    train_prefix: str,
    valid_prefix: str | None,
    languages: tuple[str, str],
    settings: PhraseSettings,
    destination: Path,
    overwrite: bool = False,
) -> tuple[int, int, float | None]:
    """Train a translation system. Return its phrase pairs, sentence pairs and validation BLEU."""
    if "hmm" not in settings.features:
        raise CdecError("--features must include hmm, against which the others are weighed")
    folder.check_destination(destination, overwrite)
    train = read_bitext(train_prefix, languages, settings.max_sentence_length)
    valid = Bitext([], [], [])
    if valid_prefix:
        valid = read_bitext(valid_prefix, languages, MOST_WORDS)
    elif settings.tuning_steps:
        logger.warning("no --validpref, so nothing is tuned")

    from cdec.phrases.export import save_system  # numba is slow to import, and look-up needs none
    from cdec.phrases.training import Trainer

    trainer = Trainer(train, [valid], settings.method, settings.max_phrase_length)
    parameters = trainer.tune(settings)
    logger.info("writing %s", destination)
    entries = save_system(trainer, settings, parameters, destination, overwrite)
    return entries, len(train.sources), parameters.bleu


def train_on_records(
    path: str, options: ReadOptions, destination: Path, overwrite: bool = False
) -> RecordTable:
    """Learn which phrases the texts use for each field and value, and save the table."""
    from cdec.phrases.record_learning import learn_record_table

    folder.check_destination(destination, overwrite)
    table = learn_record_table(read_records(path, options, need_text=True))
    if not table.entries:
        logger.warning("%s: no phrase stands out; that takes some hundreds of texts", path)
    folder.save_record_table(table, destination, overwrite)
    return table


def align(path: Path, pairs: str, languages: tuple[str, str] | None) -> Iterator[str]:
    """Yield a line of links for each line of `pairs`, which with `languages` is a prefix."""
    file = folder.word_model_file(path)
    if languages:
        text = read_bitext(pairs, languages, MOST_ALIGNED)
    else:
        text = read_joined(pairs, MOST_ALIGNED)

    from cdec.phrases.word_model import read_word_model

    with reading_stored(file, folder.CURE):
        model = read_word_model(file)
    links = model.align(text.sources, text.targets)
    return (next(links) if kept else "" for kept in text.kept)


def look_up(path: Path, query: str) -> tuple[Sequence[str], Sequence[Sequence[object]]]:
    """Return column names and the matching entries. In a record table, "" matches every entry."""
    config = folder.read_config(path)
    query = " ".join(split_line(query))
    if config["mode"] == folder.RECORDS:
        table = folder.load_record_table(path)
        entries = table.look_up(query) if query else table.entries
        return RecordPhrase.__struct_fields__, [astuple(entry) for entry in entries]
    if not query:
        raise CdecError(f"give a source phrase; the whole table is {path / folder.TABLE}")
    with reading_stored(path / folder.CONFIG, folder.CURE):
        lines = moses.read_table(path / folder.TABLE, [query], config["entries"])
    likeliest_first = sorted(lines, key=lambda line: -line.scores[2])
    rows = [(source, target, *scores) for source, target, scores in likeliest_first]
    return ("source", "target", "p(f|e)", "lex(f|e)", "p(e|f)", "lex(e|f)"), rows
