"""Read-only text that uses the largest font size that fits, and scrolls only if none does."""

import tkinter as tk
from bisect import bisect
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from tkinter import ttk

from dtlearn.gui.lessons.formula_canvas import FormulaCanvas
from dtlearn.gui.platforms import bind_wheel
from dtlearn.gui.state import Change, State
from dtlearn.view.text.expression import RELATIONS, Expression, format_plain, split_before

CODE_SCALE = 0.92  # the size of monospaced text, relative to the body
MAX_UNBROKEN_LENGTH = 20  # characters of a formula


class PageText(ttk.Frame):
    def __init__(self, parent: tk.Misc, state: State, sizes: tuple[float, float]) -> None:
        """`sizes` are the largest and the smallest, in ems."""
        super().__init__(parent, style="Paper.TFrame")
        self._state, self._sizes = state, sizes
        self.text = tk.Text(
            self,
            wrap="word",
            width=1,
            height=1,
            borderwidth=0,
            highlightthickness=0,
            cursor="",
            takefocus=False,
        )
        self._scrollbar = ttk.Scrollbar(self, command=self.text.yview)
        self.text.configure(state="disabled", yscrollcommand=self._scrollbar.set)
        self.text.place(relwidth=1, relheight=1)
        self.formulas: list[FormulaCanvas] = []
        self._size, self._dimensions = 0, (0, 0)
        # With the focus, the text would take the arrow keys that step through the run.
        self.text.bind("<FocusIn>", lambda event: self.winfo_toplevel().focus_set())
        self.text.bind("<Configure>", self._fit_on_resize)
        # An earlier listener to the same change may have destroyed this widget.
        state.add_listener(self, Change.DISPLAY, lambda change: self.fit_font_size() if self.winfo_exists() else None)

    @contextmanager
    def replace_text(self) -> Iterator[None]:
        """Clear the text and allow writing within the context, then refit the font size."""
        self.text.configure(state="normal")
        for canvas in self.formulas:
            canvas.destroy()
        self.formulas.clear()
        self.text.delete("1.0", "end")
        yield
        self.fit_font_size()

    def append_formula(self, formula: Expression, tags: tuple[str, ...]) -> None:
        """Append `formula`. A long one has a canvas for each term, so that a line can break only between terms."""
        is_short = len(format_plain(formula)) <= MAX_UNBROKEN_LENGTH
        for term in [formula] if is_short else split_before(formula, {*RELATIONS, "+", "−"}):
            self.formulas.append(canvas := FormulaCanvas(self.text, self._state, term))
            bind_wheel(canvas, lambda notches, event: self.text.yview_scroll(-round(notches), "units"))
            self.text.window_create("end", window=canvas)
            for tag in tags:
                self.text.tag_add(tag, str(canvas))

    def fit_font_size(self) -> None:
        """The scroll bar lies over the right margin, so that fitting never resizes the text."""
        if self.text.winfo_height() <= 1:  # not laid out yet; <Configure> follows
            return
        sizes = self.list_sizes()
        is_overflowing = cache(self._try_size)
        index = bisect(sizes, False, key=is_overflowing) if is_overflowing(sizes[-1]) else len(sizes)
        if (size := sizes[max(index - 1, 0)]) != self._size:
            self._configure_tags(size)
        if index:
            self._scrollbar.place_forget()
        else:
            self._scrollbar.place(relx=1, relheight=1, width=self._state.style.get_font_size(0.8), anchor="ne")

    def list_sizes(self) -> Sequence[int]:
        """The candidate font sizes in pixels, ascending."""
        largest, smallest = map(self._state.style.get_font_size, self._sizes)
        return range(smallest, largest + 1)

    def has_overflow(self) -> bool:
        height = self.text.tk.call(self.text, "count", "-update", "-ypixels", "1.0", "end")
        return int(height) > self.text.winfo_height() - 2 * int(self.text["pady"])

    def scroll_page(self) -> bool:
        """Scroll down one page. Return whether there was more text."""
        has_more = self.has_overflow() and self.text.yview()[1] < 0.999
        if has_more:
            self.text.yview_scroll(1, "pages")
        return has_more

    def _fit_on_resize(self, event: tk.Event[tk.Text]) -> None:
        """The placer also sends <Configure>, synchronously, when `fit` changes the requested size."""
        if (event.width, event.height) != self._dimensions:
            self._dimensions = event.width, event.height
            self.fit_font_size()

    def _try_size(self, size: int) -> bool:
        """Apply `size`, and return whether the text overflows."""
        self._configure_tags(size)
        return self.has_overflow()

    def _configure_tags(self, size: int) -> None:
        theme, font, gap = self._state.style.theme, self._state.fonts.get_font, round(0.65 * size)
        self._size = size
        self.text.configure(font=font(size), background=theme.background, foreground=theme.foreground)
        self.text.configure(padx=self._state.style.get_font_size(0.9), pady=2, spacing2=size // 8)
        indent = round(1.5 * size)
        hanging: dict[str, object] = {"lmargin2": indent, "tabs": indent, "spacing1": gap // 2}
        tags: dict[str, dict[str, object]] = {
            "title": {"font": font(round(1.15 * size), True), "spacing1": gap // 2},
            "heading": {"font": font(size, True), "spacing1": gap},
            "text": {"spacing1": gap},
            "item": hanging,
            "answer": {**hanging, "spacing1": gap},
            "quote": {"lmargin1": indent, "lmargin2": indent, "spacing1": gap // 2},
            "strong": {"font": font(size, True)},
            "em": {"font": font(size, italic=True)},
            "code": {"font": font(round(CODE_SCALE * size), fixed=True)},
            "gap": {"font": font(gap)},
            "keyword": {"foreground": theme.accent},
            "remark": {"foreground": theme.muted},
            "right": {"font": font(size, True), "foreground": theme.accent},
            "wrong": {"font": font(size, True), "foreground": theme.error},
        }
        for name, tag_options in tags.items():
            self.text.tag_configure(name, tag_options)
        for canvas in self.formulas:
            canvas.draw_formula(size)
        self.text.configure(state="disabled")  # without Xft, this renders the text
