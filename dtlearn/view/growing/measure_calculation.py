"""The derivation of each split measure, with the split's counts substituted."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from dtlearn.engine import measures
from dtlearn.engine.problem import Problem
from dtlearn.model.arrays import Floats
from dtlearn.model.node_array import MEAN, VARIANCE, WEIGHT
from dtlearn.model.tree import compute_weights
from dtlearn.view.growing.definitions import define_impurity
from dtlearn.view.text.expression import Expression, Operator, Root
from dtlearn.view.text.formula import (
    Term,
    format_equation,
    make_count_term,
    make_fraction_term,
    make_note,
    make_number,
    make_number_term,
    subtract_terms,
    sum_terms,
)
from dtlearn.view.text.formula_parser import parse_formula
from dtlearn.view.text.line import Line
from dtlearn.view.text.notation import format_impurity_name, format_weighted_impurity_name, join_abbreviated
from dtlearn.view.text.numbers import choose_precision, format_trimmed, truncate_text

MAX_LISTED_BRANCHES = 5  # longer lists are abbreviated


@dataclass(frozen=True)
class MeasureLabels:
    score: str  # in the calculation
    title: str  # above the candidates
    phrase: str  # in a sentence, after a test's name
    impurity: str  # the name of the node impurity
    symbol: str


MEASURE_LABELS = {
    "gain": MeasureLabels("gain", "gain, bits", "gains {} bits", "entropy", "H"),
    "gain-ratio": MeasureLabels("gain", "gain ratio", "has gain ratio {}", "entropy", "H"),
    "gini": MeasureLabels("reduction", "Gini reduction", "reduces Gini by {}", "Gini impurity", "Gini"),
    "error": MeasureLabels("reduction", "error reduction", "reduces the error rate by {}", "error rate", "error"),
    "twoing": MeasureLabels("twoing", "twoing", "has twoing value {}", "error rate", "error"),
    "chi-square": MeasureLabels("χ²", "chi-square", "has chi-square {}", "error rate", "error"),
    "ks": MeasureLabels("KS", "KS distance", "has KS distance {}", "error rate", "error"),
    "variance": MeasureLabels("reduction", "variance reduction", "reduces variance by {}", "variance", "Var"),
    "sd": MeasureLabels("reduction", "SD reduction", "reduces the SD by {}", "standard deviation", "SD"),
}


def get_measure_labels(problem: Problem) -> MeasureLabels:
    name = problem.config.measure.name
    default = MeasureLabels("reduction", f"{name} reduction", f"reduces {name} by {{}}", f"{name} impurity", name)
    return MEASURE_LABELS.get(name, default)


def compute_node_impurity(problem: Problem, statistics: Floats) -> float:
    """Return a node's impurity, or its error rate if the measure defines no impurity."""
    measure = problem.config.measure
    if measure.power:
        return float(statistics[VARIANCE] ** (measure.power / 2))
    return float((measure.impurity or measures.error)(statistics))


def format_impurity_line(problem: Problem, label: str | None, statistics: Floats, decimals: int) -> Line:
    """Return the impurity calculation of the branch `label`, or of the whole node if that is None."""
    symbol = get_measure_labels(problem).symbol
    formula: Expression | str = ""
    if problem.class_count:
        build_term = {"H": build_entropy_term, "Gini": _build_gini_term, "error": _build_error_term}.get(symbol)
        term = build_term(statistics) if build_term else _build_custom_term(problem, statistics)
    else:
        squares, size = statistics[WEIGHT] * statistics[VARIANCE], make_count_term(statistics[WEIGHT])
        term = Term.from_text(format_trimmed(squares, choose_precision([squares]))) / size
        mean = format_trimmed(statistics[MEAN], choose_mean_decimals(statistics))
        sign, offset = Operator("+" if mean.startswith("−") else "−"), make_number(mean.removeprefix("−"))
        formula = parse_formula(r"\frac{\sum (y #1 #2)^2}{#3}", sign, offset, size.expression)
        if symbol == "SD":
            term, formula = term.sqrt(), Root(formula)
    name, value = format_impurity_name(problem, symbol, label, statistics), compute_node_impurity(problem, statistics)
    return format_equation(name, term, value, decimals, formula, define_impurity(problem, symbol))


def choose_mean_decimals(statistics: Floats) -> int:
    """Return decimals for the mean that match its standard deviation; more if that is 0."""
    deviation = np.sqrt(statistics[VARIANCE])
    return choose_precision([deviation]) if deviation else choose_precision([statistics[MEAN]]) + 6


def _build_proportions(counts: Floats, is_coloured: bool = True) -> list[Term]:
    """Return the nonzero proportions of `counts`, each in the colour of its class if `is_coloured`."""
    total = counts.sum()
    return [
        make_fraction_term(part, total, code if is_coloured else None) for code, part in enumerate(counts) if part > 0
    ]


def build_entropy_term(counts: Floats, is_coloured: bool = True) -> Term:
    first, *rest = (p * p.log2() for p in _build_proportions(counts, is_coloured))
    return subtract_terms(-first, rest, max_terms=2)


def _build_gini_term(counts: Floats) -> Term:
    return subtract_terms(
        make_count_term(1), [p.add_brackets().square() for p in _build_proportions(counts)], max_terms=4
    )


def _build_error_term(counts: Floats) -> Term:
    return make_count_term(1) - make_fraction_term(counts.max(), counts.sum(), int(counts.argmax()))


def _build_custom_term(problem: Problem, counts: Floats) -> Term:
    """Return a custom measure as a call on the class proportions: its formula is unknown."""
    arguments = [make_fraction_term(part, counts.sum(), code).expression for code, part in enumerate(counts)]
    call = parse_formula("#1(#2)", get_measure_labels(problem).symbol, join_abbreviated(arguments))
    return Term(call, compute_node_impurity(problem, counts))


def pool_statistics(problem: Problem, branches: Floats) -> Floats:
    """Return the statistics of the union of `branches`."""
    if problem.class_count:
        return branches.sum(axis=0)
    weights, origin = branches[:, WEIGHT], branches[0, MEAN]
    offsets = branches[:, MEAN] - origin
    mean = np.average(offsets, weights=weights)
    variance = np.average(branches[:, VARIANCE] + (offsets - mean) ** 2, weights=weights)
    return np.array([weights.sum(), origin + mean, variance])


@dataclass(frozen=True, eq=False)
class BranchTable:
    """The labels and statistics of a split's nonempty branches."""

    problem: Problem
    parent_label: str | None  # None if the branches hold all of the node's rows
    labels: list[str]
    branches: Floats  # (branch, statistic)
    decimals: int
    attribute: str = ""

    @property
    def sizes(self) -> Floats:
        return compute_weights(self.branches, self.problem.data.target)

    def format_branches(self, format_line: Callable[[int], Line]) -> list[Line]:
        if len(self.labels) <= MAX_LISTED_BRANCHES:
            return [format_line(branch) for branch in range(len(self.labels))]
        rest = f"… and so on, for {len(self.labels) - 3} more branches"
        return [format_line(0), format_line(1), format_line(2), make_note(rest, rest)]


# The intermediate lines, the measure's formula, and its exact value.
Derivation = tuple[list[Line], Term, float]


def derive_score(table: BranchTable) -> Derivation:
    derivations = {"twoing": _derive_twoing, "chi-square": derive_chi_square, "ks": _derive_kolmogorov_smirnov}
    return derivations.get(table.problem.config.measure.name, _derive_reduction)(table)


def _derive_reduction(table: BranchTable) -> Derivation:
    problem, sizes = table.problem, table.sizes
    node = pool_statistics(problem, table.branches)
    before, after = (
        compute_node_impurity(problem, node),
        [compute_node_impurity(problem, branch) for branch in table.branches],
    )
    exact = max(before - float(np.average(after, weights=sizes)), 0.0)
    decimals = table.decimals
    if not problem.class_count and exact < 1e-9 * before:  # a score of 0 gives no scale for the precision
        decimals, exact = choose_precision([before]), 0.0
    lines = [
        format_impurity_line(problem, table.parent_label, node, decimals),
        *table.format_branches(lambda b: format_impurity_line(problem, table.labels[b], table.branches[b], decimals)),
    ]
    terms = [
        make_fraction_term(size, sizes.sum()) * make_number_term(child_impurity, decimals)
        for size, child_impurity in zip(sizes, after, strict=True)
    ]
    name = format_weighted_impurity_name(problem, get_measure_labels(problem).symbol, table.attribute, table.branches)
    lines.append(format_equation(name, sum_terms(terms, MAX_LISTED_BRANCHES), before - exact, decimals))
    return lines, make_number_term(before, decimals) - make_number_term(before - exact, decimals), exact


def _derive_twoing(table: BranchTable) -> Derivation:
    (left, right), counts = table.sizes, table.branches.T
    differences = [
        abs(make_fraction_term(a, left, code) - make_fraction_term(b, right, code))
        for code, (a, b) in enumerate(counts)
        if a + b > 0
    ]
    difference = float(np.abs(counts[:, 0] / left - counts[:, 1] / right).sum())
    lines = [
        make_note(f"Each class's proportion in {table.labels[0]}, minus its proportion in {table.labels[1]}:"),
        format_equation("difference", sum_terms(differences, max_terms=3), difference, table.decimals),
    ]
    balance = (
        make_fraction_term(left, left + right) * make_fraction_term(right, left + right) * make_fraction_term(1, 4)
    )
    return lines, balance * make_number_term(difference, table.decimals).square(), float(measures.twoing(counts))


def derive_chi_square(table: BranchTable) -> Derivation:
    present = np.flatnonzero(table.branches.sum(axis=0))
    observed = table.branches[:, present]
    expected = measures.compute_expected_counts(observed.T).T
    contributions = ((observed - expected) ** 2 / expected).sum(axis=1)

    def format_branch(branch: int) -> Line:
        cells = [
            (make_count_term(actual, class_code=int(code)) - make_count_term(expectation, 3)).add_brackets().square()
            / make_count_term(expectation, 3)
            for code, actual, expectation in zip(present, observed[branch], expected[branch], strict=True)
        ]
        name = parse_formula(r"\chi^2(#1)", table.labels[branch])
        return format_equation(name, sum_terms(cells, max_terms=3), contributions[branch], table.decimals)

    example = format_equation(
        f"expected({table.labels[0]}, {truncate_text(table.problem.data.target.labels[present[0]])})",
        make_count_term(table.sizes[0]) * make_fraction_term(observed[:, 0].sum(), observed.sum(), int(present[0])),
        expected[0, 0],
        3,
    )
    total = sum_terms([make_number_term(part, table.decimals) for part in contributions], MAX_LISTED_BRANCHES)
    return [example, *table.format_branches(format_branch)], total, float(contributions.sum())


def _derive_kolmogorov_smirnov(table: BranchTable) -> Derivation:
    totals, left = table.branches.sum(axis=0), table.branches[0]
    left_fractions = {int(code): float(left[code] / totals[code]) for code in np.flatnonzero(totals)}
    *_, highest = ranked = sorted(left_fractions, key=left_fractions.__getitem__)
    lowest, labels = ranked[0], table.problem.data.target.labels
    scope = "each class" if len(ranked) <= 2 else "the two classes that differ most"
    lines = [make_note(f"The proportion that goes to L, the branch {table.labels[0]}, for {scope}:")] + [
        format_equation(
            parse_formula(r"p(L \mid #1)", truncate_text(labels[c])),
            make_fraction_term(left[c], totals[c], c),
            left_fractions[c],
            table.decimals,
        )
        for c in (highest, lowest)
    ]
    difference = make_number_term(left_fractions[highest], table.decimals) - make_number_term(
        left_fractions[lowest], table.decimals
    )
    return lines, difference, left_fractions[highest] - left_fractions[lowest]
