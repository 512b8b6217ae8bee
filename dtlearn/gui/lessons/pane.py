"""One page of a lesson, with its question and the navigation buttons."""

import re
import tkinter as tk
from collections.abc import Callable
from functools import partial
from tkinter import ttk

from dtlearn.gui.lessons.text import PageText
from dtlearn.gui.platforms import CONTROL
from dtlearn.gui.state import State
from dtlearn.gui.widgets.basic import create_button
from dtlearn.teach.lessons.model import Page, Paragraph

OPERATOR_PATTERN = re.compile(" ([≤≥<>=−]) ")  # no line break next to these
ANSWER_MARKERS = "①②③④⑤"  # plain digits would be confused with numeric answers
KEYBOARD_HINT_PREFIX = "Keyboard:"


class LessonPane(ttk.Frame):
    def __init__(
        self, parent: tk.Misc, state: State, turn_page: Callable[[int], None], close: Callable[[], None]
    ) -> None:
        super().__init__(parent, style="Card.TFrame", padding=1)
        self.page, self.answer_index = Page("", 0), -1
        self._is_answer_revealed, self._shows_keyboard_hints = False, True
        bar = ttk.Frame(self, style="Paper.TFrame", padding=6)
        bar.pack(side="bottom", fill="x")
        self.body = PageText(self, state, sizes=(1.35, 1))
        self.body.pack(fill="both", expand=True)
        self.back_button = create_button(bar, "◀", partial(turn_page, -1))
        self.next_button = create_button(bar, "", partial(turn_page, 1), "Accent.TButton")
        self._position_label = ttk.Label(bar, style="Paper.TLabel")
        self.back_button.pack(side="left")
        self.next_button.pack(side="left", padx=6)
        create_button(bar, "Close", close).pack(side="right")
        self._position_label.pack(side="left")

    def show_page(self, page: Page, position: str, next_label: str) -> None:
        self.page, self.answer_index = page, -1
        self._position_label.configure(text=position)
        self.next_button.configure(text=next_label)
        self._render_page()

    def set_keyboard_hints(self, is_visible: bool) -> None:
        """Show or hide the instructions that name keys, which a presenter's remote does not have."""
        if is_visible != self._shows_keyboard_hints:
            self._shows_keyboard_hints = is_visible
            self._render_page()

    def select_answer(self, number: int, is_revealed: bool = False) -> None:
        """Select answer `number` and show its feedback. `is_revealed` means that the user did not choose it."""
        if number < len(self.page.answers):
            self.answer_index, self._is_answer_revealed = number, is_revealed
            self._render_page()
            self.body.text.see("feedback")

    def reveal_answer(self) -> bool:
        """Select the correct answer. Return whether it was not already selected."""
        correct = [number for number, answer in enumerate(self.page.answers) if answer.is_correct]
        if was_hidden := bool(correct) and self.answer_index not in correct:
            self.select_answer(correct[0], is_revealed=True)
        return was_hidden

    @property
    def code(self) -> str:
        return "\n\n".join(paragraph.text for paragraph in self.page.paragraphs if paragraph.kind == "code")

    def copy_code(self) -> None:
        self.clipboard_clear()
        self.clipboard_append(self.code + "\n")

    def _render_page(self) -> None:
        text, page = self.body.text, self.page
        with self.body.replace_text():
            text.insert("end", page.title, "title")
            for paragraph in page.paragraphs:
                if not paragraph.text.startswith(KEYBOARD_HINT_PREFIX):
                    self._append_paragraph(paragraph, paragraph.kind)
                elif self._shows_keyboard_hints:
                    self._append_paragraph(paragraph, paragraph.kind, "remark")
            for number, answer in enumerate(page.answers):
                tag = f"answer{number}"
                formula_count = len(self.body.formulas)
                self._append_paragraph(answer.label._replace(marker=ANSWER_MARKERS[number]), "answer", tag)
                for canvas in self.body.formulas[formula_count:]:  # a tag's bindings do not apply to a canvas
                    canvas.configure(cursor="hand2")
                    canvas.bind("<Button-1>", partial(self._handle_click, number))
                text.tag_bind(tag, "<Button-1>", partial(self._handle_click, number))
                text.tag_bind(tag, "<Enter>", lambda event: text.configure(cursor="hand2"))
                text.tag_bind(tag, "<Leave>", lambda event: text.configure(cursor=""))
                if number == self.answer_index:
                    label = "Answer. " if self._is_answer_revealed else "Correct. "
                    verdict, verdict_tag = (label, "right") if answer.is_correct else ("Incorrect. ", "wrong")
                    text.insert("end", "\n", (), verdict, ("quote", verdict_tag))
                    for index, paragraph in enumerate(answer.feedback):
                        self._append_paragraph(paragraph, "quote", new_line=index > 0)
                    text.mark_set("feedback", "end-2c")
            if page.answers and self.answer_index < 0 and self._shows_keyboard_hints:
                key = "Ctrl" if CONTROL == "Control" else "Cmd"
                hint = f"Click an answer, or press {key}+1 to {key}+{len(page.answers)}."
                text.insert("end", "\n", (), hint, ("text", "remark"))

    def _append_paragraph(self, paragraph: Paragraph, *tags: str, new_line: bool = True) -> None:
        text = self.body.text
        text.insert("end", "\n" * new_line)
        if paragraph.kind == "code":
            text.insert("end", "\n", "gap")
        if tags[0] in ("item", "answer"):
            text.insert("end", paragraph.marker + "\t", (*tags, "keyword"))
        for span in paragraph.spans:
            if span.formula:
                self.body.append_formula(
                    span.formula, ("quote",) if len(paragraph.spans) == 1 and tags == ("text",) else tags
                )
                continue
            content = span.text if span.style == "code" else OPERATOR_PATTERN.sub("\xa0\\1\xa0", span.text)
            text.insert("end", content, (*tags, span.style or tags[0]))

    def _handle_click(self, number: int, event: tk.Event[tk.Misc]) -> str:
        self.after_idle(self.select_answer, number)
        return "break"
