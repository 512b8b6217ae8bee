"""The calculations for one node: its impurity and the stopping criteria."""

import math
from collections.abc import Iterable

import numpy as np

from dtlearn.engine.method_rules import get_min_gaps
from dtlearn.engine.problem import Problem
from dtlearn.engine.statistics.significance import (
    compute_critical_value,
    compute_majority_chi_square,
    count_degrees_of_freedom,
)
from dtlearn.engine.stopping import compute_residual_impurity
from dtlearn.model.node_array import MEAN, VARIANCE, StopReason
from dtlearn.model.steps.base import Candidate, Step
from dtlearn.model.steps.growing import CheckStoppingStep, MakeLeafStep
from dtlearn.model.tree import Node
from dtlearn.view.growing.definitions import define_score
from dtlearn.view.growing.measure_calculation import (
    choose_mean_decimals,
    compute_node_impurity,
    derive_chi_square,
    format_impurity_line,
    get_measure_labels,
)
from dtlearn.view.growing.split_calculation import build_branch_table, describe_rejection, format_score
from dtlearn.view.text.formula import (
    Term,
    format_equation,
    make_count_term,
    make_formula_line,
    make_note,
    mark_result,
    sum_terms,
)
from dtlearn.view.text.formula_parser import parse_formula
from dtlearn.view.text.line import Line
from dtlearn.view.text.numbers import (
    DECIMALS,
    choose_precision,
    format_count,
    format_distinct_numbers,
    format_fixed,
    format_list,
    format_percent,
    format_trimmed,
    format_weight,
)
from dtlearn.view.text.tree_text import STOP_LABELS, format_prediction, format_target_quantity, format_tree_size

CHI_SQUARE = parse_formula(r"\chi^2")


def format_impurity(problem: Problem, node: Node) -> str:
    value = compute_node_impurity(problem, node.statistics)
    return format_fixed(value, choose_precision([value]))


def format_node_calculation(problem: Problem, step: Step) -> list[Line]:
    node = Node(step.tree, step.node)
    if node.weight == 0:
        return [Line("No rows, so nothing to measure", "result", "No rows")]
    lines = mark_result([*_format_mean_line(problem, step, node), _format_node_impurity(problem, node)])
    if get_measure_labels(problem).symbol == "H":
        present_count = np.count_nonzero(node.statistics)
        if present_count < problem.class_count:
            lines.append(
                make_formula_line(
                    r"\text{A class with no rows adds nothing: } 0 \log_2 0 \text{ counts as 0.}", role="note"
                )
            )
        if present_count > 1:
            max_entropy = (
                "1 bit"
                if present_count == 2
                else f"log₂({present_count}) = {format_fixed(math.log2(present_count))} bits"
            )
            lines.append(
                make_note(f"Equal proportions of {present_count} classes give the highest entropy: {max_entropy}.")
            )
    return lines


def _format_node_impurity(problem: Problem, node: Node) -> Line:
    return format_impurity_line(
        problem, None, node.statistics, choose_precision([compute_node_impurity(problem, node.statistics)])
    )


def _format_mean_line(problem: Problem, step: Step, node: Node) -> list[Line]:
    """Return the calculation of the mean, for fewer than 1,000 rows of weight 1."""
    samples, target = step.samples, problem.data.target
    if problem.class_count or target.is_date or not 1 < len(samples) < 1000 or (samples.weights != 1).any():
        return []
    if node.statistics[VARIANCE] == 0:
        return []
    decimals = choose_mean_decimals(node.statistics)
    values = [Term.from_text(format_trimmed(y, decimals)) for y in problem.data.y[samples.rows]]
    values = [value.add_brackets() if value.value < 0 else value for value in values]
    total = sum_terms(values, max_terms=max(3, 44 // (3 + max(len(value.text) for value in values))))
    return [
        format_equation("mean", total.add_brackets() / make_count_term(len(samples)), node.statistics[MEAN], decimals)
    ]


def format_stopping_calculation(problem: Problem, step: CheckStoppingStep | MakeLeafStep) -> list[Line]:
    node = Node(step.tree, step.node)
    stop = step.stop if isinstance(step, MakeLeafStep) else StopReason.NONE
    lines = [_format_node_impurity(problem, node)] if node.weight else []
    if isinstance(step, MakeLeafStep) and step.contest:
        lines += _explain_no_split(problem, step)
    elif node.weight:
        for reason, criterion_lines in _format_stopping_criteria(problem, node, len(step.path)).items():
            lines += [*criterion_lines[:-1], _insert_answer(criterion_lines[-1], reason == stop)]
            if reason == stop:
                break
    conclusion = f"Leaf: {format_prediction(node)} ({STOP_LABELS[stop]})" if stop else "No reason to stop"
    return [*lines, Line(conclusion, "result", conclusion)]


def _insert_answer(question: Line, is_met: bool) -> Line:
    text = question.text.replace("?", "? Yes:" if is_met else "? No:", 1)
    return Line(text, "work", text.partition(":")[0])


def _format_stopping_criteria(problem: Problem, node: Node, depth: int) -> dict[StopReason, list[Line]]:
    """Return each enabled criterion's lines, in engine order; the last is a question."""
    options, statistics = problem.options, node.statistics
    if problem.class_count:
        majority_text = f"{format_weight(statistics.max())} of {format_count(node.weight)} in the majority class"
        criteria = {StopReason.PURE: [Line(f"All one class? {majority_text}")]}
    else:
        criteria = {
            StopReason.PURE: [
                Line(f"All one value? SD {format_target_quantity(node.tree, statistics[VARIANCE] ** 0.5)}")
            ]
        }
    if options.purity:
        criteria[StopReason.NEARLY_PURE] = [Line(f"Nearly pure? {describe_purity(problem, node)}")]
    if options.lopsided is not None:
        majority, others = make_count_term(statistics.max()), make_count_term(node.weight - statistics.max())
        term = (majority - others).add_brackets().square() / make_count_term(node.weight)
        statistic = format_equation(CHI_SQUARE, term, float(compute_majority_chi_square(statistics)), DECIMALS)
        question = Line(f"Lopsided? {describe_majority_test(problem, node)}")
        criteria[StopReason.LOPSIDED] = [statistic, question] if 2 * statistics.max() >= node.weight else [question]
    if options.max_depth is not None:
        criteria[StopReason.MAX_DEPTH] = [
            Line(f"At the maximum depth? depth {depth}, and the limit is {options.max_depth}")
        ]
    if problem.config.min_rows or node.weight < 2 * problem.min_branch_weight:
        requirement = f"two branches need {format_weight(problem.min_rows)} each"
        criteria[StopReason.TOO_FEW_ROWS] = [Line(f"Too few rows? {format_count(node.weight)}, and {requirement}")]
    return criteria


def describe_purity(problem: Problem, node: Node) -> str:
    remaining = format_percent(float(compute_residual_impurity(problem, node.statistics[None])[0]))
    predicate = "are misclassified" if problem.class_count else "of the root's SD is left"
    return f"{remaining} {predicate}, and {format_percent(problem.options.purity)} is tolerated"


def describe_majority_test(problem: Problem, node: Node) -> str:
    return _describe_chi_square(float(compute_majority_chi_square(node.statistics)), problem.options.lopsided or 0.0, 1)


def describe_significance(problem: Problem, candidate: Candidate) -> str:
    *_, statistic = derive_chi_square(build_branch_table(problem, candidate, DECIMALS))
    degrees = int(count_degrees_of_freedom(candidate.branch_statistics.T))
    return _describe_chi_square(statistic, problem.options.significance or 0.0, degrees)


def _describe_chi_square(statistic: float, level: float, degrees: int) -> str:
    observed, critical = format_distinct_numbers(statistic, compute_critical_value(level, degrees))
    return f"χ² is {observed}, and level {level:g} needs {critical}"


def _explain_no_split(problem: Problem, step: MakeLeafStep) -> list[Line]:
    assert step.contest
    if not (best := step.contest.best_candidate) or not best.test:
        names: dict[str, list[str]] = {}
        for candidate in step.contest.candidates:
            names.setdefault(describe_rejection(candidate), []).append(problem.data.attributes[candidate.column].name)
        rejections = [Line(f"{format_list(rejected_names)}: {reason}") for reason, rejected_names in names.items()]
        return rejections + format_close_value_notes(problem, step, range(len(step.contest.candidates)))[:1]
    lines = [Line(f"The best test, {best.test.question}, scores {format_score(best, step.contest)}")]
    if step.stop == StopReason.LOW_SCORE:
        lines.append(Line(f"Above the minimum score of {problem.options.min_score:g}? No"))
    if step.stop == StopReason.NOT_SIGNIFICANT:
        parts, total, statistic = derive_chi_square(build_branch_table(problem, best, DECIMALS))
        degrees = int(count_degrees_of_freedom(best.branch_statistics.T))
        lines += [
            *parts,
            format_equation(CHI_SQUARE, total, statistic, DECIMALS, definition=define_score(problem, "χ²", "error")),
        ]
        lines.append(Line(f"{format_count(degrees, 'degree')} of freedom: {describe_significance(problem, best)}"))
    return lines


def format_close_value_notes(problem: Problem, step: Step, columns: Iterable[int]) -> list[Line]:
    """Return a note for each column where C4.5 skips a threshold between near-equal values."""
    return [
        make_note(f"Close values: C4.5 puts no threshold in a gap of up to {gap:.2g}.")
        for column in columns
        if (gap := get_min_gaps(problem)[column])
        and (np.diff(np.unique(problem.data.x[column, step.samples.rows])) <= gap).any()
    ]


def format_final_calculation(problem: Problem, step: Step) -> list[Line]:
    size = format_tree_size(step.tree)
    return [
        Line(size, "result", size),
        make_note(
            "Training accuracy overestimates accuracy on new data."
            if problem.class_count
            else "Training error underestimates the error on new data."
        ),
    ]
