"""Give consecutive ids to 64-bit keys, in a hash table of plain arrays that numba can use."""

from typing import NamedTuple

import numpy as np

from cdec.phrases.jit import Ints, compiled, compiled_leaf

_HALF = 32


class KeyIndex(NamedTuple):
    keys: Ints  # distinct, in order of first appearance; a key's id is its place here
    slots: Ints  # ids, or -1; the length is a power of two


def index_keys(keys: Ints) -> tuple[KeyIndex, Ints]:
    """Return an index of the distinct keys, and the id of each key given."""
    distinct, ids = np.empty(len(keys), np.int64), np.empty(len(keys), np.int32)
    done = count = 0
    size = 1 << 10
    while True:
        slots = np.full(size, -1, np.int32)
        done, count = _fill(KeyIndex(distinct, slots), keys, ids, done, count)
        if done == len(keys):
            return KeyIndex(distinct[:count].copy(), slots), ids
        size *= 4


def pack(first: Ints, second: Ints) -> Ints:
    """Pack pairs of 32-bit numbers into 64-bit keys."""
    return first.astype(np.int64) << _HALF | second


def unpack(keys: Ints) -> tuple[Ints, Ints]:
    return keys >> _HALF, keys & ((1 << _HALF) - 1)


@compiled
def pack_one(first: int, second: int) -> int:
    """`pack` for one pair."""
    return first << _HALF | second


@compiled_leaf
def find(index: KeyIndex, first: int, second: int) -> int:
    """Return the id of the pair's key, or -1."""
    return int(index.slots[_slot(index, pack_one(first, second))])


@compiled
def find_all(index: KeyIndex, keys: Ints) -> Ints:
    ids = np.empty(len(keys), np.int32)
    for n in range(len(keys)):
        ids[n] = index.slots[_slot(index, keys[n])]
    return ids


@compiled_leaf
def _slot(index: KeyIndex, key: int) -> int:
    keys, slots = index
    mask = len(slots) - 1
    at = ((key ^ (key >> 29)) * 0x2545F4914F6CDD1D >> _HALF) & mask
    while slots[at] >= 0 and keys[slots[at]] != key:
        at = (at + 1) & mask
    return at


@compiled_leaf
def _fill(table: KeyIndex, keys: Ints, ids: Ints, done: int, count: int) -> tuple[int, int]:
    """Insert the `count` known keys, then the keys from `done` on until the table is half full."""
    for known in range(count):
        table.slots[_slot(table, table.keys[known])] = known
    while done < len(keys) and 2 * count < len(table.slots):
        at = _slot(table, keys[done])
        if table.slots[at] < 0:
            table.slots[at], table.keys[count] = count, keys[done]
            count += 1
        ids[done] = table.slots[at]
        done += 1
    return done, count
