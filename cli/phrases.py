"""cdec-phrases: learn which phrases translate which, or which a record's values back."""

import argparse
import logging
import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import fields
from pathlib import Path

from cdec.errors import CdecError
from cdec.phrases.settings import BEAM, FEATURES, METHODS, MOST_WORDS, Settings
from cdec.records import ReadOptions, read_records

from . import common

logger = logging.getLogger("cdec")

_EXAMPLES = """examples:
  cdec-phrases train --trainpref train --validpref dev -s ja -t en --destdir ja-en
  cdec-phrases translate --path ja-en --input test.ja
  cdec-phrases train --trainpref wikibio/train --destdir bio
  cdec-phrases lookup --path bio 'birth_place: ohio'"""


def main(argv: Sequence[str] | None = None) -> int:
    parser = common.Parser("cdec-phrases", "Learn and use phrase tables.", _EXAMPLES)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, action, add_arguments, summary in [
        ("train", _train, _add_training, "learn a table from parallel text, or from records"),
        ("translate", _translate, _add_translating, "translate tokenised sentences"),
        ("lookup", _lookup, _add_looking_up, "show the entries of a field, a value or a phrase"),
    ]:
        command = commands.add_parser(name, help=summary, description=summary)
        command.set_defaults(action=action)
        add_arguments(command)
    return common.run(parser, lambda args: args.action(args), argv)


def _add_training(parser: argparse.ArgumentParser) -> None:
    add, usual = parser.add_argument, Settings()
    add("--trainpref", required=True, metavar="P", help="records, or the prefix of P.LANG")
    add("--destdir", type=Path, required=True, metavar="DIR")
    add("--overwrite", action="store_true", help="replace the phrase folder DIR")
    add = parser.add_argument_group("parallel text (tokenised, one sentence a line)").add_argument
    add("-s", "--source-lang", metavar="LANG")
    add("-t", "--target-lang", metavar="LANG")
    add("--validpref", metavar="P", help="tune on these pairs")
    add("--method", choices=METHODS, help=f"the last two combine the first two ({usual.method})")
    add(
        "--features",
        nargs="+",
        choices=FEATURES,
        metavar="NAME",
        help=f"of {', '.join(FEATURES)} (all)",
    )
    add("--tau", type=_distance, metavar="X", help="keep pairs within X of the best (tuned)")
    for flag, kind, text in [
        ("--max-phrase-length", common.positive, "in words"),
        ("--max-sentence-length", common.positive, "longer training pairs are skipped"),
        ("--distortion-limit", _count, "the longest jump in the source; 0 keeps its order"),
        ("--tuning-steps", _count, "tables to try; 0 tunes nothing"),
    ]:
        default = getattr(usual, flag[2:].replace("-", "_"))
        add(flag, type=kind, metavar="N", help=f"{text} ({default})")
    common.add_input_arguments(parser)


def _add_translating(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--path", type=Path, required=True, metavar="DIR")
    add("--input", required=True, metavar="FILE", help="one sentence a line; - is standard input")
    add("--beam", type=common.positive, default=BEAM, metavar="N", help=f"stack size ({BEAM})")
    common.add_output_arguments(parser)


def _add_looking_up(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--path", type=Path, required=True, metavar="DIR")
    parser.add_argument(
        "query",
        nargs="*",
        help="'FIELD: VALUE', a field, a value, or nothing for all; for parallel text, a phrase",
    )


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 0 up")
    return int(text)


def _distance(text: str) -> float:
    with suppress(ValueError):
        if 0 <= float(text) < math.inf:
            return float(text)
    raise argparse.ArgumentTypeError(f"{text!r} is not a number from 0 up")


def _train(args: argparse.Namespace) -> None:
    from cdec.phrases.folder import check_destination

    given = {
        f.name: value for f in fields(Settings) if (value := getattr(args, f.name)) is not None
    }
    check_destination(args.destdir, args.overwrite)  # before the slow part
    if args.source_lang and args.target_lang:
        _train_on_text(args, Settings(**given))
    elif args.source_lang or args.target_lang or given:
        raise CdecError(
            "parallel text needs both --source-lang and --target-lang; "
            "for records, leave out all of its flags"
        )
    else:
        _train_on_records(args)


def _train_on_text(args: argparse.Namespace, settings: Settings) -> None:
    from cdec.phrases.bitext import Bitext, read_bitext

    if common.read_options(args) != ReadOptions():
        raise CdecError("the flags for reading records do not apply to parallel text; drop them")
    if settings.method == "viterbi" and (args.features or args.tau is not None):
        raise CdecError("--method viterbi has no --features and no --tau; drop them")
    if "hmm" not in settings.features:
        raise CdecError("--features must include hmm, against which the others are weighed")
    languages = args.source_lang, args.target_lang
    train = read_bitext(args.trainpref, languages, settings.max_sentence_length)
    valid = Bitext([], [], [])
    if args.validpref:
        valid = read_bitext(args.validpref, languages, MOST_WORDS)
    elif settings.tuning_steps:
        logger.warning("no --validpref, so nothing is tuned")

    from cdec.phrases.saving import save_system
    from cdec.phrases.training import Trainer

    trainer = Trainer(train, [valid], settings.method, settings.max_phrase_length)
    tuned = trainer.tune(settings)
    logger.info("writing %s", args.destdir)
    entries = save_system(trainer, settings, tuned, args.destdir, args.overwrite)
    score = "" if tuned.bleu is None else f"; validation BLEU {tuned.bleu:.2f}"
    print(f"{args.destdir}: {entries} phrase pairs from {len(train.sources)} sentence pairs{score}")


def _train_on_records(args: argparse.Namespace) -> None:
    from cdec.phrases.folder import save_record_table
    from cdec.phrases.record_learning import learn_record_table

    if args.validpref:
        logger.warning("--validpref is not used: a record table has nothing to tune")
    records = read_records(args.trainpref, common.read_options(args), need_text=True)
    table = learn_record_table(records)
    if not table.entries:
        logger.warning(
            "%s: no phrase stands out; that takes some hundreds of texts", args.trainpref
        )
    save_record_table(table, args.destdir, args.overwrite)
    names = {entry.field for entry in table.entries}
    print(f"{args.destdir}: {len(table.entries)} phrases for {len(names)} fields")


def _translate(args: argparse.Namespace) -> None:
    from cdec.phrases.translating import Translator
    from cdec.records.source import read_lines

    with common.open_output(args.output, args.overwrite) as out:
        for line in Translator(args.path).translate(read_lines(args.input), args.beam):
            out.write(line + "\n")


def _lookup(args: argparse.Namespace) -> None:
    from cdec.phrases import folder, moses
    from cdec.phrases.record_table import Entry
    from cdec.versions import reading_stored

    query, config = " ".join(" ".join(args.query).split()), folder.read_config(args.path)
    rows: Sequence[Sequence[object]]
    if config["mode"] == folder.RECORDS:
        table = folder.load_record_table(args.path)
        header, rows = Entry._fields, table.look_up(query) if query else table.entries
    elif not query:
        raise CdecError(f"give a source phrase; the whole table is {args.path / folder.TABLE}")
    else:
        with reading_stored(args.path / folder.CONFIG, folder.CURE):
            lines = moses.read_table(args.path / folder.TABLE, [query], config["entries"])
        header = "source", "target", "p(f|e)", "lex(f|e)", "p(e|f)", "lex(e|f)"
        rows = [(s, t, *scores) for s, t, scores in sorted(lines, key=lambda x: -x.scores[2])]
    if not rows:
        logger.info("%s: has no entry for %r", args.path, query)
    for row in [header, *rows] if rows else []:
        print(*row, sep="\t")
