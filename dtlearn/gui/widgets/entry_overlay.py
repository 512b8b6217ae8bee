"""Covers a ttk.Entry's text with a rendered copy, on a Tk without Xft. The entry still handles the keys."""

import tkinter as tk
from bisect import bisect
from functools import partial
from tkinter import ttk

from dtlearn.gui.widgets.text_images import FontSpec, Run, TextImages, measure_text

BORDER = 2  # pixels of the entry that stay visible on each side
MARGIN = 3  # pixels between the border and the text


def render_entry(entry: ttk.Entry, images: TextImages) -> None:
    overlay = entry.children.get("overlay")
    (overlay if isinstance(overlay, EntryOverlay) else EntryOverlay(entry, images)).redraw()


class EntryOverlay(tk.Canvas):
    def __init__(self, entry: ttk.Entry, images: TextImages) -> None:
        super().__init__(entry, name="overlay", highlightthickness=0, cursor="xterm", takefocus=False)
        self._entry, self._images = entry, images
        self._scroll_x, self._anchor_index = 0, 0
        self.place(
            x=BORDER,
            y=BORDER,
            relwidth=1,
            relheight=1,
            width=-2 * BORDER,
            height=-2 * BORDER,
            bordermode="outside",
        )
        for sequence in ("<Configure>", "<Map>"):
            self.bind(sequence, lambda event: self.redraw())
        self.bind("<Button-1>", partial(self._select_to_pointer, True))
        for sequence in ("<B1-Motion>", "<Shift-Button-1>"):
            self.bind(sequence, partial(self._select_to_pointer, False))
        self.bind("<Double-Button-1>", lambda event: entry.select_range(0, "end"))
        self.bind("<<PasteSelection>>", lambda event: entry.event_generate("<<PasteSelection>>", x=event.x))
        focus_tag = f"focus{entry}"  # a tag of its own, so that `entry.bind` cannot replace these bindings
        entry.bindtags((focus_tag, *entry.bindtags()))
        for sequence in ("<FocusIn>", "<FocusOut>"):
            self.tk.call("bind", focus_tag, sequence, self.register(self.redraw))

    def redraw(self) -> None:
        if not self.winfo_ismapped():
            return
        entry, look_up = self._entry, partial(ttk.Style(self).lookup, "TEntry")
        text, font, height = entry.get(), self._get_font(), self.winfo_height()
        has_focus = str(self.tk.call("focus")) == str(entry)
        caret_x = self._measure_prefix(entry.index("insert")) if has_focus else 0
        visible_width = max(self.winfo_width() - 2 * MARGIN, 1)
        max_scroll_x = max(measure_text(text, font) - visible_width, 0)
        self._scroll_x = min(max(self._scroll_x, caret_x - visible_width), caret_x, max_scroll_x)
        left, colour = MARGIN - self._scroll_x, str(look_up("foreground", entry.state()))
        self.delete("all")
        self.configure(background=look_up("fieldbackground"))
        self._draw_run(left, Run(text, font, colour))
        if has_focus and entry.selection_present():
            first, last = entry.index("sel.first"), entry.index("sel.last")
            x0, x1 = left + self._measure_prefix(first), left + self._measure_prefix(last)
            self.create_rectangle(x0, 1, x1, height - 1, fill=look_up("selectbackground", ["focus"]), width=0)
            self._draw_run(x0, Run(self._get_substring(first, last), font, str(look_up("selectforeground", ["focus"]))))
        elif has_focus:
            self.create_line(left + caret_x, 2, left + caret_x, height - 2, fill=colour)

    def _draw_run(self, x: int, run: Run) -> None:
        self.create_image(x, self.winfo_height() // 2, image=self._images.get_image(((run,),)), anchor="w")

    def _get_font(self) -> FontSpec:
        """The entry keeps the Tk font that it was created with, and is sized for it."""
        return self._images.font_specs[str(self._entry["font"])]

    def _get_substring(self, first: int, last: int) -> str:
        """`first` and `last` are Tcl indices, which differ from Python's after an emoji."""
        return str(self.tk.call("string", "range", self._entry.get(), first, last - 1))

    def _measure_prefix(self, index: int) -> int:
        return measure_text(self._get_substring(0, index), self._get_font())

    def _select_to_pointer(self, is_start: bool, event: tk.Event[tk.Canvas]) -> None:
        x = event.x - MARGIN + self._scroll_x + self._get_font().size // 4
        index = max(bisect(range(self._entry.index("end") + 1), x, key=self._measure_prefix) - 1, 0)
        self._anchor_index = index if is_start else self._anchor_index
        self._entry.focus_set()
        self._entry.icursor(index)
        self._entry.select_range(*sorted((self._anchor_index, index)))
