"""The Homework dialog."""

from functools import partial
from pathlib import Path
from tkinter import ttk

from dtlearn.gui.dialogs import prompts
from dtlearn.gui.state import Change, State
from dtlearn.gui.widgets.basic import Dialog, create_button
from dtlearn.gui.widgets.form import OptionsForm
from dtlearn.model.errors import UserError
from dtlearn.model.option_spec import get_option_specs
from dtlearn.model.progress import ProgressCallback
from dtlearn.teach.homework import output
from dtlearn.teach.homework.topics import HomeworkRequest


class HomeworkDialog(Dialog):
    def __init__(self, state: State) -> None:
        super().__init__(state.fonts.root, state, "Homework")
        self._state, self.order, em = state, HomeworkRequest(), round(state.style.em)
        description = "A different sheet for each student in students/, and the worked keys in instructor/."
        ttk.Label(self.body, text=description).pack(anchor="w")
        self.form = OptionsForm(
            self.body, state, get_option_specs(HomeworkRequest), lambda: self.order, partial(setattr, self, "order")
        )
        self.form.pack(fill="x")
        directory_row = ttk.Frame(self.body)
        directory_row.pack(fill="x")
        ttk.Label(directory_row, text="Folder").pack(side="left", padx=(round(0.6 * em), em))
        self.directory_field = ttk.Entry(directory_row)
        self.directory_field.insert(0, str(Path.home() / "homework"))
        self.directory_field.pack(side="left", fill="x", expand=True)
        create_button(directory_row, "Choose…", self._choose_directory).pack(side="left", padx=(em // 2, 0))
        self._message = ttk.Label(self.body, style="Error.TLabel", wraplength=36 * em)
        self._message.pack(fill="x")
        self.submit_button = create_button(self.body, "Make the sheets", self._submit_form, "Accent.TButton")
        self.submit_button.pack(side="right")
        create_button(self.body, "Cancel", self.close).pack(side="right", padx=em // 2)
        state.show_notice("")
        state.add_listener(self, Change.NOTICE, lambda _: self._message.configure(text=state.notice * state.is_error))
        self.after_idle(self.submit_button.focus_force)

    def _choose_directory(self) -> None:
        if output_directory := prompts.ask_directory(self._state, "A folder for the homework", self):
            self.directory_field.delete(0, "end")
            self.directory_field.insert(0, output_directory)

    def _submit_form(self) -> None:
        self.form.commit_fields()
        if not self.directory_field.get().strip():
            raise UserError("Name a folder for the sheets.")
        state, request, output_directory = (
            self._state,
            self.order,
            Path(self.directory_field.get().strip()).expanduser(),
        )
        self.close()
        state.jobs.start_job(
            "homework",
            "Writing",
            partial(_generate_files, request),
            partial(_save_homework, state, request, output_directory),
            writes_output=True,
        )


def _generate_files(request: HomeworkRequest, progress: ProgressCallback) -> output.Files:
    from dtlearn.teach.homework.files import generate_homework_files  # imports matplotlib off the main thread

    return generate_homework_files(request, progress)


def _save_homework(state: State, request: HomeworkRequest, output_directory: Path, files: output.Files) -> None:
    def write_to(directory: Path) -> None:
        output.write_files(directory, files)
        state.show_notice(output.describe_output(directory, files, request))

    if names := output.find_conflicts(output_directory, files):
        other = output.find_unused_directory(output_directory)
        answers = {
            f"Save in {other.name}": partial(write_to, other),
            "Replace them": partial(write_to, output_directory),
        }
        prompts.QuestionDialog(state, "Replace files", output.describe_conflicts(output_directory, names), answers)
    else:
        write_to(output_directory)
