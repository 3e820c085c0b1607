"""The writer that a trained model and its options call for."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from cdec.models.config import SENTENCES
from cdec.options import Options
from cdec.results import Generation
from cdec.store.trained import Trained
from cdec.writers.model import ModelWriter
from cdec.writers.writer import Request, Writer

if TYPE_CHECKING:
    from cdec.writers.wording.file import Wording


class TrainedWriter:
    """The calibrated search (Eq. 10), and then the threshold, or with `faithful` the check."""

    def __init__(
        self, trained: Trained, options: Options, wording: "Wording | None" = None
    ) -> None:
        self.model = model = ModelWriter(trained, options)
        self._writer: Writer = model
        # These two load word lists that a plain model does not need.
        if options.faithful:
            from cdec.confident.claims import with_claims
            from cdec.faithful.trained import faithful_writer

            self._writer = faithful_writer(model, with_claims(model), wording)
        elif trained.model.config.form == SENTENCES:
            from cdec.confident.saying_less import ThresholdWriter

            self._writer = ThresholdWriter(model)

    def write(self, requests: Sequence[Request]) -> Sequence[Iterable[Generation]]:
        return self._writer.write(requests)
