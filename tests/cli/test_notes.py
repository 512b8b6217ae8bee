"""The commands name the target, and suggest pruning a very large tree."""

from pathlib import Path

import pytest

from dtlearn.cli.main import main

TABLE = str(Path(__file__).parents[1] / "files" / "cases" / "target-class-first.csv")


@pytest.mark.parametrize("command", ["fit", "fit --ensemble bagging", "rules --format sql", "export -o tree.dot"])
def test_command_names_the_target(command, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main([*command.split(), TABLE, "--target", "class"]) == 0
    output = "".join(capsys.readouterr())
    assert 'predicts "class"' in output or 'predict "class"' in output


@pytest.mark.parametrize(("flags", "is_expected"), [([], True), (["--max-depth", "5"], False)])
def test_large_unpruned_tree_gets_a_note(flags, is_expected, tmp_path, capsys):
    path = tmp_path / "noise.csv"
    path.write_text("x,y\n" + "".join(f"{n},{'pq'[n.bit_count() % 2]}\n" for n in range(1024)))
    assert main(["fit", str(path), *flags]) == 0
    assert ("give --prune" in capsys.readouterr().err) == is_expected
