"""Rules as text, Markdown, LaTeX, CSV and JSON."""

import csv
import io
import json

import numpy as np
import pytest

import dtlearn
from dtlearn.export.rules.formats import FORMATS, export_rules, infer_rule_format
from tests.export.samples import (
    LATIN_NAMES,
    SPECIAL_NAMES,
    compile_latex,
    make_chain_tree,
    make_labelled_dataset,
    make_random_dataset,
)


@pytest.fixture(scope="module")
def tennis_tree():
    return dtlearn.fit(dtlearn.load("play-tennis"))


def test_text_has_a_rule_for_each_leaf(tennis_tree):
    lines = tennis_tree.rules().split("\n")
    assert len(lines) == 5
    assert lines[0].startswith("IF Outlook = Sunny AND Humidity = High THEN Play")
    assert lines[0].endswith("= No  (3 rows, coverage 21.4%, accuracy 100%)")


def test_a_class_has_one_rule_joined_by_or(tennis_tree):
    no, yes = tennis_tree.rules(by_class=True).split("\n")
    assert no.startswith("IF (Outlook = Sunny AND Humidity = High) OR (Outlook = Rain AND Wind = Strong) THEN")
    assert " OR Outlook = Overcast OR " in yes
    assert yes.endswith("(9 rows, coverage 64.3%, accuracy 100%)")


def test_conditions_on_one_attribute_merge():
    data = dtlearn.Dataset.from_arrays([[1], [2], [3], [3], [3]], ["a", "b", "a", "a", "c"], names=["x"])
    assert dtlearn.fit(data).rules().split("\n")[1:] == [
        "IF 1.5 < x ≤ 2.5 THEN y = b  (1 row, coverage 20%, accuracy 100%)",
        "IF x > 2.5 THEN y = a  (3 rows, coverage 60%, accuracy 66.7%)",
    ]


def test_a_regression_rule_gives_its_deviation():
    tree = dtlearn.fit(dtlearn.Dataset.from_arrays([[1], [1], [2]], [1.0, 3.0, 9.0], names=["x"]))
    assert tree.rules().startswith("IF x ≤ 1.5 THEN y = 2  (2 rows, coverage 66.7%, SD 1)")
    assert json.loads(tree.rules("json"))["rules"][0] == {
        "if": [[{"attribute": "x", "at_most": 1.5}]],
        **{"then": 2, "rows": 2, "coverage": 2 / 3, "sd": 1},
    }
    with pytest.raises(dtlearn.UserError, match="need classes"):
        tree.rules(by_class=True)


@pytest.mark.parametrize("seed", range(4))
def test_json_rules_reproduce_predictions(seed):
    data = make_random_dataset(2 * seed)
    tree = dtlearn.fit(data, method="cart", nominal_test=["subsets", "one-value"][seed % 2])
    rules = json.loads(tree.rules("json", by_class=seed > 1))["rules"]

    def is_satisfied(condition, row):
        attribute, cell = (column := data.get_column(condition["attribute"])).attribute, column.encoded[row]
        if attribute.is_numeric:
            low, high = (condition.get(key) for key in ("above", "at_most"))
            return (low is None or cell > attribute.parse_value(str(low))) and (
                high is None or cell <= attribute.parse_value(str(high))
            )
        value = attribute.values[int(cell)]
        return value in condition.get("in", [value]) and value not in condition.get("not_in", [])

    for row, expected in enumerate(tree.predict(data).tolist()):
        met = [rule for rule in rules if any(all(is_satisfied(c, row) for c in premise) for premise in rule["if"])]
        assert [rule["then"] for rule in met] == [expected]
    assert sum(rule["coverage"] for rule in rules) == pytest.approx(1)


def test_text_keeps_a_rule_on_one_line():
    assert len(dtlearn.fit(make_labelled_dataset(SPECIAL_NAMES)).rules().splitlines()) == len(SPECIAL_NAMES)


def test_csv_preserves_text_and_escapes_formulas():
    rows = list(
        csv.DictReader(
            io.StringIO(dtlearn.fit(make_labelled_dataset([*SPECIAL_NAMES, "a\rb"])).rules("csv"), newline="")
        )
    )
    assert [row["then"] for row in rows] == [
        "'=1+1" if word == "=1+1" else "'--;/*" if word == "--;/*" else word for word in [*SPECIAL_NAMES, "a\rb"]
    ]


def test_markdown_escapes_special_characters():
    markdown_it = pytest.importorskip("markdown_it")
    tokens = (
        markdown_it.MarkdownIt()
        .enable("table")
        .parse(dtlearn.fit(make_labelled_dataset(SPECIAL_NAMES)).rules("markdown"))
    )
    cells = [token.children for token in tokens if token.type == "inline"][8::6]
    assert ["".join(part.content if part.type == "text" else "\n" for part in cell) for cell in cells] == SPECIAL_NAMES


@pytest.mark.parametrize("words", [LATIN_NAMES, [*LATIN_NAMES[:2], "Ωμέγα"]], ids=["pdflatex", "xelatex"])
def test_latex_escapes_special_characters(words, tmp_path):
    printed = "".join(compile_latex(dtlearn.fit(make_labelled_dataset(words)).rules("latex"), tmp_path).split())
    assert [word for word in words if "".join(word.split()) not in printed] == []


def test_an_empty_leaf_has_no_accuracy():
    tree = dtlearn.fit(dtlearn.load("restaurant"))
    assert 0 in tree.weights[tree.reachable_nodes]
    assert "(no rows)" in tree.rules()
    assert None in [rule["accuracy"] for rule in json.loads(tree.rules("json"))["rules"]]


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_supports_deep_and_single_leaf_trees(format):
    assert "1199.5" in export_rules(make_chain_tree(1200), format)
    single_leaf = dtlearn.fit(dtlearn.Dataset.from_arrays(np.zeros((2, 1)), ["only", "only"]))
    assert "only" in export_rules(single_leaf, format, by_class=True)


def test_formats_by_name_and_extension(tennis_tree):
    assert [infer_rule_format(name) for name in ("a.PY", "b.tex", "c")] == ["python", "latex", "text"]
    with pytest.raises(dtlearn.UserError, match='Did you mean "python"'):
        tennis_tree.rules("pyton")
