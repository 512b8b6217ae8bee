from pathlib import Path

from dtlearn.cli.reference import COMMAND, format_reference_page


def test_options_reference_is_up_to_date():
    written = (Path(__file__).parents[2] / "docs" / "options.md").read_text(encoding="utf-8")
    assert written == format_reference_page(), f"Run: {COMMAND}"
