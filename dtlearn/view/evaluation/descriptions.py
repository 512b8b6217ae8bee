"""The sentences that replace the step's description while an evaluation tab is visible."""

from dtlearn.engine.evaluation.error_curve import ErrorCurvePoint
from dtlearn.engine.evaluation.validation import Evaluation
from dtlearn.view.evaluation.report import format_evaluation_title, format_metrics
from dtlearn.view.evaluation.tree_comparison import ComparedTree
from dtlearn.view.text.numbers import choose_precision, format_fixed, format_leaf_count, format_percent


def describe_evaluation(evaluation: Evaluation) -> str:
    name, value = format_metrics(evaluation)[0]
    return f"{format_evaluation_title(evaluation)}: the {name} is {value}."


def describe_error_curve(points: list[ErrorCurvePoint], cursor: int, is_numeric: bool) -> str:
    """Describe the last of `points` at or before step `cursor`; "" if there is none."""
    point = next((point for point in reversed(points) if point.step_index <= cursor), None)
    if point is None:
        return ""
    errors = {name: error for name in ("training", "test") if (error := getattr(point, name)) is not None}
    decimals = choose_precision(errors.values())
    clauses = (
        f"the {name} RMSE is {format_fixed(error, decimals)}"
        if is_numeric
        else f"the {name} error is {format_percent(error)}"
        for name, error in errors.items()
    )
    return f"With {format_leaf_count(point.leaf_count)}, {' and '.join(clauses)}."


def describe_comparison(left: ComparedTree, right: ComparedTree) -> str:
    return f"Left: {left.metrics_text}. Right: {right.metrics_text}.".replace(" ·", ",")
