import pytest

import dtlearn
from dtlearn.engine import training
from dtlearn.teach.lessons.source_listing import load_step_listing
from dtlearn.view.stages import list_stages
from tests.engine.samples import make_problem


def get_highlighted_code(step):
    listing, indices = load_step_listing(step)
    return "\n".join(listing.lines[index] for index in indices or range(len(listing.lines)))


def test_each_id3_step_shows_the_code_that_it_runs():
    steps = training.generate_steps(make_problem(dtlearn.load("play-tennis")))
    code = {step.kind: get_highlighted_code(step) for step in steps}
    assert "stack.pop()" in code["arrive"] and "find_stop_reason(" not in code["arrive"]
    assert "find_stop_reason(" in code["check"] and code["leaf"] == code["check"]
    assert code["try"].startswith("def find_best_test(")
    assert code["candidates"].startswith("def choose_best_attribute(")
    assert "partition_samples(" in code["split"]


def test_a_leaf_after_a_search_shows_the_search():
    steps = training.generate_steps(make_problem(dtlearn.load("play-tennis"), min_score=0.9))
    [code] = [get_highlighted_code(step) for step in steps if step.kind == "leaf"]
    assert "find_split(" in code and "find_stop_reason(" not in code


@pytest.mark.parametrize(
    "options",
    [
        *({"method": method} for method in ("c4.5", "msmt", "oc1", "iti")),
        *({"prune": pruner} for pruner in ("reduced-error", "cost-complexity")),
        {"simplify": True},
        {"ensemble": "bagging", "trees": 2},
    ],
    ids=str,
)
def test_every_step_has_source_code(options):
    problem = make_problem(dtlearn.load("weather-numeric"), **options)
    steps = [stage for step in training.generate_steps(problem) for stage in (*list_stages(problem, step, None), step)]
    assert [step.kind for step in steps if not get_highlighted_code(step)] == []
