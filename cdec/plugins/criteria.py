"""The registered criteria: plain likelihood, Eq. 11 and Eq. 19."""

import math
from dataclasses import asdict, dataclass, fields, replace
from typing import Any

from fairseq.criterions import FairseqCriterion, register_criterion
from fairseq.dataclass import FairseqDataclass
from fairseq.logging import metrics
from torch import Tensor

from cdec.confident.subsequences import Subsequences
from cdec.errors import CdecError
from cdec.models.config import PAPER, SENTENCES, ModelConfig
from cdec.models.families import family_of, weighs_claims
from cdec.models.paper.objective import Loss, Variational
from cdec.training_flags import RNN_ARCH, PhraseFlags, SamplingFlags, VariationalFlags, spelled

Sample = dict[str, Any]


@dataclass
class NoFlags(FairseqDataclass):
    pass


@dataclass
class VariationalConfig(PhraseFlags, SamplingFlags, VariationalFlags, FairseqDataclass):
    pass


@register_criterion("cdec_likelihood", dataclass=NoFlags)
class Likelihood(FairseqCriterion):
    """-log P(y | x) of whole texts, by Eq. 1, or by Eq. 8 in a model that copies."""

    def loss(self, model: Any, sample: Sample) -> Loss:
        loss: Loss = model(family_of(model.network.config).likelihood, *_tensors(sample))
        return loss

    def forward(
        self, model: Any, sample: Sample, reduce: bool = True
    ) -> tuple[Tensor, int, Sample]:
        loss = self.loss(model, sample)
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
    """Eq. 11: the model, its base LM and κ, all on whole texts."""

    def __init__(self, task: Any) -> None:
        super().__init__(task)
        self.config = config = task.training.model.config
        if (confident := family_of(config).confident) is None:
            raise CdecError(f"{config.arch} has no confidence; use --criterion cdec_likelihood")
        self._confident_loss = confident
        self._subsequences = Subsequences(task.training) if weighs_claims(config) else None

    def variational(self, updates: int) -> Variational | None:
        """Return how to skip words after this many updates, or None to keep them all."""
        return None

    def loss(self, model: Any, sample: Sample) -> Loss:
        variational, tensors = self.variational(model.updates), _tensors(sample)
        if self._subsequences and model.training:
            rule = variational.rule if variational else None
            tensors = self._subsequences.draw(self.task.pairs(sample), rule)
        loss: Loss = model(self._confident_loss, *tensors, variational)
        return loss


@register_criterion("cdec_variational", dataclass=VariationalConfig)
class VariationalBayes(Joint):
    """Eq. 19: Eq. 11 on subsequences of each text, which Q of Eq. 14 draws by confidence.

    The default model draws whole phrases (confident/subsequences.py), as an RNN in the sentence
    form does by Eq. S4 (models/sentences/skipping.py). The paper's form draws single words
    (models/paper/sampling.py), and only there has Q a gradient.
    """

    def __init__(self, cfg: VariationalConfig, task: Any) -> None:
        super().__init__(task)
        _refuse_unread_flags(cfg, self.config)
        given = {name: getattr(cfg, name) for name in ("rho", "gamma")}
        rule = replace(
            family_of(self.config).keep_rule, **{k: v for k, v in given.items() if v is not None}
        )
        rules = {
            "--rho must be above 0": 0 < rule.rho < math.inf,
            "--gamma must be above 0": 0 < rule.gamma < math.inf,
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
        self._after = math.inf if cfg.no_variational else cfg.variational_after
        self._variational = Variational(
            rule,
            cfg.num_samples,
            cfg.score_lambda,
            without_replacement=cfg.sampler == "gumbel",
            phrases=PhraseFlags(**{f.name: getattr(cfg, f.name) for f in fields(PhraseFlags)}),
        )

    def variational(self, updates: int) -> Variational | None:
        return self._variational if updates >= self._after else None


def _tensors(sample: Sample) -> tuple[Tensor, Tensor]:
    return sample["net_input"]["source"], sample["target"]


def _refuse_unread_flags(cfg: VariationalConfig, config: ModelConfig) -> None:
    """A flag of another form never chooses that form, and is never ignored."""
    phrases, sampling = asdict(PhraseFlags()), asdict(SamplingFlags())
    if weighs_claims(config):
        unread, model = phrases | sampling, f"--arch {config.arch}"
    elif config.form == SENTENCES:
        unread, model = {"rho": None, "gamma": None} | sampling, "--form sentences"
    else:
        unread, model = phrases, "--form paper"
    for name in (name for name, default in unread.items() if getattr(cfg, name) != default):
        form = SENTENCES if name in phrases else PAPER
        raise CdecError(
            f"{spelled(name)} has no effect with {model}; "
            f"leave it out, or give --arch {RNN_ARCH} --form {form}"
        )
