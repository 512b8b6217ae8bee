import math

import pytest

import dtlearn
from dtlearn.cli.main import main
from dtlearn.engine.config.custom_measures import BUILT_IN_MEASURES
from dtlearn.engine.measures import MEASURES
from dtlearn.files.lesson_progress import list_builtin_lessons


@pytest.fixture(autouse=True)
def reset_custom_measures():
    yield
    for name in MEASURES.keys() - BUILT_IN_MEASURES:
        del MEASURES[name]


@pytest.mark.parametrize("table", ["iris", "contact-lenses", "hepatitis"])
def test_custom_gini_matches_builtin_gini(table):
    dtlearn.add_measure("mine", lambda proportions: 1 - sum(p * p for p in proportions))
    data = dtlearn.load(table)

    def compute_scores(measure):
        steps = dtlearn.steps(data, measure=measure, max_depth=2)
        return [c.score for step in steps if step.kind == "candidates" for c in step.contest.candidates]

    assert compute_scores("mine") == pytest.approx(compute_scores("gini"))
    custom, reference = (dtlearn.fit(data, measure=name, max_depth=3, alpha=0.01) for name in ("mine", "gini"))
    assert str(custom) == str(reference)


def test_last_lesson_script_runs_and_steps_show_its_calculation(monkeypatch, capsys):
    script = (
        list_builtin_lessons()["inside-the-engine"].read_text(encoding="utf-8").split("```python")[1].split("```")[0]
    )
    monkeypatch.setattr(dtlearn, "show", lambda measure: main(["steps", "play-tennis", "--measure", measure]))
    exec(script, {})
    node, sunny = 2 * math.sqrt(45) / 14, 2 * math.sqrt(6) / 5
    out = capsys.readouterr().out
    assert f"sqrt(node) = sqrt(5/14, 9/14) = {node:.3f}" in out
    assert f"reduces sqrt by {node - 10 / 14 * sunny:.3f}" in out


@pytest.mark.parametrize(
    ("name", "impurity", "message"),
    [
        ("gini", min, "built in"),
        ("My Measure", min, "small letters"),
        ("log", lambda proportions: -sum(p * math.log2(p) for p in proportions), "A proportion can be 0"),
        ("upside-down", max, "0 for a pure node"),
        ("negative", lambda proportions: -min(proportions), "0 or more"),
        ("sagging", lambda proportions: (1 - sum(p * p for p in proportions)) ** 2, "concave"),
        ("silent", lambda proportions: None, "fails on the proportions"),
    ],
)
def test_invalid_impurity_function_is_rejected_with_reason(name, impurity, message):
    with pytest.raises(dtlearn.UserError, match=message):
        dtlearn.add_measure(name, impurity)
    assert MEASURES.keys() == BUILT_IN_MEASURES
