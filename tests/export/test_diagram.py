"""Graphviz DOT and LaTeX forest, run through the real programs."""

from xml.etree import ElementTree

import dtlearn
from dtlearn.export.figures.diagram import DiagramLabels, compute_forest_depth, format_tree_dot, format_tree_forest
from dtlearn.view.display_options import DisplayOptions
from tests.export.samples import (
    LATIN_NAMES,
    SPECIAL_NAMES,
    compile_latex,
    make_chain_tree,
    make_labelled_dataset,
    make_random_dataset,
    run_dot,
)


def get_rendered_labels(tree, kind):
    """The label of each node or edge in Graphviz's picture."""
    svg = ElementTree.fromstring(run_dot(format_tree_dot(tree), "svg"))
    groups = svg.iterfind(f".//{{*}}g[@class='{kind}']")
    return ["\n".join(text.text.strip() for text in group.iterfind("{*}text")) for group in groups]


def test_dot_draws_every_node_and_branch():
    tree = dtlearn.fit(dtlearn.load("play-tennis"))
    assert sorted(get_rendered_labels(tree, "edge")) == [
        "High",
        "Normal",
        "Overcast",
        "Rain",
        "Strong",
        "Sunny",
        "Weak",
    ]
    assert {"Outlook?\nNo: 5, Yes: 9\nn = 14", "Yes\nYes: 4\nn = 4"} <= {*get_rendered_labels(tree, "node")}


def test_dot_follows_node_style_numbers_and_impurity():
    tree = dtlearn.fit(dtlearn.load("iris"), method="cart", max_depth=1)
    assert get_rendered_labels(tree, "edge") == ["yes", "no"]
    assert "petal length ≤ 2.45?" in format_tree_dot(tree)
    options = DisplayOptions(node_style="dtview", node_numbers=True, node_impurity=True)
    source = format_tree_dot(tree, DiagramLabels(options))
    assert all(text in source for text in ("[1] petal length", " > 2.45", "H = 1.585", "penwidth=5.3"))


def test_dot_escapes_special_characters():
    tree = dtlearn.fit(make_labelled_dataset(SPECIAL_NAMES))
    assert sorted(get_rendered_labels(tree, "edge")) == sorted(SPECIAL_NAMES)
    labels = get_rendered_labels(tree, "node")
    assert all(any(label.startswith(f"{name}\n") for label in labels) for name in SPECIAL_NAMES)


def test_dot_supports_regression_and_deep_trees():
    tree = dtlearn.fit(make_random_dataset(1, regression=True), method="cart", max_depth=3)
    assert len(get_rendered_labels(tree, "node")) == tree.n_nodes
    assert run_dot(format_tree_dot(make_chain_tree(1200)), "canon").count("->") == 2400


def test_forest_escapes_special_characters(tmp_path):
    printed = "".join(
        compile_latex(format_tree_forest(dtlearn.fit(make_labelled_dataset(LATIN_NAMES))), tmp_path).split()
    )
    assert [word for word in LATIN_NAMES if printed.count("".join(word.split())) < 2] == []


def test_forest_collapses_earlier_with_long_labels():
    short, long = (dtlearn.fit(make_labelled_dataset([f"{n:0{size}}" for n in range(100)])) for size in (2, 40))
    assert (compute_forest_depth(short), compute_forest_depth(long)) == (1, 0)


def test_forest_collapses_tree_that_exceeds_tex_limits():
    tree = make_chain_tree(1200)
    source = format_tree_forest(tree)
    assert compute_forest_depth(tree) == 20
    assert "folded at depth 20" in source
    assert "2360 more nodes" in source
    assert source.count("[") == source.count("]")
