"""Error-correcting output codes (Dietterich and Bakiri 1995): a binary code word for each class.

Each tree predicts one bit, and the class with the nearest code word is the prediction.

>>> build_code_matrix(class_count=3, bit_count=3, seed=1).astype(int).tolist()
[[1, 1, 1], [0, 0, 1], [0, 1, 0]]
>>> compute_min_distance(build_code_matrix(class_count=4, bit_count=7, seed=1))
4
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

import numpy as np

from dtlearn.engine.ensembles.base import add_tree, create_ensemble, fit_members, get_step_fields, select_example_row
from dtlearn.engine.problem import Problem
from dtlearn.engine.registry import EnsembleSpec
from dtlearn.model.arrays import Bools, Floats
from dtlearn.model.attribute import Attribute, Column
from dtlearn.model.ensemble import Ensemble
from dtlearn.model.errors import UserError
from dtlearn.model.steps.base import Step
from dtlearn.model.steps.ensembles import AddTreeStep, AssignCodesStep, EnsembleDoneStep, VoteStep

DEFAULT_BIT_COUNT = 15
CANDIDATES_PER_BIT = 200  # random columns tried for each bit


def compute_min_bits(class_count: int) -> int:
    """Return the number of bits needed to give each class a distinct code word."""
    return (class_count - 1).bit_length()


def compute_max_bits(class_count: int) -> int:
    """Return the number of two-way partitions of the classes. More bits would duplicate a tree."""
    return 2 ** (class_count - 1) - 1


@lru_cache(4)
def build_code_matrix(class_count: int, bit_count: int, seed: int) -> Bools:
    """Build a code shaped (class, bit), in which no two columns are equal or complementary."""
    if bit_count == compute_max_bits(class_count):  # the exhaustive code
        return _convert_to_bits(np.arange(bit_count) + bit_count + 1, class_count).T
    rng = np.random.default_rng([seed, 2])
    code = _convert_to_bits(rng.permutation(class_count), compute_min_bits(class_count))  # so that the words differ
    while code.shape[1] < bit_count:
        columns = np.where(rng.random((CANDIDATES_PER_BIT, class_count)) < 0.5, 1.0, -1.0)
        existing = np.column_stack([np.where(code, 1.0, -1.0), np.ones(class_count)])
        columns = columns[np.abs(columns @ existing).max(axis=1) < class_count]
        distances = _compute_pairwise_distances(code)
        pair_weights = 0.25 ** (distances - distances.min())  # higher for closer pairs of classes
        unseparated_weight = ((columns @ pair_weights) * columns).sum(axis=1)
        if len(columns):
            code = np.column_stack([code, columns[unseparated_weight.argmin()] > 0])
    return code


def compute_min_distance(code: Bools) -> int:
    """Return the minimum Hamming distance d of `code`. Fewer than d / 2 wrong bits are corrected."""
    return int(_compute_pairwise_distances(code).min())


def _compute_pairwise_distances(code: Bools) -> Floats:
    ones = code.astype(float)
    distances = ones @ (1 - ones).T + (1 - ones) @ ones.T
    np.fill_diagonal(distances, np.inf)
    return distances


def _convert_to_bits(numbers: np.ndarray, digit_count: int) -> Bools:
    return (numbers[:, None] >> np.arange(digit_count)[::-1]) & 1 == 1


def get_tree_count(problem: Problem) -> int:
    default = max(DEFAULT_BIT_COUNT, 2 * compute_min_bits(problem.class_count))
    return min(problem.options.trees or default, compute_max_bits(problem.class_count))


def get_code_matrix(problem: Problem) -> Bools:
    return build_code_matrix(problem.class_count, get_tree_count(problem), problem.options.seed)


def build_member_problem(problem: Problem, number: int) -> Problem:
    """Return the problem whose target is bit `number` of each row's code word."""
    data, name = problem.data, f"bit {number}"
    while any(column.name == name for column in data.columns):
        name += "'"
    bits = np.where(np.isnan(data.y), np.nan, get_code_matrix(problem)[problem.classes, number - 1])
    columns = (*data.columns, Column(Attribute(name, ("0", "1")), bits))
    data = replace(data, columns=columns, target_name=name, unused=data.unused | {data.target_name})
    return replace(problem, data=data, options=replace(problem.options, member=number))


def generate_steps(problem: Problem) -> Iterator[Step]:
    code = get_code_matrix(problem)
    ensemble = create_ensemble(problem, code)
    yield AssignCodesStep(*get_step_fields(problem, ensemble), ())
    for _ in range(get_tree_count(problem)):
        ensemble = add_tree(problem, ensemble)
        yield AddTreeStep(*get_step_fields(problem, ensemble), (), None)
    row = select_example_row(problem, ensemble)
    yield VoteStep(*get_step_fields(problem, ensemble), (), row, _select_flipped_bits(problem, ensemble, code, row))
    yield EnsembleDoneStep(*get_step_fields(problem, ensemble), ())


def _select_flipped_bits(problem: Problem, ensemble: Ensemble, code: Bools, row: int) -> tuple[int, ...]:
    """Return bits to invert, to show error correction: unpruned trees fit their training rows exactly."""
    if (ensemble.predict_members(problem.data.x[:, [row]])[:, 0] != code[problem.classes[row]]).any():
        return ()
    bits = np.random.default_rng(problem.options.seed).permutation(len(ensemble.trees))
    return tuple(sorted(bits[: min((compute_min_distance(code) - 1) // 2, 2)].tolist()))


def validate_problem(problem: Problem) -> list[str]:
    class_count, name = problem.class_count, problem.data.target_name
    if class_count < 3:
        description = f"has only {class_count}" if class_count else "is numeric"
        raise UserError(f'Output codes need 3 or more classes, and "{name}" {description}. Use bagging or forest.')
    if get_tree_count(problem) < compute_min_bits(class_count):
        raise UserError(
            f"{class_count} classes need code words of {compute_min_bits(class_count)} bits or more. Use more trees."
        )
    if (problem.options.trees or 0) > get_tree_count(problem):
        return [
            f"{class_count} classes can be put in two groups in only {get_tree_count(problem)} ways: one tree each."
        ]
    return []


SPEC = EnsembleSpec(
    "ecoc",
    "Output codes",
    fit_ensemble=lambda problem: fit_members(problem, get_code_matrix(problem)),
    generate_steps=generate_steps,
    get_tree_count=get_tree_count,
    build_member_problem=build_member_problem,
    validate_problem=validate_problem,
    member_evaluation_error="One tree of a code predicts a bit, not a class. Evaluate the whole ensemble.",
)
