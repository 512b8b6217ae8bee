import numpy as np
import pytest

import dtlearn
from dtlearn.engine import training
from dtlearn.model.steps.base import DoneStep
from dtlearn.model.steps.pruning import CompareCostsStep, PruningDoneStep
from dtlearn.view.presenter import describe_step, format_calculation, format_displayed_calculation, serialize_step
from dtlearn.view.pruning.summary import compute_scores
from dtlearn.view.stages import GrownTreeStage, list_stages
from tests.engine.samples import make_problem, make_random_dataset

ZHOU_OPTIONS = {"prefer": "navel", "keep_ties": True}


def generate_screens(problem):
    previous = None
    for step in training.generate_steps(problem):
        yield from (*list_stages(problem, step, previous), step)
        previous = step


@pytest.mark.parametrize(("options", "leaf_count"), [({"prune": "reduced-error"}, 7), ({"pre_prune": True}, 3)])
def test_watermelon_result_matches_zhou(options, leaf_count):
    problem = make_problem(dtlearn.load("watermelon"), **options, **ZHOU_OPTIONS)
    *_, last = training.generate_steps(problem)
    record = serialize_step(problem, last)
    assert (record["kind"], record["leaves_before"], record["leaves_after"]) == ("done", 11, leaf_count)
    assert record["text"].endswith("Its validation accuracy rises from 42.9% to 71.4%.")


def test_quinlan_example_reveals_bound_in_stages():
    problem = make_problem(dtlearn.load("education-spending"), prune="confidence", bound="quinlan")
    *_, grown, observed, bound, compare, _, last = generate_screens(problem)
    assert isinstance(grown, GrownTreeStage) and grown.tree.n_leaves == 3
    assert "makes 0 errors; a leaf, 1." in describe_step(problem, observed)
    assert describe_step(problem, bound).endswith("U = 0.157.")
    assert type(compare) is CompareCostsStep
    assert all(len(format_displayed_calculation(problem, step)) <= 3 for step in (observed, bound, compare))
    assert compute_scores(problem, last)[0].values == pytest.approx([1 - 3.273 / 16, 1 - 2.507 / 16], abs=1e-4)
    assert "There is no validation or test set" in describe_step(problem, last)


@pytest.mark.parametrize("class_count", [0, 3])
@pytest.mark.parametrize("prune", ["reduced-error", "pessimistic", "confidence", "cost-complexity"])
@pytest.mark.parametrize("test_share", [None, 0.3])
def test_scores_match_predictions_of_both_trees(class_count, prune, test_share):
    options = {"prune": prune, "alpha_folds": 3} | ({"test_share": test_share} if test_share else {})
    problem = make_problem(make_random_dataset(3, 60, class_count, missing=0.1), **options)
    screens = list(generate_screens(problem))
    assert all(describe_step(problem, screen) and format_calculation(problem, screen) for screen in screens)
    (grown,), last = [screen for screen in screens if isinstance(screen, GrownTreeStage)], screens[-1]
    assert isinstance(last, PruningDoneStep)
    assert grown.tree.n_leaves == last.grown_tree.n_leaves == training.build_tree(problem).n_leaves
    if test_share:
        x, y = problem.data.x[:, problem.test_samples.rows], problem.data.y[problem.test_samples.rows]
        residuals = [tree.predict_encoded(x) - y for tree in (grown.tree, last.tree)]
        expected = [np.mean(r == 0) if class_count else np.sqrt(np.mean(r**2)) for r in residuals]
        assert compute_scores(problem, last)[0].values == pytest.approx(expected)


def test_run_without_pruning_has_no_stages():
    problem = make_problem(dtlearn.load("play-tennis"))
    screens = list(generate_screens(problem))
    assert len(screens) == len(list(training.generate_steps(problem))) and type(screens[-1]) is DoneStep
