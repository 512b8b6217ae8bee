"""The DTView node: the branch that leads to it, its fraction of the rows, its classes, and its test or prediction."""

from functools import lru_cache

from dtlearn.model.split_tests import HyperplaneTest
from dtlearn.model.tree import Node, Tree
from dtlearn.view.graphics.scene import Area, Box, Scene
from dtlearn.view.nodes.base import NodeRole, NodeSize, NodeStyle, PlacedNode
from dtlearn.view.nodes.labels import (
    COUNT_DECIMALS,
    format_impurity,
    format_node_number,
    format_row_count,
    is_undecided,
)
from dtlearn.view.oblique.text import MAX_SUM_LENGTH, format_sum_symbol, is_oblique
from dtlearn.view.text.tree_text import format_prediction
from dtlearn.view.widgets.parts import MIN_FONT_SIZE, draw_target_bar

# In multiples of the font size
MIN_WIDTH, MAX_WIDTH, MAX_EXPORT_WIDTH = 7.0, 13.0, 26.0
HEIGHT, IMPURITY_HEIGHT = 5.2, 1.2


class DtviewStyle(NodeStyle):
    level_gap = 1.9
    reduced_heights = 4.2, 3.2
    edge_shape, has_edge_labels = "direct", False
    key_text = "Grey bar: the proportion of all rows (dark) and of the parent's rows (light)."

    def measure_node(self, node: Node) -> NodeSize:
        names, size = _list_longest_names(node.tree), self.style.get_font_size()
        widest = max(self.style.measure_text(name, size, True) for name in names)
        width = MAX_WIDTH if is_oblique(node.tree) else min(max(widest / size + 1, MIN_WIDTH), MAX_WIDTH)
        if not self.style.is_interactive:  # an export has no hover text to give an elided label in full
            test = node.test
            is_short_plane = isinstance(test, HyperplaneTest) and len(test.attribute.name) <= MAX_SUM_LENGTH
            title = test.equation if isinstance(test, HyperplaneTest) and is_short_plane else _format_title(node)
            text_width = max(self.style.measure_text(text, size, True) for text in (title, self._format_branch(node)))
            width = max(width, min(0.9 * text_width / size + 1, MAX_EXPORT_WIDTH))
        return NodeSize(width, HEIGHT + IMPURITY_HEIGHT * self.display_options.node_impurity, width)

    def draw_content(self, scene: Scene, placed: PlacedNode) -> None:
        theme, key, (node, area, size, role, is_collapsed) = self.style.theme, placed.key, placed
        inner = area.inset(min(0.55 * (size or 6), 0.08 * area.width), 0.04 * area.height)
        if size:
            line_height = min(1.5 * size, 0.4 * inner.height)
            top, inner = inner.split_top(line_height)
            inner, bottom = inner.split_top(inner.height - line_height)
            top, bottom = top.inset(-0.3 * size), bottom.inset(-0.3 * size)
            scene.add_text((key, "outcome"), self._format_branch(node), top, size, theme.muted, anchor="center")
            title, colour = _format_title(node) + " ?" * (role == NodeRole.TESTING), placed.get_text_colour(theme)
            if is_collapsed:
                title = node.test.question if node.test and not node.index else format_prediction(node)
                colour = theme.muted
            elif is_undecided(node) and role != NodeRole.PREVIEW:
                title = "?"
            elif isinstance(plane := node.test, HyperplaneTest):
                is_whole = self.style.fit_text(plane.equation, bottom.width, size, True)[0] == plane.equation
                title = plane.equation if is_whole else _format_title(node)
            scene.add_text((key, "title"), title, bottom, size, colour, role != NodeRole.PRUNED, "center")
            if self.display_options.node_impurity and not self.hides_scores and inner.height > 2 * size:
                inner, strip = inner.split_top(inner.height - IMPURITY_HEIGHT * size)
                text = format_impurity(node, self.measure)
                scene.add_text((key, "impurity"), text, strip, round(0.88 * size), theme.muted, anchor="center")
        else:
            inner = inner.inset(0, 0.2 * inner.height)
        if role != NodeRole.PRUNED:
            _draw_bars(scene, node, inner, size)

    def _format_branch(self, node: Node) -> str:
        label = node.condition.format_label(brief=True) if node.condition else node.tree.target.name
        has_number = self.display_options.node_numbers or is_oblique(node.tree)
        return f"{format_node_number(node)} {label}" if has_number else label


@lru_cache(4)
def _list_longest_names(tree: Tree) -> list[str]:
    """Return the longest texts that any node could show, so that the node width is stable as the tree grows."""
    names = [f"{attribute.name} ?" for attribute in tree.attributes] + [*tree.target.labels, tree.target.name]
    names += [label for attribute in tree.attributes for label in attribute.labels[:20]]
    names += [test.get_condition(branch).format_label() for test in tree.tests[:20] for branch in (0, 1)]
    return sorted(names, key=len)[-5:]


def _format_title(node: Node) -> str:
    if isinstance(test := node.test, HyperplaneTest):
        return f"{format_sum_symbol(node)} = {test.attribute.format_value(test.threshold)}"
    return test.attribute.name if test else format_prediction(node)


def _draw_bars(scene: Scene, node: Node, area: Area, size: int) -> None:
    """Draw the node's fraction of all rows (dark) and of its parent's (light), and classes."""
    theme, tree, key = scene.style.theme, node.tree, node.index
    weight_bar, rest = area.split_top(max(2, round(0.16 * area.height)))
    scene[key, "weight track"] = Box(weight_bar, theme.fade_colour(theme.border, 0.6))
    scene[key, "of parent"] = Box(weight_bar.slice_width(0, tree.branch_fractions[key]), theme.grey)
    scene[key, "of all"] = Box(weight_bar.slice_width(0, node.weight / tree.weights[0]), theme.muted)
    bar = rest.split_top(0.1 * area.height)[1]
    small_size = max(int(min(0.9 * size, 1.2 * bar.height)), MIN_FONT_SIZE)
    codes = _select_outside_counts(scene, node, bar, small_size) if size >= MIN_FONT_SIZE else []
    texts = [format_row_count(count) for count in node.statistics[codes].tolist()]
    widths = [scene.style.measure_text(text, small_size, True) + 3 for text in texts]
    if texts and sum(widths) <= 0.8 * bar.width:
        left, right = widths
        middle = bar._replace(left=bar.left + left, right=bar.right - right)
        sides = bar._replace(right=middle.left - 2), bar._replace(left=middle.right + 2)
        for code, text, side, anchor in zip(codes, texts, sides, "ew", strict=True):
            scene.add_text((key, "beside", code), text, side, small_size, theme.foreground, True, anchor)
        bar, size = middle, 0
    draw_target_bar(
        scene, (key,), tree, node.statistics, bar, int(min(size, 0.9 * bar.height)), decimals=COUNT_DECIMALS
    )


def _select_outside_counts(scene: Scene, node: Node, bar: Area, size: int) -> list[int]:
    """Return the two classes whose counts go beside the bar, as one would not fit inside."""
    tree, counts = node.tree, node.statistics.tolist()
    if is_oblique(tree) and len(tree.target.labels) == 2:
        return [0, 1]
    present = [code for code, weight in enumerate(counts) if weight > 0]
    if tree.target.is_numeric or len(present) != 2 or bar.height < 0.6 * size:
        return []
    min_weight = min(counts[code] for code in present)
    fits = scene.style.measure_text(format_row_count(min_weight), size, True) <= bar.width * min_weight / sum(counts)
    return [] if fits else present
