import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from dtlearn.engine import training
from dtlearn.engine.config.options import Options
from dtlearn.engine.problem_setup import build_problem
from dtlearn.engine.pruning.cost_complexity import CostComplexityPruner
from dtlearn.engine.statistics.sampling import assign_folds
from dtlearn.model.dataset import Dataset
from dtlearn.model.steps.pruning import CompareCostsStep, SelectAlphaStep
from tests.engine.samples import collect_steps, fit_tree, make_problem, make_random_dataset


def compute_pruning_path(data, **options):
    return CostComplexityPruner(
        make_problem(data, prune="cost-complexity", **options), fit_tree(data, **options | {"prune": "none"})
    ).compute_path()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("criterion", ["gini", "entropy", "squared_error"])
def test_path_equals_scikit_learns(criterion, seed):
    rng = np.random.default_rng(seed)
    X, weights = (
        rng.normal(size=(200, 4)).astype(np.float32).astype(float),
        rng.integers(10**5, 10**6, 200),
    )
    y = X[:, 0] - X[:, 1] ** 2 + rng.normal(size=200)
    y = y if criterion == "squared_error" else np.digitize(y, [-1.5, 0])
    model = (DecisionTreeRegressor if criterion == "squared_error" else DecisionTreeClassifier)(criterion=criterion)
    path = model.set_params(random_state=0).cost_complexity_pruning_path(X, y, weights)
    data = Dataset.from_arrays(X, y, weights=weights)
    options = {"method": "cart", "measure": "gain" if criterion == "entropy" else None}

    sequence = compute_pruning_path(data, alpha=0.0, **options)
    assert sequence.alphas == pytest.approx(path.ccp_alphas, abs=1e-12)
    assert sequence.impurities == pytest.approx(path.impurities, abs=1e-12)
    for alpha in (0.002, 0.01, 0.05):
        actual, reference = fit_tree(data, alpha=alpha, **options), model.set_params(ccp_alpha=alpha).fit(X, y, weights)
        assert actual.n_leaves == reference.get_n_leaves()
        assert actual.predict_encoded(data.x) == pytest.approx(reference.predict(X))


@pytest.mark.parametrize("options", [{"method": "cart"}, {"alpha_cost": "error"}, {"measure": "variance"}], ids=str)
def test_sequence_and_cross_validation_equal_one_fit_for_each_alpha(options):
    is_regression = "measure" in options
    data = make_random_dataset(4, 40 if is_regression else 90, 0 if is_regression else 3)
    sequence, samples = compute_pruning_path(data, alpha_folds=3, **options), data.select_samples()

    def compute_losses(alpha, learned, tested):
        tree = training.fit_model(build_problem(data, Options(alpha=alpha, **options), learned))
        miss = tree.predict_encoded(data.x[:, tested.rows]) - data.y[tested.rows]
        return miss**2 if is_regression else miss != 0

    fold, alphas = assign_folds(data, samples, 3, seed=1), sequence.alphas
    for index, alpha in enumerate([*np.sqrt(alphas[:-1] * alphas[1:]), 1e9]):
        held_out = np.concatenate([compute_losses(alpha, samples[fold != k], samples[fold == k]) for k in range(3)])
        assert sequence.errors[index] == pytest.approx(held_out.mean())
        assert sequence.standard_errors[index] == pytest.approx(held_out.std() / np.sqrt(len(data)))
        assert sequence.training_errors[index] == pytest.approx(compute_losses(alpha, samples, samples).mean())
        assert sequence.leaf_counts[index] == fit_tree(data, alpha=alphas[index], **options).n_leaves
    assert (np.diff(sequence.leaf_counts) < 0).all() and sequence.leaf_counts[-1] == 1


def test_one_standard_error_rule_takes_the_smallest_tree_within_it():
    data = make_random_dataset(2, 200)
    with_one_se, lowest = (compute_pruning_path(data, method="cart", one_se=rule) for rule in (True, False))
    limit = with_one_se.errors.min() + with_one_se.standard_errors[with_one_se.min_error_index]
    assert lowest.errors[lowest.selected_index] == pytest.approx(lowest.errors.min())
    assert with_one_se.selected_index > lowest.selected_index
    assert (
        with_one_se.errors[with_one_se.selected_index]
        <= limit
        < with_one_se.errors[with_one_se.selected_index + 1 :].min()
    )
    assert (
        fit_tree(data, method="cart", alpha=with_one_se.alpha).n_leaves
        == with_one_se.leaf_counts[with_one_se.selected_index]
    )


def test_steps_prune_weakest_links_until_alpha_is_exceeded():
    steps = collect_steps(make_random_dataset(2, 100), method="cart", alpha=0.02)
    [choice] = [step for step in steps if isinstance(step, SelectAlphaStep)]
    compared = [step for step in steps if isinstance(step, CompareCostsStep)]
    strengths = [step.comparison.effective_alpha for step in compared]
    assert strengths == sorted(strengths) and strengths[-2] <= 0.02 < strengths[-1]
    for step in compared:
        saved_by_alpha = (0.02 - step.comparison.effective_alpha) * 100 * (len(step.comparison.cost_terms) - 1)
        assert step.keep - step.replace == pytest.approx(saved_by_alpha)
    assert steps[-1].tree.n_leaves == choice.sequence.leaf_counts[choice.sequence.selected_index]
