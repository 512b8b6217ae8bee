"""Prune a node that would misclassify fewer than `min_points` rows as a leaf (as in Bennett's MSM-T package).

>>> from dtlearn.engine.doctest_fixtures import build_example
>>> problem, tree = build_example("aaabaabbb", min_points=2)
>>> tree.n_leaves, MinPointsPruner(problem, tree).prune_tree().n_leaves
(4, 2)
"""

from collections.abc import Iterator

from dtlearn.engine.overrides import apply_pruning_override
from dtlearn.engine.pruning.base import generate_decision_steps, iterate_internal_nodes, require_classification
from dtlearn.engine.pruning.top_down import TopDownPruner
from dtlearn.engine.registry import PrunerSpec
from dtlearn.model.arrays import RELATIVE_TOLERANCE, Bools
from dtlearn.model.steps.base import Step
from dtlearn.model.steps.pruning import PruningComparison
from dtlearn.model.tree_builder import TreeBuilder


class MinPointsPruner(TopDownPruner):
    name = "min-points"

    def compute_prune_mask(self) -> Bools:
        return self.errors < self.problem.config.min_points * (1 - RELATIVE_TOLERANCE)

    def generate_steps(self, builder: TreeBuilder) -> Iterator[Step]:
        should_prune, limit = self.compute_prune_mask(), self.problem.config.min_points
        for context in iterate_internal_nodes(self.problem, builder, self.problem.training_samples):
            comparison = PruningComparison(self.name, float(limit), float(self.errors[context[0]]), ())
            yield from generate_decision_steps(
                builder,
                context,
                *apply_pruning_override(self.problem, context[1], comparison, should_prune[context[0]]),
            )


SPEC = PrunerSpec(
    MinPointsPruner.name,
    "Minimum-points pruning",
    lambda problem: [MinPointsPruner],
    option_names=("min_points",),
    implied_by=("min_points",),
    validate_options=require_classification,
)
