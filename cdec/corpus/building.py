"""Build a binarised folder from users' files."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from cdec.corpus.binarising import encode_split, id_type
from cdec.corpus.folder import FORMAT, META, VERSION, Corpus, SplitFiles
from cdec.corpus.spooling import hold_out, spool, spooled, without_ignored
from cdec.errors import CdecError
from cdec.files import refuse_existing, refuse_other_files, replacing
from cdec.records import ReadOptions, RecordStream, read_records
from cdec.text.dates import ISO_DATE, TIME
from cdec.text.learning import CodecOptions, learn_codec, ranked
from cdec.text.markup import without_markup
from cdec.text.words import Tokeniser, looks_tokenised
from cdec.versions import write_header

logger = logging.getLogger(__name__)

# Vocabularies come from this many records, evenly spaced, so that memory stays flat.
_SAMPLE = 100_000
_MAX_FIELD_NAMES = 20_000
_FILES = (
    "ids", "vocabulary.json", "sentencepiece.model", "train.jsonl", "valid.jsonl", "test.jsonl",
)  # fmt: skip


@dataclass(frozen=True)
class BuildOptions:
    reader: ReadOptions = field(default_factory=ReadOptions)
    codec: CodecOptions = field(default_factory=CodecOptions)
    tokenised: bool | None = None  # None: tell from the format or the texts
    lang: str = "en"
    seed: int = 1
    workers: int = 1
    overwrite: bool = False
    read: Callable[..., RecordStream] = read_records  # opens an input by its name


def build_corpus(inputs: Mapping[str, str], destination: Path, options: BuildOptions) -> Corpus:
    """Binarise `inputs`, which maps `train`, and optionally `valid` and `test`, to a path."""
    if list(inputs.values()).count("-") > 1:
        raise CdecError("standard input can be read only once; give files for the other splits")
    _check_destination(destination, inputs, options.overwrite)
    with replacing(destination) as draft:
        draft.mkdir()
        files = {name: SplitFiles(draft, name) for name in ("train", "valid", "test")}
        logger.info("reading %s", inputs["train"])
        train = options.read(inputs["train"], options.reader, need_text=True)
        names = spool(without_ignored(train), files["train"].records)
        if not names:
            raise CdecError(
                f"{inputs['train']}: no record has both a field and a text; "
                "check --text-field and --ignore-fields"
            )
        skipped = {"train": train.skipped}
        for name in ("valid", "test"):
            if name in inputs:
                logger.info("reading %s", inputs[name])
                skipped[name] = _spool_held_out(inputs[name], files[name], options, train.options)
        if "valid" not in inputs:
            held = [files[name].records for name in ("valid", "test") if name not in inputs]
            names = hold_out(files["train"].records, held, options.seed, inputs["train"])

        logger.info("building the vocabulary")
        codec = learn_codec(
            spooled(files["train"].records, _SAMPLE),
            ranked(names, 1, _MAX_FIELD_NAMES),
            _choose_tokeniser(files["train"], options, train.tokenised),
            options.codec,
        )
        codec.save(draft)
        splits = {}
        for name, split in files.items():
            if split.records.exists():
                logger.info("encoding %s", name)
                splits[name] = encode_split(split, codec, options.workers)
                splits[name]["skipped"] = skipped.get(name, 0)
        if not splits["valid"]["pairs"]:
            raise CdecError(f"{inputs['valid']}: no record has a text; check --text-field")
        meta = {"format": FORMAT, "format_version": VERSION, "id_type": id_type(codec)}
        write_header(draft / META, meta | {"reader": train.options.to_json(), "splits": splits})
    return Corpus(destination)


def _check_destination(destination: Path, inputs: Mapping[str, str], overwrite: bool) -> None:
    refuse_other_files(destination, "binarised data", META, _FILES)
    refuse_existing(destination, overwrite)
    if destination.exists() and any(
        Path(path).resolve().is_relative_to(destination.resolve()) for path in inputs.values()
    ):
        raise CdecError(
            f"{destination}: holds an input that --overwrite would delete; choose another --destdir"
        )


def _spool_held_out(path: str, files: SplitFiles, options: BuildOptions, train: ReadOptions) -> int:
    """Spool the validation or test set; return the rows skipped. A test set may lack texts."""
    stated = options.reader
    if files.name == "test":
        stated = replace(stated, text_field=None)
    stream = options.read(path, replace(stated, ignore_fields=()), remembered=train)
    spool(without_ignored(stream), files.records)
    return stream.skipped


def _choose_tokeniser(
    train: SplitFiles, options: BuildOptions, by_format: bool | None
) -> Tokeniser:
    texts = [text for record in spooled(train.records, 2000) for text in record.references]
    tokenised = options.tokenised
    if tokenised is None:
        tokenised = by_format or looks_tokenised(map(without_markup, texts))
    with_dates = sum(bool(ISO_DATE.search(text) or TIME.search(text)) for text in texts)
    return Tokeniser(tokenised, options.lang, iso_dates=with_dates > len(texts) / 100)
