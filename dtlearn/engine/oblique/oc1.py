"""OC1 (Oblique Classifier 1): hill climbing from the best axis-parallel test to a better hyperplane
(Murthy, Kasif and Salzberg 1994).

The paper also accepts some moves that leave the score unchanged. Here every move increases it.

>>> import dtlearn
>>> data = dtlearn.load("diagonal")
>>> dtlearn.fit(data, method="cart").n_leaves > 8, dtlearn.fit(data, method="oc1").n_leaves
(True, 2)
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from dtlearn.engine.growing import NodeContext, SearchSteps, generate_search_steps
from dtlearn.engine.measures import compute_tie_threshold
from dtlearn.engine.oblique.hill_climbing import HillClimbingSearch, SearchState
from dtlearn.engine.oblique.standardization import PointSet
from dtlearn.engine.problem import Problem
from dtlearn.engine.scoring import has_valid_branch_sizes, score_test
from dtlearn.engine.stopping import compute_residual_impurity, find_candidate_stop_reason
from dtlearn.model.arrays import RELATIVE_TOLERANCE, Floats, find_first_maximum
from dtlearn.model.dataset import Samples
from dtlearn.model.split_tests import SubsetTest, Test, ThresholdTest
from dtlearn.model.steps.base import Candidate
from dtlearn.model.steps.oblique import CompareHyperplaneStep, MoveKind, PerturbHyperplaneStep
from dtlearn.model.tree_builder import Snapshot

ROWS_PER_WEIGHT = 2  # up to this many, almost any labelling is linearly separable
MAX_PERTURB_STEPS = 8  # steps for one climb
SUBSAMPLE_SIZE = 2500  # rows used for the restarts at a large node: enough to rank the local optima


def generate_oc1_steps(problem: Problem, snapshot: Snapshot, context: NodeContext) -> SearchSteps:
    samples = context.samples
    search_result, stop = yield from generate_search_steps(problem, snapshot, context)
    alternative, points = search_result.best_candidate, PointSet.from_samples(problem, samples)
    weight_count, columns = len(points.terms), {term.column for term in points.terms}
    if not alternative or not alternative.test or alternative.column not in columns or len(columns) < 2:
        return search_result, stop
    if _is_perfect(problem, alternative) or has_too_few_rows(problem, samples, weight_count):
        yield CompareHyperplaneStep(snapshot, *context, alternative, None, 0, weight_count, False)
        return search_result, stop

    # Seeded from the node's path, so that an override elsewhere in the tree has no effect here.
    search = HillClimbingSearch(
        problem, points, samples, np.random.default_rng([problem.options.seed, len(context.path), *context.path])
    )

    def generate_moves(climb: list[SearchState]) -> Iterator[PerturbHyperplaneStep]:
        assert alternative and alternative.test
        displayed, before = list(_select_displayed_states(climb)), None
        tests = points.build_tests(
            [state.plane for state, _ in displayed], abs(points.compute_unit_scale(climb[0].plane))
        )
        for (state, move_count), test in zip(displayed, tests, strict=True):
            if state.move == MoveKind.START and isinstance(alternative.test, ThresholdTest):
                test = replace(test, threshold=alternative.test.threshold)  # exactly as displayed
            after = score_test(problem, test, samples)
            move = state.move if move_count <= 1 else MoveKind.SEVERAL
            yield PerturbHyperplaneStep(snapshot, *context, move, state.term, move_count, before, after, alternative)
            before = after

    first = search.find_local_optimum(_convert_to_plane(alternative.test, points), MoveKind.START)
    yield from generate_moves(first)
    others, restart_count = ([], 0) if search.is_perfect(first[-1].plane) else _run_restarts(search)
    if (best_climb := _select_best_climb([first, *others])) is not first:
        yield from generate_moves(best_climb)

    plane = best_climb[-1].plane
    best = score_test(problem, points.build_test(plane, points.compute_unit_scale(plane)), samples)
    scale = search.score_scale  # a regression score has the target's units, and a tolerance must not
    is_selected = (
        has_valid_branch_sizes(problem, best)
        and compute_tie_threshold(best.score / scale, problem.config.tolerance) > alternative.score / scale
    )
    yield CompareHyperplaneStep(
        snapshot, *context, alternative, best, 1 + restart_count, weight_count, bool(is_selected)
    )
    if is_selected:
        return replace(search_result, best_candidate=best, tied_candidates=()), find_candidate_stop_reason(
            problem, best, [best], scale
        )
    return search_result, stop


def _run_restarts(search: HillClimbingSearch) -> tuple[list[list[SearchState]], int]:
    """Return climbs from random planes, and their count. Of subsampled ones, only the best is continued."""
    subsample_search = search.create_subsample_search(SUBSAMPLE_SIZE) if is_subsampled(len(search.y)) else search
    climbs: list[list[SearchState]] = []
    for _ in range(search.problem.options.restarts):
        climbs.append(subsample_search.find_local_optimum(subsample_search.sample_plane(), MoveKind.RESTART))
        if subsample_search.is_perfect(climbs[-1][-1].plane):
            break
    if subsample_search is search or not climbs:
        return climbs, len(climbs)
    return [search.find_local_optimum(_select_best_climb(climbs)[-1].plane, MoveKind.RESTART)], len(climbs)


def is_subsampled(row_count: int) -> bool:
    return row_count > 2 * SUBSAMPLE_SIZE


def _select_best_climb(climbs: list[list[SearchState]]) -> list[SearchState]:
    return climbs[int(find_first_maximum(np.array([climb[-1].score for climb in climbs])))]


def has_too_few_rows(problem: Problem, samples: Samples, weight_count: int) -> bool:
    """Return whether `samples` are too few for `weight_count` weights. Row weights below 1 are rescaled."""
    row_weight = min(1.0, float(problem.training_samples.weights.min()))
    return samples.weight / row_weight <= ROWS_PER_WEIGHT * weight_count * (1 + RELATIVE_TOLERANCE)


def _is_perfect(problem: Problem, candidate: Candidate) -> bool:
    return not candidate.missing_weight and not compute_residual_impurity(problem, candidate.branch_statistics).any()


def _convert_to_plane(test: Test, points: PointSet) -> Floats:
    """Convert an axis-parallel `test` to (w, θ). A subset test sums the indicators of one subset."""
    assert isinstance(test, ThresholdTest | SubsetTest)
    codes, theta = ((None,), test.threshold) if isinstance(test, ThresholdTest) else (test.right, 0.5)
    chosen = np.array([term.column == test.column and term.code in codes for term in points.terms])
    weights, size = chosen * points.stds, points.stds[chosen].max()
    first_distance = (points.values[chosen, 0].sum() - theta) / size  # one point fixes θ in the new units
    return np.append(weights / size, weights / size @ points.z[:-1, 0] - first_distance)


def _select_displayed_states(climb: list[SearchState]) -> Iterator[tuple[SearchState, int]]:
    """Yield the first few states and the last, each with its number of moves since the previous one."""
    indices = [*range(min(len(climb), MAX_PERTURB_STEPS) - 1), len(climb) - 1]
    for previous, index in zip([0, *indices], indices, strict=False):
        yield climb[index], index - previous
