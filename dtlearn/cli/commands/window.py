"""With no command, open the window."""

import os
from argparse import SUPPRESS, Action, ArgumentParser, Namespace
from typing import Any

from dtlearn.cli.flags import SOURCE_HELP, Parser, add_option_arguments, get_given_options, parse_options
from dtlearn.cli.sources import read_data
from dtlearn.engine.config.options import Options
from dtlearn.files.builtin import load_catalogue
from dtlearn.files.file_kinds import detect_file_kind
from dtlearn.files.readers.read_options import ReadOptions
from dtlearn.model.errors import UserError


class _VersionAction(Action):
    """Looks up the version only when asked; argparse's version action needs it at every start."""

    def __call__(self, parser: ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version

        print("dtlearn", version("dtlearn"))
        parser.exit()


def add_arguments(parser: Parser) -> None:
    parser.add_argument("source", metavar="SOURCE", nargs="?", help=SOURCE_HELP)
    parser.add_argument("--version", action=_VersionAction, nargs=0, default=SUPPRESS, help="print the version")
    add_option_arguments(parser, Options, ReadOptions)


def run(args: Namespace) -> None:
    source, options, read_options = args.source, parse_options(Options, args), parse_options(ReadOptions, args)
    if source is not None and source not in load_catalogue() and not os.path.isfile(source):
        source = read_data(source, args)  # a mistyped name is reported here, before any window opens
    is_session = isinstance(source, str) and source not in load_catalogue() and detect_file_kind(source) == "session"
    if is_session and (names := get_given_options(Options, args)):  # also those typed at their default value
        flags = ", ".join("--" + name.replace("_", "-") for name in names)
        raise UserError(f"{source} is a session, which has its own options, so {flags} would be ignored.")
    from dtlearn.gui.launch import launch_gui

    launch_gui(source, options, read_options)
