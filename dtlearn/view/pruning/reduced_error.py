"""Presentation of reduced-error pruning, and of pre-pruning on a validation set."""

from dtlearn.engine.evaluation.losses import compute_held_out_errors, compute_subtree_costs
from dtlearn.engine.problem import Problem
from dtlearn.engine.statistics.significance import compute_normal_deviate
from dtlearn.model.steps.base import Step
from dtlearn.view.pruning.base import (
    LeastCostPresenter,
    build_bottom_up_pseudocode,
    format_error_count,
    get_error_name,
    is_tie,
)
from dtlearn.view.step_presenter import Pseudocode
from dtlearn.view.text.formula import format_equation, make_note, make_number_term
from dtlearn.view.text.formula_parser import parse_formula
from dtlearn.view.text.line import Line
from dtlearn.view.text.numbers import choose_precision, format_count, format_fixed, format_percent, format_ratio


class ReducedErrorPresenter(LeastCostPresenter):
    uses_validation_set = True

    @staticmethod
    def build_pseudocode(problem: Problem) -> Pseudocode:
        comparison = f"find the {get_error_name(problem)} of its subtree, and of a leaf"
        lines = build_bottom_up_pseudocode(problem, comparison, _get_significance_criterion(problem))
        return [("route the validation set through the tree", "hold-out"), *lines]

    def describe_comparison(self) -> str:
        if len(self.step.samples) == 0:
            return f"No validation row reaches {self.subtree_name}, so nothing shows that it is better than a leaf."
        cost = self.subtree_cost
        errors = f"makes {format_error_count(cost)}" if self.problem.class_count else f"has a squared error of {cost}"
        subject = self.format_subject(format_count(self.step.samples.weight, "validation row"))
        return f"{subject} {errors}; a leaf, {self.leaf_cost}."

    def format_subject(self, rows: str) -> str:
        return f"On its {rows}, {self.subtree_name}"

    def describe_prune(self) -> str:
        comparison, weight = self.comparison, self.problem.validation_samples.weight
        if (
            comparison.tree_cost is None
            or not self.problem.class_count
            or is_tie(comparison.leaf_cost, comparison.subtree_cost)
        ):
            return super().describe_prune()
        errors = (comparison.tree_cost, comparison.tree_cost - comparison.subtree_cost + comparison.leaf_cost)
        before, after = (format_percent(1 - error_count / weight) for error_count in errors)
        return f"{self.describe_prune_reason()}, so prune: validation accuracy goes from {before} to {after}."

    def describe_keep_reason(self) -> str:
        return "The leaf is significantly worse" if self.comparison.margin else super().describe_keep_reason()

    def format_cost_calculation(self) -> list[Line]:
        lines, margin = super().format_cost_calculation(), self.comparison.margin
        if margin and (level := self.problem.options.prune_significance) is not None:
            z = compute_normal_deviate(level)
            error = r"z \sqrt{2m (1 - \frac{m}{N})}" if self.problem.class_count else r"z \frac{2m}{\sqrt N}"
            lines.append(make_note(f"A z-test at {format_percent(level)}; m is the mean of the two, over N rows."))
            product = make_number_term(z, 3) * make_number_term(margin / z, self.decimals)
            lines.append(format_equation("margin", product, margin, self.decimals, parse_formula(error)))
        return lines

    def get_cost_unit(self) -> str:
        return f"{get_error_name(self.problem)} on the validation set"


class PrePruningPresenter(ReducedErrorPresenter):
    @staticmethod
    def build_pseudocode(problem: Problem) -> Pseudocode:
        return [
            (f"after each split: find its {get_error_name(problem)} on the validation set", "compare"),
            (f"    if a leaf is {_get_significance_criterion(problem) or 'no worse'}: reject the split", "prune"),
            ("    else: continue growing", "keep"),
        ]

    def format_subject(self, rows: str) -> str:
        return f"On {rows}, the split on {self.test_name}"

    def describe_prune(self) -> str:
        qualifier = " significantly" if self.comparison.margin else ""
        return (
            f"The split does not lower the validation error{qualifier}, so it is rejected, and the node {self.outcome}."
        )

    def describe_keep(self) -> str:
        return f"The split lowers the validation error, so the test on {self.test_name} is kept."


def _get_significance_criterion(problem: Problem) -> str:
    return "" if problem.options.prune_significance is None else "not significantly worse"


def describe_validation(problem: Problem, step: Step) -> str:
    purpose = "count its errors" if problem.class_count else "measure its squared error"
    rows, tree = format_count(step.samples.weight), "saved" if problem.saved_tree else "grown"
    return f"We route the validation set of {rows} through the {tree} tree, to {purpose}."


def format_validation_score(problem: Problem, step: Step) -> list[Line]:
    _, as_leaf, as_test = compute_held_out_errors(problem.data, step.tree, step.samples)
    errors, n = float(compute_subtree_costs(step.tree, as_leaf, as_test)[0]), step.samples.weight
    lines = [make_note(f"Reduced-error pruning, with {format_count(n)}.")]
    if len(step.tree.find_terminal_nodes(problem.data.x[:, step.samples.rows])[0]) > len(step.samples):
        lines.append(make_note("A row with a missing value has a fractional weight in each leaf that it reaches."))
    if not problem.class_count:
        return [
            *lines,
            Line(f"squared error of the whole tree = {format_fixed(errors, choose_precision([errors]))}", "result"),
        ]
    return [*lines, Line(f"validation accuracy = {format_ratio(max(n - errors, 0), n)}", "result")]
