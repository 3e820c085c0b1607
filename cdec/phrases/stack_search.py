"""The phrase-based stack search for one sentence (Koehn 2004), which builds a lattice.

Stack k holds the hypotheses that cover k source words. It is filled best first from the earlier
stacks, so the language model sees only the likeliest extensions (Huang & Chiang 2007).
"""

from typing import NamedTuple

import numpy as np

from cdec.phrases.jit import Floats, Ints, as_int64, compiled, compiled_leaf, select_best
from cdec.phrases.language_model import TrigramModel, score_word
from cdec.phrases.sentences import END, START
from cdec.phrases.spans import PhraseList

_POPS = 5  # extensions that are tried for each hypothesis that a stack keeps
_COVERED, _END, _LAST, _BIGRAM = range(4)  # the state of a node
FROM, TO, OPTION, JUMP = range(4)  # an arc


class TranslationOptions(NamedTuple):
    """The translations of each source phrase, the most promising first."""

    starts: Ints  # by source phrase id
    targets: PhraseList
    scores: Floats  # weighted, without the language model and distortion
    estimates: Floats  # with the language model's score out of context


class SearchSettings(NamedTuple):
    model: TrigramModel
    lm_weight: float
    jump_weight: float  # for each source word jumped over
    distortion_limit: int
    beam: int


class Lattice(NamedTuple):
    """The search graph. Node 0 is the start and the last node the end; arcs are in search order."""

    scores: Floats  # of the best way to each node
    best: Ints  # the last arc of that way
    arcs: Ints
    gains: Floats  # each arc's whole score
    lm_scores: Floats  # each arc's log probability under the language model


class _Nodes(NamedTuple):
    states: Ints  # (nodes, 4)
    scores: Floats
    estimates: Floats  # with the estimate for the words still free
    best: Ints


class _Queue(NamedTuple):
    """Extensions that wait to be tried. `heap` holds their numbers, the most promising on top."""

    steps: Ints  # (extensions, 4): the node, the span's start and end, its next option
    priorities: Floats
    futures: Floats  # the estimate for the words that stay free
    heap: Ints


@compiled
def search(ids: Ints, options: TranslationOptions, settings: SearchSettings) -> Lattice:
    """Search one sentence, given its rows of `Spans.ids`. Each word must have an option."""
    size, longest = ids.shape
    room, waiting = size * _POPS * settings.beam + 1, size * longest * settings.beam
    states, best = np.zeros((room, 4), np.int64), np.zeros(room, np.int64)
    nodes = _Nodes(states, np.zeros(room), np.zeros(room), best)
    arcs = np.empty((room, 4), np.int64)
    lattice = Lattice(nodes.scores, best, arcs, np.empty(room), np.empty(room))
    steps, heap = np.empty((waiting, 4), np.int64), np.zeros(waiting, np.int64)
    queue = _Queue(steps, np.empty(waiting), np.empty(waiting), heap)
    kept, sizes = np.zeros((size + 1, settings.beam), np.int64), np.ones(size + 1, np.int64)
    states[0, _LAST], states[0, _BIGRAM] = START, -1
    future = _future_scores(ids, options)
    used, made = as_int64(1), as_int64(0)
    for stack in range(1, size + 1):
        first, count = used, as_int64(0)
        for length in range(1, min(stack, longest) + 1):
            for node in kept[stack - length, : sizes[stack - length]]:
                count = _enqueue(queue, count, nodes, node, length, ids, future, options, settings)
        used, made = _fill_stack(
            queue, count, nodes, used, lattice, made, stack, ids, options, settings
        )
        order, sizes[stack] = np.arange(first, used), min(used - first, settings.beam)
        select_best(nodes.estimates[first:used], order, sizes[stack])
        for n in range(sizes[stack]):
            kept[stack, n] = order[n]
    return Lattice(
        nodes.scores[:used],
        best[:used],
        arcs[:made],
        lattice.gains[:made],
        lattice.lm_scores[:made],
    )


@compiled_leaf
def _fill_stack(
    queue: _Queue,
    count: int,
    nodes: _Nodes,
    used: int,
    lattice: Lattice,
    made: int,
    stack: int,
    ids: Ints,
    options: TranslationOptions,
    settings: SearchSettings,
) -> tuple[int, int]:
    """Fill one stack from `count` extensions; return the new numbers of nodes and of arcs."""
    first, states, arcs = used, nodes.states, lattice.arcs
    for at in range(count // 2, -1, -1):
        _sift_down(queue, count, at)
    for _ in range(_POPS * settings.beam):
        top = queue.heap[0]
        if queue.priorities[top] == -np.inf:
            break
        node, start, end, option = queue.steps[top]
        if option + 1 < options.starts[ids[start, end - start - 1] + 1]:
            queue.priorities[top] += options.estimates[option + 1] - options.estimates[option]
            queue.steps[top, 3] += 1
        else:
            queue.priorities[top] = -np.inf
        _sift_down(queue, count, as_int64(0))
        covered, jump = states[node, _COVERED], abs(start - states[node, _END])
        covered |= (1 << end) - (1 << start)
        lm, last, bigram = phrase_score(
            settings.model, states[node, _LAST], states[node, _BIGRAM], options.targets, option
        )
        if stack == len(ids):  # nothing follows, so all the endings are one node
            lm += score_word(settings.model, last, bigram, as_int64(END))[0]
            end = last = bigram = 0
        gain = options.scores[option] + settings.lm_weight * lm + settings.jump_weight * jump
        to, score = first, nodes.scores[node] + gain
        while to < used and (
            states[to, _LAST] != last
            or states[to, _COVERED] != covered
            or states[to, _END] != end
            or states[to, _BIGRAM] != bigram
        ):
            to += 1
        if to == used or score > nodes.scores[to]:
            states[to, _COVERED], states[to, _END] = covered, end
            states[to, _LAST], states[to, _BIGRAM] = last, bigram
            nodes.scores[to], nodes.estimates[to] = score, score + queue.futures[top]
            nodes.best[to], used = made, max(used, to + 1)
        arcs[made, FROM], arcs[made, TO] = node, to
        arcs[made, OPTION], arcs[made, JUMP] = option, jump
        lattice.gains[made], lattice.lm_scores[made] = gain, lm
        made += 1
    return used, made


@compiled_leaf
def _sift_down(queue: _Queue, count: int, at: int) -> None:
    heap, priorities = queue.heap, queue.priorities
    while 2 * at + 1 < count:
        child = 2 * at + 1
        child += child + 1 < count and priorities[heap[child + 1]] > priorities[heap[child]]
        if priorities[heap[child]] <= priorities[heap[at]]:
            break
        heap[at], heap[child], at = heap[child], heap[at], child


@compiled_leaf
def phrase_score(
    model: TrigramModel, last: int, bigram: int, phrases: PhraseList, n: int
) -> tuple[float, int, int]:
    """Apply `score_word` to each word of phrase `n`, and sum the scores."""
    total = 0.0
    for at in range(phrases.places[n], phrases.places[n] + phrases.lengths[n]):
        score, last, bigram = score_word(model, last, bigram, phrases.words[at])
        total += score
    return total, last, bigram


@compiled
def _future_scores(ids: Ints, options: TranslationOptions) -> Floats:
    """Cell (i, j) is the best estimate for source words i to j, the end excluded."""
    size = len(ids)
    future = np.zeros((size + 1, size + 1))
    for i in range(size - 1, -1, -1):
        for j in range(i + 1, size + 1):
            future[i, j] = -np.inf
            for a in range(min(j - i, ids.shape[1])):
                option = options.starts[ids[i, a]]
                if option < options.starts[ids[i, a] + 1]:
                    rest = future[i + a + 1, j]
                    future[i, j] = max(future[i, j], options.estimates[option] + rest)
    return future


@compiled_leaf
def _enqueue(
    queue: _Queue,
    count: int,
    nodes: _Nodes,
    node: int,
    length: int,
    ids: Ints,
    future: Floats,
    options: TranslationOptions,
    settings: SearchSettings,
) -> int:
    """Queue each free span of `length` words that can follow the node; return the new count."""
    size, state, limit = len(ids), nodes.states[node], settings.distortion_limit
    covered, score = state[_COVERED], nodes.scores[node]
    whole, leftmost, low = 0.0, size, 0
    for at in range(size + 1):
        if at == size or covered >> at & 1:
            whole, low = whole + future[low, at], at + 1
        else:
            leftmost = min(leftmost, at)
    low = leftmost
    for high in range(leftmost, size + 1):
        if high < size and not covered >> high & 1:
            continue
        for start in range(low, high - length + 1):
            end, phrase = start + length, ids[start, length - 1]
            # The way back to the first free word must stay within the limit too.
            jump, back = abs(start - state[_END]), end - leftmost if start > leftmost else 0
            option = options.starts[phrase]
            if max(jump, back) <= limit and option < options.starts[phrase + 1]:
                ahead = whole - future[low, high] + future[low, start] + future[end, high]
                ahead += settings.jump_weight * back
                priority = score + options.estimates[option] + settings.jump_weight * jump + ahead
                step = queue.steps[count]
                step[0], step[1], step[2], step[3] = node, start, end, option
                queue.priorities[count], queue.futures[count] = priority, ahead
                queue.heap[count], count = count, count + 1
        low = high + 1
    return count
