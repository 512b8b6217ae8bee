"""Functions that return updated `ReadOptions`, one for each control of the Open dialog."""

from collections.abc import Collection
from dataclasses import replace

from dtlearn.files.inference.class_definitions import parse_cut
from dtlearn.files.preview import Preview, build_preview
from dtlearn.files.readers.read_options import FORMAT, ReadOptions
from dtlearn.files.sources import Source
from dtlearn.model.option_spec import get_option_specs


def set_columns_used(read_options: ReadOptions, names: Collection[str], used: bool) -> ReadOptions:
    changes = {"use": used, "ignore": not used} | ({"only": used} if read_options.only else {})
    if used and read_options.weight_column in names:
        read_options = replace(read_options, weight_column="")
    return _update_column_lists(read_options, names, changes)


def set_column_type(read_options: ReadOptions, name: str, kind: str | None) -> ReadOptions:
    """Set the type of column `name`. If `kind` is None, the type is inferred from the cells."""
    return _update_column_lists(read_options, [name], {"nominal": kind == "nominal", "numeric": kind == "numeric"})


def set_target_column(read_options: ReadOptions, name: str) -> ReadOptions:
    """Make column `name` the target, stop ignoring it, and reset the task so that it is inferred."""
    weight_column = "" if read_options.weight_column == name else read_options.weight_column
    read_options = replace(read_options, target=name, task=None, weight_column=weight_column, cut=None, class_name=())
    return _update_column_lists(read_options, [name], {"ignore": False})


def set_task(read_options: ReadOptions, task: str) -> ReadOptions:
    """Set the task. For regression, discard the classes and predict the column that they were cut from."""
    if task == "classification":
        return replace(read_options, task=task)
    target = parse_cut(read_options.cut)[1] if read_options.cut else read_options.target
    return replace(read_options, task=task, target=target, cut=None, class_name=())


def set_cut(read_options: ReadOptions, cut: str) -> ReadOptions:
    """Predict the classes of `cut`. An empty `cut` restores the default target."""
    return replace(read_options, cut=cut or None, target=None, task=None, class_name=())


def set_weight_column(read_options: ReadOptions, name: str) -> ReadOptions:
    """Set the weight column. An empty `name` disables weights, even if the file declares them."""
    return _update_column_lists(replace(read_options, weight_column=name), [name], {"use": False, "only": False})


def clear_column_options(read_options: ReadOptions) -> ReadOptions:
    """Return only the file format options of `read_options`."""
    return ReadOptions(
        **{o.name: getattr(read_options, o.name) for o in get_option_specs(ReadOptions) if o.group == FORMAT}
    )


def refresh_preview(source: Source, read_options: ReadOptions) -> tuple[ReadOptions, Preview]:
    """Preview `source` after a format change, dropping options that name columns it no longer has."""
    table_preview = build_preview(source, read_options)
    names = {column.name for column in table_preview.columns}
    if not (table_preview.error and names):
        return read_options, table_preview
    list_options = ("use", "ignore", "only", "nominal", "numeric")
    stale_names = {name for option in list_options for name in getattr(read_options, option)} - names
    updated = _update_column_lists(read_options, stale_names, dict.fromkeys(list_options, False))
    if updated.target and updated.target not in names:
        updated = replace(updated, target=None, task=None)
    if updated.weight_column and updated.weight_column not in names:
        updated = replace(updated, weight_column=None)
    return updated, table_preview if updated == read_options else build_preview(source, updated)


def _update_column_lists(read_options: ReadOptions, names: Collection[str], membership: dict[str, bool]) -> ReadOptions:
    """Add `names` to each list option that is True in `membership`, and remove them where False."""
    lists = {
        option: (*(name for name in getattr(read_options, option) if name not in names), *(names if is_member else ()))
        for option, is_member in membership.items()
    }
    return replace(read_options, **lists)  # type: ignore[arg-type]
