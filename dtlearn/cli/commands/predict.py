"""Apply a saved tree to a table, and write CSV with its predictions."""

import io
import sys
from argparse import Namespace

from dtlearn.cli.console import print_notice, show_progress
from dtlearn.cli.flags import DATA_HELP, Parser, add_option_arguments, get_given_options, parse_options
from dtlearn.files.file_kinds import detect_file_kind
from dtlearn.files.readers.read_options import ReadOptions
from dtlearn.files.tables.prediction_table import PredictionOptions, apply_tree
from dtlearn.model.errors import UserError

# The saved tree determines the columns' roles and types.
OPTIONS_FIXED_BY_TREE = (
    "target",
    "task",
    "cut",
    "class_name",
    "use",
    "ignore",
    "only",
    "nominal",
    "numeric",
    "weight_column",
    "types_file",
)


def add_arguments(parser: Parser) -> None:
    parser.add_argument("tree", metavar="TREE", help='a tree saved by "dtlearn fit DATA -o tree.json"')
    parser.add_argument("data", metavar="DATA", help=DATA_HELP)
    parser.add_argument("-o", "--output", metavar="FILE", help="write to this file, not to standard output")
    add_option_arguments(parser, PredictionOptions, ReadOptions, excluded=OPTIONS_FIXED_BY_TREE)


def run(args: Namespace) -> None:
    from dtlearn.files.serialization.trees import load_tree

    if detect_file_kind(args.tree) == "data" and not args.tree.lower().endswith(".json"):
        raise UserError(f'"{args.tree}" is not a saved tree. Save one with "dtlearn fit DATA -o tree.json".')
    tree, prediction_options = load_tree(args.tree), PredictionOptions(**get_given_options(PredictionOptions, args))
    with show_progress("Reading") as on_progress:
        predictions = apply_tree(tree, args.data, parse_options(ReadOptions, args), prediction_options, on_progress)
    for note in predictions.notes:
        print_notice(f"Note: {note}")
    if args.output is None:
        if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
            sys.stdout.reconfigure(encoding="utf-8")  # preserve the values exactly in a file
        sys.stdout.writelines(predictions.generate_csv())
    else:
        with show_progress("Writing") as on_progress:
            predictions.save(args.output, on_progress)
        print_notice(f'Saved the predictions as "{args.output}".')
