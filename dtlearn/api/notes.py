"""The command line's notes as Python warnings, with keywords instead of flags."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from dtlearn.engine.config.options import Options
from dtlearn.export.export_options import ExportRequest
from dtlearn.files.readers.read_options import ReadOptions
from dtlearn.files.tables.raw_table import quote_list, quote_text
from dtlearn.model.attribute import UNSEEN_VALUE, Attribute, Column
from dtlearn.model.errors import emit_warning
from dtlearn.model.option_spec import get_option_specs
from dtlearn.view.display_options import DisplayOptions

# Quoted text matches first, so that a flag inside a cell or a column name is left unchanged.
FLAG = re.compile(r'"[^"]*"|--(no-)?([a-z]+(?:-[a-z]+)*)(?: ("[^"]*"|[\w-]+(?:\.\d)?))?')


def emit_notes(notes: Iterable[str]) -> None:
    for note in notes:
        emit_warning(FLAG.sub(_format_keyword, note))


def describe_unseen_values(columns: Iterable[Column], attributes: Iterable[Attribute]) -> Iterator[str]:
    """Yield a note for each column that has a nominal value which the matching attribute lacks."""
    for column, attribute in zip(columns, attributes, strict=True):
        if attribute.is_numeric or column.attribute == attribute:
            continue
        if len(unseen := np.unique(column.encoded[column.encode_as(attribute) == UNSEEN_VALUE])):
            yield (
                f"In {quote_text(attribute.name)}, there are values that the training data lack: "
                f"{quote_list(map(column.attribute.format_value, unseen))}. "
                f"The known ones are {quote_list(attribute.labels)}."
            )


def _format_keyword(match: re.Match[str]) -> str:
    negation, name, argument = match.groups()
    declared = (
        option for table in (ReadOptions, Options, ExportRequest, DisplayOptions) for option in get_option_specs(table)
    )
    option = next((option for option in declared if option.flag == f"--{name}"), None)
    if option is None:
        return match[0]
    if option.type is not bool and argument and (argument[0] == '"' or argument in option.choices):
        return f'{option.name}="{argument.strip('"')}"'
    value = str(not negation) if option.type is bool else ""
    return f"{option.name}={value}" + (f" {argument}" if argument else "")
