"""cdec-phrases: learn which phrases translate which, or which texts use for a record's values."""

import argparse
import logging
from collections.abc import Callable, Sequence
from dataclasses import fields
from pathlib import Path

from cdec.errors import CdecError
from cdec.phrases.settings import BEAM, FEATURES, METHODS, PhraseSettings
from cdec.records import ReadOptions

from . import common

logger = logging.getLogger("cdec")

_EXAMPLES = """examples:
  cdec-phrases train --trainpref train --validpref dev -s ja -t en --destdir ja-en
  cdec-phrases translate --path ja-en --input test.ja
  cdec-phrases align --path ja-en --input test -s ja -t en
  cdec-phrases train --trainpref wikibio/train --destdir bio
  cdec-phrases lookup --path bio 'birth_place: ohio'"""


def main(argv: Sequence[str] | None = None) -> int:
    parser = common.Parser("cdec-phrases", "Learn and use phrase tables.", _EXAMPLES)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def add_command(
        name: str, action: Callable[[argparse.Namespace], None], about: str
    ) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=about, description=about)
        command.set_defaults(action=action)
        return command

    train = add_command("train", _train, "learn a table from parallel text, or from records")
    translate = add_command("translate", _translate, "translate tokenised sentences")
    align = add_command("align", _align, "link the words of new sentence pairs, as i-j")
    lookup = add_command("lookup", _lookup, "show the entries of a field, a value or a phrase")
    for command in (translate, align, lookup):
        command.add_argument("--path", type=Path, required=True, metavar="DIR")
    _add_train_arguments(train)
    _add_translate_arguments(translate)
    _add_align_arguments(align)
    lookup.add_argument(
        "query",
        nargs="*",
        help="'FIELD: VALUE', a field, a value, or nothing for all; for parallel text, a phrase",
    )
    return common.run(parser, lambda args: args.action(args), argv)


def _add_train_arguments(parser: argparse.ArgumentParser) -> None:
    add, defaults = parser.add_argument, PhraseSettings()
    add("--trainpref", required=True, metavar="P", help="records, or the prefix of P.LANG")
    add("--destdir", type=Path, required=True, metavar="DIR")
    add("--overwrite", action="store_true", help="replace the phrase folder DIR")
    add = parser.add_argument_group("parallel text (tokenised, one sentence a line)").add_argument
    add("-s", "--source-lang", metavar="LANG")
    add("-t", "--target-lang", metavar="LANG")
    add("--validpref", metavar="P", help="tune on these pairs")
    add("--method", choices=METHODS, help=f"the last two combine the first two ({defaults.method})")
    add(
        "--features",
        nargs="+",
        choices=FEATURES,
        metavar="NAME",
        help=f"of {', '.join(FEATURES)} (all)",
    )
    add(
        "--tau",
        type=common.non_negative,
        metavar="X",
        help="keep pairs within X of the best (tuned)",
    )
    for flag, kind, text in [
        ("--max-phrase-length", common.positive, "in words"),
        ("--max-sentence-length", common.positive, "longer training pairs are skipped"),
        ("--distortion-limit", common.count, "the longest jump in the source; 0 keeps its order"),
        ("--tuning-steps", common.count, "tables to try; 0 tunes nothing"),
    ]:
        default = getattr(defaults, flag[2:].replace("-", "_"))
        add(flag, type=kind, metavar="N", help=f"{text} ({default})")
    common.add_input_arguments(parser)


def _add_translate_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--input", required=True, metavar="FILE", help="one sentence a line; - is standard input")
    add("--beam", type=common.positive, default=BEAM, metavar="N", help=f"stack size ({BEAM})")
    common.add_output_arguments(parser)


def _add_align_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--input",
        required=True,
        metavar="FILE",
        help="lines of 'source ||| target'; with the language flags, the prefix of two files",
    )
    add("-s", "--source-lang", metavar="LANG")
    add("-t", "--target-lang", metavar="LANG")
    common.add_output_arguments(parser)


def _train(args: argparse.Namespace) -> None:
    flags = {field.name: getattr(args, field.name) for field in fields(PhraseSettings)}
    given = {name: value for name, value in flags.items() if value is not None}
    if args.source_lang and args.target_lang:
        _train_on_text(args, PhraseSettings(**given))
    elif args.source_lang or args.target_lang or given:
        raise CdecError(
            "parallel text needs both --source-lang and --target-lang; "
            "for records, leave out all of its flags"
        )
    else:
        _train_on_records(args)


def _train_on_text(args: argparse.Namespace, settings: PhraseSettings) -> None:
    from cdec.phrases.commands import train_on_text

    if common.read_options(args) != ReadOptions():
        raise CdecError("the flags for reading records do not apply to parallel text; drop them")
    if settings.method == "viterbi" and (args.features or args.tau is not None):
        raise CdecError("--method viterbi has no --features and no --tau; drop them")
    languages = args.source_lang, args.target_lang
    phrases, sentences, bleu = train_on_text(
        args.trainpref, args.validpref, languages, settings, args.destdir, args.overwrite
    )
    score = "" if bleu is None else f"; validation BLEU {bleu:.2f}"
    print(f"{args.destdir}: {phrases} phrase pairs from {sentences} sentence pairs{score}")


def _train_on_records(args: argparse.Namespace) -> None:
    from cdec.phrases.commands import train_on_records

    if args.validpref:
        logger.warning("--validpref is not used: a record table has nothing to tune")
    options = common.read_options(args)
    table = train_on_records(args.trainpref, options, args.destdir, args.overwrite)
    names = {entry.field for entry in table.entries}
    print(f"{args.destdir}: {len(table.entries)} phrases for {len(names)} fields")


def _translate(args: argparse.Namespace) -> None:
    from cdec.phrases.translator import Translator
    from cdec.records.input_file import read_lines

    common.format_of(args.output, ["text"])
    with common.open_output(args.output, args.overwrite) as out:
        for line in Translator(args.path).translate(read_lines(args.input), args.beam):
            out.write(line + "\n")


def _align(args: argparse.Namespace) -> None:
    from cdec.phrases.commands import align

    if bool(args.source_lang) != bool(args.target_lang):
        raise CdecError("a prefix needs both --source-lang and --target-lang; a file needs neither")
    languages = (args.source_lang, args.target_lang) if args.source_lang else None
    common.format_of(args.output, ["text"])
    with common.open_output(args.output, args.overwrite) as out:
        out.writelines(line + "\n" for line in align(args.path, args.input, languages))


def _lookup(args: argparse.Namespace) -> None:
    from cdec.phrases.commands import look_up

    query = " ".join(args.query)
    header, rows = look_up(args.path, query)
    if not rows:
        logger.info("%s: has no entry for %r", args.path, query)
        return
    for row in [header, *rows]:
        print(*row, sep="\t")
