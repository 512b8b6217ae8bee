"""Sets of training rows as bitsets, with 64 rows in a word, so that thousands of rules are counted quickly.

>>> bitsets = RowBitsets(Samples(np.arange(3), np.array([1.0, 2.0, 4.0])))
>>> first, second = bitsets.pack(np.array([[True, True, False], [False, True, True]]))
>>> float(bitsets.sum_weights(first & second)), float(bitsets.sum_weights(~first))
(2.0, 4.0)
"""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from dtlearn.model.arrays import Bools, Floats, Ints
from dtlearn.model.dataset import Samples

Bitset = NDArray[np.uint64]  # shaped (word,), or (set, word) for several; &, | and ~ are the set operations

MAX_DISTINCT_WEIGHTS = 16  # above this, one dot product is faster than a bit count for each weight


class RowBitsets:
    """Converts between boolean masks over `cases` and bitsets. Bits beyond the last row are ignored."""

    def __init__(self, cases: Samples) -> None:
        self.cases = cases
        self.word_count = -(-len(cases) // 64)
        weights = np.unique(cases.weights).tolist()
        self._rows_by_weight = {
            weight: self.pack(cases.weights == weight)
            for weight in (weights if len(weights) <= MAX_DISTINCT_WEIGHTS else [])
        }

    def pack(self, mask: Bools) -> Bitset:
        words = np.zeros((*mask.shape[:-1], self.word_count), dtype=np.uint64)
        packed = np.packbits(mask, axis=-1)
        words.view(np.uint8)[..., : packed.shape[-1]] = packed
        return words

    def unpack(self, bitset: Bitset) -> Bools:
        return np.unpackbits(bitset.view(np.uint8), axis=-1, count=len(self.cases)).view(bool)

    def sum_weights(self, bitsets: Bitset) -> Floats:
        """The total row weight of each set."""
        if not self._rows_by_weight:
            sums = [self.unpack(one) @ self.cases.weights for one in bitsets.reshape(-1, self.word_count)]
            return np.reshape(sums, bitsets.shape[:-1])
        totals = np.zeros(bitsets.shape[:-1])
        for weight, rows in self._rows_by_weight.items():
            totals += weight * np.bitwise_count(bitsets & rows).sum(axis=-1, dtype=np.uint32)
        return totals


def unite_others(bitsets: Bitset) -> Bitset:
    """For each of several sets, the union of all the other sets."""
    union, repeated = np.zeros((2, bitsets.shape[1]), dtype=np.uint64)
    for bitset in bitsets:
        repeated |= union & bitset
        union |= bitset
    return repeated | union & ~bitsets


class LazyCases(Samples):
    """The cases in a bitset, unpacked on first use: most steps of a long run are never displayed."""

    def __init__(self, bitsets: RowBitsets, bitset: Bitset) -> None:
        self._bitsets, self._bitset = bitsets, bitset

    @cached_property
    def rows(self) -> Ints:
        return self._bitsets.cases.rows[self._bitsets.unpack(self._bitset)]

    @cached_property
    def weights(self) -> Floats:
        return self._bitsets.cases.weights[self._bitsets.unpack(self._bitset)]
