from pathlib import Path

import pytest

from dtlearn import fit, load
from dtlearn.cli.main import main


@pytest.fixture(autouse=True)
def input_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    fit(load("play-tennis")).save("tree.json")
    Path("new.csv").write_text("Wind;Humidity;Temperature;Outlook\nWeak;High;Hot;Sunny\nWeak;High;Hot;Fog\n")


def test_predictions_use_stdout_and_notes_use_stderr(capsys):
    assert main(["predict", "tree.json", "new.csv"]) == 0
    printed = capsys.readouterr()
    assert printed.out.splitlines() == [
        "Wind,Humidity,Temperature,Outlook,prediction,support,confidence",
        "Weak,High,Hot,Sunny,No,3,1",
        "Weak,High,Hot,Fog,Yes,14,0.6428571429",
    ]
    assert "Fog" in printed.err


def test_output_columns_are_configurable_and_saved():
    flags = ["--support-name", "", "--confidence-name", "", "--no-write-header", "-o", "out.csv"]
    assert main(["predict", "tree.json", "play-tennis", *flags]) == 0
    assert Path("out.csv").read_text().startswith("D1,Sunny,Hot,High,Weak,No,No\n")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("tree.json iris", '"Outlook"'),
        ("new.csv tree.json", "not a saved tree"),
        ("gone.json new.csv", "Cannot open"),
        ("tree.json new.csv -o new.csv", "overwrite"),
    ],
)
def test_invalid_input_is_reported(arguments, message, capsys):
    assert main(["predict", *arguments.split()]) == 2
    assert message in capsys.readouterr().err
