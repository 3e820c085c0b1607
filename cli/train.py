"""cdec-train: fairseq's trainer, with defaults that follow the corpus."""

import sys
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path

import cdec
from cdec import training_flags as flags

from . import common

_USAGE = f"""\
usage: cdec-train DATA [--arch ARCH] [--save-dir DIR] [any fairseq-train flag]

Train on a folder that cdec-preprocess made. With no other flag, the size and the schedule follow
the corpus. DIR/model is the best model by PARENT F1. Run the same command again to resume.
The default downloads Flan-T5-small once. With no network, give --arch {flags.RNN_ARCH}.
"""
_OTHERS = {
    "--save-dir DIR": "for checkpoints and the model folder (checkpoints)",
    "--finetune-from-model PATH": "start from a model of any corpus",
    "--max-epoch N, --max-update N": "stop there; the learning rate follows --total-num-update",
    "--batch-size N, --lr X, --seed N": "as in fairseq",
    "--cpu, --bf16, --fp16": "a GPU is used if there is one",
    "--user-dir DIR": "a package that registers a --confidence or a --generator",
    "--print-user-dir": "print the --user-dir for stock fairseq",
    "--help-all": "add all of fairseq's flags",
}


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    if {"-h", "--help"} & set(arguments):
        print(_help())
        return 0
    if "--print-user-dir" in arguments:
        print(Path(cdec.__file__).with_name("plugins"))
        return 0
    parser = common.Parser("cdec-train")
    parser.add_argument("--arch", "-a", choices=flags.ARCHITECTURES)
    parser.add_argument("--user-dir")
    parser.add_argument("--help-all", action="store_true")
    args, rest = parser.parse_known_args(arguments)
    if not rest and not args.help_all:
        parser.error("give the folder that cdec-preprocess made")
    return common.guarded(
        "cdec-train", lambda: _train(args.arch, args.help_all, args.user_dir, rest)
    )


def _train(arch: str | None, help_all: bool, user_dir: str | None, rest: list[str]) -> None:
    if not help_all and not rest[0].startswith("-"):
        from cdec.corpus.folder import Corpus

        Corpus(rest[0])  # a wrong path should not wait for torch and fairseq to load
    common.import_plugins(user_dir)
    from cdec.plugins import arguments, training

    if help_all:
        print(_help())  # fairseq knows only the flags of one architecture at a time
        arguments.print_help(arch)
    else:
        # Each process of the run imports it again.
        training.train(arch, [*rest, "--user-dir", user_dir] if user_dir else rest)


def _help() -> str:
    def own(*groups: type) -> dict[str, str]:
        rows = {}
        for field in (field for group in groups for field in fields(group)):
            value = {int: " N", float: " X", type(None): " X", str: " TEXT"}.get(
                type(field.default), ""
            )
            fixed = field.default and field.name not in ("encoder_embed_dim", "tune")
            shown = f" ({field.default})" if fixed else ""
            rows[flags.spelled(field.name) + value] = field.metadata["help"] + shown
        return rows

    sections = {
        "architectures": flags.ARCHITECTURES,
        "the corpus and validation": own(flags.TaskFlags),
        "confident training": own(flags.ConfidenceFlags, flags.VariationalFlags),
        "pretrained models": own(
            flags.PretrainedFlags, flags.TransformerFlags, flags.BertToRnnFlags
        ),
        "RNNs": own(flags.ModelFlags, flags.FormFlags),
        "RNNs in the sentence form": own(flags.PhraseFlags),
        "RNNs with --form paper": own(flags.SamplingFlags),
        "others": _OTHERS,
    }
    return _USAGE + "".join(
        f"\n{title}:\n" + "".join(f"  {name:34}{text}\n" for name, text in rows.items())
        for title, rows in sections.items()
    )


if __name__ == "__main__":  # torchrun -m cdec_cli.train
    sys.exit(main())
