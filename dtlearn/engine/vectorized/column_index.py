"""Per-column preprocessing for the split search, computed once for each training set."""

import numpy as np

from dtlearn.engine.caching import cache_per_problem
from dtlearn.engine.method_rules import get_min_gaps
from dtlearn.engine.problem import Problem
from dtlearn.model.arrays import Floats

MAX_COUNTED_VALUES = 32  # up to this many, counting values is faster than keeping them sorted
MAX_COUNTS_PER_NODE = 256  # the same limit on values × classes, for a numeric column
MAX_REGRESSION_VALUES = 16  # the same limit in regression, whose trees have the most nodes
MIN_COUNTED_SIZE = 5_000  # below this many values in all, sorting is cheaper than a second kind of scan


class ColumnIndex:
    """Columns with few values are `counted` at each node. The others are kept `sorted`."""

    def __init__(self, problem: Problem) -> None:
        data, rows = problem.data, problem.training_samples.rows
        self.x, self._rows = data.x, rows
        column_count = len(self.x)
        self.is_numeric = np.array([attribute.is_numeric for attribute in data.attributes], dtype=bool)
        self.min_gap = get_min_gaps(problem)  # values at most this far apart count as equal
        self.has_ties = np.zeros(column_count, dtype=bool)  # or missing values
        self.any_missing, self.max_value_count = False, 0
        class_count = len(data.target.labels)
        max_numeric_values = (
            min(MAX_COUNTED_VALUES, MAX_COUNTS_PER_NODE // class_count) if class_count else MAX_REGRESSION_VALUES
        )
        counted_values: dict[int, Floats] = {}
        for column in range(column_count):
            values, has_missing = self._find_distinct_values(column)
            self.any_missing |= has_missing
            self.max_value_count = max(self.max_value_count, len(values))
            all_separated = not self.min_gap[column] or (values[1:] > values[:-1] + self.min_gap[column]).all()
            self.has_ties[column] = len(values) < len(rows) or not all_separated
            if len(values) <= (max_numeric_values if self.is_numeric[column] else MAX_COUNTED_VALUES) and all_separated:
                counted_values[column] = values
        counted_numeric = [column for column in counted_values if self.is_numeric[column]]
        if len(counted_numeric) < self.is_numeric.sum() and len(counted_numeric) * len(rows) < MIN_COUNTED_SIZE:
            counted_values = {
                column: values for column, values in counted_values.items() if column not in counted_numeric
            }

        # Numeric columns come last, so that a slice of either list can be searched at once.
        by_type = self.is_numeric.argsort(kind="stable")
        is_counted = np.array([column in counted_values for column in by_type.tolist()], dtype=bool)
        self.counted, self.sorted = by_type[is_counted], by_type[~is_counted]
        self.counted_numeric = self.counted[self.is_numeric[self.counted]]
        self.sorted_numeric = self.sorted[self.is_numeric[self.sorted]]
        self.list_index = np.empty(column_count, dtype=np.intp)  # of each column in `counted` or `sorted`
        self.list_index[self.counted], self.list_index[self.sorted] = range(len(self.counted)), range(len(self.sorted))

        # (counted column, code) → value, and (counted column, row) → code. The last code is for NaN.
        value_count = max([2, *map(len, counted_values.values())])
        self.values = np.full((len(counted_values), value_count + 1), np.nan)
        self.codes = np.empty((len(counted_values), len(data)), dtype=np.uint8)
        for index, column in enumerate(self.counted.tolist()):
            self.values[index, : len(counted_values[column])] = counted_values[column]
            is_above = self.x[column] > counted_values[column][:, None]  # faster than a binary search among so few
            self.codes[index] = is_above.view(np.uint8).sum(axis=0, dtype=np.uint8)
            if self.any_missing:
                self.codes[index, np.isnan(self.x[column])] = value_count

    def _find_distinct_values(self, column: int) -> tuple[Floats, bool]:
        """Return the sorted distinct values of `column`, and whether any value is missing."""
        values = self.x[column].take(self._rows)
        values.sort()
        known = values[: values.searchsorted(np.nan)]
        larger = known[1:].compress(known[1:] > known[:-1])
        return np.concatenate([known[:1], larger]), len(known) < len(values)


get_column_index = cache_per_problem(ColumnIndex)
