"""Make homework: a different sheet for each student, with worked keys and a marking table."""

from argparse import Namespace
from pathlib import Path

from dtlearn.cli.console import print_notice, show_progress
from dtlearn.cli.flags import Parser, add_option_arguments, get_given_options
from dtlearn.model.errors import UserError
from dtlearn.teach.homework import output
from dtlearn.teach.homework.topics import HomeworkRequest


def add_arguments(parser: Parser) -> None:
    parser.add_argument("-o", "--output", metavar="DIR", required=True, help="the folder, which may be new")
    parser.add_argument("--overwrite", action="store_true", help="replace the homework that DIR holds")
    add_option_arguments(parser, HomeworkRequest)


def run(args: Namespace) -> None:
    request, directory = HomeworkRequest(**get_given_options(HomeworkRequest, args)), Path(args.output)
    from dtlearn.teach.homework.files import generate_homework_files  # imports matplotlib

    with show_progress("Making sheets") as on_progress:
        files = generate_homework_files(request, on_progress)
    if (names := output.find_conflicts(directory, files)) and not args.overwrite:
        raise UserError(f"{output.describe_conflicts(directory, names)} Name another folder, or give --overwrite.")
    output.write_files(directory, files)
    print_notice(output.describe_output(directory, files, request))
