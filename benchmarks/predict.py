"""Predicting 100,000 new rows with a full cart tree."""

from benchmarks.tables import add_missing_values, make_classification_data, make_regression_data
from benchmarks.timing import fit_dtlearn_cart, make_sklearn_cart, measure_min_times, print_comparison, print_header

ROW_COUNT = 100_000


def compare_predict_times(name, x, y):
    x_test, x, y = x[:ROW_COUNT], x[ROW_COUNT:], y[ROW_COUNT:]
    tree, reference = fit_dtlearn_cart(x, y), make_sklearn_cart(y).fit(x, y)
    print_comparison(
        [name, f"{tree.n_nodes:,}"], *measure_min_times(lambda: tree.predict(x_test), lambda: reference.predict(x_test))
    )


if __name__ == "__main__":
    print_header("Table", "Nodes", "dtlearn", "scikit-learn", "Speed")
    compare_predict_times("2 classes", *make_classification_data(ROW_COUNT + 1_000))
    compare_predict_times("2 classes", *make_classification_data(2 * ROW_COUNT))
    compare_predict_times("5 classes", *make_classification_data(2 * ROW_COUNT, 5))
    compare_predict_times("Regression", *make_regression_data(2 * ROW_COUNT))
    compare_predict_times("2 classes, 5% missing", *add_missing_values(*make_classification_data(2 * ROW_COUNT)))
