"""Which architecture `cdec-train` takes, and what it says when flags or downloads rule one out."""

import argparse
import logging
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import fields

from fairseq.dataclass import FairseqDataclass
from fairseq.models import MODEL_DATACLASS_REGISTRY

from cdec.corpus.folder import Corpus
from cdec.corpus.spooling import spooled
from cdec.errors import CdecError
from cdec.models.pretrained.backbone import UnavailableModel
from cdec.training_flags import ARCHITECTURES, DEFAULT_ARCH, RNN_ARCH, spelled
from cdec.verify.statistics.corpus import has_english_texts

logger = logging.getLogger(__name__)

_TEXTS_READ = 50  # to tell a corpus's language


def default_arch(corpus: Corpus, given: argparse.Namespace) -> str:
    """Return the pretrained default, or the RNN for a language that its weights do not know."""
    if given.pretrained:
        return DEFAULT_ARCH
    if (lang := corpus.codec.tokeniser.lang) != "en":
        found = f"has --lang {lang}"
    elif not has_english_texts(
        list(spooled(corpus.files(given.train_subset).records, _TEXTS_READ))
    ):
        found = "is in another language"
    else:
        return DEFAULT_ARCH
    logger.info(
        "the default pretrained model knows English, and this corpus %s: taking --arch %s; "
        "or give a --pretrained model of that language",
        *(found, RNN_ARCH),
    )
    return RNN_ARCH


@contextmanager
def downloading() -> Iterator[None]:
    """Where pretrained weights cannot be had, stop, and name the model that needs none."""
    try:
        yield
    except UnavailableModel as error:
        raise CdecError(f"{error}; --arch {RNN_ARCH} needs no download") from error


def refuse_other_architectures(arch: str, named: Collection[str]) -> None:
    """A flag that only other architectures have never chooses one of them."""

    def flags_of(name: str) -> set[str]:
        own = {f.name for f in fields(MODEL_DATACLASS_REGISTRY[name])}
        own -= {f.name for f in fields(FairseqDataclass)}
        return set(map(spelled, own))

    for flag in sorted(set(named) - flags_of(arch)):
        if owner := next((name for name in ARCHITECTURES if flag in flags_of(name)), None):
            raise CdecError(f"{flag} is no flag of {arch}; leave it out, or give --arch {owner}")
