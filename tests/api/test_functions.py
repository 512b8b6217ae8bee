import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

import dtlearn


def test_fit_and_predict():
    data = dtlearn.load("iris")
    tree = dtlearn.fit(data, method="cart", max_depth=2)
    assert (tree.n_nodes, tree.n_leaves, tree.depth) == (5, 3, 2)
    assert tree.predict(data)[[0, 50, 100]].tolist() == ["setosa", "versicolor", "virginica"]
    assert tree.predict(data.x.T).tolist() == tree.predict(data).tolist()
    assert tree.predict_proba([[6, 3, 5, 1.5]])[0] == pytest.approx([0, 49 / 54, 5 / 54])
    assert str(tree).startswith("petal length ≤ 2.45: setosa (50 rows)\n")
    assert tree.rules().startswith("IF petal length ≤ 2.45 THEN species = setosa")


def test_pruning_uses_validation_set():
    data, other = (dtlearn.Dataset.from_arrays([[1], [2], [3]], list(y)) for y in ("aab", "aaa"))
    sizes = [dtlearn.fit(data, prune="reduced-error", validation=rows).n_leaves for rows in (data, other)]
    assert sizes == [2, 1]


def test_labels_keep_their_type():
    tree = dtlearn.fit(dtlearn.Dataset.from_arrays(np.array([[1.0], [2.0]]), np.array([7, 9]), "classification"))
    assert tree.predict([[0], [5]]).tolist() == [7, 9]


def test_rows_may_hold_text_missing_and_unseen_values():
    tree = dtlearn.fit(dtlearn.load("weather-numeric"))
    rows = [["sunny", 70, 90, "FALSE"], ["foggy", 70, 90, "FALSE"], [None, 70, 90, "TRUE"]]
    assert tree.predict(rows).tolist() == ["no", "yes", "no"]


def test_tree_save_load_round_trip(tmp_path):
    data = dtlearn.load("penguins", ignore="island")
    tree = dtlearn.fit(data, method="c4.5")
    tree.save(tmp_path / "tree.json")
    loaded = dtlearn.load_tree(tmp_path / "tree.json")
    assert str(loaded) == str(tree) and "island" not in str(tree)
    assert loaded.predict(data).tolist() == tree.predict(data).tolist()


def test_steps_are_lazy_and_end_with_the_fitted_tree():
    data = dtlearn.load("play-tennis")
    run = dtlearn.steps(data)
    first = next(run)
    *_, last = run
    assert (first.kind, first.path, first.tree.n_nodes) == ("arrive", (), 1)
    assert last.tree.rules() == dtlearn.fit(data).rules()


def test_tree_renders_as_image_in_notebook():
    assert "<svg" in dtlearn.fit(dtlearn.load("play-tennis"))._repr_svg_()


def test_show_launches_window(monkeypatch):
    calls = []
    monkeypatch.setitem(sys.modules, "dtlearn.gui.launch", SimpleNamespace(launch_gui=lambda *a: calls.append(a)))
    data = dtlearn.load("iris")
    dtlearn.show(data, method="cart")
    assert calls[0][0] is data and calls[0][1].method == "cart"


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda data: dtlearn.fit(data, maxdepth=2), 'Did you mean "max_depth"'),
        (lambda data: dtlearn.fit(data, target="species"), "belongs to dtlearn.load"),
        (lambda data: dtlearn.load("iris", method="cart"), "belongs to dtlearn.fit"),
        (lambda data: dtlearn.steps(data, max_depth=-1), "0 or more"),
        (lambda data: dtlearn.fit("iris"), "must be a Dataset"),
        (lambda data: dtlearn.show([[1, 2]]), "must be a Dataset"),
        (lambda data: dtlearn.load("iris", ignore=3), "must be text"),
        (lambda data: dtlearn.fit(data).predict([[1, 2]]), "needs 4 columns"),
        (lambda data: dtlearn.fit(data).predict([1, 2, 3, 4]), "table of rows and columns"),
        (lambda data: dtlearn.fit(data).predict(dtlearn.load("xor")), "no column"),
    ],
)
def test_invalid_arguments_raise_descriptive_errors(mistake, message):
    with pytest.raises(dtlearn.UserError, match=message):
        mistake(dtlearn.load("iris"))


def test_fit_imports_no_heavy_library():
    heavy = {"matplotlib", "tkinter", "sklearn", "pandas", "PIL", "tqdm"}
    code = "import sys; from dtlearn.cli.main import main; main(['fit', 'iris']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.decode("latin-1")
    assert "numpy" in loaded.split() and not heavy & {*loaded.split()}
