"""Seeded tables, as (x, y). Floats in y mean regression."""

import numpy as np
from sklearn.datasets import make_classification, make_friedman1


def make_classification_data(row_count, class_count=2, seed=1):
    """Generate 20 columns, 10 of them informative, with 5% random labels."""
    return make_classification(row_count, 20, n_informative=10, n_classes=class_count, flip_y=0.05, random_state=seed)


def make_regression_data(row_count, column_count=10, seed=1):
    """Generate the Friedman 1 problem, which has five informative columns."""
    return make_friedman1(row_count, column_count, noise=1, random_state=seed)


def round_features(x, y):
    return x.round(2), y


def bin_features(x, y, bin_count):
    """Discretize each column into `bin_count` equal-frequency bins."""
    return (x.argsort(axis=0).argsort(axis=0) * bin_count // len(x)).astype(float), y


def add_missing_values(x, y, fraction=0.05):
    return np.where(np.random.default_rng(0).random(x.shape) < fraction, np.nan, x), y
