"""The HMM alignment model (Vogel et al. 1996) on one sentence pair; `emit` is as in `model1`.

The state is the last given word that was used, or 0 before any. A word that comes from the empty
word leaves the state as it is (Och & Ney 2003).
"""

import numpy as np

from cdec.phrases.jit import Floats, Ints, as_int64, compiled, compiled_leaf

FARTHEST = 12  # longer jumps share this one's weight
JUMPS = 2 * FARTHEST + 1


@compiled
def transitions(jumps: Floats, null: float, given: int) -> Floats:
    """Transition probabilities (1 + I, 1 + I): column 0 is the empty word, i the given word i."""
    moves = np.empty((given + 1, given + 1))
    for k in range(given + 1):
        total = 0.0
        for i in range(1, given + 1):
            moves[k, i] = jumps[_jump(k, i)]
            total += moves[k, i]
        for i in range(1, given + 1):
            moves[k, i] *= (1 - null) / total
        moves[k, 0] = null
    return moves


@compiled
def link_posteriors(emit: Floats, moves: Floats, taken: Floats, offered: Floats) -> Floats:
    """The posterior of each link, (J, 1 + I), by forward-backward.

    Adds to `taken` the expected count of each jump, and to `offered` the count that `moves` alone
    predicts from the same states.
    """
    size, states = emit.shape
    emit, alpha, entering, beta = _prepare(emit, moves)
    _backward(emit, moves, as_int64(0), as_int64(0), beta)
    links, used = np.zeros_like(emit), np.zeros_like(moves)
    for j in range(size):
        for k in range(states):
            links[j, 0] += alpha[j, k] * moves[k, 0] * emit[j, 0] * beta[j + 1, k]
            for i in range(states):
                used[k, i] += alpha[j, k] * emit[j, i] * beta[j + 1, i]
        for i in range(1, states):
            links[j, i] = entering[j, i] * emit[j, i] * beta[j + 1, i]
    for k in range(states):
        leaving = 0.0
        for i in range(1, states):
            taken[_jump(k, i)] += used[k, i] * moves[k, i]
            leaving += used[k, i] * moves[k, i]
        for i in range(1, states):
            offered[_jump(k, i)] += leaving * moves[k, i] / (1 - moves[k, 0])
    return links


@compiled
def span_posteriors(emit: Floats, moves: Floats, reach: Ints, longest: int) -> Floats:
    """As `model1.span_posteriors`, for given spans of up to `reach[i]` words from each word i.

    The passes outside a given span are shared by all the generated spans.
    """
    size, states = emit.shape
    emit, alpha, entering, beta = _prepare(emit, moves)
    result = np.zeros((states - 1, longest, size, longest))
    now, then = np.empty(longest), np.empty(longest)
    for low in range(1, states):
        for width in range(1, min(reach[low - 1], longest, states - low) + 1):
            _forward(emit, moves, low, low + width, alpha, entering)
            _backward(emit, moves, low, low + width, beta)
            for j in range(size):
                for i in range(width):
                    then[i] = entering[j, low + i]
                for b in range(min(longest, size - j)):
                    total = 0.0
                    for i in range(width):
                        now[i] = then[i] * emit[j + b, low + i]
                        total += now[i] * beta[j + b + 1, low + i]
                    result[low - 1, width - 1, j, b] = total
                    for i in range(width):
                        then[i] = 0.0
                        for k in range(width):
                            then[i] += now[k] * moves[low + k, low + i]
    return result


@compiled
def viterbi(emit: Floats, moves: Floats) -> Ints:
    """For each word, the given word that it comes from in the best alignment, or -1."""
    size, states = emit.shape
    best = np.zeros((size + 1, states))
    came = np.empty((size, states), np.int64)  # the state before, or -1 by the empty word
    best[0, 0], state = 1.0, 0
    for j in range(size):
        scale, top = 1 / best[j, state], -1.0
        for i in range(states):
            best[j + 1, i], came[j, i] = best[j, i] * scale * moves[i, 0] * emit[j, 0], -1
            for k in range(states if i else 0):
                score = best[j, k] * scale * moves[k, i] * emit[j, i]
                if score > best[j + 1, i]:
                    best[j + 1, i], came[j, i] = score, k
            if best[j + 1, i] > top:
                top, state = best[j + 1, i], i
    sources = np.empty(size, np.int64)
    for j in range(size - 1, -1, -1):
        sources[j] = -1
        if came[j, state] >= 0:
            sources[j], state = state - 1, came[j, state]
    return sources


@compiled
def _jump(start: int, end: int) -> int:
    return FARTHEST + max(-FARTHEST, min(end - start, FARTHEST))


@compiled
def _prepare(emit: Floats, moves: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """Run the forward pass. Return the scaled `emit`, `alpha`, `entering`, and room for `beta`."""
    shape = emit.shape[0] + 1, emit.shape[1]
    emit, alpha, entering = emit.copy(), np.zeros(shape), np.zeros(shape)
    alpha[0, 0] = 1.0
    _forward(emit, moves, as_int64(0), as_int64(0), alpha, entering)
    return emit, alpha, entering, np.ones(shape)


@compiled_leaf
def _forward(
    emit: Floats, moves: Floats, low: int, high: int, alpha: Floats, entering: Floats
) -> None:
    """The forward pass, with states `low` to `high` barred from emitting.

    `entering` is the mass before word j is emitted. If no state is barred, `emit` is scaled in
    place so that each row of `alpha` sums to 1.
    """
    size, states = emit.shape
    for j in range(size):
        for i in range(states):
            entering[j, i] = 0.0
        for k in range(states):
            mass = alpha[j, k]
            for i in range(states):
                entering[j, i] += mass * moves[k, i]
        total = 0.0
        for i in range(states):
            mass = alpha[j, i] * moves[i, 0] * emit[j, 0]
            if i and not low <= i < high:
                mass += entering[j, i] * emit[j, i]
            alpha[j + 1, i] = mass
            total += mass
        if low == high:
            for i in range(states):
                alpha[j + 1, i] /= total
                emit[j, i] /= total


@compiled
def _backward(emit: Floats, moves: Floats, low: int, high: int, beta: Floats) -> None:
    size, states = emit.shape
    onward = np.zeros(states)
    for j in range(size - 1, -1, -1):
        for i in range(1, states):
            onward[i] = 0.0 if low <= i < high else emit[j, i] * beta[j + 1, i]
        for k in range(states):
            total = moves[k, 0] * emit[j, 0] * beta[j + 1, k]
            for i in range(states):
                total += moves[k, i] * onward[i]
            beta[j, k] = total
