"""Grow a tree, and print or save it."""

__lazy_modules__ = ["dtlearn.export.rules.tables", "dtlearn.view.ensembles.presenter"]

from argparse import Namespace
from typing import Any

from dtlearn.cli.console import print_json, print_notice
from dtlearn.cli.flags import Parser, add_json_argument
from dtlearn.cli.sources import add_data_arguments, fit_tree, print_pruning_note, read_problem
from dtlearn.engine.ensembles.out_of_bag import compute_out_of_bag_score
from dtlearn.engine.problem import Problem
from dtlearn.files.tables.raw_table import quote_text
from dtlearn.model.ensemble import Ensemble, require_tree
from dtlearn.model.predictor import Predictor
from dtlearn.model.split_tests import HyperplaneTest, NumericTest
from dtlearn.view.ensembles.presenter import describe_ensemble_result, format_ensemble
from dtlearn.view.serialization import serialize_out_of_bag, serialize_plane
from dtlearn.view.text.tree_text import compute_training_fit, describe_training_fit, format_tree, format_tree_size


def add_arguments(parser: Parser) -> None:
    add_tree_output_arguments(parser)
    add_data_arguments(parser)


def run(args: Namespace) -> None:
    problem = read_problem(args.data, args, "fit")
    report_tree(tree := fit_tree(problem), problem, args)
    print_pruning_note(tree, problem)


def add_tree_output_arguments(parser: Parser) -> None:
    parser.add_argument("-o", "--output", metavar="FILE", help="save the tree, as JSON")
    add_json_argument(parser)


def report_tree(tree: Predictor, problem: Problem | None, args: Namespace) -> None:
    """Save and print `tree`. If `problem` is None, the training score comes from the leaf counts."""
    if args.output is not None:
        from dtlearn.files.serialization.trees import save_tree

        save_tree(tree, args.output)
        print_notice(f'Saved the tree as "{args.output}".')
    if isinstance(tree, Ensemble) and problem:
        _report_ensemble(tree, problem, args)
    elif args.json:
        print_json(serialize_tree_summary(tree, problem))
    else:
        print(f"{format_tree(require_tree(tree))}\n")
        print(f"The tree predicts {quote_text(tree.target.name)}.")
        print(f"{format_tree_size(tree)}; it {describe_training_fit(tree, problem)}.")


def _report_ensemble(ensemble: Ensemble, problem: Problem, args: Namespace) -> None:
    score = compute_out_of_bag_score(problem, ensemble)
    if not args.json:
        print(f"{format_ensemble(ensemble)}\n\nThe ensemble predicts {quote_text(ensemble.target.name)}.")
        print(f"{describe_ensemble_result(problem, ensemble, score)}")
        return
    members = [{"leaves": tree.n_leaves, "depth": tree.depth} for tree in ensemble.trees]
    record = {"ensemble": ensemble.kind, "trees": len(members), "members": members, "code": ensemble.code_words}
    print_json(serialize_tree_summary(ensemble, problem) | record | serialize_out_of_bag(ensemble, score))


def serialize_tree_summary(tree: Predictor, problem: Problem | None) -> dict[str, Any]:
    test = None if isinstance(tree, Ensemble) else require_tree(tree).root.test
    plane = {"plane": serialize_plane(test)} if isinstance(test, HyperplaneTest) else {}
    return {
        "target": tree.target.name,
        "nodes": tree.n_nodes,
        "leaves": tree.n_leaves,
        "depth": tree.depth,
        "root": test.attribute.name if test else None,
        "threshold": test.threshold if isinstance(test, NumericTest) else None,
        "train_rmse" if tree.target.is_numeric else "train_accuracy": compute_training_fit(tree, problem),
        **plane,
    }
