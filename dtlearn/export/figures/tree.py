"""Renders a whole tree, cropped to its size. A tree that is too large is folded to fit."""

import heapq
from bisect import bisect_left
from dataclasses import replace

from dtlearn.engine.problem import Problem
from dtlearn.export.backends.display_list import DisplayList
from dtlearn.export.backends.render_context import RenderContext
from dtlearn.model.split_tests import HyperplaneTest
from dtlearn.model.tree import Node, Tree
from dtlearn.view.graphics.camera import Camera
from dtlearn.view.graphics.scene import Area, Point, Scene, Text
from dtlearn.view.nodes.base import NodeRole
from dtlearn.view.oblique.text import format_sum_symbol, has_long_sums
from dtlearn.view.panes.tree import MAX_DRAWN_NODES, TreeRenderer
from dtlearn.view.widgets.parts import draw_legend, measure_legend

Roles = dict[int, NodeRole]

DEFAULT_MAX_SIZE = 200, 130  # ems
STRIP_HEIGHT = 2.0  # ems, for the legend and for the caption
LINE_HEIGHT, TEXT_WIDTH = 1.3, 44  # ems, for equations under the tree
NO_NODES: frozenset[int] = frozenset()


def render_tree(
    context: RenderContext,
    tree: Tree,
    max_width: float | None = None,
    max_height: float | None = None,
    folded: frozenset[int] = NO_NODES,
    roles: Roles | None = None,
    problem: Problem | None = None,
) -> DisplayList:
    """Render `tree` within `max_width` and `max_height`, in ems. By default the root's branches all fit."""
    em, renderer = context.style.em, build_tree_renderer(context, tree, folded, problem)
    if context.display_options.node_style == "distribution" and not renderer.node_style.samples:
        context.add_notice("distribution", "A saved tree has no rows to chart, so its nodes show only their counts.")
    top_level = replace(renderer, collapsed=frozenset(child.index for child in tree.root.children)).world
    if max_width is None:
        max_width, max_height = (
            max(default, min(side / em + 4 * STRIP_HEIGHT + 2 * context.display_options.margin, 5 * default))
            for default, side in zip(DEFAULT_MAX_SIZE, (top_level.width, top_level.height), strict=True)
        )
    max_size = max_width * em, (max_height or max(DEFAULT_MAX_SIZE[1], max_width / 2)) * em
    scene = build_tree_scene(context, renderer, max_size, roles=roles)
    return DisplayList(*scene.area[2:], context.style.theme.background, [context.create_layer(scene.area, scene.items)])


def build_tree_renderer(
    context: RenderContext, tree: Tree, folded: frozenset[int] = NO_NODES, problem: Problem | None = None
) -> TreeRenderer:
    return TreeRenderer(tree, context.style, context.display_options, folded, problem)


def _list_equations(context: RenderContext, scene: Scene, tree: Tree, max_size: Point) -> list[str]:
    """Return the hyperplane equations that did not fit in their nodes, as many as fit in `max_size`."""
    style, lines = scene.style, list[str]()
    nodes = (Node(tree, index) for index in tree.internal_nodes.tolist() if (index, "title") in scene.items)
    for node in nodes:
        label, plane = scene.items[node.index, "title"], node.test
        if isinstance(plane, HyperplaneTest) and isinstance(label, Text) and plane.attribute.name not in label.text:
            text = f"{format_sum_symbol(node)} = {plane.attribute.name}"
            lines += style.wrap_text(text, max_size[0], style.get_font_size(0.9), indent="      ")
    if len(lines) > (max_lines := max(int(max_size[1] / (LINE_HEIGHT * style.em)), 1)):
        context.add_notice("planes", "The picture has no room for every plane. The rules give them in full.")
        lines[max_lines - 1 :] = ["… The rules give the planes in full."]
    return lines


def build_tree_scene(
    context: RenderContext, renderer: TreeRenderer, max_size: Point, min_zoom: float = 1, roles: Roles | None = None
) -> Scene:
    """Draw the legend and the tree within `max_size`, scaling down to `min_zoom` and then folding."""
    tree, style, em = renderer.tree, renderer.style, renderer.style.em
    margin, top = (renderer.display_options.margin + 0.4) * em, STRIP_HEIGHT * em
    viewport = max(max_size[0] - 2 * margin, em), max(max_size[1] - 2 * margin - top - STRIP_HEIGHT * em, em)
    fitted = fold_to_fit(renderer, (viewport[0] / min_zoom, viewport[1] / min_zoom))
    caption, world = f"{report_folding(context, renderer, fitted)} {renderer.node_style.key_text}".strip(), fitted.world
    zoom = min(viewport[0] / world.width, viewport[1] / world.height, 1)

    legend_width = measure_legend(style, tree) + em
    height = world.height * zoom + 2 * margin + top + STRIP_HEIGHT * em * bool(caption)
    widths = world.width * zoom, legend_width, style.measure_text(caption, style.get_font_size(0.9)), 0.7 * height
    scene = context.create_scene(
        min(max(*widths, TEXT_WIDTH * em * has_long_sums(tree)), viewport[0]) + 2 * margin, height, em
    )
    shift = scene.area.x - zoom * world.x, margin + top - zoom * world.top
    fitted.draw_nodes(scene, Camera(*shift, zoom, zoom), roles or {})
    inner = scene.area.inset(margin, margin / 2)
    draw_legend(scene, tree, inner.split_top(top)[0])
    if caption:
        strip = inner.split_top(inner.height - STRIP_HEIGHT * em)[1]
        scene.add_text(("caption",), caption, strip, style.get_font_size(0.9), style.theme.muted, anchor="center")
    for number, line in enumerate(_list_equations(context, scene, tree, (inner.width, max_size[1] - height))):
        scene["equation", number] = Text(
            (inner.left, scene.area.bottom), style.theme.foreground, line, style.get_font_size(0.9)
        )
        scene.area = scene.area._replace(bottom=scene.area.bottom + LINE_HEIGHT * em)
    return scene


def fold_to_fit(renderer: TreeRenderer, max_size: Point) -> TreeRenderer:
    """Fit `renderer` in `max_size` by hiding pruned nodes, then folding the nodes with the fewest rows."""

    def is_small_enough(candidate: TreeRenderer) -> bool:
        return len(candidate.layout.visible_nodes) <= MAX_DRAWN_NODES and _is_within(candidate.world, max_size)

    if is_small_enough(renderer):
        return renderer
    renderer = replace(renderer, display_options=replace(renderer.display_options, ghosts=False))
    order, inner = _order_by_weight(renderer), frozenset(renderer.tree.internal_nodes.tolist())

    def unfold_nodes(count: int) -> TreeRenderer:
        return replace(renderer, collapsed=inner.difference(order[:count]))

    return unfold_nodes(
        bisect_left(range(1, len(order) + 1), True, key=lambda count: not is_small_enough(unfold_nodes(count)))
    )


def report_folding(context: RenderContext, renderer: TreeRenderer, fitted: TreeRenderer) -> str:
    """Add a notice if `fitted` hides nodes of `renderer`, and return a short caption, or ""."""
    total, shown = (
        int((~candidate.layout.is_pruned[candidate.layout.visible_nodes]).sum()) for candidate in (renderer, fitted)
    )
    if shown == total:
        return ""
    count_text = f"{shown:,} of {renderer.tree.n_nodes:,} nodes"
    context.add_notice("fold", f"The tree is too large for the picture, so it is folded to {count_text}.")
    return f"Folded to {count_text}. A stacked node hides a subtree."


def _is_within(world: Area, max_size: Point) -> bool:
    return world.width <= max_size[0] and world.height <= max_size[1]


def _order_by_weight(renderer: TreeRenderer) -> list[int]:
    """Return the unfolded internal nodes by decreasing weight, each after its parent."""
    order: list[int] = []
    heap = [(0.0, 0)]
    while heap and len(order) < MAX_DRAWN_NODES:
        node = Node(renderer.tree, heapq.heappop(heap)[1])
        if not node.is_leaf and node.index not in renderer.collapsed:
            order.append(node.index)
            for child in node.children:
                heapq.heappush(heap, (-child.weight, child.index))
    return order
