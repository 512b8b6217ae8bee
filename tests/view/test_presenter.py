import json
from dataclasses import replace

import pytest

import dtlearn
from dtlearn.engine import training
from dtlearn.model.steps.base import DoneStep, Step
from dtlearn.view.graphics.scene import Area, Scene
from dtlearn.view.graphics.style import Style
from dtlearn.view.graphics.theme import LIGHT
from dtlearn.view.panes.step_details import draw_evidence
from dtlearn.view.presenter import STEP_PRESENTERS, describe_step, format_calculation, serialize_step
from dtlearn.view.pseudocode import get_pseudocode_index
from dtlearn.view.stages import list_stages
from dtlearn.view.view_model import StepViewModel
from tests.engine.samples import make_problem

RUNS = [
    ("watermelon", {"prune": "reduced-error"}),
    ("golf-hours", {"method": "cart", "prune": "cost-complexity", "alpha_folds": 3}),
    ("hepatitis", {"method": "c4.5", "simplify": True}),
    ("contact-lenses", {"simplify": True}),
    ("weather-numeric", {"method": "iti"}),
    ("iris", {"method": "iti", "shuffle": True}),
    ("diagonal", {"method": "msmt"}),
    ("diagonal", {"method": "oc1", "restarts": 1, "max_depth": 1}),
    ("play-tennis", {"ensemble": "bagging", "trees": 2}),
    ("contact-lenses", {"ensemble": "ecoc"}),
    ("golf-hours", {"ensemble": "bias-variance", "trees": 5, "max_depth": 2}),
]


def collect_step_classes(base=Step):
    classes = (
        {base}
        if (base in STEP_PRESENTERS or "kind" in vars(base)) and base.__module__.startswith("dtlearn.")
        else set()
    )
    return classes.union(*map(collect_step_classes, base.__subclasses__()))


def draw_details_text(problem, step):
    scene = Scene(Style(LIGHT, 14, lambda text, size, *_: 0.5 * size * len(text)), Area(0, 0, 600, 700))
    draw_evidence(scene, StepViewModel(problem, step))
    return [item.text for item in scene.items.values() if hasattr(item, "text")]


@pytest.fixture(scope="module")
def examples():
    problems = [make_problem(dtlearn.load(name), **options) for name, options in RUNS]
    return {
        type(stage): (problem, stage)
        for problem in problems
        for step in training.generate_steps(problem)
        for stage in (*list_stages(problem, step, None), step)
    }


def test_every_step_class_is_registered():
    assert set(STEP_PRESENTERS) == collect_step_classes()


@pytest.mark.parametrize("step_class", sorted(collect_step_classes(), key=lambda step_class: step_class.__name__))
def test_every_step_class_is_presented(examples, step_class):
    problem, step = examples[step_class]
    record = json.loads(json.dumps(serialize_step(problem, step)))
    assert record["kind"] == step.kind and record["text"].endswith(".") and record["working"]
    assert (get_pseudocode_index(problem, step) is None) == (step.kind in ("grown", "done"))
    assert draw_details_text(problem, step)


def test_unregistered_step_class_raises(examples):
    class UnknownStep(DoneStep):
        kind = "unknown"

    problem, step = examples[DoneStep]
    with pytest.raises(NotImplementedError, match="UnknownStep"):
        describe_step(problem, UnknownStep(step.snapshot, 0, (), step.samples))


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("compare", "In custom pruning, the "),
        ("prune", "The pruner selects the leaf, so "),
        ("keep", "The pruner selects the subtree, so "),
    ],
)
def test_unregistered_pruner_gets_neutral_presentation(kind, expected):
    problem = make_problem(dtlearn.load("watermelon"), prune="reduced-error")
    step = next(step for step in training.generate_steps(problem) if step.kind == kind)
    step = replace(step, comparison=type(step.comparison)("custom", 2.5, 7.5, ()))
    assert describe_step(problem, step).startswith(expected)
    lines = [line.text for line in format_calculation(problem, step)]
    assert lines == ["keep = 2.5", "replace = 7.5", "replace 7.5 > keep 2.5"]
    texts = draw_details_text(problem, step)
    assert {"2.5", "7.5", "replace by 1 leaf"} <= set(texts) and not any("error" in text for text in texts)
