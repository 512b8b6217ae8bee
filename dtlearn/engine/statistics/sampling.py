"""Sampling, splitting and weighting of the training rows."""

from dataclasses import replace

import numpy as np

from dtlearn.model.arrays import Ints
from dtlearn.model.attribute import Column
from dtlearn.model.dataset import Dataset, Samples


def balance_classes(data: Dataset, samples: Samples) -> Samples:
    """Reweight `samples` so that all classes have equal weight, preserving the total."""
    classes = data.y[samples.rows].astype(np.intp)
    class_weights = np.bincount(classes, samples.weights)
    target_weight = samples.weight / np.count_nonzero(class_weights)
    return Samples(samples.rows, samples.weights * target_weight / class_weights[classes])


def get_mean_weight(data: Dataset) -> float:
    """Return the mean weight of the rows that a tree can learn from, or 1 if there are none."""
    return cases.weight / len(cases) if len(cases := data.select_samples()) else 1.0


def split_hold_out(data: Dataset, samples: Samples, fraction: float, seed: int) -> tuple[Samples, Samples]:
    """Return the remaining samples and a held-out `fraction` of them, stratified by class."""
    order = shuffle_stratified(data, samples, seed)
    quota = np.floor(np.arange(len(samples) + 1) * fraction + 0.5)
    is_held_out = np.zeros(len(samples), dtype=bool)
    is_held_out[order] = np.diff(quota) > 0
    return samples[~is_held_out], samples[is_held_out]


def assign_folds(data: Dataset, samples: Samples, fold_count: int, seed: int) -> Ints:
    """Return each sample's fold, assigned round-robin within each class."""
    fold = np.empty(len(samples), dtype=np.intp)
    fold[shuffle_stratified(data, samples, seed)] = np.arange(len(samples)) % fold_count
    return fold


def add_target_noise(data: Dataset, samples: Samples, noise: float, seed: int) -> Dataset:
    """Relabel the fraction `noise` of `samples`, or add `noise` standard deviations of normal noise.

    For one `seed`, a higher `noise` makes the same changes and additional ones.
    """
    rng = np.random.default_rng([seed, 1])  # independent of the stream that splits the rows
    rows, y = samples.rows[rng.permutation(_argsort_by_content(data, samples))], data.y.copy()
    if data.target.is_numeric:
        y[rows] += noise * y[rows].std() * rng.standard_normal(len(rows))
    elif (class_count := len(data.target.labels)) > 1:
        other_classes = (y[rows] + rng.integers(1, class_count, len(rows))) % class_count
        noisy_count = int(noise * len(rows) + 0.5)
        y[rows[:noisy_count]] = other_classes[:noisy_count]
    noisy = Column(data.target, y)
    return replace(data, columns=tuple(noisy if c.name == noisy.name else c for c in data.columns))


def shuffle_stratified(data: Dataset, samples: Samples, seed: int) -> Ints:
    """Return indices into `samples`, grouped by class and shuffled, independently of the file's
    row order.
    """
    order = np.random.default_rng(seed).permutation(_argsort_by_content(data, samples))
    if data.target.is_numeric:
        return order
    return order[data.y[samples.rows[order]].argsort(kind="stable")]


def _argsort_by_content(data: Dataset, samples: Samples) -> Ints:
    ranks: Ints = np.zeros(len(samples), dtype=np.intp)
    for values in (data.y, *data.x, *([] if data.weights is None else [data.weights])):
        column_ranks = np.unique(values[samples.rows], return_inverse=True)[1]
        distinct, ranks = np.unique(ranks * len(samples) + column_ranks, return_inverse=True)
        if len(distinct) == len(samples):
            break
    return ranks.argsort()
