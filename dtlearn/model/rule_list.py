"""If-then rules derived from a tree. The first rule that a row satisfies makes the prediction."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dtlearn.model.arrays import Bools, Floats, Ints
from dtlearn.model.conditions import Condition, MembershipCondition
from dtlearn.model.hyperplane import WeightedSum
from dtlearn.model.tree import Tree

Premise = tuple[Condition, ...]  # joined by AND; an empty premise always holds


@dataclass(frozen=True, eq=False)
class Rule:
    premises: tuple[Premise, ...]  # joined by OR
    prediction: float  # an encoded target value
    statistics: Floats  # of the training rows that it covers
    node: int = 0  # the leaf that it was derived from, if any

    @property
    def is_unconditional(self) -> bool:
        return not all(self.premises)

    @property
    def coverage(self) -> float:
        """The weight of the rows that a classification rule covers."""
        return float(self.statistics.sum())

    @property
    def errors(self) -> float:
        """The weight of the covered rows that a classification rule misclassifies."""
        return float(np.delete(self.statistics, int(self.prediction)).sum())


@dataclass(frozen=True, eq=False, repr=False)
class RuleList:
    """The rules of `tree`. Simplified rules may overlap, so they are `ordered` and end in a default."""

    tree: Tree
    rules: tuple[Rule, ...]
    ordered: bool = False

    def __len__(self) -> int:
        return len(self.rules)

    def __iter__(self) -> Iterator[Rule]:
        return iter(self.rules)

    def __getitem__(self, index: int) -> Rule:
        return self.rules[index]

    def evaluate_condition(self, condition: Condition, x: Floats) -> Bools:
        """Return the mask of rows of `x`, shaped (attribute, row), that satisfy `condition`.

        A missing value satisfies it only if `condition.or_missing` is set.
        """
        attribute = condition.attribute
        values = (
            attribute.compute_values(x)
            if isinstance(attribute, WeightedSum)
            else x[self._columns_by_name[attribute.name]]
        )
        if isinstance(condition, MembershipCondition):
            satisfied = np.isin(values, list(condition.codes), invert=condition.negated) & ~np.isnan(values)
        else:  # NaN fails every comparison
            satisfied = values <= (condition.high.value if condition.high else np.inf)
            if condition.low:
                satisfied &= values > condition.low.value
        return satisfied | np.isnan(values) if condition.or_missing else satisfied

    def evaluate_rule(self, rule: Rule, x: Floats) -> Bools:
        covered = np.zeros(x.shape[1], dtype=bool)
        for premise in rule.premises:
            covered |= np.all([self.evaluate_condition(condition, x) for condition in premise], axis=0)
        return covered

    def find_first_matches(self, x: Floats) -> Ints:
        """Return the index of the first rule that each row satisfies, or `len(self)` if none."""
        indices = np.full(x.shape[1], len(self))
        for index in reversed(range(len(self))):
            indices[self.evaluate_rule(self[index], x)] = index
        return indices

    def predict_encoded(self, x: Floats) -> Floats:
        """Return the prediction of the first rule that each row satisfies, or NaN if none."""
        return np.array([*(rule.prediction for rule in self), np.nan])[self.find_first_matches(x)]

    @cached_property
    def _columns_by_name(self) -> dict[str, int]:
        return {attribute.name: column for column, attribute in enumerate(self.tree.attributes)}
