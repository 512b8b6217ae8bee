"""The size and position of every node: in world coordinates, and on screen under a camera."""

from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from dtlearn.model.arrays import Floats, Ints
from dtlearn.model.tree import Node, Tree
from dtlearn.view.graphics.camera import Camera
from dtlearn.view.graphics.scene import Area
from dtlearn.view.graphics.tree_layout import Layout, spread_centres
from dtlearn.view.nodes.base import NodeStyle
from dtlearn.view.nodes.edges import LABEL_SCALE, MAX_LABEL_WIDTH
from dtlearn.view.nodes.labels import format_outcome

MAX_MEASURED_NODES, MAX_MEASURED_EXPORT_NODES = 48, 600  # the others take the size of the largest of their kind
MIN_LABEL_ZOOM, MIN_LABEL_SIZE = 0.78, 9  # nodes shrink less than the tree, to keep this font size (ratio; pixels)
TOP_LEVEL_COUNT = 3  # the levels that keep their labels however deep the tree is
MAX_TOP_FRACTION = 0.65  # of the tree's length that those levels may take
REDUCED_GAP = 0.35  # ems, between the nodes of a level that omits its counts
MAX_LABELLED_LEVEL_SIZE = 40  # nodes; a larger level is never spread


class Placement(NamedTuple):
    """Screen geometry, indexed by node. Breadth runs along a level, and length from level to level."""

    centres: Floats
    breadths: Floats
    slots: Floats  # the breadth reserved for the node and its edge label
    starts: Floats
    lengths: Floats
    font_sizes: Ints  # 0 where there is no space for text
    edge_zoom: float


@dataclass(frozen=True, eq=False)
class Geometry:
    """World coordinates are pixels at zoom 1."""

    tree: Tree
    layout: Layout
    node_style: NodeStyle
    _placements: dict[Camera, Placement] = field(default_factory=dict, init=False)

    @property
    def is_vertical(self) -> bool:
        return self.node_style.display_options.direction == "vertical"

    def get_node(self, index: int) -> Node:
        """Return the node at `index`. A pruned node keeps the test that it had."""
        return Node(self.layout.visible_tree if self.layout.is_pruned[index] else self.tree, index)

    @cached_property
    def _sizes(self) -> tuple[Floats, Floats, Floats, Floats]:
        """The breadth and length of each node, the width of its edge label, and its breadth without counts."""
        style, options, layout = self.node_style.style, self.node_style.display_options, self.layout
        measured = layout.visible_nodes[: MAX_MEASURED_NODES if style.is_interactive else MAX_MEASURED_EXPORT_NODES]
        rows = [(*self.node_style.measure_node(self.get_node(i)), self._measure_label(i)) for i in measured.tolist()]
        sizes, measured_sizes = np.zeros((len(layout.depths), 4)), np.array(rows)
        is_leaf = (
            np.where(layout.is_pruned, layout.visible_tree.nodes["n_children"], self.tree.nodes["n_children"]) == 0
        )
        for is_kind in (is_leaf, ~is_leaf):
            examples = measured_sizes[is_kind[measured]]
            sizes[is_kind] = (examples if len(examples) else measured_sizes).max(axis=0)
        sizes[measured] = measured_sizes
        widths, heights, title_widths, label_widths = sizes.T * style.em
        for lengths, requested in ((widths, options.node_width), (heights, options.node_height)):
            if requested:
                lengths[:] = requested * style.em
        if self.is_vertical:
            return widths, heights, label_widths, np.minimum(widths, np.maximum(title_widths, label_widths))
        return heights, widths, label_widths, np.minimum(heights, self.node_style.reduced_heights[0] * style.em)

    def _measure_label(self, index: int) -> float:
        node, style = Node(self.layout.visible_tree, index), self.node_style.style
        if not (self.node_style.has_edge_labels and node.parent and (test := node.parent.test)):
            return 0
        size = style.get_font_size(LABEL_SCALE)
        return min(style.measure_text(format_outcome(test, node.branch), size) / style.em + 0.3, MAX_LABEL_WIDTH)

    @cached_property
    def _slots(self) -> Floats:
        breadths, _, label_widths, _ = self._sizes
        gap = self.node_style.display_options.sibling_gap * self.node_style.style.em
        return (np.maximum(breadths, label_widths) if self.is_vertical else breadths) + gap

    @cached_property
    def _centres(self) -> Floats:
        return _compute_centres(self.layout, self._slots.tobytes())

    @cached_property
    def _level_starts(self) -> Floats:
        """The start of each level, and of the one after the last."""
        (_, lengths, label_widths, _), shown, em = self._sizes, self.layout.visible_nodes, self.node_style.style.em
        level_count = len(self.layout.visible_tree.levels)
        level_lengths, level_labels = np.zeros(level_count), np.zeros(level_count + 1)
        np.maximum.at(level_lengths, self.layout.depths[shown], lengths[shown])
        if not self.is_vertical:
            np.maximum.at(level_labels, self.layout.depths[shown], label_widths[shown])
        gap = (self.node_style.display_options.level_gap or self.node_style.level_gap) * em
        return np.concatenate([[0], np.cumsum(level_lengths + gap + level_labels[1:])])

    @cached_property
    def world(self) -> Area:
        return self.compute_bounds(self.layout.visible_nodes)

    def compute_bounds(self, nodes: Ints) -> Area:
        gap = self.node_style.display_options.sibling_gap * self.node_style.style.em
        centres, radii = self._centres[nodes], (self._slots[nodes] - gap) / 2
        starts = self._level_starts[self.layout.depths[nodes]]
        ends = starts + self._sizes[1][nodes]
        return self.make_area((centres - radii).min(), starts.min(), (centres + radii).max(), ends.max())

    def make_area(self, low: float, start: float, high: float, end: float) -> Area:
        """Return the area from `low` to `high` along a level, and from `start` to `end` across levels."""
        return Area(*map(float, (low, start, high, end) if self.is_vertical else (start, low, end, high)))

    def compute_text_zoom(self, camera: Camera) -> float:
        """Return the scale of the text that fits every node. It shrinks more slowly than a node's height."""
        return min(camera.zoom_x, camera.zoom_y**0.4 if camera.zoom_y < 1 and self.is_vertical else camera.zoom_y)

    def get_placement(self, camera: Camera) -> Placement:
        if camera not in self._placements:
            self._placements[camera] = self._compute_placement(camera)
        return self._placements[camera]

    def _compute_placement(self, camera: Camera) -> Placement:
        """Scale the tree by `camera`, then enlarge and spread each level whose labels fit in the tree's breadth."""
        (breadths, lengths, _, reduced_breadths), em, world = self._sizes, self.node_style.style.em, self.world
        axes = (camera.shift_x, camera.zoom_x, world[::2]), (camera.shift_y, camera.zoom_y, world[1::2])
        (shift, zoom, extent), (level_shift, level_zoom, _) = axes if self.is_vertical else axes[::-1]
        text_zoom = max(self.compute_text_zoom(camera), MIN_LABEL_ZOOM, min(MIN_LABEL_SIZE / em, 1))
        level_starts = level_shift + self._scale_levels(level_zoom, text_zoom)
        placement = Placement(
            shift + zoom * self._centres,
            zoom * breadths,
            zoom * self._slots,
            level_starts[self.layout.depths],
            np.minimum(level_zoom * lengths, 0.6 * np.diff(level_starts)[self.layout.depths]),
            np.zeros(len(lengths), dtype=np.intp),
            min(text_zoom, 1.3 * float(level_starts[1] - level_starts[0]) / self._level_starts[1]),
        )
        low, high = (shift + zoom * edge for edge in extent)
        if min(zoom, level_zoom) >= text_zoom:
            placement.font_sizes[:], placement.lengths[:] = round(text_zoom * em), text_zoom * lengths
            return placement
        for depth, level in enumerate(self.layout.visible_tree.levels):
            pitch, max_scale = float(level_starts[depth + 1] - level_starts[depth]), text_zoom
            if pitch < MIN_LABEL_SIZE:
                continue
            if not self.is_vertical:
                max_scale = min(max_scale, pitch / float(self._level_starts[depth + 1] - self._level_starts[depth]))
            level_breadths, slots, scale = breadths[level], self._slots[level], min(max_scale, zoom)
            is_reduced = False
            if scale < max_scale and len(level) <= MAX_LABELLED_LEVEL_SIZE:
                if is_reduced := float((high - low) / slots.sum() * em) < min(MIN_LABEL_SIZE + 1, max_scale * em):
                    level_breadths, slots = reduced_breadths[level], reduced_breadths[level] + REDUCED_GAP * em
                scale = max(scale, min(max_scale, (high - low) / slots.sum()))
            size = int(scale * em + 0.3)
            if size < MIN_LABEL_SIZE - 1 or not (max_length := self._fit_length(level, pitch, scale, is_reduced)):
                continue
            placement.font_sizes[level] = size
            placement.lengths[level] = np.minimum(scale * lengths[level], max_length)
            placement.breadths[level] = np.maximum(min(zoom, 1.1 * scale), scale) * level_breadths
            if scale > zoom:
                placement.slots[level] = scale * slots
                placement.centres[level] = spread_centres(placement.centres[level], scale * slots, low, high)
        return placement

    def _scale_levels(self, zoom: float, text_zoom: float) -> Floats:
        """Return the level starts at `zoom`, with the top levels long enough for text at the others' expense."""
        starts, min_pitch = (
            zoom * self._level_starts,
            (self.node_style.reduced_heights[-1] + 1.6) * self.node_style.style.em,
        )
        for count in range(min(TOP_LEVEL_COUNT, len(starts) - 2), 0, -1):
            top_end = text_zoom * (count * min_pitch if self.is_vertical else self._level_starts[count])
            if top_end <= starts[count]:
                break
            if top_end <= MAX_TOP_FRACTION * starts[-1]:
                return np.interp(starts, (0, starts[count], starts[-1]), (0, top_end, starts[-1]))
        return starts

    def _fit_length(self, level: Ints, pitch: float, scale: float, is_reduced: bool) -> float:
        """Return the greatest length of the nodes of `level` that leaves space for edges; 0 if text does not fit."""
        size, full_length = scale * self.node_style.style.em, scale * float(self._sizes[1][level].max())
        available = pitch - (1.6 if self.node_style.has_edge_labels else 0.8) * size
        if not self.is_vertical or (available >= 0.88 * full_length and not is_reduced):
            return min(full_length, max(available, 0.88 * full_length))
        heights = [height * size for height in self.node_style.reduced_heights]
        fallback = heights[-1] if pitch >= heights[-1] + 0.5 * size else 0
        return next((height for height in heights if height <= available), fallback)


# No module-level cache may hold a Style: the window's refers to Tk objects, which must not outlive the window.
@lru_cache(8)
def _compute_centres(layout: Layout, slots: bytes) -> Floats:
    return layout.compute_positions(np.frombuffer(slots))
