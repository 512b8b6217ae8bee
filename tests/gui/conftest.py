"""The real window, driven by key presses and mouse events."""

import gc
import os
import time

import pytest

import dtlearn
from dtlearn.engine.config.options import Options
from dtlearn.teach.run_config import RunConfig
from dtlearn.view.display_options import DisplayOptions


class WindowDriver:
    def __init__(self, window):
        self.window, self.root, self.state, self.panes = window, window.root, window.state, window.panes
        self.unexpected_errors = []  # other than UserError and OSError
        report_error = self.state.report_error

        def record_error(error):
            if not isinstance(error, dtlearn.UserError | OSError):
                self.unexpected_errors.append(error)
            report_error(error)

        self.state.report_error = self.state.jobs.on_error = record_error
        # Without a window manager focus follows the pointer, so move the pointer to a corner.
        self.root.update()
        x, y = self.root.winfo_screenwidth() - 1, self.root.winfo_screenheight() - 1
        if self.root.winfo_pointerxy() != (x, y):
            self.root.event_generate("<Motion>", warp=True, x=x, y=y)
            self.wait_until_idle()
            self.root.focus_force()  # Tk keeps a dangling pointer to a window that lost focus this way
        self.wait_until_idle()

    @property
    def step(self):
        return self.state.view_model.step

    def find_canvases(self, widget=None):
        """Yield the visible scene canvases."""
        for child in (widget or self.root).winfo_children():
            if hasattr(child, "scene") and child.winfo_viewable():
                yield child
            yield from self.find_canvases(child)

    def wait_until_idle(self, until=lambda: True):
        """Wait for every job and animation."""
        deadline = time.monotonic() + 60
        self.root.update()
        while self.state.jobs.is_running() or not all(c.is_idle for c in self.find_canvases()) or not until():
            assert time.monotonic() < deadline, "the window was not idle within 60 seconds"
            self.state.jobs.pause_background_jobs(0)
            time.sleep(0.002)
            self.root.update()
        assert not self.unexpected_errors

    def press_keys(self, *keys):
        """Send `keys`, in Tk notation such as "Right" or "Control-z", to the focused widget."""
        for key in keys:
            if not self.root.tk.call("focus"):
                self.root.focus_force()
                self.root.update()
            *modifiers, name = key.split("-")
            self.root.event_generate(f"<{'-'.join([*modifiers, 'Key', name])}>")
            self.wait_until_idle()

    def send_mouse_events(self, canvas, target, *events):
        """Move the pointer to the hotspot of `target`, then send `events`, such as "<Button-1>"."""
        area = next(area for area, other in canvas.scene.hotspots if other == target)
        for event in ("<Motion>", *events):
            canvas.event_generate(event, x=round(area.x), y=round(area.y))
        self.wait_until_idle()

    def select_menu_entry(self, menu_button, label):
        """Invoke the entry of `menu_button` that has `label`."""
        next(entry for entry in menu_button.get_entries() if entry.label == label).action()
        self.wait_until_idle()

    def select_command(self, title, *labels):
        """Invoke the menu bar's entry at `labels`, in the menu `title`."""
        entries = self.window.menu_bar.build_entries(title)
        for label in labels:
            entry = next(entry for entry in entries if entry.label == label)
            entries = entry.submenu
        entry.action()
        self.wait_until_idle()

    def get_texts(self, canvas):
        """Return the strings of the text items on `canvas`."""
        images, texts = self.state.fonts.images or self.state.fonts.math_images, []
        lines_by_image = {name: lines for (lines, _), name in images.names.items()} if images else {}
        for item in canvas.find_all():
            if canvas.type(item) == "text":
                texts.append(canvas.itemcget(item, "text"))
            elif canvas.type(item) == "image" and (lines := lines_by_image.get(canvas.itemcget(item, "image"))):
                texts.append(lines[0][0].text)
        return texts


@pytest.fixture(autouse=True)
def isolated_settings(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_config_path", lambda *names, **options: tmp_path / "settings")


@pytest.fixture
def create_root():
    """Makes Tk roots. Without a screen the test is skipped, but never in CI."""
    try:
        import tkinter

        tkinter.Tk().destroy()
    except Exception as error:
        if os.environ.get("DTLEARN_CI"):
            raise
        pytest.skip(f"the window cannot open here: {error}")
    yield tkinter.Tk
    gc.collect()  # on this thread: Tk aborts if a worker collects its objects


@pytest.fixture
def create_driver(create_root):
    """create_driver("iris", method="cart") opens the window. The source may also be a Dataset or a Setup."""
    from dtlearn.gui.window import Window

    drivers = []

    def open_window(source="play-tennis", size=(1280, 720), display_options=None, **options):
        data = source if isinstance(source, dtlearn.Dataset | RunConfig) else dtlearn.load(source)
        run_config = data if isinstance(data, RunConfig) else RunConfig(data, Options(**options))
        drivers.append(
            WindowDriver(Window(create_root(), run_config, display_options or DisplayOptions(motion=False), size))
        )
        return drivers[-1]

    yield open_window
    while drivers:
        drivers.pop().window.destroy()


@pytest.fixture
def launch_window(create_root):
    """launch_window(path) opens the window as the command line does."""
    from dtlearn.files.readers.read_options import DEFAULT_READ_OPTIONS
    from dtlearn.gui.launch import open_window

    drivers = []

    def launch(path, options=None, reading=DEFAULT_READ_OPTIONS):
        drivers.append(WindowDriver(open_window(str(path), options or Options(), reading)))
        return drivers[-1]

    yield launch
    while drivers:
        drivers.pop().window.destroy()


@pytest.fixture
def pick_file(monkeypatch):
    """pick_file(path) is the user's answer to every file chooser from now on."""

    def set_path(path):
        for chooser in ("askopenfilename", "asksaveasfilename"):
            monkeypatch.setattr(f"tkinter.filedialog.{chooser}", lambda **options: str(path))
        return path

    return set_path
