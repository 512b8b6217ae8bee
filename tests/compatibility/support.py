"""Functions that run dtlearn as a user's script does, and compare results with those of release 0.1.0."""

import io
import json
from contextlib import redirect_stdout, suppress
from pathlib import Path

import pytest

from dtlearn.cli.main import main

DIRECTORY = Path(__file__).parent


def read_json(path):
    return json.loads(Path(path).read_text(encoding="utf-8"))


def read_expected(name):
    return read_json(DIRECTORY / "expected" / f"{name}.json")


def run_command(command):
    """Return the standard output of `dtlearn COMMAND`, which must exit with status 0."""
    stdout = io.TextIOWrapper(io.BytesIO(), encoding="utf-8", newline="\n", write_through=True)
    with redirect_stdout(stdout):
        try:
            status = main(command.split())
        except SystemExit as error:
            status = error.code
    assert status == 0, command
    return stdout.buffer.getvalue().decode()


def parse_json_output(command):
    """Return the JSON values that `dtlearn COMMAND` prints: one document, or one for each line."""
    output = run_command(command)
    with suppress(json.JSONDecodeError):
        return [json.loads(output)]
    return [json.loads(line) for line in output.splitlines()]


def iterate_json_names(value, prefix=""):
    """Yield the dotted path of each key in `value`, and `path=string` for the enumerated strings."""
    if isinstance(value, list):
        for item in value:
            yield from iterate_json_names(item, prefix)
    elif isinstance(value, dict):
        if not prefix and "step" in value:
            prefix = f"{value['kind']}:"
        for key, item in value.items():
            is_enumerated = key in ("reason", "barred", "move", "type", "task") and isinstance(item, str)
            yield f"{prefix}{key}"
            if is_enumerated:
                yield f"{prefix}{key}={item}"
            yield from iterate_json_names(item, f"{prefix}{key}.")


def assert_contains(actual, expected, location="$"):
    """Assert that two JSON values are equal, except for float rounding and additional keys in `actual`."""
    if isinstance(expected, dict):
        for key, item in expected.items():
            assert key in actual, f"{location} has no key {key!r}"
            assert_contains(actual[key], item, f"{location}.{key}")
    elif isinstance(expected, list):
        assert len(actual) == len(expected), location
        for index, item in enumerate(expected):
            assert_contains(actual[index], item, f"{location}[{index}]")
    else:
        assert actual == (pytest.approx(expected, rel=1e-9) if type(expected) is float else expected), location
