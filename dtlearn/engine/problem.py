"""A learning problem: the data, the method's configuration, and the training, validation and test sets."""

from dataclasses import dataclass, field, fields
from functools import cache, cached_property
from typing import Any

import numpy as np

from dtlearn.engine.config.method_config import MethodConfig
from dtlearn.engine.config.options import Options
from dtlearn.model.arrays import Floats, Ints, Records
from dtlearn.model.dataset import Dataset, Samples
from dtlearn.model.node_array import create_leaves
from dtlearn.model.overrides import PruningOverride
from dtlearn.model.split_tests import Test
from dtlearn.model.tree import Tree

MIN_LARGE_SIZE = 10_000  # values in a table


@dataclass(frozen=True, eq=False)
class Problem:
    data: Dataset
    options: Options
    config: MethodConfig
    training_samples: Samples
    validation_samples: Samples
    test_samples: Samples = field(default_factory=Samples.create_empty)  # used neither to grow nor to prune
    saved_tree: Tree | None = None  # a tree that is already grown
    notes: tuple[str, ...] = ()  # notices about rows that are unused, or used twice
    pruning_overrides: tuple[PruningOverride, ...] = ()  # applied only when stepping
    has_validation_file: bool = False

    def __post_init__(self) -> None:
        if self.data.x.size > MIN_LARGE_SIZE:
            _raise_malloc_threshold()

    @property
    def uses_validation_set(self) -> bool:
        """Whether the pruner reads the validation set. For a saved tree, the set may exist but be unused."""
        return len(self.validation_samples) > 0 and self.config.uses_validation_set

    @property
    def is_ensemble(self) -> bool:
        """Whether the run fits a whole ensemble, rather than a single tree or member."""
        return bool(self.options.ensemble and not self.options.member)

    @property
    def max_height(self) -> int | None:
        """The depth to which the grown tree is truncated. For a saved tree, `max_depth` also sets it."""
        height = self.options.max_height
        return self.options.max_depth if height is None and self.saved_tree else height

    @cached_property
    def preferred_column(self) -> int | None:
        """The column that wins ties."""
        return next((n for n, column in enumerate(self.data.used_columns) if column.name == self.options.prefer), None)

    @cached_property
    def min_rows(self) -> float:
        """The weight that two branches must each have. Without a limit, fractional rows would keep
        splitting.
        """
        min_rows = self.config.min_rows
        return min(1.0, float(self.training_samples.weights.min())) if min_rows is None else min_rows

    @cached_property
    def min_branch_weight(self) -> float:
        """`min_rows` minus a rounding tolerance, so that three thirds of a row count as one row."""
        return max(self.min_rows * (1 - 5e-7), 1e-200)

    @cached_property
    def class_count(self) -> int:
        return len(self.data.target.labels)

    @cached_property
    def classes(self) -> Ints:
        return np.nan_to_num(self.data.y).astype(np.min_scalar_type(self.class_count))

    @cached_property
    def initial_tree(self) -> Tree:
        """The tree that a run starts from: one leaf, or the saved tree."""
        return self.saved_tree or self.create_tree(
            create_leaves(self.compute_statistics(self.training_samples)[None]), ()
        )

    def create_tree(self, nodes: Records, tests: tuple[Test, ...]) -> Tree:
        targets = self.data.y[self.training_samples.rows]
        target_range = (float(targets.min()), float(targets.max()))
        return Tree(self.data.attributes, self.data.target, nodes, tests, target_range, self._changed_options)

    @cached_property
    def _changed_options(self) -> dict[str, Any]:
        """The method, and the options that differ from their defaults."""
        values = {option.name: (getattr(self.options, option.name), option.default) for option in fields(Options)}
        return {name: value for name, (value, default) in values.items() if value != default or name == "method"}

    def compute_statistics(self, samples: Samples) -> Floats:
        return self.compute_group_statistics(samples, np.zeros(len(samples), dtype=np.intp), 1)[0]

    def compute_group_statistics(self, samples: Samples, groups: Ints, group_count: int) -> Floats:
        """Return each group's class weights, or its weight, mean and variance, shaped (group,
        statistic).
        """

        def sum_by_key(keys: Ints, amounts: Floats, key_count: int = group_count) -> Floats:
            return np.bincount(keys, amounts, key_count).astype(float, copy=False)

        if self.class_count:
            keys = groups * self.class_count + self.classes[samples.rows]
            return sum_by_key(keys, samples.weights, group_count * self.class_count).reshape(
                group_count, self.class_count
            )
        # Subtracting one of the group's values avoids cancellation, and gives equal values variance 0.
        y, origin = self.data.y[samples.rows], np.zeros(group_count)
        origin[groups] = y
        y -= origin[groups]
        weight = sum_by_key(groups, samples.weights)
        divisor = np.where(weight > 0, weight, 1)
        mean = sum_by_key(groups, samples.weights * y) / divisor
        variance = sum_by_key(groups, samples.weights * (y - mean[groups]) ** 2) / divisor
        return np.stack([weight, origin + mean, variance], axis=1)


@cache
def _raise_malloc_threshold() -> None:
    """Free one large array, so that glibc reuses the search's temporary arrays instead of returning them to the system.

    Reallocating them would take longer than the arithmetic.
    """
    np.empty(30_000_000, dtype=np.uint8)
