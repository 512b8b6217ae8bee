"""Descriptions of split steps: scoring each attribute, selecting a test, and partitioning."""

import math
from dataclasses import replace

from dtlearn.engine.growing import MAX_STEPPED_ATTRIBUTES, TOP_ATTRIBUTE_COUNT
from dtlearn.engine.method_rules import AVERAGE_GAIN_TOLERANCE
from dtlearn.engine.problem import Problem
from dtlearn.engine.threshold_curve import build_threshold_curve
from dtlearn.model.arrays import RELATIVE_TOLERANCE
from dtlearn.model.split_tests import SubsetTest, ThresholdTest
from dtlearn.model.steps.base import Candidate, RejectionReason, SplitSearchResult, Step
from dtlearn.model.steps.growing import ScoreAttributeStep, SelectSplitStep, SplitNodeStep
from dtlearn.model.tree import Node, compute_weights
from dtlearn.view.growing.measure_calculation import compute_node_impurity, get_measure_labels
from dtlearn.view.growing.node_descriptions import build_sentence
from dtlearn.view.growing.split_calculation import (
    choose_score_decimals,
    describe_rejection,
    format_score,
    get_scaled_min_weight,
    uses_heuristic,
)
from dtlearn.view.text.formula import make_note
from dtlearn.view.text.line import Line
from dtlearn.view.text.numbers import format_count, format_fixed, format_list, format_weight, truncate_text
from dtlearn.view.text.tree_text import format_prediction


def get_leading_candidate(search_result: SplitSearchResult) -> Candidate:
    """Return the best candidate or, if all are rejected, the one rejected latest."""
    if search_result.best_candidate:
        return search_result.best_candidate
    latest_rejection = max(candidate.rejection for candidate in search_result.candidates)
    return _find_first_maximum([c for c in search_result.candidates if c.rejection == latest_rejection])


def describe_attribute_score(problem: Problem, step: ScoreAttributeStep) -> str:
    search_result = step.contest
    scored = search_result.candidates[step.scored_columns[-1]]
    text = f"Try {_format_attribute_name(scored)}: {_describe_candidate(problem, scored)}"
    if scored.rejection == RejectionReason.PENALTY_EXCEEDS_GAIN:
        return f"{text} gains no more than its MDL penalty, so it is rejected."
    text += f" {_format_score_phrase(problem, search_result, scored.column)}"
    if scored.rejection:
        return f"{text}, but is rejected: {describe_rejection(scored)}."
    scored_count = sum(candidate.test is not None for candidate in search_result.candidates)
    starts_shortlist = (
        scored_count > MAX_STEPPED_ATTRIBUTES
        and len(step.scored_columns) == 1
        and not problem.config.selects_first_attribute
    )
    is_discounted = scored.missing_weight and problem.options.known_share
    reuse_clause = "; a numeric attribute can be reused" if _is_tested_again(step, scored) else ""
    return build_sentence(
        text,
        "; a better one leaves too few rows on one side" if _is_limited_by_min_weight(problem, step, scored) else "",
        f"; of {scored_count} attributes, we show the best {TOP_ATTRIBUTE_COUNT}" if starts_shortlist else "",
        f", adjusted for {format_count(scored.missing_weight, 'missing value')}" if is_discounted else "",
        _describe_rank(step, scored) + reuse_clause,
        reuse_clause,
        _describe_rank(step, scored),
    )


def _describe_candidate(problem: Problem, candidate: Candidate) -> str:
    """Describe `candidate`'s test and how it was found, as the subject of a sentence."""
    test = candidate.test
    assert test
    is_threshold, branch_label = (
        isinstance(test, ThresholdTest),
        truncate_text(test.get_condition(0).format_label(brief=True), 24),
    )
    noun = "thresholds" if is_threshold else "groupings"
    if uses_heuristic(problem, candidate):
        return f"the grouping that a heuristic finds, {branch_label},"
    if candidate.tie_count > 1:
        return f"{candidate.tie_count:,} {noun} tie, and the {'lowest' if is_threshold else 'first'}, {branch_label},"
    if candidate.test_count > 1:
        return f"the best of {candidate.test_count:,} {noun}, {branch_label},"
    return f"its only threshold, {branch_label}," if is_threshold else f"a {test.branch_count}-way split on it"


def _is_limited_by_min_weight(problem: Problem, step: ScoreAttributeStep, candidate: Candidate) -> bool:
    """Return whether C4.5's scaled minimum branch weight excluded a better threshold."""
    if not isinstance(candidate.test, ThresholdTest) or not get_scaled_min_weight(
        problem, candidate.branch_statistics.sum()
    ):
        return False
    unlimited = replace(
        problem, config=replace(problem.config, scales_min_branch_weight=False), training_samples=step.samples
    )
    best = build_threshold_curve(unlimited, step.samples, candidate.column).scores.max(initial=0)
    return bool(best > candidate.gain + candidate.penalty + problem.config.tolerance)


def _is_tied(score: float, other_score: float) -> bool:
    return math.isclose(score, other_score, rel_tol=RELATIVE_TOLERANCE)


def _find_first_maximum(candidates: list[Candidate]) -> Candidate:
    """Return the first of `candidates` whose score is the maximum, within `RELATIVE_TOLERANCE`."""
    max_score = max(candidate.score for candidate in candidates)
    return next(candidate for candidate in candidates if _is_tied(candidate.score, max_score))


def _describe_rank(step: ScoreAttributeStep, candidate: Candidate) -> str:
    earlier = [step.contest.candidates[column] for column in step.scored_columns[:-1]]
    allowed = [c for c in earlier if not c.rejection]
    if not allowed:
        return ""
    best = _find_first_maximum(allowed)
    if _is_tied(candidate.score, best.score):
        return f", the same as {_format_attribute_name(best)}"
    return ", the best so far" if candidate.score > best.score else f", less than {_format_attribute_name(best)}"


def describe_split_selection(problem: Problem, step: SelectSplitStep) -> str:
    search_result, config = step.contest, problem.config
    if (selected := search_result.best_candidate) is None:
        nearest = get_leading_candidate(search_result)
        return f"Every test is rejected, including {_format_test_label(nearest)} ({describe_rejection(nearest)})."
    score, scores = format_score(selected, search_result), _format_score_phrase(problem, search_result, selected.column)
    test = _format_test_label(selected)
    allowed = [candidate for candidate in search_result.candidates if not candidate.rejection]
    is_preferred = selected.column == problem.preferred_column
    if config.is_oblique and config.scores_splits:  # the starting point of hill climbing
        tie = f" (a tie, so {'the preferred one' if is_preferred else 'the first column'})" * bool(
            search_result.tied_candidates
        )
        return build_sentence(f"The best axis-parallel test is {test}, which {scores}", tie)
    if config.selects_first_attribute and is_preferred and selected is not allowed[0]:
        return (
            f"Hunt's algorithm may choose any attribute, and the preferred one is {_format_attribute_name(selected)}."
        )
    if config.selects_first_attribute and selected is not allowed[0]:
        return (
            f"{_format_attribute_name(allowed[0])} lacks some of its values at this node, "
            f"so we choose {_format_attribute_name(selected)}."
        )
    if config.selects_first_attribute:
        best = _find_first_maximum(allowed)
        better = f", although {_format_attribute_name(best)} has a higher score" if best is not selected else ""
        return build_sentence(
            f"Hunt's algorithm chooses the first attribute that divides the rows, {_format_attribute_name(selected)}",
            better,
        )
    tie_rule = "the preferred one" if is_preferred else "the first column"
    if selected.score <= 0:
        if config.needs_gain:
            return "No test reduces the impurity here: every eligible test scores 0."
        clause = f"we choose {tie_rule}," if search_result.tied_candidates else "we choose"
        return (
            f"Every test scores 0. Two tests together may still help, "
            f"as in XOR, so {clause} {_format_attribute_name(selected)}."
        )
    if search_result.tied_candidates:
        names = [truncate_text(_format_attribute_name(c), 20) for c in (selected, *search_result.tied_candidates)]
        tied_names = format_list(names, max_items=6 if len(", ".join(names)) < 50 else 3)
        return f"A tie at {score} between {tied_names}: we choose {tie_rule}, {_format_attribute_name(selected)}."
    higher_rejected = [
        c
        for c in search_result.candidates
        if c.rejection == RejectionReason.BELOW_AVERAGE_GAIN and c.score > selected.score
    ]
    if higher_rejected:
        rejected_name = _format_attribute_name(_find_first_maximum(higher_rejected))
        return f"{rejected_name} has a higher gain ratio but below-average gain, so we choose {test}, with {score}."
    if search_result.average_gain is not None and selected.gain < search_result.average_gain - 1e-9:
        return f"We choose {test}: its gain is below average, but within C4.5's tolerance of {AVERAGE_GAIN_TOLERANCE}."
    if len(allowed) == 1:
        if sum(candidate.test is not None for candidate in search_result.candidates) > 1:
            return f"Every other test is rejected, so we choose {test}, which {scores}."
        return f"Only one attribute is available, so we choose {test}, which {scores}."
    return f"The best test is {test}: {_explain_selection(problem, step, selected)}."


def _explain_selection(problem: Problem, step: SelectSplitStep, selected: Candidate) -> str:
    measure, search_result = problem.config.measure, step.contest
    score = format_score(selected, search_result)
    if measure.is_ratio:
        suffix = ", among those with at least average gain" if problem.config.average_gain_guard else ""
        return f"it has the highest gain ratio, {score}{suffix}"
    if measure.impurity is None:
        return f"its branches differ the most, with {get_measure_labels(problem).title} {score}"
    before = format_fixed(
        compute_node_impurity(problem, Node(step.tree, step.node).statistics), choose_score_decimals(search_result)
    )
    if score == before and selected.score > 0 and _has_pure_branches(problem, selected):
        return f"it reduces the {get_measure_labels(problem).impurity} from {score} to 0, so every branch is pure"
    if measure.name == "gain":
        return f"it has the highest information gain, {score} of the node's {before} bits"
    return f"it reduces the {get_measure_labels(problem).impurity} the most, by {score} from {before}"


def _has_pure_branches(problem: Problem, candidate: Candidate) -> bool:
    nonempty = candidate.branch_statistics[candidate.branch_statistics.any(axis=1)]
    return not candidate.missing_weight and all(compute_node_impurity(problem, branch) == 0 for branch in nonempty)


def describe_split(problem: Problem, step: SplitNodeStep) -> str:
    node, chosen = Node(step.tree, step.node), step.chosen
    prefix = "Split" if chosen is step.contest.best_candidate else "You chose to split"
    text = f"{prefix} on {_format_test_label(chosen)}"
    if chosen.missing_weight:
        verb = "goes" if format_weight(chosen.missing_weight) == "1" else "go"
        text += f"; {format_count(chosen.missing_weight)} with a missing value {verb} down every branch"
        return build_sentence(
            text, f", in the proportions {_format_branch_fractions(problem, chosen)}", ", with fractional weights"
        )
    sizes = [format_weight(child.weight) for child in node.children]
    size_list = format_list(sizes, max_items=6) if len(sizes) <= 6 else f"{len(sizes)} branches"
    text += f": the {format_count(node.weight)} are divided into {size_list}"
    nonempty = [child for child in node.children if child.weight]
    same_prediction = problem.class_count and chosen.score > 0 and len({child.prediction for child in nonempty}) == 1
    return build_sentence(
        text,
        f"; every branch still predicts {format_prediction(nonempty[0])}, in different proportions"
        if same_prediction
        else "",
        "; unlike a categorical attribute, a numeric one can be reused" if _is_tested_again(step, chosen) else "",
        "; the threshold is a value of the data, not a midpoint" if _has_data_value_threshold(problem, chosen) else "",
        ", and the same procedure is repeated on each part" if not step.path else "",
    )


def format_split_notes(problem: Problem, step: SplitNodeStep) -> list[Line]:
    chosen, notes = step.chosen, []
    if chosen.missing_weight:
        notes.append(make_note(f"A row with a missing value is divided: {_format_branch_fractions(problem, chosen)}."))
    if _has_data_value_threshold(problem, chosen) and chosen is step.contest.best_candidate:
        notes.append(make_note("The threshold is the table's largest value not above the midpoint."))
    test = chosen.test
    if isinstance(test, SubsetTest) and len(test.left + test.right) < len(test.attribute.labels):
        notes.append(make_note("A value in neither set gets this node's prediction."))
    return notes


def _format_branch_fractions(problem: Problem, candidate: Candidate) -> str:
    sizes = compute_weights(candidate.branch_statistics, problem.data.target)
    return format_list([f"{format_weight(size)}/{format_weight(sizes.sum())}" for size in sizes if size])


def _has_data_value_threshold(problem: Problem, candidate: Candidate) -> bool:
    return problem.config.thresholds == "value" and isinstance(candidate.test, ThresholdTest)


def _is_tested_again(step: Step, candidate: Candidate) -> bool:
    if not isinstance(candidate.test, ThresholdTest):
        return False
    ancestors = [node.index for node in Node(step.tree, step.node).path_nodes[:-1]]
    return candidate.column in step.tree.nodes["column"][ancestors]


def _format_score_phrase(problem: Problem, search_result: SplitSearchResult, column: int) -> str:
    return get_measure_labels(problem).phrase.format(format_score(search_result.candidates[column], search_result))


def _format_attribute_name(candidate: Candidate) -> str:
    assert candidate.test
    return truncate_text(candidate.test.attribute.name)


def _format_test_label(candidate: Candidate) -> str:
    assert candidate.test
    label = candidate.test.question
    return label if len(label) <= 45 else _format_attribute_name(candidate)
