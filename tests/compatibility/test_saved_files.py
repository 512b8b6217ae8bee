"""Files that release 0.1.0 wrote open without loss, and give the results that they gave there."""

import csv
import io
import re
from pathlib import Path

import pytest

from dtlearn.engine.config.options import Options
from dtlearn.files.serialization.trees import save_tree
from dtlearn.files.settings import Settings
from dtlearn.teach.session import compute_final_tree, load_run_config, save_run_config
from dtlearn.teach.timeline import Timeline
from dtlearn.view.display_options import parse_display_options
from tests.compatibility.support import assert_contains, parse_json_output, read_expected, read_json, run_command

MODELS = read_expected("models")
SESSIONS = read_expected("sessions")


def assert_same_content(actual_path, expected_path):
    """The format version may increase; every other value must be kept."""
    expected = read_json(expected_path)
    del expected["version"]
    assert_contains(read_json(actual_path), expected)


@pytest.mark.parametrize("path", MODELS)
def test_model_survives_loading_and_saving(path):
    exec(f"import dtlearn; dtlearn.load_tree({path!r}).save('copy.json')")
    assert_same_content("copy.json", path)


@pytest.mark.parametrize("path", MODELS)
def test_model_gives_the_released_predictions(path):
    rows = list(csv.DictReader(io.StringIO(run_command(f"predict {path} {MODELS[path]['data']}"))))
    for column, expected in MODELS[path]["columns"].items():
        assert " ".join(row[column] for row in rows) == expected, column


@pytest.mark.parametrize("path", SESSIONS)
def test_session_survives_loading_and_saving(path):
    save_run_config(*load_run_config(path, Options()), "copy.json")
    assert_same_content("copy.json", path)


@pytest.mark.parametrize("path", SESSIONS)
def test_session_gives_the_released_tree(path):
    run_config, _ = load_run_config(path, Options())
    save_tree(compute_final_tree(Timeline(run_config)), "result.json")
    assert_contains(read_json("result.json")["nodes"], SESSIONS[path])


@pytest.mark.parametrize("path", SESSIONS)
def test_session_exports_from_the_command_line(path):
    run_command(f"export {path} -o result.dot")
    assert Path("result.dot").read_text(encoding="utf-8").count(" -> ") == len(SESSIONS[path]) - 1


@pytest.fixture
def stored_settings(tmp_path):
    """Install the sample settings, with the recent files relocated to the working directory."""
    text = Path("settings.json").read_text(encoding="utf-8").replace("/home/teacher", Path.cwd().as_posix())
    path = tmp_path / "config" / "settings.json"
    path.parent.mkdir()
    path.write_text(text, encoding="utf-8")
    return read_json(path)


def test_settings_keep_every_display_option(stored_settings):
    display_options = parse_display_options(stored_settings["looks"])
    assert {name: getattr(display_options, name) for name in stored_settings["looks"]} == stored_settings["looks"]


def test_export_applies_the_stored_display_options(stored_settings):
    run_command("export play-tennis -o stored.svg")
    run_command("export play-tennis -o default.svg --default-looks")
    stored_size, default_size = (
        re.findall(r'viewBox=".*?"', Path(path).read_text(encoding="utf-8"))[0]
        for path in ("stored.svg", "default.svg")
    )
    assert stored_size != default_size


def test_settings_keep_the_recent_files(stored_settings):
    assert Settings().get_recent_files() == stored_settings["recent"]


def test_settings_keep_the_lesson_progress(stored_settings):
    [lessons] = parse_json_output("lessons --json")
    progress = {lesson["name"]: lesson["progress"] for lesson in lessons if lesson["progress"]}
    assert progress == {"hunt": "done", "id3": "at page 3"}


@pytest.mark.parametrize("arguments", ["orders.csv", "renamed.csv --types-file handwritten.toml"])
def test_types_file_gives_the_released_tree(arguments):
    Path("renamed.csv").write_bytes(Path("orders.csv").read_bytes())
    run_command(f"fit {arguments} --prune reduced-error -o result.json")
    assert_same_content("result.json", "trees/types-file.json")
    [description] = parse_json_output(f"describe {arguments} --json")
    assert_contains(description, read_expected("types"))


def test_lesson_gives_the_released_numbers():
    assert run_command("lesson lesson.md --print").splitlines() == read_expected("lesson")
