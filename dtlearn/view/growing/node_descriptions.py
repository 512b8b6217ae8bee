"""Descriptions of node steps: a visit, a stopping check, a leaf, and the final tree."""

import numpy as np

from dtlearn.engine.ensembles.attribute_sampling import get_sampled_attribute_count
from dtlearn.engine.problem import Problem
from dtlearn.model.node_array import StopReason
from dtlearn.model.steps.base import RejectionReason, Step
from dtlearn.model.steps.growing import CheckStoppingStep, MakeLeafStep, VisitNodeStep
from dtlearn.model.tree import Node
from dtlearn.view.growing.measure_calculation import get_measure_labels
from dtlearn.view.growing.node_calculation import (
    describe_majority_test,
    describe_purity,
    describe_significance,
    format_close_value_notes,
    format_impurity,
)
from dtlearn.view.growing.split_calculation import format_score, get_scaled_min_weight
from dtlearn.view.oblique.text import format_branch
from dtlearn.view.text.numbers import format_count, format_list, format_percent, format_weight, truncate_text
from dtlearn.view.text.tree_text import (
    STOP_LABELS,
    describe_training_fit,
    find_tied_classes,
    format_prediction,
    format_statistics,
)

MAX_SENTENCE_LENGTH = 130  # characters; longer is hard to read on a projector


def build_sentence(main_clause: str, *clauses: str) -> str:
    """Return `main_clause` with the first of `clauses` that fits, and a full stop."""
    return (
        main_clause
        + next((clause for clause in clauses if clause and len(main_clause + clause) < MAX_SENTENCE_LENGTH), "")
        + "."
    )


def describe_node_visit(problem: Problem, step: VisitNodeStep) -> str:
    node = Node(step.tree, step.node)
    if node.condition is None:
        return _describe_root(problem, node)
    condition, distribution = (
        truncate_text(format_branch(node.condition), 50),
        format_statistics(node.tree, node.statistics),
    )
    if node.weight == 0:
        return f"No row here has {condition}, so this branch is empty."
    if np.count_nonzero(node.statistics) == 1 and problem.class_count:
        distribution = f"{'all' if len(step.samples) > 1 else 'its class is'} {format_prediction(node)}"
    verb = "follows" if format_weight(node.weight) == "1" else "follow"
    is_divided = (step.samples.weights != 1).any() and not _is_weighted(problem)
    explanation = " (missing values give fractional rows)" if is_divided else ""
    return build_sentence(
        f"{format_count(node.weight)} {verb} the branch {condition}",
        f": {distribution}{explanation}",
        f": {distribution}",
    )


def _is_weighted(problem: Problem) -> bool:
    return bool((problem.training_samples.weights != 1).any())


def _describe_root(problem: Problem, root: Node) -> str:
    data, distribution = problem.data, format_statistics(root.tree, root.statistics)
    goal = f"We predict {truncate_text(data.target_name)} from {format_count(len(data.attributes), 'attribute')}"
    start = f". The training set has {format_count(len(problem.training_samples))}"
    details = []
    if held_out_count := len(problem.validation_samples) + len(problem.test_samples):
        details.append(f"{held_out_count} more held out")
    if problem.options.noise:
        details.append(f"{format_percent(problem.options.noise)} noise")
    start += f" ({', '.join(details)})" if details else ""
    return build_sentence(goal + start, f"{', with weights' if _is_weighted(problem) else ':'} {distribution}")


def describe_stopping_check(problem: Problem, step: CheckStoppingStep) -> str:
    node, labels = Node(step.tree, step.node), get_measure_labels(problem)
    quantity_text = f"{labels.impurity} {format_impurity(problem, node)}{' bits' if labels.symbol == 'H' else ''}"
    if problem.config.samples_attributes:
        return (
            f"The node is impure ({quantity_text}), "
            f"so the forest samples {format_count(get_sampled_attribute_count(problem), 'attribute')} at random."
        )
    if not problem.class_count:
        return f"The target still varies ({quantity_text}), so we look for a test that reduces the variation."
    present = node.statistics[node.statistics > 0]
    if np.ptp(present) == 0:
        return (
            f"Equal proportions give the highest impurity for {len(present)} "
            f"classes ({quantity_text}), so we look for a test."
        )
    return f"The node is impure ({quantity_text}), so we look for a test that separates the classes."


def describe_leaf(problem: Problem, step: MakeLeafStep) -> str:
    node = Node(step.tree, step.node)
    prediction, reason = truncate_text(format_prediction(node)), _describe_stop_reason(problem, step, node)
    if step.stop == StopReason.EMPTY:
        statistic = "majority class" if problem.class_count else "mean"
        tie = " (a tie, so the first class)" if find_tied_classes(node) else ""
        return f"This leaf has no rows, so it predicts its parent's {statistic}: {prediction}{tie}."
    if tied := find_tied_classes(node):
        names = format_list([truncate_text(name, 16) for name in tied], max_items=3)
        return f"{reason}; {names} tie, so the leaf predicts the first."
    if not problem.class_count and step.stop != StopReason.PURE:
        return f"{reason}, so the leaf predicts the mean, {prediction}."
    text = f"{reason}, so this leaf predicts {prediction}"
    if _matches_sibling(node):
        return build_sentence(
            text, ", as its sibling does: the split changed only the probabilities", ", like its sibling"
        )
    if step.stop == StopReason.PURE:
        return text + "."
    return build_sentence(text, f" ({format_weight(node.statistics.max())} of {format_count(node.weight)})")


def _matches_sibling(leaf: Node) -> bool:
    siblings = leaf.parent.children if leaf.parent else []
    all_match = all(child.is_leaf and child.prediction == leaf.prediction for child in siblings)
    return len(siblings) == 2 and leaf.branch == 1 and all_match


def _describe_stop_reason(problem: Problem, step: MakeLeafStep, node: Node) -> str:
    options, size, minimum = problem.options, format_count(node.weight), format_weight(problem.min_rows)
    best = step.contest.best_candidate if step.contest else None
    match step.stop:
        case StopReason.PURE if len(step.samples) == 1:
            return (
                "Only one row is left"
                if size == "1 row"
                else f"Only one row is left, with weight {format_weight(node.weight)}"
            )
        case StopReason.PURE:
            subject = "Both rows" if size == "2 rows" else f"All {size}"
            subject = subject if node.weight == len(step.samples) else "All the rows here"
            return f"{subject} have the same {'class' if problem.class_count else 'value'}"
        case StopReason.NEARLY_PURE:
            return f"The node is nearly pure: {describe_purity(problem, node)}"
        case StopReason.LOPSIDED:
            return f"The majority is significant: {describe_majority_test(problem, node)}"
        case StopReason.MAX_DEPTH:
            return f"The maximum depth of {options.max_depth} is reached"
        case StopReason.TOO_FEW_ROWS:
            return f"With {size}, a split would go below the minimum leaf size of {minimum}"
        case StopReason.NOTHING_DIVIDES if format_close_value_notes(problem, step, range(len(problem.data.attributes))):
            return f"C4.5 puts no threshold between values as close as those of these {size}"
        case StopReason.NOTHING_DIVIDES:
            return f"No attribute separates these {size}"
        case StopReason.BRANCHES_TOO_SMALL:
            scaled_minimum = (
                get_scaled_min_weight(problem, node.weight)
                if any(attribute.is_numeric for attribute in problem.data.attributes)
                else None
            )
            suffix = f" ({format_weight(scaled_minimum)} for a threshold, in C4.5)" if scaled_minimum else ""
            return f"No test gives two branches {format_count(problem.min_rows)} each{suffix}"
        case StopReason.NO_GAIN if step.contest and not best:
            latest_rejection = max(candidate.rejection for candidate in step.contest.candidates)
            if latest_rejection == RejectionReason.PENALTY_EXCEEDS_GAIN:
                return "No threshold gains more than its MDL penalty"
            return "C4.5 rejects the remaining attributes for having too many values"
        case StopReason.NO_GAIN:
            return "The best score is 0, and C4.5 needs a positive gain"
        case StopReason.LOW_SCORE if best:
            score = format_score(best, step.contest)
            return f"The best score, {score}, does not exceed the minimum of {options.min_score:g}"
        case StopReason.NOT_SIGNIFICANT if best:
            return f"The best split is not significant: {describe_significance(problem, best)}"
        case StopReason.BY_HAND:
            return "You chose to stop here"
    return f"Growing stops ({STOP_LABELS[step.stop]})"


def describe_final_tree(problem: Problem, step: Step) -> str:
    tree = step.tree
    if not tree.weights[0]:
        return f"No row has a value of {tree.target.name} yet. To grow a tree, add rows or click to add points."
    size = "a single leaf" if tree.n_leaves == 1 else f"with {tree.n_leaves} leaves"
    return f"The finished tree, {size}, {describe_training_fit(tree, problem)}."
