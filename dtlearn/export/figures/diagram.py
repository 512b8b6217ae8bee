"""Formats a tree as Graphviz DOT or LaTeX forest source, which users can edit."""

import math
import textwrap
from dataclasses import dataclass, field
from itertools import batched

from dtlearn.engine.measures import Measure
from dtlearn.export.escaping import quote_dot
from dtlearn.export.latex import build_latex_document, escape_latex
from dtlearn.model.tree import Node, Tree
from dtlearn.view.display_options import DisplayOptions
from dtlearn.view.graphics.theme import LIGHT, assign_class_colours
from dtlearn.view.nodes.labels import format_impurity, format_node_number, format_outcome, format_title, list_entries
from dtlearn.view.oblique.text import is_oblique
from dtlearn.view.text.numbers import format_count
from dtlearn.view.text.tree_text import format_prediction
from dtlearn.view.widgets.parts import get_target_colour

MAX_LINE_LENGTH = 40
MIN_EDGE_WIDTH, ROOT_EDGE_WIDTH = 0.4, 8  # points

# TeX cannot measure more than 5.7 m, so a larger tree is folded to fit.
MAX_FOREST_CHARACTERS = 2000  # in all nodes, were they side by side
MAX_FOREST_DEPTH = 20  # forest slows down steeply with depth


@dataclass(frozen=True)
class DiagramLabels:
    """The text of nodes and edges. The dtview style has an attribute in each node, and conditions on the edges."""

    display_options: DisplayOptions = field(default_factory=DisplayOptions)
    measure: Measure | None = None

    def format_node(self, node: Node) -> str:
        options, labels = self.display_options, node.tree.target.labels
        title = format_title(node, max_sum_length=math.inf).text if node.test else format_prediction(node)
        if node.test and options.node_style == "dtview":
            title = node.test.attribute.name
        if options.node_numbers or is_oblique(node.tree):
            title = f"{format_node_number(node)} {title}"
        *counts, total = (text if code is None else f"{labels[code]}: {text}" for text, code in list_entries(node))
        lines = [
            title,
            *map(", ".join, batched(counts, 2, strict=False)),
            total,
            format_impurity(node, self.measure) if options.node_impurity else "",
        ]
        return _wrap_text("\n".join(filter(None, lines)))

    def format_edge(self, node: Node) -> str:
        if not (node.parent and (test := node.parent.test)):
            return ""
        if self.display_options.node_style == "dtview":
            return _wrap_text(test.get_condition(node.branch).format_label(brief=True))
        return _wrap_text(format_outcome(test, node.branch))


DEFAULT_LABELS = DiagramLabels()


def format_tree_dot(tree: Tree, labels: DiagramLabels = DEFAULT_LABELS) -> str:
    lines = [
        "digraph tree {",
        "  ordering=out",
        f'  node [shape=box, style=filled, fillcolor=white, color="{LIGHT.muted}", fontname=Helvetica]',
        f'  edge [color="{LIGHT.muted}", fontname=Helvetica, fontsize=12, arrowhead=none]',
    ]
    for node, _ in tree.root.iterate_preorder():
        attributes = ""
        if node.is_leaf:
            colour = _get_colour(node)
            attributes = f', style="filled,rounded", color="{colour}", fillcolor="{LIGHT.fade_colour(colour)}"'
        lines.append(f"  n{node.index} [label={quote_dot(labels.format_node(node))}{attributes}]")
        if node.parent:
            band = f'color="{LIGHT.fade_colour(_get_colour(node), 0.65)}", penwidth={_compute_edge_width(node)}'
            label = quote_dot(f" {labels.format_edge(node)}")
            lines.append(f"  n{node.parent.index} -> n{node.index} [label={label}, {band}]")
    return "\n".join([*lines, "}"])


def format_tree_forest(tree: Tree, labels: DiagramLabels = DEFAULT_LABELS) -> str:
    """Return a complete LaTeX document. Below `compute_forest_depth`, nodes are folded with a note."""
    max_depth = compute_forest_depth(tree, labels)
    shown = [(node, depth) for node, depth in tree.root.iterate_preorder() if depth <= max_depth]
    colours = sorted({_get_colour(node) for node, _ in shown})
    body = [f"% The tree is too large for TeX, and is folded at depth {max_depth}."] if max_depth < tree.depth else []
    body += [rf"\definecolor{{colour{n}}}{{HTML}}{{{colour[1:]}}}" for n, colour in enumerate(colours)]
    body += [r"\begin{forest}", _FOREST_STYLES]
    next_depths = [depth for _, depth in shown[1:]] + [0]
    for (node, depth), next_depth in zip(shown, next_depths, strict=True):
        text, styles = labels.format_node(node), []
        if node.is_leaf:
            styles.append(f"leaf=colour{colours.index(_get_colour(node))}")
        elif depth == max_depth:
            text += f"\n{format_count(sum(1 for _ in node.iterate_preorder()) - 1, 'more node')}"
            styles.append("dashed")
        if depth:
            band = f"colour{colours.index(_get_colour(node))}!65, line width={_compute_edge_width(node)}pt"
            styles.append(f"branch={{{_escape_forest(labels.format_edge(node))}}}{{{band}}}")
        entry = ", ".join([f"{{{_escape_forest(text)}}}", *styles])
        body.append("  " * (depth + 1) + "[" + entry + "]" * (depth - next_depth + 1))
    preamble = [r"\documentclass[border=4pt]{standalone}", r"\usepackage{forest}"]
    return build_latex_document(preamble, [*body, r"\end{forest}"])


def compute_forest_depth(tree: Tree, labels: DiagramLabels = DEFAULT_LABELS) -> int:
    """Return the greatest depth of `tree` that fits within TeX's limits."""
    levels, width = tree.levels[: MAX_FOREST_DEPTH + 1], 0
    for depth, level in enumerate(levels):
        for index in level.tolist():
            node = Node(tree, index)
            lines = f"{labels.format_node(node)}\n{labels.format_edge(node)}".split("\n")
            width += 4 + max(len(line.encode()) for line in lines)  # wide letters take more bytes
            if width > MAX_FOREST_CHARACTERS:
                return depth - 1
    return len(levels) - 1


# A branch's label is a node of its own, so that forest makes room for it.
_FOREST_STYLES = r"""  for tree={draw, align=center, l sep=5mm, s sep=4mm,
    parent anchor=south, child anchor=north},
  leaf/.style={rounded corners, draw=#1, fill=#1!25},
  branch/.style 2 args={edge={#2}, before typesetting nodes={
    replace by={[{#1}, edge={#2}, align=center, font=\small, inner sep=2pt, l sep=3mm,
      parent anchor=south, child anchor=north, append]}}},"""


def _wrap_text(text: str) -> str:
    return "\n".join(textwrap.fill(line, MAX_LINE_LENGTH, expand_tabs=False) for line in text.splitlines())


def _escape_forest(text: str) -> str:
    return escape_latex(text, line_break=r"\\")


def _get_colour(node: Node) -> str:
    return get_target_colour(assign_class_colours(LIGHT, node.tree.target.labels), node.tree, node.prediction)


def _compute_edge_width(node: Node) -> float:
    return round(max(ROOT_EDGE_WIDTH * node.weight / (node.tree.root.weight or 1), MIN_EDGE_WIDTH), 1)
