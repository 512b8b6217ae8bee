"""Shortcuts and scrolling on other platforms and layouts, by generated events."""

import subprocess
import sys
from types import SimpleNamespace

import pytest

pytest.importorskip("tkinter")

from dtlearn.gui import keyboard, platforms

CYRILLIC_YERU, GREEK_SIGMA, RIGHT = 0x6D9, 0x7F2, 0xFF53


def create_event(keysym, keysym_num=None, state=0, keycode=0, char=""):
    number = keysym_num or ord(keysym)
    return SimpleNamespace(keysym=keysym, keysym_num=number, state=state, keycode=keycode, char=char)


@pytest.mark.parametrize(
    ("platform", "event", "expected"),
    [
        ("darwin", create_event("h", state=0x8), "Command-h"),
        ("darwin", create_event("Z", state=0x9), "Command-Shift-z"),
        ("darwin", create_event("bracketleft", ord("["), 0x10, char="["), "bracketleft"),
        ("darwin", create_event("Cyrillic_yeru", CYRILLIC_YERU, 0x8, 0x0100044B), "Command-s"),
        ("darwin", create_event("Cyrillic_softsign", 0x6D8, 0, 0x2E00044C), "m"),
        ("darwin", create_event("Right", RIGHT, 0, 0x7C00F703), "Right"),
        ("win32", create_event("r", state=0x8), "r"),  # Num Lock
        ("win32", create_event("??", "??", 0x4, ord("S")), "Control-s"),
        ("win32", create_event("bracketleft", ord("["), 0x20004, char="["), "bracketleft"),  # AltGr
        ("win32", create_event("F4", 0xFFC1, 0x20000, 115), "Alt-F4"),
        ("x11", create_event("Greek_sigma", GREEK_SIGMA, 0x4, 39), "Control-s"),
        ("x11", create_event("o", state=0x4, keycode=39), "Control-o"),  # Dvorak
        ("x11", create_event("Z", state=0x6), "Control-z"),  # Caps Lock
        ("x11", create_event("1", state=0x1), "1"),  # AZERTY
        ("x11", create_event("plus", ord("+"), 0x5), "Control-plus"),
        ("x11", create_event("Right", RIGHT, 0x11, 114), "Shift-Right"),
    ],
)
def test_shortcut_is_independent_of_platform_and_layout(monkeypatch, platform, event, expected):
    monkeypatch.setattr(keyboard, "PLATFORM", platform)
    assert keyboard.get_shortcut(event) == expected


def test_modified_letter_does_not_run_the_bare_letter_command(create_driver):
    app = create_driver()
    app.press_keys("Control-d", "Control-h", "Mod1-d", "Mod4-d")
    assert (app.state.display_options.theme, app.state.run_config.options.test_share) == ("light", 0)
    app.press_keys("D")
    assert app.state.display_options.theme == "dark"


def test_control_shift_z_redoes(create_driver):
    app = create_driver()
    app.state.change_options(method="cart")
    app.wait_until_idle()
    app.press_keys("Control-z")
    assert app.state.run_config.options.method == "id3"
    app.press_keys("Control-Shift-Z")
    assert app.state.run_config.options.method == "cart"


@pytest.mark.skipif(sys.platform != "linux", reason="the keypad has its own keysyms only on X11")
def test_keypad_runs_each_command_once(create_driver):
    app = create_driver()
    app.press_keys("KP_Right", "KP_Next", "KP_Right", "KP_Left")
    assert app.state.cursor == 2
    app.press_keys("KP_End")
    assert app.step.kind == "done"
    app.press_keys("KP_Home", "Control-KP_Add")
    assert (app.state.cursor, app.state.display_options.text_size) == (0, 1.1)


@pytest.mark.skipif(platforms.IS_MAC, reason="Tk 8.6 on macOS reports whole notches")
def test_small_wheel_steps_accumulate(create_root):
    root, received = create_root(), []
    platforms.bind_wheel(root, lambda notches, event: received.append(notches))
    root.update()
    for delta in [10] * 25 + [-10] * 14:
        root.event_generate("<MouseWheel>", delta=delta)
    root.destroy()
    assert received == [1, 1, -1]


@pytest.mark.parametrize(("x", "y", "expected"), [(0, 3, (1, 0)), (1, -3, (-1, 0)), (-3, 1, (-1, 1))])
def test_touchpad_steps_accumulate_on_both_axes(x, y, expected):
    received = []
    accumulator = platforms.ScrollAccumulator(lambda notches, event: received.append((notches, event.state)))
    for _ in range(platforms.TOUCHPAD_NOTCH // 3):
        accumulator.add_touchpad_step(SimpleNamespace(delta=x << 16 | y & 0xFFFF, state=0))
    assert received == [expected]


@pytest.mark.parametrize(("arguments", "expected"), [(["fit", "iris"], "0"), (["fit", "irris"], "irris")])
def test_desktop_entry_point_runs_without_a_console(arguments, expected):
    program = (
        "import sys, tkinter.messagebox as box; from dtlearn.cli.desktop import main; "
        "output, sys.stdout, sys.stderr = sys.stdout, None, None; "
        "box.showerror = lambda title, text: print(text, file=output); print(main(), file=output)"
    )
    result = subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, text=True)
    assert expected in result.stdout
