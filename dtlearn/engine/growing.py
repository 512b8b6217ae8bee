"""Top-down induction of a decision tree, one step at a time (Hunt et al. 1966; Quinlan 1986).

The book's recursive algorithm runs here on an explicit stack, and yields each decision as a step for the window.
A step holds a snapshot of the tree so far. `problem` holds the data and the options.

>>> from dtlearn.engine.doctest_fixtures import build_example
>>> problem, _ = build_example("aabb")  # the classes of four rows, at x = 0, 1, 2 and 3
>>> [step.kind for step in generate_growth_steps(problem, TreeBuilder(problem.initial_tree))]
['arrive', 'check', 'try', 'candidates', 'split', 'arrive', 'leaf', 'arrive', 'leaf']
"""

from collections import deque
from collections.abc import Callable, Generator, Iterator, Mapping
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from dtlearn.engine.overrides import apply_growth_override
from dtlearn.engine.partitioning import partition_samples
from dtlearn.engine.problem import Problem
from dtlearn.engine.splitting import SearchOutcome, choose_best_attribute
from dtlearn.engine.stopping import find_stop_reason
from dtlearn.model.dataset import Samples
from dtlearn.model.split_tests import Test
from dtlearn.model.steps.base import SplitSearchResult, Step
from dtlearn.model.steps.growing import (
    CheckStoppingStep,
    MakeLeafStep,
    ScoreAttributeStep,
    SelectSplitStep,
    SplitNodeStep,
    VisitNodeStep,
)
from dtlearn.model.tree import Path, Tree
from dtlearn.model.tree_builder import Snapshot, TreeBuilder


class NodeContext(NamedTuple):
    node: int  # its index in the tree
    path: Path  # the branches that lead to it from the root, so its length is the node's depth
    samples: Samples  # the indices and weights of the rows that reach it


Overrides = Mapping[Path, Test | None]  # the user's test at a node, or None for a leaf
SearchSteps = Generator[Step, None, SearchOutcome]  # yields steps, then returns the outcome
SplitFinder = Callable[[Problem, Snapshot, NodeContext], SearchSteps]
NO_OVERRIDES: Overrides = MappingProxyType({})
MAX_STEPPED_ATTRIBUTES = 10  # with more, only the best TOP_ATTRIBUTE_COUNT get a step of their own
TOP_ATTRIBUTE_COUNT = 3


def generate_search_steps(problem: Problem, snapshot: Snapshot, context: NodeContext) -> SearchSteps:
    """Choose the best attribute, and yield a step for each attribute's score and one for the choice."""
    search, stop = choose_best_attribute(problem, context.samples)
    columns = _select_stepped_columns(problem, search)
    for count in range(1, len(columns) + 1):
        yield ScoreAttributeStep(snapshot, *context, search, columns[:count])
    if columns:
        yield SelectSplitStep(snapshot, *context, search)
    return search, stop


def generate_growth_steps(
    problem: Problem,
    builder: TreeBuilder,
    overrides: Overrides = NO_OVERRIDES,
    find_split: SplitFinder = generate_search_steps,
) -> Iterator[Step]:
    """Grow the tree in `builder` depth first, and yield a step for each decision."""
    stack = [NodeContext(0, (), problem.training_samples)]  # the nodes still to grow
    while stack:
        node, path, samples = context = stack.pop()
        yield VisitNodeStep(builder.take_snapshot(), *context)

        if stop := find_stop_reason(problem, builder.get_statistics(node), depth=len(path)):
            builder.make_leaf(node, stop)
            yield MakeLeafStep(builder.take_snapshot(), *context, stop)
            continue
        yield CheckStoppingStep(builder.take_snapshot(), *context)

        search, stop = yield from find_split(problem, builder.take_snapshot(), context)
        best = search.best_candidate
        if path in overrides:  # the user has chosen this node's test
            best, stop = apply_growth_override(problem, overrides[path], samples)
        if stop or not best or not best.test:
            builder.make_leaf(node, stop)
            yield MakeLeafStep(builder.take_snapshot(), *context, stop, search)
            continue

        subsets = partition_samples(problem, best.test, samples)
        statistics = np.array([problem.compute_statistics(subset) for subset in subsets])
        builder.split_node(node, best.test, statistics)
        yield SplitNodeStep(builder.take_snapshot(), *context, search, best)

        children = builder.get_children(node)  # none, if pre-pruning has undone the split
        for branch in reversed(range(len(children))):
            stack.append(NodeContext(children[branch], (*path, branch), subsets[branch]))


def grow_tree(problem: Problem, find_split: SplitFinder = generate_search_steps) -> Tree:
    """Run all the steps, and return the grown tree."""
    builder = TreeBuilder(problem.initial_tree)
    deque(generate_growth_steps(problem, builder, find_split=find_split), maxlen=0)
    return builder.take_snapshot()()


def _select_stepped_columns(problem: Problem, search: SplitSearchResult) -> tuple[int, ...]:
    """Return the columns that get a step of their own."""
    scored = [candidate for candidate in search.candidates if candidate.test]
    if problem.config.selects_first_attribute:
        scored = scored[:1]
    elif len(scored) > MAX_STEPPED_ATTRIBUTES:
        scored.sort(key=lambda other: (other is not search.best_candidate, bool(other.rejection), -other.score))
        scored = scored[:TOP_ATTRIBUTE_COUNT]
    return tuple(sorted(candidate.column for candidate in scored))
