"""Does this record back this word, this sentence? Internal: these names may change in any release.

`Auditor` runs each source of `Evidence` over a `Case` and gives a `Verdict`.
Importing this package loads neither torch nor transformers.
"""

from cdec.verify.combiner import Auditor
from cdec.verify.rules.annotated import Case, Evidence
from cdec.verify.verdict import Verdict

__all__ = ["Auditor", "Case", "Evidence", "Verdict"]
