"""The base classes of pruner presenters, and the formatting of costs that they share."""

import math

from dtlearn.engine.problem import Problem
from dtlearn.model.node_array import NO_TEST
from dtlearn.model.split_tests import HyperplaneTest
from dtlearn.model.steps.base import Step
from dtlearn.model.steps.pruning import (
    CompareCostsStep,
    KeepSubtreeStep,
    PruneSubtreeStep,
    PruningComparison,
    RaiseSubtreeStep,
)
from dtlearn.model.tree import Node
from dtlearn.view.graphics.scene import Area, Scene
from dtlearn.view.graphics.tree_layout import undo_pruning
from dtlearn.view.oblique.text import get_node_number
from dtlearn.view.step_presenter import Pseudocode
from dtlearn.view.text.formula import Term, format_equation, make_formula_line, make_note, sum_terms
from dtlearn.view.text.line import Line
from dtlearn.view.text.numbers import choose_precision, format_fixed, format_leaf_count, format_trimmed, truncate_text
from dtlearn.view.text.tree_text import format_prediction

DecisionStep = CompareCostsStep | PruneSubtreeStep | KeepSubtreeStep | RaiseSubtreeStep
MAX_SUM_LENGTH = 45  # characters for the terms of a sum


class PrunerPresenter:
    """Presents one pruning decision by its two costs alone. It serves every pruner that has no subclass."""

    chart_title = "Keep it, or prune it?"
    shows_leaf_rows = False  # whether the default diagram groups the step's samples by leaf
    compares_subtree = True  # whether that diagram includes the subtree's leaves
    uses_validation_set = False

    def __init__(self, problem: Problem, step: DecisionStep) -> None:
        self.problem, self.step, self.comparison = problem, step, step.comparison
        self.node, self.decimals = Node(step.tree, step.node), choose_cost_decimals(step.comparison)
        self.subtree_cost, self.leaf_cost, self.raised_cost = format_costs(step.comparison)
        self.test_name = _format_test_name(step)
        self.subtree_name = f"the {self.test_name} subtree"
        self.prediction = truncate_text(format_prediction(self.node), 20)
        self.outcome = f"becomes a leaf that predicts {self.prediction}"

    @staticmethod
    def build_pseudocode(problem: Problem) -> Pseudocode:
        return [
            ("for each test: find the cost of its subtree, and of a leaf", "compare"),
            ("    if the pruner selects the leaf: prune", "prune"),
            ("    else: keep the subtree", "keep"),
        ]

    def describe_comparison(self) -> str:
        costs = f"{self.subtree_name} costs {self.subtree_cost}; a leaf, {self.leaf_cost}"
        return f"In {self.comparison.pruner} pruning, {costs}."

    def describe_prune(self) -> str:
        return f"The pruner selects the leaf, so {self.subtree_name} {self.outcome}."

    def describe_keep(self) -> str:
        return f"The pruner selects the subtree, so the test on {self.test_name} is kept."

    def format_cost_calculation(self) -> list[Line]:
        return [
            make_formula_line("#1 = #2", "keep", self.subtree_cost),
            make_formula_line("#1 = #2", "replace", self.leaf_cost),
        ]

    def format_displayed_costs(self) -> list[Line]:
        """Format the costs for a window or slide, without the lines that the preceding stages show."""
        return self.format_cost_calculation()

    def format_decision(self) -> Line:
        """Format the inequality between the costs."""
        simpler, relation, other = compare_costs(self.comparison)
        texts = {"keep": self.subtree_cost, "replace": self.leaf_cost, "raise": self.raised_cost}
        margin = f" + {format_trimmed(self.comparison.margin, self.decimals)}" if self.comparison.margin else ""
        return Line(f"{simpler} {texts[simpler]} {relation} {other} {texts[other]}{margin}", "result")

    def get_cost_unit(self) -> str:
        return "cost"

    def get_bar_labels(self) -> dict[str, str]:
        """Return the label of each cost's bar, in display order."""
        # `cost_terms` may include tests, so it gives the leaf count only after raising has removed the old leaves.
        leaf_count = sum(node.is_leaf for node, _ in get_compared_subtree(self.step).iterate_preorder())
        kept = format_leaf_count(len(self.comparison.cost_terms) if self.step.kind == "raise" else leaf_count)
        return {"keep": f"keep {kept}", "replace": "replace by 1 leaf", "raise": "raise largest branch"}

    def get_focused_bar(self) -> str | None:
        return {"keep": "keep", "prune": "replace", "raise": "raise"}.get(self.step.kind)

    def draw_diagram(self, scene: Scene, area: Area) -> bool:
        """Draw the pruner's own diagram, and return whether it has one."""
        return False


class LeastCostPresenter(PrunerPresenter):
    """Presents a pruner that selects the lower cost. By default a cost is a sum of errors over leaves."""

    shows_leaf_rows = True

    def describe_prune(self) -> str:
        return f"{self.describe_prune_reason()}, so the subtree {self.outcome}."

    def describe_prune_reason(self) -> str:
        if is_tie(self.comparison.leaf_cost, self.comparison.subtree_cost):
            return "The costs are equal, and the smaller tree is preferred"
        is_higher = self.comparison.leaf_cost > self.comparison.subtree_cost
        return self.describe_margin() if is_higher else "The leaf costs less"

    def describe_margin(self) -> str:
        """Return why the leaf is selected although it costs more."""
        return "The leaf is not significantly worse"

    def describe_keep(self) -> str:
        if is_tie(self.comparison.leaf_cost, self.comparison.subtree_cost):
            return f"The costs are equal, and ties favour the subtree, so the test on {self.test_name} is kept."
        return f"{self.describe_keep_reason()}, so the test on {self.test_name} is kept."

    def describe_keep_reason(self) -> str:
        return "The subtree costs less"

    def format_cost_calculation(self) -> list[Line]:
        errors = "Errors" if self.problem.class_count else "Squared errors"
        costs = [cost for _, cost in self.comparison.cost_terms]
        return [
            make_note(f"{errors} on the {'validation' if self.uses_validation_set else 'training'} set, leaf by leaf:"),
            format_sum("keep", costs, self.comparison.subtree_cost, self.decimals),
            make_formula_line("#1 = #2", "replace", self.leaf_cost),
        ]

    def get_cost_unit(self) -> str:
        return f"training {get_error_name(self.problem)}"


def build_bottom_up_pseudocode(problem: Problem, comparison: str, criterion: str = "") -> Pseudocode:
    criterion = criterion or ("better" if problem.options.keep_ties else "no worse")
    return [
        ("for each test, from the bottom up:",),
        (f"    {comparison}", "compare"),
        (f"    if the leaf is {criterion}: prune", "prune"),
        ("    else: keep the subtree", "keep"),
    ]


def compare_costs(comparison: PruningComparison) -> tuple[str, str, str]:
    """Return the deciding inequality, such as ("replace", "<", "keep"). The right side includes the margin."""
    raised = math.inf if comparison.raised_cost is None else comparison.raised_cost
    costs = {"replace": comparison.leaf_cost, "keep": comparison.subtree_cost, "raise": raised}
    simpler, other, margin = "replace", min("keep", "raise", key=costs.__getitem__), comparison.margin
    if costs["replace"] > costs[other] + margin and costs["raise"] <= costs["keep"] + margin:
        simpler, other = "raise", "keep"
    limit = costs[other] + margin
    return simpler, "=" if is_tie(costs[simpler], limit) else "<" if costs[simpler] < limit else ">", other


def get_error_name(problem: Problem) -> str:
    return "errors" if problem.class_count else "squared error"


def format_costs(comparison: PruningComparison) -> tuple[str, str, str]:
    """Format the keep, replace and raise costs distinctly. The raise cost may be ""."""
    decimals = choose_cost_decimals(comparison)
    raised = "" if comparison.raised_cost is None else format_fixed(comparison.raised_cost, decimals)
    return format_fixed(comparison.subtree_cost, decimals), format_fixed(comparison.leaf_cost, decimals), raised


def format_cost_term(comparison: PruningComparison, cost: float) -> str:
    """Format one term of a cost, with enough digits for the terms to sum to the total."""
    return format_trimmed(cost, max(choose_cost_decimals(comparison), choose_precision([comparison.subtree_cost])))


def is_tie(first: float, second: float) -> bool:
    return math.isclose(first, second, rel_tol=1e-9)


def choose_cost_decimals(comparison: PruningComparison) -> int:
    costs = [
        comparison.subtree_cost,
        comparison.leaf_cost,
        *([] if comparison.raised_cost is None else [comparison.raised_cost]),
    ]
    for decimals in (0, 1):  # whole and half errors need no more
        if all(is_tie(cost, round(cost, decimals)) and cost < 1e9 for cost in (*costs, comparison.margin)):
            return decimals
    return choose_precision([*costs, *(cost + comparison.margin for cost in costs)])


def format_sum(name: str, values: list[float], total: float, decimals: int) -> Line:
    term_decimals = max(decimals, choose_precision([total]))
    terms = [Term.from_text(format_trimmed(value, term_decimals)) for value in values]
    max_terms = max(3, MAX_SUM_LENGTH // max(len(f"{term.text} + ") for term in terms))
    return format_equation(name, sum_terms(terms, max_terms), total, decimals)


def get_compared_subtree(step: Step) -> Node:
    """Return the step's node, with its subtree restored if the step pruned it."""
    return Node(undo_pruning(step.tree, step.node) if isinstance(step, PruneSubtreeStep) else step.tree, step.node)


def format_error_count(count_text: str) -> str:
    return f"{count_text} error{'s' * (count_text != '1')}"


def _format_test_name(step: Step) -> str:
    """Return the name of the node's test attribute, which a pruned node retains."""
    index = int(step.tree.nodes["test"][step.node])
    if index != NO_TEST and isinstance(step.tree.tests[index], HyperplaneTest):
        return f"plane {get_node_number(Node(step.tree, step.node))}"
    return truncate_text(step.tree.attributes[step.tree.nodes["column"][step.node]].name, 20)
