"""Size limits for input files."""

from dataclasses import dataclass

from dtlearn.model.errors import UserError


@dataclass(frozen=True)
class Limit:
    maximum: int
    unit: str

    def validate(self, amount: int, name: str) -> None:
        if amount > self.maximum:
            raise UserError(
                f"{name} is too large: the limit is {self.maximum:,} {self.unit}. Save a part of it, and open that."
            )


BYTES = Limit(1_000_000_000, "bytes")
UNPACKED_BYTES = Limit(1_000_000_000, "bytes when unpacked")
COMPRESSION_RATIO = Limit(100, "bytes unpacked for each byte of the file")  # real workbooks have about 10
SAFE_UNPACKED_SIZE = 20_000_000  # bytes or cells accepted at any compression ratio
ROWS = Limit(5_000_000, "rows")
COLUMNS = Limit(20_000, "columns")
CELLS = Limit(100_000_000, "cells")
ODS_CELLS = Limit(20_000_000, "cells in an ods workbook")


def validate_shape(row_count: int, column_count: int, name: str) -> None:
    ROWS.validate(row_count, name)
    COLUMNS.validate(column_count, name)
    CELLS.validate(row_count * column_count, name)
