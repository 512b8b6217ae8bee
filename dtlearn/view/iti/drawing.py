"""The evidence for ITI's steps: the new row, operation counts, and transpositions."""

from collections.abc import Hashable

import numpy as np

from dtlearn.model.steps.iti import CollapseSubtreeStep, IncrementalUpdate, InsertRowStep, RevisionStep, TransposeStep
from dtlearn.model.tree import Node
from dtlearn.view.graphics.camera import Camera
from dtlearn.view.graphics.scene import Area, Box, Scene, Stroke
from dtlearn.view.iti.presenter import format_row_label
from dtlearn.view.panes.tree import TreeRenderer
from dtlearn.view.step_drawing import StepDrawing, StepDrawings, get_first_descendants
from dtlearn.view.view_model import StepViewModel
from dtlearn.view.widgets.chart import Series, draw_chart
from dtlearn.view.widgets.parts import draw_target_bar, make_target_mark
from dtlearn.view.widgets.values import draw_values


def draw_revision(scene: Scene, area: Area, view_model: StepViewModel, step: RevisionStep, *_: object) -> None:
    if isinstance(step, TransposeStep):
        before, after = area.split_top(area.height / 2)
        for title, panel, node in (
            ("Before", before, step.before().at(step.path)),
            ("After", after, view_model.node),
        ):
            _draw_subtree_top(scene, (title,), scene.add_heading(title, panel, title), node, step)
    else:
        row, tested = step.update.row, [node.test.column for node in view_model.node.path_nodes if node.test]
        area = scene.add_heading("row", area, f"{format_row_label(view_model.problem, row)} arrives")
        rest = draw_values(scene, area, view_model, view_model.data.x[:, row], tested)
        _draw_operation_counts(scene, rest, step.update, len(view_model.problem.training_samples))


def animate_revision(
    scene: Scene, view_model: StepViewModel, step: RevisionStep, renderer: TreeRenderer, camera: Camera
) -> None:
    """Animate the new row down the tree, and key nodes by identity so they survive renumbering."""
    if (
        isinstance(step, InsertRowStep)
        and step.path
        and not view_model.selection
        and renderer.layout.is_visible(step.node)
    ):
        route = [
            point for node in view_model.node.path_nodes[1:] for point in renderer.get_edge_points(node.index, camera)
        ]
        mark = make_target_mark(
            scene.style.theme, view_model.tree, view_model.data.y[step.update.row], 0, 0, scene.style.get_font_size(1.5)
        )
        scene.moving_marks.append((mark, route))

    names: dict[Hashable, Hashable] = {index: ("node", identity) for index, identity in enumerate(step.get_node_ids())}
    indices = {name: index for index, name in names.items()}
    get_position, get_parent = scene.get_position, scene.get_parent
    scene.items = {(names.get(key[0], key[0]), *key[1:]): item for key, item in scene.items.items()}
    scene.get_position = lambda group: get_position(indices.get(group))
    scene.get_parent = lambda group: names.get(get_parent(indices.get(group)))


def _draw_operation_counts(scene: Scene, area: Area, update: IncrementalUpdate, row_count: int) -> None:
    theme, history = scene.style.theme, [update]
    while earlier := history[-1].previous:
        history.append(earlier)
    seen, revising, refitting = np.array(
        [
            (len(entry.seen_samples), entry.total_revision_cost.rows_counted, entry.total_refit_cost.rows_counted)
            for entry in history[::-1]
        ]
    ).T
    lines = [
        Series(f"revising: {revising[-1]:,}", theme.accent, seen, revising),
        Series(f"refitting each time: {refitting[-1]:,}", theme.muted, seen, refitting),
    ]
    area = scene.add_heading("picture", area, "The work so far", "rows read at nodes")
    if area.height > 6 * scene.style.em:
        draw_chart(scene, area, "rows seen", (0, row_count), lines, len(update.seen_samples))


def _draw_subtree_top(scene: Scene, key: tuple[Hashable, ...], area: Area, node: Node, step: TransposeStep) -> None:
    """Draw the top two levels of `node`, and a class bar for each subtree below them."""
    style, theme, em = scene.style, scene.style.theme, scene.style.em
    level = len(key) - 1
    height = min(1.8 * em, area.height / 4)
    y = area.top + 0.7 * height + level * (area.height - 1.6 * height) / 2
    test = node.test if level < 2 and node.test in (step.raised_test, step.lowered_test) else None
    if test is None:
        bar = Area.from_centre(area.x, y, min(area.width - 0.6 * em, 7 * em), 0.8 * height)
        draw_target_bar(scene, key, node.tree, node.statistics, bar, style.get_font_size(0.9))
        return
    for branch, child in enumerate(node.children):
        half, drop = area.slice_width(branch / 2, (branch + 1) / 2), (area.height - 1.6 * height) / 2
        scene[*key, branch, "edge"] = Stroke((area.x, y + height / 2, half.x, y + drop - 0.4 * height), theme.grey, 2)
        _draw_subtree_top(scene, (*key, branch), half, child, step)
    is_raised = test == step.raised_test
    box = Area.from_centre(
        area.x,
        y,
        min(style.measure_text(test.question, style.get_font_size(), True) + 1.4 * em, area.width - em),
        height,
    )
    colour = theme.accent if is_raised else theme.foreground
    scene[*key, "box"] = Box(box, theme.highlight if is_raised else theme.background, colour, radius=0.3 * em)
    scene.add_text((*key, "test"), test.question, box.inset(0.3 * em), style.get_font_size(), colour, True, "center")


DRAWINGS: StepDrawings = {
    RevisionStep: StepDrawing(draw_overlay=animate_revision),
    InsertRowStep: StepDrawing(draw_revision, draw_overlay=animate_revision),
    CollapseSubtreeStep: StepDrawing(shows_node_rows=True, draw_overlay=animate_revision),
    TransposeStep: StepDrawing(draw_revision, get_focus_nodes=get_first_descendants, draw_overlay=animate_revision),
}
