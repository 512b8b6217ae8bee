"""A pane that shows the engine's source code, in a lesson or in the Algorithm tab."""

import keyword
import re
import tkinter as tk
from collections.abc import Sequence

from dtlearn.gui.lessons.text import CODE_SCALE, PageText
from dtlearn.gui.state import State
from dtlearn.teach.lessons.model import Listing

SYNTAX_PATTERN = re.compile(rf'(?P<remark>"""[\s\S]*?"""|#.*)|\b(?P<keyword>{"|".join(keyword.kwlist)})\b')


class CodePane(PageText):
    """A line that is too long wraps, and continues with a deeper indent."""

    def __init__(self, parent: tk.Misc, state: State, listing: Listing, highlighted: Sequence[int] = ()) -> None:
        super().__init__(parent, state, sizes=(1.25, 0.85))
        self.show_listing(listing, highlighted)

    def show_listing(self, listing: Listing, highlighted: Sequence[int]) -> None:
        """Show `listing`, scrolled to the lines whose indices are `highlighted`."""
        self.listing, self.highlighted = listing, highlighted
        self._indents = [len(line) - len(line.lstrip()) for line in listing.lines]
        with self.replace_text():
            self.text.insert("end", listing.title + "\n", "heading")
            for index, line in enumerate(listing.lines):
                tags = ["code", f"indent{self._indents[index]}"] + ["current"] * (index in highlighted)
                self.text.insert("end", line + "\n", tags)
            for match in SYNTAX_PATTERN.finditer("\n".join(listing.lines)):
                self.text.tag_add(str(match.lastgroup), f"2.0+{match.start()}c", f"2.0+{match.end()}c")

    def fit_font_size(self) -> None:
        super().fit_font_size()
        if self.highlighted:  # Tk numbers lines from 1, and the title is the first
            self.text.see(f"{self.highlighted[-1] + 2}.0 lineend")
            self.text.see(f"{self.highlighted[0] + 2}.0")

    def _configure_tags(self, size: int) -> None:
        space_width = self._state.fonts.measure(" ", round(CODE_SCALE * size), False, fixed=True)
        for indent in set(self._indents):
            self.text.tag_configure(f"indent{indent}", lmargin2=round((indent + 6) * space_width))
        self.text.tag_configure("current", background=self._state.style.theme.highlight)
        super()._configure_tags(size)
