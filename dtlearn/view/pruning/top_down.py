"""Presentation of min-points pruning, collapsing, the height limit and manual pruning."""

from dtlearn.engine.problem import Problem
from dtlearn.view.pruning.base import LeastCostPresenter, compare_costs, format_error_count
from dtlearn.view.step_presenter import Pseudocode
from dtlearn.view.text.formula import format_equation, make_count_term
from dtlearn.view.text.line import Line
from dtlearn.view.text.numbers import format_weight


class MinPointsPresenter(LeastCostPresenter):
    """The costs are an error count and its minimum, not two alternatives."""

    chart_title = "Are there enough errors to split?"
    compares_subtree = False

    @staticmethod
    def build_pseudocode(problem: Problem) -> Pseudocode:
        return [
            ("for each test, from the top down:",),
            ("    count the rows that a leaf would misclassify", "compare"),
            (f"    if they are fewer than {problem.config.min_points:g}: prune", "prune"),
            ("    else: keep the test", "keep"),
        ]

    def describe_comparison(self) -> str:
        errors = f"{format_error_count(self.leaf_cost)}; a test requires at least {self.subtree_cost}"
        return f"As a leaf, the {self.test_name} node would make {errors}."

    def describe_prune(self) -> str:
        return f"That is fewer than {format_weight(self.comparison.subtree_cost)}, so the node {self.outcome}."

    def describe_keep(self) -> str:
        return (
            f"That is {format_weight(self.comparison.subtree_cost)} or more, so the test on {self.test_name} is kept."
        )

    def format_cost_calculation(self) -> list[Line]:
        errors = make_count_term(self.node.weight) - make_count_term(float(self.node.statistics.max()))
        return [format_equation("errors", errors, self.comparison.leaf_cost, self.decimals, "rows − majority")]

    def format_decision(self) -> Line:
        relation = compare_costs(self.comparison)[1]
        return Line(f"errors {self.leaf_cost} {relation} min points {self.subtree_cost}", "result")

    def get_bar_labels(self) -> dict[str, str]:
        return {"replace": "errors as a leaf", "keep": "min points"}

    def get_focused_bar(self) -> str:
        return "replace"


class CollapsePresenter(LeastCostPresenter):
    @staticmethod
    def build_pseudocode(problem: Problem) -> Pseudocode:
        return [("collapse each subtree that does not lower the training error", "prune")]

    def describe_prune(self) -> str:
        return f"The {self.test_name} subtree does not lower the training error, so it {self.outcome}."


class ManualPruningPresenter(LeastCostPresenter):
    chart_title = "Errors before and after"

    def describe_prune(self) -> str:
        return f"You prune {self.subtree_name}: it {self.outcome}."


class HeightLimitPresenter(ManualPruningPresenter):
    @staticmethod
    def build_pseudocode(problem: Problem) -> Pseudocode:
        return [(f"prune the tree at depth {problem.max_height}", "prune")]

    def describe_prune(self) -> str:
        return f"The height limit is {self.problem.max_height}, so {self.subtree_name} {self.outcome}."
