"""Formats, output files and errors of `dtlearn rules`."""

import pytest

from dtlearn.cli.main import main
from tests.export.samples import run_python


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_extension_selects_format(tmp_path, capsys):
    assert main(["rules", "play-tennis", "-o", "tennis.py"]) == 0
    assert capsys.readouterr().out == ""
    row = {"Outlook": "Sunny", "Humidity": "High", "Wind": None}
    assert run_python((tmp_path / "tennis.py").read_text(encoding="utf-8"), [row]) == ["No"]


def test_simplified_rules_use_stdout_and_comparison_uses_stderr(capsys):
    assert main(["rules", "play-tennis", "--simplify", "--by-class", "--format", "csv"]) == 0
    out, err = capsys.readouterr()
    assert [line.split(",")[2] for line in out.splitlines()] == ["then", "No", "Yes"]
    assert "agrees with the tree" in err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("saved.json --simplify", "Name its data"),
        ("golf-hours --simplify", "needs classes"),
        ("golf-hours --by-class", "need classes"),
        ("iris --simplify --confidence 0", "such as 0.25"),
        ("iris --format word", "markdown"),
        ("iris -o no/such/folder.txt", "Cannot write"),
    ],
)
def test_invalid_options_are_rejected(arguments, cause, capsys):
    main(["fit", "play-tennis", "-o", "saved.json"])
    assert main(["rules", *arguments.split()]) == 2
    assert cause in capsys.readouterr().err
