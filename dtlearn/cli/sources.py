"""Loading of a data set, problem or tree from the DATA or SOURCE argument."""

import os
from argparse import Namespace

from dtlearn.cli.console import print_notice, show_progress
from dtlearn.cli.flags import DATA_HELP, SOURCE_HELP, Parser, add_option_arguments, get_given_options, parse_options
from dtlearn.engine import training
from dtlearn.engine.config.applicability import collect_notes
from dtlearn.engine.config.options import Options
from dtlearn.engine.problem import Problem
from dtlearn.engine.problem_setup import build_problem
from dtlearn.files.builtin import load_catalogue
from dtlearn.files.file_kinds import detect_file_kind
from dtlearn.files.inference.schema_matching import load_matching
from dtlearn.files.loading import load_dataset
from dtlearn.files.readers.read_options import ReadOptions
from dtlearn.model.dataset import Dataset
from dtlearn.model.ensemble import Ensemble, select_member
from dtlearn.model.errors import UserError
from dtlearn.model.predictor import Predictor

LARGE_TREE_NODES = 1000


def add_data_arguments(parser: Parser) -> None:
    """Add the DATA argument, with all reading and learning options."""
    parser.add_argument("data", metavar="DATA", help=DATA_HELP)
    _add_learning_arguments(parser)


def add_source_arguments(parser: Parser) -> None:
    """Add the SOURCE argument, which may also be a saved tree, with the same options."""
    parser.add_argument("source", metavar="SOURCE", help=SOURCE_HELP)
    _add_learning_arguments(parser)


def _add_learning_arguments(parser: Parser) -> None:
    parser.add_argument("--validation", metavar="FILE", help="a table of other rows, to prune with")
    add_option_arguments(parser, Options, ReadOptions)


def is_saved_tree(source: str) -> bool:
    return source not in load_catalogue() and os.path.isfile(source) and detect_file_kind(source) == "tree"


def read_data(source: str, args: Namespace, is_quiet: bool = False) -> Dataset:
    """Read `source` with the options in `args`. Unless `is_quiet`, print the reader's notes to
    stderr.
    """
    if is_saved_tree(source):
        raise UserError(f'"{source}" is a saved tree, but data are needed here. To read it, use "dtlearn rules".')
    with show_progress("Reading") as on_progress:
        data = load_dataset(source, parse_options(ReadOptions, args), on_progress)
    for note in () if is_quiet else data.notes:
        print_notice(f"Note: {note}")
    return data


def read_problem(source: str, args: Namespace, command: str = "rules") -> Problem:
    options = parse_options(Options, args)  # validate before reading a large file
    data, validation_source = read_data(source, args), getattr(args, "validation", None)
    problem = build_problem(
        data,
        options,
        validation=None if validation_source is None else read_matching_data(data, validation_source, args),
    )
    for note in collect_notes(problem, options, command):
        print_notice(f"Note: {note}")
    return problem


def read_matching_data(reference: Dataset | Predictor, source: str, args: Namespace) -> Dataset:
    """Read `source` with the column types of `reference`, rather than inferring them."""
    with show_progress("Reading") as on_progress:
        data = load_matching(
            source, reference.attributes, reference.target, parse_options(ReadOptions, args), on_progress
        )
    for note in data.notes:
        print_notice(f"Note on {data.name}: {note}")
    return data


def fit_tree(problem: Problem) -> Predictor:
    with show_progress("Growing"):
        return training.fit_model(problem)


def print_pruning_note(tree: Predictor, problem: Problem | None) -> None:
    """Suggest a pruner if `tree` is one large tree that was grown for `problem` without any."""
    if (
        problem
        and problem.config.prune == "none"
        and not isinstance(tree, Ensemble)
        and tree.n_nodes >= LARGE_TREE_NODES
    ):
        print_notice(
            f"Note: The tree has {tree.n_nodes:,} nodes and is not pruned, so it probably overfits. "
            "For a smaller tree, give --prune cost-complexity, or --max-depth."
        )


def read_tree(source: str, args: Namespace) -> Predictor:
    """Load `source` if it is a saved tree; otherwise fit a tree to it."""
    if not is_saved_tree(source):
        problem = read_problem(source, args)
        print_pruning_note(grown := fit_tree(problem), problem)
        return grown
    validation_flags = ["validation"] if getattr(args, "validation", None) else []
    learning = [name for name in get_given_options(Options, args) if name != "member"]
    if unusable := [*learning, *get_given_options(ReadOptions, args), *validation_flags]:
        flag = "--" + unusable[0].replace("_", "-")
        raise UserError(f'"{source}" is a finished tree, which {flag} cannot change. Name its data instead.')
    from dtlearn.files.serialization.trees import load_tree

    tree = load_tree(source)
    if args.member and not isinstance(tree, Ensemble):
        raise UserError(f'"{source}" is one tree, not an ensemble. Leave out --member.')
    return select_member(tree, args.member) if args.member else tree
