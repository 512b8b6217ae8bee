import json
import sys
from types import SimpleNamespace

import pytest

from dtlearn.cli.main import COMMANDS, main
from dtlearn.engine.config.options import Options
from dtlearn.files.builtin import load_catalogue
from dtlearn.files.readers.read_options import ReadOptions
from dtlearn.model.option_spec import get_option_specs


@pytest.fixture
def launch_calls(monkeypatch):
    calls = []
    monkeypatch.setitem(sys.modules, "dtlearn.gui.launch", SimpleNamespace(launch_gui=lambda *a: calls.append(a)))
    return calls


def test_datasets_are_listed_name_first(run_cli):
    assert [line.split()[0] for line in run_cli("datasets").out.splitlines()] == list(load_catalogue())
    assert json.loads(run_cli("datasets --json").out)[0]["rows"] == 14


def test_describe_covers_every_column(run_cli):
    facts = json.loads(run_cli("describe penguins --ignore island --json").out)
    columns = {c["name"]: (c["type"], c["missing"], c["used"]) for c in facts["columns"]}
    assert (facts["rows"], facts["target"], facts["task"]) == (344, "species", "classification")
    assert columns["island"] == ("nominal", 0, False) and columns["body mass"] == ("numeric", 2, True)
    assert "2700 to 6300" in run_cli("describe penguins").out


def test_fit_gives_exact_numbers(run_cli):
    assert json.loads(run_cli("fit iris --method CART --max-depth 2 --json").out) == {
        **{"target": "species", "nodes": 5, "leaves": 3, "depth": 2},
        **{"root": "petal length", "threshold": 2.45, "train_accuracy": 0.96},
    }
    initial_tree = json.loads(run_cli("fit golf-hours --max-depth 0 --json").out)
    assert (initial_tree["root"], initial_tree["depth"], initial_tree["train_rmse"]) == (
        None,
        0,
        pytest.approx(9.321086),
    )


def test_saved_tree_is_accepted_as_source(run_cli):
    assert "tree.json" in run_cli("fit play-tennis -o tree.json").err
    assert run_cli("rules tree.json").out == run_cli("rules play-tennis").out
    assert "is a saved tree" in run_cli("steps tree.json", status=2).err
    assert "--max-depth" in run_cli("rules tree.json --max-depth 1", status=2).err


def test_notes_are_written_to_stderr(run_cli, tmp_path):
    rows = [f"T{1000 + n},{'ab'[n % 2]},{'yn'[n % 2]}" for n in range(30)]
    (tmp_path / "late.csv").write_text("\n".join(["ticket,queue,late", *rows]))
    printed = run_cli("fit late.csv --json")
    assert json.loads(printed.out)["root"] == "queue" and "ticket" in printed.err


def test_pruning_uses_validation_file(run_cli, tmp_path):
    (tmp_path / "more.csv").write_text("PlayTennis,Wind,Humidity,Temperature,Outlook\nYes,Weak,High,Hot,Sunny\n")
    pruned = run_cli("fit play-tennis --prune reduced-error --validation more.csv --json")
    assert json.loads(pruned.out)["leaves"] == 1
    assert "is not used" in run_cli("fit play-tennis --prune none --validation more.csv").err


def test_steps_as_json(run_cli):
    steps = [json.loads(line) for line in run_cli("steps watermelon --prune reduced-error --json").out.splitlines()]
    assert all(step["text"] and isinstance(step["path"], list) for step in steps)
    compared = [step for step in steps if step["kind"] == "compare"]
    pruned_count = sum(step["kind"] == "prune" for step in steps)
    assert compared and pruned_count == sum(step["replace"] <= step["keep"] for step in compared)
    steps = [json.loads(line) for line in run_cli("steps play-tennis --json").out.splitlines()]
    outlook = next(step for step in steps if step["kind"] == "candidates")["candidates"][0]
    assert (outlook["attribute"], outlook["threshold"], round(outlook["score"], 6)) == (
        "Outlook",
        None,
        0.24675,
    )
    assert [step["path"] for step in steps if step["kind"] == "split"] == [[], [0], [2]]


def test_steps_text_has_no_duplicates(run_cli):
    text = run_cli("steps play-tennis").out
    assert text.count("4/14·0.000") == text.count("9/14·log₂(9/14)") == 1
    assert "log₂" not in run_cli("steps play-tennis --brief").out


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("fti iris", 'Did you mean "dtlearn fit"'),
        ("--method cart fit iris", "Put the command first"),
        ("irs", '"iris"'),
        ("fit", "DATA"),
        ("fit nowhere.csv", "nowhere.csv"),
        ("fit iris --max-dept 2", "Did you mean --max-depth"),
        ("fit iris --max-depth two", "a whole number"),
        ("fit iris --purity nan", "from 0 to 1"),
        ("fit iris --method c45", '"c4.5"'),
        ("fit iris --target petal length", "Quote a name"),
        ("fit iris --target specis", '"species"'),
        ("fit iris --measure variance", "for regression"),
        ("fit iris -o no/such/folder.json", "Cannot write"),
    ],
)
def test_user_error_prints_one_line_and_exits_with_status_2(run_cli, launch_calls, command, message):
    printed = run_cli(command, status=2)
    assert message in printed.err and not printed.out and not launch_calls


def test_without_a_command_the_window_opens(run_cli, launch_calls):
    for command in ("", "--method cart", "iris --target species --no-known-share"):
        run_cli(command)
    assert launch_calls == [
        (None, Options(), ReadOptions()),
        (None, Options(method="cart"), ReadOptions()),
        ("iris", Options(known_share=False), ReadOptions(target="species")),
    ]


def test_the_window_opens_on_a_saved_tree(run_cli, launch_calls):
    run_cli("fit play-tennis -o tree.json")
    run_cli("tree.json")
    assert launch_calls[0][0] == "tree.json"


def test_dataset_name_is_not_treated_as_misspelled_command(run_cli, launch_calls):
    run_cli("xor")
    assert launch_calls[0][0] == "xor"


def get_help_text(capsys, *command):
    with pytest.raises(SystemExit, match="0"):
        main([*command, "--help"])
    return capsys.readouterr().out


def test_help_covers_every_command_and_option(capsys):
    overview = get_help_text(capsys)
    assert all(f"\n  {name} " in overview and f"dtlearn {name}" in get_help_text(capsys, name) for name in COMMANDS)
    fit_help = get_help_text(capsys, "fit")
    assert all(option.flag in fit_help for option in get_option_specs(Options) + get_option_specs(ReadOptions))
