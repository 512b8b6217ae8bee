"""The steps of pruning, and the costs that they compare."""

from dataclasses import dataclass, field

from dtlearn.model.arrays import Floats, Ints
from dtlearn.model.steps.base import DoneStep, Phase, Step
from dtlearn.model.tree import Tree


@dataclass(frozen=True, eq=False)
class PruningStep(Step):
    """Base class of the steps between growing and the final tree."""

    phase = Phase.PRUNING
    ends_node = is_decision = True


@dataclass(frozen=True, eq=False)
class RouteValidationStep(PruningStep):
    """Growing has finished, and the validation set is routed through the tree."""

    kind = "hold-out"


@dataclass(frozen=True, eq=False)
class PruningComparison:
    """The subtree cost and leaf cost of one pruning decision: in rows, squared error or MDL bits."""

    pruner: str  # a name from PRUNERS, or "pre-pruning", "collapse", "height" or "hand"
    subtree_cost: float  # for min-points: the errors that a node needs to keep its test
    leaf_cost: float
    cost_terms: tuple[tuple[int, float], ...]  # (node, cost) pairs that sum to `subtree_cost`
    margin: float = 0.0  # the simpler tree is selected even if it costs this much more
    leaf_penalty: float = 0.0  # the constant term of each leaf's cost
    largest_branch: int | None = None  # set if subtree raising was evaluated
    raised_cost: float | None = None  # of the largest branch, given all the node's rows
    tree_cost: float | None = None  # of the whole tree on the validation set, before this decision
    effective_alpha: float | None = None  # the least alpha at which a leaf costs no more than the subtree
    is_overridden: bool = False  # the user has overridden the pruner's decision


@dataclass(frozen=True, eq=False)
class CostComplexityPath:
    """The nested subtrees of cost-complexity pruning. Errors are rates, or mean squared errors."""

    alphas: Floats  # the least alpha at which each subtree has the minimum cost
    leaf_counts: Ints
    impurities: Floats  # R(T): the cost without the leaf penalty
    training_errors: Floats
    errors: Floats | None  # validation errors; None if there are no rows
    standard_errors: Floats | None
    fold_count: int  # of the cross-validation behind `errors`; 0 with a validation set or no errors
    min_error_index: int | None  # index of the minimum of `errors`
    selected_index: int
    alpha: float  # an alpha that yields the selected subtree
    is_user_alpha: bool = False  # the user gave `alpha`, so `errors` did not select it


@dataclass(frozen=True, eq=False)
class SelectAlphaStep(PruningStep):
    """The complexity parameter alpha is selected."""

    kind = "alphas"
    sequence: CostComplexityPath = field(repr=False)


@dataclass(frozen=True, eq=False)
class CompareCostsStep(PruningStep):
    """The cost of a subtree is compared with the cost of a leaf."""

    kind = "compare"
    starts_section = True
    ends_node = is_decision = False
    comparison: PruningComparison

    @property
    def keep(self) -> float:
        return self.comparison.subtree_cost

    @property
    def replace(self) -> float:
        return self.comparison.leaf_cost


@dataclass(frozen=True, eq=False)
class PruneSubtreeStep(PruningStep):
    """The subtree has been replaced by a leaf."""

    kind = "prune"
    changes_tree = True
    comparison: PruningComparison


@dataclass(frozen=True, eq=False)
class KeepSubtreeStep(PruningStep):
    """The subtree is kept."""

    kind = "keep"
    comparison: PruningComparison


@dataclass(frozen=True, eq=False)
class RaiseSubtreeStep(PruningStep):
    """The subtree of the largest child has replaced the node, and the node's rows are rerouted."""

    kind = "raise"
    changes_tree = True
    comparison: PruningComparison
    child: int  # the node whose test has moved up; it is no longer in the tree


@dataclass(frozen=True, eq=False)
class PruningDoneStep(DoneStep):
    """The tree is finished, in a run that has pruning steps."""

    grown_tree: Tree = field(repr=False)  # the tree without pruning
    sequence: CostComplexityPath | None = field(repr=False)  # set by cost-complexity pruning
