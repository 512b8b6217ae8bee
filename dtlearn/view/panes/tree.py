"""Tree rendering, with viewport culling and less detail at smaller scales."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from dtlearn.engine.problem import Problem
from dtlearn.model.arrays import Ints
from dtlearn.model.dataset import Samples
from dtlearn.model.tree import Tree
from dtlearn.view.display_options import DisplayOptions
from dtlearn.view.graphics.camera import Camera, fit_camera
from dtlearn.view.graphics.scene import Area, Box, Point, Scene
from dtlearn.view.graphics.style import Style
from dtlearn.view.graphics.tree_layout import Layout, compute_layout
from dtlearn.view.nodes.base import NodeRole, NodeStyle, PlacedNode
from dtlearn.view.nodes.distribution import DistributionStyle
from dtlearn.view.nodes.dtview import DtviewStyle
from dtlearn.view.nodes.edges import Edge, draw_band_edge, draw_edge_label, draw_line_edge
from dtlearn.view.nodes.geometry import Geometry, Placement
from dtlearn.view.nodes.textbook import TextbookStyle
from dtlearn.view.selection import NodeSelection
from dtlearn.view.widgets.parts import sample_evenly

MAX_DRAWN_NODES = 600  # drawn at once
ROOT_BAND_WIDTH, ROOT_LINE_WIDTH = 2.6, 0.5  # ems, of an edge that has all the rows
NODE_STYLES: dict[str, type[NodeStyle]] = {
    "textbook": TextbookStyle,
    "distribution": DistributionStyle,
    "dtview": DtviewStyle,
}


@dataclass(frozen=True, eq=False)
class TreeRenderer:
    """Draws `tree`. `problem` supplies the impurity measure, and the rows for the distribution style."""

    tree: Tree
    style: Style
    display_options: DisplayOptions = field(default_factory=DisplayOptions)
    collapsed: frozenset[int] = frozenset()
    problem: Problem | None = None
    samples: Samples | None = None  # at the root; by default the training set
    hides_scores: bool = False

    @cached_property
    def layout(self) -> Layout:
        return compute_layout(self.tree, self.collapsed, self.display_options.ghosts, self.display_options.centred)

    @cached_property
    def node_style(self) -> NodeStyle:
        samples = self.problem.training_samples if self.problem and self.samples is None else self.samples
        style_class = NODE_STYLES[self.display_options.node_style]
        return style_class(self.style, self.display_options, self.problem, samples, self.hides_scores)

    @cached_property
    def geometry(self) -> Geometry:
        return Geometry(self.tree, self.layout, self.node_style)

    @property
    def world(self) -> Area:
        return self.geometry.world

    def fit_camera(self, screen: Area, focus: list[int] | None = None) -> Camera:
        """Return a camera for the whole tree or, if that is too small, for the `focus` nodes."""
        shown = [node for node in focus or () if self.layout.is_visible(node)]
        margin = min(self.display_options.margin * self.style.em, screen.height / 4, screen.width / 4)
        bounds = self.geometry.compute_bounds(np.array(shown)) if shown else self.world
        return fit_camera(self.world, bounds, screen.inset(margin, margin))

    def compute_font_size(self, camera: Camera) -> int:
        """Return the font size that fits every node. The nodes of a level with spare breadth use a larger one."""
        return round(self.style.em * min(self.geometry.compute_text_zoom(camera), 1.7 * camera.zoom_y))

    def get_node_font_size(self, node: int, camera: Camera) -> int:
        """Return the font size of `node`, or 0 if it has no text."""
        return int(self.geometry.get_placement(camera).font_sizes[node])

    def get_node_area(self, node: int, camera: Camera) -> Area:
        return self._get_area(self.geometry.get_placement(camera), node)

    def get_edge_points(self, node: int, camera: Camera) -> list[Point]:
        """Return the centre line of the edge that leads to `node`."""
        return self._build_edge(self.geometry.get_placement(camera), node).compute_points()

    def draw_nodes(self, scene: Scene, camera: Camera, roles: Mapping[int, NodeRole]) -> None:
        """Draw the visible nodes and edges. A node absent from `roles` is plain or pruned."""
        layout, node_style, placement = self.layout, self.node_style, self.geometry.get_placement(camera)
        nodes, children = self._find_visible(scene.area, placement)
        placed = {index: self._place_node(placement, index, roles) for index in {*nodes, *children}}
        edges = {index: self._build_edge(placement, index) for index in children}
        for index, edge in edges.items():
            if node_style.has_edge_labels:
                draw_band_edge(scene, placed[index], edge)
            else:
                draw_line_edge(scene, placed[index], edge, self.style.theme.grey)
        for index in nodes:
            if node_style.has_edge_labels and index in edges and placed[index].font_size:
                draw_edge_label(scene, placed[index], edges[index], float(placement.slots[index]))
            node_style.draw_node(scene, placed[index])
            if not layout.is_pruned[index]:
                scene.hotspots.append((placed[index].area.inset(-2, -2), NodeSelection(index)))

        def get_position(group: Hashable) -> Point | None:
            if isinstance(group, int) and group >= 0 and layout.is_visible(group) and not layout.is_pruned[group]:
                area = self._get_area(placement, group)
                return area.x, area.y
            return None

        scene.get_position = get_position
        scene.get_parent = lambda group: (
            int(layout.visible_tree.parents[group]) if isinstance(group, int) and group else None
        )

    def draw_overview(self, scene: Scene, camera: Camera, screen: Area, corner: Area) -> None:
        """Draw a minimap of the tree in `corner`, with the viewport outlined."""
        theme, world, viewport = self.style.theme, self.world, camera.to_world(screen)
        inner = corner.inset(4, 4)

        def to_overview(x: float, y: float) -> Point:
            u, v = (x - world.left) / world.width, (y - world.top) / world.height
            return inner.left + inner.width * min(max(u, 0), 1), inner.top + inner.height * min(max(v, 0), 1)

        scene["overview", "card"] = Box(corner, theme.background, theme.border)
        frame = (*to_overview(viewport.left, viewport.top), *to_overview(viewport.right, viewport.bottom))
        scene["overview", "frame"] = Box(frame, theme.highlight, theme.accent)
        shown = self.layout.visible_nodes
        for node in shown[sample_evenly(len(shown), 80)].tolist():
            area = camera.to_world(self.get_node_area(node, camera))
            scene["overview", node] = Box(Area.from_centre(*to_overview(area.x, area.y), 3, 2), theme.muted)

    def _get_area(self, placement: Placement, node: int) -> Area:
        centre, radius, start = (
            placement.centres.item(node),
            placement.breadths.item(node) / 2,
            placement.starts.item(node),
        )
        return self.geometry.make_area(centre - radius, start, centre + radius, start + placement.lengths.item(node))

    def _place_node(self, placement: Placement, index: int, roles: Mapping[int, NodeRole]) -> PlacedNode:
        node = self.geometry.get_node(index)
        role = NodeRole.PRUNED if self.layout.is_pruned[index] else roles.get(index, NodeRole.PLAIN)
        is_collapsed = index in self.collapsed and not node.is_leaf
        return PlacedNode(node, self._get_area(placement, index), placement.font_sizes.item(index), role, is_collapsed)

    def _build_edge(self, placement: Placement, node: int) -> Edge:
        """Return the edge to `node`. Bands leave a parent side by side, so their widths add up to the parent's."""
        tree, has_bands = self.layout.visible_tree, self.node_style.has_edge_labels
        parent, weights = tree.parents.item(node), self.tree.weights
        root_width = (ROOT_BAND_WIDTH if has_bands else ROOT_LINE_WIDTH) * self.style.em * placement.edge_zoom
        scale, offset = root_width / (weights.item(0) or 1), 0.0
        if has_bands:
            preceding = float(weights[tree.nodes["first_child"].item(parent) : node].sum())
            offset = scale * (preceding + (weights.item(node) - weights.item(parent)) / 2)
            radius = placement.breadths.item(parent) / 2
            offset = min(max(offset, -radius), radius)
        start = placement.centres.item(parent) + offset, placement.starts.item(parent) + placement.lengths.item(parent)
        end = placement.centres.item(node), placement.starts.item(node)
        shape = self.display_options.edges or self.node_style.edge_shape
        if shape == "curved" and end[1] - start[1] < 8:  # pixels; too short to show a curve
            shape = "direct"
        return Edge(start, end, scale * weights.item(node) + (not has_bands), shape, self.geometry.is_vertical)

    def _find_visible(self, screen: Area, placement: Placement) -> tuple[list[int], list[int]]:
        """Return the nodes to draw and those whose edges to draw, thinned where dense."""
        shown, (low, start, high, end) = self.layout.visible_nodes, self.geometry.make_area(*screen)
        centres, starts = placement.centres, placement.starts
        lows, highs, ends = centres - placement.slots / 2, centres + placement.slots / 2, starts + placement.lengths

        def filter_visible(nodes: Ints, parents: Ints) -> list[int]:
            is_along = (np.maximum(highs[nodes], highs[parents]) >= low) & (
                np.minimum(lows[nodes], lows[parents]) <= high
            )
            found, cell_size = nodes[is_along & (ends[nodes] >= start) & (starts[parents] <= end)], 3.0
            while len(found) > MAX_DRAWN_NODES:
                cells = centres[found] // cell_size * 1e6 + starts[found] // cell_size
                found, cell_size = found[np.sort(np.unique(cells, return_index=True)[1])], cell_size * 1.4
            return list(found.tolist())

        return filter_visible(shown, shown), filter_visible(shown[1:], self.layout.visible_tree.parents[shown[1:]])
