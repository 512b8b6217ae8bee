"""Pessimistic pruning: a leaf costs its training errors plus a fixed penalty."""

from dataclasses import replace

import numpy as np

from dtlearn.engine.evaluation.losses import compute_training_errors
from dtlearn.engine.pruning.bottom_up import BottomUpPruner, CostTerms, PruningDecisions
from dtlearn.engine.registry import PrunerSpec
from dtlearn.model.arrays import Floats
from dtlearn.model.node_array import VARIANCE
from dtlearn.model.steps.pruning import PruningComparison


class PessimisticPruner(BottomUpPruner):
    """After Quinlan 1987, in the form of Tan, Steinbach and Kumar: with no standard error.

    Three pure leaves cost 1.5, and so does one leaf with one error:

    >>> from dtlearn.engine.doctest_fixtures import build_example
    >>> problem, tree = build_example("aaabaa")
    >>> tree.n_leaves, PessimisticPruner(problem, tree).prune_tree().n_leaves
    (3, 1)
    """

    name = "pessimistic"

    @property
    def penalty(self) -> float:
        """The leaf penalty: by default 0.5 errors or, for a numeric target, half the root's variance."""
        if (leaf_penalty := self.problem.options.leaf_penalty) is not None:
            return float(leaf_penalty)
        return 0.5 * (float(self.tree.root.statistics[VARIANCE]) if self.tree.target.is_numeric else 1)

    def compute_node_costs(self) -> tuple[Floats, Floats]:
        errors = compute_training_errors(self.nodes["summary"], self.tree.target)
        return errors + self.penalty, np.zeros(len(errors))

    def build_comparison(self, decisions: PruningDecisions, cost_terms: CostTerms) -> PruningComparison:
        return replace(super().build_comparison(decisions, cost_terms), leaf_penalty=self.penalty)


SPEC = PrunerSpec(
    PessimisticPruner.name,
    "Pessimistic pruning",
    lambda problem: [PessimisticPruner],
    option_names=("leaf_penalty", "keep_ties"),
    implied_by=("leaf_penalty",),
)
