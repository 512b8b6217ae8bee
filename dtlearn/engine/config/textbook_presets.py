"""Application of a textbook preset to the data and to the user's options."""

from dataclasses import replace

from dtlearn.engine.config.options import Options
from dtlearn.engine.config.resolution import resolve_config
from dtlearn.engine.config.textbooks import BOOKS
from dtlearn.engine.registry import PRUNERS
from dtlearn.model.attribute import Column
from dtlearn.model.dataset import Dataset
from dtlearn.model.errors import UserError, make_unknown_name_error


def apply_textbook_preset(options: Options, data: Dataset, has_validation_file: bool = False) -> Options:
    """Replace each default in `options` with the preset's value, if that applies to `data`."""
    if options.book is None:
        return options
    book = BOOKS[options.book]
    config = resolve_config(options, data.task, has_validation_file)
    preset = {
        **({} if data.target.is_numeric else book.options),
        "prefer": _find_matching_name(
            book.prefer + book.prefer_when_pruning * config.needs_validation_set, [c.name for c in data.used_columns]
        ),
        "prefer_class": _find_matching_name(book.prefer_class, list(data.target.labels)),
    }
    if options.method != book.method:  # another method has its own kind of test
        preset.pop("nominal_test", None)
    if config.prune != "none" or options.prune or options.pre_prune:  # the user's choice, or the method's
        preset.pop("prune", None)
    if "bound" not in PRUNERS[preset.get("prune", config.prune)].option_names:  # it would imply another pruner
        preset.pop("bound", None)
    unset = [name for name in preset if getattr(options, name) == getattr(Options, name)]
    return replace(options, **{name: preset[name] for name in unset})


def get_textbook_notes(options: Options, data: Dataset) -> list[str]:
    notes = BOOKS[options.book].notes if options.book else {}
    return [notes[data.name]] if data.name in notes else []


def move_preferred_class_first(data: Dataset, options: Options) -> Dataset:
    """Reorder the classes so that the preferred one is first, and so wins ties at a leaf."""
    label, target = apply_textbook_preset(options, data).prefer_class, data.target
    if label is None:
        return data
    if target.values is None:
        raise UserError('The option "prefer class" needs classes, and the target is numeric. Leave it out.')
    if label not in target.labels:
        raise make_unknown_name_error("class", label, target.labels)
    first = target.values[target.labels.index(label)]
    ordered = replace(target, values=tuple(sorted(target.values, key=lambda value: value != first)))
    columns = (Column(ordered, c.encode_as(ordered)) if c.name == target.name else c for c in data.columns)
    return data if ordered == target else replace(data, columns=tuple(columns))


def _find_matching_name(spellings: tuple[str, ...], names: list[str]) -> str | None:
    return next((name for name in names if name.casefold() in spellings), None)
