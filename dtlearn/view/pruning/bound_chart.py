"""The derivation of a confidence bound, with each leaf's observed error rate and upper bound."""

from dtlearn.engine.problem import Problem
from dtlearn.engine.pruning.error_based import ConfidenceBoundCurve, build_bound_curve, uses_training_error
from dtlearn.model.tree import Node
from dtlearn.view.graphics.scene import Area, Box, Mark, Scene, Stroke
from dtlearn.view.text.numbers import choose_precision, format_fixed, format_leaf_count, format_percent, format_weight
from dtlearn.view.widgets.parts import Scale, draw_x_ticks

ROW_HEIGHT = 1.3  # ems
CURVE_HEIGHT = 4.6  # ems


def draw_bound(scene: Scene, area: Area, problem: Problem, root: Node, bound_count: int | None = None) -> None:
    """Draw the curve of the leaf that could replace `root`, then a row for it and for each leaf of `root`.

    Only the first `bound_count` rows show their bound, or all if it is None.
    """
    style, theme, em = scene.style, scene.style.theme, scene.style.em
    rate = "error rate" if problem.class_count else "mean squared error"
    area = scene.add_heading("picture", area, f"{rate.capitalize()} of each leaf", "● training   | bound U")
    area = area._replace(bottom=area.bottom - 1.5 * em)
    has_curve = (
        area.height >= (CURVE_HEIGHT + 2 * ROW_HEIGHT) * em and root.weight > 0 and not uses_training_error(problem)
    )
    max_rows = max(int((area.height / em - CURVE_HEIGHT * has_curve) / ROW_HEIGHT), 2)
    leaf_nodes = [node for node, _ in root.iterate_preorder() if node.is_leaf and node.weight]
    shown = leaf_nodes if len(leaf_nodes) < max_rows else leaf_nodes[: max_rows - 2]
    curves = [build_bound_curve(problem, node) for node in (root, *shown)]
    row_count = len(curves) + (len(shown) < len(leaf_nodes))
    pitch = min(max(0.45 * area.height / row_count, ROW_HEIGHT * em), 2 * em, area.height / row_count)
    chart, table = area.split_top(area.height - row_count * pitch)

    size, highest = style.get_font_size(0.92), max(curve.bound for curve in curves)
    decimals = 3 if problem.class_count else choose_precision([highest])
    names = ["replace", *["keep"] * len(shown)]
    labels = [f"{name}: {_format_observed(problem, curve)}" for name, curve in zip(names, curves, strict=True)]
    if any(style.fit_text(text, 0.45 * area.width - em, size, True)[0] != text for text in labels):
        labels = [text.removesuffix(" wrong").replace(" of ", "/") for text in labels]
    left = area.left + min(max(style.measure_text(text, size, True) for text in labels) + em, 0.45 * area.width)
    right = area.right - style.measure_text(format_fixed(highest, decimals), size, True) - 0.5 * em
    high = min(1.5 * highest, 1) if problem.class_count else 1.25 * highest
    rates = Scale(0, high or 1, left, right)
    scene["bound", "axis"] = Stroke((left, chart.top, left, area.bottom, right, area.bottom), theme.grey)
    draw_x_ticks(scene, ("bound", "x"), rates, area.bottom)
    if has_curve and bound_count != 0:
        _draw_curve(scene, chart, rates, curves[0], table.top + pitch / 2)

    for index, (label, curve) in enumerate(zip(labels, curves, strict=True)):
        row, table = table.split_top(pitch)
        key, colour = ("bound", index), theme.muted if index else theme.accent
        observed, bound = rates(curve.observed_rate), rates(curve.bound)
        scene.add_text((*key, "label"), label, row._replace(right=left - 0.6 * em), size, theme.foreground, not index)
        scene[*key, "seen"] = Mark((observed, row.y), colour, "circle", round(0.75 * em))
        if bound_count is not None and index >= bound_count:
            continue
        scene[*key, "span"] = Box((observed, row.y - 0.12 * em, bound, row.y + 0.12 * em), colour)
        scene[*key, "end"] = Box(Area.from_centre(bound, row.y, 0.2 * em, 0.9 * em), colour)
        value = row._replace(left=bound + 0.4 * em)
        scene.add_text((*key, "value"), format_fixed(curve.bound, decimals), value, size, colour, not index)
    if len(shown) < len(leaf_nodes):
        rest = f"and {len(leaf_nodes) - len(shown)} more" if shown else f"keep: {format_leaf_count(len(leaf_nodes))}"
        scene.add_text(("bound", "more"), rest, table._replace(right=left - 0.6 * em), size, theme.muted)


def _format_observed(problem: Problem, curve: ConfidenceBoundCurve) -> str:
    if problem.class_count:
        return f"{format_weight(curve.errors)} of {format_weight(curve.weight)} wrong"
    return f"N = {format_weight(curve.weight)}"


def _draw_curve(scene: Scene, area: Area, rates: Scale, bound: ConfidenceBoundCurve, bottom: float) -> None:
    """Plot the tail probability, which equals the confidence level at the upper bound."""
    style, theme, em, size = scene.style, scene.style.theme, scene.style.em, scene.style.get_font_size(0.85)
    y_scale = Scale(0, 1, area.bottom - 0.2 * em, area.top + 0.4 * em)
    curve = [
        value
        for rate, probability in zip(bound.rates.tolist(), bound.probabilities.tolist(), strict=True)
        if rate <= rates.high
        for value in (rates(rate), y_scale(probability))
    ]
    x, y = rates(bound.bound), y_scale(bound.level)
    scene["bound", "floor"] = Stroke((rates.start, y_scale(0), rates.end, y_scale(0)), theme.border)
    scene["bound", "level"] = Stroke((rates.start, y, x, y, x, bottom), theme.muted, 1, dashed=True)
    if len(curve) > 2:
        scene["bound", "curve"] = Stroke(tuple(curve), theme.accent, 2)
    margin = Area(area.left, y, rates.start - 0.4 * em, y)
    used_width = scene.add_text(
        ("bound", "level text"), format_percent(bound.level), margin, size, theme.foreground, True, "e"
    )
    lines = style.wrap_text("probability of no more errors", margin.width - used_width - 0.5 * em, size)
    for index, line in enumerate(lines[: int(area.height / (1.2 * size))]):
        strip = area.split_top(index * 1.2 * size)[1].split_top(1.4 * size)[0]
        scene.add_text(("bound", "title", index), line, strip, size, theme.muted)
