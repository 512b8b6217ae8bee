"""The `dtlearn` entry point: dispatches to a command, and converts errors to messages and exit codes."""

import argparse
import os
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from difflib import get_close_matches
from importlib import import_module
from pathlib import Path
from types import ModuleType

from dtlearn.cli.commands import window
from dtlearn.cli.console import prepare_streams, print_notice
from dtlearn.cli.flags import Parser
from dtlearn.cli.outputs import check_output
from dtlearn.files.builtin import load_catalogue
from dtlearn.files.disk import protect_inputs
from dtlearn.model.errors import UserError

# Each is a module of this package, imported only when it is needed. Its docstring's first line is its help,
# and it defines add_arguments(parser) and run(args).
COMMANDS = [
    "datasets",
    "lessons",
    "lesson",
    "describe",
    "fit",
    "steps",
    "prune",
    "rules",
    "predict",
    "evaluate",
    "export",
    "exercises",
]
EXIT_USER_ERROR, EXIT_INTERRUPTED, EXIT_BROKEN_PIPE = 2, 130, 141  # 128 + signal number


def main(arguments: Sequence[str] | None = None) -> int:
    prepare_streams()
    try:
        _run_command(list(sys.argv[1:] if arguments is None else arguments))
        sys.stdout.flush()
    except UserError as error:
        print_notice(f"dtlearn: {error}")
        return EXIT_USER_ERROR
    except MemoryError:
        print_notice("dtlearn: There is not enough memory. Use fewer rows or columns, or --max-depth.")
        return EXIT_USER_ERROR
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED
    except OSError as error:
        # Python flushes stdout again at exit, which would repeat the error.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            return EXIT_BROKEN_PIPE
        print_notice(f"dtlearn: {error}")
        return EXIT_USER_ERROR
    return 0


def _run_command(arguments: list[str]) -> None:
    if arguments[:1] == ["help"]:
        arguments = [*arguments[1:2], "--help"]
    if arguments and arguments[0] in COMMANDS:
        command = _import_command(arguments[0])
        parser = Parser(prog=f"dtlearn {arguments[0]}", description=command.__doc__)
        command.add_arguments(parser)
        args = parser.parse_args(arguments[1:])
        check_output(arguments[0], args)
        with protect_inputs() if "output" in args else nullcontext():
            command.run(args)
    else:
        window.run(_parse_window_arguments(arguments))


def _import_command(name: str) -> ModuleType:
    return import_module(f"dtlearn.cli.commands.{name}")


def _parse_window_arguments(arguments: list[str]) -> argparse.Namespace:
    parser = Parser(
        prog="dtlearn",
        usage="dtlearn [SOURCE] [options]\n       dtlearn COMMAND ... [options]",
        description=_format_overview() if {"-h", "--help"} & {*arguments} else None,
    )
    window.add_arguments(parser)
    source = parser.parse_known_args(arguments)[0].source
    if source in COMMANDS and not Path(source).exists():
        raise UserError(f'Put the command first, and the options after it: "dtlearn {source} ...".')
    is_unknown = source and source not in load_catalogue() and not os.path.exists(source)
    if is_unknown and (matches := get_close_matches(source, COMMANDS, 1, 0.65)):
        raise UserError(f'There is no command or file "{source}". Did you mean "dtlearn {matches[0]}"?')
    return parser.parse_args(arguments)


def _format_overview() -> str:
    lines = [f"  {name:<10} {(_import_command(name).__doc__ or '').splitlines()[0]}" for name in COMMANDS]
    return "\n".join(
        [
            "Learn decision trees one step at a time. With no command, dtlearn opens its window.",
            "",
            "commands (each has its own --help):",
            *lines,
        ]
    )
