"""Text for hyperplanes and the nodes of oblique trees."""

from functools import lru_cache

from dtlearn.model.attribute import Attribute
from dtlearn.model.conditions import Condition
from dtlearn.model.hyperplane import WeightedSum, format_weighted_sum
from dtlearn.model.split_tests import HyperplaneTest
from dtlearn.model.tree import Node, Path, Tree

MAX_SUM_LENGTH = 36  # characters; a longer sum is abbreviated in a sentence
SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


@lru_cache(4)
def is_oblique(tree: Tree) -> bool:
    return any(isinstance(test, HyperplaneTest) for test in tree.tests)


def get_node_number(node: Node) -> int:
    return compute_path_number(node.path)


def compute_path_number(path: Path) -> int:
    """Return the heap index of `path` (root 1, children 2n and 2n + 1), which is stable."""
    number = 1
    for branch in path:
        number = 2 * number + branch
    return number


def format_short_sum(weighted_sum: WeightedSum, max_length: int = MAX_SUM_LENGTH) -> str:
    """Format `weighted_sum`; beyond `max_length`, only its most influential terms and "…"."""
    if len(weighted_sum.name) <= max_length or len(weighted_sum.terms) == 1:
        return weighted_sum.name
    ranked_terms, term_count = weighted_sum.terms_by_influence, 1
    while len(format_weighted_sum(ranked_terms[: term_count + 1])) + 4 <= max_length:
        term_count += 1
    return f"{format_weighted_sum(ranked_terms[:term_count])} + …"


def format_plane_equation(plane: HyperplaneTest, max_length: int = MAX_SUM_LENGTH) -> str:
    return f"{format_short_sum(plane.attribute, max_length)} = {plane.attribute.format_value(plane.threshold)}"


def format_branch(condition: Condition, max_length: int = MAX_SUM_LENGTH) -> str:
    """Format `condition` briefly, writing a sum longer than `max_length` as w·x."""
    if isinstance(condition.attribute, WeightedSum) and len(condition.attribute.name) > max_length:
        return f"w·x {condition.format_label()}"
    return condition.format_text(brief=True)


def get_condition_attributes(condition: Condition) -> set[Attribute]:
    attribute = condition.attribute
    return {term.attribute for term in attribute.terms} if isinstance(attribute, WeightedSum) else {attribute}


def format_sum_symbol(node: Node) -> str:
    """Return the symbol of `node`'s weighted sum, such as w₃·x for node 3."""
    return f"w{str(get_node_number(node)).translate(SUBSCRIPTS)}·x"


def has_long_sums(tree: Tree) -> bool:
    return is_oblique(tree) and bool(_collect_sum_symbols(tree))


def abbreviate_sums(tree: Tree, text: str) -> str:
    """Replace each long weighted sum of `tree` in `text` with its symbol."""
    for name, symbol in _collect_sum_symbols(tree) if is_oblique(tree) else ():
        text = text.replace(name, symbol)
    return text


@lru_cache(4)
def _collect_sum_symbols(tree: Tree) -> list[tuple[str, str]]:
    """Return (sum, symbol) pairs, longest first because one sum may contain another."""
    nodes = (Node(tree, index) for index in tree.internal_nodes.tolist())
    pairs = [
        (test.attribute.name, format_sum_symbol(node))
        for node in nodes
        if isinstance(test := node.test, HyperplaneTest)
    ]
    return sorted((pair for pair in pairs if len(pair[0]) > MAX_SUM_LENGTH), key=lambda pair: -len(pair[0]))
