"""Define the target's classes: cut a numeric column into classes, and rename classes."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from dtlearn.files.tables.raw_table import quote_list, quote_text
from dtlearn.model.attribute import Attribute, Column
from dtlearn.model.cell_format import CellFormat, ClassCut, Operator
from dtlearn.model.dataset import Dataset
from dtlearn.model.errors import UserError

CUT_SYNTAX = re.compile(
    r"(?:(?P<name>[^=]*[^=<>\s])\s*=\s*)?(?P<source>.*\S)\s*(?P<operator>[<>]=?|[≤≥])(?P<thresholds>[^<>=]+)"
)
THRESHOLD_SEPARATOR = re.compile(r",\s+|;")  # a comma between digits belongs to a number
OPERATORS: dict[str, Operator] = {"<": "<", "<=": "≤", "≤": "≤", ">": ">", ">=": "≥", "≥": "≥"}


def parse_cut(text: str) -> tuple[str, str, Operator, list[str]]:
    """Return the new column's name, the source column, the operator and the thresholds in `text`.

    >>> parse_cut("High = Sales > 8"), parse_cut("age<=18, 65")
    (('High', 'Sales', '>', ['8']), ('age class', 'age', '≤', ['18', '65']))
    """
    if not (match := CUT_SYNTAX.fullmatch(text.strip())):
        raise UserError(f'The cut {quote_text(text)} must have the form "High = Sales > 8" or "Level = Sales > 5, 10".')
    thresholds = [part.strip() for part in THRESHOLD_SEPARATOR.split(match["thresholds"])]
    return match["name"] or f"{match['source']} class", match["source"], OPERATORS[match["operator"]], thresholds


def cut_target(data: Dataset, text: str, is_truncated: bool = False) -> Dataset:
    """Append the classes that the cut `text` makes of the numeric target, as the new target."""
    name, _, operator, threshold_texts = parse_cut(text)
    source = data.get_column(data.target_name)
    attribute = source.attribute
    if any(column.name == name and not column.attribute.cut for column in data.columns):
        raise UserError(f"There is a column {quote_text(name)} already. Give the cut another name.")
    thresholds = tuple(map(attribute.parse_value, threshold_texts))
    if np.isnan(thresholds).any() or any(low >= high for low, high in pairwise(thresholds)):
        raise UserError(f"The thresholds of the cut {quote_text(text)} must be numbers in increasing order.")
    cut = ClassCut(source.name, operator, thresholds, attribute.is_date, attribute.cell_format)
    labels = _format_cut_labels(cut, attribute)
    column = Column(Attribute(name, labels, cell_format=CellFormat(cut=cut)), cut.encode_numbers(source.encoded))
    if not is_truncated and (empty := [label for code, label in enumerate(labels) if code not in column.encoded]):
        low, high = (attribute.format_value(limit(source.encoded)) for limit in (np.nanmin, np.nanmax))
        raise UserError(
            f"The cut {quote_text(text)} leaves the class {quote_text(empty[0])} without rows. "
            f"{quote_text(source.name)} ranges from {low} to {high}."
        )
    columns = (*(other for other in data.columns if other.name != name), column)
    return replace(data, columns=columns, target_name=name, unused=data.unused - {name})


def _format_cut_labels(cut: ClassCut, source: Attribute) -> tuple[str, ...]:
    if len(cut.thresholds) == 1:
        return "No", "Yes"
    limits = [source.format_value(threshold) for threshold in cut.thresholds]
    below, above, interval = ("≤", ">", "({}, {}]") if cut.is_upper_inclusive else ("<", "≥", "[{}, {})")
    return f"{below} {limits[0]}", *(interval.format(*pair) for pair in pairwise(limits)), f"{above} {limits[-1]}"


def find_cut_exclusions(data: Dataset) -> dict[str, str]:
    """Return the columns that a cut ties to the target, which they would reveal, each with the reason."""
    source = data.target.cut.source if data.target.cut else data.target_name
    reasons = {source: "the classes are cut from it"} | {
        column.name: f"it is cut from {quote_text(source)}"
        for column in data.columns
        if column.attribute.cut and column.attribute.cut.source == source
    }
    return {c.name: reasons[c.name] for c in data.columns if c.name in reasons and c.name != data.target_name}


def parse_class_names(entries: Sequence[str], labels: Collection[str]) -> dict[str, str]:
    """Parse each VALUE=NAME of `entries`. A value in `labels` may itself contain an equals sign.

    >>> parse_class_names(["<=50K = low", "1=survived"], ["<=50K"])
    {'<=50K': 'low', '1': 'survived'}
    """
    names: dict[str, str] = {}
    for entry in entries:
        splits = [(entry[: m.start()].strip(), entry[m.end() :].strip()) for m in re.finditer("=", entry)]
        value, name = next((split for split in splits if split[0] in labels), splits[0] if splits else ("", ""))
        if not value or name in ("", "?"):
            raise UserError(f"The class name {quote_text(entry)} must have the form VALUE=NAME, such as 0=died.")
        if re.search(r"[,;]\s*(" + "|".join(map(re.escape, labels)) + r")\s*=", name):
            raise UserError(f"The class name {quote_text(entry)} names several classes. Give each one separately.")
        if names.setdefault(value, name) != name:
            raise UserError(f"The class {quote_text(value)} has two names: {quote_list([names[value], name])}.")
    return names


def rename_classes(data: Dataset, entries: Sequence[str], is_truncated: bool = False) -> Dataset:
    """Rename the target's classes by `entries`, each VALUE=NAME with the value as the file writes it."""
    target, originals = data.target, data.target.original_labels
    if target.is_numeric:
        raise UserError(f"The target {quote_text(target.name)} is numeric, so it has no classes to rename.")
    names = parse_class_names(entries, originals)
    if not is_truncated and (unknown := [value for value in names if value not in originals]):
        raise UserError(
            f"{quote_text(target.name)} has no class {quote_text(unknown[0])} to rename. "
            f"Its classes are {quote_list(originals, max_count=20)}."
        )
    labels = tuple(names.get(original, label) for original, label in zip(originals, target.labels, strict=True))
    renamed = tuple((original, label) for original, label in zip(originals, labels, strict=True) if original != label)
    for _, label in renamed:  # a later file may hold either the values or the names
        if labels.count(label) > 1 or label in originals:
            raise UserError(f"{quote_text(label)} would stand for two classes. Give each class a name of its own.")
    cell_format = replace(target.cell_format or CellFormat(), class_names=renamed)
    column = Column(replace(target, values=labels, cell_format=cell_format), data.y)
    return replace(data, columns=tuple(column if other.name == target.name else other for other in data.columns))


def merge_original_labels(column: Column, reference: Attribute) -> Column:
    """Recode the values of `column` that `reference` renames, so that each takes its class's name."""
    labels = tuple(label for label in column.attribute.labels if label not in reference.original_codes)
    attribute = replace(column.attribute, values=labels)
    return Column(attribute, Column(replace(column.attribute, cell_format=None), column.encoded).encode_as(attribute))
