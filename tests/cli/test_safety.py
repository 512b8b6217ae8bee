"""Commands never overwrite or reorder their input, and printed values are valid as arguments."""

import re
import shutil
from pathlib import Path

import pytest

import dtlearn
from dtlearn.cli.main import main
from dtlearn.engine import training
from dtlearn.engine.config.options import Options
from dtlearn.engine.problem_setup import build_problem
from dtlearn.export.rules.formats import FORMATS
from dtlearn.files.builtin import load_catalogue
from dtlearn.view.presenter import format_calculation

TABLE = "a,c\n1,x\n2,x\n3,y\n4,y\n"


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my.csv").write_text(TABLE)
    dtlearn.fit(dtlearn.load("my.csv")).save("t.json")
    return tmp_path


@pytest.mark.parametrize(
    "command",
    [
        "fit my.csv",
        "rules my.csv",
        "prune t.json my.csv --prune mdl",
        "predict t.json my.csv",
        "fit iris --validation my.csv",
    ],
)
def test_no_output_overwrites_an_input(working_directory, capsys, command):
    assert main([*command.split(), "-o", "./my.csv"]) == 2
    assert "overwrite" in capsys.readouterr().err and (working_directory / "my.csv").read_text() == TABLE


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("fit my.csv", "my.types.toml"),
        ("fit c45.data", "c45.names"),
        ("rules c45.data", "c45.names"),
        ("predict t.json my.csv", "my.types.toml"),
        ("fit my.csv --types-file types.json", "types.json"),
        ("export my.csv --types-file types.dot", "types.dot"),
        ("export iris --validation iris.dot --prune reduced-error", "iris.dot"),
        ("prune t.json --prune pessimistic", "t.json"),
        ("predict t.json my.csv", "link.csv"),
        ("fit iris", "my.csv"),
        ("fit iris", "table.txt"),
        ("fit iris", "table"),
        ("fit iris", "session.json"),
        ("rules iris", "my.csv"),
        ("rules iris", "table.txt"),
        ("rules iris", "t.json"),
        ("predict t.json my.csv", "c45.names"),
        ("predict t.json my.csv", "session.json"),
    ],
)
def test_output_replaces_no_input_and_no_file_of_another_kind(working_directory, capsys, command, output):
    for name in ("my.types.toml", "types.json", "types.dot"):
        (working_directory / name).write_text('target = "c"\n')
    for name in ("table.txt", "table"):
        (working_directory / name).write_text(TABLE)
    (working_directory / "c45.names").write_text("x, y.\na: continuous.\n")
    (working_directory / "c45.data").write_text(TABLE.partition("\n")[2])
    (working_directory / "link.csv").hardlink_to("my.csv")
    shutil.copy(load_catalogue()["iris"].path, "iris.dot")
    shutil.copy(Path(__file__).parents[1] / "files/samples/session-1.json", "session.json")
    before = (working_directory / output).read_bytes()
    assert main([*command.split(), "-o", output]) == 2
    assert "overwrite" in capsys.readouterr().err and (working_directory / output).read_bytes() == before


@pytest.mark.parametrize("output", ["new.csv", "my.types.toml", "new.xlsx"])
def test_a_tree_is_not_saved_under_an_input_extension(working_directory, capsys, output):
    assert main(["fit", "my.csv", "-o", output]) == 2
    assert ".json" in capsys.readouterr().err and not (working_directory / output).exists()


@pytest.mark.parametrize(
    "command",
    [
        "fit my.csv -o t.json",
        "fit my.csv -o tree",
        "fit my.csv --ensemble bagging --trees 2 -o tree.txt",
        "predict t.json my.csv -o out.csv",
        "predict t.json my.csv -o out",
        "rules my.csv -o out.csv",
        "rules my.csv -o out.json",
        "rules my.csv --max-depth 0 -o out.txt",
        "rules iris --simplify -o out.txt",
        *(f"rules my.csv --format {format} -o out.txt" for format in FORMATS),
    ],
)
def test_a_command_replaces_its_own_output(command):
    assert [main(command.split()), main(command.split())] == [0, 0]


def test_predictions_keep_the_order_of_nearly_empty_rows(working_directory, capsys):
    dtlearn.fit(dtlearn.load("play-tennis")).save("tennis.json")
    rows = [
        "Outlook,Temperature,Humidity,Wind",
        "Rain,Hot,High,Weak",
        "Sunny,,,",
        ",,,",
        "Overcast,Hot,High,Weak",
    ]
    (working_directory / "new.csv").write_text("\n".join(rows))
    assert main(["predict", "tennis.json", "new.csv"]) == 0
    assert [line.rsplit(",", 3)[0] for line in capsys.readouterr().out.splitlines()] == rows


def test_identifier_keeps_leading_zeros(working_directory):
    (working_directory / "ids.csv").write_text("Student ID,month,c\n007,01,x\n008,02,y\n120,11,x\n")
    data = dtlearn.load("ids.csv")
    assert data.get_column("Student ID").attribute.labels == ("007", "008", "120")
    assert [attribute.is_numeric for attribute in data.attributes] == [True]


@pytest.mark.parametrize("name", ["iris", "moons", "golf-hours", "penguins"])
def test_each_listed_alpha_reproduces_its_tree(name):
    data, options = dtlearn.load(name), {"method": "cart", "prune": "cost-complexity", "alpha_folds": 2}
    problem = build_problem(data, Options(**options))
    step = next(step for step in training.generate_steps(problem) if step.kind == "alphas")
    listed = re.findall(r"α ≥ ([\d.]+): (\d+) lea", " ".join(line.text for line in format_calculation(problem, step)))
    assert len(listed) > 2
    assert [dtlearn.fit(data, alpha=float(a), **options).n_leaves for a, _ in listed] == [int(n) for _, n in listed]
