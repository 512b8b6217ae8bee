"""Time cart on large tables against scikit-learn: python -m benchmarks.fit [ROWS ...]"""

import sys
from statistics import geometric_mean

from benchmarks.tables import add_missing_values, make_classification_data, make_regression_data, round_features
from benchmarks.timing import compare_fit_times, print_header


def generate_tables(row_count):
    yield "2 classes", *make_classification_data(row_count)
    yield "5 classes", *make_classification_data(row_count, 5)
    yield "20 classes", *make_classification_data(row_count, 20)
    yield "Regression", *make_regression_data(row_count)
    yield "2 classes, entropy", *make_classification_data(row_count), "gain"
    yield "2 classes, two decimals", *round_features(*make_classification_data(row_count))
    yield "2 classes, 5% missing", *add_missing_values(*make_classification_data(row_count))


if __name__ == "__main__":
    print_header("Table", "Size", "dtlearn", "scikit-learn", "Speed")
    sizes = [int(argument) for argument in sys.argv[1:]] or [10_000, 100_000]
    ratios = [compare_fit_times(*table) for row_count in sizes for table in generate_tables(row_count)]
    print(f"\nGeometric mean: {geometric_mean(ratios):.1f}×")
