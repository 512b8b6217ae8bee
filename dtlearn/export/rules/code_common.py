"""Helpers shared by the Python and SQL rule writers."""

from collections.abc import Iterable
from datetime import timedelta
from fractions import Fraction

from dtlearn.model.amounts import MULTIPLIER_EXPONENTS
from dtlearn.model.attribute import EPOCH, Attribute
from dtlearn.model.cell_format import CellFormat
from dtlearn.model.conditions import IntervalCondition
from dtlearn.model.hyperplane import WeightedSum
from dtlearn.model.rule_list import RuleList


def format_date_threshold(days: float) -> str:
    """Return the latest date and time that is at most `days` days since 1970.

    >>> format_date_threshold(1.5)
    '1970-01-02 12:00:00'
    """
    offset = timedelta(days=days)
    if offset / timedelta(days=1) > days:
        offset -= timedelta(microseconds=1)
    return (EPOCH + offset).isoformat(" ")


def get_text_format(attribute: Attribute) -> CellFormat | None:
    """Return the cell format of a numeric `attribute` whose text needs parsing, otherwise None."""
    cell_format = attribute.cell_format
    return cell_format if attribute.is_numeric and cell_format and not cell_format.is_plain else None


def list_unit_factors(cell_format: CellFormat) -> dict[str, Fraction]:
    """Return the factor of each lowercase multiplier or unit that a cell can have, as `predict` applies it."""
    unit, factors = cell_format.unit, {}
    if unit.exponent or unit.prefix or not unit.sizes:
        exponents = MULTIPLIER_EXPONENTS.items()
        is_percentage = unit.exponent < 0
        factors = {name: Fraction(10) ** power for name, power in exponents if (power < 0) == is_percentage}
    return factors | {name: Fraction(size, unit.sizes[unit.name]) for name, size in unit.sizes.items()}


def describe_plain_numbers(attributes: Iterable[Attribute]) -> list[str]:
    """Return a sentence for each scale in `attributes` on which a plain number differs from the displayed one."""
    notes = []
    for cell_format in filter(None, map(get_text_format, attributes)):
        if cell_format.clock:
            notes.append("As a plain number, a time is in seconds: 9:30:00 is 34200.")
        elif cell_format.multiplier:
            value = 35 * Fraction(10) ** cell_format.unit.exponent
            notes.append(f"As a plain number, 35{cell_format.multiplier} is {value:.15g}.")
    return list(dict.fromkeys(notes))


def list_bounds(condition: IntervalCondition) -> list[tuple[str, float]]:
    """Return the (operator, threshold) pairs of `condition`, valid in both Python and SQL."""
    return [(operator, bound.value) for operator, bound in ((">", condition.low), ("<=", condition.high)) if bound]


def find_hyperplane_attributes(rule_list: RuleList) -> set[str]:
    """Return the names of the attributes in the hyperplanes of `rule_list`."""
    attributes = (c.attribute for rule in rule_list for premise in rule.premises for c in premise)
    sums = {weighted_sum.name: weighted_sum for weighted_sum in attributes if isinstance(weighted_sum, WeightedSum)}
    return {term.attribute.name for weighted_sum in sums.values() for term in weighted_sum.terms}
