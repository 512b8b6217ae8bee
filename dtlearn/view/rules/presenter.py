"""Descriptions, calculations and pseudocode of the rule simplification steps."""

from dtlearn.engine.problem import Problem
from dtlearn.engine.pruning.error_based import uses_training_error
from dtlearn.model.conditions import Condition
from dtlearn.model.rule_list import Rule
from dtlearn.model.steps.rules import (
    AddDefaultRuleStep,
    CompareConditionsStep,
    CompareRuleStep,
    DropConditionStep,
    DropRuleStep,
    ListRulesStep,
    OrderRulesStep,
    RuleErrorEstimate,
    RuleRemovalReason,
    SimplificationDoneStep,
    SimplificationStep,
)
from dtlearn.view.rules import selection
from dtlearn.view.rules.text import format_list_rule
from dtlearn.view.step_presenter import Pseudocode, StepPresenter, StepPresenters
from dtlearn.view.text.line import Line
from dtlearn.view.text.numbers import (
    choose_decimals,
    format_count,
    format_fixed,
    format_list,
    format_percent,
    format_weight,
    truncate_text,
)
from dtlearn.view.text.tree_text import format_statistics

MAX_LISTED_LINES = 12

REMOVAL_DESCRIPTIONS = {
    RuleRemovalReason.NO_ROWS: "This rule covers no training row, so it is removed.",
    RuleRemovalReason.NO_CONDITIONS: "No condition is left, so the rule is removed: the default rule covers any row.",
    RuleRemovalReason.DUPLICATE: "The rule is now the same as an earlier one, so it is removed.",
    RuleRemovalReason.SAVES_NO_ERRORS: "The rule does not reduce the errors, so it is removed.",
}
INITIAL_NOTES = (
    Line("A rule’s error is estimated as in C4.5’s pruning, by the upper bound U(errors, covered).", "note"),
    Line("A missing value meets no condition, so rules count whole rows.", "note"),
)
ORDER_NOTES = (
    Line("A class counts only rows that no earlier class covers. In a tie, the first class is chosen.", "note"),
    Line("Within a class, the rule with the lowest estimated error goes first.", "note"),
)
PSEUDOCODE = {
    "list-rules": "write a rule for each leaf",
    "weigh-conditions": "for each rule: estimate its error without each condition",
    "drop-condition": "    if the lowest is no worse: drop that condition, and repeat",
    "drop-useless": "    drop a rule with no rows, no conditions, or a duplicate",
    "encode-rules": "for each class: count the bits in each of its rules",
    "select-rules": "    find the subset with the shortest description",
    "drop-unselected": "    drop its other rules",
    "order-rules": "order the classes by the false positives of their rules",
    "add-default": "add a default for the rows that no rule covers",
    "weigh-rule": "for each rule, from the last: count the errors without it",
    "drop-rule": "    if they do not increase: drop the rule",
    "simplified": "compare the rules with the tree",
}


def build_rule_pseudocode(problem: Problem) -> Pseudocode:
    return [(text, key) for key, text in PSEUDOCODE.items()] if problem.options.simplify else []


def _describe_list(problem: Problem, step: ListRulesStep) -> str:
    size = format_count(len(step.rules), "rule")
    return f"The tree gives {size}. Any condition can be removed from a rule, even the root's test."


def _describe_dropped_condition(problem: Problem, step: DropConditionStep) -> str:
    coverage = f"{_format_rule_name(step)} now covers {_format_coverage(step.rule)}"
    return f"“{_format_condition(step.condition)}” is removed, and {coverage}."


def _format_rule(problem: Problem, step: DropConditionStep | DropRuleStep | CompareConditionsStep) -> list[Line]:
    return [_format_rule_line(step, step.rule)]


def _format_order(problem: Problem, step: OrderRulesStep) -> list[Line]:
    lines = [Line(f"{_format_class(problem, c)}: {format_count(n, 'false positive')}") for c, n in step.classes]
    return [*_truncate_lines(lines), *ORDER_NOTES] if lines else []


def _format_rule_check(problem: Problem, step: CompareRuleStep) -> list[Line]:
    return [
        _format_rule_line(step, step.rule),
        Line(f"rows that meet this rule first = {format_weight(step.samples.weight)}"),
        Line(f"errors on them with the rule = {format_weight(step.errors_with)}"),
        Line(f"errors if the later rules classify them = {format_weight(step.errors_without)}", "result"),
    ]


def _describe_condition_check(problem: Problem, step: CompareConditionsStep) -> str:
    current, *rates = _format_rates([step.estimate, *(estimate for _, estimate in step.estimates_without)])
    name, lowest = _format_rule_name(step), rates[step.best_index]
    if step.is_dropped:
        condition = _format_condition(step.estimates_without[step.best_index][0])
        return f"Without “{condition}”, the estimated error of {name} is no higher: {lowest} against {current}."
    return f"Every condition of {name} is needed: its estimated error is {current}, and at least {lowest} without one."


def _describe_rule_check(problem: Problem, step: CompareRuleStep) -> str:
    if len(step.samples) == 0:
        return f"Earlier rules cover every row that {_format_rule_name(step)} covers, so it classifies none."
    errors = f"{format_count(step.errors_with, 'error')} with it, and {format_weight(step.errors_without)} without"
    conclusion = "it is not needed" if step.is_dropped else "it is kept"
    return (
        f"{_format_rule_name(step).capitalize()} classifies "
        f"{format_count(step.samples.weight)}: {errors}, so {conclusion}."
    )


def _describe_order(problem: Problem, step: OrderRulesStep) -> str:
    if not step.classes:
        return "No rule is left to put in order."
    first = _format_class(problem, step.classes[0][0])
    if len(step.classes) == 1:
        return f"Every remaining rule predicts {first}. They are sorted by estimated error, lowest first."
    return f"Rules may overlap, so order matters. Those for {first} come first: they have the fewest false positives."


def _describe_default(problem: Problem, step: AddDefaultRuleStep) -> str:
    default = _format_class(problem, step.rule.prediction)
    if step.rule.coverage == 0:
        return f"The rules cover every training row, so the default is the majority class, {default}."
    reason = "which is tied for the majority" if len(step.tied_classes) > 1 else "their majority class"
    return f"The rules leave {format_count(step.rule.coverage)} uncovered, so the default is {default}, {reason}."


def _format_uncovered_rows(problem: Problem, step: AddDefaultRuleStep) -> list[Line]:
    scope, statistics = (
        ("uncovered", step.rule.statistics) if step.rule.coverage else ("all", step.tree.root.statistics)
    )
    lines = [Line(f"{scope} rows: {format_statistics(step.tree, statistics)}")]
    if step.rule.coverage and len(step.tied_classes) > 1:
        tied = format_list([_format_class(problem, code) for code in step.tied_classes])
        lines.append(Line(f"{tied} tie, so the class with more training rows is chosen, or else the first.", "note"))
    return [*lines, Line(format_list_rule(step.rules, step.rule), "result")]


def _format_estimates(problem: Problem, step: CompareConditionsStep) -> list[Line]:
    estimates = [step.estimate, *(estimate for _, estimate in step.estimates_without)]
    names = ["all conditions", *(f"without {_format_condition(condition)}" for condition, _ in step.estimates_without)]
    best_index = step.best_index + 1 if step.is_dropped else 0
    lines = [
        Line(
            f"{name}: {format_weight(errors)} wrong of {format_weight(covered)}, "
            f"U({format_weight(errors)}, {format_weight(covered)}) = {rate}",
            "result" if index == best_index else "work",
            f"{name}: {rate}",
        )
        for index, (name, (covered, errors, _), rate) in enumerate(
            zip(names, estimates, _format_rates(estimates), strict=True)
        )
    ]
    level = format_percent(problem.config.confidence)
    bound = "the training error rate" if uses_training_error(problem) else "an upper bound on the error rate"
    return [*lines, Line(f"At confidence {level}, U is {bound}.", "note")]


def _describe_comparison(problem: Problem, step: SimplificationDoneStep) -> str:
    rule_count, total_weight = len(step.rules) - 1, problem.training_samples.weight
    size = f"{format_count(rule_count, 'rule')} and a default" if rule_count else "Only the default"
    start = f"{size} {'are' if rule_count else 'is'} left."
    if len(step.samples) == 0:
        return f"{start} The list agrees with the tree on every training row; on other rows it may not."
    differing = f"{format_weight(step.samples.weight)} of {format_count(total_weight)}"
    errors = f"{format_count(step.rule_errors, 'error')}; the tree makes {format_weight(step.tree_errors)}"
    return f"{start} The list differs from the tree on {differing}, and makes {errors}."


def _format_differences(problem: Problem, step: SimplificationDoneStep) -> list[Line]:
    data = problem.data
    predictions = zip(step.samples.rows.tolist(), step.tree_predictions, step.rule_predictions, strict=True)
    differences = [
        Line(
            f"row {data.get_row_name(row)} is {_format_class(problem, data.y[row])}: "
            f"the tree predicts {_format_class(problem, by_tree)}, the rules {_format_class(problem, by_rules)}"
        )
        for row, by_tree, by_rules in predictions
    ]
    return [
        Line(
            f"training errors: tree {format_weight(step.tree_errors)}, rules {format_weight(step.rule_errors)}",
            "result",
        ),
        *_truncate_lines(differences),
        Line("From here on, a row counts only for the first rule that it meets.", "note"),
    ]


def _truncate_lines(lines: list[Line]) -> list[Line]:
    if len(lines) <= MAX_LISTED_LINES + 1:
        return lines
    return [*lines[:MAX_LISTED_LINES], Line(f"and {len(lines) - MAX_LISTED_LINES} more", "note")]


def _format_rule_name(step: SimplificationStep) -> str:
    assert step.rule_index is not None
    return f"rule {step.rule_index + 1}"


def _format_rule_line(step: SimplificationStep, rule: Rule) -> Line:
    return Line(format_list_rule(step.rules, rule, brief=True))


def _format_rates(estimates: list[RuleErrorEstimate]) -> list[str]:
    decimals = choose_decimals(estimate.rate for estimate in estimates)
    return [format_fixed(estimate.rate, decimals) for estimate in estimates]


def _format_coverage(rule: Rule) -> str:
    return (
        f"{format_count(rule.coverage)}, {format_weight(rule.errors) if rule.errors else 'none'} of them misclassified"
    )


def _format_condition(condition: Condition) -> str:
    return truncate_text(condition.format_text(brief=True), 45)


def _format_class(problem: Problem, code: float) -> str:
    return truncate_text(problem.data.target.format_value(code), 25)


PRESENTERS: StepPresenters = {
    ListRulesStep: StepPresenter(_describe_list, lambda problem, step: [*INITIAL_NOTES]),
    CompareConditionsStep: StepPresenter(
        _describe_condition_check, lambda problem, step: _format_rule(problem, step) + _format_estimates(problem, step)
    ),
    DropConditionStep: StepPresenter(_describe_dropped_condition, _format_rule),
    DropRuleStep: StepPresenter[DropRuleStep](
        lambda problem, step: REMOVAL_DESCRIPTIONS[step.reason],
        _format_rule,
        get_line_key=lambda _, step: step.kind if step.reason == RuleRemovalReason.SAVES_NO_ERRORS else "drop-useless",
    ),
    OrderRulesStep: StepPresenter(_describe_order, _format_order),
    AddDefaultRuleStep: StepPresenter(_describe_default, _format_uncovered_rows),
    CompareRuleStep: StepPresenter(_describe_rule_check, _format_rule_check),
    SimplificationDoneStep: StepPresenter(_describe_comparison, _format_differences),
    **selection.PRESENTERS,
}
