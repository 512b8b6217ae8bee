"""Presentation of C4.5's error-based pruning and subtree raising."""

from dtlearn.engine import training
from dtlearn.engine.evaluation.losses import compute_training_errors
from dtlearn.engine.problem import Problem
from dtlearn.engine.pruning.confidence_bounds import get_z_value
from dtlearn.engine.pruning.error_based import build_bound_curve, compute_upper_bounds, uses_training_error
from dtlearn.engine.pruning.subtree_raising import SubtreeRaisingPruner
from dtlearn.model.node_array import VARIANCE
from dtlearn.model.steps.pruning import CompareCostsStep, PruningComparison, RaiseSubtreeStep
from dtlearn.model.tree import Node
from dtlearn.view.graphics.scene import Area, Scene
from dtlearn.view.pruning.base import (
    LeastCostPresenter,
    PrunerPresenter,
    format_error_count,
    get_compared_subtree,
    get_error_name,
)
from dtlearn.view.pruning.bound_chart import draw_bound
from dtlearn.view.stages import LeafBoundStage, ObservedErrorsStage
from dtlearn.view.step_presenter import Pseudocode
from dtlearn.view.text.expression import Expression
from dtlearn.view.text.formula import (
    Term,
    format_equation,
    make_count_term,
    make_formula_line,
    make_note,
    make_number,
    make_number_term,
    sum_terms,
)
from dtlearn.view.text.formula_parser import parse_formula
from dtlearn.view.text.line import Line
from dtlearn.view.text.numbers import (
    choose_precision,
    format_count,
    format_fixed,
    format_percent,
    format_trimmed,
    format_weight,
)

BOUND_TITLES = {
    "j48": "J48's bound",
    "quinlan": "Quinlan's bound",
    "witten": "Witten and Frank's bound",
    "exact": "the exact binomial bound",
}
BOUND_COUNTS: dict[type, int] = {ObservedErrorsStage: 0, LeafBoundStage: 1}  # the bounds that each stage shows
WILSON_FORMULA = r"U = \frac{f + \frac{z^2}{2N} + z \sqrt{\frac{f(1 - f)}{N} + \frac{z^2}{4N^2}}}{1 + \frac{z^2}{N}}"


class ErrorBasedPresenter(LeastCostPresenter):
    @staticmethod
    def build_pseudocode(problem: Problem) -> Pseudocode:
        has_raising = SubtreeRaisingPruner in training.get_pruners(problem)
        return [
            ("for each test, from the bottom up:",),
            (f"    cost = the sum of each leaf's upper bound on its {get_error_name(problem)}", "compare"),
            ("    if a leaf is no worse: prune", "prune"),
            *[("    else if the largest branch is: raise it, and repeat", "raise")] * has_raising,
            ("    else: keep the subtree", "keep"),
        ]

    def describe_comparison(self) -> str:
        cost, level = self.subtree_cost, format_percent(self.problem.config.confidence)
        bound = f"has {cost} estimated errors" if self.problem.class_count else f"has an estimated error of {cost}"
        branch = f"; its largest branch, {self.raised_cost}" if self.raised_cost else ""
        return f"At {level} confidence, {self.subtree_name} {bound}; a leaf, {self.leaf_cost}{branch}."

    def describe_margin(self) -> str:
        return f"The leaf is within C4.5's margin of {format_weight(self.comparison.margin)} errors"

    def format_cost_calculation(self) -> list[Line]:
        lines = _format_bound_calculation(self.problem, self.node, self.comparison, self.decimals)
        if self.raised_cost:
            raised = f"raise = {self.raised_cost}"
            lines.append(Line(f"{raised}, with every row sent down the largest branch", "work", raised))
        return lines

    def format_displayed_costs(self) -> list[Line]:
        lines = _format_bound_calculation(self.problem, self.node, self.comparison, self.decimals)
        _, keep, replace, *rate = (line for line in lines if line.role != "note")
        definition = parse_formula(r"\text{estimate} = \sum N \times U(E, N)")
        raised = [make_formula_line("#1 = #2", "raise", self.raised_cost)] * bool(self.raised_cost)
        return [keep._replace(definition=definition), replace.abbreviate(), *raised, *rate]

    def get_cost_unit(self) -> str:
        return f"estimated {get_error_name(self.problem)}"

    def draw_diagram(self, scene: Scene, area: Area) -> bool:
        bound_count = BOUND_COUNTS.get(type(self.step))
        draw_bound(scene, area, self.problem, get_compared_subtree(self.step), bound_count)
        return True


def compute_observed_errors(step: CompareCostsStep) -> tuple[float, float]:
    """Return the training errors of the subtree, and of the leaf that could replace it."""
    nodes = [step.node, *(leaf for leaf, _ in step.comparison.cost_terms)]
    errors = compute_training_errors(step.tree.nodes["summary"][nodes], step.tree.target)
    return float(errors[1:].sum()), float(errors[0])


def format_errors(problem: Problem, errors: float) -> str:
    return format_weight(errors) if problem.class_count else format_trimmed(errors, choose_precision([errors]))


def describe_observed_errors(problem: Problem, step: ObservedErrorsStage) -> str:
    subtree, leaf = (format_errors(problem, errors) for errors in compute_observed_errors(step))
    errors = f"makes {format_error_count(subtree)}" if problem.class_count else f"has a squared error of {subtree}"
    rows, name = format_count(step.current_node.weight, "training row"), PrunerPresenter(problem, step).subtree_name
    return f"On its {rows}, {name} {errors}; a leaf, {leaf}. Both underestimate the true error."


def format_observed_errors(problem: Problem, step: ObservedErrorsStage) -> list[Line]:
    weight, definition = step.current_node.weight, parse_formula(r"\text{training error} = \frac{E}{N}")
    lines = [make_note(f"E is the training {get_error_name(problem)}, and N is the number of rows.")]
    for name, errors in zip(("keep", "replace"), compute_observed_errors(step), strict=True):
        rate = Term.from_text(format_errors(problem, errors)) / make_count_term(weight)
        decimals = 3 if problem.class_count else choose_precision([errors / weight])
        lines.append(format_equation(name, rate, errors / weight, decimals, definition=definition))
    return lines


def describe_leaf_bound(problem: Problem, step: LeafBoundStage) -> str:
    curve = build_bound_curve(problem, step.current_node, point_count=0)
    name, decimals = (
        ("error rate", 3) if problem.class_count else ("mean squared error", choose_precision([curve.bound]))
    )
    return (
        f"As one leaf, the training {name} is {format_fixed(curve.observed_rate, decimals)}. "
        f"At {format_percent(curve.level)} confidence, its upper bound is U = {format_fixed(curve.bound, decimals)}."
    )


def format_leaf_bound(problem: Problem, step: LeafBoundStage) -> list[Line]:
    node, decimals = step.current_node, PrunerPresenter(problem, step).decimals
    (name,), (product,) = _build_cost_terms(problem, [node], decimals)
    notes, definition = _format_bound_formula(problem, node)
    line = format_equation("replace", product, step.comparison.leaf_cost, decimals, name.expression, definition)
    return [*notes, line._replace(role="result")]


def describe_raising(problem: Problem, step: RaiseSubtreeStep) -> str:
    presenter = PrunerPresenter(problem, step)
    return (
        f"The largest branch alone is no worse, so its test on {presenter.test_name} is raised, "
        f"and receives all {format_count(presenter.node.weight)}."
    )


def format_raising_calculation(problem: Problem, step: RaiseSubtreeStep) -> list[Line]:
    """Derive the raised cost only: the leaves were recounted, so the terms of the old costs are unavailable."""
    presenter = PrunerPresenter(problem, step)
    leaves = [member for member, _ in presenter.node.iterate_preorder() if member.is_leaf and member.weight]
    _, products = _build_cost_terms(problem, leaves, presenter.decimals)
    return [
        *presenter.format_cost_calculation(),
        make_note("Each leaf costs N·U, with its new rows:"),
        format_equation("raise", sum_terms(products, 4), step.comparison.raised_cost or 0, presenter.decimals),
        presenter.format_decision(),
    ]


def _build_cost_terms(problem: Problem, nodes: list[Node], decimals: int) -> tuple[list[Term], list[Term]]:
    """Return the terms N·U(E, N) for `nodes`, and the same terms with U evaluated."""
    tree = nodes[0].tree
    statistics = tree.nodes["summary"][[member.index for member in nodes]]
    rates, errors = compute_upper_bounds(problem, tree, statistics), compute_training_errors(statistics, tree.target)
    rate_decimals = 3 if problem.class_count else choose_precision([float(rates.max())])
    names, products = [], []
    for member, rate, error in zip(nodes, rates.tolist(), errors.tolist(), strict=True):
        error_text = format_weight(error) if problem.class_count else format_trimmed(error, decimals - 1)
        size = make_count_term(member.weight)
        names.append(size * Term(parse_formula("U(#1, #2)", make_number(error_text), size.expression), rate))
        products.append(size * make_number_term(rate, rate_decimals))
    return names, products


def _format_bound_calculation(problem: Problem, node: Node, comparison: PruningComparison, decimals: int) -> list[Line]:
    leaves = [Node(node.tree, index) for index, _ in comparison.cost_terms if node.tree.weights[index]]
    names, products = _build_cost_terms(problem, [*leaves, node], decimals)
    bounds = sum_terms(names[:-1], 3).expression if len(names[0].text) < 19 else parse_formula(r"\sum N\,U(E, N)")
    notes, definition = _format_bound_formula(problem, node)
    lines = [
        *notes,
        make_formula_line("#1 = #2", "keep", bounds)._replace(definition=definition),
        format_equation("keep", sum_terms(products[:-1], 3), comparison.subtree_cost, decimals),
        format_equation("replace", products[-1], comparison.leaf_cost, decimals, names[-1].expression),
    ]
    if not problem.class_count or uses_training_error(problem):
        return lines
    mean = format_equation(
        "as a rate, keep",
        make_number_term(comparison.subtree_cost, decimals) / make_count_term(node.weight),
        comparison.subtree_cost / node.weight,
        3,
    )
    return [*lines, mean] if problem.config.bound == "witten" else lines  # Witten and Frank compare rates


def _format_bound_formula(problem: Problem, node: Node) -> tuple[list[Line], Expression | None]:
    """Return notes on the bound's parameters, and its definition."""
    bound, level = problem.config.bound, problem.config.confidence
    z = format_trimmed(get_z_value(bound, level), 4)
    if not problem.class_count:
        prior = float(node.tree.root.statistics[VARIANCE])
        source = r"U = \frac{E + #1}{N + 1} (1 + #2 \sqrt{\frac{2}{N + 1}})"
        definition = parse_formula(source, make_number(format_trimmed(prior, choose_precision([prior]))), z)
        return [make_note(f"U is the {format_percent(level)} bound, for a squared error of E over N rows.")], definition
    if uses_training_error(problem):
        return [make_note("Above 50%, J48's bound is the training error rate.")], parse_formula(r"U = \frac{E}{N}")
    title = f"U(E, N) is {BOUND_TITLES[bound]} at {format_percent(level)}, for E errors in N rows."
    if bound == "exact":
        return [make_note(title)], parse_formula(r"P(\text{errors} \le E \mid N, U) = #1", f"{level:g}")
    rate = r"\frac{E}{N}" if bound == "witten" else r"\frac{E + 0.5}{N}, \quad U(0, N) = 1 - #2^{1/N}"
    parameters = make_formula_line(rf"z = #1, \quad f = {rate}", z, f"{level:g}", role="note")
    return [make_note(title), parameters], parse_formula(WILSON_FORMULA)
