"""Refuses an `-o` path that holds, or is named as, another kind of file than the command writes."""

import os
import re
from argparse import Namespace
from pathlib import PurePath

from dtlearn.files.disk import read_bytes
from dtlearn.files.file_kinds import ENSEMBLE_FORMAT, SESSION_FORMAT, TREE_FORMAT
from dtlearn.files.readers.c45 import DATA_SUFFIXES, NAMES_SUFFIXES
from dtlearn.model.errors import UserError

TREE, RULES, TABLE = "a saved tree", "rules", "a table"
HEAD_BYTES = 4096
SIGNATURES = {  # regular expressions for the first HEAD_BYTES of a file
    "a session": rf'\A\W*\{{.*"{SESSION_FORMAT}"',
    TREE: rf'\A\W*\{{.*"({TREE_FORMAT}|{ENSEMBLE_FORMAT})"',
    RULES: (
        r'\A((1\. )?(IF|ALWAYS) |\| Rule \||rule,if,then,|\{"target": |"""Rules made by dtlearn'
        r"|(--[^\n]*\n)+(SELECT|WITH)|% !TEX.*\\begin\{longtable\})"
    ),
    TABLE: r"\A[^\n]*,(prediction|support|confidence)\b",
}
DELIMITED_SUFFIXES = (".csv", ".tsv", ".tab", *DATA_SUFFIXES)
OTHER_INPUT_SUFFIXES = (".arff", ".xlsx", ".xlsm", ".xls", ".ods", ".toml", *NAMES_SUFFIXES)


def check_output(command: str, args: Namespace) -> None:
    """`export` needs no check: the extension of its output selects the format."""
    match command:
        case "fit" | "prune" if args.output:
            _check_kind(args.output, TREE, (".json",))
        case "predict" if args.output:
            _check_kind(args.output, TABLE, DELIMITED_SUFFIXES)
        case "rules" if args.output:
            from dtlearn.export.rules.formats import FORMATS, infer_rule_format

            _check_kind(args.output, RULES, (FORMATS[args.format or infer_rule_format(args.output)].extension,))


def _check_kind(path: str, kind: str, suffixes: tuple[str, ...]) -> None:
    """`kind` is a key of SIGNATURES, and `suffixes` are the extensions of the output's format."""
    suffix, existing_kind = PurePath(path).suffix.lower(), kind
    if os.path.isfile(path) and os.path.getsize(path):
        existing_kind = _detect_kind(path) or (kind if suffix in suffixes else "another kind of file")
    if existing_kind != kind:
        raise UserError(
            f'The output would overwrite {existing_kind}, "{path}", with {kind}. Give another name after -o.'
        )
    if suffix in DELIMITED_SUFFIXES + OTHER_INPUT_SUFFIXES and suffix not in suffixes:
        raise UserError(f"The output is not a {suffix} file. End the name after -o in {suffixes[0]}.")


def _detect_kind(path: str) -> str | None:
    """By content, or else by extension. None if neither identifies the file."""
    head = read_bytes(path, HEAD_BYTES).decode("utf-8-sig", "replace")
    kind = next((kind for kind, pattern in SIGNATURES.items() if re.search(pattern, head, re.DOTALL)), None)
    return kind or (TABLE if path.lower().endswith((*DELIMITED_SUFFIXES, ".txt")) else None)
