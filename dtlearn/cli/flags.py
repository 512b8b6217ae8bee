"""Command-line flags, generated from the option dataclasses."""

import argparse
from collections.abc import Callable, Collection
from difflib import get_close_matches
from functools import partial
from itertools import chain
from typing import Any, NoReturn

from dtlearn.api.functions import parse_keywords
from dtlearn.engine.config.options import Options
from dtlearn.files.readers.read_options import ReadOptions
from dtlearn.model.errors import UserError
from dtlearn.model.option_spec import OptionSpec, get_option_specs

DATA_HELP = 'a data file, or the name of a built-in data set (see "dtlearn datasets")'
SOURCE_HELP = "a data file, a built-in data set, or a saved tree"
MAIN_GROUP = "Method"  # for options that name no group
METAVARS = {int: "N", float: "X"}


class Parser(argparse.ArgumentParser):
    """An argument parser that raises a one-line `UserError` instead of printing the usage."""

    def __init__(self, **settings: Any) -> None:
        self.arguments: list[argparse.Action] = []  # argparse has no public list of them
        self._add_by_heading: dict[str | None, Callable[..., argparse.Action]] = {}
        formatter = partial(argparse.RawDescriptionHelpFormatter, max_help_position=28)
        super().__init__(formatter_class=formatter, allow_abbrev=False, **settings)

    def add_argument(self, *names: str, heading: str | None = None, **settings: Any) -> argparse.Action:
        """Add an argument, listed under `heading` in the help."""
        if heading and heading not in self._add_by_heading:
            self._add_by_heading[heading] = self.add_argument_group(heading).add_argument
        add: Callable[..., argparse.Action] = self._add_by_heading.get(heading) or super().add_argument
        self.arguments.append(add(*names, **settings))
        return self.arguments[-1]

    def format_help(self) -> str:
        if self.usage is None:
            positionals = [
                f"[{action.metavar or action.dest}]" if action.nargs == "?" else str(action.metavar or action.dest)
                for action in self.arguments
                if not action.option_strings
            ]
            self.usage = " ".join([self.prog, *positionals, "[options]"])
        return super().format_help()

    def error(self, message: str) -> NoReturn:
        hint = f'See "{self.prog} --help".'
        prefix, _, unrecognized = message.partition("unrecognized arguments: ")
        flags = [word.partition("=")[0] for word in unrecognized.split() if word.startswith("--")]
        known_flags = [flag for action in self.arguments for flag in action.option_strings]
        if flags and (matches := get_close_matches(flags[0], known_flags, n=1)):
            hint = f"Did you mean {matches[0]}?"
        elif not prefix and not flags:
            hint = f"Quote a name that has spaces, and repeat a flag for each name. {hint}"
        raise UserError(f"{message[0].upper()}{message[1:]}. {hint}")


def add_option_arguments(parser: Parser, *options_classes: type, excluded: Collection[str] = ()) -> None:
    """Add a flag for each option of `options_classes`, under its group's heading."""
    for option in chain.from_iterable(map(get_option_specs, options_classes)):
        if option.name not in excluded:
            heading, settings = option.group or MAIN_GROUP, _build_argument_settings(option)
            parser.add_argument(
                option.flag, heading=heading, help=_format_option_help(option), default=None, **settings
            )


def add_json_argument(parser: Parser) -> None:
    parser.add_argument("--json", action="store_true", help="print exact numbers, for programs")


def get_given_options(options_class: type, args: argparse.Namespace) -> dict[str, Any]:
    """Return the options of `options_class` that were given on the command line."""
    values = {option.name: getattr(args, option.name, None) for option in get_option_specs(options_class)}
    return {name: value for name, value in values.items() if value is not None}


def parse_options[Declared: (Options, ReadOptions)](
    options_class: type[Declared], args: argparse.Namespace
) -> Declared:
    """Build `Options` or `ReadOptions` from the flags in `args`."""
    return parse_keywords(options_class, get_given_options(options_class, args))


def format_default(option: OptionSpec) -> str:
    """Format the default of `option`; empty if it has none, or if the method or file determines it."""
    if option.type is bool:
        return "on" if option.default else ""
    return (
        "" if option.default in (None, ()) else f"{option.default:g}" if option.type is float else str(option.default)
    )


def _build_argument_settings(option: OptionSpec) -> dict[str, Any]:
    if option.type is bool:
        return {"action": argparse.BooleanOptionalAction if option.default is not False else "store_true"}
    return {
        "action": "append" if option.is_repeatable else "store",
        "type": _create_converter(option),
        "metavar": METAVARS.get(option.type, "NAME" if option.choices else "TEXT"),
    }


def _create_converter(option: OptionSpec) -> Callable[[str], Any]:
    def convert_text(text: str) -> Any:
        try:
            return text.lower() if text.lower() in option.choices else option.type(text)
        except ValueError:
            raise argparse.ArgumentTypeError(f'needs {option.expected}, not "{text}"') from None

    return convert_text


def _format_option_help(option: OptionSpec) -> str:
    parts = [option.help.rstrip(".") + "."]
    if option.choices:
        parts.append(f"One of: {' | '.join(option.choices)}")
    if option.is_repeatable:
        parts.append("May be repeated.")
    if default := format_default(option):
        parts.append(f"(default: {default})")
    return " ".join(parts).replace("%", "%%")
