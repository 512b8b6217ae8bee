"""Split lines of CSV, TSV or space-aligned text into rows of cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from dtlearn.files.tables.raw_table import Row, format_location
from dtlearn.model.errors import UserError

SEPARATOR_NAMES = {"tab": "\t", "space": " ", "comma": ",", "semicolon": ";", "none": ""}
NO_SEPARATOR = "\0"  # decoded text never holds one
SAMPLE_LINES, SAMPLE_SIZE = 60, 20_000
WIDE_GAP = re.compile(r" {2,}|\t")


@dataclass(frozen=True)
class Dialect:
    separators: str  # each of them separates; none for a single column
    quote: str = '"'
    escape: str | None = None

    @property
    def separator_name(self) -> str:
        return {"\t": "tab", " ": "space", "": "none"}.get(self.separators, self.separators)


def unescape_separator(option: str) -> str:
    """Return the characters that `option` denotes, such as a tab for "tab"."""
    return SEPARATOR_NAMES.get(option.lower(), option.replace("\\t", "\t").replace("\\n", "\n"))


def detect_dialect(name: str, lines: list[str], separator: str | None) -> Dialect:
    sample = _sample_lines(lines)
    text = re.sub(" +", " ", "\n".join(sample))
    if separator is not None:
        candidates = unescape_separator(separator)
        if not {*candidates}.isdisjoint('"\\\n\r'):
            raise UserError("A quote, a backslash or a line end cannot separate cells. Give another --separator.")
        if "'" not in text and '\\"' not in text:
            return Dialect(candidates)
    else:
        candidates = _get_candidate_separators(sample)

    from clevercsv import Detector

    detected = Detector().detect(text[:SAMPLE_SIZE], delimiters=list(candidates))
    if detected is None and separator is None:
        raise UserError(f"It is not clear what separates the cells of {name}. Give --separator, such as ; or tab.")
    quote = "'" if detected and detected.quotechar == "'" and _has_single_quotes(text, candidates) else '"'
    escape = "\\" if detected and detected.escapechar == "\\" and "\\" + quote in text else None
    return Dialect((detected.delimiter or "") if detected and separator is None else candidates, quote, escape)


def split_rows(name: str, lines: list[str], dialect: Dialect) -> Iterator[Row]:
    """Yield every row, including empty ones."""
    separator = dialect.separators[:1] or NO_SEPARATOR
    if len(dialect.separators) > 1:
        lines = _replace_separators(separator, f"[{re.escape(dialect.separators)}]", lines, dialect.quote)
    elif separator == " ":
        gap = WIDE_GAP.pattern if _has_spaces_in_cells(_sample_lines(lines)) else r"\s+"
        lines, separator = _replace_separators("\t", gap, [line.strip() for line in lines], dialect.quote), "\t"
    is_exhausted = False

    def generate_lines() -> Iterator[str]:
        nonlocal is_exhausted
        yield from (line + "\n" for line in lines)
        is_exhausted = True

    reader = csv.reader(
        generate_lines(), delimiter=separator, quotechar=dialect.quote, escapechar=dialect.escape, skipinitialspace=True
    )
    line = 1
    try:
        for cells in reader:
            if is_exhausted or (
                reader.line_num > line and _has_unclosed_quote(lines[line - 1 : reader.line_num], dialect)
            ):
                column = next((i for i, cell in enumerate(cells, start=1) if "\n" in cell), len(cells))
                raise UserError(
                    f"{format_location(name, line, column)}: a quote is never closed. Close it, or remove it."
                )
            yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        raise UserError(
            f"{format_location(name, line)}: a cell runs on for over {csv.field_size_limit():,} characters. "
            "Look there for a quote that is never closed."
        ) from None


def _sample_lines(lines: list[str]) -> list[str]:
    return list(islice(filter(str.strip, lines), SAMPLE_LINES))


def _get_candidate_separators(sample: list[str]) -> str:
    """Return candidate separators. Spaces and decimal commas occur in cells, so come last."""

    def is_in_most_lines(pattern: str) -> bool:
        return 2 * sum(bool(re.search(pattern, line)) for line in sample) > len(sample)

    if is_in_most_lines(r"(?<!\d),|,(?!\d)"):
        return ",;\t|"
    return ";\t|" if is_in_most_lines(r"[;\t|]") else ",;\t| "


def _has_single_quotes(text: str, separators: str) -> bool:
    """Return whether single quotes enclose a whole cell and double quotes enclose none."""
    boundary = f"[{re.escape(separators)}\\n]"
    single, double = (re.search(f"{boundary} ?{q}[^{q}\\n]*{q} ?{boundary}", f"\n{text}\n") for q in "'\"")
    return bool(single) and not double and "'" not in separators


def _replace_separators(separator: str, gap: str, lines: list[str], quote: str) -> list[str]:
    """Replace each match of `gap` outside quotes with `separator`."""
    plain, quote_aware = re.compile(gap), re.compile(f"({quote}[^{quote}]*{quote})|{gap}")
    return [
        quote_aware.sub(lambda match: match[1] or separator, line)
        if quote in line
        else separator.join(plain.split(line))
        for line in lines
    ]


def _has_spaces_in_cells(sample: list[str]) -> bool:
    """Return whether row widths are more consistent if a single space is not a separator."""
    by_any = Counter(len(line.split()) for line in sample)
    by_wide = Counter(width for line in sample if (width := len(WIDE_GAP.split(line.strip()))) > 1)
    return max(by_wide.values(), default=0) > max(by_any.values(), default=0)


def _has_unclosed_quote(lines: list[str], dialect: Dialect) -> bool:
    """Return whether a multi-line cell is closed by a later cell's opening quote."""
    boundary, quote = f"[{re.escape(dialect.separators)}\\s]", dialect.quote
    cell = f"(?:^|(?<={boundary})){quote}(?:[^{quote}]|{quote}{quote})*+{quote}(?={boundary}|$)"
    return dialect.escape is None and "\n" in re.sub(cell, "", "\n".join(lines))
