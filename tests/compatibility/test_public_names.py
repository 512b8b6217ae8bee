"""The flags, JSON keys and Python names of release 0.1.0 keep working."""

import re
import subprocess
import sys

import pytest

from tests.compatibility.support import (
    DIRECTORY,
    assert_contains,
    iterate_json_names,
    parse_json_output,
    read_expected,
    run_command,
)

FLAGS = read_expected("flags")
JSON_NAMES = read_expected("json-names")
PYTHON = read_expected("python")
KEYWORDS = read_expected("keywords")


@pytest.fixture
def namespace():
    variables = {}
    exec("\n".join(PYTHON["setup"]), variables)
    return variables


@pytest.mark.parametrize("command", FLAGS)
def test_command_keeps_its_flags_and_their_choices(command, monkeypatch):
    monkeypatch.setenv("COLUMNS", "1000")  # argparse would wrap a choice at its hyphen
    words = re.findall(r"[\w-]+(?:\.\d)?", run_command(command))
    assert set(FLAGS[command].split()) - set(words) == set()


@pytest.mark.parametrize("command", JSON_NAMES)
def test_command_keeps_its_json_keys_and_enumerated_strings(command):
    assert set(JSON_NAMES[command]) - set(iterate_json_names(parse_json_output(command))) == set()


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("expression", PYTHON["results"])
def test_python_expression_gives_the_released_result(expression, namespace):
    assert_contains(eval(expression, namespace), PYTHON["results"][expression])


@pytest.mark.parametrize("call", KEYWORDS)
def test_function_accepts_the_released_keywords(call, namespace):
    """Each expression passes every keyword at its default value, and compares the result."""
    assert eval(call, namespace | {"keywords": KEYWORDS[call]})


def test_custom_measure_is_usable_by_name():
    """A subprocess keeps the registered measure out of the other tests."""
    script = """
import sys
sys.path.insert(0, sys.argv[1])
import dtlearn
dtlearn.add_measure(name="sqrt", impurity=lambda shares: sum((p * (1 - p)) ** 0.5 for p in shares))
print(dtlearn.fit(dtlearn.load("play-tennis"), measure="sqrt").root.test.question)
"""
    command = [sys.executable, "-c", script, DIRECTORY.parents[1]]
    assert subprocess.check_output(command, text=True).strip() == "Outlook"
