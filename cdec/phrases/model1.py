"""IBM Model 1 (Brown et al. 1993) on one sentence pair.

Here and in `hmm`, I given words generate J words. `emit` is (J, 1 + I): t(word j | given word i),
with the empty word in column 0.
"""

import numpy as np

from cdec.phrases.jit import Floats, compiled


@compiled
def link_posteriors(emit: Floats) -> Floats:
    """(J, 1 + I): the probability that each word comes from each given word."""
    links = np.empty_like(emit)
    for j in range(emit.shape[0]):
        total = 0.0
        for i in range(emit.shape[1]):
            total += emit[j, i]
        for i in range(emit.shape[1]):
            links[j, i] = emit[j, i] / total
    return links


@compiled
def span_posteriors(emit: Floats, longest: int) -> Floats:
    """Eq. 1 as (I, longest, J, longest), indexed by each span's start and its length less one.

    It is the probability that the generated span, and no other word, comes from the given span.
    """
    links = link_posteriors(emit)
    size, given = emit.shape[0], emit.shape[1] - 1
    result = np.zeros((given, longest, size, longest))
    after = np.ones(size + 1)
    for i in range(given):
        inside = np.zeros(size)
        for a in range(min(longest, given - i)):
            for j in range(size - 1, -1, -1):
                inside[j] += links[j, 1 + i + a]
                after[j] = after[j + 1] * max(1 - inside[j], 0.0)
            before = 1.0
            for j in range(size):
                product = before
                for b in range(min(longest, size - j)):
                    product *= inside[j + b]
                    result[i, a, j, b] = product * after[j + b + 1]
                before *= max(1 - inside[j], 0.0)
    return result
