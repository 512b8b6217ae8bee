"""Rules as a Python module that imports nothing, and defines `predict(row)`.

A row matches a tree's rule only if all its weight reaches that leaf. Any other row has a missing or unseen
value, and goes to `traverse_tree`, which does what `Tree.predict_values` does, over a table of the nodes. Neither
the rules nor the table nest, so any depth compiles.
"""

from collections.abc import Iterator

from dtlearn.export.rules.code_common import (
    describe_plain_numbers,
    find_hyperplane_attributes,
    format_date_threshold,
    get_text_format,
    list_bounds,
    list_unit_factors,
)
from dtlearn.files.inference.dates import CURRENT_YEAR
from dtlearn.model.arrays import RELATIVE_TOLERANCE
from dtlearn.model.attribute import Attribute, Value, format_number
from dtlearn.model.conditions import Condition, IntervalCondition, MembershipCondition
from dtlearn.model.hyperplane import Term, WeightedSum
from dtlearn.model.rule_list import Rule, RuleList
from dtlearn.model.tree import Node, Tree
from dtlearn.view.rules.text import format_rule_metrics

MAX_PREMISES = 200  # more is unreadable, and the node table gives the same predictions faster

PREDICT_SOURCE = '''\
def predict(row):
    """`row` is a dict by column name, with None for a missing value."""
    row = {name: parse_value(row[name], kind) for name, kind in COLUMNS.items()}'''

SUMS_SOURCE = '''\
class RowWithSums(dict):
    """A row that also gives weighted sums: row[term, term, ...].

    A term is (weight, column, imputed value). With a value as well, it counts 1 or 0.
    """

    def __missing__(self, terms):
        total = 0.0
        for weight, column, imputed, *value in terms:
            cell = imputed if self[column] is MISSING else self[column]
            total += weight * (cell == value[0] if value else cell)
        self[terms] = total
        return total'''

PARSE_VALUE_SOURCE = '''\
def parse_value(value, kind):
    """A number, or one of the values listed in `kind`, matched as text."""
    if value is None or value != value:
        return MISSING
    text = str(value).removesuffix(".0") if isinstance(value, float) else str(value)
    if isinstance(kind, list) and text in kind:
        return text
    if text.strip() in ("", "?"):
        return MISSING
    if not isinstance(kind, list):
        return kind(value)
    matches = [known for known in kind if known.casefold() == text.strip().casefold()]
    return matches[0] if len(matches) == 1 else text'''

PARSE_DATE_SOURCE = '''\
def parse_date(date):
    """Days since 1970, from a date or from text such as "2024-03-31" or "2024-03-31 12:00"."""
    if isinstance(date, (int, float)):
        return date
    text = str(date).strip()
    text += "0000-01-01 00:00:00.000000"[len(text):]
    year, month = divmod(int(text[:4]) * 12 + int(text[5:7]) - 3, 12)  # from March: a leap day comes last
    days = 365 * year + year // 4 - year // 100 + year // 400 + (153 * month + 2) // 5 + int(text[8:10])
    seconds = (((days - 719469) * 24 + int(text[11:13])) * 60 + int(text[14:16])) * 60 + int(text[17:19])
    return (seconds * 10**6 + int(text[20:26])) / (86400 * 10**6)'''

REORDER_DATE_SOURCE = f'''\
def reorder_date(date, order):
    """Rewrite text such as "3/31/2024", whose `order` is "day-first" or "month-first", as "2024-03-31"."""
    text, _, time = str(date).strip().partition(" ")
    fields = text.replace(".", "/").replace("-", "/").split("/")
    if len(fields) != 3 or len(fields[0]) > 2:
        return date
    day, month, year = map(int, fields)
    day, month = (month, day) if order == "month-first" else (day, month)
    day, month = (month, day) if month > 12 else (day, month)
    year = year if year > 99 else {CURRENT_YEAR} - ({CURRENT_YEAR} - year) % 100
    return "%04d-%02d-%02d %s" % (year, month, day, "0" * (time[1:2] == ":") + time)'''

PARSE_NUMBER_SOURCE = '''\
def parse_number(text, unit="", factors={}, decimal="."):
    """Parse text such as "35%" or "$1,200". `factors` has a (numerator, denominator) for each other unit."""
    if not isinstance(text, str):
        return float(text)
    text = "".join(text.lower().replace("−", "-").replace("'", "").split())
    text = "-" + text[1:-1] if text.startswith("(") else text
    digit_indices = [index for index, character in enumerate(text) if character.isdecimal()] or [0]
    start, end = digit_indices[0], digit_indices[-1] + 1
    start -= text[:start].strip("+-").removeprefix(unit) in (".", ",")
    digits, name = text[start:end], text[:start].replace("-", "").replace("+", "") + text[end:]
    name = name.strip(".").removesuffix("s") if len(name) > 2 else name
    name = name if name in factors else name.replace(unit, "", 1).strip(".")
    if name and name not in factors and not (len(unit) > 2 and (unit.startswith(name) or unit in text)):
        raise ValueError(f"{text!r} has an unknown unit")
    whole, mark, fraction = digits.replace(".", ",").rpartition(",")
    is_grouped = len(fraction) == 3 and whole[:1] not in "0" and digits[-4] != decimal and "e" not in digits
    if not mark or digits.count(digits[len(whole)]) > 1 or (is_grouped and len({*digits} & {*".,"}) == 1):
        whole, fraction = whole + fraction, ""
    digits, _, exponent = (whole.replace(",", "") + fraction).partition("e")
    power = int(exponent or 0) - len(fraction.partition("e")[0])
    numerator, denominator = factors.get(name, (1, 1))
    value = int(digits) * numerator * 10 ** max(power, 0) / (denominator * 10 ** max(-power, 0))
    return -value if "-" in text[:start] else value'''

PARSE_TIME_SOURCE = '''\
def parse_time(time, in_minutes=False):
    """Parse a time such as "21:30" or "9:30 PM". With `in_minutes`, "1:30" is 90 seconds."""
    if isinstance(time, (int, float)):
        return time
    text = str(time).lower().strip()
    if "m" in text:
        hours, *rest = text.rstrip("apm. \\u202f").replace(".", ":").split(":")
        parts = [int(hours) % 12 + 12 * ("p" in text), *rest]
    else:
        parts = [0] * (text.count(":") == 1 and (in_minutes or "." in text)) + text.split(":")
    hours, minutes, rest = [*parts, 0, 0][:3]
    whole, _, fraction = str(rest).partition(".")
    return float(f"{int(hours) * 3600 + int(minutes) * 60 + int(whole)}.{fraction}")'''

TRAVERSAL_SOURCE = '''\
def find_terminal_nodes(row):
    """Yield each terminal node of `row`, with the fraction of the row that reaches it."""
    stack = [(0, 1.0)]
    while stack:
        node, fraction = stack.pop()
        row_count, _, column, branches = NODES[node]
        if column is not None and row[column] is MISSING:  # MISSING_RULE
            continue
        for operator, operand, child in branches:
            if OPERATORS[operator](row[column], operand):
                stack.append((child, fraction))
                break
        else:  # a leaf, or no branch has this value
            yield node, fraction


OPERATORS = {
    "<=": lambda value, threshold: value <= threshold,
    ">": lambda value, threshold: value > threshold,
    "in": lambda value, values: value in values,
    "not in": lambda value, values: value not in values,
}'''

MISSING_DIVIDES_SOURCE = """\
down every branch, in proportion to its training rows
            stack += [(child, fraction * (NODES[child][0] / row_count)) for _, _, child in branches]"""
MISSING_FAILS_SOURCE = """\
it fails the test
            stack.append((branches[-1][2], fraction))"""

CLASSIFY_SOURCE = f'''\
def traverse_tree(row):
    """The most probable class at the row's terminal nodes. A tie goes to the first class."""
    probabilities = dict.fromkeys(CLASSES, 0.0)
    for node, fraction in find_terminal_nodes(row):
        row_count, counts, _, _ = NODES[node]
        for name, count in counts.items():
            probabilities[name] += fraction * (count / row_count)
    largest = max(probabilities.values())
    return next(name for name in CLASSES if probabilities[name] >= largest - {RELATIVE_TOLERANCE} * largest)'''

REGRESS_SOURCE = '''\
def traverse_tree(row):
    """The weighted mean at the row's terminal nodes."""
    return sum(fraction * NODES[node][1] for node, fraction in find_terminal_nodes(row))'''


def format_rules_python(rule_list: RuleList) -> str:
    tree = rule_list.tree
    tested = {c.attribute.name for rule in rule_list for premise in rule.premises for c in premise}
    hyperplane_names = find_hyperplane_attributes(rule_list)
    columns = [a for a in tree.attributes if a.name in tested or a.name in hyperplane_names]
    unit = ", in days since 1970" if tree.target.is_date else ""
    parts = [f'"""Rules made by dtlearn."""\n\nTARGET = {_format_literal(tree.target.name)}  # what is predicted{unit}']
    body = [*["    row = RowWithSums(row)"] * bool(hyperplane_names), *_generate_body(rule_list)]
    parts.append("\n".join([PREDICT_SOURCE, *body]))
    parts[0] += "".join(f"\n# {note}" for note in describe_plain_numbers((*columns, tree.target)))
    parts += [SUMS_SOURCE] * bool(hyperplane_names)
    parts += [PARSE_VALUE_SOURCE, *([PARSE_DATE_SOURCE] if any(attribute.is_date for attribute in columns) else [])]
    formats = [cell_format for attribute in columns if (cell_format := get_text_format(attribute))]
    parts += [PARSE_NUMBER_SOURCE] * any(not (cell_format.clock or cell_format.date_order) for cell_format in formats)
    parts += [REORDER_DATE_SOURCE] * any(cell_format.date_order for cell_format in formats)
    parts += [PARSE_TIME_SOURCE] * any(cell_format.clock for cell_format in formats)
    kinds = [f"    {_format_literal(attribute.name)}: {_format_kind(attribute)}," for attribute in columns]
    parts.append("\n".join(['MISSING = float("nan")  # fails every comparison', "COLUMNS = {", *kinds, "}"]))
    if not rule_list[-1].is_unconditional:
        parts += [
            REGRESS_SOURCE if tree.target.is_numeric else CLASSIFY_SOURCE,
            _format_traversal(tree),
            "\n".join(_generate_node_table(tree)),
        ]
    return "\n\n\n".join(parts)


def _format_traversal(tree: Tree) -> str:
    return TRAVERSAL_SOURCE.replace(
        "MISSING_RULE", MISSING_FAILS_SOURCE if any(t.missing_fails for t in tree.tests) else MISSING_DIVIDES_SOURCE
    )


def _generate_body(rule_list: RuleList) -> Iterator[str]:
    if not rule_list.ordered and sum(len(rule.premises) for rule in rule_list) > MAX_PREMISES:
        yield "    return traverse_tree(row)  # too many rules to list: see NODES"
        return
    for rule in rule_list:
        statement = (
            f"return {_format_prediction(rule_list.tree, rule.prediction)} "
            f" # {format_rule_metrics(rule_list.tree, rule)}"
        )
        yield (
            f"    {statement}"
            if rule.is_unconditional
            else f"    if {_format_premises(rule)}:{_describe_units(rule)}\n        {statement}"
        )
    if not rule_list[-1].is_unconditional:
        yield "    return traverse_tree(row)  # a value is missing, or matches no rule"


def _describe_units(rule: Rule) -> str:
    """Return a comment with the thresholds of `rule` in their own units, or "" if none has a unit."""
    texts = {
        f"{format_number(bound)} is {condition.attribute.format_value(bound)}": None
        for premise in rule.premises
        for condition in premise
        if isinstance(condition, IntervalCondition) and condition.attribute.has_unit
        for _, bound in list_bounds(condition)
    }
    return f"  # {', '.join(texts)}" if texts else ""


def _format_premises(rule: Rule) -> str:
    premises = [list(map(_format_condition, premise)) for premise in rule.premises]
    if len(premises) > 1:
        lines = "\n        or ".join(f"({' and '.join(premise)})" for premise in premises)
    elif len(line := " and ".join(premises[0])) > 90:
        lines = "\n        and ".join(premises[0])
    else:
        return line
    return f"(\n        {lines}\n    )"


def _format_condition(condition: Condition) -> str:
    attribute = condition.attribute
    value = f"row[{_format_key(attribute)}]"
    if isinstance(condition, MembershipCondition):
        labels = _format_labels(condition)
        if condition.negated:
            return f"{value} not in [{', '.join(labels + ['MISSING'] * (not condition.or_missing))}]"
        return f"{value} == {labels[0]}" if len(labels) == 1 else f"{value} in [{', '.join(labels)}]"
    (operator, first), *second = (
        (operator, _format_threshold(attribute, bound)) for operator, bound in list_bounds(condition)
    )
    if condition.or_missing:
        return f"({value} {operator} {first} or {value} is MISSING)"
    return f"{first} < {value} <= {second[0][1]}" if second else f"{value} {operator} {first}"


def _generate_node_table(tree: Tree) -> Iterator[str]:
    """Yield the source of `NODES`. Empty branches are omitted: the parent's prediction then applies."""
    if tree.target.values is not None:
        yield f"CLASSES = [{', '.join(map(_format_literal, tree.target.typed_values))}]"
    description = "mean" if tree.target.is_numeric else "classes"
    yield f"# Each node's training rows, their {description}, the column that it tests, and its branches"
    yield "NODES = {"
    nodes = [node for node, _ in tree.root.iterate_preorder() if node.weight > 0]
    numbers = {node.index: number for number, node in enumerate(nodes)}
    for number, node in enumerate(nodes):
        test = node.test
        branches = [
            f"({_format_branch(test.get_condition(branch))}, {numbers[child.index]})"
            for branch, child in enumerate(node.children)
            if test and child.index in numbers
        ]
        column = _format_key(test.attribute) if test and branches else "None"
        fields = [format_number(node.weight), _format_statistics(node), column, f"[{', '.join(branches)}]"]
        yield f"    {number}: ({', '.join(fields)}),"
    yield "}"


def _format_key(attribute: Attribute) -> str:
    if isinstance(attribute, WeightedSum):
        return f"({', '.join(map(_format_term, attribute.terms))},)"
    return _format_literal(attribute.name)


def _format_term(term: Term) -> str:
    if term.code is None:
        rest = [format_number(term.imputed_value)]
    else:
        rest = [_format_literal(term.attribute.format_value(cell)) for cell in (term.imputed_value, term.code)]
    return f"({', '.join([format_number(term.weight), _format_literal(term.attribute.name), *rest])})"


def _format_branch(condition: Condition) -> str:
    if isinstance(condition, MembershipCondition):
        return f'"{"not in" if condition.negated else "in"}", [{", ".join(_format_labels(condition))}]'
    [(operator, bound)] = list_bounds(condition)
    return f'"{operator}", {_format_threshold(condition.attribute, bound)}'


def _format_statistics(node: Node) -> str:
    if node.tree.target.is_numeric:
        return _format_prediction(node.tree, node.prediction)
    counts = (
        f"{_format_prediction(node.tree, code)}: {format_number(node.statistics[code])}"
        for code in node.statistics.nonzero()[0].tolist()
    )
    return "{" + ", ".join(counts) + "}"


def _format_kind(attribute: Attribute) -> str:
    if cell_format := get_text_format(attribute):
        if cell_format.date_order:
            return f'lambda date: parse_date(reorder_date(date, "{cell_format.date_order}"))'
        if cell_format.clock:
            return f"lambda time: parse_time(time, in_minutes={cell_format.clock == 'minutes'})"
        factors = list_unit_factors(cell_format).items()
        ratios = ", ".join(f"{_format_literal(name)}: {factor.as_integer_ratio()}" for name, factor in factors)
        decimal = cell_format.decimal or "."
        return f'lambda text: parse_number(text, {_format_literal(cell_format.unit.name)}, {{{ratios}}}, "{decimal}")'
    if attribute.is_numeric:
        return "parse_date" if attribute.is_date else "float"
    return f"[{', '.join(map(_format_literal, attribute.labels))}]"


def _format_labels(condition: MembershipCondition) -> list[str]:
    return [_format_literal(condition.attribute.labels[code]) for code in sorted(condition.codes)]


def _format_threshold(attribute: Attribute, threshold: float) -> str:
    if attribute.is_date:
        return f'parse_date("{format_date_threshold(threshold).removesuffix(" 00:00:00")}")'
    return format_number(threshold)


def _format_prediction(tree: Tree, cell: float) -> str:
    return _format_literal(cell + 0.0 if tree.target.values is None else tree.target.typed_values[int(cell)])


def _format_literal(value: Value) -> str:
    """Return `repr(value)`, with double quotes where they need no escape."""
    text = repr(value)
    return f'"{text[1:-1]}"' if isinstance(value, str) and '"' not in value else text
