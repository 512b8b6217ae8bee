"""The calculations of the hyperplane search."""

from collections.abc import Sequence

import numpy as np

from dtlearn.engine.oblique.oc1 import ROWS_PER_WEIGHT, has_too_few_rows
from dtlearn.engine.problem import Problem
from dtlearn.model.arrays import Bools, Floats
from dtlearn.model.hyperplane import Term, join_signed_terms
from dtlearn.model.split_tests import HyperplaneTest
from dtlearn.model.steps.base import Candidate, Step
from dtlearn.model.steps.growing import SplitNodeStep
from dtlearn.model.steps.oblique import (
    CompareHyperplaneStep,
    GroupClassesStep,
    MoveKind,
    PerturbHyperplaneStep,
    SolveProgramStep,
)
from dtlearn.model.tree import Node
from dtlearn.view.growing.split_calculation import format_candidate_calculation
from dtlearn.view.oblique.text import format_branch, format_plane_equation, get_node_number
from dtlearn.view.text import formula as sums
from dtlearn.view.text.formula import (
    format_equation,
    make_count_term,
    make_formula_line,
    make_note,
    make_number_term,
    mark_result,
)
from dtlearn.view.text.line import Line
from dtlearn.view.text.numbers import format_distinct_numbers, format_list, format_trimmed, truncate_text
from dtlearn.view.text.tree_text import format_statistics

OPTIMUM_DECIMALS = 6  # enough to check against another solver


def format_plane_line(plane: HyperplaneTest, name: str = "plane") -> Line:
    return Line(f"{name}: {plane.equation}", "work", f"{name}: {format_plane_equation(plane)}")


def format_class_sets(problem: Problem, step: GroupClassesStep) -> list[Line]:
    a, b = (format_statistics(step.tree, problem.compute_statistics(step.samples[s])) for s in (step.in_a, ~step.in_a))
    objective = "Minimise: mean violation in A + mean violation in B"
    lines = [
        make_formula_line(r"#1 w \cdot x \ge \theta + 1", f"A ({a}) should have "),
        make_formula_line(r"#1 w \cdot x \le \theta - 1", f"B ({b}) should have "),
        Line("A row's violation is the amount by which it fails its inequality, or 0"),
        Line(objective, "result", objective),
    ]
    if np.count_nonzero(Node(step.tree, step.node).statistics) > 2:
        lines.append(make_note("A and B start as the two classes with the farthest means; others join the nearer."))
    return lines + format_encoding_notes(problem, step, step.terms)


def format_encoding_notes(problem: Problem, step: Step, terms: Sequence[Term]) -> list[Line]:
    """Return notes on how nominal, date and missing values in `terms` are encoded."""
    notes, x = [], problem.data.x
    if indicator := next((term for term in terms if term.code is not None), None):
        notes.append(make_note(f"{truncate_text(indicator.name, 40)} is 1 where that is true, and else 0."))
    if any(term.attribute.is_date for term in terms):
        notes.append(make_note("A date counts as its days since 1970."))
    imputed = {
        f"{term.attribute.format_value(term.imputed_value)} for {truncate_text(term.attribute.name, 20)}": None
        for term in terms
        if np.isnan(x[term.column, step.samples.rows]).any()
    }
    if imputed:
        notes.append(make_note(f"A missing value is replaced by the median or the mode: {format_list([*imputed], 2)}."))
    return notes


def format_plane_solution(problem: Problem, step: SolveProgramStep, index: int | None = None) -> list[Line]:
    """Format the solution, with the violation of sample `index`, or else the largest."""
    if step.plane is None:
        return [
            Line("With w = 0 and θ = 0, every violation is 1"),
            format_equation("optimum", make_count_term(1) + make_count_term(1), 2, 0)._replace(role="result"),
            make_note("No plane does better exactly when the two sets have the same mean."),
        ]
    (line_a, mean_a), (line_b, mean_b) = (
        _format_mean_violation(step, "A", step.in_a),
        _format_mean_violation(step, "B", ~step.in_a),
    )
    lines = [
        format_plane_line(step.plane),
        make_formula_line(
            r"\text{margins: } w \cdot x \ge #2 \text{ for A, } w \cdot x \le #1 \text{ for B}",
            *format_margins(step.plane),
        ),
    ]
    if index is not None or step.violations.any():
        lines.append(format_violation(problem, step, int(step.violations.argmax()) if index is None else index))
    if not step.violations.any():
        done = format_equation("optimum", make_count_term(0) + make_count_term(0), 0, 0)._replace(role="result")
        return [*lines, done, make_note("Of the planes that separate, this has the smallest weights.")]
    total = format_equation("optimum", mean_a + mean_b, step.optimum, OPTIMUM_DECIMALS)
    return mark_result([*lines, line_a, line_b, total])


def format_margins(plane: HyperplaneTest) -> list[str]:
    """Format θ − 1 and θ + 1."""
    return [plane.attribute.format_value(float(f"{plane.threshold + side:.14g}")) for side in (-1, 1)]


def format_violation(problem: Problem, step: SolveProgramStep, index: int) -> Line:
    """Format the margin violation of the step's sample at `index`."""
    assert step.plane
    row, in_a = step.samples.rows[[index]], bool(step.in_a[index])
    name = f"violation of row {truncate_text(problem.data.get_row_name(int(row[0])), 12)} in {'BA'[in_a]}"
    total = sums.Term.from_text(format_trimmed(step.plane.compute_values(problem.data.x, row)[0], 2))
    margin = sums.Term.from_text(format_margins(step.plane)[in_a])
    if not step.violations[index]:
        return Line(f"{name} = 0, since w·x ≈ {total.text} reaches {margin.text}", "work", f"{name} = 0")
    first, second = (margin, total) if in_a else (total, margin)
    return format_equation(
        name, first - (second.add_brackets() if second.value < 0 else second), step.violations[index], 2
    )


def _format_mean_violation(step: SolveProgramStep, name: str, mask: Bools) -> tuple[Line, sums.Term]:
    weights, violations = step.samples.weights[mask], step.violations[mask]
    total = float(weights @ violations)
    term = sums.Term.from_text(format_trimmed(total, OPTIMUM_DECIMALS - 1)) / make_count_term(weights.sum())
    mean = total / weights.sum()
    return format_equation(f"mean in {name}", term, mean, OPTIMUM_DECIMALS), make_number_term(mean, OPTIMUM_DECIMALS)


def format_perturbation(problem: Problem, step: PerturbHyperplaneStep) -> list[Line]:
    before = [format_plane_line(_get_plane(step.before), "before")] if step.before else []
    lines = [*before, format_plane_line(_get_plane(step.after)), *format_candidate_calculation(problem, step.after)]
    if step.move == MoveKind.PERTURB:
        lines.append(make_note("The plane rotates about the rows' mean, so θ changes too."))
    return lines + ([] if step.before else format_encoding_notes(problem, step, _get_plane(step.after).attribute.terms))


def format_comparison(problem: Problem, step: CompareHyperplaneStep) -> list[Line]:
    assert step.alternative.test
    label = step.alternative.test.question
    if step.best is None:
        min_rows, reason = ROWS_PER_WEIGHT * step.weight_count, "Its branches are pure"
        if has_too_few_rows(problem, step.samples, step.weight_count):
            reason = f"A plane needs over {ROWS_PER_WEIGHT}·{step.weight_count} = {min_rows} rows"
        return [
            Line(f"{label} scores {format_distinct_numbers(step.alternative.score)[0]}"),
            Line(reason),
            _make_result_line(f"Keep {label}"),
        ]
    plane, axis = format_distinct_numbers(step.best.score, step.alternative.score)
    conclusion = f"{plane} > {axis}: keep the plane" if step.is_selected else f"Keep {label}"
    return [
        Line(f"{label} scores {axis}"),
        format_plane_line(_get_plane(step.best)),
        Line(f"The plane{f', the best of {step.climb_count} searches,' * (step.climb_count > 1)} scores {plane}"),
        _make_result_line(conclusion),
        make_note("The plane is scaled so that its most influential weight is 1."),
    ]


def format_plane_split(problem: Problem, step: SplitNodeStep) -> list[Line]:
    node, plane = Node(step.tree, step.node), _get_plane(step.chosen)
    lines = [format_plane_line(plane)._replace(role="result")]
    for child in node.children:
        side = format_branch(plane.get_condition(child.branch), max_length=0)
        lines.append(Line(f"node {get_node_number(child)}, {side}: {format_statistics(node.tree, child.statistics)}"))
    return lines + format_encoding_notes(problem, step, plane.attribute.terms)


def _get_plane(candidate: Candidate) -> HyperplaneTest:
    assert isinstance(candidate.test, HyperplaneTest)
    return candidate.test


def _make_result_line(text: str) -> Line:
    return Line(text, "result", text)


def format_case_sum(plane: HyperplaneTest, values: Floats) -> tuple[str, str]:
    """Return w·x expanded for `values`, and its value with enough digits to compare with θ."""
    x, total = values[:, None], float(plane.attribute.compute_values(values[:, None])[0])
    products = []
    for term in plane.attribute.terms:
        number = plane.attribute.format_value(float(term.compute_values(x)[0]))
        factor = f"({number})" if number.startswith("−") else number
        products.append(f"{'−' if term.weight < 0 else '+'} {plane.attribute.format_value(abs(term.weight))}·{factor}")
    roundings = (float(f"{total:.{digits}g}") for digits in range(5, 18))
    value = next(
        (rounding for rounding in roundings if (rounding > plane.threshold) == (total > plane.threshold)), total
    )
    relation = "=" if abs(value - total) <= 1e-12 * abs(total) else "≈"
    text = plane.attribute.format_value(value)
    return f"{join_signed_terms(products)} {relation} {text}", text
