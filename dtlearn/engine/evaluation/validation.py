"""Evaluation of a method on rows that were used neither for growing nor for pruning."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from dtlearn.engine import training
from dtlearn.engine.config.applicability import collect_notes
from dtlearn.engine.config.options import Options
from dtlearn.engine.config.textbook_presets import move_preferred_class_first
from dtlearn.engine.evaluation.losses import compute_losses
from dtlearn.engine.evaluation.overlap import count_shared_rows
from dtlearn.engine.problem import Problem
from dtlearn.engine.problem_setup import build_problem
from dtlearn.engine.statistics.sampling import assign_folds
from dtlearn.model.arrays import Floats, Ints
from dtlearn.model.attribute import UNSEEN_VALUE, Attribute, Column
from dtlearn.model.dataset import Dataset, Samples
from dtlearn.model.errors import UserError
from dtlearn.model.predictor import Predictor
from dtlearn.model.progress import ProgressCallback

DEFAULT_FOLD_COUNT = 10
DEFAULT_TEST_FRACTION = 1 / 3


@dataclass(frozen=True, eq=False)
class Evaluation:
    """Predictions for `samples`, and the weighted metrics computed from them."""

    scheme: str  # "cross-validation", "leave-one-out", "hold-out", "test file", "training" or "pruning"
    data: Dataset = field(repr=False)
    target: Attribute  # the trees' target, plus any classes that occur only in the test rows
    samples: Samples = field(repr=False)  # rows of `data`
    actual: Floats = field(repr=False)  # the encoded target of each sample
    predicted: Floats = field(repr=False)
    leaves: tuple[int, ...]  # of each tree
    tests: tuple[int, ...]
    used_for: str = ""  # "growing" or "pruning" if the rows were used for that, which biases the scores
    # The test rows that also occur in these tables; 0 where chance duplicates explain them.
    training_overlap: int = 0
    validation_overlap: int = 0
    notes: tuple[str, ...] = ()  # set by `evaluate`

    @property
    def mean_leaves(self) -> float:
        return float(np.mean(self.leaves))

    @property
    def mean_tests(self) -> float:
        return float(np.mean(self.tests))

    @property
    def error(self) -> float:
        """The misclassification rate, or the mean squared error."""
        return self._compute_weighted_mean(compute_losses(self.target, self.actual, self.predicted))

    @property
    def accuracy(self) -> float:
        return self._compute_weighted_mean((self.actual == self.predicted).astype(float))

    @cached_property
    def confusion(self) -> Floats:
        """The weight of rows, shaped (actual class, predicted class)."""
        class_count = len(self.target.labels)
        flat_indices = (self.actual * class_count + self.predicted).astype(np.intp)
        return np.bincount(flat_indices, self.samples.weights, class_count**2).astype(float).reshape(class_count, -1)

    def find_confusion_rows(self, actual: int, predicted: int) -> Ints:
        """Return the rows of `data` in the confusion matrix cell (`actual`, `predicted`)."""
        return self.samples.rows[(self.actual == actual) & (self.predicted == predicted)]

    @property
    def precision(self) -> list[float | None]:
        """Each class's precision, or None if the class is never predicted."""
        return _compute_ratios(self.confusion.diagonal(), self.confusion.sum(axis=0))

    @property
    def recall(self) -> list[float | None]:
        """Each class's recall, or None if the class has no rows."""
        return _compute_ratios(self.confusion.diagonal(), self.confusion.sum(axis=1))

    @property
    def rmse(self) -> float:
        return float(np.sqrt(self.error))

    @property
    def mae(self) -> float:
        return self._compute_weighted_mean(np.abs(self.actual - self.predicted))

    @property
    def r_squared(self) -> float | None:
        """The coefficient of determination, or None if the target is constant."""
        centred = self.actual - self.actual[0]
        variance = self._compute_weighted_mean((centred - self._compute_weighted_mean(centred)) ** 2)
        return 1 - self.error / variance if variance > 0 else None

    def _compute_weighted_mean(self, values: Floats) -> float:
        return float(np.average(values, weights=self.samples.weights))


def evaluate_method(
    data: Dataset,
    options: Options,
    fold_count: int | None = None,
    is_leave_one_out: bool = False,
    test: Dataset | None = None,
    validation: Dataset | None = None,
    on_progress: ProgressCallback | None = None,
) -> Evaluation:
    """Evaluate `options` by the requested scheme, or by ten-fold cross-validation."""
    if sum([fold_count is not None, is_leave_one_out, test is not None, options.test_share > 0]) > 1:
        raise UserError("Choose one way to evaluate: folds, leave-one-out, a test file or a test share.")
    if test is not None:
        result = evaluate_on_test_file(data, options, test, validation)
    elif options.test_share:
        result = evaluate_hold_out(data, options, validation)
    elif is_leave_one_out or (fold_count is None and len(data.select_samples()) < DEFAULT_FOLD_COUNT):
        result = evaluate_leave_one_out(data, options, validation, on_progress)
    else:
        result = cross_validate(
            data, options, DEFAULT_FOLD_COUNT if fold_count is None else fold_count, validation, on_progress
        )
    problem = build_problem(data, options, validation=validation)
    notes = collect_notes(problem, options, "cross-validate" if result.scheme == "cross-validation" else "evaluate")
    if problem.is_ensemble:
        notes.append("The leaves and tests are those of all an ensemble's trees together.")
    return replace(result, notes=tuple(notes))


def cross_validate(
    data: Dataset,
    options: Options,
    fold_count: int = DEFAULT_FOLD_COUNT,
    validation: Dataset | None = None,
    on_progress: ProgressCallback | None = None,
) -> Evaluation:
    """Evaluate `options` by stratified k-fold cross-validation (Stone 1974).

    >>> data = Dataset.from_arrays([[1], [2], [3], [7], [8], [9]], list("aaabba"))
    >>> cross_validate(data, Options(), fold_count=6).confusion.tolist()
    [[3.0, 1.0], [0.0, 2.0]]
    """
    data = move_preferred_class_first(data, options)  # encode the classes as the trees do
    samples, options = data.select_samples(), replace(options, test_share=0.0)
    if fold_count not in range(2, len(samples) + 1):
        hint = f"Use 2 to {len(samples)}" if len(samples) > 1 else "Use a larger table"
        raise UserError(f"{len(samples)} rows with a target cannot be divided into {fold_count} folds. {hint}.")
    fold = assign_folds(data, samples, fold_count, options.seed)
    predicted, sizes = np.empty(len(samples)), []
    for fold_index in range(fold_count):
        if on_progress:
            on_progress(fold_index / fold_count)
        problem = build_problem(data, options, samples[fold != fold_index], validation)
        tree = training.fit_model(problem)
        predicted[fold == fold_index] = tree.predict_encoded(data.x[:, samples.rows[fold == fold_index]])
        sizes.append((tree.n_leaves, tree.n_nodes - tree.n_leaves))
    scheme = "leave-one-out" if fold_count == len(samples) else "cross-validation"
    leaf_counts, test_counts = zip(*sizes, strict=True)
    result = Evaluation(scheme, data, data.target, samples, data.y[samples.rows], predicted, leaf_counts, test_counts)
    return _check_validation_overlap(result, problem, data, validation)


def evaluate_leave_one_out(
    data: Dataset, options: Options, validation: Dataset | None = None, on_progress: ProgressCallback | None = None
) -> Evaluation:
    return cross_validate(data, options, len(data.select_samples()), validation, on_progress)


def evaluate_hold_out(data: Dataset, options: Options, validation: Dataset | None = None) -> Evaluation:
    """Evaluate on a held-out test set of `options.test_share` of the rows, or of a third."""
    options = replace(options, test_share=options.test_share or DEFAULT_TEST_FRACTION)
    problem = build_problem(data, options, validation=validation)
    return score_held_out(problem, training.fit_model(problem), data, validation)


def evaluate_on_test_file(
    data: Dataset, options: Options, test: Dataset, validation: Dataset | None = None
) -> Evaluation:
    """Train on `data`, and evaluate on `test`."""
    problem = build_problem(data, options, validation=validation)
    return score_test_file(problem, training.fit_model(problem), test, data, validation)


def score_held_out(problem: Problem, tree: Predictor, data: Dataset, validation: Dataset | None) -> Evaluation:
    """Score `tree` on the test set of `problem`, recording whether those rows were used in pruning."""
    return _check_validation_overlap(score_tree(problem, tree, "hold-out"), problem, data, validation)


def score_test_file(
    problem: Problem, tree: Predictor, test: Dataset, data: Dataset | None, validation: Dataset | None
) -> Evaluation:
    """Score `tree` on `test`, recording whether those rows were used in growing or pruning."""
    result = _check_validation_overlap(score_table(tree, test), problem, test, validation)
    if _have_same_rows(test, data, problem.data):
        return replace(result, used_for="growing", training_overlap=len(result.samples))
    rows = problem.training_samples.rows
    if data is not None and validation is None:  # the pruning rows were set aside from the training table
        rows = np.append(rows, problem.validation_samples.rows)
    training = problem.data if data is None else data  # `data` has no label noise
    return replace(result, training_overlap=_count_overlap(result, problem, training, rows))


def _check_validation_overlap(
    result: Evaluation, problem: Problem, test: Dataset, validation: Dataset | None
) -> Evaluation:
    if validation is None or not len(problem.validation_samples):
        return result
    if _have_same_rows(test, validation, problem.data):
        return replace(result, used_for="pruning", validation_overlap=len(result.samples))
    return replace(result, validation_overlap=_count_overlap(result, problem, validation, slice(None)))


def _count_overlap(result: Evaluation, problem: Problem, table: Dataset, rows: Ints | slice) -> int:
    """Count the test rows of `result` that occur among `rows` of `table`."""
    columns = [*problem.data.attributes, problem.data.target]
    return count_shared_rows(
        result.data.encode_attributes(columns)[:, result.samples.rows], table.encode_attributes(columns)[:, rows]
    )


def score_tree(problem: Problem, tree: Predictor, subset: str) -> Evaluation:
    """Score `tree` on the `subset` of `problem`: "training", "pruning" or "hold-out"."""
    samples, used_for = {
        "training": (problem.training_samples, "growing"),
        "pruning": (problem.validation_samples, "pruning"),
        "hold-out": (problem.test_samples, ""),
    }[subset]
    if len(samples) == 0:
        set_name = {"pruning": "validation", "hold-out": "test"}.get(subset, subset)
        raise UserError(f"There is no {set_name} set to score the tree on.")
    row_weights = problem.data.weights  # the original weights, without class balancing
    samples = Samples(samples.rows, np.ones(len(samples)) if row_weights is None else row_weights[samples.rows])
    return _build_evaluation(subset, tree, problem.data, tree.target, samples, problem.data.y, used_for)


def score_table(tree: Predictor, test: Dataset) -> Evaluation:
    """Score `tree` on `test`. Classes unknown to the tree are added, and count as errors."""
    test = test.with_cut_column(tree.target)
    column, target = test.get_column(tree.target.name), tree.target
    if not target.is_numeric:
        classes = column.to_nominal().attribute
        codes = Column(classes, np.arange(len(classes.labels), dtype=float)).encode_as(target)
        new_labels = [label for label, code in zip(classes.labels, codes, strict=True) if code == UNSEEN_VALUE]
        target = Attribute(target.name, (*target.labels, *new_labels), cell_format=target.cell_format)
    y = column.encode_as(target)
    samples = replace(test, target_name=target.name).select_samples()
    if len(samples) == 0:
        raise UserError(f'No test row has a value of "{target.name}". Use predict for rows without one.')
    return _build_evaluation("test file", tree, test, target, samples, y)


def _build_evaluation(
    scheme: str, tree: Predictor, data: Dataset, target: Attribute, samples: Samples, y: Floats, used_for: str = ""
) -> Evaluation:
    x = data.x if data.attributes == tree.attributes else data.encode_attributes(tree.attributes)
    predicted = tree.predict_encoded(x[:, samples.rows])
    sizes = (tree.n_leaves,), (tree.n_nodes - tree.n_leaves,)
    return Evaluation(scheme, data, target, samples, y[samples.rows], predicted, *sizes, used_for)


def _have_same_rows(data: Dataset, other: Dataset | None, reference: Dataset | None = None) -> bool:
    """Return whether two data sets hold the same rows, in any order. A partial overlap does not
    count.
    """
    if other is None or len(data) != len(other):
        return False
    reference = data if reference is None else reference
    values = [table.encode_attributes([*reference.attributes, reference.target]) for table in (data, other)]
    first, second = (table[:, np.lexsort(table)] for table in values)
    return np.array_equal(first, second, equal_nan=True)


def _compute_ratios(numerators: Floats, denominators: Floats) -> list[float | None]:
    return [
        numerator / denominator if denominator else None
        for numerator, denominator in zip(numerators.tolist(), denominators.tolist(), strict=True)
    ]
