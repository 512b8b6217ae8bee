"""MSM-T (Multisurface Method Tree): each node's hyperplane is the solution of a linear program
(Bennett and Mangasarian 1992; Mangasarian 1993).

Set A should have w·x ≥ θ + 1, and set B w·x ≤ θ − 1. A point's violation is how far it falls short of that.
The robust linear program minimises the mean violation in A plus the mean violation in B.

>>> from dtlearn.engine.doctest_fixtures import build_example
>>> for classes in "bbaa", "bbaba":
...     print(build_example(classes, method="msmt")[1].root.test.question)
2·x ≤ 3
0.667·x ≤ 1.667
"""

import numpy as np

from dtlearn.engine.growing import NodeContext, SearchSteps, generate_search_steps
from dtlearn.engine.oblique.standardization import PointSet
from dtlearn.engine.problem import Problem
from dtlearn.engine.scoring import has_valid_branch_sizes, score_test
from dtlearn.engine.stopping import find_candidate_stop_reason
from dtlearn.model.arrays import Bools, Floats, find_first_maximum
from dtlearn.model.dataset import Samples
from dtlearn.model.errors import UserError
from dtlearn.model.steps.base import SplitSearchResult
from dtlearn.model.steps.oblique import GroupClassesStep, SolveProgramStep
from dtlearn.model.tree_builder import Snapshot

NULL_OPTIMUM = 2.0  # with w = 0 and θ = 0, every point's violation is 1
SOLVER_TOLERANCE = 1e-7
MAX_SIMPLEX_POINTS = 10_000  # with more, an interior-point method is quicker
TIE_BREAK_PENALTY = 1e-5  # an L1 penalty that only breaks ties between planes, some of which have huge weights
SUBSAMPLE_SIZE = 1000
ROUNDING_TOLERANCE = 0.005  # the most that rounding the weights may change a violation


def generate_msmt_steps(problem: Problem, snapshot: Snapshot, context: NodeContext) -> SearchSteps:
    samples = context.samples
    points = PointSet.from_samples(problem, samples)
    if points.terms:
        in_a = group_classes(problem, points, samples)
        yield GroupClassesStep(snapshot, *context, in_a, points.terms)

        plane, violations, optimum = find_robust_plane(points.z, in_a, samples.weights)
        test = points.build_test(plane, tolerance=ROUNDING_TOLERANCE) if plane.any() else None
        candidate = score_test(problem, test, samples) if test else None
        is_usable = candidate is not None and has_valid_branch_sizes(problem, candidate)
        yield SolveProgramStep(snapshot, *context, in_a, violations, optimum, test, is_usable)
        if candidate and is_usable:
            return SplitSearchResult((), candidate), find_candidate_stop_reason(problem, candidate, [candidate])
    return (yield from generate_search_steps(problem, snapshot, context))  # fall back to an axis-parallel test


def group_classes(problem: Problem, points: PointSet, samples: Samples) -> Bools:
    """Return the mask of the samples in set A. With two classes, A is the first class.

    With more, the two whose means are farthest apart start A and B, and each other joins the nearer.
    """
    _, classes = np.unique(problem.classes[samples.rows], return_inverse=True)
    sums = np.array([np.bincount(classes, samples.weights * coordinate) for coordinate in points.z])
    means = (sums / np.bincount(classes, samples.weights)).T
    distances = np.array([((means - mean) ** 2).sum(axis=1) for mean in means]) + 1 - np.eye(len(means))
    a, b = divmod(int(find_first_maximum(distances.ravel())), len(means))
    return (find_first_maximum(-distances[[a, b]], axis=0) == 0)[classes]


def find_robust_plane(z: Floats, in_a: Bools, weights: Floats) -> tuple[Floats, Floats, float]:
    """Return the optimal (w, θ) for points `z`, shaped as `PointSet.z`, their violations, and the optimum."""
    signed = np.where(in_a, z, -z)  # now every point should have plane @ signed ≥ 1
    costs = weights / np.where(in_a, weights[in_a].sum(), weights[~in_a].sum())
    # Where several planes are best, neither the rows' order nor rounding noise should pick one.
    distinct, indices = np.unique(signed.round(11) + 0.0, axis=1, return_inverse=True)
    merged_costs = np.bincount(indices.ravel(), costs) * distinct.shape[1]  # scaled to about 1, for the solver
    plane = _find_separating_plane(distinct)
    if plane is None:
        plane = _solve_linear_program(distinct, merged_costs.round(11), weight_penalty=TIE_BREAK_PENALTY)
    if plane is None:
        raise UserError("The solver failed on a linear program. Leave out extreme outliers, or use oc1.")
    if costs @ _compute_violations(plane, signed) > NULL_OPTIMUM - SOLVER_TOLERANCE:  # the sets have the same mean
        plane = np.zeros(len(z))
    violations = _compute_violations(plane, signed)
    return plane, violations, float(costs @ violations)


def _find_separating_plane(signed: Floats) -> Floats | None:
    """Return the separating plane with the least Σ|w|, and so with wide margins, or None if none exists.

    Only points on the margins constrain it, so solve for a subsample and add the worst violators.
    """
    active = np.arange(0, signed.shape[1], 1 + signed.shape[1] // SUBSAMPLE_SIZE)
    while (
        plane := _solve_linear_program(signed[:, active], np.full(len(active), np.inf), weight_penalty=1)
    ) is not None:
        violations = _compute_violations(plane, signed)
        if not violations.any():
            return plane
        if violations[active].any():  # they separate only within the solver's tolerance
            break
        active = np.union1d(active, violations.argsort()[-SUBSAMPLE_SIZE:])
    return None


def _compute_violations(plane: Floats, signed: Floats) -> Floats:
    shortfalls = 1 - plane @ signed
    return np.where(shortfalls > 10 * SOLVER_TOLERANCE, shortfalls, 0.0)


def _solve_linear_program(signed: Floats, costs: Floats, weight_penalty: float) -> Floats | None:
    """Return the plane that minimises Σ cost·violation + weight_penalty·Σ|w|, or None if infeasible.

    That program has a constraint for each point. Its dual has one for each coordinate, and is far quicker:
    maximise Σu, where 0 ≤ u ≤ cost and |signed @ u| ≤ weight_penalty. Its dual values are the plane.
    """
    import highspy

    size, n = signed.shape
    bounds = np.append(np.full(size - 1, float(weight_penalty)), 0)  # θ is not penalized
    starts, indices = np.arange(size, dtype=np.int32) * n, np.tile(np.arange(n, dtype=np.int32), size)
    solver = highspy.Highs()  # type: ignore[no-untyped-call]
    solver.setOptionValue("output_flag", False)
    solver.setOptionValue("presolve", "off")
    if n > MAX_SIMPLEX_POINTS:
        solver.setOptionValue("solver", "ipm")
    solver.addVars(n, np.zeros(n), costs)
    solver.changeColsCost(n, indices[:n], -np.ones(n))
    solver.addRows(size, -bounds, bounds, signed.size, starts, indices, signed.ravel())
    solver.run()
    is_solved = solver.getModelStatus() == highspy.HighsModelStatus.kOptimal
    return -np.array(solver.getSolution().row_dual) if is_solved else None
