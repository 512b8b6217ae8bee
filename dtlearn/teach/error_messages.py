"""Rewrites the file readers' messages to name GUI controls instead of command-line flags."""

import re
from functools import partial

from dtlearn.files.readers.read_options import FORMAT, ReadOptions
from dtlearn.files.tables.raw_table import pluralize_count
from dtlearn.model.option_spec import get_option_specs

MAX_NOTICE_LENGTH = 330
FLAG_REPLACEMENTS = {
    r'give --use "[^"]*"': "tick it in Columns",
    r"give --task regression": 'predict it "as a number"',
    r"give --nominal": 'make it "categorical" in Columns',
    r"give --no-header": 'set Header to "no" in File format',
    r"give --header": 'set Header to "yes" in File format',
    r"give --keep-spellings": "tick Keep spellings in File format",
    r"give --keep-cells": "tick Keep cells in File format",
    r"give --sheet": "choose it at Sheet, beside File format",
    r'give --target(?: "[^"]*"| \w+)?': "choose it under Predict",
    r"give another --target": "predict another column",
    r"--target": "target",
    r"--weight-column": "weight column",
}


def replace_flag_names(message: str) -> str:
    """
    >>> replace_flag_names('If it is data, give --no-header. Give --separator, such as ; or tab.')
    'If it is data, set Header to "no" in File format. Set Separator in File format, such as ; or tab.'
    """
    if "--" not in message:
        return message
    replacements = dict(FLAG_REPLACEMENTS)
    for option in get_option_specs(ReadOptions):
        if option.group == FORMAT:
            label = option.name.replace("_", " ").capitalize()
            replacements[rf'give {option.flag} ("[^"]*"|\w+-first)'] = rf"set {label} to \1 in File format"
            replacements.setdefault(f"give {option.flag}", f"set {label} in File format")
            replacements[option.flag] = label
    for pattern, replacement in replacements.items():
        message = re.sub(pattern, partial(_expand_matching_case, replacement), message, flags=re.IGNORECASE)
    return message


def format_notes(notes: list[str]) -> str:
    """Join as many `notes` as fit in `MAX_NOTICE_LENGTH`, and count the rest."""
    shown = [note for n, note in enumerate(notes, 1) if n == 1 or len(" ".join(notes[:n])) < MAX_NOTICE_LENGTH]
    text, hidden_count = " ".join(map(replace_flag_names, shown)), len(notes) - len(shown)
    if hidden_count:
        return f"{text} File format, in the Edit menu, shows {pluralize_count(hidden_count, 'more note')}."
    return text + " (See the Edit menu.)" * (" in Columns" in text or " in File format" in text)


def _expand_matching_case(template: str, match: re.Match[str]) -> str:
    return match.expand(template[0].upper() + template[1:] if match[0][0].isupper() else template)
