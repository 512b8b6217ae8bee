"""Each textbook's notation for the quantities in a calculation."""

from collections.abc import Sequence

from dtlearn.engine.problem import Problem
from dtlearn.model.arrays import Floats
from dtlearn.view.text.expression import (
    Alternative,
    Expression,
    Fraction,
    Script,
    Symbol,
    join_parts,
    join_with,
    make_text,
)
from dtlearn.view.text.formula_parser import parse_formula
from dtlearn.view.text.numbers import format_weight, truncate_text

# LaTeX templates. A key such as "H" is an impurity function, and "H after" is its weighted mean over the branches.
# In these and in the scores, #1 is the attribute. "set" names a node's rows, and "subset" the rows of the branch #1.
DEFAULT_NOTATION = {
    "χ²": r"\chi^2",
    "H": "H",
    "H after": r"\text{weighted entropy}",
    "Var after": r"\text{weighted variance}",
}
NOTATIONS = {
    "mitchell": {
        "set": "S",
        "H": r"\text{Entropy}",
        "gain": r"\text{Gain}(S, #1)",
        "split info": r"\text{SplitInformation}(S, #1)",
        "gain ratio": r"\text{GainRatio}(S, #1)",
    },
    "russell-norvig": {"H after": r"\text{Remainder}(#1)", "gain": r"\text{Gain}(#1)"},
    "han": {
        "set": "D",
        "H": r"\text{Info}",
        "H after": r"\text{Info}_#1(D)",
        "gain": r"\text{Gain}(#1)",
        "split info": r"\text{SplitInfo}_#1(D)",
        "gain ratio": r"\text{GainRatio}(#1)",
        "Gini after": r"\text{Gini}_#1(D)",
        "Gini reduction": r"\Delta\text{Gini}(#1)",
    },
    "tan": {
        "set": r"\text{parent}",
        "subset": "#1",
        "H": r"\text{Entropy}",
        "gain": r"\Delta_\text{info}",
        "Gini reduction": r"\Delta",
        "error": r"\text{Error}",
        "error reduction": r"\Delta",
    },
    "witten": {"H": r"\text{info}", "gain": r"\text{gain}(#1)"},
    "quinlan": {
        "set": "T",
        "H": r"\text{info}",
        "H after": r"\text{info}_#1(T)",
        "gain": r"\text{gain}(#1)",
        "split info": r"\text{split info}(#1)",
        "gain ratio": r"\text{gain ratio}(#1)",
    },
    "zhou": {
        "set": "D",
        "H": r"\text{Ent}",
        "gain": r"\text{Gain}(D, #1)",
        "split info": r"\text{IV}(#1)",
        "gain ratio": r"\text{Gain\_ratio}(D, #1)",
        "Gini after": r"\text{Gini\_index}(D, #1)",
    },
}
MAX_LISTED_COUNTS = 8  # longer lists are abbreviated
ATTRIBUTE = Symbol("A", "variable")  # in a definition


def format_function_name(problem: Problem, symbol: str) -> Expression:
    """Return the notation for the impurity function `symbol`, without an argument."""
    return _apply_template(problem, symbol) or make_text(symbol)


def format_set_name(problem: Problem) -> Expression:
    """Return the variable for a node's rows in a definition."""
    name = _apply_template(problem, "set")
    return name if isinstance(name, Symbol) and name.kind == "variable" else Symbol("S", "variable")


def format_impurity_name(problem: Problem, symbol: str, label: str | None, counts: Floats) -> Expression:
    """Return the notation for the impurity of the branch `label`, or of the whole node if that is None."""
    if symbol == "H" and (name := _format_entropy_of_counts(problem, counts)):
        return name if label is None else join_parts(make_text(f"{label}: "), name)
    if label is None:
        rows = _apply_template(problem, "set") or Alternative(format_set_name(problem), "node")
    else:
        subset = Alternative(Script(format_set_name(problem), make_text(label)), label)
        rows = _apply_template(problem, "subset", label) or subset
    return parse_formula("#1(#2)", format_function_name(problem, symbol), rows)


def _format_entropy_of_counts(problem: Problem, counts: Floats) -> Expression | None:
    """Two textbooks write an entropy as a function of the class counts or proportions."""
    if problem.options.book == "witten":
        return parse_formula(r"\text{info}(#1)", _format_counts(counts))
    if problem.options.book == "russell-norvig":
        proportions = [Fraction(Symbol(format_weight(part)), Symbol(format_weight(counts.sum()))) for part in counts]
        is_boolean = len(counts) == 2
        return parse_formula(
            "B(#1)" if is_boolean else "H(#1)", join_abbreviated(proportions[: 1 if is_boolean else None])
        )
    return None


def format_weighted_impurity_name(problem: Problem, symbol: str, attribute: str, branches: Floats) -> Expression:
    if symbol == "H" and problem.options.book == "witten":
        max_items = max(MAX_LISTED_COUNTS // branches.shape[1], 2)
        return parse_formula(r"\text{info}(#1)", join_abbreviated([*map(_format_counts, branches)], max_items))
    return _apply_template(problem, f"{symbol} after", truncate_text(attribute)) or make_text(f"weighted {symbol}")


def format_score_name(problem: Problem, name: str, attribute: str | None, symbol: str = "") -> Expression:
    """Return the notation for the score `name` of `attribute`, which is None in a definition."""
    argument = ATTRIBUTE if attribute is None else truncate_text(attribute)
    notation = _apply_template(problem, name, argument) or _apply_template(problem, f"{symbol} {name}", argument)
    return notation or make_text(name)


def _apply_template(problem: Problem, key: str, *arguments: Expression | str) -> Expression | None:
    template = (DEFAULT_NOTATION | NOTATIONS.get(problem.options.book or "", {})).get(key)
    return parse_formula(template, *arguments) if template else None


def _format_counts(counts: Floats) -> Expression:
    symbols = [Symbol(format_weight(count), class_code=code) for code, count in enumerate(counts)]
    return parse_formula("[#1]", join_abbreviated(symbols))


def join_abbreviated(items: Sequence[Expression], max_items: int = MAX_LISTED_COUNTS) -> Expression:
    return join_with(", ", items if len(items) <= max_items else [*items[: max_items - 1], Symbol("…")])
