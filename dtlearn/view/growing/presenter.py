"""The presenters and the pseudocode of top-down growing."""

from dtlearn.engine.ensembles.attribute_sampling import get_sampled_attribute_count
from dtlearn.engine.problem import Problem
from dtlearn.model.node_array import STOP_NAMES
from dtlearn.model.split_tests import HyperplaneTest
from dtlearn.model.steps.base import DoneStep
from dtlearn.model.steps.growing import (
    CheckStoppingStep,
    MakeLeafStep,
    ScoreAttributeStep,
    SelectSplitStep,
    SplitNodeStep,
    VisitNodeStep,
)
from dtlearn.view.ensembles.presenter import describe_member
from dtlearn.view.growing import node_calculation, node_descriptions, split_descriptions
from dtlearn.view.growing.split_calculation import format_candidate_calculation
from dtlearn.view.oblique.calculation import format_plane_split
from dtlearn.view.oblique.presenter import describe_plane_split
from dtlearn.view.serialization import serialize_candidate, serialize_ranking
from dtlearn.view.step_presenter import Pseudocode, StepPresenter, StepPresenters
from dtlearn.view.text.line import Line
from dtlearn.view.text.numbers import format_count


def build_growth_pseudocode(problem: Problem, search_lines: Pseudocode) -> Pseudocode:
    config, options = problem.config, problem.options
    has_limit = options.max_depth is not None or options.purity or options.lopsided or config.min_rows
    purity_clause = "are all one class" if problem.class_count else "all have one value"
    has_min_score = config.needs_gain or options.min_score is not None or options.significance is not None
    return [
        ("grow(rows):", "root"),
        (f"    if the rows {purity_clause}{', or a limit is reached' if has_limit else ''}:", "check"),
        (f"        return a leaf with {'the majority class' if problem.class_count else 'their mean'}", "leaf"),
        *((f"    {text}", *keys) for text, *keys in search_lines),
        (f"    if no test {'is good enough' if has_min_score else 'divides the rows'}: return a leaf", "no-split"),
        ("    split the rows by that test", "split"),
        ("    for each branch: grow(its rows)", "branch"),
    ]


def build_search_pseudocode(problem: Problem) -> Pseudocode:
    config = problem.config
    has_numeric = any(attribute.is_numeric for attribute in problem.data.attributes)
    has_many_tests = has_numeric or config.nominal_test != "each-value"
    scoring_line = f"{'find the best test of' if has_many_tests else 'score'} each attribute by {config.measure.title}"
    selection_line = "choose the highest" + (", among those of at least average gain" * config.average_gain_guard)
    if problem.config.samples_attributes:
        scoring_line = scoring_line.replace(
            "each attribute", format_count(get_sampled_attribute_count(problem), "random attribute")
        )
    if config.selects_first_attribute:
        scoring_line, selection_line = "go through the attributes in order", "choose the first that divides the rows"
    return [(scoring_line, "try"), (selection_line, "candidates")]


def _describe_visit(problem: Problem, step: VisitNodeStep) -> str:
    is_member_root = problem.options.member and not step.path
    return describe_member(problem) if is_member_root else node_descriptions.describe_node_visit(problem, step)


def _format_score(problem: Problem, step: ScoreAttributeStep) -> list[Line]:
    notes = node_calculation.format_close_value_notes(problem, step, [step.candidate.column])
    return format_candidate_calculation(problem, step.candidate, step.contest) + notes


def _format_selection(problem: Problem, step: SelectSplitStep) -> list[Line]:
    return format_candidate_calculation(problem, split_descriptions.get_leading_candidate(step.contest), step.contest)


def _describe_split(problem: Problem, step: SplitNodeStep) -> str:
    is_plane = isinstance(step.chosen.test, HyperplaneTest)
    return describe_plane_split(step) if is_plane else split_descriptions.describe_split(problem, step)


def _format_split(problem: Problem, step: SplitNodeStep) -> list[Line]:
    if isinstance(step.chosen.test, HyperplaneTest):
        return format_plane_split(problem, step)
    notes = split_descriptions.format_split_notes(problem, step)
    return format_candidate_calculation(problem, step.chosen, step.contest) + notes


PRESENTERS: StepPresenters = {
    VisitNodeStep: StepPresenter(
        _describe_visit,
        node_calculation.format_node_calculation,
        get_line_key=lambda problem, step: "branch" if step.path else "root",
    ),
    CheckStoppingStep: StepPresenter(
        node_descriptions.describe_stopping_check, node_calculation.format_stopping_calculation
    ),
    ScoreAttributeStep: StepPresenter(split_descriptions.describe_attribute_score, _format_score),
    SelectSplitStep: StepPresenter(
        split_descriptions.describe_split_selection, _format_selection, lambda step: serialize_ranking(step.contest)
    ),
    SplitNodeStep: StepPresenter(_describe_split, _format_split, lambda step: serialize_candidate(step.chosen)),
    MakeLeafStep: StepPresenter(
        node_descriptions.describe_leaf,
        node_calculation.format_stopping_calculation,
        lambda step: {"reason": STOP_NAMES[step.stop]},
        lambda problem, step: "no-split" if step.contest else "leaf",
    ),
    DoneStep: StepPresenter(node_descriptions.describe_final_tree, node_calculation.format_final_calculation),
}
