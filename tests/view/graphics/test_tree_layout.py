import numpy as np
import pytest

import dtlearn
from dtlearn.view.graphics.camera import Camera
from dtlearn.view.graphics.tree_layout import compute_layout
from dtlearn.view.panes.decision_path import DecisionPath


def make_random_tree(seed):
    rng = np.random.default_rng(seed)
    x = np.array([rng.choice(list("abcd"), 80), rng.choice(list("xyz"), 80), rng.random(80)], dtype=object).T
    x[rng.random(x.shape) < 0.1] = None
    data = dtlearn.Dataset.from_arrays(x, rng.integers(0, 3, 80))
    return data, dtlearn.fit(data)


@pytest.mark.parametrize("seed", range(10))
def test_nodes_keep_their_order_and_distance_and_parents_are_centred(seed):
    tree = make_random_tree(seed)[1]
    slots = compute_layout(tree).positions
    assert all((np.diff(slots[level]) >= 1 - 1e-9).all() for level in tree.levels)
    for node, _ in tree.root.iterate_preorder():
        if children := [child.index for child in node.children]:
            assert slots[node.index] == pytest.approx((slots[children[0]] + slots[children[-1]]) / 2)


def test_subtrees_are_packed_by_contour():
    tree = dtlearn.fit(dtlearn.load("play-tennis"))
    assert np.ptp(compute_layout(tree).positions) == 3  # five leaves in four slots


def test_a_tree_1200_deep_is_laid_out():
    data = dtlearn.Dataset.from_arrays(np.arange(1200)[:, None], np.arange(1200) % 2)
    assert compute_layout(dtlearn.fit(data, method="cart")).depths.max() == 1199


def test_collapsing_hides_subtree_and_pruned_nodes_can_be_shown():
    data = dtlearn.load("watermelon")
    steps = list(dtlearn.steps(data, prune="reduced-error"))
    grown, pruned = next(step.tree for step in steps if step.kind == "hold-out"), steps[-1].tree
    with_pruned = compute_layout(pruned, ghosts=True)
    assert sorted(with_pruned.visible_nodes) == sorted(grown.reachable_nodes)
    assert with_pruned.is_pruned[with_pruned.visible_nodes].sum() == grown.n_nodes - pruned.n_nodes > 0
    assert compute_layout(grown, frozenset([0])).visible_nodes.tolist() == [0]


def test_zooming_keeps_the_point_under_the_mouse():
    camera = Camera(40, 10, 0.5, 0.6)
    assert camera.zoom_at(1.25, *camera.to_screen(300, 200)).to_screen(300, 200) == pytest.approx((190, 130))


@pytest.mark.parametrize("seed", range(3))
def test_decision_path_ends_at_predicted_node(seed):
    data, tree = make_random_tree(seed)
    rows, nodes, fractions = tree.find_terminal_nodes(data.x)
    for row in range(len(data)):
        decision_path = DecisionPath(tree, data.x[:, row])
        expected = dict(zip(nodes[rows == row].tolist(), fractions[rows == row], strict=True))
        assert {node.index: fraction for node, fraction in decision_path.levels[-1]} == pytest.approx(expected)
        assert f"y = {tree.predict(data)[row]} " in decision_path.describe_path()
