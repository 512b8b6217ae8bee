"""The cost-complexity path: each tree's error, the one-standard-error rule, and an alpha slider."""

import numpy as np

from dtlearn.model.attribute import format_number
from dtlearn.model.steps.pruning import CostComplexityPath, SelectAlphaStep
from dtlearn.view.graphics.scene import Area, Box, Mark, Scene, Stroke
from dtlearn.view.selection import AlphaSelection, Button
from dtlearn.view.view_model import StepViewModel
from dtlearn.view.widgets.parts import Scale, draw_y_ticks, sample_evenly
from dtlearn.view.widgets.slider import draw_slider

VALIDATE_BUTTON = Button("let validation choose alpha")
MAX_MARKED_TREES = 40  # trees


def draw_alphas(
    scene: Scene, area: Area, view_model: StepViewModel, step: SelectAlphaStep, first: int | None, toolbar_width: float
) -> None:
    """Draw the chart, leaving `toolbar_width` free at the top right."""
    unit = "error rate" if view_model.problem.class_count else "mean squared error"
    title = area._replace(right=area.right - toolbar_width)
    below = scene.add_heading("picture", title, "Error against tree size", unit)
    if below.height > 8 * scene.style.em:
        _draw_chart(scene, below._replace(right=area.right), view_model, step.sequence)


def _draw_chart(scene: Scene, area: Area, view_model: StepViewModel, path: CostComplexityPath) -> None:
    """Plot error against leaf count, on a log axis that spreads out the small trees."""
    style, theme, em = scene.style, scene.style.theme, scene.style.em
    uses_one_se = path.errors is not None and view_model.problem.options.one_se
    legend_area, area = area.split_top(1.6 * em)
    _draw_legend(scene, legend_area, path, uses_one_se)
    chart, rest = area.split_top(area.height - 4.6 * em)
    labels, rest = rest.split_top(1.5 * em)
    track, footer = rest.split_top(1.5 * em)

    highest = path.training_errors.max()
    if path.errors is not None and path.standard_errors is not None:
        highest = max(highest, (path.errors + path.standard_errors).max())
    errors = Scale(0, 1.05 * highest or 1, chart.bottom, chart.top + 0.4 * em)
    left = max(draw_y_ticks(scene, ("alphas", "y"), errors, area.left), area.left + 3.2 * em)
    sizes = -np.log(path.leaf_counts)
    xs = list(map(Scale.from_values(sizes, left + em, area.right - 0.8 * em, padding=0), sizes.tolist()))
    scene["alphas", "floor"] = Stroke((left, chart.bottom, area.right, chart.bottom), theme.grey)
    _draw_sizes(scene, labels, path, xs)

    preview = view_model.alpha_preview.sequence if view_model.alpha_preview else path
    x = xs[preview.selected_index]
    scene["alphas", "cut"] = Stroke((x, chart.top, x, chart.bottom), theme.accent, 2, dashed=True)
    _draw_errors(scene, path, xs, errors, uses_one_se)
    chosen_error = (path.training_errors if path.errors is None else path.errors)[preview.selected_index]
    scene["alphas", "here"] = Mark((x, errors(chosen_error)), theme.accent, "circle", round(0.95 * em))

    slider_index = view_model.pinned.index if isinstance(view_model.pinned, AlphaSelection) else path.selected_index
    stops = xs if len(xs) <= MAX_MARKED_TREES else ()
    draw_slider(scene, "alpha", track._replace(left=xs[0], right=xs[-1]), xs[slider_index], stops)
    scene.add_text(("alpha", "name"), "α", track, style.get_font_size(), theme.foreground, True)
    used_width = scene.add_text(
        ("alpha", "value"), f"α = {format_number(preview.alpha)}", footer, style.get_font_size(), theme.accent, True
    )
    hint = footer.split_left(used_width + em)[1]
    if path.is_user_alpha and path.errors is not None:
        width = scene.add_text(
            ("alpha", "hint"),
            style.format_hint("Let validation choose"),
            hint,
            style.get_font_size(0.9),
            theme.accent,
            anchor="e",
        )
        scene.hotspots.append((hint._replace(left=hint.right - width), VALIDATE_BUTTON))
    else:
        scene.add_text(
            ("alpha", "hint"),
            style.format_hint("drag, or press [ and ]"),
            hint,
            style.get_font_size(0.9),
            theme.muted,
            anchor="e",
        )
    hit_area = Area(left - em, chart.top, area.right + em, track.bottom)
    scene.hotspots.append((hit_area, lambda x, y: AlphaSelection(int(np.abs(np.array(xs) - x).argmin()))))


def _format_error_source(path: CostComplexityPath) -> str:
    return f"{path.fold_count}-fold" if path.fold_count else "validation"


def _draw_legend(scene: Scene, area: Area, path: CostComplexityPath, uses_one_se: bool) -> None:
    theme, em, size = scene.style.theme, scene.style.em, scene.style.get_font_size(0.9)
    lines = [("training", theme.grey, False)]
    if path.errors is not None:
        lines.insert(0, (f"{_format_error_source(path)} ± SE", theme.foreground, False))
    for name, colour, dashed in lines + [("lowest + 1 SE", theme.muted, True)] * uses_one_se:
        swatch, area = area.split_left(1.8 * em)
        scene["key", name, "line"] = Stroke(
            (swatch.left, swatch.y, swatch.right - 0.4 * em, swatch.y), colour, 2, dashed
        )
        area = area.split_left(scene.add_text(("key", name), name, area, size, theme.foreground) + em)[1]


def _draw_sizes(scene: Scene, area: Area, path: CostComplexityPath, xs: list[float]) -> None:
    """Label the x axis with the leaf counts that do not overlap, smallest first."""
    style, size, right_limit = scene.style, scene.style.get_font_size(0.85), float("inf")
    used_width = scene.add_text(("alphas", "leaves"), "leaves", area, size, style.theme.muted)
    for x, leaf_count in zip(xs[::-1], path.leaf_counts[::-1].tolist(), strict=True):
        label = Area.from_centre(x, area.y, style.measure_text(str(leaf_count), size) + 0.6 * style.em, 0)
        if area.left + used_width <= label.left and label.right <= right_limit:
            scene.add_text(
                ("alphas", "size", leaf_count), str(leaf_count), label, size, style.theme.muted, anchor="center"
            )
            right_limit = label.left


def _draw_errors(scene: Scene, path: CostComplexityPath, xs: list[float], scale: Scale, uses_one_se: bool) -> None:
    theme, em = scene.style.theme, scene.style.em
    errors, std_errors, lowest = path.errors, path.standard_errors, path.min_error_index
    indices = np.union1d(sample_evenly(len(xs), 200), np.arange(len(xs))[-MAX_MARKED_TREES:]).tolist()
    for name, values, colour in (
        ("training", path.training_errors, theme.grey),
        ("judged", errors, theme.foreground),
    ):
        if values is not None and len(indices) > 1:
            points = tuple(value for index in indices for value in (xs[index], scale(values[index])))
            scene["alphas", name] = Stroke(points, colour, 2)
    if errors is None or std_errors is None or lowest is None:
        return
    for index in range(len(xs)) if len(xs) <= MAX_MARKED_TREES else [lowest]:
        x, low, high = xs[index], *(scale(errors[index] + sign * std_errors[index]) for sign in (-1, 1))
        scene["alphas", "spread", index] = Box((x - 0.5, high, x + 0.5, low), theme.muted)
        scene["alphas", "dot", index] = Mark((x, scale(errors[index])), theme.foreground, "circle", round(0.45 * em))
    scene["alphas", "lowest"] = Mark((xs[lowest], scale(errors[lowest])), theme.foreground, "diamond", round(0.95 * em))
    if uses_one_se:
        y = scale(errors[lowest] + std_errors[lowest])
        scene["alphas", "rule"] = Stroke((xs[0] - em, y, xs[-1] + 0.8 * em, y), theme.muted, 2, dashed=True)
