"""The figures in docs/oblique.md."""

import time

import numpy as np

import dtlearn


def measure_accuracy(name: str, **options: object) -> str:
    result = dtlearn.evaluate(dtlearn.load(name), **options)
    return f"{result.accuracy:.1%}, {result.mean_tests:.1f}"


def time_fit(data: dtlearn.Dataset, **options: object) -> str:
    start = time.process_time()
    dtlearn.fit(data, **options)
    return f"{time.process_time() - start:.2f} s"


def make_noisy_plane_data(row_count: int) -> dtlearn.Dataset:
    rng = np.random.default_rng(0)
    x = rng.normal(size=(row_count, 10))
    return dtlearn.Dataset.from_arrays(x, x @ rng.normal(size=10) + rng.normal(0, 0.3, row_count) > 0)


for options in {"max_depth": 1}, {}, {"confidence": 0.25}, {"confidence": 0.01}:
    print(options, measure_accuracy("breast-cancer-wisconsin", method="msmt", **options), sep=" | ")
for name in "diagonal", "moons", "iris", "penguins", "breast-cancer-wisconsin":
    print(name, *(measure_accuracy(name, method=method) for method in ("cart", "msmt", "oc1")), sep=" | ")
for data in *map(dtlearn.load, ["breast-cancer-wisconsin", "digits"]), *map(make_noisy_plane_data, [10_000, 100_000]):
    print(data, *(time_fit(data, method=method) for method in ("msmt", "oc1")), sep=" | ")
print("The last, root only", *(time_fit(data, method=m, max_depth=1) for m in ("msmt", "oc1")), sep=" | ")
