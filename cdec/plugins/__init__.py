"""The fairseq plugins, and all of cdec's contact with fairseq.

This folder is also the `--user-dir` for stock fairseq, which imports it under another name;
so the imports here are absolute.
"""

from cdec.plugins import architectures, criteria, generator, optimiser, repairs, task
from cdec.plugins.generator import ConfidentGenerator, register_generator
from cdec.plugins.user_dir import import_user_dir

__all__ = [
    "ConfidentGenerator",
    "architectures",
    "criteria",
    "generator",
    "import_user_dir",
    "optimiser",
    "register_generator",
    "repairs",
    "task",
]

repairs.apply()
