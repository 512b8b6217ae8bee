"""Bagging (Breiman 1996): fit each tree to a bootstrap sample, and predict by majority vote or by the mean.

A sample depends only on the seed and the tree's number, so any member can be grown or stepped alone.

>>> from dtlearn.engine.doctest_fixtures import build_example
>>> problem, _ = build_example("aaaabbbb", ensemble="bagging", trees=2)
>>> [step.kind for step in generate_steps(problem)]
['sample', 'tree', 'sample', 'tree', 'vote', 'done']
>>> fit_members(problem).predict_encoded(np.array([[0.0, 7.0]])).tolist()
[0.0, 1.0]
"""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from dtlearn.engine.ensembles.base import add_tree, create_ensemble, fit_members, get_step_fields, select_example_row
from dtlearn.engine.ensembles.out_of_bag import OutOfBagScorer
from dtlearn.engine.problem import Problem
from dtlearn.engine.registry import EnsembleSpec
from dtlearn.model.arrays import Ints
from dtlearn.model.dataset import Samples
from dtlearn.model.steps.base import Step
from dtlearn.model.steps.ensembles import (
    AddTreeStep,
    BootstrapStep,
    EnsembleDoneStep,
    VoteStep,
)

DEFAULT_TREE_COUNT = 25
BOOTSTRAP_STEP_COUNT = 2  # later bootstrap samples get no step of their own


def get_tree_count(problem: Problem) -> int:
    return problem.options.trees or DEFAULT_TREE_COUNT


def draw_bootstrap_counts(problem: Problem, number: int, divisor: int = 1) -> Ints:
    """Return how often each of the n training rows is drawn for tree `number`, in n / `divisor` draws."""
    row_count = len(problem.training_samples)
    rng = np.random.default_rng([problem.options.seed, 3, number])
    return np.bincount(rng.integers(row_count, size=math.ceil(row_count / divisor)), minlength=row_count)


def build_member_problem(problem: Problem, number: int, divisor: int = 1) -> Problem:
    samples, draw_counts = problem.training_samples, draw_bootstrap_counts(problem, number, divisor)
    bootstrap_sample = Samples(samples.rows, samples.weights * draw_counts)[draw_counts > 0]
    return replace(problem, options=replace(problem.options, member=number), training_samples=bootstrap_sample)


def generate_steps(problem: Problem) -> Iterator[Step]:
    ensemble, scorer = create_ensemble(problem), OutOfBagScorer(problem)
    for number in range(1, get_tree_count(problem) + 1):
        draw_counts = draw_bootstrap_counts(problem, number)
        if number <= BOOTSTRAP_STEP_COUNT:
            yield BootstrapStep(*get_step_fields(problem, ensemble), scorer.scores, draw_counts)
        ensemble = add_tree(problem, ensemble)
        scorer.add_tree(ensemble, ensemble.trees[-1], draw_counts == 0)
        yield AddTreeStep(*get_step_fields(problem, ensemble), scorer.scores, draw_counts)
    yield VoteStep(*get_step_fields(problem, ensemble), scorer.scores, select_example_row(problem, ensemble), ())
    yield EnsembleDoneStep(*get_step_fields(problem, ensemble), scorer.scores)


SPEC = EnsembleSpec(
    "bagging",
    "Bagging",
    fit_ensemble=fit_members,
    generate_steps=generate_steps,
    get_tree_count=get_tree_count,
    build_member_problem=build_member_problem,
    draw_row_counts=draw_bootstrap_counts,
)
