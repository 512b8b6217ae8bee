"""The steps that simplify the rules of a fitted tree. They do not modify the tree."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from dtlearn.model.arrays import Floats
from dtlearn.model.conditions import Condition
from dtlearn.model.rule_list import Rule, RuleList
from dtlearn.model.steps.base import Phase, Step


class RuleErrorEstimate(NamedTuple):
    coverage: float
    errors: float
    rate: float  # the pessimistic error rate: the upper confidence bound on errors / coverage


class DescriptionLength[Number](NamedTuple):
    """The bits for a subset of one class's rules, and the row weights that they are computed from."""

    covered: Number
    false_positives: Number  # covered rows of other classes
    uncovered: Number
    false_negatives: Number  # uncovered rows of the class
    theory_bits: Number
    exception_bits: Number
    total_bits: Number


class RuleRemovalReason(Enum):
    """Why a rule is removed."""

    NO_ROWS = auto()
    NO_CONDITIONS = auto()
    DUPLICATE = auto()
    SAVES_NO_ERRORS = auto()


@dataclass(frozen=True, eq=False)
class SimplificationStep(Step):
    """Base class of simplification steps. `node` is the current rule's leaf, or the root."""

    phase = Phase.SIMPLIFYING
    is_decision = True

    build_rules: Callable[[], RuleList] = field(repr=False)
    rule_index: int | None  # index of the current rule in `rules`, if any

    @property
    def rules(self) -> RuleList:
        """The rule list after this step, built lazily."""
        return self.build_rules()


@dataclass(frozen=True, eq=False)
class ListRulesStep(SimplificationStep):
    """Each leaf has been converted to a rule."""

    kind = "list-rules"


@dataclass(frozen=True, eq=False)
class CompareConditionsStep(SimplificationStep):
    """A rule's error is estimated with and without each condition. An interval counts as two."""

    kind = "weigh-conditions"
    is_decision = False
    rule: Rule
    estimate: RuleErrorEstimate
    estimates_without: tuple[tuple[Condition, RuleErrorEstimate], ...]
    best_index: int  # index in `estimates_without` of the lowest rate
    is_dropped: bool


@dataclass(frozen=True, eq=False)
class DropConditionStep(SimplificationStep):
    """A condition has been removed from the rule."""

    kind = "drop-condition"
    rule: Rule
    condition: Condition


@dataclass(frozen=True, eq=False)
class DropRuleStep(SimplificationStep):
    """The rule has been removed from the list."""

    kind = "drop-rule"
    rule: Rule
    reason: RuleRemovalReason


@dataclass(frozen=True, eq=False)
class RuleSelectionStep(SimplificationStep):
    """Any step that selects a subset of one class's rules by description length."""

    class_code: int
    indices: tuple[int, ...]  # in `rules`, of the rules that the step is about


@dataclass(frozen=True, eq=False)
class EncodeRulesStep(RuleSelectionStep):
    """Each rule of the class has a length in bits."""

    kind = "encode-rules"
    is_decision = False
    rule_bits: tuple[float, ...]  # for each of `indices`
    condition_bits: tuple[tuple[float, ...], ...]  # for each condition of each of those rules


@dataclass(frozen=True, eq=False)
class SelectRulesStep(RuleSelectionStep):
    """`indices` is the subset with the shortest description. `samples` are the rows that it covers."""

    kind = "select-rules"
    is_decision = False
    rule_bits: tuple[float, ...]  # for each of `indices`
    candidate_count: int
    is_exhaustive: bool  # whether every subset was tried
    selected: DescriptionLength[float]
    with_all: DescriptionLength[float]
    with_none: DescriptionLength[float]


@dataclass(frozen=True, eq=False)
class DropUnselectedStep(RuleSelectionStep):
    """The other rules of the class have left the list. `indices` are those that remain."""

    kind = "drop-unselected"
    dropped_count: int


@dataclass(frozen=True, eq=False)
class OrderRulesStep(SimplificationStep):
    """The rules have been grouped and ordered by class."""

    kind = "order-rules"
    classes: tuple[tuple[int, float], ...]  # in order, each with its rules' false positives


@dataclass(frozen=True, eq=False)
class AddDefaultRuleStep(SimplificationStep):
    """A default rule has been appended for the rows that no other rule covers."""

    kind = "add-default"
    rule: Rule
    tied_classes: tuple[int, ...]  # the majority classes of those rows


@dataclass(frozen=True, eq=False)
class CompareRuleStep(SimplificationStep):
    """The errors on the rows that a rule predicts are compared with and without the rule."""

    kind = "weigh-rule"
    is_decision = False
    rule: Rule
    errors_with: float
    errors_without: float
    is_dropped: bool


@dataclass(frozen=True, eq=False)
class SimplificationDoneStep(SimplificationStep):
    """The rule list is final. `samples` are the training rows on which it disagrees with the tree."""

    kind = "simplified"
    tree_predictions: Floats = field(repr=False)  # for each of `samples`
    rule_predictions: Floats = field(repr=False)
    tree_errors: float  # on all training rows
    rule_errors: float
