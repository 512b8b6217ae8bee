import shutil

import pytest

from tests.compatibility.support import DIRECTORY


@pytest.fixture(autouse=True)
def use_sample_directory(tmp_path, monkeypatch):
    """Run each test in a copy of `samples/`, with an empty configuration directory."""
    monkeypatch.chdir(shutil.copytree(DIRECTORY / "samples", tmp_path / "samples"))
    monkeypatch.setattr("platformdirs.user_config_path", lambda *args, **kwargs: tmp_path / "config")
