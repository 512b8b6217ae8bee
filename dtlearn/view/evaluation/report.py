"""Text and tables for an evaluation."""

from dtlearn.engine.evaluation.validation import Evaluation
from dtlearn.view.graphics.style import replace_control_characters
from dtlearn.view.text.numbers import (
    choose_precision,
    format_count,
    format_fixed,
    format_percent,
    format_trimmed,
    format_weight,
    truncate_text,
)

UNDEFINED_TEXT = "–"  # for a proportion with denominator 0


def format_evaluation_title(evaluation: Evaluation) -> str:
    """Return the evaluation scheme and the number of rows scored."""
    size, kind = format_count(len(evaluation.samples)), "" if evaluation.target.is_numeric else "stratified "
    return {
        "cross-validation": f"{len(evaluation.leaves)}-fold {kind}cross-validation on {size}",
        "leave-one-out": f"Leave-one-out cross-validation on {size}",
        "hold-out": f"Test set of {size}",
        "test file": f"Test set of {size} from {truncate_text(evaluation.data.name)}",
        "training": f"Training set of {size}",
        "pruning": f"Validation set of {size}",
    }[evaluation.scheme]


def format_evaluation_warning(evaluation: Evaluation) -> str:
    """Return a warning if the scored rows were used to fit the model, or else ""."""
    if evaluation.used_for:
        return f"These rows were used for {evaluation.used_for}, so the score is an optimistic estimate for new data."
    counts = {"training": evaluation.training_overlap, "validation": evaluation.validation_overlap}
    overlaps = [
        f"{shared:,} of the {format_count(len(evaluation.samples), 'test row')} "
        + (f"is also a {table} row" if shared == 1 else f"are also {table} rows")
        for table, shared in counts.items()
        if shared
    ]
    return f"{', and '.join(overlaps)}, so the score is optimistic." if overlaps else ""


def format_metrics(evaluation: Evaluation, tests: str = "tests") -> list[tuple[str, str]]:
    """Return the name and formatted value of each overall metric."""
    mean = "mean " if len(evaluation.leaves) > 1 else ""
    sizes = [
        (f"{mean}leaves", format_trimmed(evaluation.mean_leaves, 2)),
        (f"{mean}{tests}", format_trimmed(evaluation.mean_tests, 2)),
    ]
    if not evaluation.target.is_numeric:
        correct_text = (
            f"{format_weight(float(evaluation.confusion.trace()))} of {format_weight(evaluation.samples.weight)}"
        )
        return [("accuracy", f"{format_percent(evaluation.accuracy)} ({correct_text})"), *sizes]
    decimals, r_squared = choose_precision([evaluation.rmse]), evaluation.r_squared
    errors = [("RMSE", format_fixed(evaluation.rmse, decimals)), ("MAE", format_fixed(evaluation.mae, decimals))]
    return [*errors, ("R²", UNDEFINED_TEXT if r_squared is None else format_fixed(r_squared)), *sizes]


def format_confusion_table(evaluation: Evaluation) -> list[list[str]]:
    """Return the matrix: actual classes with recall by predicted classes with precision."""
    labels = [truncate_text(replace_control_characters(label), 20) for label in evaluation.target.labels]
    body = zip(labels, evaluation.confusion.tolist(), evaluation.recall, strict=True)
    return [
        ["actual \\ predicted", *labels, "recall"],
        *([label, *map(format_weight, counts), format_optional_percent(recall)] for label, counts, recall in body),
        ["precision", *map(format_optional_percent, evaluation.precision), ""],
    ]


def format_evaluation(evaluation: Evaluation, tests: str = "tests") -> str:
    """Format `evaluation` as plain text. `tests` is the label of the test count."""
    lines = [format_evaluation_title(evaluation), *filter(None, [format_evaluation_warning(evaluation)]), ""]
    lines += [f"{name:<12} {value}" for name, value in format_metrics(evaluation, tests)]
    if not evaluation.target.is_numeric:
        table = format_confusion_table(evaluation)
        first, *widths = (max(map(len, column)) for column in zip(*table, strict=True))
        cells = ([name.ljust(first), *map(str.rjust, rest, widths, strict=False)] for name, *rest in table)
        lines += ["", *("  ".join(row).rstrip() for row in cells)]
    return "\n".join(lines)


def format_optional_percent(fraction: float | None) -> str:
    return UNDEFINED_TEXT if fraction is None else format_percent(fraction)
