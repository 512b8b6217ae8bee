import operator
import re

import pytest

import dtlearn
from dtlearn.engine import training
from dtlearn.engine.config.options import BOUNDS, Options
from dtlearn.engine.evaluation import validation
from dtlearn.engine.problem_setup import build_pruning_problem
from dtlearn.engine.registry import PRUNERS
from dtlearn.model.dataset import Dataset
from dtlearn.model.steps.pruning import CompareCostsStep, PruningStep
from dtlearn.view.evaluation.report import format_evaluation
from dtlearn.view.presenter import describe_step, format_calculation
from dtlearn.view.pseudocode import build_pseudocode, get_pseudocode_index
from tests.engine.samples import fit_tree, make_problem, make_random_dataset, replace_cells

COMMON_OPTIONS = [
    *({"prune": name, "alpha_folds": 3} for name in list(PRUNERS)[1:5]),
    {"method": "c4.5", "max_height": 4},
    {"pre_prune": True, "prune_significance": 0.3},
    {"prune": "reduced-error", "prune_significance": 0.1, "keep_ties": True},
    {"alpha": 0.02, "alpha_cost": "error"},
    {"confidence": 0.9},
]
CLASSIFICATION_OPTIONS = [{"prune": "mdl"}, {"prune": "min-points"}, *({"bound": bound} for bound in BOUNDS)]
COMPARISON_OPERATORS = {"<": operator.le, ">": operator.ge, "=": lambda a, b: a == pytest.approx(b, abs=2e-3)}


def generate_problems():
    numbers = make_random_dataset(1, 50, 0, missing=0.1)
    for options in COMMON_OPTIONS + CLASSIFICATION_OPTIONS:
        yield pytest.param(make_problem(dtlearn.load("iris"), **options), id=f"iris {options}")
        yield pytest.param(make_problem(make_random_dataset(0, 80, missing=0.1), **options), id=f"missing {options}")
    for options in COMMON_OPTIONS:
        for unit in (1, 1e-9, 1e9):
            yield pytest.param(
                make_problem(replace_cells(numbers, "y", numbers.y * unit), **options), id=f"{unit} {options}"
            )
    yield pytest.param(build_pruning_problem(fit_tree(make_random_dataset(1)), Options(prune="confidence")), id="saved")


def evaluate_expression(text):
    """Return the value of `text`, or None for a symbolic formula or an abridged sum."""
    plain = text.replace("−", "-").replace("·", "*")
    return eval(plain) if re.fullmatch(r"[-+*/(). \de]*\d[) ]*", plain) else None


@pytest.mark.parametrize("problem", list(generate_problems()))
def test_every_step_has_short_description_and_correct_calculation(problem):
    steps = [step for step in training.generate_steps(problem, prunings=[()]) if isinstance(step, PruningStep)]
    assert steps
    for step in steps:
        description, lines = describe_step(problem, step), format_calculation(problem, step)
        assert len(description) <= 135 and len(lines) <= 8 and max(len(line.text) for line in lines) <= 80
        assert [line.role for line in lines].count("result") == 1
        assert not re.search(
            r"\b(nan|inf|None)\b|[-−]0(?![.\d])", " ".join([description, *(line.text for line in lines)])
        )
        for line in lines:
            *_, work, result = ["", *line.text.split(" = ")]
            if (
                "≈" not in line.text
                and evaluate_expression(work) is not None
                and evaluate_expression(result) is not None
            ):
                digits, _, power = result.replace("−", "-").partition("e")
                last_digit = 10.0 ** (int(power or 0) - len(digits.partition(".")[2]))
                assert evaluate_expression(work) == pytest.approx(evaluate_expression(result), abs=0.51 * last_digit), (
                    line
                )
        if isinstance(step, CompareCostsStep):
            _, left, sign, right = re.fullmatch(r"(\w+) (\S+) ([<=>]) [a-z ]+ (.*)", lines[-1].text).groups()
            assert COMPARISON_OPERATORS[sign](evaluate_expression(left), evaluate_expression(right))
        is_manual = step.kind == "prune" and step.comparison.pruner == "hand"
        assert get_pseudocode_index(problem, step) in ([None] if is_manual else range(len(build_pseudocode(problem))))


def test_quinlan_example_matches_textbook():
    data = Dataset.from_arrays([["n"]] * 6 + [["y"]] * 9 + [["u"]], ["d"] * 15 + ["r"], names=["education"])
    problem = make_problem(data, bound="quinlan")
    step = next(step for step in training.generate_steps(problem) if isinstance(step, CompareCostsStep))
    assert (
        describe_step(problem, step)
        == "At 25% confidence, the education subtree has 3.273 estimated errors; a leaf, 2.507."
    )
    lines = [line.text.strip() for line in format_calculation(problem, step)]
    assert "Quinlan's bound at 25%" in lines[0]
    assert lines[-3:-1] == [
        "keep = 6·0.206 + 1·0.750 + 9·0.143 = 3.273",
        "replace = 16·U(1, 16) = 16·0.157 ≈ 2.507",
    ]


def test_watermelon_accuracy_rises_as_in_the_book():
    problem = make_problem(dtlearn.load("watermelon"), prune="reduced-error", prefer="navel", keep_ties=True)
    description = " ".join(
        describe_step(problem, step) for step in training.generate_steps(problem) if step.kind == "prune"
    )
    assert re.findall(r"[\d.]+%", description) == ["42.9%", "57.1%", "57.1%", "71.4%"]


def test_evaluation_is_formatted_as_table_and_warns_of_seen_rows():
    data = dtlearn.load("iris")
    text = format_evaluation(validation.evaluate_on_test_file(data, Options(max_depth=1), data))
    assert "used for growing" in text and "66.7% (100 of 150)" in text
    assert text.splitlines()[-2].split() == ["virginica", "0", "50", "0", "0%"]
    assert text.splitlines()[-1].split() == ["precision", "100%", "50%", "–"]
