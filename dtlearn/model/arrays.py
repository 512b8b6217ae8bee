"""Array type aliases, and index arithmetic for segments concatenated in one array."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Records = NDArray[np.void]

# Numbers whose relative difference is below this are tied: the difference is rounding error.
RELATIVE_TOLERANCE = 1e-10


def compute_offsets(sizes: Ints) -> Ints:
    """Return the start offset of each segment, given the segment `sizes`.

    >>> compute_offsets(np.array([2, 3, 1])).tolist()
    [0, 2, 5]
    """
    return sizes.cumsum() - sizes


def concatenate_ranges(starts: Ints, sizes: Ints) -> Ints:
    """Concatenate `range(start, start + size)` for each pair of `starts` and `sizes`.

    >>> concatenate_ranges(np.array([10, 20]), np.array([2, 3])).tolist()
    [10, 11, 20, 21, 22]
    """
    return (starts - compute_offsets(sizes)).repeat(sizes) + np.arange(sizes.sum())


def group_indices_by_key(keys: Ints) -> list[tuple[int, Ints]]:
    """Return each distinct key with the indices at which it occurs in `keys`.

    >>> [(key, places.tolist()) for key, places in group_indices_by_key(np.array([7, 3, 7]))]
    [(3, [1]), (7, [0, 2])]
    """
    order = argsort_stable(keys)
    groups = np.split(order, np.flatnonzero(np.diff(keys[order])) + 1)
    return [(int(keys[group[0]]), group) for group in groups if len(group)]


def argsort_stable(keys: Ints) -> Ints:
    """Return a stable argsort of non-negative `keys`. A narrow dtype enables numpy's radix sort."""
    return keys.astype(np.min_scalar_type(keys.max(initial=0)), copy=False).argsort(kind="stable")


def gather_values(x: Floats, columns: Ints, rows: Ints) -> Floats:
    """Return `x[columns, rows]`, by a faster flat lookup if `x` is C-contiguous."""
    return x.take(columns * np.intp(x.shape[1]) + rows) if x.flags.c_contiguous else x[columns, rows]


def view_as_bytes(records: Records) -> Records:
    """View `records` as raw bytes, which numpy copies ten times faster than field by field."""
    return records.view(f"V{records.itemsize}")


def find_first_maximum(values: Floats, axis: int = -1) -> Ints:
    """Return the index of the first value within `RELATIVE_TOLERANCE` of the maximum.

    >>> int(find_first_maximum(np.array([0.3, 0.1 + 0.2])))
    0
    """
    maximum = values.max(axis=axis, keepdims=True)
    return (values >= maximum - RELATIVE_TOLERANCE * np.abs(maximum)).argmax(axis=axis)
