"""The fairseq plugins, and all of cdec's contact with fairseq. Internal.

This folder is also the `--user-dir` for stock fairseq, which imports it under another name;
so the imports here are absolute.
"""

from cdec.plugins import architectures, criteria, optimiser, repairs, task

__all__ = ["architectures", "criteria", "optimiser", "repairs", "task"]

repairs.apply()
