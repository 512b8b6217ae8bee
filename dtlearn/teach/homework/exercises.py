"""Generates exercises by rejection sampling: each has its topic's tree shape, and no near ties."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from random import Random

import numpy as np

from dtlearn.engine import training
from dtlearn.engine.problem import Problem
from dtlearn.engine.problem_setup import build_problem, build_pruning_problem
from dtlearn.engine.scoring import score_test
from dtlearn.engine.threshold_curve import build_threshold_curve
from dtlearn.engine.vectorized.level_builder import grow_by_levels
from dtlearn.files.inference.column_roles import assign_target
from dtlearn.model.dataset import Dataset
from dtlearn.model.errors import UserError
from dtlearn.model.split_tests import ThresholdTest
from dtlearn.model.steps.base import Candidate, Phase, Step
from dtlearn.model.steps.growing import MakeLeafStep, SelectSplitStep, SplitNodeStep
from dtlearn.model.steps.pruning import CompareCostsStep, PruneSubtreeStep
from dtlearn.model.steps.rules import CompareConditionsStep, DropConditionStep, OrderRulesStep, RuleSelectionStep
from dtlearn.model.tree import Node, Tree
from dtlearn.teach.homework.data_generation import TargetConcept, Value
from dtlearn.teach.homework.domain_templates import DOMAINS, DomainTemplate
from dtlearn.teach.homework.topics import TOPICS, HomeworkRequest, Topic
from dtlearn.view.text.numbers import format_fixed
from dtlearn.view.text.tree_text import find_tied_classes

MIN_SCORE_MARGIN = 0.02  # best minus second score, at every node; in regression, scaled by the variance
UNIQUE_SCORE_ATTEMPTS, MAX_ATTEMPTS = 5, 600  # until a best score may repeat; until an error
UNIQUE_SCORE_SHEETS = 30
PRUNING_ATTEMPTS = 25  # validation sets sampled for one tree


@dataclass(frozen=True, eq=False)
class Exercise:
    topic: Topic
    domain: DomainTemplate
    data: Dataset
    validation_data: Dataset | None
    problem: Problem
    steps: list[Step]
    case: dict[str, Value]  # to predict

    @property
    def root_split(self) -> SplitNodeStep:
        return next(step for step in self.steps if isinstance(step, SplitNodeStep))

    @property
    def root_scores(self) -> tuple[str, ...]:
        """The formatted scores of the root's candidates, in decreasing order."""
        return tuple(map(format_fixed, sorted((c.score for c in self.root_split.contest.candidates), reverse=True)))

    @property
    def unpruned_tree(self) -> Tree:
        return [step for step in self.steps if isinstance(step, MakeLeafStep)][-1].tree

    @property
    def tree(self) -> Tree:
        return next(step.tree for step in self.steps if step.phase is Phase.DONE)

    @property
    def leaf(self) -> Node:
        return self.find_leaf(self.tree)

    def find_leaf(self, tree: Tree) -> Node:
        """Return the node of `tree` that `case` reaches."""
        cells = [[attribute.parse_value(str(self.case[attribute.name]))] for attribute in tree.attributes]
        return Node(tree, int(tree.find_terminal_nodes(np.array(cells))[1][0]))


def generate_exercises(request: HomeworkRequest) -> Iterator[Exercise]:
    """Generate the exercises for `request`. Exercise i does not depend on the number requested."""
    assert request.seed is not None
    random, used_scores = Random(f"{request.topic} {request.seed}"), set[tuple[str, ...]]()
    domains = random.sample(DOMAINS, len(DOMAINS))
    for number in range(request.count):
        # Prefer distinct best scores for the first sheets only, because few distinct values exist.
        best_scores, unique_attempts = (
            {scores[0] for scores in used_scores},
            UNIQUE_SCORE_ATTEMPTS * (number < UNIQUE_SCORE_SHEETS),
        )
        for attempt, exercise in enumerate(
            _generate_valid_exercises(TOPICS[request.topic], domains[number % len(domains)], random)
        ):
            if exercise.root_scores[0] not in best_scores or (
                attempt >= unique_attempts and exercise.root_scores not in used_scores
            ):
                break
            if attempt == MAX_ATTEMPTS:
                raise UserError(
                    f"Tables this small gave only {number} sheets on {request.topic} with different scores. "
                    "Ask for that many, and use another topic for the rest."
                )
        used_scores.add(exercise.root_scores)
        yield exercise


def score_all_tests(problem: Problem, step: Step, best: Candidate) -> list[Candidate]:
    """Return every candidate test of the attribute of `best`, all of which a student must score."""
    if not isinstance(test := best.test, ThresholdTest):
        return [best] if test else []
    thresholds = build_threshold_curve(problem, step.samples, test.column).thresholds.tolist()
    return [
        score_test(problem, ThresholdTest(test.column, test.attribute, threshold), step.samples)
        for threshold in thresholds
    ]


def _generate_valid_exercises(topic: Topic, domain: DomainTemplate, random: Random) -> Iterator[Exercise]:
    """Yield exercises that pass every check. The cheap checks, which most datasets fail, come first."""
    options = topic.options
    while True:
        concept = TargetConcept.from_random(domain, topic, random)
        rows = concept.sample_rows(topic.row_count, random)
        if not (topic.is_regression or concept.is_identifiable(rows)):
            continue
        data = (
            concept.build_regression_data(rows, random)
            if topic.is_regression
            else concept.build_classification_data(rows)
        )
        if assign_target(data, data.target_name, None).task != data.task:
            continue  # its file would be read as classes
        unpruned_tree = grow_by_levels(build_problem(data, options, validation=data))
        if not _has_shape(topic, unpruned_tree):
            continue
        validation_data = (
            _sample_validation_data(topic, concept, unpruned_tree, random) if topic.validation_row_count else None
        )
        if topic.validation_row_count and validation_data is None:
            continue
        problem = build_problem(data, options, validation=validation_data)
        steps = list(
            takewhile(
                lambda step: not isinstance(step, RuleSelectionStep | OrderRulesStep), training.generate_steps(problem)
            )
        )
        if _is_simplification_unique(steps) and all(
            _has_score_margin(problem, s) for s in steps if isinstance(s, SelectSplitStep)
        ):
            unseen = [row for row in concept.all_rows if row not in rows] or rows
            candidates = [
                Exercise(topic, domain, data, validation_data, problem, steps, concept.decode_row(r)) for r in unseen
            ]
            # The prediction should show whether the student has pruned.
            discriminating = [
                exercise
                for exercise in candidates
                if validation_data and exercise.leaf.prediction != exercise.find_leaf(unpruned_tree).prediction
            ]
            yield random.choice(discriminating or candidates)


def _has_shape(topic: Topic, tree: Tree) -> bool:
    """Return whether `tree` has the topic's shape, with no empty branch, rare class or class tie."""
    if (len(tree.internal_nodes), tree.n_leaves, tree.depth) != topic.shape or not tree.weights.all():
        return False
    if not topic.is_regression and tree.node_values[0].min() < 0.25:
        return False
    possible_leaves = (
        tree.reachable_nodes if topic.validation_row_count else np.setdiff1d(tree.reachable_nodes, tree.internal_nodes)
    )
    return not any(find_tied_classes(Node(tree, node)) for node in possible_leaves)


def _sample_validation_data(
    topic: Topic, concept: TargetConcept, unpruned_tree: Tree, random: Random
) -> Dataset | None:
    """Sample a validation set on which exactly one subtree is pruned, without ties, or return None."""
    options = topic.options
    for _ in range(PRUNING_ATTEMPTS):
        rows = concept.drop_random_clause(random).build_classification_data(
            concept.sample_rows(topic.validation_row_count, random)
        )
        if rows.target != unpruned_tree.target:
            continue
        problem = build_pruning_problem(unpruned_tree, options, rows)
        steps = list(training.generate_steps(problem))
        pruned = [step for step in steps if isinstance(step, PruneSubtreeStep)]
        has_tie = any(step.keep == step.replace for step in steps if isinstance(step, CompareCostsStep))
        if len(pruned) == 1 and not has_tie and steps[-1].tree.n_leaves == topic.shape[1] - 1:
            return rows
    return None


def _has_score_margin(problem: Problem, step: SelectSplitStep) -> bool:
    scores = [candidate.score for best in step.contest.candidates for candidate in score_all_tests(problem, step, best)]
    first, second, *_ = sorted([*scores, 0.0], reverse=True)
    scale = 1 if problem.class_count else max(1, problem.compute_statistics(step.samples)[-1])
    return bool(first - second >= MIN_SCORE_MARGIN * scale + 1e-9)


def _is_simplification_unique(steps: list[Step]) -> bool:
    """Return whether simplification, if any, drops exactly one condition, whichever is tried first."""
    comparisons = [step for step in steps if isinstance(step, CompareConditionsStep)]
    has_choice = any(sum(e.rate <= step.estimate.rate for _, e in step.estimates_without) > 1 for step in comparisons)
    return not comparisons or (not has_choice and sum(isinstance(s, DropConditionStep) for s in steps) == 1)
