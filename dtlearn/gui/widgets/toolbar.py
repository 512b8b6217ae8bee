"""The toolbar's menus for the data, target, method, measure and pruner."""

import tkinter as tk
from dataclasses import replace
from functools import partial
from tkinter import ttk

from dtlearn.engine.config.options import Options
from dtlearn.engine.measures import MEASURES
from dtlearn.engine.registry import ENSEMBLES, METHODS, PRUNERS
from dtlearn.gui.commands.opening import ask_for_file, build_dataset_menu, select_target
from dtlearn.gui.commands.pruning import build_pruning_file_menu
from dtlearn.gui.state import Change, State
from dtlearn.gui.widgets.basic import MenuButton, MenuEntry
from dtlearn.teach.timeline import locate_index
from dtlearn.view.text.titles import get_measure_title


class Toolbar(ttk.Frame):
    def __init__(self, parent: tk.Misc, state: State) -> None:
        super().__init__(parent)
        self._state = state
        self.right = ttk.Frame(self)
        self.right.pack(side="right")
        self.menus: dict[str, MenuButton] = {}
        self._labels: list[ttk.Label] = []
        for name, entries in {
            "Data": self._build_data_menu,
            "Predict": self._build_target_menu,
            "Method": self._build_method_menu,
            "Measure": self._build_measure_menu,
            "Prune": self._build_pruner_menu,
        }.items():
            self._labels.append(ttk.Label(self, text=name, style="Muted.TLabel"))
            self.menus[name] = MenuButton(self, state, entries)
            self._labels[-1].pack(side="left", padx=(0, 4))
            self.menus[name].pack(side="left", padx=(0, 10))
        self.free_space = ttk.Frame(self)
        self.free_space.pack(fill="both", expand=True)
        self.right.lift()  # last in the Tab order
        state.add_listener(self, Change.RUN | Change.DISPLAY, lambda change: self._update_labels())
        for widget in (self, self.right):
            widget.bind("<Configure>", lambda event: self._update_labels())

    def _update_labels(self) -> None:
        """Update the texts. To fit, drop the row count, then the labels, then elide long texts."""
        problem, style = self._state.view_model.problem, self._state.style
        data, size = problem.data, style.get_font_size()
        texts = [
            f"{data.name} · {len(data):,} rows" if self._state.run_config.data is not None else "a saved tree",
            data.target_name,
            _format_run_title(problem.options),
            get_measure_title(problem),
            problem.config.prune,
        ]
        if problem.saved_tree:  # its file does not say how it was grown
            texts[2:4] = "as saved", get_measure_title(problem) if problem.options.measure else "as saved"
        padding = 2.4 * style.em + 28  # around each text: padding, an arrow and gaps
        available_width = self.winfo_width() - self.right.winfo_reqwidth() - len(texts) * padding
        widths = [style.measure_text(text, size) for text in texts]
        labels_width = sum(style.measure_text(name, style.get_font_size(0.92)) for name in self.menus)
        if available_width - labels_width < sum(widths):
            texts[0] = texts[0].rpartition(" · ")[0] or texts[0]
            widths[0] = style.measure_text(texts[0], size)
        has_labels = available_width - labels_width >= sum(min(width, 9 * style.em) for width in widths)
        available_width, max_width = available_width - labels_width * has_labels, max(widths)
        while max_width > 2 * style.em and sum(min(width, max_width) for width in widths) > available_width:
            max_width -= 4
        for (name, menu), label, text in zip(self.menus.items(), self._labels, texts, strict=True):
            label.configure(text=name * has_labels)
            menu.configure(text=style.elide_text(text, max_width, size))

    def _build_data_menu(self) -> list[MenuEntry]:
        open_entry = MenuEntry("Open a file…", partial(ask_for_file, self._state))
        return [open_entry, MenuEntry(), *build_dataset_menu(self._state)]

    def _build_target_menu(self) -> list[MenuEntry]:
        data, choose = self._state.view_model.data, partial(select_target, self._state)
        if self._state.run_config.tree:
            return [MenuEntry(data.target_name, None, "", True)]
        columns = data.columns[-118:]
        tasks = {"classification": "As classes", "regression": "As a number"}
        return [
            *(
                MenuEntry(label, partial(choose, data.target_name, task), "", task == data.task)
                for task, label in tasks.items()
            ),
            MenuEntry(),
            *(MenuEntry(c.name, partial(choose, c.name), "", c.name == data.target_name) for c in columns),
        ]

    def _build_method_menu(self) -> list[MenuEntry]:
        """Return the method and ensemble entries. Selecting a method resets the measure and pruner."""
        options = self._state.run_config.options

        def select_method(method: str) -> None:
            self._state.change_run(options=replace(options, method=method, measure=None, prune=None))

        def select_ensemble(kind: str | None) -> None:
            self._state.change_run(
                locate_index(0), options=replace(options.without_ensemble(), ensemble=kind, simplify=False)
            )

        kinds: dict[str | None, str] = {None: "One tree"} | {name: spec.title for name, spec in ENSEMBLES.items()}
        return [
            *(
                MenuEntry(spec.title, partial(select_method, name), "", name == options.method)
                for name, spec in METHODS.items()
            ),
            MenuEntry(),
            *(
                MenuEntry(title, partial(select_ensemble, kind), "", kind == options.ensemble)
                for kind, title in kinds.items()
            ),
        ]

    def _build_measure_menu(self) -> list[MenuEntry]:
        problem, change = self._state.view_model.problem, self._state.change_options
        if not problem.config.scores_splits:
            return [MenuEntry(get_measure_title(problem), None, "", True)]
        current = None if problem.config.selects_first_attribute else problem.config.measure.name
        can_select_first = METHODS[problem.options.method].defaults.selects_first_attribute
        titles: dict[str | None, str] = {None: "first that divides"} if can_select_first else {}
        titles |= {name: measure.title for name, measure in MEASURES.items() if measure.task == problem.data.task}
        return [MenuEntry(title, partial(change, measure=name), "", name == current) for name, title in titles.items()]

    def _build_pruner_menu(self) -> list[MenuEntry]:
        current, change = self._state.view_model.problem.config.prune, self._state.change_options
        pruners = [MenuEntry(name, partial(change, prune=name), "", name == current) for name in PRUNERS]
        return [*pruners, MenuEntry(), *build_pruning_file_menu(self._state)]


def _format_run_title(options: Options) -> str:
    if options.member:
        return f"{METHODS[options.method].title}, tree {options.member}"
    return ENSEMBLES[options.ensemble].title if options.ensemble else METHODS[options.method].title
