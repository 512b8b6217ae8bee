"""User overrides in the engine and in sessions, proposed tests, and practice mode."""

from dataclasses import replace
from math import log, log2, log10

import pytest

import dtlearn
from dtlearn.engine.config.options import Options
from dtlearn.engine.registry import PRUNERS
from dtlearn.model.split_tests import SubsetTest
from dtlearn.model.steps.growing import CheckStoppingStep, SelectSplitStep, SplitNodeStep
from dtlearn.model.steps.pruning import CompareCostsStep, KeepSubtreeStep, PruneSubtreeStep, RaiseSubtreeStep
from dtlearn.teach.classroom import add_pruning_override, add_test_override
from dtlearn.teach.practice import grade_answer
from dtlearn.teach.run_config import RunConfig
from dtlearn.teach.session import compute_final_tree, load_run_config, save_run_config
from dtlearn.teach.timeline import Timeline, locate_last
from dtlearn.view.presenter import describe_step
from dtlearn.view.quiz.candidate_tests import cycle_subset_test, propose_initial_test
from dtlearn.view.quiz.view_models import make_quiz_view_model
from dtlearn.view.selection import CandidateSelection
from dtlearn.view.text.tree_text import format_tree
from dtlearn.view.view_model import StepViewModel


def run_timeline(run_config):
    timeline = Timeline(run_config)
    timeline.advance_to(locate_last)
    return timeline


def make_run_config(name, **options):
    return RunConfig(dtlearn.load(name), Options(**options))


def find_first_step(timeline, kind):
    return next(step for step in timeline.steps if isinstance(step, kind))


def make_quiz(name="play-tennis", column=None, **options):
    timeline = run_timeline(make_run_config(name, **options))
    selection = None if column is None else CandidateSelection(column)
    return make_quiz_view_model(
        StepViewModel(timeline.problem, find_first_step(timeline, CheckStoppingStep), selection)
    )


@pytest.mark.parametrize("options", [*({"prune": name} for name in PRUNERS if name != "none"), {"pre_prune": True}])
def test_any_pruning_decision_can_be_overridden(options):
    run_config = make_run_config("contact-lenses", **options)
    steps = run_timeline(run_config).steps
    indices = [index for index, step in enumerate(steps) if isinstance(step, CompareCostsStep)]
    assert indices
    for index in indices:
        pruned = isinstance(steps[index + 1], PruneSubtreeStep)
        timeline = run_timeline(add_pruning_override(run_config, steps[index], not pruned))
        outcome = timeline.steps[index + 1]
        assert (
            isinstance(outcome, KeepSubtreeStep if pruned else PruneSubtreeStep) and outcome.path == steps[index].path
        )
        assert outcome.tree.at(outcome.path).is_leaf != pruned
        assert describe_step(timeline.problem, outcome).startswith("You keep" if pruned else "You prune")
        agreed = run_timeline(add_pruning_override(run_config, steps[index], pruned))
        assert format_tree(agreed.steps[-1].tree) == format_tree(steps[-1].tree)


def test_a_kept_subtree_counts_in_its_parents_cost():
    run_config = make_run_config("watermelon", prune="reduced-error")
    before = run_timeline(run_config)
    step = find_first_step(before, CompareCostsStep)
    assert (step.keep, step.replace) == (2, 1)
    costs = [
        [one.keep for one in timeline.steps if isinstance(one, CompareCostsStep)][-1]
        for timeline in (before, run_timeline(add_pruning_override(run_config, step, prunes=False)))
    ]
    assert costs[1] == costs[0] + 1


def test_keep_override_prevents_subtree_raising():
    run_config = make_run_config("hepatitis", method="c4.5")
    steps = run_timeline(run_config).steps
    index = next(index for index, step in enumerate(steps) if isinstance(step, RaiseSubtreeStep))
    assert isinstance(
        run_timeline(add_pruning_override(run_config, steps[index - 1], False)).steps[index], KeepSubtreeStep
    )


def test_session_preserves_every_override_kind(tmp_path):
    run_config = make_run_config("play-tennis", prune="pessimistic")
    run_config = add_test_override(run_config, (), SubsetTest(0, run_config.data.attributes[0], (0, 2), (1,)))
    run_config = add_test_override(run_config, (0, 1), None)
    step = find_first_step(run_timeline(run_config), CompareCostsStep)
    run_config = add_pruning_override(run_config, step, step.keep < step.replace)
    save_run_config(replace(run_config, cuts=(*run_config.cuts, (1, 1))), 3, tmp_path / "class.json")
    repeated, _ = load_run_config(tmp_path / "class.json", Options())
    assert (repeated.overrides, repeated.cuts) == (run_config.overrides, (*run_config.cuts, (1, 1)))
    assert format_tree(compute_final_tree(Timeline(repeated))) == format_tree(run_timeline(run_config).steps[-1].tree)


def test_new_test_clears_only_descendant_overrides():
    run_config = replace(make_run_config("play-tennis"), overrides={(0,): None, (2,): None, (2, 1): None}, cuts=((),))
    changed = add_test_override(run_config, (2,), None)
    assert set(changed.overrides) == {(0,), (2,)} and changed.cuts == ()


def test_proposed_best_test_has_same_score():
    run_config = make_run_config("iris", method="c4.5")
    best_candidate = find_first_step(run_timeline(run_config), SelectSplitStep).contest.best_candidate
    assert find_first_step(
        run_timeline(add_test_override(run_config, (), best_candidate.test)), SplitNodeStep
    ).chosen.score == pytest.approx(best_candidate.score)


@pytest.mark.parametrize(("method", "partition_count"), [("id3", 8), ("cart", 7)])
def test_every_subset_is_reached(method, partition_count):
    problem = make_run_config("restaurant", method=method).build_problem()
    column = [attribute.name for attribute in problem.data.attributes].index("Type")
    tests = [propose_initial_test(problem, problem.training_samples, column)]
    for _ in range(partition_count):
        tests.append(cycle_subset_test(problem, problem.training_samples, tests[-1], 1))
    assert len(set(tests)) == partition_count and tests[-1] == tests[0]
    assert cycle_subset_test(problem, problem.training_samples, tests[3], -1) == tests[2]


def entropy(*counts, logarithm=log2):
    return -sum(n / sum(counts) * logarithm(n / sum(counts)) for n in counts)


NODE, BRANCH = entropy(9, 5), entropy(2, 3)
GAIN = NODE - 10 / 14 * BRANCH


@pytest.mark.parametrize(
    ("column", "options", "answer", "words"),
    [
        (None, {}, NODE, "Correct"),
        (None, {}, "0,94", "Correct"),
        (None, {}, "0.9", "Close"),
        (None, {}, entropy(9, 5, logarithm=log), "natural logarithms"),
        (None, {}, entropy(9, 5, logarithm=log10), "base 10"),
        (None, {}, -NODE, "never negative"),
        (None, {}, "nan", "Type a number"),
        (None, {}, "1/0", "Type a number"),
        (None, {"measure": "gini"}, "90/196", "Correct"),
        (None, {"measure": "gini"}, "106/196", "Subtract it from 1"),
        (0, {}, "0.246", "Correct"),
        (0, {}, "0.25", "Correct"),
        (0, {}, "0.26", "not correct"),
        (0, {}, GAIN * log(2), "natural logarithms"),
        (0, {}, NODE - GAIN, "the weighted entropy"),
        (0, {}, NODE - 2 * BRANCH / 3, "the same weight"),
        (0, {}, NODE - 2 * BRANCH, "unweighted"),
        (0, {"measure": "gain-ratio"}, GAIN, "Divide it by the split information"),
        (0, {"measure": "gain-ratio"}, GAIN / entropy(5, 4, 5), "Correct"),
    ],
)
def test_common_calculation_errors_are_diagnosed(column, options, answer, words):
    marking = grade_answer(make_quiz(column=column, **options), answer if isinstance(answer, str) else f"{answer:.3f}")
    assert words in marking.feedback and marking.is_correct == (words == "Correct")


def test_uniform_distribution_and_sample_variance_answers_are_diagnosed():
    assert "proportion of the rows" in grade_answer(make_quiz("restaurant"), "0.5").feedback
    hours = make_quiz("golf-hours")
    assert grade_answer(hours, f"{hours.data.y.var():.2f}").is_correct
    assert "n − 1" in grade_answer(hours, f"{hours.data.y.var(ddof=1):.2f}").feedback
