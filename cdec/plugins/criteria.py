"""The registered criteria: plain likelihood, Eq. 11 and Eq. 19."""

import math
from dataclasses import dataclass, fields
from typing import Any

from fairseq.criterions import FairseqCriterion, register_criterion
from fairseq.dataclass import FairseqDataclass
from fairseq.logging import metrics
from torch import Tensor

from cdec.errors import CdecError
from cdec.models.families import family_of
from cdec.models.objective import Loss, Variational
from cdec.models.sampling import KeepRule
from cdec.models.sentences.skipping import PhraseRule
from cdec.training_flags import PhraseFlags, VariationalFlags

Sample = dict[str, Any]


@dataclass
class NoFlags(FairseqDataclass):
    pass


@dataclass
class VariationalConfig(PhraseFlags, VariationalFlags, FairseqDataclass):
    pass


@register_criterion("cdec_likelihood", dataclass=NoFlags)
class Likelihood(FairseqCriterion):
    def loss(self, model: Any, source: Tensor, target: Tensor) -> Loss:
        loss: Loss = model(family_of(model.network.config).likelihood, source, target)
        return loss

    def forward(
        self, model: Any, sample: Sample, reduce: bool = True
    ) -> tuple[Tensor, int, Sample]:
        loss = self.loss(model, sample["net_input"]["source"], sample["target"])
        sizes = {name: sample[name] for name in ("ntokens", "nsentences")}
        log = {"loss": loss.total.detach(), "nll": loss.nll, "kept": loss.kept, **sizes}
        return loss.total, sample["ntokens"], log | {"sample_size": sample["ntokens"]}

    @staticmethod
    def reduce_metrics(logs: list[Sample]) -> None:
        """Losses are in bits a word, as in fairseq."""
        loss, nll, kept, words = (
            float(sum(log.get(name, 0) for log in logs))
            for name in ("loss", "nll", "kept", "ntokens")
        )
        if words:
            metrics.log_scalar("loss", loss / words / math.log(2), words, round=3)
            metrics.log_scalar("nll_loss", nll / kept / math.log(2), kept, round=3)
            metrics.log_scalar("kept", kept / words, words, round=3)

    @staticmethod
    def logging_outputs_can_be_summed() -> bool:
        return True


@register_criterion("cdec_joint", dataclass=NoFlags)
class Joint(Likelihood):
    variational: Variational | None = None
    after = 0  # updates

    def loss(self, model: Any, source: Tensor, target: Tensor) -> Loss:
        config = model.network.config
        if (confident := family_of(config).confident) is None:
            raise CdecError(f"{config.arch} has no confidence; use --criterion cdec_likelihood")
        variational = self.variational if model.updates >= self.after else None
        loss: Loss = model(confident, source, target, variational)
        return loss


@register_criterion("cdec_variational", dataclass=VariationalConfig)
class VariationalBayes(Joint):
    def __init__(self, cfg: VariationalConfig, task: Any) -> None:
        super().__init__(task)
        rules = {
            "--rho must be above 0": 0 < cfg.rho < math.inf,
            "--gamma must be above 0": 0 < cfg.gamma < math.inf,
            "--num-samples must be at least 1": cfg.num_samples >= 1,
            "--score-lambda must be at least 0": 0 <= cfg.score_lambda < math.inf,
            "--sampler must be independent or gumbel": cfg.sampler in ("independent", "gumbel"),
            "--skip must be phrases, words or nothing": cfg.skip in ("phrases", "words", "nothing"),
            "--skip-below must be above 0": 0 < cfg.skip_below < math.inf,
            "--skip-sharpness must be above 0": 0 < cfg.skip_sharpness < math.inf,
            "--placeholder-below must be from 0 to 1": 0 <= cfg.placeholder_below <= 1,
            "--field-dropout must be at least 0 and under 1": 0 <= cfg.field_dropout < 1,
        }
        for message, holds in rules.items():
            if not holds:
                raise CdecError(message)
        self.after = cfg.variational_after
        if not cfg.no_variational:
            self.variational = Variational(
                KeepRule(cfg.rho, cfg.gamma),
                cfg.num_samples,
                cfg.score_lambda,
                without_replacement=cfg.sampler == "gumbel",
                phrases=PhraseRule(**{f.name: getattr(cfg, f.name) for f in fields(PhraseRule)}),
            )
