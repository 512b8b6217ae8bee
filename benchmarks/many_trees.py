"""Time cross-validation, the cost-complexity path and ensembles, on one core."""

from sklearn.ensemble import (
    BaggingClassifier,
    BaggingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.model_selection import cross_val_predict

import dtlearn
from benchmarks.tables import make_classification_data, make_regression_data
from benchmarks.timing import (
    fit_dtlearn_cart,
    format_shape,
    make_sklearn_cart,
    measure_min_times,
    print_comparison,
    print_header,
)
from dtlearn.engine.config.options import Options
from dtlearn.engine.problem_setup import build_problem
from dtlearn.engine.pruning.cost_complexity import CostComplexityPruner
from dtlearn.engine.vectorized.level_builder import grow_by_levels

TREE_COUNT = 10


def make_cross_validation_tasks(x, y):
    return (
        lambda: dtlearn.evaluate(dtlearn.Dataset.from_arrays(x, y), method="cart", folds=10),
        lambda: cross_val_predict(make_sklearn_cart(y), x, y, cv=10),
    )


def make_cost_complexity_tasks(x, y):
    def run_dtlearn():
        problem = build_problem(dtlearn.Dataset.from_arrays(x, y), Options(method="cart"))
        pruner = CostComplexityPruner(problem, grow_by_levels(problem))
        return pruner.links.compute_totals(pruner.links.alphas, pruner.costs)

    return run_dtlearn, lambda: make_sklearn_cart(y).cost_complexity_pruning_path(x, y)


def make_bagging_tasks(x, y):
    reference = (BaggingRegressor if y.dtype.kind == "f" else BaggingClassifier)(n_estimators=TREE_COUNT)
    return lambda: fit_dtlearn_cart(x, y, ensemble="bagging", trees=TREE_COUNT), lambda: reference.fit(x, y)


def make_forest_tasks(x, y):
    is_numeric = y.dtype.kind == "f"
    reference = (
        RandomForestRegressor(TREE_COUNT, max_features=1 / 3) if is_numeric else RandomForestClassifier(TREE_COUNT)
    )
    return lambda: fit_dtlearn_cart(x, y, ensemble="forest", trees=TREE_COUNT), lambda: reference.fit(x, y)


TASK_FACTORIES = {
    "Ten-fold cross-validation": make_cross_validation_tasks,
    "Cost-complexity path": make_cost_complexity_tasks,
    "Bagging, ten trees": make_bagging_tasks,
    "Forest, ten trees": make_forest_tasks,
}

if __name__ == "__main__":
    print_header("Work", "Table", "Size", "dtlearn", "scikit-learn", "Speed")
    for title, make_tasks in TASK_FACTORIES.items():
        for name, x, y in [
            ("2 classes", *make_classification_data(20_000)),
            ("Regression", *make_regression_data(20_000)),
        ]:
            print_comparison([title, name, format_shape(x)], *measure_min_times(*make_tasks(x, y)))
