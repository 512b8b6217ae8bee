"""A textbook node that charts the tested attribute: a histogram by class, or a scatter plot of a numeric target."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from dtlearn.engine.partitioning import partition_samples
from dtlearn.engine.problem import Problem
from dtlearn.model.arrays import Floats
from dtlearn.model.attribute import Attribute
from dtlearn.model.dataset import Samples
from dtlearn.model.split_tests import NumericTest, Test
from dtlearn.model.tree import Node
from dtlearn.view.graphics.scene import Area, Box, Scene, Stroke, Text
from dtlearn.view.nodes.base import NodeRole, NodeSize, PlacedNode
from dtlearn.view.nodes.textbook import BAR_HEIGHT, TextbookStyle
from dtlearn.view.text.numbers import format_quantity
from dtlearn.view.text.tree_text import format_target
from dtlearn.view.widgets.parts import (
    MIN_FONT_SIZE,
    Scale,
    compute_jitter,
    get_target_colour,
    make_target_marks,
    sample_evenly,
)

CHART_WIDTH, CHART_HEIGHT, AXIS_HEIGHT = 12, 5.2, 1.1  # in multiples of the font size
BIN_COUNT = 20
MAX_SCREEN_POINTS, MAX_EXPORT_POINTS = 60, 400


class Distribution(NamedTuple):
    """A node's rows along the tested attribute. Positions are fractions of the axis."""

    samples: Samples  # those with a known value
    positions: Floats
    bin_edges: Floats
    counts: Floats  # shaped (bin, class); empty for a numeric target
    boundaries: list[float]  # between branches
    labels: list[str]  # the two ends of a numeric axis, or one for each bin


class DistributionStyle(TextbookStyle):
    def measure_node(self, node: Node) -> NodeSize:
        size = super().measure_node(node)
        if node.is_leaf or not self.samples:
            return size
        return size._replace(width=max(size.width, CHART_WIDTH), height=size.height + CHART_HEIGHT - BAR_HEIGHT)

    def draw_chart(self, scene: Scene, placed: PlacedNode, area: Area) -> None:
        theme, key, size = self.style.theme, placed.key, placed.font_size
        has_space = area.height >= 2.5 * size and placed.role != NodeRole.PRUNED
        if not (has_space and (distribution := self._get_distribution(placed.node))):
            super().draw_chart(scene, placed, Area.from_centre(area.x, area.y, area.width, min(area.height, size)))
            return
        plot, axis = area.split_top(area.height - AXIS_HEIGHT * size)
        label_size = max(round(0.75 * size), MIN_FONT_SIZE)
        if placed.node.tree.target.is_numeric:
            plot = self._draw_scatter(scene, placed, distribution, plot, label_size)
        else:
            self._draw_histogram(scene, placed, distribution, plot)
        scene[key, "axis"] = Stroke((plot.left, plot.bottom, plot.right, plot.bottom), theme.grey)
        for index, boundary in enumerate(distribution.boundaries):
            x = plot.left + boundary * plot.width
            scene[key, "threshold", index] = Stroke((x, plot.top, x, plot.bottom + 3), theme.foreground, 1, True)
        axis, count = axis._replace(left=plot.left), len(distribution.labels)
        is_numeric = isinstance(placed.node.test, NumericTest)
        for index, label in enumerate(distribution.labels):
            cell = axis.slice_width(index / count, (index + 1) / count).inset(0 if is_numeric else 1)
            if cell.width >= (self.style.measure_text(label, label_size) if is_numeric else 1.5 * label_size):
                anchor = "we"[index] if is_numeric else "center"
                scene.add_text((key, "tick", index), label, cell, label_size, theme.muted, anchor=anchor)

    def _get_distribution(self, node: Node) -> Distribution | None:
        if not (self.problem and (samples := self.samples) and (test := node.test)):
            return None
        for descendant in node.path_nodes[1:]:
            if descendant.parent and (parent_test := descendant.parent.test):
                samples = _get_cached_partition(self.problem, parent_test, samples)[descendant.branch]
        return compute_distribution(self.problem, test, samples)

    def _draw_histogram(self, scene: Scene, placed: PlacedNode, distribution: Distribution, plot: Area) -> None:
        heights = distribution.counts * (plot.height - 2) / distribution.counts.sum(axis=1).max()
        edges: list[float] = distribution.bin_edges.tolist()
        for bin_index, class_heights in enumerate(heights.tolist()):
            column = plot.slice_width(edges[bin_index], edges[bin_index + 1])
            column, bottom = column.inset(0.08 * column.width), plot.bottom
            for code, height in enumerate(class_heights):
                if height > 0:
                    colour = get_target_colour(self.style.theme, placed.node.tree, code)
                    segment = column._replace(top=bottom - max(height, 1), bottom=bottom)
                    scene[placed.key, "bin", bin_index, code], bottom = Box(segment, colour), bottom - height

    def _draw_scatter(
        self, scene: Scene, placed: PlacedNode, distribution: Distribution, area: Area, label_size: int
    ) -> Area:
        """Draw the rows and each branch's mean, over the whole target range. Return the area right of the y axis."""
        assert self.problem
        style, key, tree = self.style, placed.key, placed.node.tree
        labels = [format_target(tree, value) for value in tree.target_range]
        label_width = max(style.measure_text(label, label_size) for label in labels) + 3
        plot = area._replace(left=area.left + label_width) if label_width < area.width / 2 else area
        for label, y in zip(labels, (area.bottom - label_size / 2, area.top + label_size / 2), strict=True):
            if plot != area:
                scene[key, "y tick", label] = Text((plot.left - 3, y), style.theme.muted, label, label_size, False, "e")
        scale = Scale.from_values(np.array(tree.target_range), plot.bottom, plot.top)
        max_points = MAX_SCREEN_POINTS if style.is_interactive else MAX_EXPORT_POINTS
        shown = sample_evenly(len(distribution.samples), max_points)
        targets = self.problem.data.y[distribution.samples.rows[shown]]
        x = plot.left + distribution.positions[shown] * plot.width
        points = zip(x.tolist(), scale.map_values(targets).tolist(), strict=True)
        for index, mark in enumerate(make_target_marks(style.theme, tree, targets, points, 0.3 * placed.font_size)):
            scene[key, "point", index] = mark
        edges = [0.0, *distribution.boundaries, 1.0]
        children = [child for child in placed.node.children if child.weight]
        if len(children) == len(edges) - 1:  # otherwise a branch has no row with a known value
            for index, child in enumerate(children):
                span, y = plot.slice_width(edges[index], edges[index + 1]), scale(child.prediction)
                scene[key, "branch mean", index] = Stroke((span.left, y, span.right, y), style.theme.foreground, 2)
        return plot


@lru_cache(256)
def compute_distribution(problem: Problem, test: Test, samples: Samples) -> Distribution | None:
    """Bin `samples` by the value that `test` reads, so that no bin spans two branches. None if no value is known."""
    values = test.compute_values(problem.data.x, samples.rows)
    samples, values = samples[~np.isnan(values)], values[~np.isnan(values)]
    if not len(samples):
        return None
    if isinstance(test, NumericTest):
        scale = Scale.from_values(np.append(values, test.threshold), 0, 1, padding=0)
        positions, boundary = scale.map_values(values), scale(test.threshold)
        bin_count = min(BIN_COUNT, 2 * len(np.unique(values[:1000])))
        left_count = min(max(round(boundary * bin_count), 1), bin_count - 1)
        bins = np.floor((positions - boundary) * bin_count).astype(np.intp) + left_count
        bins = np.where(values > test.threshold, bins.clip(left_count, bin_count - 1), bins.clip(0, left_count - 1))
        if not problem.data.target.is_numeric:
            boundary = left_count / bin_count
        boundaries = [boundary]
        labels = [_format_tick(test.attribute, value, scale.high - scale.low) for value in (scale.low, scale.high)]
    else:
        codes, bins = np.unique(values, return_inverse=True)
        branches, bin_count = test.route_values(codes), len(codes)
        order = np.argsort(branches, kind="stable")
        bins = np.argsort(order)[bins]
        positions = (bins + 0.5 + 0.3 * compute_jitter(samples.rows)) / bin_count
        boundaries = ((np.flatnonzero(np.diff(branches[order])) + 1) / bin_count).tolist()
        labels = [test.attribute.format_value(code) for code in codes[order].tolist()]
    counts = np.zeros((bin_count, problem.class_count))
    if problem.class_count:
        np.add.at(counts, (bins, problem.classes[samples.rows]), samples.weights)
    return Distribution(samples, positions, np.linspace(0, 1, bin_count + 1), counts, boundaries, labels)


def _format_tick(attribute: Attribute, value: float, span: float) -> str:
    if attribute.is_date or attribute.has_unit:
        return attribute.format_value(value)
    return format_quantity(value, min(100 * span, 1e300))


_get_cached_partition = lru_cache(256)(partition_samples)
