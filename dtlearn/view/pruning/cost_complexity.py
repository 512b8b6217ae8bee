"""Presentation of cost-complexity pruning: the selection of alpha, and each weakest link."""

import math

import numpy as np

from dtlearn.engine.problem import Problem
from dtlearn.engine.pruning.cost_complexity import get_cost_name
from dtlearn.model.attribute import format_number
from dtlearn.model.steps.pruning import SelectAlphaStep
from dtlearn.view.graphics.scene import Area, Scene
from dtlearn.view.pruning.base import LeastCostPresenter
from dtlearn.view.pruning.penalty_chart import draw_penalty_chart
from dtlearn.view.pruning.pessimistic import build_penalty_terms, format_penalized_costs
from dtlearn.view.step_presenter import Pseudocode
from dtlearn.view.text.formula import (
    Term,
    format_equation,
    make_count_term,
    make_formula_line,
    make_note,
    make_number_term,
    mark_result,
)
from dtlearn.view.text.formula_parser import parse_formula
from dtlearn.view.text.line import Line
from dtlearn.view.text.numbers import (
    choose_decimals,
    choose_precision,
    format_count,
    format_fixed,
    format_leaf_count,
    format_trimmed,
)

MAX_LISTED_ALPHAS = 5


class CostComplexityPresenter(LeastCostPresenter):
    @staticmethod
    def build_pseudocode(problem: Problem) -> Pseudocode:
        return [
            ("select α, the penalty for each leaf", "alphas"),
            ("repeat:",),
            ("    find the subtree with the least error reduction per extra leaf", "compare"),
            ("    if that is at most α: prune", "prune"),
            ("    else: stop", "keep"),
        ]

    def describe_comparison(self) -> str:
        size = format_leaf_count(len(self.comparison.cost_terms))
        costs = f"its {size} cost {self.subtree_cost}; one leaf, {self.leaf_cost}"
        return f"The weakest link is {self.subtree_name}: {costs}."

    def describe_keep(self) -> str:
        return "Even the weakest link costs less than a leaf, so pruning stops."

    def format_cost_calculation(self) -> list[Line]:
        comparison, total = self.comparison, self.step.tree.root.weight
        penalty, link_alpha = comparison.leaf_penalty, comparison.effective_alpha or 0
        subtree, leaf, _ = build_penalty_terms(comparison)
        alpha = Term.from_text(f"{penalty / total:.12g}")
        decimals = max(self.decimals, choose_precision([comparison.subtree_cost]), choose_precision([penalty]))
        divisor = make_count_term(total) * make_count_term(len(comparison.cost_terms) - 1)
        link = (leaf - subtree).add_brackets() / divisor.add_brackets()
        source = r"\text{cost} = \sum \text{rows} \times #1 + \text{leaves} \times \alpha N"
        definition = parse_formula(source, _get_cost_label(self.problem))
        return [
            format_equation(
                parse_formula(r"\alpha N"), alpha * make_count_term(total), penalty, decimals, definition=definition
            ),
            *format_penalized_costs(comparison),
            format_equation(
                parse_formula(r"\alpha \text{ of this link}"), link, link_alpha, choose_precision([link_alpha / 10])
            ),
        ]

    def get_cost_unit(self) -> str:
        return "cost, in rows" if self.problem.class_count else "squared error + α·N per leaf"

    def draw_diagram(self, scene: Scene, area: Area) -> bool:
        draw_penalty_chart(scene, area, self.step)
        return True


def describe_alpha_selection(problem: Problem, step: SelectAlphaStep) -> str:
    path = step.sequence
    size, alpha = format_leaf_count(path.leaf_counts[path.selected_index]), format_number(path.alpha)
    if path.is_user_alpha or path.min_error_index is None:
        return f"With a penalty of α = {alpha} for each leaf, the tree with the lowest cost has {size}."
    subject = "Cross-validation error" if path.fold_count else "Validation error"
    best = f"{subject} is lowest at {format_leaf_count(path.leaf_counts[path.min_error_index])}"
    if path.min_error_index == path.selected_index:
        return f"{best}, so the penalty for each leaf is α = {alpha}."
    return f"{best}, but a tree of {size} is within one standard error, so α = {alpha}."


def format_alpha_table(problem: Problem, step: SelectAlphaStep) -> list[Line]:
    """Format the rows of the cost-complexity path around the selected subtree."""
    path = step.sequence
    first = int(np.clip(path.selected_index - MAX_LISTED_ALPHAS // 2, 0, max(len(path.alphas) - MAX_LISTED_ALPHAS, 0)))
    listed = {*range(first, min(first + MAX_LISTED_ALPHAS, len(path.alphas)))}
    if path.min_error_index is not None and path.min_error_index not in listed:
        listed = listed - {first} | {path.min_error_index}
    source = f"{path.fold_count}-fold" if path.fold_count else "validation"
    metric = "error" if problem.class_count else "MSE"
    count_text, suffix = format_count(len(path.alphas), "tree"), ", such as" * (len(listed) < len(path.alphas))
    lines = [make_note(f"cost = {_get_cost_label(problem)} + α·leaves; {count_text} in the pruning sequence{suffix}:")]
    errors, std_errors = path.errors, path.standard_errors
    alpha_decimals = choose_precision(path.alphas[min(listed) : max(listed) + 2].tolist()) + 1
    decimals = choose_precision([float(path.training_errors[-1])])
    if errors is not None and std_errors is not None and path.min_error_index is not None:
        limit = errors[path.min_error_index] + std_errors[path.min_error_index]
        decimals = max(decimals, min(decimals + 2, choose_decimals([limit, *errors[sorted(listed)].tolist()])))
    for index in sorted(listed):
        start = (
            math.ceil(path.alphas[index] * 10.0**alpha_decimals - 1e-9) / 10.0**alpha_decimals
        )  # up, so that ≥ holds
        text = f"α ≥ {format_trimmed(start, alpha_decimals)}: {path.leaf_counts[index]} "
        text += "leaf" if path.leaf_counts[index] == 1 else "leaves"
        if errors is None or std_errors is None:
            text += f", training {metric} {format_fixed(path.training_errors[index], decimals)}"
        else:
            text += (
                f", {source} {metric} {format_fixed(errors[index], decimals)} "
                f"± {format_fixed(std_errors[index], decimals)}"
            )
        lines.append(Line(text + " (lowest)" * (index == path.min_error_index) + " ←" * (index == path.selected_index)))
    if errors is not None and std_errors is not None and path.min_error_index is not None and problem.options.one_se:
        terms = make_number_term(errors[path.min_error_index], decimals) + make_number_term(
            std_errors[path.min_error_index], decimals
        )
        lines.append(format_equation("lowest + one standard error", terms, limit, decimals))
    return mark_result([*lines, make_formula_line(r"\alpha = #1", format_number(path.alpha))])


def _get_cost_label(problem: Problem) -> str:
    return {"gini": "Gini", "error": "error rate"}.get(get_cost_name(problem), get_cost_name(problem))
