"""C4.5's error-based pruning: a leaf costs the upper confidence bound of its errors (Quinlan 1993)."""

from dataclasses import dataclass

import numpy as np

from dtlearn.engine.evaluation.losses import compute_training_errors
from dtlearn.engine.problem import Problem
from dtlearn.engine.pruning import confidence_bounds
from dtlearn.engine.pruning.bottom_up import BottomUpPruner
from dtlearn.model.arrays import Floats, Ints
from dtlearn.model.node_array import VARIANCE
from dtlearn.model.tree import Node, Tree, compute_weights

MARGIN = 0.1  # errors, in favour of the simpler tree
MIN_LEAF_WEIGHT = 1e-6  # a leaf with less weight counts as empty


class ErrorBasedPruner(BottomUpPruner):
    """
    >>> from dtlearn.engine.doctest_fixtures import build_example
    >>> problem, tree = build_example("aaaaaabaaaaaaaaa")
    >>> tree.n_leaves, ErrorBasedPruner(problem, tree).prune_tree().n_leaves
    (3, 1)
    """

    name = "confidence"

    def __init__(self, problem: Problem, tree: Tree) -> None:
        super().__init__(problem, tree)
        self.keeps_ties = False

    def compute_node_costs(self) -> tuple[Floats, Floats]:
        return self.estimate_errors(self.nodes["summary"]), np.zeros(len(self.nodes))

    def estimate_errors(self, statistics: Floats) -> Floats:
        """Return N × U(E, N) for each leaf in `statistics`."""
        return compute_weights(statistics, self.tree.target) * compute_upper_bounds(self.problem, self.tree, statistics)

    def compute_margins(self, nodes: Ints, subtree_cost: Floats, leaf_cost: Floats) -> Floats:
        return np.full(len(nodes), 0.0 if self.tree.target.is_numeric else MARGIN)


def compute_upper_bounds(problem: Problem, tree: Tree, statistics: Floats) -> Floats:
    """Return U for each leaf in `statistics`: at least the observed rate, and 0 for an empty leaf."""
    n, errors = compute_weights(statistics, tree.target), compute_training_errors(statistics, tree.target)
    has_rows = n >= MIN_LEAF_WEIGHT * min(1, tree.root.weight)
    n, errors, level = n[has_rows], errors[has_rows], problem.config.confidence
    rates = np.zeros(len(has_rows))
    rates[has_rows] = errors / n
    if not uses_training_error(problem):
        rates[has_rows] = np.maximum(errors / n, _evaluate_bound_formula(problem, tree, errors, n, level))
    return rates


def uses_training_error(problem: Problem) -> bool:
    """Return whether the bound equals the training error, as in J48 above a confidence of 0.5."""
    return bool(problem.class_count) and problem.config.bound == "j48" and problem.config.confidence > 0.5


def _evaluate_bound_formula(problem: Problem, tree: Tree, errors: Floats, n: Floats, level: float) -> Floats:
    if tree.target.is_numeric:
        return confidence_bounds.squared_error_bound(errors, n, level, tree.root.statistics[VARIANCE])
    return confidence_bounds.BOUND_FORMULAS[problem.config.bound](errors, n, level)


@dataclass(frozen=True, eq=False)
class ConfidenceBoundCurve:
    """The probability of at most the observed errors, for each true error rate in `rates`.

    The curve falls from left to right, and passes through (`bound`, `level`).
    For a numeric target, each rate is a mean squared error.
    """

    weight: float
    errors: float
    observed_rate: float
    bound: float
    level: float
    rates: Floats
    probabilities: Floats


def build_bound_curve(problem: Problem, node: Node, point_count: int = 41) -> ConfidenceBoundCurve:
    """Build the curve of `node`, treated as a leaf. The curve of an empty node has no points."""
    tree, n, level = node.tree, node.weight, problem.config.confidence
    errors = compute_training_errors(node.statistics[None], tree.target)
    bound = compute_upper_bounds(problem, tree, node.statistics[None]).item()
    if n == 0:
        return ConfidenceBoundCurve(0.0, 0.0, 0.0, 0.0, level, np.zeros(0), np.zeros(0))
    probabilities = 1 / (1 + np.exp(np.linspace(-6, 6, point_count)))  # denser at both ends
    probabilities = np.union1d(probabilities, level)[::-1]
    rates = np.concatenate(
        [_evaluate_bound_formula(problem, tree, errors, np.array([n]), probability) for probability in probabilities]
    )
    return ConfidenceBoundCurve(n, errors.item(), errors.item() / n, bound, level, rates, probabilities)
