import os
import tempfile
from pathlib import Path

import pytest

START_RAY = """
import ray
ray.init("local", num_cpus=2, num_gpus=0, include_dashboard=False, object_store_memory=200_000_000)
"""


@pytest.fixture
def environment():
    """The variables for a process in which START_RAY keeps to loopback and reports nothing."""
    from huggingface_hub.constants import HF_HOME

    with tempfile.TemporaryDirectory() as home:  # short, since Ray keeps sockets in it
        # Without this file Ray asks the clouds' metadata servers, even with its statistics off.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        ray = {
            "RAY_TMPDIR": home,
            "RAY_worker_niceness": "0",  # or on a busy machine the workers starve
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on any system, this means loopback
        }
        own = {
            name: v for name, v in os.environ.items() if name not in ("PYTHONPATH", "RAY_ADDRESS")
        }
        yield own | ray | {"HOME": home, "HF_HOME": HF_HOME}
