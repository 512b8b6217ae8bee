"""Peak memory of a cart fit of 1,000,000 × 20, excluding the input arrays."""

import tracemalloc

from benchmarks.tables import add_missing_values, make_classification_data, make_regression_data
from benchmarks.timing import fit_dtlearn_cart, print_header, print_row

ROW_COUNT = 1_000_000


def report_peak_memory(name, x, y):
    tracemalloc.start()
    fit_dtlearn_cart(x, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    print_row(name, f"{peak / 1e6:.0f} MB", f"{peak / x.nbytes:.1f}×")


if __name__ == "__main__":
    print_header("Table", "Peak", "Of the data's 160 MB")
    report_peak_memory("2 classes", *make_classification_data(ROW_COUNT))
    report_peak_memory("Regression", *make_regression_data(ROW_COUNT, 20))
    report_peak_memory("2 classes, 5% missing", *add_missing_values(*make_classification_data(ROW_COUNT)))
