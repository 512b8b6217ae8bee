"""The presenters of the steps that select a class's rules by description length."""

from dtlearn.engine.problem import Problem
from dtlearn.engine.rules.selection import THEORY_WEIGHT
from dtlearn.model.steps.rules import (
    DescriptionLength,
    DropUnselectedStep,
    EncodeRulesStep,
    RuleSelectionStep,
    SelectRulesStep,
)
from dtlearn.view.step_presenter import StepPresenter, StepPresenters
from dtlearn.view.text.expression import Operator, join_with
from dtlearn.view.text.formula import make_formula_line, make_number
from dtlearn.view.text.formula_parser import parse_formula
from dtlearn.view.text.line import Line, Role
from dtlearn.view.text.numbers import format_count, format_fixed, format_list, format_weight, truncate_text

MAX_LISTED_RULES = 8

ENCODING_NOTES = (
    Line("A condition takes log₂(attributes) + log₂(possible conditions on its attribute) bits.", "note"),
    Line("The order of k conditions does not matter, which saves log₂(k!) bits.", "note"),
)
EXCEPTION_NOTE = Line("The terms are C(covered, false positives) and C(uncovered, false negatives).", "note")
REMOVAL_NOTE = Line("The rows of a removed rule are classified by another rule, or by the default.", "note")


def _format_class(step: RuleSelectionStep) -> str:
    return truncate_text(step.tree.target.format_value(step.class_code), 25)


def _describe_encoding(problem: Problem, step: EncodeRulesStep) -> str:
    name, size = _format_class(step), format_count(len(step.indices), "rule")
    return f"Class {name} has {size}. Selection by description length first counts the bits in each rule."


def _describe_selection(problem: Problem, step: SelectRulesStep) -> str:
    bits = format_bits(step.selected.total_bits)
    result = "is shortest" if step.is_exhaustive else "is the shortest found"
    return f"The description of class {_format_class(step)} {result} with {_format_subset(step)}: {bits} bits."


def _describe_removal(problem: Problem, step: DropUnselectedStep) -> str:
    name, verb = _format_class(step), "is" if step.dropped_count == 1 else "are"
    dropped = f"{format_count(step.dropped_count, 'rule')} for class {name} {verb} not selected, and so {verb}"
    return f"{dropped} dropped. The class keeps {format_count(len(step.indices), 'rule')}."


def _format_encoding(problem: Problem, step: EncodeRulesStep) -> list[Line]:
    lines = [_format_rule_bits(step, rank) for rank in range(len(step.indices))[:MAX_LISTED_RULES]]
    omitted_count = len(step.indices) - len(lines)
    return [*lines, *[Line(f"and {omitted_count} more", "note")] * bool(omitted_count), *ENCODING_NOTES]


def label_subsets(step: SelectRulesStep) -> dict[str, DescriptionLength[float]]:
    """The selected subset, and then the full and the empty subset where they differ from it."""
    subsets = {_format_subset(step): step.selected}
    if len(step.indices) < step.candidate_count:
        subsets[_name_full_subset(step)] = step.with_all
    return subsets | {"no rule": step.with_none}


def format_bits(bits: float) -> str:
    return format_fixed(bits, 2)


def _format_rule_bits(step: EncodeRulesStep, rank: int) -> Line:
    name, bits = f"rule {step.indices[rank] + 1}", format_bits(step.rule_bits[rank])
    return _format_unordered_sum(name, step.condition_bits[rank], f"{bits} bits")


def _format_subset_bits(problem: Problem, step: SelectRulesStep) -> list[Line]:
    length, subsets = step.selected, label_subsets(step)
    theory, exceptions = format_bits(length.theory_bits), format_bits(length.exception_bits)
    counts = map(format_weight, (length.covered, length.false_positives, length.uncovered, length.false_negatives))
    definition = parse_formula(r"\text{bits} = #1 \times \text{theory} + \text{exceptions}", str(THEORY_WEIGHT))
    totals = [
        _format_total_bits(label, one, "work" if rank else "result")
        for rank, (label, one) in enumerate(subsets.items())
    ]
    search = (
        f"All {2**step.candidate_count} subsets were compared."
        if step.is_exhaustive
        else "Hill climbing added or deleted one rule at a time."
    )
    return [
        _format_unordered_sum("theory", step.rule_bits, theory)._replace(definition=definition),
        make_formula_line(r"\text{exceptions} = \log_2 C(#1, #2) + \log_2 C(#3, #4) = #5", *counts, exceptions),
        *totals,
        Line(search, "note"),
        EXCEPTION_NOTE,
    ]


def _format_total_bits(label: str, length: DescriptionLength[float], role: Role) -> Line:
    theory, exceptions, total = map(format_bits, (length.theory_bits, length.exception_bits, length.total_bits))
    name, result = f"{label}: ", f"{total} bits"
    formula = parse_formula(r"#1 #2 \times #3 + #4 = #5", name, str(THEORY_WEIGHT), theory, exceptions, result)
    return Line.from_formula(formula, role, parse_formula("#1 #2", name, result))


def _format_unordered_sum(name: str, bits: tuple[float, ...], total: str) -> Line:
    """Return an equation such as "theory = 3.58 + 3.00 − log₂(2!) = 5.58". One term needs no derivation."""
    brief = parse_formula("#1 = #2", name, total)
    if len(bits) < 2:
        return Line.from_formula(brief)
    terms = [make_number(format_bits(term)) for term in (bits if len(bits) <= MAX_LISTED_RULES else [sum(bits)])]
    arguments = name, join_with(Operator("+"), terms), str(len(bits)), total
    return Line.from_formula(parse_formula(r"#1 = #2 - \log_2(#3!) = #4", *arguments), brief=brief)


def _format_subset(step: SelectRulesStep) -> str:
    numbers = [str(index + 1) for index in step.indices]
    if len(numbers) > 4:
        is_full = len(numbers) == step.candidate_count
        return _name_full_subset(step) if is_full else f"{len(numbers)} of {step.candidate_count} rules"
    return f"rule{'s' * (len(numbers) > 1)} {format_list(numbers)}" if numbers else "no rule"


def _name_full_subset(step: SelectRulesStep) -> str:
    return {1: "its one rule", 2: "both rules"}.get(step.candidate_count, f"all {step.candidate_count} rules")


PRESENTERS: StepPresenters = {
    EncodeRulesStep: StepPresenter(_describe_encoding, _format_encoding),
    SelectRulesStep: StepPresenter(_describe_selection, _format_subset_bits),
    DropUnselectedStep: StepPresenter(_describe_removal, lambda problem, step: [REMOVAL_NOTE]),
}
