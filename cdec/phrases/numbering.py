"""Numbering 64-bit keys: a hash table of plain arrays, which compiled code takes at no cost."""

from typing import NamedTuple

import numpy as np

from cdec.phrases.compiled import Ints, compiled, compiled_leaf

_HALF = 32


class Numbering(NamedTuple):
    keys: Ints  # distinct, in order of first appearance; a key's number is its place here
    slots: Ints  # numbers, or -1; the length is a power of two


def number(keys: Ints) -> tuple[Numbering, Ints]:
    """The distinct keys, and the number of each key given."""
    distinct, numbers = np.empty(len(keys), np.int64), np.empty(len(keys), np.int32)
    done = count = 0
    size = 1 << 10
    while True:
        slots = np.full(size, -1, np.int32)
        done, count = _fill(Numbering(distinct, slots), keys, numbers, done, count)
        if done == len(keys):
            return Numbering(distinct[:count].copy(), slots), numbers
        size *= 4


def joined(first: Ints, second: Ints) -> Ints:
    """One key for each pair of 32-bit numbers."""
    return first.astype(np.int64) << _HALF | second


def halves(keys: Ints) -> tuple[Ints, Ints]:
    return keys >> _HALF, keys & ((1 << _HALF) - 1)


@compiled
def key_of(first: int, second: int) -> int:
    """`joined` for one pair."""
    return first << _HALF | second


@compiled_leaf
def find(numbering: Numbering, first: int, second: int) -> int:
    """The number of the pair's key, or -1."""
    return int(numbering.slots[_slot(numbering, key_of(first, second))])


@compiled
def find_all(numbering: Numbering, keys: Ints) -> Ints:
    numbers = np.empty(len(keys), np.int32)
    for n in range(len(keys)):
        numbers[n] = numbering.slots[_slot(numbering, keys[n])]
    return numbers


@compiled_leaf
def _slot(numbering: Numbering, key: int) -> int:
    keys, slots = numbering
    mask = len(slots) - 1
    at = ((key ^ (key >> 29)) * 0x2545F4914F6CDD1D >> _HALF) & mask
    while slots[at] >= 0 and keys[slots[at]] != key:
        at = (at + 1) & mask
    return at


@compiled_leaf
def _fill(table: Numbering, keys: Ints, numbers: Ints, done: int, count: int) -> tuple[int, int]:
    """Enter the `count` known keys, then go on from key `done` until the table is half full."""
    for known in range(count):
        table.slots[_slot(table, table.keys[known])] = known
    while done < len(keys) and 2 * count < len(table.slots):
        at = _slot(table, keys[done])
        if table.slots[at] < 0:
            table.slots[at], table.keys[count] = count, keys[done]
            count += 1
        numbers[done] = table.slots[at]
        done += 1
    return done, count
