"""A scatter plot of two attributes with decision regions, or a regression step function."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np

from dtlearn.engine.evaluation.importance import compute_importances
from dtlearn.engine.growing import MAX_STEPPED_ATTRIBUTES
from dtlearn.engine.rules.extraction import build_path_rule
from dtlearn.model.arrays import Floats, Ints
from dtlearn.model.attribute import Attribute
from dtlearn.model.ensemble import Ensemble
from dtlearn.model.node_array import StopReason
from dtlearn.model.split_tests import HyperplaneTest, Test, ThresholdTest
from dtlearn.model.steps.base import Phase
from dtlearn.model.steps.ensembles import EnsembleStep
from dtlearn.model.steps.iti import RevisionStep
from dtlearn.model.tree import Node
from dtlearn.view.ensembles.decision_boundary import (
    describe_fixed_attributes,
    draw_boundary,
    draw_prediction_curves,
    rank_plot_columns,
)
from dtlearn.view.graphics.scene import Area, Box, Mark, Point, Polygon, Scene, Stroke, Text
from dtlearn.view.oblique.plot import PlotFrame, draw_plane
from dtlearn.view.oblique.polygons import is_inside_polygon
from dtlearn.view.oblique.text import abbreviate_sums, get_condition_attributes
from dtlearn.view.panes.plot_regions import Region, generate_regions, is_plottable
from dtlearn.view.selection import Button, CaseSelection, NodeSelection, RowSelection
from dtlearn.view.text.numbers import format_list
from dtlearn.view.view_model import StepViewModel
from dtlearn.view.widgets.parts import (
    Scale,
    compute_jitter,
    draw_legend,
    draw_x_ticks,
    draw_y_ticks,
    get_target_colour,
    make_target_marks,
    sample_evenly,
)

TARGET_COLUMN = -1  # the column index that selects the target
MAX_ROWS = 400
AXIS_BUTTONS = Button("x axis"), Button("y axis")


def choose_plot_axes(
    view_model: StepViewModel, pinned: tuple[int | None, int | None] = (None, None)
) -> tuple[int, int]:
    """Return the x and y columns: `pinned`, or else the last two tested on the node's path."""
    column_count = len(view_model.data.attributes)
    tests = [node.test for node in view_model.node.path_nodes] + [view_model.test]
    if view_model.is_preview:
        del tests[-2]
    preferred = [column for test in reversed(tests) if test for column in test.columns[:2]]
    if isinstance(view_model.step, EnsembleStep | RevisionStep):  # these would make the axes jump at every step
        preferred = rank_plot_columns(view_model.problem)[:3]
    if len(set(preferred)) < 2 and column_count > MAX_STEPPED_ATTRIBUTES and len(view_model.problem.training_samples):
        preferred += rank_plot_columns(view_model.problem)[:3]  # the first two columns may be uninformative
    preferred += (
        np.argsort(-compute_importances(view_model.displayed_tree), kind="stable")[:3].tolist()
        if len(set(preferred)) < 2
        else []
    )
    free = [column for column in dict.fromkeys([*preferred, TARGET_COLUMN]) if column not in pinned]
    x, y = pinned
    if x is None and y is None:
        x, y = sorted(free[:2]) if column_count > 1 else free[:2]
    return free[0] if x is None else x, free[0] if y is None else y


@dataclass(frozen=True)
class _Axis:
    column: int
    attribute: Attribute
    values: Floats
    scale: Scale

    @classmethod
    def from_column(
        cls, view_model: StepViewModel, column: int, start: float, end: float, span: Sequence[float] = ()
    ) -> _Axis:
        data = view_model.data
        attribute, values = (
            (data.target, data.y) if column == TARGET_COLUMN else (data.attributes[column], data.x[column])
        )
        nominal = Scale(-0.5, max(len(attribute.labels), 1) - 0.5, start, end)
        numeric = Scale.from_values(np.append(values, span), start, end, 0.06)
        return cls(column, attribute, values, numeric if attribute.is_numeric else nominal)

    def compute_positions(self, rows: Ints, salt: int, downward: bool, no_jitter: bool) -> Floats:
        """Return the pixel positions of `rows`, jittering repeats but never across a threshold."""
        shift = 0.26 * compute_jitter(rows, salt)
        if self.attribute.is_numeric:
            half_gaps = np.diff(np.unique(self.values[rows]) / 2)  # a whole gap may overflow
            is_crowded = (
                0 < len(half_gaps) <= 20
                and len(rows) > 15 * len(half_gaps)
                and not (self.attribute.is_date or no_jitter)
            )
            shift = half_gaps.min() * (1.6 * (shift - 0.26 * downward)) if is_crowded else 0 * shift
        with np.errstate(over="ignore"):  # the scale clamps an infinite sum
            return self.scale.map_values(self.values[rows] + shift)


def draw_plot(
    scene: Scene,
    view_model: StepViewModel,
    columns: tuple[int, int],
    spans: Sequence[Sequence[float]] = ((), ()),
    has_legend: bool = False,
) -> tuple[Scale, Scale]:
    """Draw the plot of `columns`, covering at least `spans`, and return the x and y scales.

    An export always has a legend. In the window, `has_legend` adds one for when the tree pane's is hidden.
    """
    style, theme, em = scene.style, scene.style.theme, scene.style.em
    area = scene.area.inset(0.6 * em, 0.3 * em)
    if has_legend or not style.is_interactive:
        strip, area = area.split_top(1.6 * em)
        draw_legend(scene, view_model.tree, strip.inset(0.4 * em))
    area, footer = area.split_top(area.height - 1.6 * em)
    is_square = TARGET_COLUMN not in columns and all(view_model.data.attributes[c].is_numeric for c in columns)
    if is_square and style.is_interactive:
        excess = area.width - area.height - 1.6 * em  # the y axis's labels take that much more than the x axis's
        area = area.inset(max(excess, 0) / 2, max(-excess, 0) / 2)
    frame = area._replace(left=area.left + 1.4 * em, bottom=area.bottom - 2.5 * em, right=area.right - 0.4 * em)
    y = _Axis.from_column(view_model, columns[1], frame.bottom, frame.top, spans[1])
    frame = frame._replace(left=draw_y_ticks(scene, ("y", y.column), y.scale, frame.left, y.attribute))
    x = _Axis.from_column(view_model, columns[0], frame.left, frame.right, spans[0])
    draw_x_ticks(scene, ("x", x.column), x.scale, frame.bottom, x.attribute)

    size = style.get_font_size(0.9)
    x_label_area, y_label_area = (
        Area(frame.left, area.bottom - 1.1 * em, frame.right, area.bottom),
        area.split_left(1.2 * em)[0]._replace(bottom=area.bottom - 1.6 * em),
    )
    scene.add_text(
        ("x", "name"),
        x.attribute.name + style.format_hint(" ▾"),
        x_label_area.slice_width(0.1, 0.9),
        size,
        theme.foreground,
        anchor="center",
    )
    name, name_size = style.fit_text(y.attribute.name + style.format_hint(" ▾"), y_label_area.height, size)
    middle = max(frame.y, y_label_area.top + style.measure_text(name, name_size) / 2)
    scene["y", "name"] = Text(
        (y_label_area.x, middle), theme.foreground, name, name_size, anchor="center", rotated=True
    )
    scene.hotspots += zip((x_label_area.slice_width(0.1, 0.9), y_label_area), AXIS_BUTTONS, strict=True)

    if isinstance(view_model.step, EnsembleStep):
        note = _draw_ensemble(scene, view_model, view_model.step.ensemble, x, y)
        _draw_notes(scene, footer, [note])
        return x.scale, y.scale

    tree = view_model.displayed_tree
    focus = Node(tree, view_model.step.node)
    plot_regions = list(generate_regions(focus, (x.column, y.column)))
    has_steps = y.column == TARGET_COLUMN and y.attribute.is_numeric
    plane_frame = PlotFrame(columns, (x.scale, y.scale), (x.attribute.is_numeric, y.attribute.is_numeric))
    if not has_steps:
        _draw_regions(scene, view_model, plot_regions, x, y, plane_frame)
        draw_plane(scene, view_model, plane_frame)
    scene["plot", "axes"] = Stroke((*frame[:2], frame.left, frame.bottom, *frame[2:]), theme.border)
    has_plane = any(isinstance(test, HyperplaneTest) and is_plottable(test, columns) for test in tree.tests)
    drawn_count = _draw_rows(scene, view_model, x, y, no_jitter=has_plane)  # jitter could cross it
    if has_steps:
        _draw_step_function(scene, view_model, plot_regions, x, y)

    tested = [r.node.test.columns for r in plot_regions if r.node.test]
    omitted = [c for group in tested for c in [c for c in group if c not in columns] or group]
    hidden = [tree.attributes[c].name for c in dict.fromkeys(omitted)]
    slices = [
        abbreviate_sums(tree, c.format_text(True))
        for c in build_path_rule(focus).conditions
        if not get_condition_attributes(c) <= {x.attribute, y.attribute}
    ]
    notes = [
        "where " + format_list(slices, 2) if slices else "",
        f"{'dashed' if has_steps else 'unshaded'}: depends on {format_list(hidden, 2)}" if hidden else "",
    ]
    if drawn_count < len(view_model.data) and view_model.step.phase is not Phase.REVISING:
        notes = [notes[0] or notes[1], f"{drawn_count:,} of {len(view_model.data):,} rows shown"]
    _draw_notes(scene, footer, notes)
    return x.scale, y.scale


def _draw_notes(scene: Scene, area: Area, notes: list[str]) -> None:
    """Draw `notes` on one line or, if they do not fit, on two."""
    style, size = scene.style, scene.style.get_font_size(0.8)
    area = area._replace(left=area.left + 3 * style.em * style.is_interactive)  # right of the Edit button
    lines = [note for note in notes if note]
    if style.measure_text(joined := "; ".join(lines), size) <= area.width:
        lines = [joined]
    for index, line in enumerate(lines):
        strip = Area.from_centre(area.x, area.y + (index - (len(lines) - 1) / 2) * size, area.width, 0)
        scene.add_text(("plot", "note", index), line, strip, size, style.theme.muted, anchor="e")


def _is_maximized(scene: Scene) -> bool:
    return scene.style.is_interactive and scene.area.height > 34 * scene.style.em


def _draw_ensemble(scene: Scene, view_model: StepViewModel, ensemble: Ensemble, x: _Axis, y: _Axis) -> str:
    """Draw the ensemble's predictions and the rows, and return a footnote."""
    if ensemble.trees and y.column != TARGET_COLUMN:
        draw_boundary(scene, view_model.data, ensemble, (x.column, y.column), x.scale, y.scale)
    drawn_count = _draw_rows(scene, view_model, x, y, no_jitter=False)
    if ensemble.trees and y.column == TARGET_COLUMN and y.attribute.is_numeric:
        draw_prediction_curves(scene, view_model.data, ensemble, x.column, x.scale, y.scale, show_members=False)
    sample_note = f"{drawn_count:,} of {len(view_model.data):,} rows shown" * (drawn_count < len(view_model.data))
    return describe_fixed_attributes(view_model.data, (x.column, y.column)) or sample_note


def _draw_regions(
    scene: Scene, view_model: StepViewModel, plot_regions: list[Region], x: _Axis, y: _Axis, frame: PlotFrame
) -> None:
    theme = scene.style.theme
    borders: dict[tuple[int, int], tuple[float, ...]] = {}
    polygons: list[tuple[list[Point], NodeSelection]] = []
    scene.hotspots.append(
        (Area(x.scale.start, y.scale.end, x.scale.end, y.scale.start), partial(_find_node_at, polygons))
    )
    for region in plot_regions:
        node, spans, is_resolved, sides = region
        is_new = view_model.is_preview and node.parent is not None and node.parent.index == view_model.step.node
        is_highlighted = node.index in view_model.highlighted_nodes or (
            view_model.selected_node and view_model.selected_node in node.path_nodes
        )
        is_decided = is_resolved and node.stop != StopReason.NONE
        colour = get_target_colour(theme, node.tree, node.prediction) if is_decided else theme.accent
        opacity = (0.16 if is_decided else 0) + 0.14 * bool(is_highlighted)
        if sides:
            # A previewed plane's line is the border, because polygons cannot be animated with it.
            fill, line = theme.fade_colour(colour, opacity), "" if is_new else theme.grey
            for piece, vertices in enumerate(frame.generate_polygons(region)):
                points = frame.to_pixels(vertices)
                if opacity or line:
                    scene["region", node.index, piece, "slanting"] = Polygon(points, fill if opacity else "", line)
                polygons.append((list(zip(points[::2], points[1::2], strict=True)), NodeSelection(node.index)))
                if is_new and node.branch == 0 and view_model.test and not isinstance(view_model.test, HyperplaneTest):
                    borders[0, piece] = _find_polygon_border(view_model.test, vertices, frame)
            continue
        for piece, ((left, right), (bottom, top)) in enumerate(product(*spans)):
            area = Area(x.scale(left), y.scale(top), x.scale(right), y.scale(bottom))
            scene["region", node.index, piece] = Box(area, theme.fade_colour(colour, opacity), theme.grey)
            scene.hotspots.append((area, NodeSelection(node.index)))
            if (
                is_new
                and view_model.test
                and is_plottable(view_model.test, frame.columns)
                and not isinstance(view_model.test, HyperplaneTest)
            ):
                borders[node.branch, piece] = _find_box_border(view_model.test, node.branch, area, x, y) or ()
    for key, points in borders.items():
        if points:
            scene["cut", *key] = Stroke(points, theme.accent, 2, dashed=True)


def _find_node_at(polygons: list[tuple[list[Point], NodeSelection]], x: float, y: float) -> NodeSelection | None:
    return next((node for vertices, node in polygons if is_inside_polygon(vertices, x, y)), None)


def _find_polygon_border(test: Test, vertices: list[Point], frame: PlotFrame) -> tuple[float, ...]:
    """Return the polygon's edge that lies on the threshold of `test`, in pixels; or ()."""
    if not isinstance(test, ThresholdTest) or test.column not in frame.columns:
        return ()
    ends = [vertex for vertex in vertices if vertex[frame.columns.index(test.column)] == test.threshold]
    return frame.to_pixels([min(ends), max(ends)]) if ends else ()


def _find_box_border(test: Test, branch: int, area: Area, x: _Axis, y: _Axis) -> tuple[float, ...] | None:
    """Return the edge of `area` at which `test` separates `branch` from the next, if any."""
    if branch > 0 and test.attribute.is_numeric:
        return None
    if test.column == x.column:
        return (area.right, area.top, area.right, area.bottom) if area.right < x.scale.end - 0.5 else None
    return (area.left, area.top, area.right, area.top) if area.top > y.scale.end + 0.5 else None


def _draw_step_function(
    scene: Scene, view_model: StepViewModel, plot_regions: list[Region], x: _Axis, y: _Axis
) -> None:
    theme, previous = scene.style.theme, None
    pieces = sorted((span, region.node.index, region) for region in plot_regions for span in region.spans[0])
    for (low, high), index, (node, _, is_resolved, _) in pieces:
        left, right, height = x.scale(low), x.scale(high), y.scale(node.prediction)
        is_new = view_model.is_preview and node.parent is not None and node.parent.index == view_model.step.node
        colour = theme.accent if is_new or index in view_model.highlighted_nodes else theme.foreground
        if previous is not None:
            scene["riser", low] = Stroke((left, previous, left, height), theme.grey)
        scene["level", index, low] = Stroke((left, height, right, height), colour, 3, is_new or not is_resolved)
        scene.hotspots.insert(0, (Area(left, y.scale.end, right, y.scale.start), NodeSelection(index)))
        previous = height


def _draw_rows(scene: Scene, view_model: StepViewModel, x: _Axis, y: _Axis, no_jitter: bool) -> int:
    """Draw the rows, fading those outside the focus, and return how many are drawn."""
    theme, em, selection = scene.style.theme, scene.style.em, view_model.selection
    is_known = ~np.isnan(x.values) & ~np.isnan(y.values)
    if view_model.step.phase is Phase.REVISING:  # only the rows inserted so far
        is_known &= np.isin(np.arange(len(is_known)), view_model.seen_samples.rows)
    known, focused = np.flatnonzero(is_known), view_model.samples.rows[is_known[view_model.samples.rows]]
    is_drawn = np.zeros(len(is_known), dtype=bool)
    is_drawn[known[sample_evenly(len(known), MAX_ROWS)]] = True
    is_drawn[focused] |= len(focused) < MAX_ROWS // 4  # a small node shows every row
    if view_model.row is not None:
        is_drawn[view_model.row] = is_known[view_model.row]
    rows = np.flatnonzero(is_drawn)
    size = round(em * (0.85 if len(rows) <= (160 if _is_maximized(scene) else 40) else 0.6))
    on_values = view_model.problem.config.thresholds == "value"
    centres = np.column_stack(
        [x.compute_positions(rows, 0, on_values, no_jitter), y.compute_positions(rows, 1, on_values, no_jitter)]
    )
    boxes = np.hstack([centres - (size + 5) / 2, centres + (size + 5) / 2])
    for is_focused in (False, True):
        mask = view_model.highlighted_rows[rows] == is_focused
        indices, points = rows[mask].tolist(), zip(*centres[mask].T.tolist(), strict=True)
        marks = make_target_marks(
            theme, view_model.tree, view_model.data.y[rows[mask]], points, size, faded=not is_focused
        )
        scene.items.update(zip([("row", row, is_focused) for row in indices], marks, strict=True))
        scene.hotspots += zip(map(Area._make, boxes[mask].tolist()), map(RowSelection, indices), strict=True)
    for bounds in boxes[rows == view_model.row].tolist():
        scene["row", "ring", view_model.row] = Box(Area(*bounds).inset(-1, -1), "", theme.accent, 2, 0.3 * em)
    if isinstance(selection, CaseSelection) and TARGET_COLUMN not in (x.column, y.column):
        values = selection.values[x.column], selection.values[y.column]
        if not np.isnan(values).any():
            scene["row", "case"] = Mark((x.scale(values[0]), y.scale(values[1])), theme.accent, "star", round(1.5 * em))
    return len(rows)
