"""The default node: its test or prediction, a class bar, every class count and the row count."""

import math
from collections.abc import Hashable, Sequence
from functools import lru_cache
from itertools import batched

from dtlearn.model.tree import Node, Tree
from dtlearn.view.graphics.scene import Area, Key, Scene, Text
from dtlearn.view.nodes.base import NodeRole, NodeSize, NodeStyle, PlacedNode
from dtlearn.view.nodes.labels import (
    Entry,
    Title,
    format_impurity,
    format_node_number,
    format_title,
    is_undecided,
    list_entries,
)
from dtlearn.view.oblique.text import is_oblique
from dtlearn.view.text.tree_text import format_prediction, format_target
from dtlearn.view.widgets.parts import MIN_FONT_SIZE, draw_target_bar, make_target_mark

# In multiples of the font size
PADDING_X, PADDING_Y = 0.55, 0.22
TITLE_HEIGHT, BAR_HEIGHT, ROW_HEIGHT = 1.5, 0.85, 1.25
MARK_WIDTH, ENTRY_GAP = 0.9, 0.55
MIN_WIDTH, MAX_WIDTH, MAX_EXPORT_WIDTH = 5.2, 19, 34
ENTRY_SCALE, SCALE_LABEL_SCALE = 0.88, 0.75

ENTRIES_PER_ROW = 4
MAX_SCREEN_SUM_LENGTH, MAX_EXPORT_SUM_LENGTH = 24, 36  # characters of a hyperplane's weighted sum

type Rows = list[Sequence[Entry]]


class TextbookStyle(NodeStyle):
    level_gap = 3.1
    reduced_heights = 2.4, 1.6  # without the counts; without the bar too
    edge_shape, has_edge_labels = "curved", True

    def measure_node(self, node: Node) -> NodeSize:
        size, (title, rows) = self.style.get_font_size(), self.get_text(node)
        titles = [title.text, self._format_preview_title(node)] if is_undecided(node) else [title.text]
        title_width = max(self.style.measure_text(text, size, True) for text in titles)
        title_width += self.style.measure_text(self._format_number(node), size)
        width = max(title_width, *(self._measure_row(row, size) for row in rows)) / size + 2 * PADDING_X + 0.3
        max_width = MAX_WIDTH if self.style.is_interactive else MAX_EXPORT_WIDTH
        height = 2 * PADDING_Y + TITLE_HEIGHT + BAR_HEIGHT + ROW_HEIGHT * len(rows)
        return NodeSize(
            min(max(width, MIN_WIDTH), max_width), height, min(title_width / size + 2 * PADDING_X, max_width)
        )

    def get_text(self, node: Node) -> tuple[Title, Rows]:
        """Return the title of `node` and the rows of numbers under its bar."""
        shows_impurity = self.display_options.node_impurity and not self.hides_scores
        cache = _get_text_cache(node.tree, self.style.is_interactive, shows_impurity, self.measure)
        if node.index not in cache:
            rows: Rows = list(batched(list_entries(node), ENTRIES_PER_ROW, strict=False))
            if shows_impurity:
                rows.append([Entry(format_impurity(node, self.measure))])
            max_sum_length = MAX_SCREEN_SUM_LENGTH if self.style.is_interactive else MAX_EXPORT_SUM_LENGTH
            cache[node.index] = format_title(node, max_sum_length), rows
        return cache[node.index]

    def draw_content(self, scene: Scene, placed: PlacedNode) -> None:
        node, area, size = placed.node, placed.area, placed.font_size
        if not size:
            if placed.role != NodeRole.PRUNED:
                bar = area.inset(0.12 * area.width, 0.3 * area.height)
                draw_target_bar(scene, (placed.key,), node.tree, node.statistics, bar, 0)
            return
        inner, rows = area.inset(PADDING_X * size, PADDING_Y * size), self.get_text(node)[1]
        if inner.height < (TITLE_HEIGHT + 0.3) * size:
            self._draw_title(scene, placed, inner)
            return
        title_area, rest = inner.split_top(min(TITLE_HEIGHT * size, 0.7 * inner.height))
        self._draw_title(scene, placed, title_area)
        if rest.height < 0.8 * (BAR_HEIGHT + ROW_HEIGHT * len(rows)) * size:
            rows = []
        row_height = min(ROW_HEIGHT * size, rest.height / (len(rows) + BAR_HEIGHT / ROW_HEIGHT))
        chart_area, rest = rest.split_top(rest.height - row_height * len(rows))
        self.draw_chart(scene, placed, chart_area)
        for row_index, row in enumerate(rows):
            row_area, rest = rest.split_top(row_height)
            self._draw_row(scene, placed, row_index, row, row_area)

    def draw_chart(self, scene: Scene, placed: PlacedNode, area: Area) -> None:
        """Draw the class bar or, for a numeric target, the mean and SD between the ends of its range."""
        tree, size = placed.node.tree, placed.font_size
        bar = Area.from_centre(area.x, area.y, area.width, min(0.8 * area.height, 1.5 * size))
        label_size = max(round(SCALE_LABEL_SCALE * size), MIN_FONT_SIZE)
        if tree.target.is_numeric and area.height >= 0.9 * label_size:
            low, high = _format_range(tree)
            left, right = (self.style.measure_text(text, label_size) + 0.25 * size for text in (low, high))
            if left + right < 0.65 * area.width:
                colour = self.style.theme.muted
                scene[placed.key, "low"] = Text((bar.left, bar.y), colour, low, label_size)
                scene[placed.key, "high"] = Text((bar.right, bar.y), colour, high, label_size, anchor="e")
                bar = bar._replace(left=bar.left + left, right=bar.right - right)
        opacity = 0.3 if placed.role == NodeRole.PRUNED else 1
        draw_target_bar(scene, (placed.key,), tree, placed.node.statistics, bar, 0, opacity)

    def _draw_title(self, scene: Scene, placed: PlacedNode, area: Area) -> None:
        style, size, is_bold = self.style, placed.font_size, placed.role != NodeRole.PRUNED
        if number := self._format_number(placed.node):
            scene[placed.key, "number"] = Text((area.left, area.y), style.theme.muted, number.strip(), size)
            area = area._replace(left=area.left + style.measure_text(number, size))
        title, max_width = self.get_text(placed.node)[0], area.width + 0.6 * PADDING_X * size
        if placed.role == NodeRole.PREVIEW and placed.node.is_leaf:
            title = Title(self._format_preview_title(placed.node))
        text, size = style.fit_text(title.text, max_width, size, is_bold)
        if text != title.text and (name_width := max_width - style.measure_text(title.suffix, size, is_bold)) > size:
            text = style.elide_text(title.name, name_width, size, is_bold) + title.suffix
        colour = placed.get_text_colour(style.theme)
        scene[placed.key, "title"] = Text((area.x, area.y), colour, text, size, is_bold, "center")

    def _draw_row(self, scene: Scene, placed: PlacedNode, row_index: int, row: Sequence[Entry], area: Area) -> None:
        """Draw `row` from the left, except its row count. A number is never elided: the row shrinks or is omitted."""
        theme, size, x = self.style.theme, placed.font_size, area.left
        while self._measure_row(row, size) > area.width + ENTRY_GAP * size / 2:
            if (size := size - 1) < MIN_FONT_SIZE:
                return
        text_size = _get_entry_size(size)
        for index, entry in enumerate(row):
            key: Key = placed.key, "entry", row_index, index
            colour = theme.muted if placed.role == NodeRole.PRUNED else theme.foreground
            if entry.class_code is not None:
                key = placed.key, "class count", entry.class_code
                mark_position = x + 0.33 * size, area.y
                scene[*key, "mark"] = make_target_mark(
                    theme, placed.node.tree, entry.class_code, *mark_position, round(0.72 * size)
                )
                x += MARK_WIDTH * size
            if entry.text.startswith("n = "):
                scene[placed.key, "row count"] = Text(
                    (area.right, area.y), theme.muted, entry.text, text_size, False, "e"
                )
            else:
                scene[key] = Text((x, area.y), colour, entry.text, text_size)
                x += self.style.measure_text(entry.text, text_size) + ENTRY_GAP * size

    def _measure_row(self, row: Sequence[Entry], size: int) -> float:
        text_width = math.fsum(self.style.measure_text(entry.text, _get_entry_size(size)) for entry in row)
        mark_count = sum(entry.class_code is not None for entry in row)
        return text_width + size * (MARK_WIDTH * mark_count + ENTRY_GAP * (len(row) - 1))

    def _format_number(self, node: Node) -> str:
        """Return the node number and a space, or "". An oblique tree needs them, as its planes are cited by number."""
        return f"{format_node_number(node)} " if self.display_options.node_numbers or is_oblique(node.tree) else ""

    def _format_preview_title(self, node: Node) -> str:
        measure = self.measure
        if measure and measure.impurity and node.weight and not (self.hides_scores or is_oblique(node.tree)):
            return format_impurity(node, measure)
        return format_prediction(node)


def _get_entry_size(font_size: int) -> int:
    return max(round(ENTRY_SCALE * font_size), MIN_FONT_SIZE)


@lru_cache(4)
def _format_range(tree: Tree) -> list[str]:
    return [format_target(tree, value) for value in tree.target_range]


@lru_cache(8)
def _get_text_cache(tree: Tree, *settings: Hashable) -> dict[int, tuple[Title, Rows]]:
    return {}
