"""The menu entries of "Follow my textbook"."""

from dataclasses import replace
from functools import partial

from dtlearn.engine.config.options import Options
from dtlearn.engine.config.textbooks import BOOKS
from dtlearn.files.loading import load_dataset
from dtlearn.files.readers.read_options import DEFAULT_READ_OPTIONS
from dtlearn.gui.commands.opening import open_run_config
from dtlearn.gui.state import State
from dtlearn.gui.widgets.basic import MenuEntry
from dtlearn.teach.run_config import RunConfig
from dtlearn.teach.timeline import locate_equivalent


def build_textbook_menu(state: State) -> list[MenuEntry]:
    current = state.run_config.options.book
    entries = [
        *(
            MenuEntry(b.authors, partial(select_textbook, state, name), "", name == current)
            for name, b in BOOKS.items()
        ),
        MenuEntry("No book", partial(state.change_options, book=None), "", current is None),
    ]
    if current:
        tables = BOOKS[current].notes
        entries += [
            MenuEntry(),
            *(MenuEntry(f"Its example: {t}", partial(open_textbook_example, state, t)) for t in tables),
        ]
    return entries


def select_textbook(state: State, name: str) -> None:
    """Apply the preset of textbook `name`. Keep the data, so that any table can use its notation."""
    book = BOOKS[name]
    options = replace(state.run_config.options, book=name, method=book.method, measure=None, prune=None)
    hint = f"Following {book.authors}. Teach > Follow my textbook now also opens the book's example, {book.example}."
    notice = book.notes.get(state.view_model.data.name, hint)
    state.open_run(
        replace(state.latest_config, options=options, cuts=()),
        locate_equivalent(state.view_model.step),
        partial(state.show_notice, notice),
    )


def open_textbook_example(state: State, table: str) -> None:
    name = state.run_config.options.book
    assert name
    options = Options(book=name, method=BOOKS[name].method)
    open_run_config(state, RunConfig(load_dataset(table), options, origin=(table, DEFAULT_READ_OPTIONS)))
