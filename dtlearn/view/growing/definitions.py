"""The general formula of each split measure, in the selected textbook's notation."""

from dtlearn.engine.problem import Problem
from dtlearn.view.text.expression import Expression
from dtlearn.view.text.formula_parser import parse_formula
from dtlearn.view.text.notation import format_function_name, format_score_name, format_set_name

# In these LaTeX templates, #1 is the set of a node's rows and #2 is the impurity function.
IMPURITIES = {
    "H": r"-\sum_k p_k \log_2 p_k",
    "Gini": r"1 - \sum_k p_k^2",
    "error": r"1 - \max_k p_k",
    "Var": r"\frac{\sum (y - \text{mean})^2}{|#1|}",
    "SD": r"\sqrt{\frac{\sum (y - \text{mean})^2}{|#1|}}",
}
REDUCTION = r"#2(#1) - \sum_v \frac{|#1_v|}{|#1|}\,#2(#1_v)"
SCORES = {
    "twoing": r"\frac{p_L p_R}{4} (\sum_k |p(k \mid L) - p(k \mid R)|)^2",
    "χ²": r"\sum \frac{(\text{observed} - \text{expected})^2}{\text{expected}}",
    "KS": r"\max_k p(L \mid k) - \min_k p(L \mid k)",
    "split info": r"-\sum_v \frac{|#1_v|}{|#1|} \log_2 \frac{|#1_v|}{|#1|}",
    "gain ratio": r"\frac{#4}{#5}",
    "MDL penalty": r"\frac{\log_2(\text{thresholds})}{|#1|}",
}


def define_impurity(problem: Problem, symbol: str) -> Expression | None:
    """Return the definition of the impurity function `symbol`, or None for a user's own measure."""
    if symbol not in IMPURITIES:
        return None
    return parse_formula(
        f"#2(#1) = {IMPURITIES[symbol]}", format_set_name(problem), format_function_name(problem, symbol)
    )


def define_score(problem: Problem, name: str, symbol: str) -> Expression:
    """Return the definition of the score `name`: by default, the reduction of the impurity `symbol`."""
    names = (format_score_name(problem, score, None, symbol) for score in (name, "gain", "split info"))
    return parse_formula(
        f"#3 = {SCORES.get(name, REDUCTION)}", format_set_name(problem), format_function_name(problem, symbol), *names
    )
