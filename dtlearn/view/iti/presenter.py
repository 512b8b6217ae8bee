"""The presenters and the pseudocode of ITI's steps: row insertion, test reselection and transposition."""

import numpy as np

from dtlearn.engine.problem import Problem
from dtlearn.model.node_array import STOP_NAMES, StopReason
from dtlearn.model.split_tests import Test
from dtlearn.model.steps.base import Candidate, RejectionReason
from dtlearn.model.steps.iti import (
    ChangeTestStep,
    CollapseSubtreeStep,
    ExpandLeafStep,
    InsertRowStep,
    MoveThresholdStep,
    ReselectTestStep,
    TransposeStep,
)
from dtlearn.model.tree import Node
from dtlearn.view.growing.node_descriptions import build_sentence
from dtlearn.view.growing.split_calculation import format_candidate_calculation
from dtlearn.view.serialization import serialize_candidate, serialize_ranking
from dtlearn.view.step_presenter import JsonObject, Pseudocode, StepPresenter, StepPresenters
from dtlearn.view.text.formula import make_note
from dtlearn.view.text.line import Line
from dtlearn.view.text.numbers import format_count, format_distinct_numbers, format_fixed, format_weight, truncate_text
from dtlearn.view.text.tree_text import STOP_LABELS, format_prediction, format_statistics

MAX_LISTED_NODES = 5  # of a row's path, in the calculation
REJECTION_PHRASES = {
    RejectionReason.BRANCHES_TOO_SMALL: "gives a branch too few rows",
    RejectionReason.ONE_VALUE: "is true for every known value",
}


def build_iti_pseudocode(problem: Problem) -> Pseudocode:
    return [
        ("add(row):",),
        ("    send it down to a leaf, and count it at each node", "insert"),
        ("    revise(root)",),
        ("revise(node), if its counts have changed:",),
        ("    if there is a reason to stop: make it a leaf", "leaf"),
        (f"    score every test from the counts, by {problem.config.measure.title}", "candidates"),
        ("    at a leaf: split the rows by the best test", "split"),
        ("    elsewhere: move the best test up, by transposition", "slide", "transpose"),
        ("    for each child: revise(child)",),
    ]


def _describe_collapse(problem: Problem, step: CollapseSubtreeStep) -> str:
    if (node := step.current_node).stop == StopReason.PURE:
        rows = "Both rows" if len(step.samples) == 2 else "All the rows"
        return f"{rows} here are {truncate_text(format_prediction(node))}, so the test is removed and one leaf is left."
    return f"Growing would now stop here ({STOP_LABELS[node.stop]}), so the subtree becomes a leaf."


def _format_collapse(problem: Problem, step: CollapseSubtreeStep) -> list[Line]:
    node = step.current_node
    return [Line(f"{_format_node_label(node)}: {format_statistics(node.tree, node.statistics)}")]


def _format_new_test(problem: Problem, step: ChangeTestStep) -> list[Line]:
    lines = format_candidate_calculation(problem, step.candidate, step.contest)
    if _get_test(step.candidate).has_missing:
        lines.append(make_note("For a row with a missing value, the test is false."))
    if old := step.previous_candidate:
        if isinstance(step, MoveThresholdStep) and any(c.test == old.test for c in step.current_node.children):
            lines.append(make_note("The old threshold has moved down, and stays only if it is the best there."))
        outcome = REJECTION_PHRASES[old.rejection] if old.rejection else f"scores {_format_score_pair(step)[1]}"
        lines.append(make_note(f"The old test, {_format_test_label(_get_test(old))}, now {outcome}."))
    return lines


def _format_transposition(problem: Problem, step: TransposeStep) -> list[Line]:
    if not step.lowered_test:
        return [make_note(f"Only this leaf's {format_count(len(step.samples))} had to be read.")]
    sums = [_format_weight_sum(child) for child in step.current_node.children if child.test == step.lowered_test]
    return [*sums, make_note("Whole subtrees move with their counts, so no row is read.")]


def format_row_label(problem: Problem, row: int) -> str:
    data = problem.data
    return (
        f"Row {truncate_text(data.get_row_name(row), 16)} ({truncate_text(data.target.format_value(data.y[row]), 20)})"
    )


def _describe_insertion(problem: Problem, step: InsertRowStep) -> str:
    row = format_row_label(problem, step.update.row)
    if step.update.previous is None:
        return f"ITI learns from one row at a time. {row} is the first, so the tree is a single leaf."
    path_clause = (
        f"is counted at {len(step.path) + 1} nodes on its way down" if step.path else "is counted at the only leaf"
    )
    outcome = "the tree must be revised" if step.update.changes_tree else "no test has to change"
    return f"{row} {path_clause}; {outcome}."


def _describe_new_test(problem: Problem, step: ChangeTestStep) -> str:
    test, (new, old) = _get_test(step.candidate), _format_score_pair(step)
    if step.previous_candidate is None:
        sizes = " and ".join(format_count(child.weight) for child in step.current_node.children)
        text = f"This leaf is impure, so it splits on its best test, {_format_test_label(test)}"
        return build_sentence(text, ", chosen in a tie" * bool(step.contest.tied_candidates), f", into {sizes}")
    first, second = _format_test_label(test), _format_test_label(_get_test(step.previous_candidate))
    if step.previous_candidate.rejection:
        return f"{second} now {REJECTION_PHRASES[step.previous_candidate.rejection]}, so {first} replaces it."
    if isinstance(step, MoveThresholdStep):
        start, end = (
            endpoint.get_condition(0).format_label(brief=True)[2:]
            for endpoint in (_get_test(step.previous_candidate), test)
        )
        text = f"The best threshold of {truncate_text(test.attribute.name)} moves from {start} to {end}"
        if np.allclose(step.previous_candidate.branch_statistics, step.candidate.branch_statistics, atol=0):
            return build_sentence(text, ", midway between its new neighbours")
        return build_sentence(
            text, ": they tie, and the lower is chosen" if new == old else f": it scores {new} against {old}"
        )
    if new == old:
        return f"{first} now ties with {second} at {new}, and comes first, so it must replace it."
    return f"{first} now beats {second}, with a score of {new} against {old}, so it must replace it."


def _describe_transposition(problem: Problem, step: TransposeStep) -> str:
    raised = _format_test_label(step.raised_test)
    if step.lowered_test is None:
        return f"A test can only move up from a child, so first this leaf is split on {raised}."
    lowered = _format_test_label(step.lowered_test)
    copy_count = sum(child.test == step.lowered_test for child in step.current_node.children)
    if copy_count == 0:
        return f"{raised} replaces {lowered}: both divide these rows into the same two groups."
    prefix = f"After {step.hidden_change_count:,} changes below" if step.hidden_change_count else "Transpose"
    suffix = " on both sides" if copy_count == 2 else " on the one side that it still divides"
    return build_sentence(f"{prefix}: {raised} moves up, and {lowered} moves down", suffix)


def _format_count_updates(problem: Problem, step: InsertRowStep) -> list[Line]:
    update = step.update
    code, weight = int(problem.data.y[update.row]), update.seen_samples.weights[-1]
    label = truncate_text(problem.data.target.labels[code], 20)
    lines = [
        Line(
            f"{_format_node_label(node)}: "
            f"{label} {format_weight(node.statistics[code] - weight)} + {format_weight(weight)} = "
            f"{format_weight(node.statistics[code])}"
        )
        for node in step.current_node.path_nodes
    ]
    if len(lines) > MAX_LISTED_NODES:
        lines[2:-2] = [make_note(f"… {len(lines) - 4} more nodes …")]
    revising, refitting = update.revision_cost, update.refit_cost
    return [
        *lines,
        Line(
            f"Rows read at nodes: {revising.rows_counted:,} to revise, {refitting.rows_counted:,} to refit",
            "result",
        ),
        make_note(f"Tests scored: {revising.tests_scored:,} to revise, {refitting.tests_scored:,} to refit"),
    ]


def _format_weight_sum(node: Node) -> Line:
    terms = " + ".join(format_weight(child.weight) for child in node.children)
    return Line(f"{_format_node_label(node)}: {terms} = {format_count(node.weight)}")


def _format_node_label(node: Node) -> str:
    return truncate_text(node.condition.format_text(brief=True), 34) if node.condition else "the root"


def _format_score_pair(step: ChangeTestStep) -> list[str]:
    """Format the scores of the best candidate and of the one that it replaces."""
    new = step.candidate.score
    return (
        format_distinct_numbers(new, step.previous_candidate.score)
        if step.previous_candidate
        else [format_fixed(new), ""]
    )


def _get_test(candidate: Candidate) -> Test:
    assert candidate.test
    return candidate.test


def _format_test_label(test: Test) -> str:
    return truncate_text(test.question, 34)


def _serialize_insertion(step: InsertRowStep) -> JsonObject:
    return {"row": step.update.row + 1} | {
        key: {"rows_counted": n.rows_counted, "tests_scored": n.tests_scored, "transpositions": n.transpositions}
        for key, n in (("revising", step.update.revision_cost), ("refitting", step.update.refit_cost))
    }


def _serialize_transposition(step: TransposeStep) -> JsonObject:
    return {"raised": step.raised_test.question, "lowered": step.lowered_test and step.lowered_test.question}


_NEW_TEST_PRESENTER = StepPresenter(
    _describe_new_test, _format_new_test, lambda step: serialize_candidate(step.candidate)
)
PRESENTERS: StepPresenters = {
    InsertRowStep: StepPresenter(_describe_insertion, _format_count_updates, _serialize_insertion),
    CollapseSubtreeStep: StepPresenter(
        _describe_collapse, _format_collapse, lambda step: {"reason": STOP_NAMES[step.stop]}
    ),
    ExpandLeafStep: _NEW_TEST_PRESENTER,
    MoveThresholdStep: _NEW_TEST_PRESENTER,
    ReselectTestStep: StepPresenter(_describe_new_test, _format_new_test, lambda step: serialize_ranking(step.contest)),
    TransposeStep: StepPresenter(_describe_transposition, _format_transposition, _serialize_transposition),
}
