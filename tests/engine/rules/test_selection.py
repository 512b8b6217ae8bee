"""Selecting rules by description length, against brute force over subsets and against new rows."""

import math
from itertools import combinations

import numpy as np
import pytest

import dtlearn
from dtlearn.engine.rules import selection
from dtlearn.engine.rules.bitsets import RowBitsets, unite_others
from dtlearn.model.dataset import Samples
from dtlearn.model.steps.rules import EncodeRulesStep, SelectRulesStep


def make_noisy_rows(row_count, noise, class_count, attribute_count, seed):
    """The first attribute determines the class; a proportion `noise` of the rows get another class."""
    rng = np.random.default_rng(seed)
    x = rng.random((row_count, attribute_count))
    shift = (rng.random(row_count) < noise) * rng.integers(1, class_count, row_count)
    return x, np.array(list("abcde"))[((x[:, 0] * class_count).astype(int) + shift) % class_count]


def count_total_bits(subset, covers, rule_bits, positives, weights):
    covered = set().union(*(covers[index] for index in subset))
    uncovered = set(range(len(weights))) - covered
    ways = [
        math.comb(sum(weights[row] for row in rows), sum(weights[row] for row in exceptions))
        for rows, exceptions in ((covered, covered - positives), (uncovered, uncovered & positives))
    ]
    theory_bits = sum(rule_bits[index] for index in subset) - math.log2(math.factorial(len(subset)))
    return theory_bits / 2 + math.log2(math.prod(ways))


@pytest.mark.parametrize("max_weight", [1, 3, 40])
@pytest.mark.parametrize("is_exhaustive", [True, False])
@pytest.mark.parametrize("seed", range(4))
def test_selection_matches_brute_force(seed, is_exhaustive, max_weight, monkeypatch):
    """Hill climbing guarantees only that no single addition or deletion is better."""
    monkeypatch.setattr(selection, "MAX_EXHAUSTIVE_RULES", 99 if is_exhaustive else 0)
    x, y = make_noisy_rows(70, 0.2, 2 + seed % 2, 3, seed)
    weights = np.random.default_rng(seed).integers(1, max_weight + 1, len(y)).tolist()
    data = dtlearn.Dataset.from_arrays(x, y, weights=weights)
    steps = list(dtlearn.steps(data, method="cart", simplify=True))
    positions = [position for position, step in enumerate(steps) if isinstance(step, EncodeRulesStep)]
    assert positions
    for position in positions:
        encode, select, following = steps[position : position + 3]
        rules, indices = encode.rules, encode.indices
        covers = {index: set(np.flatnonzero(rules.evaluate_rule(rules[index], data.x))) for index in indices}
        rule_bits = dict(zip(indices, encode.rule_bits, strict=True))
        arguments = covers, rule_bits, set(np.flatnonzero(data.y == encode.class_code)), weights
        if is_exhaustive:
            alternatives = [subset for size in range(len(indices) + 1) for subset in combinations(indices, size)]
        else:
            alternatives = [(), indices, select.indices, *(set(select.indices) ^ {index} for index in indices)]
        minimum = min(count_total_bits(subset, *arguments) for subset in alternatives)
        assert count_total_bits(select.indices, *arguments) == pytest.approx(minimum)
        assert select.selected.total_bits == pytest.approx(minimum)
        assert select.with_all.total_bits == pytest.approx(count_total_bits(indices, *arguments))
        assert select.with_none.total_bits == pytest.approx(count_total_bits((), *arguments))
        assert set(select.samples.rows) == set().union(*(covers[index] for index in select.indices))
        kept = {rule for rule in following.rules if rule.prediction == encode.class_code}
        assert kept == {rules[index] for index in select.indices}


@pytest.mark.parametrize(
    ("row_count", "noise", "class_count", "attribute_count"),
    [(5000, 0.15, 2, 1), (200, 0.15, 2, 3), (1000, 0.05, 2, 3), (1000, 0.3, 2, 3), (1000, 0.15, 5, 3)],
)
def test_rules_beat_the_unpruned_tree_on_noisy_data(row_count, noise, class_count, attribute_count):
    training = make_noisy_rows(row_count, noise, class_count, attribute_count, seed=0)
    x, y = make_noisy_rows(5000, noise, class_count, attribute_count, seed=99)
    rules = dtlearn.simplify(dtlearn.Dataset.from_arrays(*training), method="cart")
    assert (rules.predict(x) == y).mean() > max((rules.tree.predict(x) == y).mean() + 0.03, 0.94 - noise)
    assert len(rules) < rules.tree.n_leaves / 5


@pytest.mark.parametrize(("name", "error_count"), [("play-tennis", 0), ("xor", 0), ("contact-lenses", 1)])
def test_clean_tables_keep_their_rules(name, error_count):
    data = dtlearn.load(name)
    assert (dtlearn.simplify(data).predict_encoded(data.x) != data.y).sum() == error_count


def test_parity_keeps_rules_that_save_bits_only_together():
    x = np.array([[number >> bit & 1 for bit in range(6)] for number in range(64)] * 5)
    y = np.where(x.sum(axis=1) % 2, "odd", "even")
    steps = list(dtlearn.steps(dtlearn.Dataset.from_arrays(x, y), method="cart", simplify=True))
    assert [len(step.indices) for step in steps if isinstance(step, SelectRulesStep)] == [32, 32]
    assert steps[-1].rule_errors == 0


@pytest.mark.parametrize("row_count", [1, 63, 64, 65, 200])
@pytest.mark.parametrize("distinct_weight_count", [1, 3, 100])
def test_bitsets_match_boolean_masks(row_count, distinct_weight_count):
    rng = np.random.default_rng(0)
    weights = rng.choice(rng.random(distinct_weight_count), row_count)
    bitsets, masks = RowBitsets(Samples(np.arange(row_count), weights)), rng.random((4, row_count)) < 0.4
    assert bitsets.sum_weights(~bitsets.pack(masks)) == pytest.approx(~masks @ weights)
    expected = [np.delete(masks, index, axis=0).any(axis=0).tolist() for index in range(4)]
    assert bitsets.unpack(unite_others(bitsets.pack(masks))).tolist() == expected
