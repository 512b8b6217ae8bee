"""Descriptions of ensemble steps: bootstrap samples, trees, code words, bias and variance."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from dtlearn.engine.ensembles.attribute_sampling import get_sampled_attribute_count
from dtlearn.engine.ensembles.output_codes import compute_min_distance
from dtlearn.engine.problem import Problem
from dtlearn.engine.registry import get_ensemble_spec, get_tree_count
from dtlearn.model.arrays import Bools, Ints
from dtlearn.model.ensemble import Ensemble
from dtlearn.model.steps.ensembles import (
    AddTreeStep,
    AssignCodesStep,
    BootstrapStep,
    EnsembleDoneStep,
    EnsembleStep,
    LimitDepthStep,
    OutOfBagScore,
    VoteStep,
)
from dtlearn.view.ensembles.member_predictions import MemberPredictions
from dtlearn.view.growing.node_descriptions import build_sentence
from dtlearn.view.serialization import serialize_out_of_bag
from dtlearn.view.step_presenter import JsonObject, Pseudocode, StepPresenter, StepPresenters
from dtlearn.view.text.formula import (
    format_equation,
    make_formula_line,
    make_fraction_term,
    make_note,
    make_number_term,
    mark_result,
)
from dtlearn.view.text.line import Line
from dtlearn.view.text.numbers import (
    choose_precision,
    format_count,
    format_fixed,
    format_leaf_count,
    format_list,
    format_percent,
    format_ratio,
    round_half_up,
    truncate_text,
)
from dtlearn.view.text.tree_text import describe_training_fit, format_target_quantity, format_tree_size


def build_ensemble_pseudocode(problem: Problem) -> Pseudocode:
    return ENSEMBLE_PRESENTERS[str(problem.options.ensemble)].build_pseudocode(problem)


def _build_code_pseudocode(problem: Problem) -> Pseudocode:
    return [
        (f"give each class a code word of {get_tree_count(problem)} bits", "code"),
        ("for each bit:",),
        ("    grow a tree that predicts that bit of a row's class", "tree"),
        ("to predict: get a bit from each tree, and",),
        ("    take the class whose word differs in the fewest bits", "vote"),
    ]


def _build_bootstrap_lines(problem: Problem, sample_size: str) -> Pseudocode:
    clause = f", each node choosing among {format_count(get_sampled_attribute_count(problem), 'random attribute')}"
    return [
        (f"repeat {get_tree_count(problem)} times:",),
        (f"    sample {sample_size} rows as there are, with replacement", "sample"),
        (f"    grow a tree on them{clause * problem.config.samples_attributes}", "tree"),
    ]


def _build_bias_variance_pseudocode(problem: Problem) -> Pseudocode:
    return [
        *_build_bootstrap_lines(problem, "a third as many"),
        ("for each depth: limit the trees to it, and on out-of-bag rows measure",),
        ("    bias² + noise = (mean of the trees − y)², and variance = (tree − that mean)²", "depth", "vote"),
    ]


def _build_bagging_pseudocode(problem: Problem) -> Pseudocode:
    return [
        *_build_bootstrap_lines(problem, "as many"),
        ("to predict: get every tree's prediction, and",),
        (f"    take {'the class with the most votes' if problem.class_count else 'the mean'}", "vote"),
    ]


def _describe_codes(problem: Problem, step: AssignCodesStep) -> str:
    size = f"{get_tree_count(problem)} bits"
    return f"Each of the {problem.class_count} classes gets a code word of {size}, and one tree will learn each bit."


def _describe_tree(problem: Problem, step: AddTreeStep) -> str:
    if (ensemble := step.ensemble).code is None:
        return _describe_added_tree(problem, ensemble, step.out_of_bag[-1])
    task = _describe_bit_task(problem, ensemble.code, len(ensemble.trees))
    return f"{task}; it needs {format_leaf_count(ensemble.trees[-1].n_leaves)}."


def _format_tree(problem: Problem, step: AddTreeStep) -> list[Line]:
    if (ensemble := step.ensemble).code is None:
        return _format_out_of_bag_errors(problem, ensemble, step.out_of_bag, True)
    return _format_bit_groups(problem, ensemble.code, len(ensemble.trees))


def _format_summary(problem: Problem, step: EnsembleStep) -> list[Line]:
    if (ensemble := step.ensemble).code is None:
        return _format_out_of_bag_errors(problem, ensemble, step.out_of_bag, False)
    return _format_code_distance(ensemble.code)


def _collect_votes(problem: Problem, step: VoteStep) -> MemberPredictions:
    return MemberPredictions.from_row(problem, step.ensemble, step.row, step.flipped_bits)


def describe_ensemble_result(problem: Problem, ensemble: Ensemble, score: OutOfBagScore | None) -> str:
    n = len(ensemble.trees)
    if score is None or score.ensemble_error is None:
        return (
            f"The ensemble of {format_count(n, 'tree')} "
            f"{describe_training_fit(ensemble, problem)}, an optimistic estimate."
        )
    return ENSEMBLE_PRESENTERS[ensemble.kind].describe_error(ensemble, score.ensemble_error)


def _describe_out_of_bag_error(ensemble: Ensemble, error: float) -> str:
    return (
        f"The ensemble of {format_count(len(ensemble.trees), 'tree')} has an out-of-bag error of "
        f"{format_ensemble_error(ensemble, error)}: an estimate for new data that needs no test set."
    )


def _describe_error_of_mean(ensemble: Ensemble, error: float) -> str:
    return (
        "Averaging the trees (bagging) keeps the bias and reduces the variance: the squared error is "
        f"{format_fixed(error, choose_precision([error]))}, and the RMSE {format_ensemble_error(ensemble, error)}."
    )


def format_ensemble(ensemble: Ensemble) -> str:
    """Return one summary line for each tree of `ensemble`, then any code words."""
    lines = []
    for number, tree in enumerate(ensemble.trees, 1):
        root = f", root {truncate_text(test.question, 40)}" if (test := tree.root.test) else ""
        lines.append(f"tree {number:>{len(str(len(ensemble.trees)))}}: {format_tree_size(tree)}{root}")
    if ensemble.code is not None:
        lines += [
            "",
            *(f"{word}  {label}" for word, label in zip(ensemble.code_words, ensemble.target.labels, strict=True)),
        ]
    return "\n".join(lines)


def describe_member(problem: Problem) -> str:
    """Describe the training data of one tree of an ensemble."""
    number = problem.options.member
    if get_ensemble_spec(problem).draw_row_counts is None:
        return (
            f"Tree {number} learns bit {number} of the code word of each row's class, "
            f"from all {format_count(len(problem.training_samples))}."
        )
    text = (
        f"Tree {number} learns from its bootstrap sample: "
        f"{format_count(len(problem.training_samples), 'different row')}"
    )
    return build_sentence(text, ", each weighted by how often it was sampled")


def format_ensemble_error(ensemble: Ensemble, error: float) -> str:
    return (
        f"{format_target_quantity(ensemble, error**0.5)} (RMSE)"
        if ensemble.target.is_numeric
        else format_percent(error)
    )


def _describe_bootstrap(draw_counts: Ints, number: int) -> str:
    text, oob_count = (
        f"For tree {number} we sample {format_count(len(draw_counts))} with replacement",
        int((draw_counts == 0).sum()),
    )
    if not oob_count:
        return f"{text}; by chance, none is out-of-bag."
    return f"{text}: some are repeated, and {oob_count:,} {'is' if oob_count == 1 else 'are'} not sampled (out-of-bag)."


def _describe_added_tree(problem: Problem, ensemble: Ensemble, score: OutOfBagScore) -> str:
    number = len(ensemble.trees)
    text = f"Tree {number} has {format_leaf_count(ensemble.trees[-1].n_leaves)}"
    if number == 1 and problem.config.samples_attributes:
        return (
            f"{text}; each node considered only {get_sampled_attribute_count(problem)} of the "
            f"{format_count(len(ensemble.attributes), 'attribute')}, sampled at random."
        )
    if score.tree_error is None or score.ensemble_error is None:
        return f"{text}; it has no out-of-bag row to be tested on."
    tree_error = format_ensemble_error(ensemble, score.tree_error)
    text += f", and an error of {tree_error} on its {format_count(score.tree_row_count, 'out-of-bag row')}"
    return build_sentence(
        text, f"; the ensemble's is {format_ensemble_error(ensemble, score.ensemble_error)}" * (number > 1)
    )


def _format_bootstrap_calculation(draw_counts: Ints) -> list[Line]:
    n, oob_count = len(draw_counts), int((draw_counts == 0).sum())
    return [
        make_formula_line(r"P(\text{one draw misses a given row}) = 1 - \frac{1}{#1}", str(n), role="note"),
        make_formula_line(
            r"\text{expected out-of-bag proportion} = (1 - \frac{1}{#1})^#1 \approx #2",
            str(n),
            format_fixed((1 - 1 / n) ** n),
        ),
        *mark_result([format_equation("out-of-bag proportion", make_fraction_term(oob_count, n), oob_count / n, 3)]),
    ]


def _format_out_of_bag_errors(
    problem: Problem, ensemble: Ensemble, scores: tuple[OutOfBagScore, ...], is_new: bool
) -> list[Line]:
    last, tree_errors = scores[-1], [score.tree_error for score in scores if score.tree_error is not None]
    if last.ensemble_error is None:
        return [make_note("Every row is in every sample, so there is no out-of-bag error.")]

    def format_error(name: str, value: float, row_count: int) -> Line:
        if not problem.class_count or problem.data.weights is not None:
            return Line(f"{name} = {format_ensemble_error(ensemble, value)}, on {format_count(row_count)}")
        return Line(f"{name} = {format_ratio(value * row_count, row_count)}")

    tree_line = Line(f"error of one tree, on average = {format_ensemble_error(ensemble, float(np.mean(tree_errors)))}")
    if is_new and last.tree_error is not None:
        tree_line = format_error(f"error of tree {len(scores)} alone", last.tree_error, last.tree_row_count)
    return [
        tree_line,
        *mark_result([format_error("out-of-bag error", last.ensemble_error, last.ensemble_row_count)]),
        make_note("Each row is predicted only by the trees whose samples omit it."),
    ]


def _group_classes_by_bit(problem: Problem, code: Bools, number: int) -> list[list[str]]:
    """Return the labels of the classes whose bit `number` is 0, and of those where it is 1."""
    labels = [truncate_text(label, 14) for label in problem.data.target.labels]
    return [[labels[c] for c in np.flatnonzero(code[:, number - 1] == bit)] for bit in (0, 1)]


def _describe_bit_task(problem: Problem, code: Bools, number: int) -> str:
    smaller_group = min(_group_classes_by_bit(problem, code, number), key=len)
    max_items = 6 if len("".join(smaller_group)) < 30 else 3
    return (
        f"Tree {number} learns bit {number}, "
        f"which separates {format_list(smaller_group, max_items)} from the other classes"
    )


def _format_bit_groups(problem: Problem, code: Bools, number: int) -> list[Line]:
    return [
        Line(f"bit {number} = {bit} for {format_list(group, max_items=8)}")
        for bit, group in enumerate(_group_classes_by_bit(problem, code, number))
    ]


def _format_code_distance(code: Bools) -> list[Line]:
    min_distance = compute_min_distance(code)
    return [
        Line(f"The two closest code words differ in {format_count(min_distance, 'bit')}."),
        Line(
            f"wrong bits always corrected = ({min_distance} − 1)/2{', rounded down' * (min_distance % 2 == 0)} = "
            f"{(min_distance - 1) // 2}",
            "result",
        ),
        *[make_note("With so few bits, an error is not always corrected.")] * (min_distance < 3),
    ]


def _describe_trade_off(problem: Problem, step: LimitDepthStep) -> str:
    decomposition, depth = step.decomposition, step.depth
    if depth == 0:
        return (
            f"At depth 0, each of {len(step.ensemble.trees)} trees predicts a constant: "
            "they nearly agree (low variance), but underfit (high bias)."
        )
    decimals = choose_precision([decomposition.error[decomposition.best_depth]])
    changes = []
    for name, values in (("bias² + noise", decomposition.bias), ("variance", decomposition.variance)):
        before, after = (format_fixed(values[index], decimals) for index in (depth - 1, depth))
        verb = "stays at" if before == after else "falls to" if values[depth] < values[depth - 1] else "rises to"
        changes.append(f"{name} {verb} {after}")
    # Compare the errors as displayed, so that a smaller improvement does not count.
    best = int(np.argmin([round_half_up(error, decimals) for error in decomposition.error.tolist()]))
    conclusion = ": their sum is lowest here" if depth == best else ": the trees overfit" * (depth > best)
    return build_sentence(f"At depth {depth}, {changes[0]} and {changes[1]}", conclusion)


def _format_decomposition(problem: Problem, step: LimitDepthStep) -> list[Line]:
    decomposition, depth = step.decomposition, step.depth
    decimals = choose_precision([decomposition.error[decomposition.best_depth]])
    bias, variance = (
        make_number_term(values[depth], decimals) for values in (decomposition.bias, decomposition.variance)
    )
    return [
        make_formula_line(
            r"\text{bias}^2 + \text{noise} = \text{mean of }(\text{trees' mean} - y)^2 = #1", bias.expression
        ),
        make_formula_line(
            r"\text{variance} = \text{mean of }(\text{tree} - \text{trees' mean})^2 = #1", variance.expression
        ),
        *mark_result(
            [format_equation("squared error of one tree", bias + variance, decomposition.error[depth], decimals)]
        ),
        make_note(f"Measured on {format_count(decomposition.row_count)}, each by the trees whose samples omit it."),
    ]


def _serialize_decomposition(step: LimitDepthStep) -> JsonObject:
    depth, parts = step.depth, step.decomposition
    return {"depth": depth, "bias_and_noise": parts.bias[depth], "variance": parts.variance[depth]}


class EnsemblePresenter(NamedTuple):
    build_pseudocode: Callable[[Problem], Pseudocode]
    describe_error: Callable[[Ensemble, float], str] = _describe_out_of_bag_error


ENSEMBLE_PRESENTERS = {
    "bagging": EnsemblePresenter(_build_bagging_pseudocode),
    "forest": EnsemblePresenter(_build_bagging_pseudocode),
    "ecoc": EnsemblePresenter(_build_code_pseudocode),
    "bias-variance": EnsemblePresenter(_build_bias_variance_pseudocode, _describe_error_of_mean),
}
PRESENTERS: StepPresenters = {
    BootstrapStep: StepPresenter(
        lambda problem, step: _describe_bootstrap(step.draw_counts, len(step.ensemble.trees) + 1),
        lambda problem, step: _format_bootstrap_calculation(step.draw_counts),
    ),
    AssignCodesStep: StepPresenter(_describe_codes, _format_summary),
    AddTreeStep: StepPresenter(
        _describe_tree,
        _format_tree,
        lambda step: serialize_out_of_bag(step.ensemble, step.out_of_bag[-1]) if step.out_of_bag else {},
    ),
    VoteStep: StepPresenter(
        lambda problem, step: _collect_votes(problem, step).describe_prediction(),
        lambda problem, step: _collect_votes(problem, step).format_calculation(),
    ),
    LimitDepthStep: StepPresenter(_describe_trade_off, _format_decomposition, _serialize_decomposition),
    EnsembleDoneStep: StepPresenter(
        lambda problem, step: describe_ensemble_result(problem, step.ensemble, (None, *step.out_of_bag)[-1]),
        _format_summary,
    ),
}
