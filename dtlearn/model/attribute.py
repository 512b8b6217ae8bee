"""Attributes, and the columns that hold their encoded values."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dtlearn.model.arrays import Floats
from dtlearn.model.cell_format import CellFormat, ClassCut
from dtlearn.model.errors import UserError

Value = str | int | float | bool
EPOCH = datetime(1970, 1, 1)
UNSEEN_VALUE = -1.0  # encodes a nominal value that is not in `Attribute.values`
# The literals that convert without loss: 007, 1.10 and 1e3 stay text.
INTEGER = re.compile(r"[-+]?(0|[1-9][0-9]{0,17})")
DECIMAL = re.compile(r"[-+]?(0|[1-9][0-9]{0,8})(\.(0|[0-9]{0,5}[1-9]))?")
BOOLEANS = {"false": False, "true": True}


def format_number(number: float) -> str:
    """Return the shortest text that parses back to exactly `number`.

    >>> format_number(2.45), format_number(85.0), format_number(-0.0)
    ('2.45', '85', '0')
    """
    if number == 0 or 1e-7 <= abs(number) < 1e16:
        return np.format_float_positional(number + 0.0, trim="-")
    return repr(float(number))


def parse_literals(labels: tuple[str, ...]) -> tuple[Value, ...] | None:
    """Convert `labels` to distinct booleans, integers or floats. Return None unless all of them convert.

    >>> parse_literals(("0", "1")), parse_literals(("FALSE", "TRUE")), parse_literals(("007", "8"))
    ((0, 1), (False, True), None)
    """
    values: tuple[Value, ...] = ()
    if all(label.lower() in BOOLEANS for label in labels):
        values = tuple(BOOLEANS[label.lower()] for label in labels)
    elif all(map(INTEGER.fullmatch, labels)):
        values = tuple(map(int, labels))
    elif all(map(DECIMAL.fullmatch, labels)):
        values = tuple(map(float, labels))
    return values if len({*values}) == len(labels) > 0 else None


@dataclass(frozen=True)
class Attribute:
    """A column's name and type.

    A value is encoded as a float: the number itself, its index in `values`, or NaN if missing.
    """

    name: str
    values: tuple[Value, ...] | None = None  # None for a numeric attribute
    is_date: bool = False  # numeric, in days since 1970
    is_text: bool = field(default=False, compare=False)  # Python passed strings such as "1": never parse them
    cell_format: CellFormat | None = field(default=None, compare=False, repr=False)  # None if the scale is unknown

    @property
    def is_numeric(self) -> bool:
        return self.values is None

    @property
    def has_unit(self) -> bool:
        return self.cell_format is not None and self.cell_format.has_unit

    @property
    def cut(self) -> ClassCut | None:
        return self.cell_format.cut if self.cell_format else None

    @property
    def cut_source(self) -> Attribute | None:
        """The numeric attribute that the classes are cut from."""
        cut = self.cut
        return Attribute(cut.source, is_date=cut.is_date, cell_format=cut.source_format) if cut else None

    def has_format_of(self, other: Attribute) -> bool:
        """Whether both cell formats are known, and differ at most in magnitude."""
        own, theirs = self.cell_format, other.cell_format
        return bool(own and theirs and replace(own, magnitude=theirs.magnitude) == theirs)

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """The nominal values as text."""
        return tuple(format_number(v) if isinstance(v, float) else str(v) for v in self.values or ())

    @cached_property
    def original_labels(self) -> tuple[str, ...]:
        """The nominal values as the file writes them, before any was renamed."""
        originals = {name: value for value, name in self.cell_format.class_names} if self.cell_format else {}
        return tuple(originals.get(label, label) for label in self.labels)

    @cached_property
    def original_codes(self) -> dict[str, float]:
        """The code of each renamed value, by its original label."""
        pairs = zip(self.original_labels, self.labels, strict=True)
        return {original: self.codes[label] for original, label in pairs if original != label}

    @cached_property
    def typed_values(self) -> tuple[Value, ...]:
        """The nominal values as predictions return them: a file's "1" is 1, and its "TRUE" is True."""
        values = self.values or ()
        is_parsable = not self.is_text and any(isinstance(value, str) for value in values)
        return (parse_literals(self.labels) if is_parsable else None) or values

    def decode_cells(self, cells: Floats) -> NDArray[Any]:
        """Return the number or the typed value of each of `cells`, none of which may be missing."""
        return cells if self.is_numeric else np.array(self.typed_values)[cells.astype(np.intp)]

    @cached_property
    def codes(self) -> dict[str, float]:
        return {label: float(code) for code, label in enumerate(self.labels)}

    def format_value(self, value: float) -> str:
        if math.isnan(value):
            return "?"
        if not self.is_numeric:
            return "(unseen)" if value == UNSEEN_VALUE else self.labels[int(value)]
        if self.is_date:
            timestamp = EPOCH + timedelta(seconds=round(value * 86400))
            return timestamp.isoformat(" ").removesuffix(" 00:00:00")
        return self.add_unit(format_number(value))

    def add_unit(self, literal: str) -> str:
        """Write the float literal `literal` in the attribute's unit."""
        return literal if not self.cell_format or self.cell_format.is_plain else self.cell_format.add_unit(literal)

    def parse_value(self, text: str) -> float:
        """Encode `text` as a float. This is the inverse of `format_value`."""
        if text in self.codes:
            return self.codes[text]
        text = text.strip()
        if text in ("", "?"):
            return math.nan
        if not self.is_numeric:
            return self.original_codes.get(text, self._casefolded_codes.get(text.casefold(), UNSEEN_VALUE))
        if self.cell_format and not self.is_date and (number := self.cell_format.parse_number(text)) is not None:
            return number
        try:
            value = (datetime.fromisoformat(text) - EPOCH) / timedelta(days=1) if self.is_date else float(text)
        except ValueError, TypeError:
            value = math.nan
        if not math.isfinite(value):
            example = "9:30" if self.cell_format and self.cell_format.clock else self.add_unit("2.5")
            expected = "a date, such as 2024-03-31" if self.is_date else f"a number, such as {example}"
            raise UserError(f'{self.name} needs {expected}, not "{text}".')
        return value

    @cached_property
    def _casefolded_codes(self) -> dict[str, float]:
        """Codes by casefolded label. Labels that differ only in case (AA, Aa) need an exact match."""
        codes: dict[str, float] = {}
        for label, code in self.codes.items():
            codes[label.casefold()] = UNSEEN_VALUE if label.casefold() in codes else code
        return codes


@dataclass(frozen=True, eq=False)
class Column:
    """An attribute and its encoded value in every row."""

    attribute: Attribute
    encoded: Floats
    # Parses the column's text again in another attribute's format. It is set if the text could mean other values.
    reparse: Callable[[Attribute], Floats] | None = field(default=None, repr=False)

    @property
    def name(self) -> str:
        return self.attribute.name

    @classmethod
    def from_array(cls, name: str, array: NDArray[Any], nominal: bool = False) -> Column:
        """Encode `array` as numeric if it holds numbers, else as nominal. None and NaN are missing."""
        is_known = array == array
        if array.dtype == object:
            is_known &= np.not_equal(array, np.array(None))
        known_values = np.array(array[is_known].tolist()) if array.dtype == object else array[is_known]
        encoded = np.full(len(array), np.nan)
        if known_values.dtype.kind in "iuf" and not nominal:
            if np.isinf(known_values).any():
                raise UserError(f'Column "{name}" holds an infinite value. Use NaN for a missing one.')
            encoded[is_known] = known_values
            return cls(Attribute(name), encoded)
        if known_values.dtype.kind not in "iufb":
            known_values = known_values.astype(str)
        values, encoded[is_known] = np.unique(known_values, return_inverse=True)
        distinct = tuple(values.tolist())
        is_text = values.dtype.kind == "U" and parse_literals(distinct) is not None
        return cls(Attribute(name, distinct, is_text=is_text), encoded)

    def to_nominal(self) -> Column:
        """Return a nominal column with one value for each distinct number."""
        if not self.attribute.is_numeric:
            return self
        nominal = Column.from_array(self.name, self.encoded, nominal=True)
        labels = tuple(self.attribute.format_value(float(number)) for number in nominal.attribute.values or ())
        return Column(Attribute(self.name, labels), nominal.encoded)

    def to_numeric(self) -> Column:
        """Return a numeric column, by parsing each label as a number."""
        if self.attribute.is_numeric:
            return self
        return Column(Attribute(self.name), self.encode_as(Attribute(self.name)))

    def encode_as(self, target_attribute: Attribute) -> Floats:
        """Re-encode the column for `target_attribute`, matching nominal values by label."""
        is_same_type = target_attribute.is_numeric and target_attribute.is_date == self.attribute.is_date
        if self.reparse and is_same_type and not self.attribute.has_format_of(target_attribute):
            return self.reparse(target_attribute)
        if self.attribute == target_attribute or (self.attribute.is_numeric and target_attribute.is_numeric):
            return self.encoded
        source = self.to_nominal()
        known, originals = {*target_attribute.original_labels}, source.attribute.original_labels
        labels = (old if old in known else new for old, new in zip(originals, source.attribute.labels, strict=True))
        recoded = np.array([*map(target_attribute.parse_value, labels), np.nan])
        return recoded[np.nan_to_num(source.encoded, nan=-1).astype(np.intp)]
