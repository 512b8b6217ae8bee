"""Fast growing: the same tree as growing.py, built one level at a time and without steps.

A level that exceeds the CPU cache is split in two, and each half is grown to completion in turn.
"""

from collections import Counter
from collections.abc import Callable

import numpy as np

from dtlearn.engine.partitioning import route_samples
from dtlearn.engine.problem import Problem
from dtlearn.engine.stopping import find_stop_reasons
from dtlearn.engine.vectorized.batch import Batch
from dtlearn.engine.vectorized.batch_search import SplitSearch
from dtlearn.engine.vectorized.column_index import get_column_index
from dtlearn.model.arrays import (
    Bools,
    Ints,
    Records,
    argsort_stable,
    compute_offsets,
    concatenate_ranges,
    view_as_bytes,
)
from dtlearn.model.dataset import Samples
from dtlearn.model.errors import UserError
from dtlearn.model.node_array import create_leaves
from dtlearn.model.split_tests import Test
from dtlearn.model.tree import Tree

MAX_NODES = 10_000_000
MAX_SAMPLES = 50_000_000  # on one level, where a row with missing values counts at each node that it reaches


def grow_by_levels(problem: Problem, get_excluded: Callable[[Batch], Bools] | None = None) -> Tree:
    """Grow the tree. `get_excluded` returns a batch's mask of (column, node) pairs not to search.

    A random forest samples the mask. A node that no other column splits becomes a leaf.
    """
    level = problem.initial_tree.nodes.copy()
    level["stop"] = find_stop_reasons(problem, level["summary"], depth=0)
    levels, tests, node_count = [level], dict[Test, int](), 1
    samples_by_depth = Counter[int]()
    batch = Batch.from_node(get_column_index(problem), problem.training_samples, level["summary"][0])
    open_nodes: Ints = np.arange(1)  # the nodes of a level that are in its batch
    stack = [] if level["stop"][0] else [(level, open_nodes, batch, 0)]
    while stack:
        level, open_nodes, batch, depth = stack.pop()
        excluded = get_excluded(batch) if get_excluded else None
        parents = _select_tests(SplitSearch(problem, batch, excluded=excluded), level.take(open_nodes), tests)
        child_count = int(parents["n_children"].sum())
        samples_by_depth[depth] += len(batch.samples)
        _validate_tree_size(node_count + child_count, samples_by_depth[depth])

        sources, children, samples = _route_to_children(problem, batch, parents, list(tests))
        parents["first_child"] += node_count
        view_as_bytes(level)[open_nodes] = view_as_bytes(parents)

        statistics = problem.compute_group_statistics(samples, children, child_count)
        level = create_leaves(statistics)
        level["stop"] = find_stop_reasons(problem, statistics, depth + 1)
        levels.append(level)
        node_count += child_count
        open_nodes, batch = _build_next_batch(problem, batch, parents, level, sources, children, samples)
        stack += [(level, open_nodes[nodes], piece, depth + 1) for nodes, piece in batch.split_for_cache()]
    return problem.create_tree(
        np.concatenate([view_as_bytes(level) for level in levels]).view(level.dtype), tuple(tests)
    )


def _select_tests(search: SplitSearch, nodes: Records, tests: dict[Test, int]) -> Records:
    """Set each node's best test, with children numbered from 0, or its stop reason."""
    columns, nodes["stop"] = search.select_best_columns()
    splitting = (nodes["stop"] == 0).nonzero()[0]
    records = nodes.take(splitting)
    search.write_tests(records, columns[splitting], splitting, tests)
    records["first_child"] = compute_offsets(records["n_children"])
    view_as_bytes(nodes)[splitting] = view_as_bytes(records)
    return nodes


def _route_to_children(
    problem: Problem, batch: Batch, parents: Records, tests: list[Test]
) -> tuple[Ints, Ints, Samples]:
    """Route the samples of the nodes in `parents` that have a test."""
    if parents["n_children"].all():
        return route_samples(problem.data.x, parents, tests, batch.nodes, batch.samples)
    active = (parents["n_children"] > 0).repeat(batch.sizes).nonzero()[0]
    sources, children, samples = route_samples(
        problem.data.x, parents, tests, batch.nodes[active], batch.samples[active]
    )
    return active[sources], children, samples


def _build_next_batch(
    problem: Problem, batch: Batch, parents: Records, level: Records, sources: Ints, children: Ints, samples: Samples
) -> tuple[Ints, Batch]:
    """Return the children still to be grown, ordered for `Batch.build_next_level`, and their batch."""
    branches = concatenate_ranges(np.zeros(len(parents), dtype=np.intp), parents["n_children"])
    open_nodes = (level["stop"] == 0).nonzero()[0]
    open_nodes = open_nodes[argsort_stable(branches[open_nodes])]
    rank = np.full(len(level), len(open_nodes), dtype=np.min_scalar_type(len(open_nodes)))
    rank[open_nodes] = np.arange(len(open_nodes))
    sizes = np.bincount(children, minlength=len(level))[open_nodes]
    selected = rank.take(children).argsort(kind="stable")[: sizes.sum()]
    statistics = level["summary"].take(open_nodes, axis=0)
    return open_nodes, batch.build_next_level(
        get_column_index(problem), samples[selected], sizes, statistics, sources[selected], branches[open_nodes]
    )


def _validate_tree_size(node_count: int, sample_count: int) -> None:
    if node_count > MAX_NODES or sample_count > MAX_SAMPLES:
        raise UserError(
            f"The tree exceeds the limit of {MAX_NODES:,} nodes or {MAX_SAMPLES:,} fractional rows. "
            "Set a max depth or min rows, or leave out attributes with very many values."
        )
