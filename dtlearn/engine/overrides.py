"""User overrides of the algorithm: a proposed test, and a pruning decision."""

from dataclasses import replace

from dtlearn.engine.problem import Problem
from dtlearn.engine.scoring import NodeRows, score_test
from dtlearn.engine.splitting import find_best_test
from dtlearn.model.dataset import Samples
from dtlearn.model.node_array import StopReason
from dtlearn.model.split_tests import Test
from dtlearn.model.steps.base import Candidate
from dtlearn.model.steps.pruning import PruningComparison
from dtlearn.model.tree import Path


def score_user_test(problem: Problem, test: Test, samples: Samples) -> Candidate:
    """Score the user's `test` like the algorithm's own, including C4.5's threshold penalty."""
    if not problem.config.threshold_penalty:
        return score_test(problem, test, samples)
    best = find_best_test(problem, NodeRows.from_samples(problem, samples), test.column)
    return score_test(problem, test, samples, best.penalty)


def apply_growth_override(problem: Problem, test: Test | None, samples: Samples) -> tuple[Candidate | None, StopReason]:
    """Return the candidate and the stop reason for the user's `test`, where None makes a leaf."""
    return (score_user_test(problem, test, samples), StopReason.NONE) if test else (None, StopReason.BY_HAND)


def apply_pruning_override(
    problem: Problem, path: Path, comparison: PruningComparison, should_prune: bool, should_raise: bool = False
) -> tuple[PruningComparison, bool]:
    """Return the comparison and whether to prune, after applying any user override at `path`."""
    for override in problem.pruning_overrides:
        if override.applies_to(path, comparison) and (should_raise or override.prunes != should_prune):
            return replace(comparison, is_overridden=True), override.prunes
    return comparison, should_prune
