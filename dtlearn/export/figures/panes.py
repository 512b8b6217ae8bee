"""Renders a step as a slide, or a single pane."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from dtlearn.engine.evaluation.error_curve import ErrorCurvePoint
from dtlearn.export.backends.display_list import DisplayList
from dtlearn.export.backends.render_context import EM, RenderContext
from dtlearn.export.figures.tree import fold_to_fit, report_folding
from dtlearn.model.errors import UserError
from dtlearn.model.steps.ensembles import EnsembleStep
from dtlearn.view.display_options import DisplayOptions
from dtlearn.view.ensembles.drawing import draw_ensemble_trees
from dtlearn.view.evaluation.accuracy import draw_accuracy
from dtlearn.view.evaluation.error_curve import draw_error_curve
from dtlearn.view.evaluation.tree_comparison import (
    ComparedTree,
    describe_differences,
    draw_compared_tree,
    get_cached_differences,
)
from dtlearn.view.graphics.scene import Area, Box, Item, Key, Mark, Scene, Text
from dtlearn.view.panes.algorithm import draw_algorithm
from dtlearn.view.panes.calculation import BAND_HEIGHT, draw_step_calculation
from dtlearn.view.panes.data_table import draw_rows
from dtlearn.view.panes.plot import choose_plot_axes, draw_plot
from dtlearn.view.panes.sentence import draw_description
from dtlearn.view.panes.step_details import draw_evidence
from dtlearn.view.panes.tree_overlay import create_renderer, draw_tree, fit_camera_to_step, get_tree_viewport
from dtlearn.view.rules.drawing import draw_rules
from dtlearn.view.view_model import StepViewModel

DrawFunction = Callable[..., None]  # takes a scene, a view model, and pane-specific keyword arguments

SLIDE_AREA = Area(0, 0, 1280, 720)
GAP, SENTENCE_HEIGHT = 10, 72  # pixels
TREE_FRACTION = 0.52  # of a slide's width
MIN_WHOLE_TREE_ZOOM, MIN_ZOOM = 0.6, 0.5  # of a tree on a slide
MAX_PANE_HEIGHT = 150  # ems, for a pane that expands to fit a list


class PaneSpec(NamedTuple):
    draw: DrawFunction
    width: float  # ems
    height: float
    is_expandable: bool = True  # until its list fits


def _draw_evidence_and_calculation(scene: Scene, view_model: StepViewModel) -> None:
    upper, lower = scene.area.split_top(0.54 * scene.area.height)
    for area, draw in ((upper, draw_evidence), (lower, draw_step_calculation)):
        draw(part := Scene(scene.style, area), view_model)
        scene.items |= part.items
        scene.scroll = scene.scroll or part.scroll


def _draw_plot(scene: Scene, view_model: StepViewModel, columns: tuple[int, int] | None = None) -> None:
    if not view_model.data.attributes:
        raise UserError("The table has no attribute to plot.")
    draw_plot(scene, view_model, columns or choose_plot_axes(view_model))


def _draw_overfitting(scene: Scene, view_model: StepViewModel, points: list[ErrorCurvePoint], cursor: int) -> None:
    draw_error_curve(scene, points, cursor, view_model.data.target.is_numeric)


def _draw_comparison(
    scene: Scene, view_model: StepViewModel, pinned: ComparedTree, name: str, display_options: DisplayOptions
) -> None:
    current = ComparedTree(view_model.problem, view_model.tree)
    differences, (halves, footer) = (
        get_cached_differences(pinned.tree, current.tree),
        scene.area.split_top(scene.area.height - 2 * scene.style.em),
    )
    for half, (own, other, title) in enumerate([(pinned, current, name), (current, pinned, "Now")]):
        side = Scene(scene.style, halves.slice_width(half / 2, (half + 1) / 2))
        differing_nodes = [(difference.first, difference.second)[half] for difference in differences]
        draw_compared_tree(
            side,
            own,
            ": ".join(filter(None, [title, own.format_differing_settings(other)])),
            differing_nodes,
            None,
            display_options,
        )
        scene.items |= {(half, *key): item for key, item in side.items.items()}
    scene.add_text(
        ("verdict",),
        describe_differences(differences, None, scene.style),
        footer,
        scene.style.get_font_size(),
        scene.style.theme.foreground,
        anchor="center",
    )


PANES = {
    "evidence": PaneSpec(_draw_evidence_and_calculation, 40, 50, is_expandable=False),
    "plot": PaneSpec(_draw_plot, 54, 36),
    "rows": PaneSpec(draw_rows, 54, 6),
    "rules": PaneSpec(draw_rules, 64, 5),
    "algorithm": PaneSpec(draw_algorithm, 44, 24),
    "accuracy": PaneSpec(draw_accuracy, 54, 24, is_expandable=False),
    "overfitting": PaneSpec(_draw_overfitting, 54, 26),
    "compare": PaneSpec(_draw_comparison, 100, 44),
}


def render_pane(
    context: RenderContext, view_model: StepViewModel, pane: PaneSpec, view: Mapping[str, Any]
) -> DisplayList:
    """Render `pane`, increasing its height until its list fits, and cropping it to its content."""
    em, height = context.style.em, pane.height
    while True:
        scene = context.create_scene(pane.width * em, height * em)
        pane.draw(scene, view_model, **view)
        if not (scroll := scene.scroll) or not pane.is_expandable or height >= MAX_PANE_HEIGHT:
            break
        height = min(height * min(scroll.total / scroll.visible_count, 1.25) + 0.5, MAX_PANE_HEIGHT)
    if scroll:
        context.add_notice("list", f"Only {scroll.visible_count:,} of the {scroll.total:,} entries fit in the picture.")
    content_bottom = max(
        (y + em * isinstance(item, Text | Mark) for item in scene.items.values() for y in item.points[1::2]),
        default=em,
    )
    area = Area(em / 2, em / 2, scene.area.right + em / 2, min(content_bottom + 2, scene.area.bottom) + em / 2)
    layer = context.create_layer(area, scene.items)
    return DisplayList(area.right + em / 2, area.bottom + em / 2, context.style.theme.background, [layer])


class Slide:
    """One step: the tree, evidence and calculation panes above the step's description."""

    def __init__(
        self, context: RenderContext, view_model: StepViewModel, number: int, folded: frozenset[int] = frozenset()
    ) -> None:
        self._context = context
        pane_area, strip = SLIDE_AREA.inset(GAP, GAP).split_top(SLIDE_AREA.height - 2 * GAP - SENTENCE_HEIGHT)
        band_height = min(BAND_HEIGHT * context.style.em, 0.35 * pane_area.height)
        upper, band = pane_area.split_top(pane_area.height - band_height - GAP)
        left, right = upper.split_left(TREE_FRACTION * upper.width)
        self.scenes: dict[Area, Scene] = {}
        self._background = context.create_scene(SLIDE_AREA.width, SLIDE_AREA.height)
        drawings: list[DrawFunction] = [partial(_draw_step_tree, context, folded), draw_evidence, draw_step_calculation]
        for pane, draw in zip((left, right.split_left(GAP)[1], band.split_top(GAP)[1]), drawings, strict=True):
            self._background["card", pane] = Box(
                pane, context.style.theme.background, context.style.theme.border, radius=6
            )
            inner = pane.inset(3, 3)
            self.scenes[inner] = context.create_scene(inner.width, inner.height)
            draw(self.scenes[inner], view_model)
        text_area, corner = strip._replace(top=strip.top + GAP).inset(6).split_left(strip.width - 4 * EM)
        draw_description(self._background, text_area, view_model.description)
        self._background.add_text(("number",), str(number), corner, EM - 2, context.style.theme.muted, anchor="e")

    def build_display_list(self, frames: Mapping[Area, dict[Key, Item]] | None = None) -> DisplayList:
        """Return the slide. During a transition, `frames` replaces the items of its scenes."""
        frames = frames or {area: scene.items for area, scene in self.scenes.items()}
        layers = [self._context.create_layer(*pair) for pair in [(SLIDE_AREA, self._background.items), *frames.items()]]
        return DisplayList(SLIDE_AREA.width, SLIDE_AREA.height, self._context.style.theme.window_background, layers)


def _draw_step_tree(context: RenderContext, folded: frozenset[int], scene: Scene, view_model: StepViewModel) -> None:
    """Draw the whole tree if legible, or else zoom to the step's node, or else fold the tree."""
    if isinstance(view_model.step, EnsembleStep):
        draw_ensemble_trees(scene, view_model, view_model.step)
        return
    style = scene.style
    renderer = create_renderer(view_model, style, context.display_options, folded)
    viewport = get_tree_viewport(scene, renderer, view_model.step)
    plain = replace(renderer, display_options=replace(context.display_options, ghosts=False))
    views = (
        (renderer, renderer.fit_camera(viewport), MIN_WHOLE_TREE_ZOOM),
        (renderer, fit_camera_to_step(view_model, renderer, viewport), MIN_ZOOM),
        (plain, fit_camera_to_step(view_model, plain, viewport), MIN_ZOOM),
    )
    for view, camera, min_zoom in views:
        if min(camera.zoom_x, camera.zoom_y) >= min_zoom:
            draw_tree(scene, view_model, view, camera)
            return
    viewport, strip = viewport.split_top(viewport.height - 1.5 * style.em)
    area = viewport.inset(style.em, style.em)
    fitted = fold_to_fit(plain, (area.width / MIN_ZOOM, area.height / MIN_ZOOM))
    caption = report_folding(context, plain, fitted)
    scene.add_text(("caption",), caption, strip, style.get_font_size(0.8), style.theme.muted, anchor="center")
    draw_tree(scene, view_model, fitted, fitted.fit_camera(viewport))
