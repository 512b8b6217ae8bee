"""A preview of a table's first rows, a few columns at a time, with headings that may hold controls."""

import tkinter as tk
from collections.abc import Callable, Sequence
from tkinter import ttk
from typing import NamedTuple

from dtlearn.gui.platforms import SHIFT_MASK, bind_wheel
from dtlearn.gui.state import State

MIN_COLUMN_WIDTH, MAX_COLUMN_WIDTH = 7.2, 16  # ems
HEADING_PADDING = 23  # pixels of a heading that do not grow with the text


class PreviewColumn(NamedTuple):
    name: str
    cells: Sequence[str]
    is_used: bool = True
    is_highlighted: bool = False  # the target, or a prediction


class Heading(ttk.Frame):
    def __init__(self, parent: tk.Misc, state: State) -> None:
        super().__init__(parent, style="Paper.TFrame")
        self._state = state
        self.title = ttk.Label(
            self, style="Paper.TLabel", font=state.fonts.get_font(state.style.get_font_size(0.92), True)
        )
        self.title.grid(row=0, column=1, sticky="w", padx=(4, 0))

    def show_column(self, index: int, column: PreviewColumn, available_width: float) -> None:
        style = self._state.style
        self.title.configure(text=style.elide_text(column.name[:100], available_width, style.get_font_size(0.92), True))


class TablePreview(ttk.Frame):
    """Reuses its widgets while scrolling, so the cost does not depend on the column count."""

    def __init__(self, parent: tk.Misc, state: State, heading: Callable[[tk.Misc, State], Heading] = Heading) -> None:
        super().__init__(parent, style="Card.TFrame", padding=1)
        self._state, self._heading = state, heading
        self.columns: Sequence[PreviewColumn] = ()
        self.first_column, self._first_row, self._visible_count = 0, 0, 1
        self.slots: list[tuple[ttk.Frame, Heading, ttk.Label]] = []
        self._scrollbar = ttk.Scrollbar(self, orient="horizontal", command=self._handle_scroll)
        self._area = ttk.Frame(self, style="Paper.TFrame")
        self._area.pack(fill="both", expand=True)
        self._area.bind("<Configure>", lambda event: self._update_layout())
        top = self.winfo_toplevel()
        top.bind("<Next>", lambda event: self._handle_scroll("scroll", "1", "pages"))
        top.bind("<Prior>", lambda event: self._handle_scroll("scroll", "-1", "pages"))

    def show_columns(self, columns: Sequence[PreviewColumn]) -> None:
        self.columns = columns
        self._update_layout()

    def _handle_scroll(self, command: str, amount: str, unit: str = "") -> None:
        if command == "moveto":
            self.first_column = round(float(amount) * len(self.columns))
        else:
            self.first_column += round(float(amount)) * (self._visible_count if unit == "pages" else 1)
        self._update_layout()

    def _handle_wheel(self, notches: int, event: tk.Event[tk.Misc]) -> None:
        if int(event.state) & SHIFT_MASK:
            self.first_column -= notches
        else:
            self._first_row -= 3 * notches
        self._update_layout()

    def _update_layout(self) -> None:
        style, available_width, total = self._state.style, self._area.winfo_width(), len(self.columns)
        if available_width <= 1:  # not on the screen yet
            return
        visible_count = self._visible_count = min(
            total, max(int(available_width / (MIN_COLUMN_WIDTH * style.em + HEADING_PADDING)), 1)
        )
        self.first_column = min(max(self.first_column, 0), total - visible_count)
        self._first_row = max(min(self._first_row, len(self.columns[0].cells) - 5 if total else 0), 0)
        width = min(available_width / max(visible_count, 1), MAX_COLUMN_WIDTH * style.em)
        while len(self.slots) < visible_count:
            self.slots.append(self._create_slot())
        for index, (frame, _, _) in enumerate(self.slots):
            if index < visible_count:
                frame.place(x=round(index * width), width=round(width), relheight=1)
                self._fill_slot(index, width - 1 * style.em)
            else:
                frame.place_forget()
        if visible_count < total:
            self._scrollbar.set(self.first_column / total, (self.first_column + visible_count) / total)
            self._scrollbar.pack(side="bottom", fill="x", before=self._area)
        else:
            self._scrollbar.pack_forget()

    def _create_slot(self) -> tuple[ttk.Frame, Heading, ttk.Label]:
        frame = ttk.Frame(self._area, style="Paper.TFrame", padding=(1, 4, 1, 0))
        heading, cells = self._heading(frame, self._state), ttk.Label(frame, anchor="nw", padding=(4, 2))
        heading.pack(fill="x", pady=(0, 3))
        cells.pack(fill="both", expand=True)
        bind_wheel(cells, self._handle_wheel)
        heading.bind("<Configure>", lambda event: self._update_layout())  # now its height is known
        return frame, heading, cells

    def _fill_slot(self, index: int, available_width: float) -> None:
        theme, size = self._state.style.theme, self._state.style.get_font_size(0.92)
        _, heading, cells = self.slots[index]
        column = self.columns[self.first_column + index]
        heading.show_column(self.first_column + index, column, available_width)
        font, available_height = self._state.fonts.get_font(size), self._area.winfo_height() - heading.winfo_reqheight()
        texts = column.cells[self._first_row :][
            : max((available_height - 12) // self._state.fonts.get_line_height(size), 1)
        ]
        cells.configure(
            text="\n".join(self._truncate_text(text, available_width, size) for text in texts),
            font=font,
            foreground=theme.foreground if column.is_used else theme.muted,
            background=theme.highlight
            if column.is_highlighted
            else theme.background
            if column.is_used
            else theme.window_background,
        )

    def _truncate_text(self, text: str, available_width: float, size: int) -> str:
        """Truncate `text` at its end to fit. Eliding the middle would make a number misleading."""
        text = " ".join(text[:60].split())
        while len(text) > 1 and (width := self._state.style.measure_text(text, size)) > available_width:
            text = text[: max(min(int(len(text) * available_width / width), len(text) - 2), 0)] + "…"
        return text
