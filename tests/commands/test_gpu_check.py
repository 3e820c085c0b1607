"""`make gpu-check`, on the CPU."""

import json
import math

import pytest

from benchmarks import gpu
from cdec.training_flags import ARCHITECTURES


def test_it_covers_every_architecture_unless_told_otherwise():
    assert gpu.parse([]).arch == list(ARCHITECTURES)


def test_it_trains_and_decodes_in_each_precision(capsys):
    gpu.main(["--cpu", "--arch", "confident_seq2seq"])
    runs = json.loads(capsys.readouterr().out)["confident_seq2seq"]
    assert list(runs) == ["fp32", "bf16", "fp16"]
    assert runs["bf16"]["score"] != runs["bf16"]["score_on_cpu"]  # or it compared nothing


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"same_text_as_cpu": 0.8}, "writes other texts than the CPU"),
        ({"score": math.nan}, "scores its texts unlike the CPU"),
        ({"nll": 3.0}, "learns unlike float32"),
    ],
)
def test_it_names_each_fault(change, fault):
    good = {"same_text_as_cpu": 1.0, "score": -0.5, "score_on_cpu": -0.5, "nll": 2.0}
    figures = {"pointer_generator": {"fp32": good, "fp16": good | change}}
    assert gpu.faults(figures, updates=200) == [f"pointer_generator in fp16 {fault}"]
