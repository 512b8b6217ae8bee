"""Fixtures shared by the test packages."""

import pytest

from dtlearn.cli.main import main


@pytest.fixture
def run_cli(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def invoke(command, status=0):
        assert main(command.split()) == status
        return capsys.readouterr()

    return invoke
