"""List the lessons, and how far you have got."""

from argparse import Namespace

from dtlearn.cli.console import print_json, print_table
from dtlearn.cli.flags import Parser, add_json_argument
from dtlearn.files.lesson_progress import format_lesson_progress, list_builtin_lessons, read_lesson_title


def add_arguments(parser: Parser) -> None:
    add_json_argument(parser)


def run(args: Namespace) -> None:
    rows = [
        (name, read_lesson_title(path), format_lesson_progress(path)) for name, path in list_builtin_lessons().items()
    ]
    if args.json:
        print_json([dict(zip(("name", "title", "progress"), row, strict=True)) for row in rows])
    else:
        print_table([(name, f"{n:>2}. {title}", status) for n, (name, title, status) in enumerate(rows, 1)])
