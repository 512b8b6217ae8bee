"""Trees are invariant to stepping, row order, weights versus repeated rows, scale and offset."""

from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dtlearn.engine import training
from dtlearn.engine.measures import MEASURES
from dtlearn.engine.registry import METHODS, PRUNERS
from dtlearn.model.steps.base import DoneStep
from dtlearn.model.steps.pruning import PruneSubtreeStep, PruningStep, RaiseSubtreeStep
from tests.engine.samples import (
    assert_same_tree,
    collect_steps,
    fit_tree,
    make_problem,
    make_random_dataset,
    replace_cells,
    select_rows,
)

GROWTH_OPTIONS = [
    *({"method": method, "prune": "none"} for method in METHODS),
    *({"measure": name} for name in MEASURES),
    {"nominal_test": "one-value", "min_rows": 3},
    {"method": "c4.5", "nominal_test": "subsets"},
    {"method": "cart", "balance": True, "significance": 0.2},
    {"method": "cart", "measure": "variance", "purity": 0.4},
    {"method": "c4.5", "measure": "sd"},
    {"method": "hunt", "move_on": True},
    {"method": "c4.5", "prune": "none", "known_share": False, "min_score": 0.05},
]
PRUNING_OPTIONS = [
    *({"prune": name, "alpha_folds": 3} for name in list(PRUNERS)[1:]),
    *({"prune": name, "measure": "variance", "alpha_folds": 3} for name in list(PRUNERS)[1:5]),
    {"method": "c4.5"},
    {"method": "cart", "bound": "exact"},
    {"method": "cart", "alpha": 0.01, "alpha_cost": "error", "max_height": 4},
    {"method": "cart", "prune": "reduced-error", "prune_significance": 0.2},
    {"pre_prune": True},
    {"method": "cart", "pre_prune": True, "prune": "reduced-error", "measure": "sd", "keep_ties": True},
    {"test_share": 0.3, "noise": 0.2, "prune": "pessimistic"},
]
parametrize_all_options = pytest.mark.parametrize("options", GROWTH_OPTIONS + PRUNING_OPTIONS, ids=str)


def make_dataset(options, seed, **table):
    is_regression = options.get("measure") in ("variance", "sd")
    return make_random_dataset(seed, class_count=0 if is_regression else 2 + seed % 2, **table)


@parametrize_all_options
@settings(max_examples=6, derandomize=True, deadline=None, database=None)
@given(
    seed=st.integers(0, 1000),
    row_count=st.sampled_from([50, 12, 30]),
    missing=st.sampled_from([0, 0.15, 0.6]),
    weighted=st.booleans(),
)
def test_stepping_equals_fit(options, seed, row_count, missing, weighted):
    data = make_dataset(options, seed, missing=missing, weighted=weighted, row_count=row_count)
    last = collect_steps(data, **options)[-1]
    assert isinstance(last, DoneStep)
    assert_same_tree(last.tree, fit_tree(data, **options))


@parametrize_all_options
def test_tree_is_invariant_to_row_order(options):
    for seed, missing in product(range(2), (0, 0.15)):
        data = make_dataset(options, seed, missing=missing)
        shuffled = select_rows(data, np.random.default_rng(seed).permutation(len(data)))
        assert_same_tree(fit_tree(data, **options), fit_tree(shuffled, **options))


def uses_row_sampling(options):
    """Random sampling keeps a weighted row intact, but may separate its repeated copies."""
    return options.get("prune") in ("reduced-error", "cost-complexity") or {"pre_prune", "noise"} & {*options}


@pytest.mark.parametrize("options", [o for o in GROWTH_OPTIONS + PRUNING_OPTIONS if not uses_row_sampling(o)], ids=str)
def test_a_weight_equals_repeated_rows(options):
    for seed, missing in product(range(2), (0, 0.15)):
        data = make_dataset(options, seed, missing=missing, weighted=True, row_count=(20, 60)[seed])
        copies = np.arange(len(data)).repeat(data.weights.astype(int))
        assert_same_tree(
            fit_tree(data, **options), fit_tree(select_rows(data, copies, np.ones(len(copies))), **options)
        )


@parametrize_all_options
@pytest.mark.parametrize(("scale", "offset"), [(1e-3 * 2**-20, 0), (1e12, 0), (1.8, 1e6)])
def test_tree_is_invariant_to_scale_and_offset(options, scale, offset):
    if options.get("method") == "c4.5" and scale < 1:
        scale = 1 / 16  # below that, values fall within 1e-5 of each other: the stated exception
    data = changed = make_dataset(options, 3, missing=0.1)
    for column in data.columns:
        if column.attribute.is_numeric:
            changed = replace_cells(changed, column.name, column.encoded * scale + offset)
    one, other = fit_tree(data, **options), fit_tree(changed, **options)
    for field in ("column", "n_children"):
        assert one.nodes[field][one.internal_nodes].tolist() == other.nodes[field][other.internal_nodes].tolist()
    assert one.weights[one.reachable_nodes] == pytest.approx(other.weights[other.reachable_nodes])


@pytest.mark.parametrize("options", PRUNING_OPTIONS, ids=str)
def test_pruning_steps_are_consistent_with_their_trees(options):
    problem = make_problem(make_dataset(options, 5, missing=0.1, row_count=80), **options)
    steps = list(training.generate_steps(problem))
    for before, step in pairwise(steps):
        if not isinstance(step, PruningStep):
            continue
        node = step.tree.at(step.path)
        assert node.index == step.node and node.path == step.path
        assert {*step.tree.reachable_nodes} <= {*before.tree.reachable_nodes}
        assert (step.tree.n_nodes < before.tree.n_nodes) == isinstance(step, PruneSubtreeStep | RaiseSubtreeStep)
        if hasattr(step, "comparison") and step.comparison.cost_terms:
            assert sum(cost for _, cost in step.comparison.cost_terms) == pytest.approx(step.comparison.subtree_cost)
        if {*step.samples.rows} <= {*problem.training_samples.rows} and len(step.samples):
            assert problem.compute_statistics(step.samples) == pytest.approx(node.statistics)
        else:
            assert {*step.samples.rows} <= {*problem.validation_samples.rows} or node.weight == 0
