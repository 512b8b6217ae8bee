"""The weakest-link sequence (Breiman et al. 1984).

A tree costs R(T) + α × leaves. As α rises, one subtree after another costs more than a leaf: at

    α = (R(leaf) − R(subtree)) / (leaves of the subtree − 1).

Repeatedly pruning the weakest link takes quadratic time. One bottom-up pass finds the same alphas:
when a node is pruned, its subtree has lost exactly the links whose alpha is lower than its own.
"""

from heapq import heappop, heappush

import numpy as np

from dtlearn.engine.evaluation.losses import compute_split_costs, compute_subtree_costs
from dtlearn.model.arrays import RELATIVE_TOLERANCE, Floats, Ints
from dtlearn.model.tree import Tree

ALPHA_TIE_FACTOR = 1 + 1e-9  # alphas within this factor are equal


class WeakestLinks:
    """
    >>> from dtlearn.engine.doctest_fixtures import build_example
    >>> from dtlearn.engine.evaluation.losses import compute_training_errors
    >>> _, tree = build_example("aaabaabbb")
    >>> links = WeakestLinks(tree, compute_training_errors(tree.nodes["summary"], tree.target))
    >>> links.alphas.tolist(), links.count_leaves(links.alphas).tolist()
    ([0.0, 0.5, 3.0], [4, 2, 1])
    """

    def __init__(self, tree: Tree, costs: Floats) -> None:
        """`costs` is each node's R as a leaf."""
        self.tree = tree
        self.pruning_alphas = _compute_effective_alphas(tree, costs)  # at which a node or an ancestor is pruned
        for level in tree.levels[1:]:
            self.pruning_alphas[level] = np.minimum(
                self.pruning_alphas[level], self.pruning_alphas[tree.parents[level]]
            )
        self._order = tree.internal_nodes[self.pruning_alphas[tree.internal_nodes].argsort(kind="stable")]

    @property
    def links(self) -> Ints:
        """The nodes that become leaves, in order."""
        order = self._order
        return order[
            (order == 0)
            | (self.pruning_alphas[order] * ALPHA_TIE_FACTOR < self.pruning_alphas[self.tree.parents[order]])
        ]

    @property
    def alphas(self) -> Floats:
        """0, and each alpha at which the optimal subtree shrinks."""
        sorted_alphas = np.append(0.0, self.pruning_alphas[self._order])
        return sorted_alphas[np.append(True, sorted_alphas[1:] > sorted_alphas[:-1] * ALPHA_TIE_FACTOR)]

    def get_pruned_nodes(self, alpha: float) -> Ints:
        """Return the internal nodes that are pruned from the optimal subtree at `alpha`."""
        return self._order[: self._count_pruned(np.array(alpha))]

    def compute_totals(self, alphas: Floats, leaf_costs: Floats, test_costs: Floats | float = 0.0) -> Floats:
        """Sum `leaf_costs` and `test_costs` over the optimal subtree, for each of `alphas`."""
        changes = (leaf_costs - compute_split_costs(self.tree, leaf_costs, test_costs))[self._order]
        cumulative = np.append(compute_subtree_costs(self.tree, leaf_costs, test_costs)[0], changes).cumsum()
        return np.maximum(cumulative[self._count_pruned(alphas)], 0)

    def count_leaves(self, alphas: Floats) -> Ints:
        return self.compute_totals(alphas, np.ones(len(self.tree.nodes))).astype(np.intp)

    def _count_pruned(self, alphas: Floats) -> Ints:
        return self.pruning_alphas[self._order].searchsorted(alphas * ALPHA_TIE_FACTOR, side="right")


def _compute_effective_alphas(tree: Tree, costs: Floats) -> Floats:
    """Return the alpha at which each internal node would be pruned if it were the root."""
    savings = costs - compute_split_costs(tree, costs)
    savings[savings <= RELATIVE_TOLERANCE * costs] = 0
    alphas, nodes = np.zeros(len(costs)), tree.internal_nodes[::-1]
    first_children, sizes = tree.nodes["first_child"][nodes].tolist(), tree.nodes["n_children"][nodes].tolist()
    links: dict[int, list[tuple[float, float, int]]] = {}  # heaps of (−alpha, saving, extra leaves)
    for node, saving, first, size in zip(nodes.tolist(), savings[nodes].tolist(), first_children, sizes, strict=True):
        *smaller, heap = sorted((links.pop(child, []) for child in range(first, first + size)), key=len)
        for other in smaller:
            for link in other:
                heappush(heap, link)
        extra_leaves = size - 1
        while heap and -heap[0][0] >= saving / extra_leaves:  # links with a higher alpha are pruned with this one
            _, link_saving, link_leaves = heappop(heap)
            saving, extra_leaves = saving + link_saving, extra_leaves + link_leaves
        alphas[node] = saving / extra_leaves
        heappush(heap, (-saving / extra_leaves, saving, extra_leaves))
        links[node] = heap
    return alphas
