"""Oblique trees are preserved in descriptions, saved files and exported code."""

import itertools
import json
from pathlib import Path

import numpy as np
import pytest

import dtlearn
from dtlearn.cli.main import main
from dtlearn.engine import training
from dtlearn.engine.config.options import Options
from dtlearn.engine.problem_setup import build_problem
from dtlearn.export.figures.diagram import format_tree_dot, format_tree_forest
from dtlearn.export.rules.formats import FORMATS, export_rules
from dtlearn.model.errors import UserError
from dtlearn.model.split_tests import HyperplaneTest
from dtlearn.model.steps.base import DoneStep
from dtlearn.model.steps.pruning import PruningStep
from dtlearn.view.presenter import describe_step, format_calculation
from dtlearn.view.pseudocode import build_pseudocode, get_pseudocode_index
from tests.export.rules.test_code import assert_code_matches_tree
from tests.export.samples import (
    compile_latex,
    decode_predictions,
    decode_rows,
    make_query_cells,
    make_random_dataset,
    run_dot,
    run_python,
)

SAMPLE = Path(__file__).parents[1] / "files" / "samples" / "tree-2.json"


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("method", ["msmt", "oc1"])
def test_code_and_files_agree_with_the_tree(method, seed, tmp_path):
    data = make_random_dataset(seed, regression=method == "oc1" and seed % 4 == 3)
    tree = dtlearn.fit(data, method=method, restarts=1)
    x = np.hstack([data.x, make_query_cells(tree, data, seed)])
    assert_code_matches_tree(tree, x, by_class=seed % 4 == 1)
    tree.save(tmp_path / "tree.json")
    opened = dtlearn.load_tree(tmp_path / "tree.json")
    assert str(opened) == str(tree) and (opened.predict_values(x) == tree.predict_values(x)).all()


def test_exported_code_matches_tree_for_points_on_hyperplane():
    tree = dtlearn.fit(dtlearn.load("diagonal"), method="oc1")
    (first, second), theta = tree.root.test.attribute.terms, tree.root.test.threshold
    along = np.arange(200) / 200
    x = np.array([along, ((theta - first.weight * along) / second.weight).round(9)])
    assert len(set(tree.predict_encoded(x))) == 2  # rounding alone decides
    assert_code_matches_tree(tree, x)


def test_simplified_rules_keep_their_planes():
    data = dtlearn.load("penguins")
    rules = dtlearn.simplify(data, method="msmt")
    predicted = run_python(export_rules(rules, "python"), decode_rows(data.attributes, data.x))
    assert (
        predicted
        == decode_predictions(rules.tree, rules.predict_encoded(data.x))
        == decode_predictions(rules.tree, data.y)
    )


def test_the_sample_of_version_2_opens(tmp_path):
    tree = dtlearn.load_tree(SAMPLE)
    rows = [[77, "sunny"], [78, "rainy"], [90, "overcast"], [None, "sunny"], [90, None], [70, "foggy"]]
    assert tree.predict(rows).tolist() == ["yes", "no", "yes", "no", "no", "yes"]
    assert str(tree).splitlines()[:2] == [
        "[1] no 3, yes 4; plane 0.1·humidity − 2·[outlook = overcast] = 7.75",
        "│  [2] w·x ≤ 7.75: no 0, yes 4; leaf yes",
    ]
    tree.save(tmp_path / "again.json")
    assert json.loads((tmp_path / "again.json").read_text()) == json.loads(SAMPLE.read_text()) | {"options": {}}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"missing":85.0', '"missing":"high"'),
        ('"value":"overcast",', ""),
        ('"value":"overcast"', '"value":"foggy"'),
        ('"attribute":"humidity"', '"attribute":"heat"'),
        ('"weight":0.1', '"weight":0'),
        ('"spread":9.5', '"spread":0'),
    ],
)
def test_invalid_saved_hyperplane_is_rejected(old, new, tmp_path):
    (tmp_path / "tree.json").write_text(SAMPLE.read_text().replace(old, new))
    with pytest.raises(UserError, match="damaged"):
        dtlearn.load_tree(tmp_path / "tree.json")


def test_every_format_has_the_plane(tmp_path):
    tree = dtlearn.load_tree(SAMPLE)
    for text in [*(export_rules(tree, name) for name in FORMATS), run_dot(format_tree_dot(tree), "svg")]:
        assert all(part in text for part in ("0.1", "humidity", "overcast", "7.75"))
    [[condition]] = json.loads(export_rules(tree, "json"))["rules"][0]["if"]
    assert condition["terms"][1] == {
        "attribute": "outlook",
        "weight": -2,
        "missing": "sunny",
        "value": "overcast",
    }
    assert "no: 3, yes: 4" in compile_latex(format_tree_forest(tree), tmp_path)


@pytest.mark.parametrize("method", ["msmt", "oc1"])
@pytest.mark.parametrize("name", ["play-tennis", "xor", "moons", "iris", "hepatitis"])
def test_every_step_has_description_and_pseudocode_line(name, method):
    problem = build_problem(dtlearn.load(name), Options(method=method, prune="mdl", restarts=2))
    for step in itertools.islice(training.generate_steps(problem), 200):
        text = describe_step(problem, step)
        assert isinstance(step, PruningStep) or (len(text) <= 135 and text.endswith(".")), text
        assert [line.role for line in format_calculation(problem, step)].count("result") == 1
        assert isinstance(step, DoneStep) or build_pseudocode(problem)[get_pseudocode_index(problem, step)]
        if step.kind == "compare" and isinstance(step.tree.at(step.path).test, HyperplaneTest):
            assert "the plane " in text


def test_cli_supports_oblique_trees(capsys):
    def output(command):
        assert main(command.split()) == 0
        return capsys.readouterr().out

    assert "mean planes  1\n" in output("evaluate diagonal --method msmt")
    plane = json.loads(output("fit diagonal --method oc1 --json"))["plane"]
    data = dtlearn.load("diagonal")
    sums = sum(term["weight"] * data.get_column(term["attribute"]).encoded for term in plane["terms"])
    assert ((sums > plane["threshold"]) == (data.y == data.target.codes["above"])).all()
    run = [json.loads(line) for line in output("steps diagonal --method msmt --json").splitlines()]
    assert [step["kind"] for step in run[:5]] == ["arrive", "check", "sets", "program", "split"]
    assert run[3]["optimum"] == 0
