"""Prune a saved tree, with or without data."""

from argparse import Namespace
from dataclasses import replace

from dtlearn.cli.commands.fit import add_tree_output_arguments, report_tree
from dtlearn.cli.console import print_notice, show_progress
from dtlearn.cli.flags import Parser, add_option_arguments, get_given_options, parse_options
from dtlearn.cli.sources import read_data, read_matching_data
from dtlearn.engine import training
from dtlearn.engine.config.applicability import collect_notes
from dtlearn.engine.config.options import TRAINING_ONLY_OPTIONS, Options
from dtlearn.engine.problem_setup import build_pruning_problem
from dtlearn.files.builtin import load_catalogue
from dtlearn.files.readers.read_options import ReadOptions
from dtlearn.files.serialization.trees import load_tree
from dtlearn.model.errors import UserError
from dtlearn.model.option_spec import describe_ignored

OPTIONS_FIXED_BY_TREE = ("target", "task", "cut", "class_name", "use", "ignore", "only", "nominal", "numeric")


def add_arguments(parser: Parser) -> None:
    parser.add_argument("tree", metavar="TREE", help='a tree that "dtlearn fit -o" saved')
    parser.add_argument("data", metavar="DATA", nargs="?", help="the rows that grew it, or others to prune with")
    parser.add_argument("--validation", metavar="FILE", help="the same as DATA")
    add_tree_output_arguments(parser)
    add_option_arguments(parser, Options, ReadOptions, excluded=(*TRAINING_ONLY_OPTIONS, *OPTIONS_FIXED_BY_TREE))


def run(args: Namespace) -> None:
    if args.data and args.validation:
        raise UserError("A saved tree is pruned with one table. Give DATA or --validation, not both.")
    if args.validation and not args.pre_prune and args.prune is None:
        args.prune = "reduced-error"
    options, tree, source = parse_options(Options, args), load_tree(args.tree), args.data or args.validation
    data = None
    if source is not None:
        data = read_matching_data(tree, source, args)
    if data is not None and source in load_catalogue():  # it may define a validation set
        data = replace(data, validation=read_data(source, args, is_quiet=True).validation)
    problem = build_pruning_problem(tree, options, data)
    training.validate_pruner_given(problem)
    notes = collect_notes(problem, options, "prune")
    if source is None:
        notes += describe_ignored(
            parse_options(ReadOptions, args), dict.fromkeys(get_given_options(ReadOptions, args), "no data are read")
        )
    for note in notes:
        print_notice(f"Note: {note}")
    with show_progress("Pruning"):
        pruned = training.fit_model(problem)
    report_tree(pruned, problem, args)
