"""Column metadata from an ARFF header, a names file, a types file, the catalogue or a tree."""

from dataclasses import dataclass, field
from typing import Literal, get_args

from dtlearn.model.arrays import Bools
from dtlearn.model.attribute import Attribute, Column

ColumnType = Literal["numeric", "nominal", "date"]
COLUMN_TYPES: tuple[ColumnType, ...] = get_args(ColumnType)
TYPE_LABELS = {"numeric": "numeric", "nominal": "categorical", "date": "date"}
VALIDATION_LABEL = "validation"


@dataclass(frozen=True)
class ColumnSpec:
    """The declared properties of one column. None means inferred from the cells."""

    type: ColumnType | None = None
    values: tuple[str, ...] = ()  # in the order of their branches
    used: bool | None = None
    date_format: str | None = None  # as for strptime
    reference: Attribute | None = field(default=None, compare=False)  # whose cell format the column is read in

    @classmethod
    def from_attribute(cls, attribute: Attribute, used: bool | None = None) -> ColumnSpec:
        return cls(get_column_type(attribute), attribute.labels, used, reference=attribute)


@dataclass(frozen=True)
class Schema:
    columns: dict[str, ColumnSpec] = field(default_factory=dict)
    target: str | None = None
    row_names: str | None = None
    validation: str | None = None  # the column that marks the validation set
    weight_column: str | None = None

    def __getitem__(self, name: str) -> ColumnSpec:
        return self.columns.get(name, ColumnSpec())

    def __or__(self, other: Schema) -> Schema:
        """Merge two schemas. `other` takes precedence."""
        columns = dict(self.columns)
        for name, new in other.columns.items():
            old = self[name]
            used = old.used if new.used is None else new.used
            date_format, reference = new.date_format or old.date_format, new.reference or old.reference
            columns[name] = ColumnSpec(new.type or old.type, new.values or old.values, used, date_format, reference)
        return Schema(
            columns,
            other.target or self.target,
            other.row_names or self.row_names,
            other.validation or self.validation,
            self.weight_column if other.weight_column is None else other.weight_column,  # "" means none
        )


def get_column_type(attribute: Attribute) -> ColumnType:
    return "date" if attribute.is_date else "numeric" if attribute.is_numeric else "nominal"


def get_validation_mask(column: Column) -> Bools:
    """Return the mask of the rows that `column` marks as validation rows."""
    return column.encoded == column.attribute.codes.get(VALIDATION_LABEL, float("nan"))
