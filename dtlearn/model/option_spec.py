"""Options, declared once as dataclass fields, from which flags, dialogs and docs are generated."""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, fields
from functools import cache
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Any, get_args, get_origin, get_type_hints

from dtlearn.model.errors import UserError, make_unknown_name_error


def option[T](
    default: T,
    help: str,
    choices: Collection[str] = (),
    low: float = -math.inf,
    high: float = math.inf,
    group: str = "",
) -> T:
    """Declare a field as an option. Its annotation is str, int, float or bool, optional or in a tuple."""
    return field(default=default, metadata={"option": (help, choices, low, high, group)})


@dataclass(frozen=True)
class OptionSpec:
    name: str
    type: type
    is_repeatable: bool
    optional: bool
    default: Any
    help: str
    choices: Collection[str]
    low: float
    high: float
    group: str

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")

    @property
    def expected(self) -> str:
        """A description of the valid values, for error messages."""
        kind = {int: "a whole number", float: "a number", bool: "True or False"}.get(self.type, "text")
        if math.isfinite(self.high):
            return f"{kind} from {self.low:g} to {self.high:g}"
        return f"{kind}, {self.low:g} or more" if math.isfinite(self.low) else kind

    def validate_value(self, value: Any) -> None:
        if value is None and self.optional:
            return
        label = self.name.replace("_", " ")
        for item in value if self.is_repeatable else [value]:
            if self.choices and not (isinstance(item, str) and item in self.choices):
                raise make_unknown_name_error(f"{label} called", str(item), self.choices)
            if not self._is_valid(item):
                raise UserError(f'The option "{label}" must be {self.expected}, not {item!r}.')

    def _is_valid(self, value: Any) -> bool:
        if self.type in (int, float):
            is_number = isinstance(value, Integral if self.type is int else Real)
            return is_number and self.low <= value <= self.high and abs(value) < math.inf
        return isinstance(value, self.type)


def _read_option_specs(options_class: Any) -> tuple[OptionSpec, ...]:
    """Return the specification of each field of `options_class` declared with `option`."""
    hints = get_type_hints(options_class)
    specs = []
    for entry in fields(options_class):
        if "option" in entry.metadata:
            hint = hints[entry.name]
            optional = isinstance(hint, UnionType) and NoneType in get_args(hint)
            hint = get_args(hint)[0] if optional else hint
            is_repeatable = get_origin(hint) is tuple
            value_type = get_args(hint)[0] if is_repeatable else hint
            specs.append(
                OptionSpec(entry.name, value_type, is_repeatable, optional, entry.default, *entry.metadata["option"])
            )
    return tuple(specs)


get_option_specs: Callable[[Any], tuple[OptionSpec, ...]] = cache(_read_option_specs)  # reading type hints is slow


def validate_options(values: Any) -> None:
    """Raise `UserError` for the first invalid option of the dataclass instance `values`."""
    for spec in get_option_specs(type(values)):
        spec.validate_value(getattr(values, spec.name))


def describe_ignored(requested: object, reasons: dict[str, str]) -> list[str]:
    """Return a note for each option in `reasons` that has a non-default value in `requested`."""
    return [
        f"The option {'--no-' + option.flag[2:] if value is False else option.flag} has no effect: "
        f"{reasons[option.name]}."
        for option in get_option_specs(type(requested))
        if option.name in reasons and (value := getattr(requested, option.name)) != option.default
    ]
