"""Presentation of pessimistic pruning, which adds a fixed penalty for each leaf."""

from dtlearn.engine.problem import Problem
from dtlearn.model.steps.pruning import PruningComparison
from dtlearn.view.graphics.scene import Area, Scene
from dtlearn.view.pruning.base import (
    LeastCostPresenter,
    build_bottom_up_pseudocode,
    choose_cost_decimals,
    format_cost_term,
    get_error_name,
)
from dtlearn.view.pruning.penalty_chart import draw_penalty_chart
from dtlearn.view.step_presenter import Pseudocode
from dtlearn.view.text.formula import Term, format_equation, make_count_term
from dtlearn.view.text.formula_parser import parse_formula
from dtlearn.view.text.line import Line
from dtlearn.view.text.numbers import format_leaf_count


class PessimisticPresenter(LeastCostPresenter):
    @staticmethod
    def build_pseudocode(problem: Problem) -> Pseudocode:
        return build_bottom_up_pseudocode(
            problem, f"cost = training {get_error_name(problem)} + a penalty for each leaf"
        )

    def describe_comparison(self) -> str:
        size = format_leaf_count(len(self.comparison.cost_terms))
        costs = f"{self.subtree_name} costs {self.subtree_cost}; one leaf, {self.leaf_cost}"
        return f"With a penalty for each of its {size}, {costs}."

    def format_cost_calculation(self) -> list[Line]:
        penalty = build_penalty_terms(self.comparison)[2]
        source = r"\text{cost} = \text{training }#1 + \text{leaves} \times #2"
        keep, replace = format_penalized_costs(self.comparison)
        return [
            keep._replace(definition=parse_formula(source, get_error_name(self.problem), penalty.expression)),
            replace,
        ]

    def get_cost_unit(self) -> str:
        return f"{get_error_name(self.problem)} + penalties"

    def draw_diagram(self, scene: Scene, area: Area) -> bool:
        if not len(self.step.samples):
            draw_penalty_chart(scene, area, self.step)
        return not len(self.step.samples)


def build_penalty_terms(comparison: PruningComparison) -> list[Term]:
    """Return the terms for the subtree's and the leaf's costs without penalties, and for one penalty."""
    penalty = comparison.leaf_penalty
    subtree = max(comparison.subtree_cost - len(comparison.cost_terms) * penalty, 0)
    costs = (subtree, max(comparison.leaf_cost - penalty, 0), penalty)
    return [Term.from_text(format_cost_term(comparison, cost)) for cost in costs]


def format_penalized_costs(comparison: PruningComparison) -> list[Line]:
    (subtree, leaf, penalty), decimals = build_penalty_terms(comparison), choose_cost_decimals(comparison)
    leaf_count = make_count_term(len(comparison.cost_terms))
    return [
        format_equation("keep", subtree + leaf_count * penalty, comparison.subtree_cost, decimals),
        format_equation("replace", leaf + make_count_term(1) * penalty, comparison.leaf_cost, decimals),
    ]
