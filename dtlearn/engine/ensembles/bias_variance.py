"""Bias-variance decomposition of the squared error (Geman, Bienenstock and Doursat 1992).

For one row, the mean of (tree − y)² is (the trees' mean − y)² plus the mean of (tree − the trees' mean)².
Each row is predicted only by the trees for which it is out of bag, so none has fitted its noise.

>>> bias, variance = decompose_squared_error(np.array([[1.0], [3.0]]), np.array([[True], [True]]), y=np.array([5.0]))
>>> bias.item(), variance.item(), ((1 - 5) ** 2 + (3 - 5) ** 2) / 2
(9.0, 1.0, 10.0)
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from dtlearn.engine.ensembles import bagging
from dtlearn.engine.ensembles.base import fit_members, get_step_fields
from dtlearn.engine.ensembles.out_of_bag import OutOfBagScorer
from dtlearn.engine.problem import Problem
from dtlearn.model.arrays import Bools, Floats
from dtlearn.model.ensemble import Ensemble
from dtlearn.model.errors import UserError
from dtlearn.model.node_array import StopReason
from dtlearn.model.steps.base import Step
from dtlearn.model.steps.ensembles import BiasVarianceDecomposition, EnsembleDoneStep, LimitDepthStep

MAX_DEPTH = 12
# Each sample has a third of the rows. Samples that overlap share their noise, which would count variance as bias.
SAMPLE_DIVISOR = 3
draw_row_counts = partial(bagging.draw_bootstrap_counts, divisor=SAMPLE_DIVISOR)


def compute_bias_variance(problem: Problem, ensemble: Ensemble) -> BiasVarianceDecomposition:
    oob_mask = np.array([draw_row_counts(problem, n) == 0 for n in range(1, len(ensemble.trees) + 1)])
    has_two_predictions = oob_mask.sum(axis=0) > 1
    if not has_two_predictions.any():
        raise UserError("No row is out-of-bag for two trees, so nothing can be measured. Use more trees.")
    samples, oob_mask = problem.training_samples[has_two_predictions], oob_mask[:, has_two_predictions]
    x, y = problem.data.x[:, samples.rows], problem.data.y[samples.rows]
    depths = range(min(ensemble.depth, MAX_DEPTH) + 1)
    terms = np.array(
        [decompose_squared_error(truncate_trees(ensemble, depth).predict_members(x), oob_mask, y) for depth in depths]
    )
    bias, variance = np.average(terms, axis=2, weights=samples.weights).T
    return BiasVarianceDecomposition(len(samples), bias, variance)


def decompose_squared_error(predictions: Floats, oob_mask: Bools, y: Floats) -> tuple[Floats, Floats]:
    """Return each row's squared bias and variance. `predictions` and `oob_mask` are (tree, row)."""
    return (predictions.mean(axis=0, where=oob_mask) - y) ** 2, predictions.var(axis=0, where=oob_mask)


def truncate_trees(ensemble: Ensemble, depth: int) -> Ensemble:
    """Truncate every tree to `depth`. For unpruned trees, this equals growing with that depth limit."""
    trees = (
        tree.prune_nodes(tree.levels[depth], StopReason.MAX_DEPTH) if depth < tree.depth else tree
        for tree in ensemble.trees
    )
    return replace(ensemble, trees=tuple(trees))


def generate_steps(problem: Problem) -> Iterator[Step]:
    ensemble, scorer = fit_members(problem), OutOfBagScorer(problem)
    for number, tree in enumerate(ensemble.trees, 1):
        scorer.add_tree(ensemble, tree, draw_row_counts(problem, number) == 0)
    decomposition = compute_bias_variance(problem, ensemble)
    for depth in range(len(decomposition.bias)):
        fields = get_step_fields(problem, truncate_trees(ensemble, depth))
        yield LimitDepthStep(*fields, scorer.scores, decomposition, depth)
    yield EnsembleDoneStep(*get_step_fields(problem, ensemble), scorer.scores)


def validate_problem(problem: Problem) -> list[str]:
    if problem.class_count:
        raise UserError(
            "Bias and variance add up to a squared error, and the target is a class. "
            "Use a numeric target, as in noisy-sine."
        )
    if min(bagging.get_tree_count(problem), len(problem.training_samples)) < 5:
        raise UserError("Variance is measured among many bootstrap samples. Use 5 or more trees, and 5 or more rows.")
    return []


SPEC = replace(
    bagging.SPEC,
    name="bias-variance",
    title="Bias and variance",
    generate_steps=generate_steps,
    build_member_problem=partial(bagging.build_member_problem, divisor=SAMPLE_DIVISOR),
    draw_row_counts=draw_row_counts,
    validate_problem=validate_problem,
)
