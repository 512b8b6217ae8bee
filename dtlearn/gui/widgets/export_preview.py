"""The Export dialog's preview: a picture or the start of a text, rendered in the background."""

import tkinter as tk
from collections.abc import Callable
from tkinter import ttk

from PIL import Image

from dtlearn.gui.state import State
from dtlearn.gui.widgets.text_images import encode_photo_data
from dtlearn.model.errors import UserError
from dtlearn.model.progress import ProgressCallback
from dtlearn.teach.error_messages import replace_flag_names

type PreviewTask = Callable[[ProgressCallback], Image.Image | str]  # must hold no Tk object

JOB_SLOT = "export preview"
WIDTH, HEIGHT = 30, 24  # ems
MAX_LINES = 18


class ExportPreview(ttk.Frame):
    def __init__(self, parent: tk.Misc, state: State) -> None:
        self.max_size = width, height = round(WIDTH * state.style.em), round(HEIGHT * state.style.em)
        super().__init__(parent, style="Card.TFrame", width=width + 4, height=height + 4)
        self._state, self.photo = state, tk.PhotoImage(master=self)
        self.picture = tk.Label(self, borderwidth=0)
        self.text = ttk.Label(self, style="Paper.TLabel")

    def start_rendering(self, task: PreviewTask) -> None:
        self._show_content("Drawing the preview…")
        self._state.jobs.start_job(JOB_SLOT, "", _catch_user_error(task), self._show_content)

    def destroy(self) -> None:
        self._state.jobs.cancel_job(JOB_SLOT)
        super().destroy()

    def _show_content(self, content: Image.Image | str | UserError) -> None:
        style, margin = self._state.style, round(self._state.style.em)
        self.picture.place_forget()
        self.text.place_forget()
        if isinstance(content, Image.Image):
            self.photo = tk.PhotoImage(master=self, data=encode_photo_data(content))
            self.picture.configure(image=self.photo)
            self.picture.place(relx=0.5, rely=0.5, anchor="center")
            return
        max_width = self.max_size[0] - 2 * margin
        if isinstance(content, UserError):
            self.text.configure(text=replace_flag_names(str(content)), wraplength=max_width)
        else:
            lines = content.splitlines()
            lines[MAX_LINES - 1 :] = ["…"] if lines[MAX_LINES:] else lines[MAX_LINES - 1 :]
            elided = (style.elide_text(line, max_width, style.get_font_size()) for line in lines)
            self.text.configure(text="\n".join(elided), wraplength=0)
        self.text.place(x=margin, y=margin // 2)


def _catch_user_error(task: PreviewTask) -> Callable[[ProgressCallback], Image.Image | str | UserError]:
    def run_task(progress: ProgressCallback) -> Image.Image | str | UserError:
        try:
            return task(progress)
        except UserError as error:
            return error

    return run_task
