"""The rows of the tables, how each is trained, and what the paper measured."""

from collections.abc import Iterable
from itertools import product
from typing import TYPE_CHECKING, NamedTuple

from cdec.training_flags import is_confident

if TYPE_CHECKING:
    from cdec.models.families import Family

BASELINE, CONFIDENT = "pointer_generator", "confident_pointer_generator"
BERT_TO_RNN = "confident_bert_to_rnn"
PRESETS = ("small", "default", "paper")
_MANY_PAIRS = 5_000


class Row(NamedTuple):
    title: str
    run: str  # the model that writes it
    paper: tuple[float, ...] | None  # BLEU; PARENT precision, recall and F1; length
    threshold: float = 0.0
    calibrated: bool = True


# The figures are those of Tian et al. 2019, on the whole of WikiBio.
ROWS = {
    "bert_to_bert": Row("BERT-to-BERT", "bert_to_bert", (44.83, 77.62, 43.00, 53.13, 20.9)),
    "structure_aware_seq2seq": Row(
        "Structure-aware Seq2Seq", "structure_aware_seq2seq", (45.36, 73.98, 44.02, 52.81, 23.1)
    ),
    BASELINE: Row("Pointer-Generator", BASELINE, (41.07, 77.59, 42.12, 52.10, 19.1)),
    BERT_TO_RNN: Row("Confident BERT-to-RNN", BERT_TO_RNN, (33.30, 77.98, 37.21, 47.90, 16.6)),
    CONFIDENT: Row("Confident Pointer-Generator", CONFIDENT, (38.10, 79.52, 40.60, 51.38, 17.0)),
    "threshold": Row("… threshold 0.125", CONFIDENT, (36.62, 80.15, 39.59, 50.50, 16.4), 0.125),
    "no_base_lm": Row("No base-LM", "no_base_lm", (39.39, 78.77, 41.55, 52.08, 17.9)),
    "no_calibration": Row(
        "No calibration", CONFIDENT, (37.89, 79.47, 40.47, 51.26, 16.9), calibrated=False
    ),
    "no_variational": Row("No variational", "no_variational", (41.29, 78.25, 42.40, 52.52, 18.9)),
    "truncated": Row("Truncated", BASELINE, (35.50, 77.68, 38.16, 48.66, 17.1)),
    "seq2seq": Row("Pretrained encoder-decoder", "seq2seq", None),
    "confident_seq2seq": Row("… confident", "confident_seq2seq", None),
}
TABLES = {
    "Table 2": list(ROWS)[:6],
    "Table 3": [CONFIDENT, "no_base_lm", "no_calibration", "no_variational", BASELINE, "truncated"],
    "Beyond the paper": ["seq2seq", "confident_seq2seq"],
}

_ABLATIONS = {"no_base_lm": "--no-base-lm", "no_variational": "--no-variational"}
_SMALL_BERT = "--encoder-layers 2 --freeze-layers 1 --valid-records 50"
_SMALL = {
    BERT_TO_RNN: _SMALL_BERT,
    "bert_to_bert": f"{_SMALL_BERT} --decoder-layers 2 --lr 0.0002",
}
_SMALL_UPDATES = {BERT_TO_RNN: 352, "bert_to_bert": 525, "seq2seq": 350, "confident_seq2seq": 350}
# Table 1. Its 0.05 multiplies min(step^-½, step · warm-up^-1½), so the peak is 0.05 / √40000.
_PAPER_BERT = "--train-embeddings --lr-scheduler inverse_sqrt --lr 0.00025 --warmup-updates 40000"
_PAPER_RNN = "--encoder-embed-dim 200 --dropout 0.2 --lr-scheduler fixed --warmup-updates 0"
_PAPER_POINTER = f"{_PAPER_RNN} --lr 0.0005 --linearise --word-dropout 0"
_PAPER = {
    "bert_to_bert": f"{_PAPER_BERT} --dropout 0.1 --valid-beam 8 --no-copy",
    BERT_TO_RNN: f"{_PAPER_BERT} --encoder-lr-scale 1 --encoder-embed-dim 768 --dropout 0.1 "
    "--linearise --word-dropout 0 --no-copy --variational-after 0",
    "structure_aware_seq2seq": f"{_PAPER_RNN} --lr 0.0005",
    **dict.fromkeys([BASELINE, CONFIDENT, *_ABLATIONS], _PAPER_POINTER),
}
_GRID = (0.25, 0.5, 0.75, 1.0), (1 / 16, 1 / 8, 1 / 4), (1 / 64, 1 / 16, 1 / 4, 1.0)


def with_dependencies(rows: Iterable[str]) -> list[str]:
    """The rows in the tables' order, with the two from which the truncated row is made."""
    wanted = set(rows)
    if "truncated" in wanted:
        wanted |= {BASELINE, CONFIDENT}
    return [row for row in ROWS if row in wanted]


def arch_of(run: str) -> str:
    return CONFIDENT if run in _ABLATIONS else run


def _family(run: str) -> "Family":
    from cdec.models.families import family_named  # it loads torch, which --help must not

    return family_named(arch_of(run))


def is_pretrained(run: str) -> bool:
    return bool(_family(run).pretrained)


def flags(run: str, preset: str, pairs: int, glove: str | None) -> list[str]:
    """The flags of `cdec-train` for a run, without the seed. `pairs` is the training set's size."""
    found = ["--arch", arch_of(run), *_ABLATIONS.get(run, "").split()]
    if _family(run).sentence_form and is_confident(arch_of(run)):
        found += ["--form", "paper"]
    if preset == "small":
        found += _SMALL.get(run, "").split()
        if updates := _SMALL_UPDATES.get(run, 800 if pairs > _MANY_PAIRS else 0):
            found += ["--max-update", str(updates), "--total-num-update", str(updates)]
        if pairs > _MANY_PAIRS:
            found += ["--valid-records", "200"]
    elif preset == "paper" and run in _PAPER:
        found += [*_PAPER[run].split(), "--max-epoch", "30", "--patience", "5"]
        if glove and not is_pretrained(run):
            found += ["--encoder-embed-path", glove]
    return found


def grid(run: str) -> list[list[str]]:
    """The paper's search for ρ, γ and λ; empty for a run that it did not search."""
    if run not in (CONFIDENT, BERT_TO_RNN, "no_base_lm"):
        return []
    return [
        ["--rho", f"{rho:g}", "--gamma", f"{gamma:g}", "--score-lambda", f"{weight:g}"]
        for rho, gamma, weight in product(*_GRID)
    ]
