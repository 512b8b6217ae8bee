import json

import pytest

import dtlearn


@pytest.mark.parametrize(
    ("data", "flags"),
    [
        ("", "--prune pessimistic --leaf-penalty 2"),
        ("", "--prune confidence --no-raising"),
        ("", "--alpha 0.02"),
        ("", "--prune min-points --min-points 4"),
        ("", "--max-height 2"),
        ("iris", "--prune confidence"),
        ("iris", "--prune cost-complexity"),
    ],
)
def test_pruning_a_saved_tree_equals_pruning_as_it_is_fitted(run_cli, data, flags):
    grown = json.loads(run_cli("fit iris --method cart -o grown.json --json").out)
    pruned = json.loads(run_cli(f"prune grown.json {data} {flags} -o pruned.json --json").out)
    assert pruned == pytest.approx(json.loads(run_cli(f"fit iris --method cart {flags} --json").out))
    assert dtlearn.load_tree("pruned.json").n_leaves == pruned["leaves"] < grown["leaves"]


def test_a_validation_file_is_matched_by_name(run_cli, tmp_path):
    (tmp_path / "more.csv").write_text(
        "PlayTennis,Wind,Humidity,Temperature,Outlook\nNo,Weak,Normal,Hot,Sunny\nNo,Strong,High,Hot,Rain\n"
        "Yes,Weak,High,Hot,Foggy\n"
    )
    run_cli("fit play-tennis -o tree.json")
    fitted = run_cli("fit play-tennis --validation more.csv").out
    assert "Sunny: No (5 rows, 2 wrong; pruned)" in fitted and "Wind = Strong" in fitted
    for command in (
        "prune tree.json more.csv --prune reduced-error",
        "prune tree.json --validation more.csv",
    ):
        assert run_cli(command).out.split("\n\n")[0] == fitted.split("\n\n")[0]


@pytest.mark.parametrize(
    ("command", "expected_hint"),
    [
        ("prune tree.json", "pessimistic"),
        ("prune tree.json --prune reduced-error", "pessimistic"),
        ("prune tree.json --prune cost-complexity", "alpha"),
        ("prune tree.json --prune mdl", "cost-complexity"),
        ("prune tree.json iris --prune reduced-error", "Outlook"),
        ("prune tree.json a.csv --validation b.csv", "not both"),
        ("prune nothing.json --prune pessimistic", "nothing.json"),
    ],
)
def test_unsupported_pruning_reports_reason(run_cli, command, expected_hint):
    run_cli("fit golf-hours -o tree.json")
    assert expected_hint in run_cli(command, status=2).err


def test_prune_does_not_mutate_input_tree():
    tree = dtlearn.fit(dtlearn.load("iris"))
    before = str(tree)
    assert dtlearn.prune(tree, max_height=1).n_leaves == 2 and str(tree) == before
    with pytest.raises(dtlearn.UserError, match="finished tree"):
        dtlearn.prune(tree, prune="mdl", noise=0.1)
