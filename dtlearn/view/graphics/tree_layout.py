"""Node positions, by the tidy tree algorithm of Reingold and Tilford (1981)."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from dtlearn.model.arrays import Bools, Floats, Ints
from dtlearn.model.node_array import NO_TEST, StopReason
from dtlearn.model.tree import Tree


@dataclass(frozen=True, eq=False)
class Layout:
    """Arrays indexed by node. Only `visible_nodes` have a position."""

    visible_tree: Tree  # excludes collapsed subtrees; includes pruned nodes if they are shown
    depths: Ints  # −1 for a node that is not shown
    is_pruned: Bools  # pruned away
    is_centred: bool  # whether a parent is midway between its children, or above the first

    @property
    def visible_nodes(self) -> Ints:
        return self.visible_tree.reachable_nodes

    def is_visible(self, node: int) -> bool:
        return node < len(self.depths) and self.depths[node] >= 0

    @cached_property
    def positions(self) -> Floats:
        """The positions of nodes of breadth 1."""
        return self.compute_positions(np.ones(len(self.depths)))

    def compute_positions(self, breadths: Floats) -> Floats:
        """Return each node's centre along the sibling axis, such that no two `breadths` overlap."""
        positions = _compute_offsets(self.visible_tree, breadths, self.is_centred)
        for level in self.visible_tree.levels:
            positions[level] += positions[self.visible_tree.parents[level]]
        return positions


@lru_cache(8)
def compute_layout(
    tree: Tree, collapsed: frozenset[int] = frozenset(), ghosts: bool = False, centred: bool = True
) -> Layout:
    nodes = (undo_pruning(tree) if ghosts else tree).nodes.copy()
    nodes["n_children"][[node for node in collapsed if node < len(nodes)]] = 0
    visible_tree = replace(tree, nodes=nodes)

    depths = np.full(len(nodes), -1)
    for depth, level in enumerate(visible_tree.levels):
        depths[level] = depth
    is_pruned = np.ones(len(nodes), dtype=bool)
    is_pruned[tree.reachable_nodes] = False
    return Layout(visible_tree, depths, is_pruned, centred)


def undo_pruning(tree: Tree, only_node: int | None = None) -> Tree:
    """Restore every pruned subtree, or `only_node`'s, from the retained test and first child."""
    nodes = tree.nodes.copy()
    pruned = np.flatnonzero(
        np.isin(nodes["stop"], (StopReason.PRUNED, StopReason.BY_HAND)) & (nodes["first_child"] > 0)
    )
    pruned = pruned if only_node is None else pruned[pruned == only_node]
    branch_counts = np.array([2, *(test.branch_count for test in tree.tests)])
    nodes["n_children"][pruned] = branch_counts[nodes["test"][pruned] - NO_TEST]
    # A raised node is unreachable, and its children now belong to its former parent.
    nodes["n_children"][np.setdiff1d(pruned, replace(tree, nodes=nodes).reachable_nodes, assume_unique=True)] = 0
    return replace(tree, nodes=nodes)


def spread_centres(centres: Floats, breadths: Floats, low: float, high: float) -> Floats:
    """Move the ascending `centres` apart until `breadths` do not overlap, between `low` and `high`.

    >>> spread_centres(np.array([4.0, 5.0, 9.5]), np.array([2.0, 2.0, 2.0]), 0, 10).tolist()
    [3.5, 5.5, 9.0]
    """
    packed = np.cumsum(breadths) - breadths / 2
    shifts = centres - packed
    shifts = (np.maximum.accumulate(shifts) + np.minimum.accumulate(shifts[::-1])[::-1]) / 2
    return packed + shifts.clip(low, high - breadths.sum())


def _compute_offsets(tree: Tree, breadths: Floats, centred: bool) -> Floats:
    """Return each node's offset from its parent, packing subtrees by their contours."""
    offsets = [0.0] * len(tree.nodes)
    first_child, child_counts = tree.nodes["first_child"].tolist(), tree.nodes["n_children"].tolist()
    radii: list[float] = (breadths / 2).tolist()
    contours: dict[int, tuple[list[float], list[float]]] = {}  # a subtree's minimum and maximum offset at each depth
    bottom_up = tree.reachable_nodes[::-1]
    for node in bottom_up[tree.nodes["n_children"][bottom_up] > 0].tolist():
        children = range(first_child[node], first_child[node] + child_counts[node])
        left, right = contours.pop(children[0], ([-radii[children[0]]], [radii[children[0]]]))
        for child in children[1:]:
            next_left, next_right = contours.pop(child, ([-radii[child]], [radii[child]]))
            shift = offsets[child] = max(map(float.__sub__, right, next_left, strict=False))
            left = left + [x + shift for x in next_left[len(left) :]]
            right = [x + shift for x in next_right] + right[len(next_right) :]
        middle = offsets[children[-1]] / 2 if centred else 0.0
        for child in children:
            offsets[child] -= middle
        contours[node] = [-radii[node]] + [x - middle for x in left], [radii[node]] + [x - middle for x in right]
    return np.array(offsets)
