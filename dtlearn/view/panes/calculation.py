"""A step's calculation: its definitions, then the formulas with the numbers substituted, and the result.

The font size never depends on the lines. If they do not fit, derivations are abbreviated and then lines are omitted.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import groupby, product, zip_longest

from dtlearn.view.graphics.scene import BASELINE, Area, Scene, Stroke, Text
from dtlearn.view.graphics.style import Style
from dtlearn.view.graphics.typesetting import Layout, Typesetter, concatenate_layouts
from dtlearn.view.selection import CaseSelection
from dtlearn.view.text.line import Line, list_definitions
from dtlearn.view.view_model import StepViewModel

# In ems
FORMULA_SIZE, PROSE_SIZE, NOTE_SIZE = 1.25, 1, 0.9
MIN_ROW_GAP, MAX_ROW_GAP, COLUMN_GAP = 0.3, 0.9, 2.2
MIN_COLUMN_WIDTH, DEFINITION_WIDTH, LABEL_HEIGHT = 24, 19, 1.5
BAND_HEIGHT = 11.5  # holds the labels and three rows of fractions

MAX_DEFINITION_FRACTION = 0.38  # of the width, for definitions in their own column
MAX_WRAPPED_ROWS = 4  # for one line, such as a plane with dozens of terms
NO_BREAK = "\N{NO-BREAK SPACE}"
BRACKETED_PATTERN = re.compile(r"\[[^]]{,30}]")  # a plane's term, such as [Wind = Weak], stays on one line


type Row = list[Layout]  # formulas or notes side by side, on one baseline


def draw_step_calculation(scene: Scene, view_model: StepViewModel) -> None:
    """Draw the calculation pane. A case's path is too long for it, and is drawn in the evidence pane instead."""
    lines = view_model.step_calculation if isinstance(view_model.selection, CaseSelection) else view_model.calculation
    draw_calculation(
        scene, scene.area.inset(0.9 * scene.style.em, 0.25 * scene.style.em), lines, view_model.calculation_title
    )


def draw_calculation(scene: Scene, area: Area, lines: list[Line], title: str) -> None:
    """Draw `lines` under `title`. Their definitions get a column at the left if `area` is wide, or else come first."""
    em, theme = scene.style.em, scene.style.theme
    typesetter = Typesetter(scene.style, scene.style.get_font_size(FORMULA_SIZE), theme.foreground)
    definitions = list_definitions(lines)
    layouts = [typesetter.typeset(definition) for definition in definitions]
    while layouts and sum(layout.height + MIN_ROW_GAP * em for layout in layouts) > area.height - LABEL_HEIGHT * em:
        del layouts[0], definitions[0]  # the last definition is the result's
    width = max([DEFINITION_WIDTH * em, *(layout.width + em for layout in layouts)])
    if layouts and width <= MAX_DEFINITION_FRACTION * area.width:
        column, area = area.split_left(width)
        rows = [[layout] for layout in layouts]
        _draw_rows(scene, "definition", _draw_label(scene, "definition", column, "Definition"), rows)
        scene["definition", "divider"] = Stroke((area.left, area.top + em / 2, area.left, area.bottom), theme.border)
        area, definitions = area.split_left(1.2 * em)[1], []
    area = _draw_label(scene, "working", area, title)
    notes = [Line.from_formula(definition, "note") for definition in definitions]
    columns = _fit_lines(scene.style, area, notes, lines)
    for index, rows in enumerate(columns):
        _draw_rows(scene, f"working {index}", area.slice_width(index / len(columns), (index + 1) / len(columns)), rows)


def _draw_label(scene: Scene, key: str, area: Area, text: str) -> Area:
    strip, rest = area.split_top(LABEL_HEIGHT * scene.style.em)
    scene.add_text((key, "title"), text, strip, scene.style.get_font_size(NOTE_SIZE), scene.style.theme.muted)
    return rest


def _draw_rows(scene: Scene, key: str, area: Area, rows: list[Row]) -> None:
    """Draw `rows`, with their cells aligned in columns if that fits. An item is its own key, so none is animated."""
    em, y = scene.style.em, area.top
    widths = [max(column) for column in zip_longest(*([cell.width for cell in row[:-1]] for row in rows), fillvalue=0)]
    aligned = [[*(c._replace(width=w) for c, w in zip(row[:-1], widths, strict=False)), row[-1]] for row in rows]
    if all(_measure_width(row, COLUMN_GAP * em) <= area.width for row in aligned):
        rows = aligned
    gap = min((area.height - sum(map(_measure_height, rows))) / max(len(rows), 1), MAX_ROW_GAP * em)
    for row in rows:
        layout = concatenate_layouts(row, COLUMN_GAP * em)
        for item in layout.generate_items(area.left, round(y + gap / 2 + layout.ascent)):
            scene[key, item] = item
        y += layout.height + gap


def _measure_width(row: Row, gap: float) -> float:
    return sum(cell.width + gap for cell in row) - gap


def _measure_height(row: Row) -> float:
    return max(cell.ascent for cell in row) + max(cell.descent for cell in row)


def _fit_lines(style: Style, area: Area, definitions: list[Line], lines: list[Line]) -> list[list[Row]]:
    """Return the rows of each column, for the most complete variant of `lines` that fits `area`.

    Rows are filled from the last if that fits, which puts the result beside the line that it follows from.
    """
    lay_out, em = cache(partial(_lay_out_line, style, area.width)), style.em
    max_column_count = max(int(area.width / (MIN_COLUMN_WIDTH * em)), 1)
    for variant in _generate_variants(style, definitions, lines):
        blocks = [(line, lay_out(line)) for line in variant]
        widest = max((row.width for _, rows in blocks for row in rows), default=0)
        for column_count, from_end in product(range(1, max_column_count + 1), (True, False)):
            width = area.width / column_count - em * (column_count > 1)
            if column_count == 1 or widest <= width:
                rows = _pack_rows(blocks, width, COLUMN_GAP * em, from_end)
                if len(columns := _split_columns(rows, area.height, MIN_ROW_GAP * em)) <= column_count:
                    return columns
    return columns[:1]


def _generate_variants(style: Style, definitions: list[Line], lines: list[Line]) -> Iterator[list[Line]]:
    """Yield ever shorter variants: abbreviate derivations from the first, omit definitions, then omit other lines."""
    lines = list(lines)
    yield definitions + lines
    for index, line in enumerate(lines):
        if line.brief and line.role != "result":
            lines[index] = line.abbreviate()
            yield definitions + lines
    for start in range(1, len(definitions) + 1):
        yield definitions[start:] + lines
    ellipsis = Line("…" + style.format_hint(" enlarge this pane to see the rest"), "note")
    for role in ("note", "work"):
        for index in reversed(range(len(lines))):
            if lines[index].role == role:
                del lines[index]
                yield [*lines, ellipsis]
    yield [line.abbreviate() for line in lines]


def _lay_out_line(style: Style, max_width: float, line: Line) -> list[Layout]:
    """Return the rows of `line`. A formula with a term wider than `max_width` is abbreviated, or set as prose."""
    theme = style.theme
    if formula := line.displayed_formula:
        colour = theme.muted if line.role == "note" else theme.foreground
        rows = Typesetter(style, style.get_font_size(FORMULA_SIZE), colour).wrap(formula, max_width)
    if not formula or (is_too_wide := max(row.width for row in rows) > max_width):
        rows = _lay_out_prose(style, line, max_width)
    if ((formula and is_too_wide) or len(rows) > MAX_WRAPPED_ROWS) and line.abbreviate() != line:
        return _lay_out_line(style, max_width, line.abbreviate())
    return rows


def _lay_out_prose(style: Style, line: Line, max_width: float) -> list[Layout]:
    size, bold = style.get_font_size(NOTE_SIZE if line.role == "note" else PROSE_SIZE), line.role == "result"
    colour = {"work": style.theme.foreground, "result": style.theme.accent, "note": style.theme.muted}[line.role]
    text = BRACKETED_PATTERN.sub(lambda term: term[0].replace(" ", NO_BREAK), line.text)
    rows = [row.replace(NO_BREAK, " ") for row in style.wrap_text(text, max_width, size, bold, indent="     ")]
    texts = [Text((0, -BASELINE * size), colour, row, size, bold) for row in rows]
    return [Layout(style.measure_text(text.text, size, bold), 0.8 * size, 0.2 * size, text) for text in texts]


def _pack_rows(blocks: Sequence[tuple[Line, list[Layout]]], max_width: float, gap: float, from_end: bool) -> list[Row]:
    """Put consecutive one-row formulas side by side while they fit, and likewise notes."""

    def get_group(block: tuple[Line, list[Layout]]) -> str | None:
        line, layouts = block
        return None if len(layouts) > 1 else "note" if line.role == "note" else "formula" if line.formula else None

    rows: list[Row] = []
    direction = -1 if from_end else 1
    for group, members in groupby(blocks, get_group):
        packed: list[Row] = []
        for layout in [layout for _, layouts in members for layout in layouts][::direction]:
            if group and packed and _measure_width([*packed[-1], layout], gap) <= max_width:
                packed[-1].append(layout)
            else:
                packed.append([layout])
        rows += [row[::direction] for row in packed[::direction]]
    return rows


def _split_columns(rows: list[Row], max_height: float, gap: float) -> list[list[Row]]:
    columns: list[list[Row]] = [[]]
    for row in rows:
        if columns[-1] and sum(_measure_height(other) + gap for other in (*columns[-1], row)) > max_height:
            columns.append([])
        columns[-1].append(row)
    return columns
