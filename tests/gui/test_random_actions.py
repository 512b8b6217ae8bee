"""Seeded random keys, clicks and resizes in the real window, which must neither raise nor hang."""

import faulthandler
import os
import random
import sys

import pytest

from dtlearn.files.lesson_progress import list_builtin_lessons

ACTION_COUNT = 45
TIMEOUT_SECONDS = 180
SEED = int(os.environ.get("DTLEARN_SEED", "0"))  # set it to explore other sequences
SIZES = [(800, 500), (1024, 768), (1280, 720), (1920, 1080)]
FREQUENT_KEYS = ["Right", "Next", "Shift-Right", "End", "Down", "Return", "Escape", "F5"]
MOUSE_EVENTS = [(), ("<Button-1>", "<ButtonRelease-1>"), ("<Button-4>",), ("<Button-5>",)]
RUNS = [
    ("play-tennis", {"method": "id3"}),
    ("play-tennis", {"method": "iti"}),
    ("loan-default", {"method": "hunt"}),
    ("weather-numeric", {"method": "c4.5", "simplify": True}),
    ("watermelon", {"prune": "reduced-error"}),
    ("golf-hours", {"method": "cart", "prune": "cost-complexity"}),
    ("xor", {"method": "msmt"}),
    ("weather-numeric", {"method": "oc1"}),
    ("iris", {"method": "cart", "ensemble": "forest", "trees": 3}),
]


@pytest.fixture(autouse=True)
def fail_on_hang():
    """Print every thread's stack and exit: a frozen event loop never returns to the test."""
    faulthandler.dump_traceback_later(TIMEOUT_SECONDS, exit=True, file=sys.__stderr__)
    yield
    faulthandler.cancel_dump_traceback_later()


@pytest.fixture(autouse=True)
def disable_blocking_dialogs(monkeypatch, pick_file):
    """Cancel every file chooser, and post no menu, since both wait for a user."""
    pick_file("")
    monkeypatch.setattr("tkinter.filedialog.askdirectory", lambda **options: "")
    monkeypatch.setattr("tkinter.Menu.tk_popup", lambda *arguments: None)


def perform_random_actions(app, generator):
    commands = [command for group in app.window.commands.values() for command in group]
    keys = [key for command in commands if command.label != "Quit" for key in command.keys.split()]
    for _ in range(ACTION_COUNT):
        draw = generator.random()
        canvases = [canvas for canvas in app.find_canvases() if canvas.scene and canvas.scene.hotspots]
        if draw < 0.05:
            size = generator.choice(SIZES)
            print("resize", size)
            app.root.geometry("{}x{}".format(*size))
            app.wait_until_idle()
        elif draw < 0.25 and canvases:
            canvas, events = generator.choice(canvases), generator.choice(MOUSE_EVENTS)
            target = generator.choice(canvas.scene.hotspots)[1]
            print("mouse", canvas, target, events)
            app.send_mouse_events(canvas, target, *events)
        else:
            key = generator.choice(FREQUENT_KEYS if draw < 0.55 else keys)
            print("key", key)
            app.press_keys(key)
    assert app.unexpected_errors == []


@pytest.mark.parametrize(("source", "options"), RUNS)
def test_random_actions_on_each_method(create_driver, source, options):
    generator = random.Random(f"{SEED} {source} {options}")
    perform_random_actions(create_driver(source, generator.choice(SIZES), **options), generator)


@pytest.mark.parametrize("name", list_builtin_lessons())
def test_random_actions_in_each_lesson(create_driver, name):
    generator = random.Random(f"{SEED} {name}")
    app = create_driver(size=generator.choice(SIZES))
    app.window.lessons.open_file(list_builtin_lessons()[name])
    app.wait_until_idle()
    assert app.window.lessons.lesson
    perform_random_actions(app, generator)
