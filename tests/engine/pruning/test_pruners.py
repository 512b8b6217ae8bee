"""Compare each pruner with a brute-force reference implementation."""

import math
from itertools import pairwise, product

import numpy as np
import pytest
from scipy.stats import beta, norm

import dtlearn
from dtlearn.engine import training
from dtlearn.engine.config.options import BOUNDS, Options
from dtlearn.engine.problem_setup import build_problem, build_pruning_problem
from dtlearn.engine.pruning import confidence_bounds
from dtlearn.engine.pruning.error_based import build_bound_curve
from dtlearn.model.dataset import Dataset
from dtlearn.model.errors import UserError
from dtlearn.model.node_array import StopReason
from dtlearn.model.steps.pruning import CompareCostsStep, PruneSubtreeStep, RaiseSubtreeStep
from tests.engine.samples import (
    assert_same_tree,
    collect_steps,
    fit_tree,
    get_structure,
    make_problem,
    make_random_dataset,
    select_rows,
)


def generate_prunings(node):
    """Every tree that pruning can leave, as its list of leaves."""
    yield [node]
    if not node.is_leaf:
        for parts in product(*map(generate_prunings, node.children)):
            yield [leaf for part in parts for leaf in part]


def get_leaves(tree):
    return [node for node, _ in tree.root.iterate_preorder() if node.is_leaf]


def compute_leaf_error(node):
    statistics = node.statistics
    return statistics[0] * statistics[2] if node.tree.target.is_numeric else statistics.sum() - statistics.max()


def assert_minimum_cost(pruned, grown, cost):
    """No pruning costs less, and none that costs the same is smaller."""
    best = min(generate_prunings(grown.root), key=lambda found: (round(cost(found), 8), len(found)))
    assert [leaf.path for leaf in get_leaves(pruned)] == [leaf.path for leaf in best]


def make_numeric_dataset(seed, class_count, row_count=90):
    data = make_random_dataset(seed, row_count, class_count, noise=1.5)
    return Dataset("numbers", tuple(c for c in data.columns if not c.name.startswith("n")), "y")


@pytest.mark.parametrize(("seed", "class_count"), list(product(range(4), (0, 3))))
def test_reduced_error_finds_the_best_pruning(seed, class_count):
    data = make_numeric_dataset(seed, class_count)
    problem = make_problem(data, max_depth=4, prune="reduced-error")
    grown = training.fit_model(build_problem(data, Options(max_depth=4), problem.training_samples))
    x, y = data.x[:, problem.validation_samples.rows], data.y[problem.validation_samples.rows]

    def compute_cost(found):
        miss = grown.prune_nodes(np.array([leaf.index for leaf in found])).predict_encoded(x) - y
        return np.count_nonzero(miss) if class_count else (miss**2).sum()

    assert_minimum_cost(training.fit_model(problem), grown, compute_cost)


@pytest.mark.parametrize(("seed", "class_count"), list(product(range(4), (0, 3))))
def test_pessimistic_finds_the_best_pruning(seed, class_count):
    data = make_numeric_dataset(seed, class_count)
    grown = fit_tree(data, max_depth=4)
    for option_value, penalty in [(None, 0.5 if class_count else data.y.var() / 2), (2, 2)]:
        pruned = fit_tree(data, max_depth=4, prune="pessimistic", leaf_penalty=option_value)
        assert_minimum_cost(pruned, grown, lambda found, p=penalty: sum(compute_leaf_error(leaf) + p for leaf in found))


@pytest.mark.parametrize("seed", range(4))
def test_mdl_minimizes_description_length(seed):
    data = make_numeric_dataset(seed, 3, row_count=300)

    def entropy(found):
        tests = {node.index: node for leaf in found for node in leaf.path_nodes[:-1]}.values()
        counts = [(int(leaf.weight), int(compute_leaf_error(leaf))) for leaf in found]
        messages = [2 * 3 * (test.weight - 1) for test in tests]
        messages += [2 * 3 * (n + 1) * math.comb(n, e) * 2**e for n, e in counts]
        return sum(map(math.log2, messages))

    assert_minimum_cost(fit_tree(data, max_depth=4, prune="mdl"), fit_tree(data, max_depth=4), entropy)


@pytest.mark.parametrize("seed", range(4))
def test_confidence_bounds_the_squared_error_of_a_regression_leaf(seed):
    data = make_numeric_dataset(seed, 0)

    def compute_cost(leaf):
        n = leaf.weight
        return n * (compute_leaf_error(leaf) + data.y.var()) / (n + 1) * (1 + norm.isf(0.25) * math.sqrt(2 / (n + 1)))

    pruned = fit_tree(data, max_depth=4, prune="confidence", raising=False)
    assert_minimum_cost(pruned, fit_tree(data, max_depth=4), lambda found: sum(map(compute_cost, found)))


def test_min_points_keeps_the_nodes_with_enough_errors():
    data = make_random_dataset(1, 200)
    grown, pruned = fit_tree(data), fit_tree(data, min_points=5)
    assert {*pruned.internal_nodes} == {
        node.index for node, _ in grown.root.iterate_preorder() if node.test and compute_leaf_error(node) >= 5
    }
    assert (
        0 < len(pruned.internal_nodes) < len(grown.internal_nodes) == len(fit_tree(data, min_points=0).internal_nodes)
    )


@pytest.mark.parametrize("height", [0, 2, 50])
def test_a_height_limit_equals_a_depth_limit(height):
    data = make_random_dataset(1, missing=0.1)
    assert get_structure(fit_tree(data, max_height=height)) == get_structure(fit_tree(data, max_depth=height))


def test_collapse_is_separate_step_even_without_pruning():
    data = dtlearn.load("hepatitis")
    steps = [step for step in collect_steps(data, method="c4.5", prune="none") if isinstance(step, PruneSubtreeStep)]
    assert {step.comparison.pruner for step in steps} == {"collapse"}
    assert all(abs(step.comparison.subtree_cost - step.comparison.leaf_cost) <= 1e-3 for step in steps)
    assert fit_tree(data, method="c4.5", prune="none", collapse=False).n_nodes > steps[-1].tree.n_nodes
    assert_same_tree(fit_tree(data, method="c4.5", confidence=0), steps[-1].tree)


def test_significance_prunes_unless_leaf_is_significantly_worse():
    data = make_random_dataset(3, 300)
    steps = collect_steps(data, prune="reduced-error", prune_significance=0.05)
    decisions = [step for step in steps if step.kind in ("prune", "keep")]
    for step in decisions:
        n, keep, leaf = step.samples.weight, step.comparison.subtree_cost, step.comparison.leaf_cost
        pooled = (keep + leaf) / (2 * n) if n else 0
        z = (leaf - keep) / n / math.sqrt(pooled * (1 - pooled) * 2 / n) if 0 < pooled < 1 else 0
        assert (step.kind == "keep") == (z > norm.isf(0.05))
    assert 1 < steps[-1].tree.n_leaves < fit_tree(data, prune="reduced-error").n_leaves


def test_validation_row_without_branch_counts_as_subtree_error():
    data = Dataset.from_arrays([["p"], ["p"], ["q"]], list("aab"))
    validation = Dataset.from_arrays([["q"], ["new"], ["new"], ["p"]], list("bbbz"))
    problem = build_problem(data, Options(), validation=validation)
    [compare] = [step for step in training.generate_steps(problem) if isinstance(step, CompareCostsStep)]
    assert (compare.keep, compare.replace, compare.samples.rows.tolist()) == (2, 3, [3, 4, 5])
    assert problem.training_samples.rows.tolist() == [0, 1, 2] and problem.class_count == 2


@pytest.mark.parametrize(
    "options",
    [
        {"method": "c4.5"},
        {"nominal_test": "one-value"},
        {"method": "c4.5", "nominal_test": "subsets"},
        {"measure": "variance"},
    ],
    ids=str,
)
def test_subtree_raising_recomputes_counts_and_keeps_nodes(options):
    raised_count = 0
    for seed in range(3):
        data = make_random_dataset(seed, 150, 0 if "measure" in options else 3, missing=0.1, noise=1.5)
        steps = collect_steps(data, prune="confidence", **options)
        for before, step in pairwise(steps):
            if isinstance(step, RaiseSubtreeStep):
                raised_count += 1
                old, new = before.tree.at((*step.path, step.comparison.largest_branch)), step.tree.at(step.path)
                assert old.index == step.child and old.test == new.test
                assert [c.index for c in old.children] == [c.index for c in new.children]
                assert old.weight == pytest.approx(max(c.weight for c in old.parent.children))
                problem = make_problem(data, prune="confidence", **options)
                below = [node for node, _ in new.iterate_preorder() if node.is_leaf]
                costs = [leaf.weight * build_bound_curve(problem, leaf, 2).bound for leaf in below]
                assert sum(costs) == pytest.approx(step.comparison.raised_cost)
        assert len(build_pruning_problem(steps[-1].tree, Options(), data).training_samples) == len(
            data
        )  # the counts are true
    assert raised_count


@pytest.mark.parametrize(("errors", "n"), [(0, 1), (1, 2), (3, 7.5), (40, 1000), (2000, 50_000)])
@pytest.mark.parametrize("level", [0.01, 0.25, 0.8])
def test_exact_bound_equals_the_beta_quantile(errors, n, level):
    assert confidence_bounds.exact_bound(np.array(errors), np.array(n), level) == pytest.approx(
        beta.isf(level, errors + 1, n - errors)
    )


@pytest.mark.parametrize("options", [*({"bound": bound} for bound in BOUNDS), {"measure": "variance"}], ids=str)
def test_bound_lies_on_decreasing_tail_probability_curve(options):
    problem = make_problem(
        make_random_dataset(1, 40, 0 if "measure" in options else 3, 0.2), prune="confidence", **options
    )
    for node, _ in training.fit_model(make_problem(problem.data)).root.iterate_preorder():
        curve = build_bound_curve(problem, node, 9)
        if node.weight:
            assert curve.observed_rate == pytest.approx(compute_leaf_error(node) / node.weight)
            assert (np.diff(curve.rates) >= -1e-12).all() and curve.rates.min() >= 0
            on_curve = curve.rates[curve.probabilities == 0.25].item()
            assert curve.bound == pytest.approx(max(on_curve, curve.observed_rate))
            assert curve.rates.max() <= 1 + 1e-12 or "measure" in options


@pytest.mark.parametrize("bound", BOUNDS)
def test_lower_confidence_prunes_more_and_zero_disables_pruning(bound):
    data = make_random_dataset(2, 300)
    sizes = [fit_tree(data, method="cart", bound=bound, confidence=level).n_nodes for level in (1e-9, 0.05, 0.5, 1, 0)]
    assert sizes == sorted(sizes) and sizes[0] < sizes[2] and sizes[-1] == fit_tree(data, method="cart").n_nodes


def test_manual_prunings_apply_last_and_stale_paths_are_ignored():
    cuts = [(0,), (0, 1), (1,), (7,), (2,)]
    steps = list(training.generate_steps(make_problem(dtlearn.load("play-tennis"), prune="pessimistic"), prunings=cuts))
    assert [(s.kind, s.path) for s in steps[-4:]] == [
        ("keep", ()),
        ("prune", (0,)),
        ("prune", (2,)),
        ("done", ()),
    ]
    assert (steps[-2].comparison.subtree_cost, steps[-2].comparison.leaf_cost, len(steps[-2].samples)) == (0, 2, 5)
    assert (steps[-1].tree.n_leaves, steps[-1].tree.at((0,)).stop) == (3, StopReason.BY_HAND)


@pytest.mark.parametrize(
    "options",
    [
        *({"prune": name, "raising": False} for name in ("pessimistic", "confidence", "mdl", "min-points")),
        {"alpha": 0.02, "measure": "gain"},
        {"max_height": 2},
    ],
    ids=str,
)
def test_a_saved_tree_is_pruned_without_data(options):
    data = make_random_dataset(1, 120, missing=0.1)
    problem = build_pruning_problem(fit_tree(data), Options(**options))
    steps = list(training.generate_steps(problem))
    assert len(problem.data) == 0 and not {"arrive", "split"} & {step.kind for step in steps}
    assert_same_tree(training.fit_model(problem), fit_tree(data, **options))
    assert_same_tree(steps[-1].tree, fit_tree(data, **options))


def test_saved_tree_is_pruned_with_training_or_other_data():
    data = make_random_dataset(1, 400, missing=0.1)
    own, others = select_rows(data, np.arange(250)), select_rows(data, np.arange(250, 400))
    saved = fit_tree(own)
    for options in (
        Options(prune="confidence"),
        Options(prune="cost-complexity", measure="gain", alpha_folds=3),
    ):
        assert_same_tree(
            training.fit_model(build_pruning_problem(saved, options, own)),
            training.fit_model(build_problem(own, options)),
        )
    for options in (
        Options(prune="reduced-error"),
        Options(prune="cost-complexity", measure="gain"),
        Options(pre_prune=True),
    ):
        expected, problem = (
            training.fit_model(build_problem(own, options, validation=others)),
            build_pruning_problem(saved, options, others),
        )
        assert_same_tree(training.fit_model(problem), expected)
        assert_same_tree(list(training.generate_steps(problem))[-1].tree, expected)
        with pytest.raises(UserError, match="pessimistic or confidence"):
            build_pruning_problem(saved, options)
    assert "No subtree is raised" in build_pruning_problem(saved, Options(prune="confidence"), others).notes[0]
    assert "are the training set" in build_pruning_problem(saved, Options(prune="reduced-error"), own).notes[0]
