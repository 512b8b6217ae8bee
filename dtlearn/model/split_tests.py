"""Split tests. Each routes rows to branches, and gives the condition of each branch."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field

import numpy as np

from dtlearn.model.arrays import Floats, Ints
from dtlearn.model.attribute import Attribute
from dtlearn.model.conditions import Bound, Condition, IntervalCondition, MembershipCondition
from dtlearn.model.hyperplane import WeightedSum

MISSING = -1  # branch code for a missing value: the row is divided among all branches
UNSEEN = -2  # branch code for a value with no branch: the node itself predicts


@dataclass(frozen=True)
class Test(ABC):
    """A test of one attribute, whose index among the tree's attributes is `column`."""

    __test__ = False  # pytest would collect it

    column: int
    attribute: Attribute = field(compare=False)
    # In ITI a missing value takes the second branch. With `has_missing`, its condition says so.
    missing_fails: bool = field(default=False, compare=False, kw_only=True)
    has_missing: bool = field(default=False, compare=False, kw_only=True)

    @property
    def branch_count(self) -> int:
        return 2

    @property
    def question(self) -> str:
        """A short label for the test."""
        return self.get_condition(0).format_text(brief=True)

    @property
    def columns(self) -> tuple[int, ...]:
        """The columns that the test reads."""
        return (self.column,)

    def compute_values(self, x: Floats, rows: Ints) -> Floats:
        """Return the tested value of each of `rows`."""
        return x[self.column, rows]

    def route_rows(self, x: Floats, rows: Ints) -> Ints:
        """Return the branch index of each of `rows`. `x` is shaped (attribute, row)."""
        return self.route_values(self.compute_values(x, rows))

    def route_values(self, values: Floats) -> Ints:
        missing = np.isnan(values)
        return np.where(
            missing, 1 if self.missing_fails else MISSING, self._route_known_values(np.where(missing, 0, values))
        )

    @abstractmethod
    def get_condition(self, branch: int) -> Condition: ...

    @abstractmethod
    def _route_known_values(self, values: Floats) -> Ints: ...


@dataclass(frozen=True)
class NumericTest(Test):
    """Base class of tests of the form value ≤ threshold."""

    threshold: float
    rounding_tolerance: float = field(default=0.0, compare=False)

    def get_condition(self, branch: int) -> IntervalCondition:
        bound = Bound(self.threshold, self.rounding_tolerance)
        return (
            IntervalCondition(self.attribute, low=bound, or_missing=self.has_missing)
            if branch
            else IntervalCondition(self.attribute, high=bound)
        )

    def _route_known_values(self, values: Floats) -> Ints:
        return (values > self.threshold).astype(np.intp)


@dataclass(frozen=True)
class ThresholdTest(NumericTest):
    """An axis-parallel test: attribute ≤ threshold."""


@dataclass(frozen=True)
class HyperplaneTest(NumericTest):
    """An oblique test: w·x ≤ θ. `column` is that of the most influential term."""

    attribute: WeightedSum

    @classmethod
    def from_weighted_sum(cls, weighted_sum: WeightedSum, theta: float) -> HyperplaneTest:
        return cls(weighted_sum.terms_by_influence[0].column, weighted_sum, theta)

    @property
    def equation(self) -> str:
        return f"{self.attribute.name} = {self.attribute.format_value(self.threshold)}"

    @property
    def columns(self) -> tuple[int, ...]:
        return tuple(dict.fromkeys(term.column for term in self.attribute.terms_by_influence))

    def compute_values(self, x: Floats, rows: Ints) -> Floats:
        return self.attribute.compute_values(x, rows)


@dataclass(frozen=True)
class MultiwayTest(Test):
    """A nominal test with one branch for each value."""

    @property
    def branch_count(self) -> int:
        return len(self.attribute.labels)

    @property
    def question(self) -> str:
        return self.attribute.name

    def get_condition(self, branch: int) -> MembershipCondition:
        return MembershipCondition(self.attribute, frozenset([branch]))

    def _route_known_values(self, values: Floats) -> Ints:
        return np.where(values < 0, UNSEEN, values).astype(np.intp)


@dataclass(frozen=True)
class OneVsRestTest(Test):
    """A binary nominal test: the value `code` against all others."""

    code: int

    def get_condition(self, branch: int) -> MembershipCondition:
        return MembershipCondition(
            self.attribute, frozenset([self.code]), branch == 1, branch == 1 and self.has_missing
        )

    def _route_known_values(self, values: Floats) -> Ints:
        return (values != self.code).astype(np.intp)


@dataclass(frozen=True)
class SubsetTest(Test):
    """A binary nominal test. Values absent from the node's training rows are in neither subset."""

    left: tuple[int, ...]
    right: tuple[int, ...]

    def get_condition(self, branch: int) -> MembershipCondition:
        return MembershipCondition(self.attribute, frozenset(self.right if branch else self.left))

    def _route_known_values(self, values: Floats) -> Ints:
        branch_by_code = np.full(len(self.attribute.labels) + 1, UNSEEN)  # the last entry is for code -1
        branch_by_code[list(self.left)], branch_by_code[list(self.right)] = 0, 1
        return branch_by_code[values.astype(np.intp)]
