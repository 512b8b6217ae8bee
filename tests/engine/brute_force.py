"""The books' formulas and an exhaustive search, in plain Python. A row is (value, target, weight)."""

from collections import Counter
from itertools import combinations, pairwise
from math import log2, sqrt


def sum_weights(rows):
    return sum(w for _, _, w in rows)


def count_classes(rows):
    class_weights = Counter()
    for _, y, w in rows:
        class_weights[y] += w
    return class_weights


def compute_proportions(rows):
    return Counter({y: w / sum_weights(rows) for y, w in count_classes(rows).items()})


def entropy(sizes):
    return -sum(size / sum(sizes) * log2(size / sum(sizes)) for size in sizes if size)


def variance(rows):
    mean = sum(w * y for _, y, w in rows) / sum_weights(rows)
    return sum(w * (y - mean) ** 2 for _, y, w in rows) / sum_weights(rows)


IMPURITIES = {
    "gain": lambda rows: entropy(count_classes(rows).values()),
    "gain-ratio": lambda rows: entropy(count_classes(rows).values()),
    "gini": lambda rows: 1 - sum(p * p for p in compute_proportions(rows).values()),
    "error": lambda rows: 1 - max(compute_proportions(rows).values()),
    "variance": variance,
    "sd": lambda rows: sqrt(variance(rows)),
}


def compute_raw_score(measure, parts):
    rows = [row for part in parts for row in part]
    total, classes = sum_weights(rows), count_classes(rows)
    if impurity := IMPURITIES.get(measure):
        return impurity(rows) - sum(sum_weights(part) / total * impurity(part) for part in parts)
    if measure == "chi-square":
        cells = [(count_classes(part)[y], sum_weights(part) * classes[y] / total) for part in parts for y in classes]
        return sum((seen - expected) ** 2 / expected for seen, expected in cells)
    left, right = parts
    if measure == "ks":
        left_rows = [count_classes(left)[y] / classes[y] for y in classes]
        return max(left_rows) - min(left_rows)
    distance = sum(abs(compute_proportions(left)[y] - compute_proportions(right)[y]) for y in classes)
    return sum_weights(left) * sum_weights(right) / total**2 / 4 * distance**2


def compute_score(measure, parts, missing_weight, known_fraction):
    sizes = [sum_weights(part) for part in parts]
    result = compute_raw_score(measure, parts) * (sum(sizes) / (sum(sizes) + missing_weight) if known_fraction else 1)
    return result / entropy([*sizes, missing_weight * known_fraction]) if measure == "gain-ratio" else result


def generate_partitions(rows, kind):
    """Yield every test of `kind`, as its threshold (or None) and the rows of each branch."""
    values = sorted({value for value, _, _ in rows})
    if kind == "threshold":
        for low, high in pairwise(values):
            yield (low + high) / 2, [[r for r in rows if r[0] <= low], [r for r in rows if r[0] > low]]
    elif kind == "each-value":
        yield None, [[row for row in rows if row[0] == value] for value in values]
    else:
        for size in range(1, min(2, len(values)) if kind == "one-value" else len(values)):
            for left in combinations(values, size):
                yield None, [[r for r in rows if r[0] in left], [r for r in rows if r[0] not in left]]


def find_best_test(rows, kind, measure, min_rows, known_fraction):
    """Return the best score and its lowest threshold, or None if no test is valid."""
    known = [row for row in rows if row[0] == row[0]]
    if len(known) < len(rows) and len(count_classes(known)) < 2:
        return None
    scored = [
        (compute_score(measure, parts, sum_weights(rows) - sum_weights(known), known_fraction), threshold)
        for threshold, parts in generate_partitions(known, kind)
        if sum(sum_weights(part) >= min_rows - 1e-9 for part in parts) >= 2
    ]
    best = max((value for value, _ in scored), default=None)
    return next((pair for pair in scored if pair[0] >= best - 1e-10), None)
