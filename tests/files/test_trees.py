"""Tree files, session files and settings."""

import json
import random
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

from dtlearn import Dataset, UserError, fit, load
from dtlearn.api.tree import Tree
from dtlearn.files.disk import open_atomic
from dtlearn.files.file_kinds import detect_file_kind
from dtlearn.files.serialization.sessions import Session, load_session, save_session
from dtlearn.files.serialization.trees import load_tree, save_tree
from dtlearn.files.settings import Settings
from dtlearn.model.node_array import STOP_NAMES, StopReason
from dtlearn.model.split_tests import SubsetTest
from dtlearn.model.tree_builder import TreeBuilder

SAMPLES = Path(__file__).parent / "samples"


def get_structure(tree):
    return [(depth, n.test, n.stop, n.statistics.tolist()) for n, depth in tree.root.iterate_preorder()]


def save_and_load(tree, tmp_path):
    save_tree(tree, tmp_path / "tree.json")
    return load_tree(tmp_path / "tree.json")


@pytest.mark.parametrize("seed", range(24))
def test_tree_save_load_round_trip(seed, tmp_path):
    chance = np.random.default_rng(seed)
    X = np.array([chance.normal(size=40), chance.choice([*"abcé"], 40), chance.integers(0, 4, 40)], object).T
    X[chance.random(X.shape) < 0.1] = None
    y = chance.normal(size=40) if seed % 4 == 0 else chance.integers(0, 3, 40)
    data = Dataset.from_arrays(X, y, weights=chance.random(40) * 3)
    tree = fit(data, method="cart" if seed % 2 == 0 else ["id3", "c4.5"][seed % 4 == 1])
    opened = save_and_load(tree, tmp_path)
    assert (opened.attributes, opened.target, get_structure(opened)) == (
        tree.attributes,
        tree.target,
        get_structure(tree),
    )
    assert (opened.predict_values(data.x) == tree.predict_values(data.x)).all()
    assert str(Tree.from_model(opened)) == str(tree)


def test_deep_tree_round_trip(tmp_path):
    tree = fit(Dataset.from_arrays(np.arange(1200.0)[:, None], np.arange(1200) % 2), method="cart")
    assert save_and_load(tree, tmp_path).depth == 1199


def test_manual_pruning_is_preserved_on_save(tmp_path):
    builder = TreeBuilder(fit(load("play-tennis")))
    builder.make_leaf(1, StopReason.BY_HAND)
    opened = save_and_load(builder.take_snapshot()(), tmp_path)
    assert (len(opened.nodes), opened.at((0,)).stop) == (6, StopReason.BY_HAND)


def test_the_samples_of_version_1_still_open():
    tree = Tree.from_model(load_tree(SAMPLES / "tree-1.json"))
    rows = [["sunny", 70, "red"], ["sunny", 90, "red"], ["rainy", 0, "blue"], ["rainy", 0, "green"]]
    assert tree.predict(rows).tolist() == ["yes", "no", "no", "yes"]
    session = load_session(SAMPLES / "session-1.json")
    assert (session.data.y.tolist(), session.overrides[()].threshold, session.step) == ([0, 1], 1.5, 3)


def test_sample_of_version_3_keeps_its_unit():
    tree = Tree.from_model(load_tree(SAMPLES / "tree-3.json"))
    assert tree.predict([["65K"], ["130000"]]).tolist() == ["no", "yes"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 99', "newer dtlearn"),
        ("dtlearn-tree", "other", "not a saved tree"),
        ("77.5", '"high"', r"nodes\[1\].test.threshold"),
        ("[1, 2]", "[0, 2]", "children of node 0"),
        ('"attribute": "humidity"', '"attribute": "damp"', '"damp"'),
        ("]\n}", "", "damaged"),
    ],
)
def test_invalid_or_newer_tree_file_raises_user_error(old, new, message, write_file):
    with pytest.raises(UserError, match=message):
        load_tree(write_file((SAMPLES / "tree-1.json").read_text().replace(old, new)))


@pytest.mark.parametrize("name", ["tree-1.json", "tree-3.json", "session-1.json"])
def test_fuzzed_file_loads_or_raises_user_error(name, write_file):
    chance = random.Random(name)
    for _ in range(400):
        document = part = json.loads((SAMPLES / name).read_text())
        while True:
            key = chance.choice(list(part) if isinstance(part, dict) else range(len(part)))
            if not (isinstance(part[key], dict | list) and part[key] and chance.random() < 0.8):
                break
            part = part[key]
        part[key] = chance.choice([None, -1, 0, 7, 0.5, 10**30, "", "date", "nominal", "humidity", [], {}, [0, 0]])
        path = write_file(json.dumps(document))
        with suppress(UserError):
            if name.startswith("tree"):
                tree = Tree.from_model(load_tree(path))
                assert str(tree) and np.isfinite(tree.predict_values(np.full((len(tree.attributes), 1), np.nan))).all()
            else:
                data = load_session(path).data
                assert all(c.attribute.format_value(cell) is not None for c in data.columns for cell in c.encoded)


def test_session_round_trip(tmp_path, decode_columns):
    data, path = load("watermelon"), tmp_path / "class.json"
    overrides = {(): SubsetTest(1, data.attributes[1], (0, 2), (1,)), (1,): None}
    options = {"method": "cart", "max_depth": None, "prefer": ("navel",)}
    save_session(Session(data, options, overrides, ((0, 1),), 7, fit(data)), path)
    opened = load_session(path)
    assert (opened.options, opened.overrides, opened.pruned, opened.step) == (
        options,
        overrides,
        ((0, 1),),
        7,
    )
    assert (decode_columns(opened.data), opened.data.unused, opened.data.row_names) == (
        decode_columns(data),
        data.unused,
        "id",
    )
    assert (opened.data.validation == data.validation).all()
    assert get_structure(opened.tree) == get_structure(fit(data))


def test_file_kind_is_detected_from_content(write_file):
    paths = [SAMPLES / "tree-1.json", SAMPLES / "session-1.json", write_file("{a},b\n1,2\n", "x.json"), "iris"]
    assert [detect_file_kind(path) for path in paths] == ["tree", "session", "data", "data"]


def test_failed_write_keeps_original_and_removes_temporary_file(write_file, tmp_path):
    path = write_file("old")
    with pytest.raises(UserError, match="No space"), open_atomic(path) as file:
        file.write(b"new")
        raise OSError(28, "No space left on device")
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def test_settings_store_recent_files_and_tolerate_corruption(write_file):
    settings = Settings(write_file("{broken", "settings.json"))
    one, two, removed = (write_file("", name) for name in "abc")
    for path in (one, two, removed, one):
        settings.add_recent_file(path)
    removed.unlink()
    settings.set("theme", "dark")
    assert Settings(settings.path).get_recent_files() == [str(one), str(two)]
    assert (settings.get("theme", "light"), settings.get("theme", 3)) == ("dark", 3)


def test_every_stop_reason_has_a_distinct_stored_name():
    assert len({STOP_NAMES[reason] for reason in StopReason}) == len(StopReason)
