"""Registration of a user-defined impurity function as a split measure."""

import re
from collections.abc import Callable
from itertools import pairwise

import numpy as np

from dtlearn.engine.measures import MEASURES, Measure, compute_impurity_decrease, compute_proportions
from dtlearn.model.arrays import Floats
from dtlearn.model.errors import UserError

BUILT_IN_MEASURES = frozenset(MEASURES)
Impurity = Callable[[list[float]], float]


def add_measure(name: str, impurity: Impurity) -> None:
    """Register `measure=name`, which scores a split by the decrease in `impurity`, for this process.

    `impurity` gets a node's class proportions, as a list that sums to 1, and returns a number.
    """
    if not (isinstance(name, str) and re.fullmatch("[a-z][a-z0-9-]*", name)):
        raise UserError(f'A measure is named with small letters, digits and hyphens, unlike "{name}".')
    if name in BUILT_IN_MEASURES:
        raise UserError(f'The measure "{name}" is built in. Choose another name.')

    def compute_impurity(counts: Floats) -> Floats:
        """Evaluate `impurity` once for each distinct class distribution in `counts`."""
        distributions, indices = np.unique(
            compute_proportions(counts).reshape(len(counts), -1), axis=1, return_inverse=True
        )
        values = [
            _evaluate_impurity(name, impurity, proportions) if any(proportions) else 0.0
            for proportions in distributions.T.tolist()
        ]
        return np.array(values)[indices].reshape(counts.shape[1:])

    def score_split(branches: Floats) -> Floats:
        return compute_impurity_decrease(compute_impurity, branches, branches.sum(axis=0))

    compute_impurity.__name__ = name  # as cost-complexity pruning shows it
    _validate_concavity(name, impurity)
    MEASURES[name] = Measure(name, f"{name} reduction", score_split, compute_impurity)


def _evaluate_impurity(name: str, impurity: Impurity, proportions: list[float]) -> float:
    try:
        with np.errstate(divide="raise", invalid="raise"):
            value = float(impurity(proportions))
    except (ArithmeticError, ValueError, TypeError, IndexError) as error:
        hint = " A proportion can be 0: exclude it from a logarithm or a division." if 0 in proportions else ""
        raise UserError(f'The measure "{name}" fails on the proportions {proportions}: {error}.{hint}') from error
    if not -1e-9 < value < np.inf:
        raise UserError(f'The measure "{name}" gives {value} for {proportions}. It must give a number, 0 or more.')
    return max(value, 0.0)


def _validate_concavity(name: str, impurity: Impurity) -> None:
    """Raise `UserError` unless `impurity` is concave and 0 when pure, which keeps scores non-negative."""
    curve = [_evaluate_impurity(name, impurity, [n / 20, (20 - n) / 20]) for n in range(21)]
    tolerance = 1e-9 * max(curve)
    if not max(curve) or max(curve[0], curve[-1]) > tolerance:
        raise UserError(f'The measure "{name}" must be 0 for a pure node, as [1, 0], and positive for an impure node.')
    slopes = [right - left for left, right in pairwise(curve)]
    if any(later > earlier + tolerance for earlier, later in pairwise(slopes)):
        raise UserError(
            f'The measure "{name}" must be concave, as entropy is. Where it is not, a split can raise the impurity.'
        )
