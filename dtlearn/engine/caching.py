"""Caching of values that are derived from a problem."""

from collections.abc import Callable
from functools import wraps
from weakref import WeakKeyDictionary

from dtlearn.engine.problem import Problem


def cache_per_problem[Value](compute: Callable[[Problem], Value]) -> Callable[[Problem], Value]:
    """Cache the result of `compute` until its problem is freed. The result must not refer to the problem."""
    cache = WeakKeyDictionary[Problem, Value]()

    @wraps(compute)
    def get_value(problem: Problem) -> Value:
        value = cache.get(problem)
        return cache.setdefault(problem, compute(problem)) if value is None else value

    return get_value
