"""List the built-in data sets."""

from argparse import Namespace

from dtlearn.cli.console import print_json, print_table
from dtlearn.cli.flags import Parser, add_json_argument
from dtlearn.files.builtin import load_catalogue

JSON_KEYS = ("name", "about", "rows", "target", "source", "credit", "licence")


def add_arguments(parser: Parser) -> None:
    add_json_argument(parser)


def run(args: Namespace) -> None:
    entries = load_catalogue().values()
    if args.json:
        print_json([{key: getattr(entry, key) for key in JSON_KEYS} for entry in entries])
    else:
        print_table([(entry.name, f"{entry.rows:>4} rows", entry.about) for entry in entries])
