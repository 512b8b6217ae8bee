"""Conversion from a position on the plot to a value of a new row."""

import math

import numpy as np

from dtlearn.model.attribute import Column
from dtlearn.view.widgets.parts import Scale

Span = tuple[float, float]
DEFAULT_SPAN, DEFAULT_DATE_SPAN = (0.0, 10.0), (19_723.0, 20_089.0)  # the latter is the year 2024


def compute_axis_span(column: Column) -> Span:
    """Return the axis range for `column` that stays visible while points are added."""
    known = column.encoded[~np.isnan(column.encoded)]
    if len(known) and known.min() < known.max():
        return float(known.min()), float(known.max())
    return DEFAULT_DATE_SPAN if column.attribute.is_date else DEFAULT_SPAN


def format_value_at(pixel: float, scale: Scale, column: Column) -> str:
    """Format the value at `pixel`, with a precision that matches a click's resolution.

    >>> from dtlearn.model.attribute import Attribute
    >>> format_value_at(123, Scale(0, 10, 0, 500), Column(Attribute("x"), np.empty(0)))
    '2.5'
    """
    attribute, length = column.attribute, scale.high - scale.low
    value = scale.low + length * (pixel - scale.start) / (scale.end - scale.start)
    if not attribute.is_numeric:
        return attribute.labels[min(max(round(value), 0), len(attribute.labels) - 1)] if attribute.labels else ""
    digits = 0 if attribute.is_date else -math.floor(math.log10(length / 100))
    return attribute.format_value(round(value, digits))
