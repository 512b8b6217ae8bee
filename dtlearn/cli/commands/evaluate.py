"""Score a method on rows that its trees have not seen."""

from argparse import Namespace
from functools import partial
from typing import Any

from dtlearn.cli.console import print_json, print_notice, show_progress
from dtlearn.cli.flags import Parser, add_json_argument, parse_options
from dtlearn.cli.sources import add_data_arguments, read_data, read_matching_data
from dtlearn.engine.config.options import Options
from dtlearn.engine.evaluation.validation import DEFAULT_FOLD_COUNT, Evaluation, evaluate_method
from dtlearn.engine.registry import METHODS
from dtlearn.view.evaluation.report import format_evaluation, format_evaluation_warning


def add_arguments(parser: Parser) -> None:
    add_scheme = partial(parser.add_argument, heading="Test set (one of these, or --test-share)")
    add_scheme("--folds", metavar="K", type=int, help=f"stratified cross-validation (default: {DEFAULT_FOLD_COUNT})")
    add_scheme("--leave-one-out", action="store_true", help="one fold for each row")
    add_scheme("--test", metavar="FILE", help="a table to use as the test set")
    add_json_argument(parser)
    add_data_arguments(parser)


def run(args: Namespace) -> None:
    options, data = parse_options(Options, args), read_data(args.data, args)
    test, validation = (
        None if name is None else read_matching_data(data, name, args) for name in (args.test, args.validation)
    )
    with show_progress("Evaluating") as on_progress:
        result = evaluate_method(data, options, args.folds, args.leave_one_out, test, validation, on_progress)
    for note in result.notes:
        print_notice(f"Note: {note}")
    if not args.json:
        print(format_evaluation(result, "tests" if METHODS[options.method].defaults.scores_splits else "planes"))
        return
    if format_evaluation_warning(result):
        print_notice(f"Note: {format_evaluation_warning(result)}")
    print_json(_serialize_evaluation(result))


def _serialize_evaluation(result: Evaluation) -> dict[str, Any]:
    record = {
        "scheme": result.scheme,
        "rows": len(result.samples),
        "trees": len(result.leaves),
        "mean_leaves": result.mean_leaves,
        "mean_tests": result.mean_tests,
        "used_for": result.used_for or None,
        "training_overlap": result.training_overlap,
        "validation_overlap": result.validation_overlap,
    }
    if result.target.is_numeric:
        return {"rmse": result.rmse, "mae": result.mae, "r2": result.r_squared, "confusion": None, **record}
    return {
        "accuracy": result.accuracy,
        "classes": result.target.labels,
        "confusion": [[int(n) if n.is_integer() else n for n in row] for row in result.confusion.tolist()],
        "precision": result.precision,
        "recall": result.recall,
        **record,
    }
