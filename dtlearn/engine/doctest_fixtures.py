"""Small problems for doctests."""

from collections import deque
from typing import Any

from dtlearn.engine.config.options import Options
from dtlearn.engine.growing import generate_growth_steps
from dtlearn.engine.problem import Problem
from dtlearn.engine.problem_setup import build_problem
from dtlearn.engine.registry import METHODS
from dtlearn.model.dataset import Dataset
from dtlearn.model.split_tests import ThresholdTest
from dtlearn.model.tree import Path, Tree
from dtlearn.model.tree_builder import TreeBuilder


def build_example(
    classes: str, prune_with: str = "", root_threshold: float | None = None, **options: Any
) -> tuple[Problem, Tree]:
    """Return a problem with one row at x = 0, 1, 2… per letter of `classes`, and its unpruned tree."""
    data, validation = _build_dataset(classes), _build_dataset(prune_with) if prune_with else None
    problem = build_problem(data, Options(**options), validation=validation)
    overrides: dict[Path, ThresholdTest] = {}
    if root_threshold is not None:
        overrides[()] = ThresholdTest(0, data.attributes[0], root_threshold)
    builder = TreeBuilder(problem.initial_tree)
    deque(generate_growth_steps(problem, builder, overrides, METHODS[problem.options.method].find_split), maxlen=0)
    return problem, builder.take_snapshot()()


def _build_dataset(classes: str) -> Dataset:
    return Dataset.from_arrays([[x] for x in range(len(classes))], list(classes), names=["x"])
