"""The confusion matrix, with each class's recall and precision in its margins."""

from typing import NamedTuple

import numpy as np

from dtlearn.engine.evaluation.validation import Evaluation
from dtlearn.view.evaluation.report import format_optional_percent
from dtlearn.view.graphics.scene import Area, Box, Key, Mark, Scene, Text
from dtlearn.view.graphics.style import replace_control_characters
from dtlearn.view.graphics.theme import get_class_shape
from dtlearn.view.selection import RowGroupSelection
from dtlearn.view.text.numbers import format_count, format_fixed, format_weight
from dtlearn.view.view_model import StepViewModel
from dtlearn.view.widgets.parts import MIN_FONT_SIZE

MAX_CELLS = 1200
RECALL_WIDTH = 4.4  # in multiples of the font size


def select_cell_rows(view_model: StepViewModel, result: Evaluation, actual: int, predicted: int) -> RowGroupSelection:
    found, labels = result.find_confusion_rows(actual, predicted), result.target.labels
    # Label noise changes the window's table, but cross-validation tests on the true classes.
    is_same_data = result.data is view_model.data or (
        result.scheme != "test file" and not view_model.problem.options.noise
    )
    title = f"{format_count(len(found))}: actually {labels[actual]}, predicted {labels[predicted]}"
    return RowGroupSelection(tuple(found.tolist()), title, None if is_same_data else result.data)


def find_nonzero_cells(result: Evaluation) -> list[tuple[int, int]]:
    """Return the nonzero cells: off-diagonal ones, largest first, then the diagonal."""
    cells = [(actual, predicted) for actual, predicted in np.argwhere(result.confusion).tolist()]
    return sorted(cells, key=lambda cell: (cell[0] == cell[1], -result.confusion[cell]))


class MatrixGrid(NamedTuple):
    """Row and column −1 hold the labels; index `class_count` holds precision and recall."""

    scene: Scene
    area: Area  # of the cells
    class_count: int
    size: int  # of the text
    label_width: float  # of the left column

    def get_cell(self, row: int, column: int) -> Area:
        width, height = self.area.width / self.class_count, self.area.height / self.class_count
        left, top = self.area.left + column * width, self.area.top + row * height
        right = left + (RECALL_WIDTH * self.size if column == self.class_count else width)
        return Area(self.area.left - self.label_width if column < 0 else left, top, right, top + height)

    def can_fit(self, text: str, cell: Area, bold: bool = False) -> bool:
        return self.scene.style.fit_text(text, cell.width - 0.3 * self.size, self.size, bold)[
            0
        ] == replace_control_characters(text)

    def add_text(
        self, key: Key, text: str, cell: Area, colour: str, bold: bool = False, anchor: str = "center"
    ) -> None:
        if self.size >= MIN_FONT_SIZE:
            self.scene.add_text(("matrix", *key), text, cell.inset(0.15 * self.size), self.size, colour, bold, anchor)

    def add_number(self, key: Key, text: str, cell: Area, bold: bool = False) -> None:
        """Add the number `text` only if it fits `cell` without truncation."""
        if self.can_fit(text, cell, bold):
            self.add_text(key, text, cell, self.scene.style.theme.foreground, bold)


def draw_confusion(scene: Scene, area: Area, view_model: StepViewModel, result: Evaluation) -> None:
    style, em, n = scene.style, scene.style.em, len(result.target.labels)
    caption, area = area.split_top(1.2 * em * (area.height / (n + 3) > 1.1 * em))
    height = min(area.height / (n + 2), 3 * em)
    size = max(int(min(em, 0.85 * height)), 1)
    widest = max(style.measure_text(label, size) for label in result.target.labels)
    label_width = min(max(widest + 3.4 * size, style.measure_text("precision", size) + size), 0.32 * area.width)
    width = min(area.width - label_width - RECALL_WIDTH * size, n * max(widest + 2 * size, 6 * em))
    left, top = area.x - (width + RECALL_WIDTH * size - label_width) / 2, area.top + height
    grid = MatrixGrid(scene, Area(left, top, left + width, top + n * height), n, size, label_width)
    if caption.height:
        grid.add_text(("predicted",), "predicted", caption._replace(left=left, right=left + width), style.theme.muted)
    _draw_cells(grid, view_model, result)
    _draw_margins(grid, result)

    def select_rows_at(x: float, y: float) -> RowGroupSelection | None:
        cell = min(int((y - top) / height), n - 1), min(int(n * (x - left) / width), n - 1)
        return select_cell_rows(view_model, result, *cell) if result.confusion[cell] else None

    scene.hotspots.append((grid.area, select_rows_at))


def _draw_cells(grid: MatrixGrid, view_model: StepViewModel, result: Evaluation) -> None:
    """Draw the cells, shading each error cell in proportion to its count."""
    scene, theme, counts = grid.scene, grid.scene.style.theme, result.confusion
    max_errors = (counts - np.diag(counts.diagonal())).max()
    scene["matrix", "grid"] = Box(grid.area, "", theme.border)
    for index in find_nonzero_cells(result)[::-1][:MAX_CELLS]:
        if index[0] == index[1]:
            colour = theme.fade_colour(theme.grey, 0.4)
        else:
            colour = theme.fade_colour(theme.error, round(0.08 + 0.3 * counts[index] / max_errors, 2))
        scene["matrix", index] = Box(grid.get_cell(*index).inset(0.5, 0.5), colour)
        grid.add_number((index, "count"), format_weight(counts[index]), grid.get_cell(*index), True)
    for row, column in np.argwhere(counts == 0).tolist() if grid.class_count <= 5 else ():
        grid.add_text(((row, column), "count"), "0", grid.get_cell(row, column), theme.muted)
    if group := view_model.selected_rows:
        for first in np.flatnonzero(result.samples.rows == group.rows[0]):
            cell = grid.get_cell(int(result.actual[first]), int(result.predicted[first]))
            scene["matrix", "focus"] = Box(cell.inset(1, 1), "", theme.accent, 3)


def _draw_margins(grid: MatrixGrid, result: Evaluation) -> None:
    scene, theme, n, size = grid.scene, grid.scene.style.theme, grid.class_count, grid.size
    has_decimals = grid.can_fit("99.9%", grid.get_cell(n, 0).inset(0.3 * size))
    for code, (recall, precision) in enumerate(zip(result.recall, result.precision, strict=True)):
        label, row, column = result.target.labels[code], grid.get_cell(code, -1), grid.get_cell(-1, code)
        grid.add_text(("actual", code), label, row.inset(1.3 * size), theme.foreground, anchor="e")
        mark = Mark((row.right - 0.75 * size, row.y), theme.get_class_colour(code), get_class_shape(code), 0.85 * size)
        scene["matrix", "mark", code] = mark
        if grid.can_fit(label[:5], column):
            grid.add_text(("predicted", code), label, column, theme.foreground)
        else:
            scene["matrix", "column", code] = mark._replace(points=(column.x, column.y))
        grid.add_number(("recall", code), format_optional_percent(recall), grid.get_cell(code, n))
        text = (
            format_optional_percent(precision)
            if has_decimals or precision is None
            else _format_integer_percent(precision)
        )
        grid.add_number(("precision", code), text, grid.get_cell(n, code))
    grid.add_text(("recall",), "recall", grid.get_cell(-1, n), theme.muted)
    grid.add_text(("precision",), "precision", grid.get_cell(n, -1), theme.muted, anchor="e")
    if size >= MIN_FONT_SIZE:
        position = grid.area.left - grid.label_width + 0.6 * size, grid.area.y
        scene["matrix", "actual"] = Text(position, theme.muted, "actual", size, False, "center", True)


def _format_integer_percent(fraction: float) -> str:
    """Format `fraction` as an integer percentage, never rounding it to 0% or 100%."""
    if 0.99 < fraction < 1 or 0 < fraction < 0.01:
        return ">99%" if fraction > 0.5 else "<1%"
    return f"{format_fixed(100 * fraction, 0)}%"
