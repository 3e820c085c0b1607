"""The phrase-based stack search for one sentence (Koehn 2004), which builds a lattice.

Stack k holds the hypotheses that cover k source words. It is filled best first from the earlier
stacks, so the language model sees only the likeliest extensions (Huang & Chiang 2007).
"""

from typing import NamedTuple

import numpy as np

from cdec.phrases.compiled import Ints, Reals, best_first, compiled, compiled_leaf, plain
from cdec.phrases.language_model import LanguageModel, advance
from cdec.phrases.sentences import END, START
from cdec.phrases.spans import Phrases

_TRIED = 5  # extensions for each hypothesis that a stack keeps
_COVERED, _END, _LAST, _BIGRAM = range(4)  # the state of a node
FROM, TO, OPTION, JUMP = range(4)  # an arc


class Options(NamedTuple):
    """The translations of each source phrase, the most promising first."""

    starts: Ints  # by source phrase id
    targets: Phrases
    scores: Reals  # weighted, without the language model and distortion
    estimates: Reals  # with the language model's score out of context


class Search(NamedTuple):
    model: LanguageModel
    fluency: float  # the model's weight
    distortion: float  # the weight of each source word jumped over
    distortion_limit: int
    beam: int


class Lattice(NamedTuple):
    """Node 0 begins every translation and the last ends it. Arcs are in the order of search."""

    scores: Reals  # of the best way to each node
    best: Ints  # the last arc of that way
    arcs: Ints
    gains: Reals  # each arc's whole score
    fluency: Reals  # its log probability under the language model


class _Nodes(NamedTuple):
    states: Ints  # (nodes, 4)
    scores: Reals
    outlooks: Reals  # with the estimate for the words still free
    best: Ints


class _Queue(NamedTuple):
    """Extensions that wait to be tried. `heap` holds their numbers, the most promising on top."""

    steps: Ints  # (extensions, 4): the node, the span's start and end, its next option
    promises: Reals
    aheads: Reals  # the estimate for the words that stay free
    heap: Ints


@compiled
def search(ids: Ints, options: Options, settings: Search) -> Lattice:
    """`ids` are a sentence's rows of `Spans.ids`. Each of its words must have an option."""
    size, longest = ids.shape
    room, waiting = size * _TRIED * settings.beam + 1, size * longest * settings.beam
    states, best = np.zeros((room, 4), np.int64), np.zeros(room, np.int64)
    nodes = _Nodes(states, np.zeros(room), np.zeros(room), best)
    arcs = np.empty((room, 4), np.int64)
    lattice = Lattice(nodes.scores, best, arcs, np.empty(room), np.empty(room))
    steps, heap = np.empty((waiting, 4), np.int64), np.zeros(waiting, np.int64)
    queue = _Queue(steps, np.empty(waiting), np.empty(waiting), heap)
    kept, sizes = np.zeros((size + 1, settings.beam), np.int64), np.ones(size + 1, np.int64)
    states[0, _LAST], states[0, _BIGRAM] = START, -1
    future = _future_scores(ids, options)
    used, made = plain(1), plain(0)
    for stack in range(1, size + 1):
        first, count = used, plain(0)
        for length in range(1, min(stack, longest) + 1):
            for node in kept[stack - length, : sizes[stack - length]]:
                count = _offer(queue, count, nodes, node, length, ids, future, options, settings)
        used, made = _fill(queue, count, nodes, used, lattice, made, stack, ids, options, settings)
        order, sizes[stack] = np.arange(first, used), min(used - first, settings.beam)
        best_first(nodes.outlooks[first:used], order, sizes[stack])
        for n in range(sizes[stack]):
            kept[stack, n] = order[n]
    return Lattice(
        nodes.scores[:used], best[:used], arcs[:made], lattice.gains[:made], lattice.fluency[:made]
    )


@compiled_leaf
def _fill(
    queue: _Queue,
    count: int,
    nodes: _Nodes,
    used: int,
    lattice: Lattice,
    made: int,
    stack: int,
    ids: Ints,
    options: Options,
    settings: Search,
) -> tuple[int, int]:
    """Make one stack from `count` extensions. Gives the new numbers of nodes and of arcs."""
    first, states, arcs = used, nodes.states, lattice.arcs
    for at in range(count // 2, -1, -1):
        _sink(queue, count, at)
    for _ in range(_TRIED * settings.beam):
        top = queue.heap[0]
        if queue.promises[top] == -np.inf:
            break
        node, start, end, option = queue.steps[top]
        if option + 1 < options.starts[ids[start, end - start - 1] + 1]:
            queue.promises[top] += options.estimates[option + 1] - options.estimates[option]
            queue.steps[top, 3] += 1
        else:
            queue.promises[top] = -np.inf
        _sink(queue, count, plain(0))
        covered, jump = states[node, _COVERED], abs(start - states[node, _END])
        covered |= (1 << end) - (1 << start)
        fluency, last, bigram = phrase_score(
            settings.model, states[node, _LAST], states[node, _BIGRAM], options.targets, option
        )
        if stack == len(ids):  # nothing follows, so all the endings are one node
            fluency += advance(settings.model, last, bigram, plain(END))[0]
            end = last = bigram = 0
        gain = options.scores[option] + settings.fluency * fluency + settings.distortion * jump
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
            nodes.scores[to], nodes.outlooks[to] = score, score + queue.aheads[top]
            nodes.best[to], used = made, max(used, to + 1)
        arcs[made, FROM], arcs[made, TO] = node, to
        arcs[made, OPTION], arcs[made, JUMP] = option, jump
        lattice.gains[made], lattice.fluency[made] = gain, fluency
        made += 1
    return used, made


@compiled_leaf
def _sink(queue: _Queue, count: int, at: int) -> None:
    heap, promises = queue.heap, queue.promises
    while 2 * at + 1 < count:
        child = 2 * at + 1
        child += child + 1 < count and promises[heap[child + 1]] > promises[heap[child]]
        if promises[heap[child]] <= promises[heap[at]]:
            break
        heap[at], heap[child], at = heap[child], heap[at], child


@compiled_leaf
def phrase_score(
    model: LanguageModel, last: int, bigram: int, phrases: Phrases, n: int
) -> tuple[float, int, int]:
    """`advance` over the words of phrase `n`."""
    total = 0.0
    for at in range(phrases.places[n], phrases.places[n] + phrases.lengths[n]):
        score, last, bigram = advance(model, last, bigram, phrases.words[at])
        total += score
    return total, last, bigram


@compiled
def _future_scores(ids: Ints, options: Options) -> Reals:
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
def _offer(
    queue: _Queue,
    count: int,
    nodes: _Nodes,
    node: int,
    length: int,
    ids: Ints,
    future: Reals,
    options: Options,
    settings: Search,
) -> int:
    """Queue each free span of `length` words that the node may go on to. Gives the new count."""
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
                ahead += settings.distortion * back
                promise = score + options.estimates[option] + settings.distortion * jump + ahead
                step = queue.steps[count]
                step[0], step[1], step[2], step[3] = node, start, end, option
                queue.promises[count], queue.aheads[count] = promise, ahead
                queue.heap[count], count = count, count + 1
        low = high + 1
    return count
