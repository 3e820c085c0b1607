"""cdec-preprocess: records and their texts to a binarised folder."""

import argparse
import logging
import os
from collections.abc import Sequence
from pathlib import Path

from . import common


def main(argv: Sequence[str] | None = None) -> int:
    parser = common.Parser(
        "cdec-preprocess",
        "Binarise records and their texts for cdec-train. P is a file, a folder or a prefix.\n"
        "With --trainpref alone, 5% of the records go to validation and 5% to test.",
    )
    add, positive = parser.add_argument, common.positive
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--trainpref", metavar="P")
    source.add_argument("--download", choices=["wikibio"], help="fetch a whole public corpus")
    add("--validpref", metavar="P")
    add("--testpref", metavar="P")
    add("--destdir", type=Path, required=True, metavar="DIR")
    add("--overwrite", action="store_true", help="replace the binarised data in DIR")
    add("--seed", type=int, default=1, help="of the split (1)")
    add("--workers", type=positive, default=min(8, os.cpu_count() or 1), metavar="N")
    common.add_input_arguments(parser)

    add = parser.add_argument_group("words (sizes follow the corpus by default)").add_argument
    add("--tokenizer", choices=["moses", "space"], help="space: the text is already tokenised")
    common.add_lang_argument(add)
    add("--bpe", choices=["sentencepiece"], help="learn and apply subwords")
    for flag, default, text in [
        ("--bpe-size", None, "subwords to learn"),
        ("--nwordstgt", 20_000, "most words that the model can write without copying (20000)"),
        ("--nwordssrc", 10_000, "most words of records that it tells apart (10000)"),
        ("--thresholdtgt", None, "texts that must use a word, unaided by their record"),
        ("--thresholdsrc", None, "records that must hold a word"),
        ("--max-source-positions", 512, "longer records have their longest values cut (512)"),
        ("--max-target-positions", 256, "longer texts are cut for training (256)"),
    ]:
        kind = int if flag.startswith("--threshold") else positive
        add(flag, type=kind, default=default, metavar="N", help=text)
    return common.run(parser, _preprocess, argv)


def _preprocess(args: argparse.Namespace) -> None:
    from cdec.corpus.building import BuildOptions, build_corpus
    from cdec.corpus.summary import summarise
    from cdec.files import refuse_existing
    from cdec.text.learning import CodecOptions

    given = {"train": args.trainpref, "valid": args.validpref, "test": args.testpref}
    inputs = {name: path for name, path in given.items() if path is not None}
    if args.download:
        from cdec.records.download import download_wikibio

        refuse_existing(args.destdir, args.overwrite)
        inputs = {name: str(prefix) for name, prefix in download_wikibio().items()} | inputs
    options = BuildOptions(
        reader=common.read_options(args),
        codec=CodecOptions(
            max_source=args.max_source_positions,
            max_target=args.max_target_positions,
            text_words=args.nwordstgt,
            record_words=args.nwordssrc,
            text_threshold=args.thresholdtgt,
            record_threshold=args.thresholdsrc,
            subwords=args.bpe is not None,
            subword_size=args.bpe_size,
        ),
        tokenised=None if args.tokenizer is None else args.tokenizer == "space",
        lang=args.lang,
        seed=args.seed,
        workers=args.workers,
        overwrite=args.overwrite,
    )
    print(summarise(build_corpus(inputs, args.destdir, options)), flush=True)
    logging.getLogger("cdec").info("next: cdec-train %s --save-dir DIR", args.destdir)
