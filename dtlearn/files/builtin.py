"""The built-in data sets."""

import tomllib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from dtlearn.files.tables.schema import ColumnSpec, Schema

_PACKAGE = Path(__file__).parent.parent
# The directory is inside the package in a wheel, and its sibling in a checkout.
DATASETS_DIRECTORY = _PACKAGE / "datasets" if (_PACKAGE / "datasets").is_dir() else _PACKAGE.parent / "datasets"


@dataclass(frozen=True)
class CatalogueEntry:
    """One built-in data set. datasets/README.md documents the fields."""

    name: str
    about: str
    rows: int
    target: str
    source: str
    credit: str
    licence: str
    row_names: str | None = None
    validation: str | None = None
    unused: list[str] = field(default_factory=list)
    values: dict[str, list[str]] = field(default_factory=dict)

    @property
    def path(self) -> Path:
        return DATASETS_DIRECTORY / f"{self.name}.csv"

    @property
    def schema(self) -> Schema:
        orders = {name: ColumnSpec("nominal", tuple(values)) for name, values in self.values.items()}
        unused = dict.fromkeys(self.unused, ColumnSpec(used=False))
        return Schema(orders, self.target, self.row_names, self.validation) | Schema(unused)


@cache
def load_catalogue() -> dict[str, CatalogueEntry]:
    """Return the built-in data sets by name, simplest first."""
    tables = tomllib.loads((DATASETS_DIRECTORY / "catalogue.toml").read_text(encoding="utf-8"))
    return {name: CatalogueEntry(name, **fields) for name, fields in tables.items()}
