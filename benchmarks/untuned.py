"""Time cart on tables held out from performance tuning. Replace any that is later used for tuning."""

import numpy as np
from sklearn import datasets

from benchmarks.timing import compare_fit_times, print_header


def generate_tables():
    rng = np.random.default_rng(7)
    x, y = datasets.make_hastie_10_2(60_000, random_state=7)
    yield "Hastie 10.2", x, y.astype(int)
    yield (
        "Gaussian quantiles, 7 classes",
        *datasets.make_gaussian_quantiles(n_samples=40_000, n_features=12, n_classes=7, random_state=7),
    )
    yield "Blobs, 50 classes", *datasets.make_blobs(50_000, 8, centers=50, cluster_std=4, random_state=7)
    yield "Friedman 3", *datasets.make_friedman3(200_000, noise=0.1, random_state=7)
    yield "Linear regression", *datasets.make_regression(15_000, 40, noise=20, random_state=7)
    x = np.hstack([rng.lognormal(3, 1, (80_000, 10)).round(), rng.random((80_000, 30)) < 0.1])
    y = np.digitize(np.log1p(x[:, :3]).sum(axis=1) + x[:, 10:15].sum(axis=1), [8, 10, 12])
    yield "Whole numbers and flags, 4 classes", x, y


if __name__ == "__main__":
    print_header("Table", "Size", "dtlearn", "scikit-learn", "Speed")
    for table in generate_tables():
        compare_fit_times(*table)
