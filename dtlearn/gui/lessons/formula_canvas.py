"""Part of a lesson's formula, embedded in the text widget like a word."""

import math
import tkinter as tk

from dtlearn.gui.state import State
from dtlearn.gui.widgets.painter import Painter
from dtlearn.view.graphics.scene import BASELINE
from dtlearn.view.graphics.typesetting import Typesetter
from dtlearn.view.text.expression import Expression

FORMULA_SCALE = 1.18  # makes the serif letters as tall as the sans-serif letters around them


class FormulaCanvas(tk.Canvas):
    def __init__(self, text: tk.Text, state: State, expression: Expression) -> None:
        super().__init__(text, highlightthickness=0, width=1, height=1)
        self.expression, self._state = expression, state

    def draw_formula(self, text_size: int) -> None:
        """Tk centres the canvas on the line, so its middle is put at the middle of the text."""
        style, middle = self._state.style, BASELINE * text_size
        layout = Typesetter(style, round(FORMULA_SCALE * text_size), style.theme.foreground).typeset(self.expression)
        half_height = math.ceil(max(layout.ascent - middle, layout.descent + middle)) + 1
        self.configure(width=math.ceil(layout.width) + 2, height=2 * half_height)
        items = layout.generate_items(2, half_height + round(middle))  # an italic letter overhangs at the left
        Painter(self, self._state.fonts, style.theme.background).paint_items({(item,): item for item in items})
