"""Serialization shared by tree and session files: attributes, tests and the versioned envelope."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields, replace
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from dtlearn.files.disk import FilePath, read_bytes
from dtlearn.files.file_kinds import SESSION_FORMAT
from dtlearn.model.attribute import Attribute, Value
from dtlearn.model.cell_format import CellFormat
from dtlearn.model.errors import UserError
from dtlearn.model.hyperplane import Term, WeightedSum
from dtlearn.model.split_tests import HyperplaneTest, MultiwayTest, OneVsRestTest, SubsetTest, Test, ThresholdTest

Count = Annotated[int, Meta(ge=0)]
Weight = Annotated[float, Meta(ge=0)]
MissingPolicy = Literal["divided", "fails", "fails-in-training"]  # the last if a training row here had no value
DAY_RANGE = (-719_162, 2_932_896)  # the years 1 to 9999, counted from 1970


class InvalidFileError(Exception):
    """Valid JSON with inconsistent content."""


def require_valid(condition: object, message: str) -> None:
    if not condition:
        raise InvalidFileError(message)


class Envelope(Struct):
    format: str
    version: Annotated[int, Meta(ge=1)]


@contextmanager
def open_document[T](path: FilePath, document_type: type[T], format: str, version: int) -> Iterator[T]:
    """Decode `path` as `document_type`. Convert InvalidFileError, in the block too, to UserError."""
    name, kind = Path(path).name, format.removeprefix("dtlearn-")
    content = read_bytes(path).removeprefix(b"\xef\xbb\xbf")
    try:
        envelope = msgspec.json.decode(content, type=Envelope)
        if envelope.format != format and envelope.format == SESSION_FORMAT:
            raise UserError(f"{name} is a session, not a tree. Open it in the window, and save its tree there.")
        require_valid(envelope.format == format, f'its format is "{envelope.format}"')
        if envelope.version > version:
            raise UserError(
                f"{name} was saved by a newer dtlearn (format version {envelope.version}; "
                f"this one reads up to {version}). Update dtlearn to open it."
            )
        yield msgspec.json.decode(content, type=document_type)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError, InvalidFileError) as error:
        raise UserError(
            f"{name} is damaged, or is not a saved {kind}: {error}. Save the {kind} again from dtlearn."
        ) from None


def encode_document(document: Struct) -> bytes:
    """Encode `document` with one line per field and per list record, for readable diffs."""
    encode = msgspec.json.encode
    lines = []
    for name, value in msgspec.structs.asdict(document).items():
        if isinstance(value, list) and value and isinstance(value[0], Struct):
            lines.append(b' "%b": [\n  %b\n ]' % (name.encode(), b",\n  ".join(map(encode, value))))
        else:
            lines.append(b' "%b": %b' % (name.encode(), encode(value)))
    return b"{\n%b\n}\n" % b",\n".join(lines)


class SavedAttribute(Struct, omit_defaults=True):
    name: str
    type: Literal["numeric", "nominal", "date"]
    values: tuple[Value, ...] = ()
    text: bool = False
    cell_format: dict[str, Any] | None = None  # the fields of CellFormat that differ from their defaults

    @classmethod
    def from_attribute(cls, attribute: Attribute) -> SavedAttribute:
        cell_format = None
        if attribute.cell_format:
            values = ((field, getattr(attribute.cell_format, field.name)) for field in fields(CellFormat))
            cell_format = {field.name: value for field, value in values if value != field.default}
        if attribute.values is not None:
            return cls(attribute.name, "nominal", attribute.values, attribute.is_text, cell_format or None)
        return cls(attribute.name, "date" if attribute.is_date else "numeric", cell_format=cell_format)

    def to_attribute(self) -> Attribute:
        values = self.values if self.type == "nominal" else None
        cell_format = None if self.cell_format is None else msgspec.convert(self.cell_format, CellFormat)
        require_valid(not cell_format or cell_format.is_valid, f'the cell_format of "{self.name}" is invalid')
        attribute = Attribute(self.name, values, self.type == "date", self.text, cell_format)
        require_valid(len(attribute.codes) == len(self.values), f'the values of "{self.name}" do not fit its type')
        return attribute


def has_units(attributes: Iterable[Attribute]) -> bool:
    """Whether a reader that ignores `cell_format` would read a table for `attributes` on the wrong scale."""
    return any(attribute.has_unit for attribute in attributes)


class _SavedTest(Struct, tag_field="kind", omit_defaults=True):
    attribute: str


class SavedThreshold(_SavedTest, tag="threshold"):
    threshold: float
    slack: Weight = 0.0
    missing: MissingPolicy = "divided"


class SavedMultiway(_SavedTest, tag="value"):
    pass


class SavedOneVsRest(_SavedTest, tag="one-value"):
    value: str
    missing: MissingPolicy = "divided"


class SavedSubset(_SavedTest, tag="subset"):
    left: list[str]
    right: list[str]


class SavedTerm(Struct, omit_defaults=True):
    attribute: str
    weight: float
    missing: float | str  # the imputed number or nominal value
    value: str | None = None
    spread: Annotated[float, Meta(gt=0)] = 1.0

    @classmethod
    def from_term(cls, term: Term) -> SavedTerm:
        name, format_value = term.attribute.name, term.attribute.format_value
        if term.code is None:
            return cls(name, term.weight, term.imputed_value, None, term.std)
        return cls(name, term.weight, format_value(term.imputed_value), format_value(term.code), term.std)


class SavedHyperplane(Struct, tag_field="kind", tag="plane"):
    terms: Annotated[list[SavedTerm], Meta(min_length=1)]
    threshold: float


SavedTest = SavedThreshold | SavedMultiway | SavedOneVsRest | SavedSubset | SavedHyperplane


def serialize_test(test: Test) -> SavedTest:
    name, labels = test.attribute.name, test.attribute.labels
    match test:
        case ThresholdTest():
            return SavedThreshold(
                name, float(test.threshold), float(test.rounding_tolerance), _get_missing_policy(test)
            )
        case HyperplaneTest():
            return SavedHyperplane(list(map(SavedTerm.from_term, test.attribute.terms)), test.threshold)
        case MultiwayTest():
            return SavedMultiway(name)
        case OneVsRestTest():
            return SavedOneVsRest(name, labels[test.code], _get_missing_policy(test))
        case SubsetTest():
            return SavedSubset(name, [labels[c] for c in test.left], [labels[c] for c in test.right])
    raise TypeError(f"{type(test).__name__} has no saved form")


class TestDeserializer:
    """Converts saved tests, which refer to attributes by name, to tests on `attributes`."""

    __test__ = False  # pytest would collect it

    def __init__(self, attributes: Sequence[Attribute]) -> None:
        self._by_name = {attribute.name: (column, attribute) for column, attribute in enumerate(attributes)}
        require_valid(len(self._by_name) == len(attributes), "two attributes have the same name")

    def __call__(self, saved: SavedTest) -> Test:
        if isinstance(saved, SavedHyperplane):
            return HyperplaneTest.from_weighted_sum(
                WeightedSum.from_terms(map(self._deserialize_term, saved.terms)), saved.threshold
            )
        name = saved.attribute
        column, attribute = self._find_attribute(name)
        is_valid = attribute.is_numeric if isinstance(saved, SavedThreshold) else attribute.values
        require_valid(is_valid, f'a test does not fit the type of "{name}"')
        match saved:
            case SavedThreshold():
                require_valid(
                    not attribute.is_date or DAY_RANGE[0] <= saved.threshold <= DAY_RANGE[1], "a date is out of range"
                )
                return _apply_missing_policy(
                    saved.missing, ThresholdTest(column, attribute, saved.threshold, saved.slack)
                )
            case SavedMultiway():
                return MultiwayTest(column, attribute)
            case SavedOneVsRest():
                return _apply_missing_policy(
                    saved.missing, OneVsRestTest(column, attribute, *_encode_labels([saved.value], attribute))
                )
            case SavedSubset():
                require_valid({*saved.left}.isdisjoint(saved.right), f'two subsets of "{name}" overlap')
                return SubsetTest(
                    column, attribute, _encode_labels(saved.left, attribute), _encode_labels(saved.right, attribute)
                )

    def _deserialize_term(self, saved: SavedTerm) -> Term:
        column, attribute = self._find_attribute(saved.attribute)
        require_valid(saved.weight, f'a plane gives "{attribute.name}" the weight 0')
        if isinstance(saved.missing, str) and saved.value is not None:
            imputed_value, code = _encode_labels([saved.missing, saved.value], attribute)
            return Term(column, attribute, float(imputed_value), code, saved.weight, saved.spread)
        is_valid = attribute.is_numeric and saved.value is None and isinstance(saved.missing, float)
        require_valid(is_valid, f'a plane does not fit the type of "{attribute.name}"')
        require_valid(
            not attribute.is_date or DAY_RANGE[0] <= float(saved.missing) <= DAY_RANGE[1], "a date is out of range"
        )
        return Term(column, attribute, float(saved.missing), None, saved.weight, saved.spread)

    def _find_attribute(self, name: str) -> tuple[int, Attribute]:
        require_valid(name in self._by_name, f'a test names the unknown attribute "{name}"')
        return self._by_name[name]


def _get_missing_policy(test: Test) -> MissingPolicy:
    return "fails-in-training" if test.has_missing else "fails" if test.missing_fails else "divided"


def _apply_missing_policy(missing: MissingPolicy, test: Test) -> Test:
    if missing == "divided":
        return test
    return replace(test, missing_fails=True, has_missing=missing == "fails-in-training")


def _encode_labels(labels: list[str], attribute: Attribute) -> tuple[int, ...]:
    require_valid(labels and attribute.codes.keys() >= {*labels}, f'a test names no value of "{attribute.name}"')
    return tuple(int(attribute.codes[label]) for label in labels)
