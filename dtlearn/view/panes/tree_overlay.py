"""Step-specific layers of the tree pane: the focus, animated rows and leaf costs."""

from dataclasses import replace

import numpy as np

from dtlearn.model.dataset import Samples
from dtlearn.model.split_tests import HyperplaneTest
from dtlearn.model.steps.base import Phase, Step
from dtlearn.model.steps.pruning import PruningDoneStep
from dtlearn.model.tree import Node
from dtlearn.view.display_options import DisplayOptions
from dtlearn.view.drawings import get_drawing
from dtlearn.view.graphics.camera import Camera
from dtlearn.view.graphics.scene import Area, Box, Mark, Point, Scene, Text
from dtlearn.view.graphics.style import Style
from dtlearn.view.nodes.base import NodeRole
from dtlearn.view.oblique.text import abbreviate_sums, get_node_number
from dtlearn.view.panes.tree import TreeRenderer
from dtlearn.view.selection import CaseSelection
from dtlearn.view.text.numbers import format_count, format_percent
from dtlearn.view.text.tree_text import STOP_LABELS, format_statistics
from dtlearn.view.view_model import StepViewModel
from dtlearn.view.widgets.parts import MIN_FONT_SIZE, draw_legend, make_target_mark, measure_legend, sample_evenly

MAX_MOVING_MARKS = 48
HEADER_HEIGHT, KEY_HEIGHT, BADGE_OVERHANG = 2.1, 1.4, 0.4  # ems


def create_renderer(
    view_model: StepViewModel, style: Style, display_options: DisplayOptions, collapsed: frozenset[int] = frozenset()
) -> TreeRenderer:
    tree, problem, samples = view_model.displayed_tree, view_model.problem, view_model.seen_samples
    if isinstance(view_model.step, PruningDoneStep):  # the grown tree beside it shows the pruned nodes
        display_options = replace(display_options, ghosts=False)
    return TreeRenderer(tree, style, display_options, collapsed, problem, samples, view_model.hides_scores)


def get_tree_viewport(scene: Scene, renderer: TreeRenderer | None = None, step: Step | None = None) -> Area:
    """Return the area for the tree: below the title and the legend, and above the key of `renderer`'s nodes."""
    footer_height = (KEY_HEIGHT if renderer and renderer.node_style.key_text else BADGE_OVERHANG) * scene.style.em
    below_header = scene.area.split_top((HEADER_HEIGHT - 0.4) * scene.style.em)[1]
    viewport = below_header._replace(bottom=below_header.bottom - footer_height)
    return get_drawing(step).get_viewport(viewport, step, scene.style.em) if step else viewport


def hide_pruned_if_crowded(view_model: StepViewModel, renderer: TreeRenderer, viewport: Area) -> TreeRenderer:
    """Once pruning reaches the root, hide pruned nodes if they make the tree too small."""
    step = view_model.step
    keeps_root = step.node == 0 and get_drawing(step).highlights_subtree and not step.changes_tree
    is_finished = keeps_root or step.phase in (Phase.DONE, Phase.SIMPLIFYING)
    if is_finished and renderer.layout.is_pruned[renderer.layout.visible_nodes].any():
        camera = renderer.fit_camera(viewport)
        if min(camera.zoom_x, camera.zoom_y) < 0.7:
            return replace(renderer, display_options=replace(renderer.display_options, ghosts=False))
    return renderer


def fit_camera_to_step(view_model: StepViewModel, renderer: TreeRenderer, viewport: Area) -> Camera:
    """Return a camera that shows the nodes relevant to the step or the selected case."""
    step, drawing, node = view_model.step, get_drawing(view_model.step), Node(renderer.tree, view_model.step.node)
    if isinstance(view_model.selection, CaseSelection) and view_model.decision_path:
        return renderer.fit_camera(
            viewport, [reached.index for level in view_model.decision_path.levels[-2:] for reached, _ in level]
        )
    if drawing.shows_whole_tree(step):
        return renderer.fit_camera(viewport)
    neighbours = [node, *node.children[:7], *drawing.get_focus_nodes(step, renderer)]
    shown = [neighbour.index for neighbour in neighbours if renderer.layout.is_visible(neighbour.index)]
    for focus in ([*shown, (node.parent or node).index], shown):  # omit the parent first
        camera = renderer.fit_camera(viewport, focus)
        if renderer.compute_font_size(camera) >= 0.72 * renderer.style.em:
            return camera
    return renderer.fit_camera(viewport, shown[:1])


def draw_tree(
    scene: Scene, view_model: StepViewModel, renderer: TreeRenderer, camera: Camera, toolbar_width: float = 0
) -> None:
    """Draw the tree pane, leaving `toolbar_width` free at the top right."""
    renderer.draw_nodes(scene, camera, assign_node_roles(view_model))
    _draw_badges(scene, view_model, renderer, camera)
    _draw_case(scene, view_model, renderer, camera)
    _animate_rows(scene, view_model, renderer, camera)
    if draw_overlay := get_drawing(view_model.step).draw_overlay:
        draw_overlay(scene, view_model, view_model.step, renderer, camera)

    em, theme = scene.style.em, scene.style.theme
    if key_text := renderer.node_style.key_text:
        footer = scene.area.split_top(scene.area.height - KEY_HEIGHT * em)[1]
        scene["key", "band"] = Box(footer, theme.background)
        size = scene.style.get_font_size(0.85)
        scene.add_text(("key", "text"), key_text, footer.inset(0.5 * em), size, theme.muted, anchor="center")
    header, _ = scene.area.split_top(HEADER_HEIGHT * em)
    scene["header", "band"] = Box(header.inset(-2)._replace(top=header.top - 2), theme.background)
    scene.hotspots.append((header, None))
    strip = header.inset(0.9 * em)._replace(right=header.right - toolbar_width - 0.9 * em)
    title, rest = strip.split_left(3.2 * em)
    if rest.width - em < measure_legend(scene.style, view_model.tree) <= strip.width + 0.9 * em:
        draw_legend(scene, view_model.tree, strip._replace(left=header.left))  # replaces the title
        return
    scene.add_text(("header", "title"), "Tree", title, scene.style.get_font_size(), theme.foreground, bold=True)
    viewport, world = get_tree_viewport(scene, renderer, view_model.step), renderer.world
    visible = camera.to_world(viewport).inset(-em, -em)
    is_all_visible = visible.contains_point(world.left, world.top) and visible.contains_point(world.right, world.bottom)
    if not is_all_visible and rest.width > 24 * em:
        corner, rest = rest.split_left(7 * em)
        renderer.draw_overview(scene, camera, viewport, corner.inset(0, 0.15 * em))
    draw_legend(scene, view_model.tree, rest.split_left(em)[1])


def format_node_details(node: Node) -> list[str]:
    """Return lines with `node`'s condition, row count, statistics, plane and stop reason."""
    tree, condition = node.tree, node.condition
    fractions = (
        f"{format_percent(node.weight / tree.weights[0])} of all, "
        f"{format_percent(tree.branch_fractions[node.index])} of its parent's"
    )
    lines = [
        abbreviate_sums(tree, condition.format_text(brief=True)) if condition else "The root",
        format_count(node.weight) + f": {fractions}" * bool(condition),
    ]
    if node.weight:
        lines.append(format_statistics(tree, node.statistics))
    if isinstance(plane := node.test, HyperplaneTest):
        lines.append(f"Plane {get_node_number(node)}: {plane.equation}")
    if node.is_leaf and node.stop:
        lines.append(f"A leaf: {STOP_LABELS[node.stop]}")
    return lines


def draw_details(scene: Scene, lines: list[str], subject: Area) -> None:
    """Draw `lines` in a box, in the bottom corner that is further from `subject`."""
    style, size = scene.style, scene.style.get_font_size(0.9)
    em, area = style.em, scene.area.inset(0.5 * style.em, 0.5 * style.em)
    width = min(max(style.measure_text(line, size, True) for line in lines) + em, 0.6 * area.width)
    lines = [*lines[:-1], *style.wrap_text(lines[-1], width - em, size)]  # a plane's equation can be long
    if len(lines) > (max_lines := max(int(area.height / (1.3 * em)) - 3, 4)):
        lines[max_lines - 2 : -1] = ["…"]
    card = area._replace(top=area.bottom - (1.3 * len(lines) + 0.6) * em)
    card = card.split_left(width)[0] if subject.x > area.x else card.split_left(area.width - width)[1]
    scene["details", "card"] = Box(card, style.theme.window_background, style.theme.grey, radius=0.3 * em)
    rest = card.inset(0.5 * em, 0.3 * em)
    for index, line in enumerate(lines):
        strip, rest = rest.split_top(1.3 * em)
        scene.add_text(("details", index), line, strip, size, style.theme.foreground, bold=index == 0)


def assign_node_roles(view_model: StepViewModel) -> dict[int, NodeRole]:
    roles, drawing = {}, get_drawing(view_model.step)
    if drawing.highlights_subtree:
        roles = {node.index: NodeRole.HIGHLIGHTED for node, _ in view_model.node.iterate_preorder()}
    if view_model.highlighted_nodes:
        roles = dict.fromkeys(view_model.highlighted_nodes, NodeRole.HIGHLIGHTED)
    if isinstance(view_model.selection, CaseSelection) and view_model.decision_path:
        return roles | {node.index: NodeRole.ACTIVE for node, _ in view_model.decision_path.levels[-1]}
    if view_model.is_preview:
        roles |= {
            child.index: NodeRole.PREVIEW for child in Node(view_model.displayed_tree, view_model.step.node).children
        }
    if not drawing.shows_whole_tree(view_model.step):
        roles[view_model.step.node] = NodeRole.TESTING if view_model.is_preview else NodeRole.ACTIVE
    return roles


def _draw_badges(scene: Scene, view_model: StepViewModel, renderer: TreeRenderer, camera: Camera) -> None:
    if not view_model.hides_scores:
        for leaf, text in get_drawing(view_model.step).get_badges(view_model.step).items():
            if (leaf, "box") in scene.items and (size := renderer.get_node_font_size(leaf, camera)):
                area = renderer.get_node_area(leaf, camera)
                _draw_badge(scene, leaf, text, (area.x, area.bottom), max(size - 1, MIN_FONT_SIZE))


def _draw_badge(scene: Scene, node: int, text: str, position: Point, size: int) -> None:
    theme, width = scene.style.theme, scene.style.measure_text(text, size, True) + 0.8 * size
    badge = Area.from_centre(position[0], position[1] + 0.4 * size, width, 1.25 * size)
    scene[node, "badge"] = Box(badge, theme.accent, radius=0.5 * size)
    scene[node, "badge text"] = Text((badge.x, badge.y), theme.background, text, size, True, "center")


def _draw_case(scene: Scene, view_model: StepViewModel, renderer: TreeRenderer, camera: Camera) -> None:
    if not (isinstance(view_model.selection, CaseSelection) and view_model.decision_path):
        return
    entries = [entry for entry in view_model.decision_path.levels[-1] if renderer.layout.is_visible(entry[0].index)]
    for number, (node, fraction) in enumerate(entries[:MAX_MOVING_MARKS]):
        area, size = renderer.get_node_area(node.index, camera), 1.5 * scene.style.em * max(fraction, 0.2) ** 0.5
        scene["case", number] = Mark((area.left, area.top), scene.style.theme.accent, "star", size)


def _animate_rows(scene: Scene, view_model: StepViewModel, renderer: TreeRenderer, camera: Camera) -> None:
    """Animate rows to the children of a split, or to the leaves (validation, raising)."""
    step, tree = view_model.step, renderer.tree
    if view_model.selection or not (route_samples := get_drawing(step).route_samples):
        return
    sample: Samples = step.samples[sample_evenly(len(step.samples), MAX_MOVING_MARKS)]
    destinations = [(row, n) for n, part in route_samples(view_model, tree, sample).items() for row in part.rows]
    for row, index in sorted(destinations)[: 2 * MAX_MOVING_MARKS]:
        lineage = [node.index for node in Node(tree, index).path_nodes[len(step.path) + 1 :]]
        if lineage and renderer.layout.is_visible(index):
            start, end = renderer.get_node_area(step.node, camera), renderer.get_node_area(index, camera)
            offset = 0.35 * float(np.sin(row * 2.4))  # spreads rows over the node's width
            route = [point for node in lineage for point in renderer.get_edge_points(node, camera)]
            route = [(start.x + offset * start.width, start.y), *route, (end.x + offset * end.width, end.y)]
            mark = make_target_mark(
                scene.style.theme, tree, view_model.data.y[row], 0, 0, scene.style.get_font_size(0.9)
            )
            scene.moving_marks.append((mark, route))
