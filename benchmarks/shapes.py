"""Time cart on small, low-cardinality, wide, sparse and noisy tables."""

import numpy as np
from sklearn import datasets

from benchmarks.tables import (
    add_missing_values,
    bin_features,
    make_classification_data,
    make_regression_data,
    round_features,
)
from benchmarks.timing import compare_fit_times, print_header


def generate_tables():
    for name in ("iris", "wine", "breast_cancer", "diabetes", "digits"):
        yield name.replace("_", " ").capitalize(), *getattr(datasets, f"load_{name}")(return_X_y=True)
    rng = np.random.default_rng(1)
    yield "2 values a column", *bin_features(*make_classification_data(50_000), 2)
    yield "8 values, 5 classes", *bin_features(*make_classification_data(50_000, 5), 8)
    yield "16 values, 26 classes", *bin_features(*make_classification_data(20_000, 26), 16)
    yield "30 values, 100 classes", *bin_features(*make_classification_data(20_000, 100), 30)
    yield "30 values, regression", *bin_features(*make_regression_data(50_000), 30)
    yield "Wide", *datasets.make_classification(2_000, 1_000, n_informative=30, random_state=1)
    x = rng.exponential(size=(10_000, 200)) * (rng.random((10_000, 200)) < 0.1)
    yield "Nine cells in ten are 0", x, (x[:, :20].sum(axis=1) > 1.5).astype(int)
    yield "Two columns", *datasets.make_moons(100_000, noise=0.3, random_state=1)
    yield "Random labels", rng.random((30_000, 10)), rng.integers(2, size=30_000)
    x = rng.normal(size=(50_000, 10))
    yield "No noise", x, ((x**2).sum(axis=1) > 9.3).astype(int)
    yield "Regression, two decimals", *round_features(*make_regression_data(30_000))
    yield "Regression, 5% missing", *add_missing_values(*make_regression_data(30_000))
    yield "5 classes, 5% missing", *add_missing_values(*make_classification_data(30_000, 5))
    yield "20 classes, 5% missing", *add_missing_values(*make_classification_data(30_000, 20))
    yield "Entropy, 5% missing", *add_missing_values(*make_classification_data(30_000)), "gain"
    yield "2 classes, 30% missing", *add_missing_values(*make_classification_data(10_000), 0.3)


if __name__ == "__main__":
    print_header("Table", "Size", "dtlearn", "scikit-learn", "Speed")
    for table in generate_tables():
        compare_fit_times(*table)
