"""Show how a table was read: its columns, their types, and what is missing."""

from argparse import Namespace
from typing import Any

import numpy as np

from dtlearn.cli.console import print_json, print_table
from dtlearn.cli.flags import DATA_HELP, Parser, add_json_argument, add_option_arguments
from dtlearn.cli.sources import read_data
from dtlearn.files.readers.read_options import ReadOptions
from dtlearn.model.attribute import Column
from dtlearn.model.dataset import Dataset
from dtlearn.view.text.numbers import format_count, format_list, truncate_text


def add_arguments(parser: Parser) -> None:
    parser.add_argument("data", metavar="DATA", help=DATA_HELP)
    add_json_argument(parser)
    add_option_arguments(parser, ReadOptions)


def run(args: Namespace) -> None:
    data = read_data(args.data, args, is_quiet=True)
    columns = [_serialize_column(data, column) for column in data.columns]
    if args.json:
        overview = {"rows": len(data), "target": data.target_name, "task": data.task}
        print_json({**overview, "columns": columns, "notes": list(data.notes)})
        return
    print(
        f"{data.name}: {format_count(len(data))}, "
        f"{format_count(len(columns), 'column')}; {data.task} of {data.target_name}\n"
    )
    table = [("column", "role", "type", "missing", "values")]
    for record, column in zip(columns, data.columns, strict=True):
        kind = "date" if column.attribute.is_date else record["type"]
        table.append(
            (truncate_text(column.name, 40), record["role"], kind, str(record["missing"]), _format_values(column))
        )
    print_table(table)
    if data.notes:
        print("", *(f"Note: {note}" for note in data.notes), sep="\n")


def _serialize_column(data: Dataset, column: Column) -> dict[str, Any]:
    is_target = column.name == data.target_name
    is_used = is_target or column.name not in data.unused
    return {
        "name": column.name,
        "type": "numeric" if column.attribute.is_numeric else "nominal",
        "missing": int(np.isnan(column.encoded).sum()),
        "used": is_used,
        "role": "target" if is_target else "attribute" if is_used else "left out",
    }


def _format_values(column: Column) -> str:
    attribute, known = column.attribute, column.encoded[~np.isnan(column.encoded)]
    if not attribute.is_numeric:
        return format_list([truncate_text(label, 20) for label in attribute.labels], max_items=5)
    return f"{attribute.format_value(known.min())} to {attribute.format_value(known.max())}" if len(known) else ""
