import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.ensemble import AdaBoostClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import dtlearn
from dtlearn import UserError
from dtlearn.engine.config.options import Options
from dtlearn.engine.config.textbooks import BOOKS
from dtlearn.estimators import TreeClassifier, TreeRegressor
from dtlearn.model.option_spec import get_option_specs


@parametrize_with_checks([TreeClassifier(), TreeRegressor()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_estimator_parameters_match_options():
    defaults = {option.name: option.default for option in get_option_specs(Options)}
    assert TreeRegressor().get_params() == defaults | {"method": None}
    assert repr(TreeClassifier(max_depth=2)) == "TreeClassifier(max_depth=2)"
    with pytest.raises(UserError, match='Did you mean "cart"'):
        TreeClassifier(method="carts").fit([[1], [2]], [0, 1])


@pytest.mark.parametrize("book", BOOKS)
@pytest.mark.parametrize("keywords", [{}, {"method": "id3"}])
def test_book_selects_the_same_method_as_in_fit(book, keywords):
    X, y = load_iris(return_X_y=True)
    data = dtlearn.Dataset.from_arrays(X, y, "classification", ["x0", "x1", "x2", "x3"])
    expected = dtlearn.fit(data, book=book, **keywords)
    assert str(TreeClassifier(book=book, **keywords).fit(X, y).tree_) == str(expected)


def test_adaboost_with_c45():
    X, y = load_iris(return_X_y=True)
    model = AdaBoostClassifier(TreeClassifier(method="c4.5"), n_estimators=5, random_state=0).fit(X, y)
    assert model.estimators_[0].tree_.n_leaves == 5
    assert model.score(X, y) >= 0.98


def test_integer_weights_equal_repeated_rows():
    X, y = load_iris(return_X_y=True)
    weights = np.random.default_rng(0).integers(0, 4, len(y))
    weighted = TreeClassifier(method="c4.5").fit(X, y, weights)
    repeated = TreeClassifier(method="c4.5").fit(X.repeat(weights, axis=0), y.repeat(weights))
    assert str(weighted.tree_) == str(repeated.tree_)


def test_parallel_grid_search_result_can_be_serialized(tmp_path):
    X, y = load_iris(return_X_y=True)
    grid = {"treeclassifier__max_depth": np.array([1, 3]), "treeclassifier__method": ["cart", "c4.5"]}
    search = GridSearchCV(make_pipeline(StandardScaler(), TreeClassifier()), grid, cv=3, n_jobs=2).fit(X, y)
    assert search.best_params_["treeclassifier__max_depth"] == 3
    joblib.dump(search, tmp_path / "search")
    assert joblib.load(tmp_path / "search").score(X, y) > 0.95


@pytest.mark.parametrize(
    "convert",
    [lambda frame: frame, pd.DataFrame.convert_dtypes, lambda frame: frame.astype({"sky": "category"})],
)
def test_dataframe_accepts_text_and_missing_values(convert):
    sky, wind = ["sun", "sun", "rain", "rain", None, "sun"], [1, 9, 2, None, 3, 2]
    frame = convert(pd.DataFrame({"sky": sky, "y": wind, "warm": [True] * 6}))
    play = pd.Series(["yes", "no", "no", "no", "yes", "yes"])
    model = TreeClassifier().fit(frame, play)
    assert [attribute.values for attribute in model.tree_.attributes] == [("rain", "sun"), None, (True,)]
    assert model.predict(frame)[:4].tolist() == play[:4].tolist()
    assert model.tree_.predict(frame[["warm", "y", "sky"]]).tolist() == model.predict(frame).tolist()


def test_dataframe_accepts_nullable_numbers():
    frame = pd.DataFrame({"a": pd.array([1, 2, None, 8, 9], dtype="Int64"), "b": [0.5] * 5})
    model = TreeRegressor(max_depth=1).fit(frame, [0, 0, 5, 10, 10])
    assert model.predict(frame) == pytest.approx([1, 1, 5, 9, 9])
    assert model.tree_.predict(frame) == pytest.approx([1, 1, 5, 9, 9])


def test_mixed_type_list_keeps_numeric_columns():
    model = TreeRegressor().fit([[1, "a"], [2, "a"], [10, "a"]], [0, 0, 1])
    assert model.predict([[7, "a"]]).tolist() == [1]
