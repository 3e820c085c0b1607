"""What cdec-train does on a GPU, as far as a CPU can show it."""

import subprocess
import sys

import pytest
import torch

TINY = ["--arch", "confident_pointer_generator", "--encoder-embed-dim", 8]
TINY += ["--batch-size", 8, "--disable-validation"]


@pytest.fixture
def train(small_data, tmp_path):
    """Runs cdec-train in a new process, after the Python in `before`; gives its standard error."""

    def run(name, *flags, before="", status=0):
        script = f"import sys, torch\n{before}\nfrom cdec_cli.train import main\nsys.exit(main())"
        arguments = [small_data, "--save-dir", tmp_path / name, *TINY, *flags]
        command = [sys.executable, "-c", script, *map(str, arguments)]
        result = subprocess.run(command, capture_output=True, text=True)
        assert result.returncode == status, result.stderr
        assert "Traceback" not in result.stderr
        return result.stderr

    return run


def test_the_two_passes_share_no_cache_of_cast_weights(train):
    report = """
from cdec.models.paper import objective
first_pass = objective.first_pass
def reporting(*args, **options):
    print("cache", torch.is_autocast_cache_enabled(), file=sys.stderr)
    return first_pass(*args, **options)
objective.first_pass = reporting
"""
    flags = ["--cpu", "--bf16", "--max-update", 1, "--form", "paper"]
    assert "cache False" in train("run", *flags, before=report)


def test_running_out_of_memory_stops_the_run_and_names_the_cure(train):
    fail_once = """
backward, calls = torch.Tensor.backward, []
def failing(loss):
    calls.append(1)
    if len(calls) == 2:
        raise torch.OutOfMemoryError("CUDA out of memory")
    backward(loss)
torch.Tensor.backward = failing
"""
    log = train("run", "--cpu", "--max-update", 3, before=fail_once, status=2)
    assert "halve --batch-size" in log.splitlines()[-1]


def test_the_number_of_visible_gpus_does_not_change_the_schedule(train, tmp_path):
    def planned(gpus):
        visible = f"torch.cuda.device_count = lambda: {gpus}"
        train(str(gpus), "--cpu", "--max-update", 1, before=visible)
        settings = torch.load(tmp_path / str(gpus) / "checkpoint_last.pt")["cfg"]
        schedule = settings["lr_scheduler"]
        return schedule["total_num_update"], settings["distributed_training"][
            "distributed_world_size"
        ]

    assert planned(8) == planned(0)


def test_the_user_sees_why_torch_cannot_use_the_gpu(train):
    old_driver = """
import warnings
def is_available():
    text = "CUDA initialization: The NVIDIA driver on your system is too old"
    warnings.warn_explicit(text, UserWarning, torch.cuda.__file__, 1, module="torch.cuda")
    return False
torch.cuda.is_available = is_available
"""
    log = train("run", "--max-update", 1, before=old_driver)
    assert "driver on your system is too old" in log
    assert "(CPU)" in log


def test_fp16_takes_the_step_that_float32_takes_even_after_overflows(train, tmp_path):
    def gradient(name, *flags):
        train(name, "--cpu", "--arch", "pointer_generator", "--max-update", 1, *flags)
        saved = torch.load(tmp_path / name / "checkpoint_last.pt")
        moments = saved["last_optimizer_state"]["state"].values()
        assert {int(moment["step"]) for moment in moments} == {1}
        return torch.cat([moment["exp_avg"].flatten() for moment in moments])

    # The batch overflows many times before the scale is low enough, and must not be skipped.
    half, exact = gradient("half", "--amp", "--fp16-init-scale", 2**24), gradient("exact")
    assert (half - exact).norm() < 0.01 * exact.norm()


@pytest.mark.slow
def test_a_run_resumes_with_fp16_kept_or_switched(train, tmp_path):
    def last(name):
        return torch.load(tmp_path / name / "checkpoint_last.pt")

    half = ["--cpu", "--amp", "--fp16-init-scale", 2**20]
    train("straight", *half, "--max-update", 2)
    train("resumed", *half, "--max-update", 1)
    train("resumed", "--cpu", "--amp", "--max-update", 2)  # the loss scale is in the checkpoint
    torch.testing.assert_close(last("resumed")["model"], last("straight")["model"], rtol=0, atol=0)
    train("resumed", "--cpu", "--max-update", 3)
    train("resumed", *half, "--max-update", 4)
    moments = last("resumed")["last_optimizer_state"]["state"].values()
    assert {int(moment["step"]) for moment in moments} == {4}
