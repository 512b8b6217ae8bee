"""Tables of rows: the focused rows grouped by branch, or the whole dataset for editing."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dtlearn.model.attribute import Column
from dtlearn.model.dataset import Dataset
from dtlearn.model.split_tests import MISSING
from dtlearn.view.graphics.scene import Area, Box, Scene
from dtlearn.view.graphics.style import Style
from dtlearn.view.selection import RowSelection
from dtlearn.view.text.numbers import format_weight
from dtlearn.view.view_model import StepViewModel
from dtlearn.view.widgets.parts import make_target_mark

FONT_SIZE, ROW_HEIGHT, MAX_ROW_HEIGHT = 0.9, 1.35, 1.8  # ems
NARROW_COLUMN_COUNT, MAX_COLUMNS = 5, 40  # the first usually fits; more than the second never do
MIN_ZOOM, MIN_FONT_SIZE = 0.68, 11  # the font shrinks this far to fit the whole table; the latter in pixels
COLUMN_GAP = 0.6  # ems
TARGET_ROW_COUNT, MAX_ZOOM = 20, 1.7  # if more rows fit, the font grows instead


class _Field(NamedTuple):
    """A column formatted for display."""

    name: str
    texts: list[str]
    colour: str
    column: str | None = None  # of the table
    bold: bool = False
    marks: Sequence[float] | None = None  # the target's cells


def draw_rows(
    scene: Scene, view_model: StepViewModel, first: int | None = None, first_column: int = 0, footer_height: float = 0
) -> None:
    """Draw the focused rows, leaving `footer_height` free at the bottom."""
    style, data = scene.style, view_model.data
    # The zoom depends on the whole dataset, so it is the same at every node.
    area = scene.area._replace(bottom=scene.area.bottom - footer_height)
    fitted_em = _fit_em(style, data, area)
    em, is_wide = fitted_em or style.em, fitted_em is None
    row_height = ROW_HEIGHT * em
    if style.is_interactive:
        row_height = min(max(area.height / (len(data) + 1.3), row_height), MAX_ROW_HEIGHT * em)
    zoomed = replace(scene, area=area, style=replace(style, em=em))
    columns = _order_columns(view_model, first_column, is_wide or len(data.used_columns) > NARROW_COLUMN_COUNT)
    _draw_rows(zoomed, view_model, columns, first, row_height)
    scene.scroll = zoomed.scroll


def _draw_rows(
    scene: Scene, view_model: StepViewModel, columns: list[Column], first: int | None, row_height: float
) -> None:
    theme, data = scene.style.theme, view_model.data
    samples, test = (
        view_model.samples,
        None if view_model.selected_node or view_model.selected_rows else view_model.test,
    )
    branches = test.route_rows(data.x, samples.rows) if test else np.zeros(len(samples), dtype=np.intp)
    order = np.lexsort((samples.rows, branches, branches == MISSING))
    samples, branches = samples[order], branches[order]

    selected = view_model.selection.row if isinstance(view_model.selection, RowSelection) else -1
    focus = int((samples.rows == selected).argmax()) if len(samples) else 0
    header, shown, row_areas = _compute_row_areas(scene, len(samples), first, focus, row_height)
    rows = samples.rows[shown.start : shown.stop].tolist()
    for index, row, strip in zip(shown, rows, row_areas, strict=True):
        if row == selected:
            scene["rows", "pointed"] = Box(strip, theme.highlight, theme.accent)
        if index > shown.start and branches[index] != branches[index - 1]:
            scene["rows", "divider", index] = Box(strip.split_top(2)[0], theme.accent)
        scene.hotspots.append((strip, RowSelection(row)))

    fields = [_Field(data.row_names or "row", [data.get_row_name(row) for row in rows], theme.muted)]
    if any(column.name == data.row_names for column in columns):  # an identifier that is in use
        fields.clear()
    if (samples.weights != 1).any():
        fields.append(
            _Field("weight", list(map(format_weight, samples.weights[shown.start : shown.stop])), theme.muted)
        )
    tested = {data.used_columns[column].name for column in test.columns} if test else set()
    for column in columns[:MAX_COLUMNS]:
        is_tested = column.name in tested
        field = _build_field(data, column, rows, theme.accent if is_tested else theme.foreground)
        fields.append(field._replace(bold=is_tested))
    _draw_fields(scene, view_model, fields, header, dict(zip(rows, row_areas, strict=True)))


def draw_whole_table(
    scene: Scene, view_model: StepViewModel, data: Dataset, cursor: RowSelection, first: int | None, first_column: int
) -> None:
    """Draw `data` with all its columns, and outline the cell at `cursor`."""
    theme = scene.style.theme
    header, shown, row_areas = _compute_row_areas(scene, len(data), first, cursor.row, ROW_HEIGHT * scene.style.em)
    rows = list(shown)
    if cursor.row in shown:
        scene["rows", "pointed"] = Box(row_areas[cursor.row - shown.start], theme.highlight)
    fields = [_Field("", [str(row + 1) for row in rows], theme.muted)]
    for column in order_columns_for_editing(data)[first_column : first_column + MAX_COLUMNS]:
        field = _build_field(data, column, rows, theme.muted if column.name in data.unused else theme.foreground)
        fields.append(field if data.target == view_model.tree.target else field._replace(marks=None))
    _draw_fields(scene, view_model, fields, header, dict(zip(rows, row_areas, strict=True)))
    if area := find_cell_area(scene, cursor):
        scene["rows", "cursor"] = Box(area, "", theme.accent, 2)


def order_columns_for_editing(data: Dataset) -> list[Column]:
    """Return the columns in file order, with the target first in a wide table."""
    return sorted(
        data.columns,
        key=lambda column: len(data.used_columns) > NARROW_COLUMN_COUNT and column.name != data.target_name,
    )


def find_cell_area(scene: Scene, cell: RowSelection) -> Area | None:
    """Return the area of `cell`, or None if it is not visible."""
    return next((area for area, target in scene.hotspots if target == cell), None)


def _compute_row_areas(
    scene: Scene, total: int, first: int | None, focus: int, height: float
) -> tuple[Area, range, list[Area]]:
    """Return the header's area, the range of visible rows, and their areas."""
    em = scene.style.em
    header, body = scene.area.inset(0.9 * em, 0.1 * em).split_top(height)
    shown = scene.add_scroll_bar(body, total, int(body.height / height), first, focus)
    return header, shown, [body.split_top(index * height)[1].split_top(height)[0] for index in range(len(shown))]


def _build_field(data: Dataset, column: Column, rows: list[int], colour: str) -> _Field:
    cells = column.encoded[rows].tolist()
    marks = cells if column.name == data.target_name else None
    return _Field(column.name, list(map(column.attribute.format_value, cells)), colour, column.name, marks=marks)


def _draw_fields(
    scene: Scene,
    view_model: StepViewModel,
    fields: list[_Field],
    header: Area,
    row_areas: dict[int, Area],
) -> None:
    style, theme, em = scene.style, scene.style.theme, scene.style.em
    size, left = style.get_font_size(FONT_SIZE), header.left + 0.3 * em
    widths = [_measure_column(style, field.name, field.texts, field.marks is not None) for field in fields]
    spare = min(max(header.width - 0.3 * em - sum(widths), 0) / len(widths), 3 * em)
    for field, width in zip(fields, widths, strict=True):
        indent, key = 1.1 * em * (field.marks is not None), (field.name, field.column)
        if left + width > header.right + COLUMN_GAP * em:
            scene.add_text(("rows", "more"), "→", header.inset(-0.8 * em), size, theme.muted, anchor="e")
            break
        right = left + width - COLUMN_GAP * em + 1
        scene.add_text(("rows", *key), field.name, header._replace(left=left, right=right), size, field.colour, True)
        for index, (row, strip) in enumerate(row_areas.items()):
            cell = strip._replace(left=left + indent, right=right)
            scene.add_text(("cell", row, *key), field.texts[index], cell, size, field.colour, field.bold)
            if field.marks:
                x = left + 0.4 * em
                scene["cell", row] = make_target_mark(theme, view_model.tree, field.marks[index], x, strip.y, size - 2)
            hit_area = cell._replace(left=left - 0.3 * em, right=min(right + spare + 0.3 * em, header.right))
            scene.hotspots.append((hit_area, RowSelection(row, field.column)))
        left += width + spare
    if not row_areas:
        below = header._replace(left=header.left + 0.3 * em, top=header.bottom, bottom=header.bottom + 2 * em)
        scene.add_text(("rows", "none"), "No rows.", below, size, theme.muted)


def _fit_em(style: Style, data: Dataset, area: Area) -> float | None:
    """Return the largest legible em at which all columns, and a short table's rows, fit `area`; or None."""
    if not style.is_interactive:
        return style.em if _estimate_table_width(style, data) <= area.width else None
    min_size = min(max(style.get_font_size(MIN_ZOOM * FONT_SIZE), MIN_FONT_SIZE), style.get_font_size(FONT_SIZE))
    max_em = area.height / ((min(len(data), TARGET_ROW_COUNT) + 1.3) * ROW_HEIGHT)
    if len(data) > TARGET_ROW_COUNT or FONT_SIZE * max_em < min_size:  # the rows scroll at any size
        max_em = max(max_em, style.get_font_size(FONT_SIZE) / FONT_SIZE + 1e-9)
    if _estimate_table_width(replace(style, em=min_size / FONT_SIZE), data) > area.width:
        return None
    ems = (size / FONT_SIZE for size in range(int(FONT_SIZE * min(max_em, MAX_ZOOM * style.em)), min_size - 1, -1))
    return next((em for em in ems if _estimate_table_width(replace(style, em=em), data) <= area.width), None)


def _measure_column(style: Style, name: str, texts: Iterable[str], has_marks: bool) -> float:
    """Return the width of a column, including the gap after it, in pixels."""
    size, em = style.get_font_size(FONT_SIZE), style.em
    cell_width = max((style.measure_text(text, size, True) for text in texts), default=0) + 1.1 * em * has_marks
    return min(max(style.measure_text(name, size, True), cell_width), 11 * em) + COLUMN_GAP * em


def _estimate_table_width(style: Style, data: Dataset) -> float:
    """Return the approximate width of all columns, in pixels."""
    row_names = [data.get_row_name(len(data) - 1)] if len(data) else []
    width = 1.6 * style.em + _measure_column(style, data.row_names or "row", row_names, False)
    for column in [*data.used_columns[:MAX_COLUMNS], data.get_column(data.target_name)]:
        attribute = column.attribute
        values = attribute.labels[:TARGET_ROW_COUNT] or map(
            attribute.format_value, column.encoded[:TARGET_ROW_COUNT].tolist()
        )
        width += _measure_column(style, column.name, values, column.name == data.target_name)
    return width


def _order_columns(view_model: StepViewModel, first: int, is_wide: bool) -> list[Column]:
    """Return the columns; in a wide table the target and tested ones first, to stay visible."""
    data = view_model.data
    target = data.get_column(data.target_name)
    if not (is_wide or first):
        return [*data.used_columns, target]
    tested = [data.used_columns[column] for column in view_model.test.columns[:2]] if view_model.test else []
    return [target, *tested, *(column for column in data.used_columns[first:] if column not in tested)]
