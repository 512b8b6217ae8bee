"""A grid of thumbnails of an ensemble's trees. During a vote, each shows its prediction."""

import math
from functools import lru_cache

import numpy as np

from dtlearn.engine.registry import get_tree_count
from dtlearn.model.ensemble import Ensemble
from dtlearn.model.steps.ensembles import AddTreeStep, BootstrapStep, EnsembleStep
from dtlearn.model.tree import Tree
from dtlearn.view.graphics.scene import Area, Box, Point, Scene, Stroke
from dtlearn.view.graphics.tree_layout import compute_layout
from dtlearn.view.selection import MemberSelection
from dtlearn.view.text.tree_text import format_target
from dtlearn.view.view_model import StepViewModel
from dtlearn.view.widgets.parts import get_target_colour, make_target_mark

MAX_THUMBNAIL_NODES = 33  # a deeper subtree is drawn as one faded box
MIN_CARD_SIZE = 5.4, 3.6  # ems


def draw_gallery(scene: Scene, area: Area, view_model: StepViewModel, step: EnsembleStep, first: int | None) -> None:
    style, theme, em = scene.style, scene.style.theme, scene.style.em
    trees, total = step.ensemble.trees, get_tree_count(view_model.problem)
    newest = (
        len(trees) - 1 if isinstance(step, AddTreeStep) else len(trees) if isinstance(step, BootstrapStep) else None
    )
    column_count = _choose_column_count(area, total, em)
    line_count = math.ceil(total / column_count)
    lines = scene.add_scroll_bar(
        area, line_count, int(area.height / (MIN_CARD_SIZE[1] * em)), first, (newest or 0) // column_count
    )
    height = min(area.height / len(lines), area.width / column_count)
    for index in range(lines.start * column_count, min(lines.stop * column_count, total)):
        line, column = divmod(index, column_count)
        strip = area.split_top((line - lines.start) * height)[1].split_top(height)[0]
        card = strip.slice_width(column / column_count, (column + 1) / column_count).inset(0.15 * em, 0.15 * em)
        is_focused, is_grown = index == newest or view_model.selection == MemberSelection(index + 1), index < len(trees)
        scene["gallery", index] = Box(
            card,
            theme.highlight if is_focused else theme.background,
            theme.accent if is_focused else theme.border,
            1 + is_focused,
            0.3 * em,
            not is_grown,
        )
        thumbnail, caption = card.inset(0.35 * em, 0.1 * em).split_top(card.height - 1.45 * em)
        used_width = scene.add_text(
            ("gallery", index, "number"), str(index + 1), caption, style.get_font_size(0.85), theme.muted
        )
        if is_grown:
            _draw_thumbnail(scene, index, thumbnail.inset(0.2 * em, 0.35 * em), step.ensemble)
            _draw_caption(scene, index, caption.split_left(used_width + 0.4 * em)[1], view_model, step.ensemble)
            scene.hotspots.append((card, MemberSelection(index + 1)))


def _choose_column_count(area: Area, card_count: int, em: float) -> int:
    """Return the number of columns that maximizes the card size."""
    max_columns = max(min(int(area.width / (MIN_CARD_SIZE[0] * em)), card_count), 1)
    return max(
        range(max_columns, 0, -1), key=lambda k: min(area.width / k / 1.5, area.height / math.ceil(card_count / k))
    )


def _draw_caption(scene: Scene, index: int, area: Area, view_model: StepViewModel, ensemble: Ensemble) -> None:
    """Draw the tree's prediction during a vote, or else its root test."""
    style, theme, key = scene.style, scene.style.theme, ("gallery", index, "caption")
    if (members := view_model.member_predictions) is None:
        test, size = ensemble.trees[index].root.test, style.get_font_size(0.85)
        texts = (test.question, test.attribute.name) if test else ("a leaf",)
        text = next((text for text in texts if style.measure_text(text, round(0.8 * size)) <= area.width), texts[-1])
        scene.add_text(key, text, area, size, theme.foreground, anchor="e")
        return
    prediction = float(members.predictions[index])
    if ensemble.code is None:
        is_outvoted = not ensemble.target.is_numeric and prediction != members.prediction
        text = format_target(ensemble, prediction)
        mark, area = area.split_left(style.em)
        scene[*key, "mark"] = make_target_mark(theme, ensemble, prediction, mark.x, mark.y, style.get_font_size(0.9))
    else:
        is_outvoted, text = prediction != ensemble.code[int(members.prediction), index], f"bit = {prediction:.0f}"
    scene.add_text(
        key,
        text,
        area,
        style.get_font_size(0.9),
        theme.error if is_outvoted else theme.foreground,
        bool(is_outvoted),
        "e",
    )


def _draw_thumbnail(scene: Scene, index: int, area: Area, ensemble: Ensemble) -> None:
    theme = scene.style.theme
    polyline, terminals = _compute_thumbnail(ensemble.trees[index])

    def to_screen(point: Point) -> Point:
        return area.left + point[0] * area.width, area.top + point[1] * area.height

    if len(polyline) > 1:
        scene["gallery", index, "edges"] = Stroke(tuple(v for point in polyline for v in to_screen(point)), theme.grey)
    size = min(max(area.height / 7, 4), 0.8 * scene.style.em)
    for number, (point, prediction, is_leaf) in enumerate(terminals):
        colour = (
            get_target_colour(theme, ensemble, prediction)
            if ensemble.code is None
            else (theme.grey, theme.foreground)[int(prediction)]
        )
        box = Area.from_centre(*to_screen(point), size, size)
        scene["gallery", index, "leaf", number] = Box(box, colour if is_leaf else theme.fade_colour(colour, 0.4))


@lru_cache(128)
def _compute_thumbnail(tree: Tree) -> tuple[list[Point], list[tuple[Point, float, bool]]]:
    """Return a polyline over all edges, and (point, prediction, is_leaf), in a unit square."""
    depth = max(
        int((np.cumsum([len(level) for level in tree.levels]) <= MAX_THUMBNAIL_NODES).sum()) - 1, min(tree.depth, 1)
    )
    layout = compute_layout(tree, frozenset(tree.levels[depth].tolist()))
    positions = layout.positions[layout.visible_nodes]
    xs = (layout.positions - positions.min()) / np.ptp(positions) if np.ptp(positions) else layout.positions + 0.5
    ys = layout.depths / depth if depth else layout.depths + 0.5
    polyline, terminals, last = [], [], layout.visible_tree.root
    for node, _ in layout.visible_tree.root.iterate_preorder():
        while last.parent and last != node.parent:  # backtrack to this node's parent
            last = last.parent
            polyline.append((float(xs[last.index]), float(ys[last.index])))
        polyline.append(point := (float(xs[node.index]), float(ys[node.index])))
        if (last := node).is_leaf:
            terminals.append((point, node.prediction, not tree.nodes["n_children"][node.index]))
    return polyline, terminals
