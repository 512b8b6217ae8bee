"""The presenters and the pseudocode of the hyperplane search."""

import numpy as np

from dtlearn.engine.oblique.oc1 import SUBSAMPLE_SIZE, has_too_few_rows, is_subsampled
from dtlearn.engine.problem import Problem
from dtlearn.model.arrays import Bools
from dtlearn.model.hyperplane import Term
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
from dtlearn.view.growing.measure_calculation import get_measure_labels
from dtlearn.view.growing.node_descriptions import build_sentence
from dtlearn.view.oblique.calculation import (
    format_class_sets,
    format_comparison,
    format_perturbation,
    format_plane_solution,
)
from dtlearn.view.oblique.text import format_branch, get_node_number
from dtlearn.view.serialization import serialize_candidate, serialize_plane
from dtlearn.view.step_presenter import JsonObject, Pseudocode, StepPresenter, StepPresenters
from dtlearn.view.text.numbers import (
    choose_precision,
    format_count,
    format_distinct_numbers,
    format_fixed,
    format_list,
    format_weight,
    truncate_text,
)


def _describe_sets(problem: Problem, step: GroupClassesStep) -> str:
    a, b = (format_class_set(problem, step, mask) for mask in (step.in_a, ~step.in_a))
    return build_sentence(f"Set A is {a} and set B is {b}", ": we seek weights w that make w·x high in A and low in B")


def format_class_set(problem: Problem, step: Step, mask: Bools) -> str:
    codes = np.unique(problem.classes[step.samples.rows[mask]]).tolist()
    names = [truncate_text(problem.data.target.labels[code], 16) for code in codes]
    return names[0] if len(names) == 1 else f"{{{format_list(names, 3 if len(names[0]) > 3 else 6)}}}"


def _describe_solution(problem: Problem, step: SolveProgramStep) -> str:
    if step.plane is None:
        return "A and B have the same mean, so the solution is w = 0, which is not a plane: we try single attributes."
    if not step.is_usable:
        return "The best plane has too few rows on one side, so we try single attributes."
    if not step.violations.any():
        return "The linear program finds a plane that separates A from B: no row violates its margin."
    violation_count = int(np.count_nonzero(step.violations))
    return (
        f"No plane separates A from B. With the best, {format_count(violation_count)} "
        f"{'violates its' if violation_count == 1 else 'violate their'} margin, and the mean violations add up to "
        f"{format_fixed(step.optimum, choose_precision([step.optimum]))}."
    )


def _describe_perturbation(problem: Problem, step: PerturbHyperplaneStep) -> str:
    labels = get_measure_labels(problem)
    if step.before is None:
        scores = labels.phrase.format(*format_distinct_numbers(step.after.score))
        if step.move == MoveKind.RESTART and is_subsampled(len(step.samples)):
            return (
                f"OC1 also restarts from random planes, on {SUBSAMPLE_SIZE:,} rows. On all the rows, the best {scores}."
            )
        if step.move == MoveKind.RESTART:
            return build_sentence(
                f"OC1 also restarts from random planes. This one {scores}", ", but leads to the best result"
            )
        return build_sentence(f"Start from the best axis-parallel test, written as a plane: it {scores}")
    before, after = format_distinct_numbers(step.before.score, step.after.score)
    improvement = f"the score rises from {before} to {after}"
    if step.move == MoveKind.PERTURB and step.term:
        old, new = (format_term_weight(candidate, step.term) for candidate in (step.before, step.after))
        change = f" from {old} to {new}" * (old != new)
        return f"Change the weight of {truncate_text(step.term.name)}{change}: the plane rotates, and {improvement}."
    return {
        MoveKind.SHIFT: f"Change θ alone: the plane moves without rotating, and {improvement}.",
        MoveKind.JUMP: f"At a local optimum, OC1 moves the plane in a random direction, and {improvement}.",
        MoveKind.SEVERAL: f"Over {step.move_count} more such moves {improvement}, a local optimum.",
    }[step.move]


def format_term_weight(candidate: Candidate, term: Term) -> str:
    assert isinstance(candidate.test, HyperplaneTest)
    weighted_sum = candidate.test.attribute
    weights = (other.weight for other in weighted_sum.terms if (other.column, other.code) == (term.column, term.code))
    return weighted_sum.format_value(next(weights, 0.0))


def _describe_comparison(problem: Problem, step: CompareHyperplaneStep) -> str:
    assert step.alternative.test
    axis_label = truncate_text(step.alternative.test.question, 36)
    if step.best is None and has_too_few_rows(problem, step.samples, step.weight_count):
        return build_sentence(
            f"{format_count(step.samples.weight)} are too few to fit a plane with {step.weight_count} weights",
            f", so {axis_label} is kept",
        )
    if step.best is None:
        return f"The branches of {axis_label} are pure, so OC1 does not search for a plane."
    plane, axis = format_distinct_numbers(step.best.score, step.alternative.score)
    if step.is_selected:
        return f"The plane scores {plane} and {axis_label} only {axis}, so the plane is kept."
    return f"The best plane scores {plane}, which does not exceed {axis}, so the simpler {axis_label} is kept."


def describe_plane_split(step: SplitNodeStep) -> str:
    node = Node(step.tree, step.node)
    assert node.test
    below, above = (format_weight(child.weight) for child in node.children)
    text = f"Node {get_node_number(node)} splits by its plane: of {format_count(node.weight)}, {below}"
    side = format_branch(node.test.get_condition(0))
    has, other_has = ("has" if size == "1" else "have" for size in (below, above))
    return f"{text} {has} {side} and {above} {other_has} more."


def build_msmt_pseudocode(problem: Problem) -> Pseudocode:
    return [
        ("take the rows as two sets of points, A and B", "sets"),
        ("find w, θ with the least mean violation in A + in B", "program"),
        ("if that is no plane: take the best test of one attribute", "try", "candidates"),
    ]


def build_oc1_pseudocode(problem: Problem) -> Pseudocode:
    return [
        (f"start from the best axis-parallel test by {problem.config.measure.title}", "try", "candidates", "start"),
        ("while the score rises: give one weight, or θ, its best value", "perturb", "shift", "several"),
        (f"at a local optimum: try {format_count(problem.options.jumps, 'random jump')}, and continue", "jump"),
        (f"repeat from {format_count(problem.options.restarts, 'random plane')} too", "restart"),
        ("keep the best plane only if it scores more than that test", "plane"),
    ]


def _serialize_solution(step: SolveProgramStep) -> JsonObject:
    plane = serialize_plane(step.plane) if step.plane else None
    return {"optimum": step.optimum, "plane": plane, "violations": step.violations.tolist()}


def _serialize_comparison(step: CompareHyperplaneStep) -> JsonObject:
    best = serialize_candidate(step.best) if step.best else None
    return {"axis_parallel": serialize_candidate(step.alternative), "oblique": best, "kept": step.is_selected}


PRESENTERS: StepPresenters = {
    GroupClassesStep: StepPresenter(_describe_sets, format_class_sets),
    SolveProgramStep: StepPresenter(_describe_solution, format_plane_solution, _serialize_solution),
    PerturbHyperplaneStep: StepPresenter(
        _describe_perturbation,
        format_perturbation,
        lambda step: {"move": step.move.value} | serialize_candidate(step.after),
        lambda problem, step: step.move.value,
    ),
    CompareHyperplaneStep: StepPresenter(_describe_comparison, format_comparison, _serialize_comparison),
}
