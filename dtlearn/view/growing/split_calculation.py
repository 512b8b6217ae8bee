"""Formatting of a candidate's score and of its calculation."""

import numpy as np

from dtlearn.engine.growing import MAX_STEPPED_ATTRIBUTES, TOP_ATTRIBUTE_COUNT
from dtlearn.engine.measures import split_information
from dtlearn.engine.method_rules import AVERAGE_GAIN_TOLERANCE, MAX_VALUE_FRACTION, compute_min_branch_weight
from dtlearn.engine.problem import Problem
from dtlearn.engine.subsets import is_sorting_exact, is_subset_search_exhaustive
from dtlearn.model.split_tests import SubsetTest, ThresholdTest
from dtlearn.model.steps.base import Candidate, RejectionReason, SplitSearchResult
from dtlearn.model.tree import compute_weights
from dtlearn.view.growing.definitions import define_score
from dtlearn.view.growing.measure_calculation import BranchTable, build_entropy_term, derive_score, get_measure_labels
from dtlearn.view.text.formula import (
    Term,
    format_equation,
    make_count_term,
    make_fraction_term,
    make_note,
    make_number_term,
    mark_result,
)
from dtlearn.view.text.line import Line
from dtlearn.view.text.notation import format_score_name
from dtlearn.view.text.numbers import (
    choose_decimals,
    choose_precision,
    format_count,
    format_distinct_numbers,
    format_fixed,
    format_weight,
    truncate_text,
)

REJECTION_LABELS = {
    RejectionReason.NO: "",
    RejectionReason.NOT_DRAWN: "not sampled",
    RejectionReason.ONE_VALUE: "only one value here",
    RejectionReason.KNOWN_ROWS_AGREE: "known rows are pure",
    RejectionReason.BRANCHES_TOO_SMALL: "branches too small",
    RejectionReason.PENALTY_EXCEEDS_GAIN: "penalty exceeds gain",
    RejectionReason.TOO_MANY_VALUES: "too many values",
    RejectionReason.BELOW_AVERAGE_GAIN: "below average gain",
}


def get_score_title(problem: Problem) -> str:
    return get_measure_labels(problem).title


def describe_rejection(candidate: Candidate) -> str:
    """Return a short reason why `candidate` is rejected, or "" if it is not."""
    return REJECTION_LABELS[candidate.rejection]


def format_scores(search_result: SplitSearchResult) -> list[str]:
    """Format each column's score; "" for a column with no test."""
    decimals = choose_score_decimals(search_result)
    return [format_fixed(c.score, decimals) if c.test else "" for c in search_result.candidates]


def format_score(candidate: Candidate, search_result: SplitSearchResult | None = None) -> str:
    return format_fixed(candidate.score, choose_score_decimals(search_result, candidate))


def choose_score_decimals(search_result: SplitSearchResult | None, candidate: Candidate | None = None) -> int:
    """Return the decimals that distinguish the scores, or only the best few among many."""
    candidates = search_result.candidates if search_result else ()
    scores = [c.score for c in sorted(candidates, key=lambda c: (bool(c.rejection), -c.score)) if c.test]
    if len(scores) > MAX_STEPPED_ATTRIBUTES:
        del scores[TOP_ATTRIBUTE_COUNT:]
    if candidate and candidate not in candidates:
        scores.append(candidate.score)
    return choose_precision(scores)


def format_candidate_calculation(
    problem: Problem, candidate: Candidate, search_result: SplitSearchResult | None = None
) -> list[Line]:
    """Return the calculation of `candidate`'s score, with one result line, then notes."""
    if candidate.test is None or candidate.rejection == RejectionReason.ONE_VALUE:
        name = problem.data.attributes[candidate.column].name
        conclusion = f"No test of {name}: {describe_rejection(candidate)}"
        return [make_note(_explain_missing_test(problem, candidate)), Line(conclusion, "result", conclusion)]
    decimals = choose_score_decimals(search_result, candidate)
    return [
        *mark_result(_format_score_lines(problem, candidate, decimals)),
        *_format_missing_value_notes(problem, candidate),
        *_format_search_notes(problem, candidate),
        *_format_guard_notes(problem, candidate, search_result, decimals),
    ]


def build_branch_table(problem: Problem, candidate: Candidate, decimals: int) -> BranchTable:
    assert candidate.test
    nonempty = np.flatnonzero(compute_weights(candidate.branch_statistics, problem.data.target))
    labels = [truncate_text(candidate.test.get_condition(int(branch)).format_label(brief=True)) for branch in nonempty]
    parent_label, name = "known" if candidate.missing_weight else None, candidate.test.attribute.name
    return BranchTable(problem, parent_label, labels, candidate.branch_statistics[nonempty], decimals, name)


def _format_score_lines(problem: Problem, candidate: Candidate, decimals: int) -> list[Line]:
    """Return the measure's formula, then any known fraction, penalty and gain ratio."""
    table, name = build_branch_table(problem, candidate, decimals), get_measure_labels(problem).score
    lines, term, value = derive_score(table)
    symbol = get_measure_labels(problem).symbol

    def format_line(score: str, term: Term, value: float, decimals: int) -> Line:
        notation = format_score_name(problem, score, table.attribute, symbol)
        return format_equation(notation, term, value, decimals, definition=define_score(problem, score, symbol))

    known, unknown = table.sizes.sum(), candidate.missing_weight
    total, is_discounted = known + unknown, bool(unknown) and problem.options.known_share
    if is_discounted or candidate.penalty:
        lines.append(format_equation(f"{name} if known" if is_discounted else f"raw {name}", term, value, decimals))
        term = (
            make_fraction_term(known, total) * make_number_term(value, decimals)
            if is_discounted
            else make_number_term(value, decimals)
        )
    if candidate.penalty:
        threshold_count = round(2 ** (candidate.penalty * total))
        lines.append(
            format_line(
                "MDL penalty",
                make_count_term(threshold_count).log2() / make_count_term(total),
                candidate.penalty,
                decimals,
            )
        )
        term -= make_number_term(candidate.penalty, decimals)
    lines.append(format_line(name, term, candidate.gain, decimals))
    if problem.config.measure.is_ratio:
        bits = float(split_information(table.sizes, unknown * problem.options.known_share))
        sizes = np.append(table.sizes, unknown if is_discounted else 0)
        bits_decimals = max(decimals, choose_decimals([bits]))
        ratio = make_number_term(candidate.gain, decimals) / make_number_term(bits, bits_decimals)
        lines.append(format_line("split info", build_entropy_term(sizes, is_coloured=False), bits, bits_decimals))
        lines.append(format_line("gain ratio", ratio, candidate.score, decimals))
    return lines


def _format_missing_value_notes(problem: Problem, candidate: Candidate) -> list[Line]:
    known = compute_weights(candidate.branch_statistics, problem.data.target).sum()
    text = f"The value is known in {format_weight(known)} of the {format_count(known + candidate.missing_weight)}."
    return [make_note(text)] if candidate.missing_weight else []


def _explain_missing_test(problem: Problem, candidate: Candidate) -> str:
    is_numeric = problem.data.attributes[candidate.column].is_numeric
    if candidate.rejection == RejectionReason.NOT_DRAWN:
        return "In a forest, each node considers a few attributes, sampled at random, so that the trees differ."
    if candidate.rejection == RejectionReason.KNOWN_ROWS_AGREE:
        return "The rows that have a value of it all have the same target."
    if candidate.rejection == RejectionReason.BRANCHES_TOO_SMALL:
        suffix = " (C4.5 needs more at a large node)" if is_numeric and problem.config.scales_min_branch_weight else ""
        return f"Minimum leaf size: two branches must each get {format_count(problem.min_rows)}{suffix}."
    return "Every row here that has a value would go down the same branch."


def _format_search_notes(problem: Problem, candidate: Candidate) -> list[Line]:
    """Return notes on how the test was selected among its attribute's tests."""
    notes, is_threshold = [], isinstance(candidate.test, ThresholdTest)
    if candidate.rejection == RejectionReason.PENALTY_EXCEEDS_GAIN:
        notes.append(make_note("Rejected: the MDL penalty for choosing a threshold exceeds the gain."))
    if candidate.tie_count > 1:
        kind, rule = ("thresholds", "lowest") if is_threshold else ("divisions", "first")
        notes.append(make_note(f"{candidate.tie_count} {kind} tie; the {rule} is taken."))
    if is_threshold and (min_weight := get_scaled_min_weight(problem, candidate.branch_statistics.sum())):
        notes.append(
            make_note(f"C4.5 tried only thresholds with {format_weight(min_weight)} or more rows on each side.")
        )
    if uses_heuristic(problem, candidate):
        notes.append(make_note("Heuristic: the values were sorted, and only splits in that order were tried."))
    return notes


def get_scaled_min_weight(problem: Problem, known_weight: float) -> float | None:
    """Return C4.5's minimum weight on each side of a threshold, if it exceeds `min_rows`."""
    min_weight = float(compute_min_branch_weight(problem, np.array(known_weight)))
    return min_weight if min_weight > problem.min_rows else None


def uses_heuristic(problem: Problem, candidate: Candidate) -> bool:
    """Return whether the subset search was heuristic, and so may have missed the optimum."""
    test = candidate.test
    if not isinstance(test, SubsetTest) or candidate.test_count == 1 or is_sorting_exact(problem):
        return False
    return not is_subset_search_exhaustive(problem, len(test.left) + len(test.right))


def _format_guard_notes(
    problem: Problem, candidate: Candidate, search_result: SplitSearchResult | None, decimals: int
) -> list[Line]:
    if candidate.rejection == RejectionReason.TOO_MANY_VALUES:
        return [make_note(f"Rejected: it has at least {MAX_VALUE_FRACTION:.0%} as many values as the table has rows.")]
    if (
        not search_result
        or search_result.average_gain is None
        or candidate.rejection == RejectionReason.PENALTY_EXCEEDS_GAIN
    ):
        return []
    gain, average = format_fixed(candidate.gain, decimals), format_fixed(search_result.average_gain, decimals)
    shortfall = search_result.average_gain - candidate.gain
    relation, conclusion = "≥", "so it is eligible"
    if shortfall > 1e-9:
        relation = "<"
        conclusion = (
            "so it is rejected"
            if shortfall > AVERAGE_GAIN_TOLERANCE
            else f"but within the tolerance of {AVERAGE_GAIN_TOLERANCE}"
        )
        if gain == average:
            gain, average = format_distinct_numbers(candidate.gain, search_result.average_gain)
    notes = [make_note(f"Average-gain rule: gain {gain} {relation} average {average}, {conclusion}.")]
    gains = [
        c.gain
        for c in search_result.candidates
        if c.rejection in (RejectionReason.NO, RejectionReason.BELOW_AVERAGE_GAIN)
    ]
    if gains and abs(np.mean(gains) - search_result.average_gain) > 1e-9:
        notes.append(make_note("The average leaves out attributes that have very many values."))
    return notes
