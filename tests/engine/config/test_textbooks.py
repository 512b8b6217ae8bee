"""Each --book preset reproduces its textbook's worked example, in that book's notation."""

import re
from dataclasses import replace

import pytest

import dtlearn
from dtlearn.engine import training
from dtlearn.engine.config.options import Options
from dtlearn.engine.config.textbooks import BOOKS, add_preset_method
from dtlearn.engine.problem_setup import build_problem
from dtlearn.files.builtin import load_catalogue
from dtlearn.model.steps.pruning import CompareCostsStep, PruneSubtreeStep, RouteValidationStep
from dtlearn.view.presenter import describe_step, format_calculation
from dtlearn.view.text.notation import NOTATIONS
from tests.engine.samples import format_compact_tree
from tests.engine.test_worked_examples import BOOKS as VALUES
from tests.engine.test_worked_examples import get_expected_values


def run_preset(book, table=None, **options):
    data = dtlearn.load(table or BOOKS[book].example)
    problem = build_problem(data, Options(**add_preset_method({"book": book, **options})))
    return problem, list(training.generate_steps(problem))


def get_printed_results(book, table=None, **options):
    """Return the first printed result for each name in the calculations."""
    problem, steps = run_preset(book, table, **options)
    lines = [line.text for step in steps for line in format_calculation(problem, step)]
    return {line.split(" = ")[0]: line.split()[-1] for line in reversed(lines)}


@pytest.mark.parametrize(
    ("book", "options", "source", "names"),
    [
        ("mitchell", {}, "mitchell", {"Entropy(S)": "entropy", "Gain(S, Wind)": "gain Wind"}),
        ("mitchell", {"measure": "gain-ratio"}, "mitchell", {"GainRatio(S, Wind)": "gain ratio Wind"}),
        ("russell-norvig", {}, "aima", {"Gain(Pat)": "gain Pat", "Gain(Type)": "gain Type"}),
        ("han", {}, "han", {"Info_age(D)": "Info_age", "Gain(student)": "gain student"}),
        ("han", {"measure": "gain-ratio"}, "han", {"SplitInfo_income(D)": "SplitInfo income"}),
        ("han", {"method": "cart"}, "han", {"Gini_income(D)": "Gini income ['low', 'medium']"}),
        ("han", {"method": "cart"}, "han", {"Gini(D)": "Gini", "ΔGini(age)": "Gini reduction age"}),
        ("tan", {}, "tan", {"Gini(parent)": "Gini root", "weighted Gini": "Gini HomeOwner"}),
        ("witten", {}, "witten_weather", {"gain(humidity)": "best gain humidity<=82.5"}),
        ("witten", {}, "mitchell", {"info([9, 5])": "entropy"}),
        ("witten", {}, "han", {"info([2, 3], [4, 0], [3, 2])": "Info_age"}),
        ("zhou", {}, "zhou", {"Gain(D, texture)": "gain texture", "Gain(D, navel)": "gain navel"}),
    ],
)
def test_calculations_match_textbook_values_and_notation(book, options, source, names):
    found, exact = get_printed_results(book, **options), get_expected_values(source)
    for name, figure in names.items():
        assert float(found[name]) == pytest.approx(exact[figure], abs=5e-4)


def test_russell_and_norvig_tree_and_tie_breaks():
    problem, steps = run_preset("russell-norvig")
    textbook_values = re.sub(r" \[.*\]| ", "", get_expected_values("aima")["book tree"])
    assert format_compact_tree(steps[-1].tree.root).replace(" ", "") == textbook_values
    assert any("the preferred one, Hun" in describe_step(problem, step) for step in steps)


def test_tans_tree_tests_each_attribute_once():
    problem, steps = run_preset("tan")
    for tree in (steps[-1].tree, training.fit_model(problem)):
        tests = [node.test.question for node, _ in tree.root.iterate_preorder() if node.test]
        assert tests == ["HomeOwner = Yes", "MaritalStatus in {Single, Divorced}", "AnnualIncome ≤ 77.5"]
    assert any("so we choose AnnualIncome" in describe_step(problem, step) for step in steps)


@pytest.mark.parametrize("method", ["id3", "c4.5"])
def test_witten_and_frank_preset_evaluates_subtree_that_j48_collapses(method):
    _, steps = run_preset("witten", "health-plan", method=method)
    (compared,) = [step for step in steps if isinstance(step, CompareCostsStep)]
    exact = get_expected_values("witten_labor_pruning")
    assert [compared.keep / 14, compared.replace / 14] == pytest.approx(
        [exact["combined"], exact["parent e(5,14)"]], abs=1e-6
    )


@pytest.mark.parametrize(("book", "prefix", "leaf_count"), [("quinlan", "", 1), ("witten", "Witten formula: ", 3)])
def test_quinlan_preset_prunes_subtree_that_witten_and_frank_preset_keeps(book, prefix, leaf_count):
    _, steps = run_preset(book, "education-spending")
    (compared,) = [step for step in steps if isinstance(step, CompareCostsStep)]
    exact = [get_expected_values("quinlan_c45_pruning")[f"{prefix}{part} errors"] for part in ("subtree", "leaf")]
    assert [compared.keep, compared.replace] == pytest.approx(exact, abs=1e-6)
    assert steps[-1].tree.n_leaves == leaf_count


def test_zhou_prefers_navel_only_in_his_pruning_example():
    _, steps = run_preset("zhou", prune="reduced-error")
    grown, *_, pruned = (
        format_compact_tree(step.tree.root)
        for step in steps
        if isinstance(step, RouteValidationStep | PruneSubtreeStep)
    )
    assert grown == get_expected_values("zhou")["unpruned tree (ties: navel, then column order; class ties: yes)"]
    assert pruned == get_expected_values("zhou")["post-pruned tree"]
    assert format_compact_tree(run_preset("zhou")[1][-1].tree.root).startswith("texture(clear:root(")


def test_preset_does_not_hard_code_the_tree():
    """Shuffling the class labels changes the tree."""
    data = dtlearn.load("play-tennis")
    target = replace(data.get_column("PlayTennis"), encoded=data.get_column("Wind").encoded)
    changed = replace(data, columns=(*data.columns[:-1], target))
    assert dtlearn.fit(changed, book="mitchell").root.test.question == "Wind"


def test_user_options_override_preset():
    assert run_preset("tan", method="id3")[0].config.nominal_test == "each-value"
    assert run_preset("quinlan", alpha=0.1)[0].config.prune == "cost-complexity"
    assert run_preset("quinlan", method="id3")[0].config.prune == "none"
    assert run_preset("witten", prune="none")[0].config.prune == "none"
    assert run_preset("witten", bound="exact")[0].config.bound == "exact"


@pytest.mark.parametrize("book", BOOKS)
def test_every_preset_runs_on_other_datasets(book):
    assert book in NOTATIONS and set(BOOKS[book].notes) <= set(load_catalogue())
    for table in ("golf-hours", "contact-lenses"):
        problem, steps = run_preset(book, table, max_depth=1)
        assert not problem.notes and all(format_calculation(problem, step) for step in steps)


def test_numbers_in_notes_are_computed_or_quoted_from_textbook():
    entries = [entry for book in VALUES.values() for entry in book["values"]]
    known = {f"{e['exact']:.3f}" for e in entries if isinstance(e["exact"], float)}
    known |= {e.get("printed") for e in entries} | {"0.246"}  # Outlook's gain, cut off
    for book in BOOKS:
        for table, note in BOOKS[book].notes.items():
            assert set(re.findall(r"\d\.\d{3}", note)) <= known
            assert run_preset(book, table)[0].notes == (note,)


def test_a_preferred_class_keeps_its_name_in_scores_and_predictions():
    data = dtlearn.load("iris")
    plain, moved = (dtlearn.evaluate(data, max_depth=2, prefer_class=c) for c in (None, "virginica"))
    assert moved.accuracy == pytest.approx(plain.accuracy, abs=0.03)
    assert set(dtlearn.fit(data, max_depth=0, prefer_class="virginica").predict(data)) == {"virginica"}
    with pytest.raises(dtlearn.UserError, match='Did you mean "virginica"'):
        dtlearn.fit(data, prefer_class="virginca")
