"""Presentation of pruning by minimum description length (MDL)."""

from dtlearn.engine.evaluation.losses import compute_training_errors
from dtlearn.engine.problem import Problem
from dtlearn.engine.pruning.mdl import compute_leaf_bits, compute_test_bits
from dtlearn.model.tree import Node
from dtlearn.view.graphics.scene import Area, Box, Scene
from dtlearn.view.graphics.theme import select_text_colour
from dtlearn.view.oblique.text import is_oblique
from dtlearn.view.pruning.base import (
    DecisionStep,
    LeastCostPresenter,
    build_bottom_up_pseudocode,
    format_sum,
    get_compared_subtree,
)
from dtlearn.view.step_presenter import Pseudocode
from dtlearn.view.text.formula import make_formula_line, make_note
from dtlearn.view.text.line import Line
from dtlearn.view.text.numbers import format_fixed, format_weight

CODE_PARTS = "tests", "leaves", "exceptions"


class MdlPresenter(LeastCostPresenter):
    @staticmethod
    def build_pseudocode(problem: Problem) -> Pseudocode:
        return build_bottom_up_pseudocode(problem, "cost = the bits for the tree + the bits for its errors")

    def describe_comparison(self) -> str:
        costs = f"{self.subtree_cost} bits with {self.subtree_name}, and {self.leaf_cost} with a leaf"
        return f"The description length is {costs}."

    def format_cost_calculation(self) -> list[Line]:
        problem, step, comparison, node, decimals = self.problem, self.step, self.comparison, self.node, self.decimals
        # A pruned node has lost its children, but the tests that were below it have not.
        inner = {step.node, *(index for index, _ in comparison.cost_terms if step.tree.nodes["n_children"][index])}
        tests = sum(cost for index, cost in comparison.cost_terms if index in inner)
        leaves = [cost for index, cost in comparison.cost_terms if index not in inner]
        errors = node.weight - float(node.statistics.max())
        bits = compute_leaf_bits(node.weight, errors, problem.class_count)
        others = r" + E \log_2(\text{classes} - 1)" if problem.class_count > 2 else ""
        sources = [
            r"\text{test bits} = 1 + \log_2 \text{attributes} + \log_2 \text{choices}",
            *[r"\text{plane bits} = 1 + \text{terms} \times (\log_2 \text{attributes} + \log_2(N - 1))"]
            * is_oblique(step.tree),
            r"\text{leaf bits} = 1 + \log_2 \text{classes} + \log_2(N + 1) + \log_2 C(N, E)" + others,
        ]
        return [
            *(make_formula_line(source, role="note") for source in sources),
            format_sum("keep = tests + leaves", [tests, *leaves], comparison.subtree_cost, decimals),
            make_note(f"As a leaf: N = {format_weight(node.weight)} rows, E = {format_weight(errors)} misclassified."),
            format_sum("replace", list(bits if others else bits[:3]), comparison.leaf_cost, decimals),
        ]

    def get_cost_unit(self) -> str:
        return "bits"

    def draw_diagram(self, scene: Scene, area: Area) -> bool:
        _draw_description_lengths(scene, area, self.step)
        return True


def _draw_description_lengths(scene: Scene, area: Area, step: DecisionStep) -> None:
    """Draw the bits for tests, leaves and exceptions, of the subtree and of one leaf."""
    style, theme, em, size = scene.style, scene.style.theme, scene.style.em, scene.style.get_font_size(0.95)
    root, colours = get_compared_subtree(step), (theme.foreground, theme.grey, theme.error)
    nodes = [node for node, _ in root.iterate_preorder()]
    tests = sum(sum(compute_test_bits(node)) for node in nodes if not node.is_leaf)
    messages = {
        "keep": (tests, *_sum_leaf_bits([node for node in nodes if node.is_leaf])),
        "replace": (0.0, *_sum_leaf_bits([root])),
    }
    area = scene.add_heading("picture", area, "Description lengths", "bits")
    legend_area, area = area.split_top(1.8 * em)
    pitch, longest = min(area.height / 2, 4 * em), max(map(sum, messages.values()))
    legend_area = legend_area.split_left(4.5 * em)[1]
    for part, colour in zip(CODE_PARTS, colours, strict=True):
        scene["message", part] = Box(
            Area.from_centre(legend_area.left + 0.4 * em, legend_area.y, 0.8 * em, 0.8 * em), colour
        )
        legend_area = legend_area.split_left(1.2 * em)[1]
        legend_area = legend_area.split_left(
            scene.add_text(("message", part, "name"), part, legend_area, size, theme.foreground) + em
        )[1]
    for name, lengths in messages.items():
        row, area = area.split_top(pitch)
        label, track = row.inset(0, 0.18 * pitch).split_left(4.5 * em)
        scene.add_text(("message", name), name, label, size, theme.foreground, True)
        start = 0.0
        for part, bits, colour in zip(CODE_PARTS, lengths, colours, strict=True):
            segment, text = track.slice_width(start, start := start + bits / longest), format_fixed(bits, 1)
            if bits:
                scene["message", name, part] = Box(segment, colour)
            if style.measure_text(text, size, True) < segment.width:
                scene.add_text(
                    ("message", name, part, "bits"), text, segment, size, select_text_colour(colour), True, "center"
                )


def _sum_leaf_bits(nodes: list[Node]) -> tuple[float, float]:
    """Return the bits for the leaves with their classes, and for their exceptions."""
    target = nodes[0].tree.target
    bits = [
        compute_leaf_bits(node.weight, float(compute_training_errors(node.statistics, target)), len(target.labels))
        for node in nodes
    ]
    return sum(lengths[0] for lengths in bits), sum(sum(lengths[1:]) for lengths in bits)
