"""A form for any dataclass of options. Valid changes apply at once; invalid values show an error."""

import tkinter as tk
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace
from functools import partial
from itertools import groupby
from tkinter import ttk
from typing import Any

from dtlearn.gui.state import Change, State
from dtlearn.gui.widgets.basic import Dialog, MenuButton, MenuEntry, create_button, group_entries
from dtlearn.model.attribute import format_number
from dtlearn.model.errors import UserError
from dtlearn.model.option_spec import OptionSpec, get_option_specs

DEBOUNCE_MS = 350  # milliseconds


class OptionsForm(ttk.Frame):
    """`getter` returns the current dataclass, and `setter` receives an updated copy.

    The fields show the result of `get_effective`, if given: the same dataclass with its defaults resolved.
    """

    def __init__(
        self,
        parent: tk.Misc,
        state: State,
        options: Iterable[OptionSpec],
        getter: Callable[[], Any],
        setter: Callable[[Any], None],
        choices: Mapping[str, Iterable[str]] | None = None,
        help_width: float = 28,  # ems
        get_effective: Callable[[], Any] | None = None,
    ) -> None:
        super().__init__(parent, padding=round(0.6 * state.style.em))
        self._state, self._getter, self._setter, self._timer = state, getter, setter, ""
        self._get_effective, self._unset_text = get_effective or getter, "none" if get_effective else "default"
        self.fields: dict[str, tk.Widget] = {}
        self._refresh_callbacks: list[Callable[[], object]] = []
        self._commit_callbacks: list[Callable[[], object]] = []
        em = round(state.style.em)
        for row, option in enumerate(options):
            ttk.Label(self, text=option.name.replace("_", " ").capitalize()).grid(row=row, column=0, sticky="w")
            field = self.fields[option.name] = self._create_field(
                option, list((choices or {}).get(option.name, option.choices))
            )
            field.grid(row=row, column=1, sticky="ew", padx=em, pady=em // 7)
            ttk.Label(self, text=option.help, style="Muted.TLabel", wraplength=help_width * em).grid(
                row=row, column=2, sticky="w"
            )
        self._rows = {name: self.grid_slaves(row=row) for row, name in enumerate(self.fields)}
        self.refresh_fields()

    def hide_options(self, names: Collection[str]) -> None:
        """Hide the options in `names`, and show all others."""
        for name, widgets in self._rows.items():
            for widget in widgets:
                (widget.grid_remove if name in names else widget.grid)()

    def refresh_fields(self) -> None:
        self._values = self._get_effective()
        for callback in self._refresh_callbacks:
            callback()

    def commit_fields(self) -> None:
        """Apply the typed values without the debounce delay. Raise `UserError` for an invalid one."""
        for callback in self._commit_callbacks:
            callback()

    def destroy(self) -> None:
        if self._timer:
            self.after_cancel(self._timer)
        super().destroy()

    def _set_option(self, option: OptionSpec, value: Any) -> None:
        if value != getattr(self._getter(), option.name):
            self._setter(replace(self._getter(), **{option.name: value}))
        self.refresh_fields()

    def _create_field(self, option: OptionSpec, choices: list[str]) -> tk.Widget:
        def get_value() -> Any:
            return getattr(self._values, option.name)

        if option.type is bool and not option.optional:
            checkbox = ttk.Checkbutton(self, command=lambda: self._set_option(option, not get_value()))
            self._refresh_callbacks.append(
                lambda: checkbox.state(["!alternate", "selected" if get_value() else "!selected"])
            )
            return checkbox
        if option.type is bool or (choices and not option.is_repeatable):
            values = [None] * option.optional + ([True, False] if option.type is bool else choices)

            def build_entries() -> list[MenuEntry]:
                return group_entries(
                    [
                        MenuEntry(
                            format_option_value(choice) or "default",
                            partial(self._set_option, option, choice),
                            "",
                            choice == get_value(),
                        )
                        for choice in values
                    ]
                )

            menu = MenuButton(self, self._state, build_entries)
            self._refresh_callbacks.append(
                lambda: menu.configure(text=format_option_value(get_value()) or self._unset_text)
            )
            return menu
        return self._create_text_field(option, get_value)

    def _create_text_field(self, option: OptionSpec, get_value: Callable[[], Any]) -> ttk.Entry:
        entry = ttk.Entry(self, width=12)

        def refresh_text() -> None:
            if str(self.tk.call("focus")) != str(entry):
                entry.delete(0, "end")
                entry.insert(0, format_option_value(get_value()))

        def commit_text() -> None:
            self._timer = ""
            self._state.show_notice("")
            if entry.get() != format_option_value(get_value()):  # a displayed default must stay a default
                self._set_option(option, _parse_option_value(option, entry.get()))

        def schedule_commit(delay: int) -> None:
            if self._timer:
                self.after_cancel(self._timer)
            self._timer = self.after(delay, commit_text)

        entry.bind("<KeyRelease>", lambda event: schedule_commit(DEBOUNCE_MS))
        for sequence in ("<Return>", "<FocusOut>"):
            entry.bind(sequence, lambda event: commit_text())
        self._refresh_callbacks.append(refresh_text)
        self._commit_callbacks.append(commit_text)
        return entry


def format_option_value(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, tuple):
        return " ".join(value)
    return "" if value is None else format_number(value) if isinstance(value, float) else str(value)


def _parse_option_value(option: OptionSpec, text: str) -> Any:
    if option.is_repeatable:
        return tuple(text.split())
    if not text.strip():
        return option.default
    try:
        return text if option.type is str else option.type(text.replace(",", "."))
    except ValueError:
        raise UserError(
            f'The option "{option.name.replace("_", " ")}" must be {option.expected}, not "{text}".'
        ) from None


def open_form(
    root: tk.Misc,
    state: State,
    title: str,
    getter: Callable[[], Any],
    setter: Callable[[Any], None],
    choices: Mapping[str, Iterable[str]] | None = None,
    get_inactive: Callable[[], Collection[str]] = tuple,
    get_effective: Callable[[], Any] | None = None,
) -> Dialog:
    """Open a dialog with a tab for each option group, hiding the options that `get_inactive` returns.

    The dialog opens at the right, so that the tree stays visible.
    """
    dialog = Dialog(root, state, title)
    tabs = ttk.Notebook(dialog.body)
    tabs.pack(fill="both", expand=True)
    tabs.enable_traversal()
    options = [option for option in get_option_specs(type(getter())) if option.group]
    groups = list(dict.fromkeys(option.group for option in options))
    forms = []
    for group, members in groupby(sorted(options, key=lambda o: groups.index(o.group)), lambda o: o.group):
        forms.append(
            OptionsForm(tabs, state, members, getter, setter, choices, help_width=18, get_effective=get_effective)
        )
        tabs.add(forms[-1], text=group)
    message = ttk.Label(dialog.body, style="Error.TLabel", wraplength=round(34 * state.style.em))
    message.pack(fill="x", pady=4)

    def refresh_forms(change: Change) -> None:
        message.configure(text=state.notice * state.is_error)
        inactive_names = set(get_inactive())
        for form in forms:
            form.hide_options(inactive_names)
            tab_state = "hidden" if form.fields.keys() <= inactive_names else "normal"
            tabs.tab(form, state=tab_state)  # type: ignore[no-untyped-call]
            form.refresh_fields()

    def reset_options() -> None:
        setter(replace(getter(), **{option.name: option.default for option in options}))

    state.add_listener(dialog, Change.RUN | Change.DISPLAY | Change.NOTICE, refresh_forms)
    create_button(dialog.body, "Close", dialog.close, "Accent.TButton").pack(side="right")
    create_button(dialog.body, "Defaults", reset_options).pack(side="right", padx=8)
    refresh_forms(Change.RUN)
    dialog.update_idletasks()
    left = root.winfo_rootx() + max(root.winfo_width() - dialog.winfo_reqwidth() - 10, 0)
    dialog.geometry(f"+{left}+{root.winfo_rooty() + round(3.2 * state.style.em)}")
    return dialog
