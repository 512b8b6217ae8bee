import json

import numpy as np
import pytest

import dtlearn


@pytest.mark.parametrize(
    ("flags", "keywords", "scheme", "row_count", "tree_count"),
    [
        ("", {}, "cross-validation", 150, 10),
        ("--folds 3 --seed 4", {"folds": 3, "seed": 4}, "cross-validation", 150, 3),
        ("--leave-one-out --max-depth 1", {"leave_one_out": True, "max_depth": 1}, "leave-one-out", 150, 150),
        ("--test-share 0.2", {"test_share": 0.2}, "hold-out", 30, 1),
    ],
)
def test_each_scheme_agrees_with_the_python_function(run_cli, flags, keywords, scheme, row_count, tree_count):
    facts = json.loads(run_cli(f"evaluate iris {flags} --json").out)
    result = dtlearn.evaluate(dtlearn.load("iris"), **keywords)
    assert (facts["scheme"], np.sum(facts["confusion"]), facts["trees"]) == (scheme, row_count, tree_count)
    assert facts["accuracy"] == result.accuracy == pytest.approx(np.trace(facts["confusion"]) / row_count)
    assert facts["mean_leaves"] == pytest.approx(facts["mean_tests"] + 1)
    assert run_cli(f"evaluate iris {flags}").out == f"{result}\n"


def test_test_file_columns_are_matched_by_name(run_cli, tmp_path):
    (tmp_path / "train.csv").write_text("x,y\n1,1.5\n2,1.5\n8,9.5\n9,9.5\n")
    (tmp_path / "test.csv").write_text("y,x\n2.5,0\n6.5,10\n")
    facts = json.loads(run_cli("evaluate train.csv --task regression --test test.csv --json").out)
    assert (facts["rmse"], facts["mae"], facts["r2"]) == pytest.approx((5**0.5, 2, 1 - 5 / 4))
    assert (facts["used_for"], facts["confusion"]) == (None, None)
    text = run_cli("evaluate train.csv --task regression --test test.csv --validation test.csv").out
    assert "used for pruning" in text and "R²" in text


@pytest.mark.parametrize(
    ("flags", "expected_hint"),
    [("--folds 1", "2 to 14"), ("--folds 15", "2 to 14"), ("--folds 3 --test-share 0.5", "one way")],
)
def test_invalid_evaluation_scheme_is_rejected(run_cli, flags, expected_hint):
    assert expected_hint in run_cli(f"evaluate play-tennis {flags}", status=2).err
