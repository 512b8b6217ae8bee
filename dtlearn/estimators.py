"""dtlearn's trees as scikit-learn estimators. Their parameters are the options of `dtlearn.fit`.

>>> TreeClassifier(method="cart").fit([[1, "red"], [2, "blue"]], ["no", "yes"]).predict([[0, "red"]]).tolist()
['no']
"""

from dataclasses import make_dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data
except ImportError as error:
    raise ImportError('dtlearn.estimators needs scikit-learn: pip install "scikit-learn>=1.6"') from error

from dtlearn.api.dataframes import normalize_table
from dtlearn.api.functions import fit
from dtlearn.engine.config.options import Options
from dtlearn.engine.statistics.sampling import get_mean_weight
from dtlearn.model.arrays import Floats
from dtlearn.model.dataset import Dataset
from dtlearn.model.errors import UserError
from dtlearn.model.option_spec import get_option_specs

# scikit-learn reads the parameters from the signature of __init__, and requires them stored unvalidated.
# With `method=None`, `book` selects the method.
_Parameters: Any = make_dataclass(
    "_Parameters",
    [(option.name, Any, None if option.name == "method" else option.default) for option in get_option_specs(Options)],
    kw_only=True,
    eq=False,
    repr=False,
)


class _TreeEstimator(_Parameters, BaseEstimator):  # type: ignore[misc]
    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _fit_tree(self, X: ArrayLike, y: Any, task: str, weights: ArrayLike | None) -> NDArray[Any]:
        """Fit `tree_`, and return the validated targets."""
        target = str(getattr(y, "name", None) or "y")
        table, y = validate_data(self, normalize_table(X), y, dtype=None, ensure_all_finite="allow-nan")
        if task == "classification":
            check_classification_targets(y)
        if weights is not None and not np.asarray(weights).any():
            raise UserError("Every sample weight is zero. Give at least one row some weight.")
        names = list(getattr(self, "feature_names_in_", [f"x{n}" for n in range(table.shape[1])]))
        while target in names:
            target += "'"
        data = Dataset.from_arrays(table, column_or_1d(y), task, names, target, weights)
        if data.weights is not None and not 0 < (self.min_rows or 0) < 1:
            # scikit-learn's weights are relative. Integer weights (mean >= 1) stay row counts.
            data = replace(data, weights=data.weights / min(get_mean_weight(data), 1))
        self.tree_ = fit(data, **self.get_params())
        return y

    def _validate_rows(self, X: ArrayLike) -> NDArray[Any]:
        check_is_fitted(self)
        return validate_data(self, normalize_table(X), reset=False, dtype=None, ensure_all_finite="allow-nan")


class TreeClassifier(ClassifierMixin, _TreeEstimator):  # type: ignore[misc]
    """A decision tree. Columns may hold text and missing values. After `fit`, `tree_` is a `dtlearn.Tree`."""

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        self.classes_ = np.unique(self._fit_tree(X, y, "classification", sample_weight))
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        table = self._validate_rows(X)
        return self.tree_.predict_proba(table)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        probabilities = self.predict_proba(X)
        return self.classes_[self.tree_.select_predictions(probabilities).astype(np.intp)]


class TreeRegressor(RegressorMixin, _TreeEstimator):  # type: ignore[misc]
    """A regression tree, with the same inputs and `tree_` as `TreeClassifier`."""

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        self._fit_tree(X, y, "regression", sample_weight)
        return self

    def predict(self, X: ArrayLike) -> Floats:
        table = self._validate_rows(X)
        return self.tree_.predict(table)
