"""The reference page of all options: `python -m dtlearn.cli.reference > docs/options.md`."""

import sys
from collections.abc import Iterator

from dtlearn.cli.flags import MAIN_GROUP, format_default
from dtlearn.engine.config.options import Options
from dtlearn.files.readers.read_options import ReadOptions
from dtlearn.model.option_spec import OptionSpec, get_option_specs

COMMAND = "python -m dtlearn.cli.reference > docs/options.md"
HEADER = f"""\
# Options

<!-- Generated from the option tables. To update it: {COMMAND} -->

In Python an option is a keyword: `--max-depth 3` is `max_depth=3`, and `--no-header` is `header=False`.
Where no default is given, the option is off, or the method or the file decides.
An option without effect on the chosen method, pruner, command or file format gets a note or a warning.
"""
SECTION_TITLES = {
    Options: "Learning: keywords of `fit`, `steps` and `show`",
    ReadOptions: "Reading: keywords of `load`",
}


def format_reference_page() -> str:
    return "\n".join([HEADER, *_generate_lines()])


def _generate_lines() -> Iterator[str]:
    for options_class, title in SECTION_TITLES.items():
        yield f"## {title}\n"
        options = get_option_specs(options_class)
        for group in dict.fromkeys(option.group for option in options):
            yield f"### {group or MAIN_GROUP}\n\n| Option | Values | Default | Meaning |\n|---|---|---|---|"
            yield from (_format_row(option) for option in options if option.group == group)
            yield ""


def _format_row(option: OptionSpec) -> str:
    values = ", ".join(f"`{choice}`" for choice in option.choices) or option.expected
    if option.type is bool:
        values = "" if option.default is False else f"or `--no-{option.flag[2:]}`"
    values += "; may be repeated" * option.is_repeatable
    cells = (f"`{option.flag}`", values, format_default(option), option.help.rstrip(".").replace("|", r"\|"))
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    sys.stdout.buffer.write(format_reference_page().encode())
