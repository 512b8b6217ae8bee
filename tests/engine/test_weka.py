"""c4.5 gives J48's tree: the same tests, leaves, counts and training accuracy."""

from dataclasses import replace

import pytest

import dtlearn
from tests.engine import weka
from tests.engine.samples import fit_tree, make_random_dataset

EXAMPLES = [
    *("breast-cancer", "contact-lenses", "credit-g", "diabetes", "glass", "ionosphere", "iris", "iris.2D"),
    *("labor", "segment-challenge", "segment-test", "soybean", "supermarket", "unbalanced", "vote"),
    *("weather.nominal", "weather.numeric"),
]
SEEDS = range(24)
SETTINGS = {
    "-C 0.25": {},
    "-U": {"prune": "none"},
    "-S": {"raising": False},
    "-C 0.05 -M 1": {"confidence": 0.05, "min_rows": 1},
}
RUNS = [(name, flags) for name in EXAMPLES for flags in ("-C 0.25", "-U")]
RUNS += [(seed, flags) for seed in SEEDS for flags in SETTINGS]


def make_dataset(seed):
    return make_random_dataset(seed, (30, 100, 300, 600)[seed % 4], 2 + seed % 3, missing=(0, 0.05, 0.2)[seed // 8 % 3])


@pytest.fixture(scope="module")
def j48_results(tmp_path_factory):
    weka.require_weka()
    directory = tmp_path_factory.mktemp("arff")
    paths = {name: weka.EXAMPLES / f"{name}.arff" for name in EXAMPLES}
    paths |= {seed: weka.write_arff(make_dataset(seed), directory / f"{seed}.arff") for seed in SEEDS}
    return dict(zip(RUNS, weka.run_j48([(paths[name], flags) for name, flags in RUNS]), strict=True))


@pytest.mark.parametrize(("name", "flags"), RUNS)
def test_c45_equals_j48(j48_results, name, flags):
    data = make_dataset(name) if name in SEEDS else dtlearn.load(weka.EXAMPLES / f"{name}.arff")
    tree = fit_tree(replace(data, unused=frozenset()), method="c4.5", **SETTINGS[flags])
    expected, right = j48_results[name, flags]
    assert weka.list_branches(tree) == expected
    assert (tree.predict_encoded(data.encode_attributes(tree.attributes)) == data.y).sum() == right


def test_every_example_with_classes_and_no_text_is_covered(j48_results):
    others = {path.name.removesuffix(".arff") for path in weka.EXAMPLES.glob("*.arff")} - {*EXAMPLES}
    assert all(name.startswith(("Reuters", "cpu")) for name in others)
