"""Every architecture, on each device and in each precision, against float32 on the CPU."""

import pytest
import torch

from cdec.models.families import family_of
from cdec.models.paper.objective import Variational
from tests.models import toy
from tests.models.test_devices import needs_gpu
from tests.models.test_kit import batch, trained  # noqa: F401

_ON_GPU = [pytest.mark.gpu, needs_gpu]


@pytest.mark.parametrize(
    ("device", "precision"),
    [
        *(("cpu", name) for name in ("bfloat16", "float16")),
        *(pytest.param("cuda", name, marks=_ON_GPU) for name in ("float32", "bfloat16", "float16")),
    ],
)
def test_the_loss_and_its_gradients_agree(trained, device, precision):  # noqa: F811
    model, family = trained.model.train(), family_of(trained.model.config)

    def run(device, precision, variational=None):
        tensors, half = [x.to(device) for x in batch(trained)], precision != "float32"
        model.to(device)
        torch.manual_seed(0)
        with torch.autocast(device, getattr(torch, precision) if half else None, half, False):
            if model.config.confident:
                total = family.confident(model, *tensors, variational).total
            else:
                total = family.likelihood(model, *tensors).total
        assert total.dtype == torch.float32
        gradients = toy.gradients(model, total).values()
        return total.item(), torch.cat([gradient.flatten().cpu() for gradient in gradients])

    exact_loss, exact = run("cpu", "float32")
    loss, gradient = run(device, precision)
    tolerance = {"float32": 0.01, "float16": 0.03, "bfloat16": 0.1}[precision]
    assert loss == pytest.approx(exact_loss, rel=tolerance / 3)
    assert (gradient - exact).norm() < tolerance * exact.norm()
    # Devices draw different samples, so these cannot be compared.
    assert run(device, precision, Variational())[1].isfinite().all()
