"""Time dtlearn and a reference library alternately, and print Markdown table rows."""

import time

from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from threadpoolctl import threadpool_limits

import dtlearn

TIME_BUDGET_SECONDS = 3.0  # no repetition starts after this
MAX_REPEAT_COUNT = 15


def measure_min_times(*tasks, budget=TIME_BUDGET_SECONDS):
    """Return the minimum CPU time of each of `tasks`, on one thread."""
    timings = []
    with threadpool_limits(1):
        while sum(map(sum, timings)) < budget and len(timings) < MAX_REPEAT_COUNT:
            timings.append([_measure_cpu_time(task) for task in tasks])
    return [min(times) for times in zip(*timings, strict=True)]


def _measure_cpu_time(task):
    start = time.process_time()
    task()
    return time.process_time() - start


def print_header(*titles):
    print("| " + " | ".join(titles) + " |\n" + "|---" * len(titles) + "|")


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_comparison(names, dtlearn_seconds, reference_seconds):
    speedup = reference_seconds / dtlearn_seconds
    print_row(*names, format_duration(dtlearn_seconds), format_duration(reference_seconds), f"{speedup:.1f}×")
    return speedup


def format_duration(seconds):
    return f"{seconds:.1f} s" if seconds >= 1 else f"{seconds * 1000:.{1 if seconds < 0.1 else 0}f} ms"


def format_shape(x):
    return f"{len(x):,} × {x.shape[1]:,}"


def fit_dtlearn_cart(x, y, measure=None, **options):
    """Fit a cart tree, including the conversion of `x` and `y` to a Dataset."""
    return dtlearn.fit(dtlearn.Dataset.from_arrays(x, y), method="cart", measure=measure, **options)


def make_sklearn_cart(y, measure=None):
    if y.dtype.kind == "f":
        return DecisionTreeRegressor(random_state=0)
    return DecisionTreeClassifier(criterion="entropy" if measure == "gain" else "gini", random_state=0)


def compare_fit_times(name, x, y, measure=None):
    times = measure_min_times(lambda: fit_dtlearn_cart(x, y, measure), lambda: make_sklearn_cart(y, measure).fit(x, y))
    return print_comparison([name, format_shape(x)], *times)
