"""Parse a text column as numeric, date or nominal."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace
from functools import cached_property, partial
from itertools import islice
from typing import Any

import numpy as np

from dtlearn.files.inference import normalization
from dtlearn.files.inference.column_roles import has_id_name
from dtlearn.files.inference.dates import CURRENT_YEAR, POSIX_LAST_YEAR, detect_date_order, is_date, parse_date
from dtlearn.files.inference.normalization import MISSING_MARKERS, NUMERIC_MISSING_MARKER, fold_text, normalize_cell
from dtlearn.files.inference.number_columns import NumberParser
from dtlearn.files.inference.numbers import detect_decimal_mark, parse_amount, parse_unitless_number
from dtlearn.files.inference.value_order import sort_labels
from dtlearn.files.readers.delimited import unescape_separator
from dtlearn.files.readers.read_options import ReadOptions
from dtlearn.files.tables.raw_table import RawTable, pluralize_count, quote_list, quote_text
from dtlearn.files.tables.schema import ColumnSpec
from dtlearn.model.amounts import split_amount
from dtlearn.model.arrays import Floats
from dtlearn.model.attribute import Attribute, Column
from dtlearn.model.cell_format import DAY_FIRST, CellFormat
from dtlearn.model.clock import ClockStyle, parse_clock
from dtlearn.model.errors import UserError

PADDED_NUMBER = re.compile(r"\s*0\d+\s*")

MAX_CATEGORY_COUNT = 10  # a column with more distinct numbers is not nominal
MAX_INVALID_FRACTION = 0.05
MISSING_TO_NAN = {"": "nan", "?": "nan", "NA": "nan"}
NON_NUMERIC_CHARACTER = re.compile(r"[^-+.0-9eE ]")
GROUPING_POINT = re.compile(r"\s*[-+]?[1-9]\d{0,2}\.\d{3}\s*")
SAMPLE_SIZE = 200
CELL_SEPARATOR = "\0"  # no reader passes this character on
NOMINAL_FORMAT = CellFormat()
SAVED_OPTIONS = ("missing_marker", "blanks", "keep_spellings")  # the fields that CellFormat shares with ReadOptions


def detect_table_decimal_mark(table: RawTable) -> str | None:
    """Return the decimal mark, if the format or the first rows determine it."""
    if table.is_exact or "decimal" in table.detected:
        return "."
    cells = (cell for column in table.columns[:50] for cell in column[:SAMPLE_SIZE].tolist())
    return detect_decimal_mark(parse_amount(cell.strip()) for cell in cells if "," in cell or "." in cell)


class ColumnReader:
    """Parses one column, and records in `notes` each assumption made."""

    def __init__(
        self, table: RawTable, index: int, spec: ColumnSpec, read_options: ReadOptions, mark: str | None
    ) -> None:
        self.table, self.index, self.spec, self.read_options = table, index, spec, read_options
        self.training_format = spec.reference.cell_format if spec.reference else None
        if self.training_format and not table.is_exact:
            saved = {name: getattr(read_options, name) or getattr(self.training_format, name) for name in SAVED_OPTIONS}
            self.read_options = replace(read_options, **saved)
        self.name, self.decimal_mark = table.names[index], read_options.decimal or mark
        self.raw_cells: list[str] = table.columns[index].tolist()
        self.notes: list[str] = []
        self.detected: dict[str, Any] = {}

    def read(self) -> Column:
        kind = self.spec.type
        if kind is None and has_id_name(self.name) and any(map(PADDED_NUMBER.fullmatch, self.raw_cells)):
            return self._build_nominal_column()  # preserve an identifier's leading zeros
        is_clock = bool(self.training_format and self.training_format.clock)
        if kind in (None, "numeric") and not is_clock and (column := self._read_plain_numbers()):
            return column
        if kind == "date" or (kind is None and self._is_mostly(is_date, 20)):
            column = self._build_numeric_column(*self._parse_dates(), is_date=True)
        elif kind != "nominal" and (is_clock or (not self.training_format and self._is_mostly(_is_clock, 20))):
            column = self._build_numeric_column(*self._parse_clock_times())
        elif kind == "numeric" or (kind is None and self._is_mostly_numbers()):
            column = self._build_numeric_column(*self._create_number_parser(self._add_note).parse(self._candidates))
        else:
            column = None
        return column or self._build_nominal_column()

    @cached_property
    def _normalized(self) -> dict[str, str]:
        """Map from each distinct raw cell to its normalized text, or "" if missing."""
        if self.table.is_exact and not self.read_options.missing_marker:
            return {text: text for text in dict.fromkeys(self.raw_cells)}
        blanks, values = unescape_separator(self.read_options.blanks or ""), {*self.spec.values}
        normalized = {
            text: text if text in values else normalize_cell(text, blanks) for text in dict.fromkeys(self.raw_cells)
        }
        if "NA" in normalized.values() and self._is_na_a_code(normalized.values()):
            self._add_note('"NA" is read as a code, like the other values. If it is missing, give --missing-marker NA.')
            values.add("NA")
        return {
            raw: "" if text not in values and self._is_missing_marker(text) else text
            for raw, text in normalized.items()
        }

    def _is_na_a_code(self, texts: Iterable[str]) -> bool:
        if self.spec.values or self.read_options.missing_marker:
            return False
        # A file that writes NA in a column of numbers uses it as its missing marker.
        samples = ({*column[:SAMPLE_SIZE].tolist()} for column in self.table.columns)
        return normalization.are_letter_codes({*texts} - MISSING_MARKERS - {""}) and not any(
            "NA" in sample and any(map(parse_amount, sample)) for sample in samples
        )

    @cached_property
    def _counts(self) -> Counter[str]:
        counts = Counter(map(self._normalized.__getitem__, self.raw_cells))
        del counts[""]
        return counts

    @cached_property
    def _candidates(self) -> list[str]:
        """The texts that must parse for the column to be numeric or a date."""
        return [text for text in self._counts if self.table.is_exact or not _is_missing_word(text)]

    @cached_property
    def _marker_numbers(self) -> set[float | None]:
        return {parse_unitless_number(marker) for marker in self.read_options.missing_marker} - {None}

    def _is_missing_marker(self, text: str) -> bool:
        if not (markers := self.read_options.missing_marker):
            return text in MISSING_MARKERS
        if text in markers or (text[:1] in markers and not text.strip(text[0]) and not text.isalnum()):
            return True
        return (
            bool(self._marker_numbers) and parse_unitless_number(text, self.decimal_mark or ".") in self._marker_numbers
        )

    def _encode_cells(self, value_by_text: Mapping[str, float]) -> Floats:
        value_by_raw = {raw: value_by_text.get(text, np.nan) for raw, text in self._normalized.items()}
        return np.fromiter(map(value_by_raw.__getitem__, self.raw_cells), float, len(self.raw_cells))

    def _read_plain_numbers(self) -> Column | None:
        """Fast path: read a column of float literals, or return None."""
        texts, joined = self.raw_cells, "".join(self.raw_cells)
        sample = [text for text in texts[:SAMPLE_SIZE] if text not in MISSING_TO_NAN]
        is_ambiguous = "." in joined and all(GROUPING_POINT.fullmatch(text) for text in sample if "." in text)
        if self.read_options.blanks or ("." in joined and self._may_have_grouping_points(sample, is_ambiguous)):
            return None
        if self.training_format and self.training_format.multiplier and not self.table.is_exact:
            return None
        mark = "," if "," in joined else "." if "." in joined and self._is_text else self.read_options.decimal
        if self.decimal_mark == ",":
            texts, joined = [text.replace(",", ".") for text in texts], joined.replace(",", "")
        if NON_NUMERIC_CHARACTER.search(joined.replace("?", "").replace("NA", "")):
            return None
        has_missing = "?" in joined or "N" in joined or not all(texts)
        literals = map(MISSING_TO_NAN.get, texts, texts, strict=True) if has_missing else texts
        try:
            cells = np.fromiter(map(float, literals), float, len(texts))
        except ValueError:
            return None
        is_blank = self.spec.type is None and self.read_options.missing_marker and np.isnan(cells).all()
        if is_blank or np.isinf(cells).any():
            return None
        cells[np.isin(cells, np.array([*self._marker_numbers], dtype=float))] = np.nan
        return self._create_column(cells, CellFormat(decimal=mark), can_reparse=is_ambiguous)

    def _may_have_grouping_points(self, sample: list[str], is_ambiguous: bool) -> bool:
        if self.decimal_mark == "," or (self.decimal_mark is None and self.table.detected.get("separator") == ";"):
            return True
        if not is_ambiguous or not self._is_text:
            return False
        if self.training_format:
            return self.training_format.decimal != "."
        return 10 * sum("." not in text for text in sample) > len(sample)  # 850, 990 and 1.200

    @property
    def _is_text(self) -> bool:
        """Whether a person or a locale chose the decimal mark, rather than the file format."""
        return not (self.table.is_exact or "decimal" in self.table.detected)

    def _is_mostly(self, predicate: Callable[[str], bool], sample_size: int) -> bool:
        sample = self._candidates[:sample_size]
        return 2 * sum(map(predicate, sample)) > len(sample)

    def _is_mostly_numbers(self) -> bool:
        sample = self._candidates[:100]
        number_count = len(self._create_number_parser(lambda note: None).parse(sample)[0])
        return not self._counts or 2 * number_count >= max(len(sample), 1)

    def _parse_dates(self) -> tuple[dict[str, float], CellFormat]:
        training = self.training_format or CellFormat()
        order, date_format = self.read_options.date_order, self.spec.date_format
        if not order:
            detected, ambiguous = detect_date_order(self._candidates)
            order = detected or training.date_order or (ambiguous and DAY_FIRST)
            is_assumed = order != training.date_order and (training.date_order or not detected)
            if ambiguous and is_assumed and not (date_format or training.date_format):
                first, other = ("day", "month") if order == DAY_FIRST else ("month", "day")
                self._add_note(
                    f"{quote_text(ambiguous)} is read with the {first} first. "
                    f"Otherwise, give --date-order {other}-first."
                )
        self.detected["date_order"] = order or DAY_FIRST
        last_year = POSIX_LAST_YEAR if self.spec.reference and not self.training_format else CURRENT_YEAR
        parse = partial(parse_date, order=order or DAY_FIRST, last_year=last_year)
        days = {text: parse(text, format=date_format or training.date_format) for text in self._candidates}
        if training.date_format and not date_format:
            days |= {text: parse(text) for text, day in days.items() if day is None}
        values = {text: day for text, day in days.items() if day is not None}
        earliest = min(values, key=values.__getitem__, default="")
        if not date_format and parse(earliest) != parse(earliest, last_year=POSIX_LAST_YEAR):
            self._add_note(f"{quote_text(earliest)} is read as a past date. For a future date, write the year in full.")
        return values, CellFormat(date_order=order, date_format=date_format)

    def _parse_clock_times(self) -> tuple[dict[str, float], CellFormat]:
        texts = [text for text in self._candidates if _is_clock(text)]
        style: ClockStyle = "24-hour"
        if self.training_format and self.training_format.clock:
            style = self.training_format.clock
        elif any(text[-1] in "mM." for text in texts):
            style = "12-hour"
        elif any(text.count(":") == 1 and ("." in text or int(text.partition(":")[0]) > 24) for text in texts):
            style = "minutes"
        return {text: parse_clock(text, style) or 0.0 for text in texts}, CellFormat(clock=style)

    def _create_number_parser(self, add_note: Callable[[str], None]) -> NumberParser:
        is_scale_unknown = self.spec.reference and not self.training_format
        return NumberParser(
            add_note,
            fixed_mark="." if self.table.is_exact else self.read_options.decimal,
            table_mark=self.decimal_mark,
            is_comma_separated=self.table.detected.get("separator") == ",",
            is_declared=self.spec.type is not None,
            training_format=self.training_format,
            kept_multiplier="%" * ("sheet" in self.table.detected) if is_scale_unknown else None,  # stored as 0.35
        )

    def _create_column(
        self, cells: Floats, cell_format: CellFormat, is_date: bool = False, can_reparse: bool = True
    ) -> Column:
        magnitude = 0.0 if is_date else float(np.fmax.reduce(np.abs(cells), initial=0.0))
        cell_format = replace(cell_format, magnitude=magnitude)
        attribute = Attribute(self.name, is_date=is_date, cell_format=self._complete_format(cell_format))
        if self.spec.reference or self.table.is_exact or not can_reparse:
            return Column(attribute, cells)
        table = replace(self.table, names=(self.name,), columns=())
        packed_cells = CELL_SEPARATOR.join(self.raw_cells)  # one string needs the least memory
        reparse = partial(_reparse_column, table, packed_cells, self.spec, self.read_options, self.decimal_mark)
        return Column(attribute, cells, reparse)

    def _complete_format(self, cell_format: CellFormat) -> CellFormat | None:
        """Return the reference attribute's format if there is one, otherwise `cell_format` with the read options."""
        if (reference := self.spec.reference) and reference.is_numeric == (cell_format is not NOMINAL_FORMAT):
            return reference.cell_format
        return replace(cell_format, **{name: getattr(self.read_options, name) for name in SAVED_OPTIONS})

    def _build_numeric_column(
        self, value_by_text: dict[str, float], cell_format: CellFormat, is_date: bool = False
    ) -> Column | None:
        """Return the column, or None if too many cells are not in `value_by_text`."""
        if invalid := [text for text in self._candidates if text not in value_by_text]:
            invalid_count = sum(self._counts[text] for text in invalid)
            type_name = "date" if is_date else "time" if cell_format.clock else "number"
            if cell_format.unit.name and split_amount(invalid[0]):
                type_name += f" in {quote_text(str(cell_format.unit))}"
            message = f"{self._format_location(invalid[0])}: {quote_text(invalid[0])} is not a {type_name}"
            has_few_invalid = len(value_by_text) > MAX_CATEGORY_COUNT and invalid_count <= max(
                1, MAX_INVALID_FRACTION * len(self.raw_cells)
            )
            if self.table.is_exact or (self.spec.type and not has_few_invalid):
                raise UserError(f"{message}. Correct it, or write ? for a missing value.")
            if not has_few_invalid:
                self.notes = []
                # Many distinct non-numbers indicate codes, such as ticket numbers, rather than typos.
                if len(invalid) < len(value_by_text) and len(invalid) <= max(
                    MAX_CATEGORY_COUNT, len(value_by_text) / 10
                ):
                    self.notes = [
                        f"{message}, so the column is read as categorical. Correct it, or give --missing-marker."
                    ]
                return None
            self.notes.append(
                f"{message}. {pluralize_count(invalid_count, 'such cell')} read as missing. "
                "Correct the file, or give --nominal."
            )
        if words := [
            text for text in self._counts if text not in value_by_text and NUMERIC_MISSING_MARKER.fullmatch(text)
        ]:
            self._add_note(f"{quote_list(words)} is read as missing. To keep it as a value, give --nominal.")
        return self._create_column(self._encode_cells(value_by_text), cell_format, is_date)

    def _build_nominal_column(self) -> Column:
        declared, mark = dict.fromkeys(self.spec.values), self.decimal_mark or "."
        others = Counter({text: n for text, n in self._counts.items() if text not in declared})
        aliases: dict[str, str] = {}
        if others and not (self.read_options.keep_spellings or self.table.is_exact):
            aliases = normalization.match_spellings(others, declared, mark) if declared else {}
            aliases |= normalization.merge_spellings(
                Counter({text: n for text, n in others.items() if text not in aliases})
            )
        added = sort_labels([text for text in others if text not in aliases], mark)
        attribute = Attribute(self.name, (*declared, *added), cell_format=self._complete_format(NOMINAL_FORMAT))
        if not self.table.is_exact or declared:
            self._add_spelling_notes(aliases, added)
        codes = attribute.codes | {text: attribute.codes[value] for text, value in aliases.items()}
        return Column(attribute, self._encode_cells(codes))

    def _add_spelling_notes(self, aliases: dict[str, str], added: Collection[str]) -> None:
        if aliases:
            pairs = ", ".join(
                f"{quote_text(text)} as {quote_text(value)}" for text, value in islice(aliases.items(), 3)
            )
            more = f", and {len(aliases) - 3:,} more" * (len(aliases) > 3)
            self._add_note(f"read {pairs}{more}. To keep spellings apart, give --keep-spellings.")
        elif not self.read_options.keep_spellings and len({*map(fold_text, added)}) < len(added):
            self._add_note(f"values that differ only in letter case are kept apart ({quote_list(added)}).")
        if added and self.spec.values:
            self._add_note(f"there are values beyond the known ones: {quote_list(added)}.")
        kept = {*self._normalized.values()}
        if len(kept - {""}) < sum(map(bool, self._normalized.values())):
            self._add_note("values that differ only in the spaces around them are read as one.")
        words = {raw.strip() for raw, text in self._normalized.items() if not text} - {"", "?"}
        if words and not self.read_options.missing_marker:
            self._add_note(f'{quote_list(sorted(words))} is read as missing. To keep it, give --missing-marker "?".')

    def _format_location(self, text: str) -> str:
        row = next(row for row, raw in enumerate(self.raw_cells) if self._normalized[raw] == text)
        return self.table.format_cell_location(row, self.index)

    def _add_note(self, text: str) -> None:
        self.notes.append(f"In {quote_text(self.name)}, {text}")


def _is_missing_word(text: str) -> bool:
    return not text[-1].isdigit() and NUMERIC_MISSING_MARKER.fullmatch(text) is not None


def _is_clock(text: str) -> bool:
    return parse_clock(text) is not None


def _reparse_column(
    table: RawTable,
    packed_cells: str,
    spec: ColumnSpec,
    read_options: ReadOptions,
    mark: str | None,
    reference: Attribute,
) -> Floats:
    """Parse `packed_cells`, as the only column of `table`, in the cell format of `reference`."""
    table = replace(table, columns=(np.array(packed_cells.split(CELL_SEPARATOR), dtype=np.dtypes.StringDType()),))
    spec = replace(ColumnSpec.from_attribute(reference), date_format=spec.date_format)
    return ColumnReader(table, 0, spec, read_options, mark).read().encoded
