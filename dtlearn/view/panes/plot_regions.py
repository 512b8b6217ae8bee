"""The decision region of each leaf in a two-attribute plot."""

from collections.abc import Iterator
from itertools import pairwise
from math import inf
from typing import NamedTuple

from dtlearn.model.conditions import Condition, IntervalCondition, MembershipCondition
from dtlearn.model.split_tests import HyperplaneTest, Test
from dtlearn.model.tree import Node
from dtlearn.view.oblique.polygons import HalfSpace

Span = tuple[float, float]
PlotColumns = tuple[int | None, int | None]
UNBOUNDED_SPANS = [(-inf, inf)], [(-inf, inf)]


class Region(NamedTuple):
    node: Node
    spans: tuple[list[Span], list[Span]]  # along each axis; a nominal value is the unit span around its code
    is_resolved: bool  # False if the node tests an attribute that is not plotted
    half_spaces: tuple[HalfSpace, ...] = ()  # of the oblique tests that also bound it


def generate_regions(focus: Node, columns: PlotColumns, max_regions: int = 400) -> Iterator[Region]:
    """Yield the regions. At a test on an unplotted attribute, follow the branch to `focus`."""
    next_on_path = {node.parent.index: node for node in focus.path_nodes if node.parent}
    queue = [Region(focus.tree.root, UNBOUNDED_SPANS, True)]
    for region in queue:
        node, test = region.node, region.node.test
        if test and is_plottable(test, columns) and len(queue) + test.branch_count <= max_regions:
            queue += [_restrict_region(region, test, child, columns) for child in node.children]
        elif node.index in next_on_path:
            queue.append(region._replace(node=next_on_path[node.index]))
        else:
            yield region._replace(is_resolved=test is None)


def compute_region(node: Node, columns: PlotColumns) -> Region:
    region = Region(node.tree.root, UNBOUNDED_SPANS, True)
    for parent, child in pairwise(node.path_nodes):
        if (test := parent.test) and is_plottable(test, columns):
            region = _restrict_region(region, test, child, columns)
    return region._replace(node=node)


def is_plottable(test: Test, columns: PlotColumns) -> bool:
    return all(column in columns for column in test.columns)


def _restrict_region(region: Region, test: Test, child: Node, columns: PlotColumns) -> Region:
    if isinstance(test, HyperplaneTest) and len(test.columns) > 1:
        return region._replace(node=child, half_spaces=(*region.half_spaces, (test, child.branch)))
    axis, spans = columns.index(test.column), region.spans
    branch_spans = (
        _compute_plane_spans(test, child.branch)
        if isinstance(test, HyperplaneTest)
        else compute_condition_spans(test.get_condition(child.branch))
    )
    narrowed = _intersect_spans(spans[axis], branch_spans)
    return region._replace(node=child, spans=(spans[0], narrowed) if axis else (narrowed, spans[1]))


def _compute_plane_spans(plane: HyperplaneTest, branch: int) -> list[Span]:
    """Return the spans of `branch` for a `plane` that uses only one attribute."""
    first = plane.attribute.terms[0]
    if first.code is None:
        threshold = plane.threshold / first.weight
        return [(threshold, inf) if (first.weight > 0) == bool(branch) else (-inf, threshold)]
    weights = {term.code: term.weight for term in plane.attribute.terms}
    codes = range(len(first.attribute.labels))
    return [(code - 0.5, code + 0.5) for code in codes if (weights.get(code, 0) > plane.threshold) == branch]


def compute_condition_spans(condition: Condition) -> list[Span]:
    if isinstance(condition, IntervalCondition):
        return [(condition.low.value if condition.low else -inf, condition.high.value if condition.high else inf)]
    assert isinstance(condition, MembershipCondition)
    codes = range(len(condition.attribute.labels)) if condition.negated else sorted(condition.codes)
    return [(code - 0.5, code + 0.5) for code in codes if (code in condition.codes) != condition.negated]


def _intersect_spans(spans: list[Span], others: list[Span]) -> list[Span]:
    pairs = ((max(span[0], other[0]), min(span[1], other[1])) for span in spans for other in others)
    return [(low, high) for low, high in pairs if low < high]
