"""The two main panes of an ensemble: its trees, and the evidence for each step."""

import numpy as np

from dtlearn.engine.registry import get_tree_count
from dtlearn.model.arrays import Ints
from dtlearn.model.steps.ensembles import AddTreeStep, BootstrapStep, EnsembleStep, LimitDepthStep
from dtlearn.view.ensembles.code_matrix import draw_code_matrix
from dtlearn.view.ensembles.decision_boundary import (
    describe_fixed_attributes,
    draw_prediction_curves,
    rank_plot_columns,
)
from dtlearn.view.ensembles.gallery import draw_gallery
from dtlearn.view.ensembles.member_predictions import MemberPredictions
from dtlearn.view.graphics.scene import Area, Box, Mark, Scene, Stroke
from dtlearn.view.graphics.theme import get_class_shape
from dtlearn.view.growing.pixel_image import draw_pixels, is_image
from dtlearn.view.selection import Button, RowSelection
from dtlearn.view.step_drawing import StepDrawing, StepDrawings
from dtlearn.view.text.numbers import format_count
from dtlearn.view.view_model import StepViewModel
from dtlearn.view.widgets.bars import Bar, compute_bars_height, draw_bars
from dtlearn.view.widgets.chart import Series, draw_chart
from dtlearn.view.widgets.parts import Scale, draw_legend, draw_x_ticks, draw_y_ticks, make_target_mark, sample_evenly
from dtlearn.view.widgets.slider import draw_slider
from dtlearn.view.widgets.values import draw_values

MAX_ROWS = 200


def draw_ensemble_trees(
    scene: Scene, view_model: StepViewModel, step: EnsembleStep, first: int | None = None, toolbar_width: float = 0
) -> None:
    """Draw the gallery or, for bias and variance, overlaid trees with a Button per depth."""
    style, em = scene.style, scene.style.em
    header, area = scene.area.inset(0.9 * em, 0.2 * em).split_top(1.8 * em)
    header = header._replace(right=header.right - toolbar_width)
    if isinstance(step, LimitDepthStep):
        _draw_overlay(scene, header, area, view_model, step)
        return
    used_width = scene.add_text(
        ("header", "title"), "Trees", header, style.get_font_size(), style.theme.foreground, True
    )
    hint, rest = header.split_left(used_width + em)[1].split_left(min(13 * em, 0.4 * header.width))
    scene.add_text(
        ("header", "hint"),
        style.format_hint("click one to step through it"),
        hint,
        style.get_font_size(0.9),
        style.theme.muted,
    )
    if step.ensemble.code is None:
        draw_legend(scene, view_model.tree, rest)
    draw_gallery(scene, area.inset(0, 0.2 * em), view_model, step, first)


def draw_ensemble_evidence(scene: Scene, area: Area, view_model: StepViewModel, step: EnsembleStep, *_: object) -> None:
    em, members = scene.style.em, view_model.member_predictions
    if members and members.row is not None and step.ensemble.code is not None and is_image(view_model.tree):
        area, strip = area.split_top(area.height - min(7 * em, 0.25 * area.height))
        draw_pixels(scene, strip.split_left(strip.width - strip.height)[1], view_model)
    if step.ensemble.code is not None:
        draw_code_matrix(scene, area, step, members)
    elif members:
        area = scene.add_heading("row", area, members.name[0].upper() + members.name[1:])
        _draw_votes(scene, draw_values(scene, area, view_model, members.values), members)
    elif isinstance(step, LimitDepthStep):
        _draw_decomposition(scene, area, step)
    else:
        if isinstance(step, BootstrapStep | AddTreeStep) and step.draw_counts is not None:
            top, area = area.split_top(area.height * (1 if isinstance(step, BootstrapStep) else 0.45))
            _draw_bootstrap_sample(
                scene, top, view_model, step.draw_counts, len(step.ensemble.trees) + isinstance(step, BootstrapStep)
            )
        if area.height > 8 * em:
            _draw_errors(scene, area, view_model, step)


def _draw_bootstrap_sample(scene: Scene, area: Area, view_model: StepViewModel, draw_counts: Ints, number: int) -> None:
    """Draw the rows in bins by their `draw_counts`: 0, 1, 2, and 3 or more."""
    style, theme, em = scene.style, scene.style.theme, scene.style.em
    shown = sample_evenly(len(draw_counts), MAX_ROWS)
    subtitle = f"{len(shown)} of {len(draw_counts):,} rows shown" if len(shown) < len(draw_counts) else ""
    area = scene.add_heading(
        "sample", area._replace(right=area.right - 1.3 * em), f"The sample for tree {number}", subtitle
    )._replace(right=area.right)
    visible_rows = view_model.problem.training_samples.rows[shown]
    order = view_model.data.y[visible_rows].argsort(kind="stable")
    visible_rows, bin_indices = visible_rows[order], np.minimum(draw_counts[shown][order], 3)
    (labels, area), bin_sizes = area.split_top(1.4 * em), np.bincount(np.minimum(draw_counts, 3), minlength=4)
    area, captions = area.split_top(area.height - 1.6 * em)
    inner_width, largest = area.width / 4 - 0.8 * em, int(np.bincount(bin_indices).max())
    column_count = next(
        k for k in range(1, largest + 1) if k == largest or -(-largest // k) * inner_width / k <= area.height - 0.5 * em
    )
    column_count = max(column_count, int(inner_width / (1.8 * em)), 1)
    pitch = inner_width / column_count
    for bin_index, name in enumerate(("out-of-bag", "once", "twice", "3 or more")):
        label, box, caption = (
            strip.slice_width(bin_index / 4, (bin_index + 1) / 4).inset(0.2 * em) for strip in (labels, area, captions)
        )
        scene.items = {
            ("sample", bin_index): Box(box, theme.window_background if bin_index else theme.highlight, radius=0.4 * em),
            **scene.items,
        }
        scene.add_text(
            ("sample", bin_index, "name"),
            name,
            label,
            style.get_font_size(0.95),
            theme.foreground if bin_index else theme.accent,
            True,
            "center",
        )
        scene.add_text(
            ("sample", bin_index, "rows"),
            format_count(int(bin_sizes[bin_index])),
            caption,
            style.get_font_size(0.9),
            theme.muted,
            anchor="center",
        )
        for index, row in enumerate(visible_rows[bin_indices == bin_index].tolist()):
            x, y = (
                box.left + 0.2 * em + pitch * (index % column_count + 0.5),
                box.bottom - 0.25 * em - pitch * (index // column_count + 0.5),
            )
            scene["token", row] = make_target_mark(
                theme, view_model.tree, view_model.data.y[row], x, y, max(round(0.8 * pitch), 3)
            )
            scene.hotspots.append((Area.from_centre(x, y, pitch, pitch), RowSelection(row)))


def _draw_errors(scene: Scene, area: Area, view_model: StepViewModel, step: EnsembleStep) -> None:
    theme, is_numeric = scene.style.theme, view_model.tree.target.is_numeric
    scores = [(n, s.ensemble_error, s.tree_error) for n, s in enumerate(step.out_of_bag, 1) if s.tree_error is not None]
    numbers, ensemble_errors, tree_errors = np.array(scores, dtype=float).reshape(-1, 3).T
    tree_errors = tree_errors.cumsum() / np.arange(1, len(tree_errors) + 1)
    ensemble_errors, tree_errors = (
        np.sqrt(errors) if is_numeric else 100 * errors for errors in (ensemble_errors, tree_errors)
    )
    lines = [
        Series("the ensemble", theme.accent, numbers, ensemble_errors),
        Series("one tree, on average", theme.muted, numbers, tree_errors),
    ]
    area = scene.add_heading("errors", area, "Out-of-bag error, " + ("RMSE" if is_numeric else "%"))
    draw_chart(scene, area, "trees", (1, get_tree_count(view_model.problem)), lines, len(step.out_of_bag))


def _draw_votes(scene: Scene, area: Area, members: MemberPredictions) -> None:
    theme, em, ensemble = scene.style.theme, scene.style.em, members.ensemble
    area = scene.add_heading("bars", area, "The trees' predictions")
    if not ensemble.target.is_numeric:
        labels, votes = ensemble.target.labels, members.class_scores.tolist()
        bars = [
            Bar(
                code,
                labels[code],
                votes[code] / sum(votes),
                str(votes[code]),
                "true" * (code == members.actual),
                theme.get_class_colour(code),
                get_class_shape(code),
            )
            for code in members.ranking
            if votes[code] or code == members.actual or len(labels) <= 5
        ]
        draw_bars(
            scene, area.split_top(compute_bars_height(len(bars), em, area.height))[0], bars, int(members.prediction)
        )
        return
    frame = area.inset(em, 1.6 * em)
    x = Scale.from_values(
        np.append(members.predictions, [*ensemble.target_range, members.actual]), frame.left, frame.right
    )
    draw_x_ticks(scene, ("votes", "x"), x, frame.bottom, ensemble.target)
    scene["votes", "axis"] = Stroke((frame.left, frame.bottom, frame.right, frame.bottom), theme.grey)
    for number in sample_evenly(len(members.predictions), MAX_ROWS).tolist():
        prediction, y = (
            float(members.predictions[number]),
            frame.top + 2 * em + (frame.height - 3 * em) * number / len(members.predictions),
        )
        scene["votes", number] = make_target_mark(
            theme, ensemble, prediction, x(prediction), y, scene.style.get_font_size(0.8)
        )
    marks = [("their mean", members.prediction, theme.accent), ("true", members.actual, theme.foreground)]
    for level, (name, value, colour) in enumerate(marks):
        if not np.isnan(value):  # both lines end below both labels
            top, is_dashed = frame.top + 1.3 * em * (level - 0.3), bool(level)
            scene["votes", name] = Stroke(
                (x(value), frame.top + 1.6 * em, x(value), frame.bottom), colour, 2, is_dashed
            )
            middle = min(max(x(value), area.left + 3 * em), area.right - 3 * em)
            label_area = Area.from_centre(middle, top, 7 * em, 0)
            scene.add_text(
                ("votes", name, "name"), name, label_area, scene.style.get_font_size(), colour, True, "center"
            )


def _draw_decomposition(scene: Scene, area: Area, step: LimitDepthStep) -> None:
    theme, decomposition = scene.style.theme, step.decomposition
    depths = np.arange(len(decomposition.bias), dtype=float)
    lines = [
        Series("error", theme.accent, depths, decomposition.error),
        Series("bias² + noise", theme.get_class_colour(0), depths, decomposition.bias),
        Series("variance", theme.get_class_colour(1), depths, decomposition.variance),
    ]
    area = scene.add_heading("errors", area, "Out-of-bag squared error")
    draw_chart(scene, area, "depth", (0, len(depths) - 1), lines, step.depth)


def _draw_overlay(scene: Scene, header: Area, area: Area, view_model: StepViewModel, step: LimitDepthStep) -> None:
    style, theme, em, data = scene.style, scene.style.theme, scene.style.em, view_model.data
    title, control = header.split_left(0.5 * header.width)
    scene.add_text(
        ("header", "title"),
        f"{len(step.ensemble.trees)} trees, and their mean",
        title,
        style.get_font_size(),
        theme.foreground,
        True,
    )
    label, track = control.split_left(5.5 * em)
    scene.add_text(("header", "depth"), f"depth {step.depth}", label, style.get_font_size(), theme.accent, True)
    track, max_depth = track.inset(0.8 * em), len(step.decomposition.bias) - 1
    stops = np.linspace(track.left, track.right, max_depth + 1).tolist()
    draw_slider(scene, "depth", track, stops[step.depth], stops)
    for depth, stop in enumerate(stops):
        scene.hotspots.append(
            (Area.from_centre(stop, track.y, track.width / max(max_depth, 1), 2 * track.height), Button(str(depth)))
        )
    if not data.used_columns:
        return

    column = rank_plot_columns(view_model.problem)[0]
    frame = area._replace(top=area.top + 0.5 * em, bottom=area.bottom - 2.7 * em)
    y = Scale.from_values(data.y, frame.bottom, frame.top)
    x = Scale.from_values(data.x[column], draw_y_ticks(scene, ("y",), y, frame.left, data.target), frame.right)
    draw_x_ticks(scene, ("x",), x, frame.bottom, data.attributes[column])
    name = "; ".join(
        filter(
            None,
            [f"{data.target_name} against {data.attributes[column].name}", describe_fixed_attributes(data, (column,))],
        )
    )
    scene.add_text(
        ("x", "name"),
        name,
        area._replace(top=area.bottom - 1.2 * em),
        style.get_font_size(0.9),
        theme.muted,
        anchor="center",
    )
    scene["plot", "axes"] = Stroke((x.start, frame.top, x.start, frame.bottom, frame.right, frame.bottom), theme.border)
    draw_prediction_curves(scene, data, step.ensemble, column, x, y, show_members=True)
    known = step.samples.rows[~np.isnan(data.x[column, step.samples.rows])]
    for row in known[sample_evenly(len(known), MAX_ROWS)].tolist():
        scene["row", row] = Mark(
            (x(data.x[column, row]), y(data.y[row])), theme.foreground, "circle", style.get_font_size(0.45)
        )


DRAWINGS: StepDrawings = {EnsembleStep: StepDrawing(draw_ensemble_evidence)}
