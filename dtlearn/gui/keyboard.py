"""Converts key events to shortcuts such as "Control-s", on any platform and keyboard layout."""

import sys
import tkinter as tk
from collections.abc import Callable, Collection
from typing import Any

from dtlearn.gui.platforms import CONTROL, SHIFT_MASK

# The modifier bits of an event's state. 0x8 is Num Lock on Windows, and 0x10 on X11.
MODIFIER_MASKS = {
    "darwin": {"Command": 0x8, "Control": 0x4, "Alt": 0x10},
    "win32": {"Control": 0x4, "Alt": 0x20000},
    "x11": {"Control": 0x4, "Alt": 0x8, "Super": 0x40},
}
# The letter that a US keyboard has at each keycode.
KEYCODE_LETTERS = {
    "darwin": dict(enumerate("asdfhgzxcv bqweryt             ou ip lj k    nm")),
    "win32": dict(enumerate("abcdefghijklmnopqrstuvwxyz", ord("A"))),
    "x11": dict(enumerate("qwertyuiop    asdfghjkl     zxcvbnm", 24)),
}
KEYPAD_CHARACTERS = {"KP_Add": "plus", "KP_Subtract": "minus"} | {f"KP_{n}": str(n) for n in range(10)}
KEYPAD_KEYS = ("Left", "Right", "Up", "Down", "Home", "End", "Prior", "Next", "Delete", "Enter")
ENTRY_EVENTS = {"c": "<<Copy>>", "v": "<<Paste>>", "x": "<<Cut>>"}
PLATFORM = sys.platform if sys.platform in MODIFIER_MASKS else "x11"


def get_shortcut(event: tk.Event[Any]) -> str:
    """Return the modifiers and the key of `event`, joined by hyphens.

    Shift is omitted where it only selects a character, as for "+" and the digits of a French keyboard.
    """
    key, modifiers = _get_key(event), _get_modifiers(event)
    is_character = _is_ascii(event) or len(key) == 1 or event.keysym in KEYPAD_CHARACTERS
    is_letter_shortcut = modifiers and len(key) == 1 and key.isalpha()
    if int(event.state) & SHIFT_MASK and (is_letter_shortcut or not is_character):
        modifiers.append("Shift")
    return "-".join([*modifiers, key])


def bind_shortcuts(root: tk.Tk, shortcuts: Collection[str], handle: Callable[[str, tk.Event[Any]], None]) -> None:
    """Call `handle` when one of `shortcuts` is pressed in `root`. Bind the keypad in every window."""

    def dispatch(event: tk.Event[Any]) -> None:
        pressed = get_shortcut(event)
        for shortcut in (pressed, pressed.removeprefix("Shift-")):  # some presentation remotes send Shift+F5
            if shortcut in shortcuts:
                handle(shortcut, event)
                return

    root.bind("<Key>", dispatch, "+")
    root.bind_class("TEntry", f"<{CONTROL}-Key>", _forward_clipboard_shortcut)
    for key in KEYPAD_KEYS if PLATFORM == "x11" else ["Enter"]:
        root.bind_all(f"<KP_{key}>", _forward_keypad_key)


def _get_key(event: tk.Event[Any]) -> str:
    """Return the keysym, in lower case for a letter. A non-Latin letter is identified by its position."""
    keycode = event.keycode >> 24 & 0xFF if PLATFORM == "darwin" else event.keycode
    if not _is_ascii(event) and (letter := KEYCODE_LETTERS[PLATFORM].get(keycode, "").strip()):
        return letter
    return KEYPAD_CHARACTERS.get(event.keysym, event.keysym.lower() if len(event.keysym) == 1 else event.keysym)


def _get_modifiers(event: tk.Event[Any]) -> list[str]:
    """Return the held modifiers except Shift, or none if they only select a symbol such as "["."""
    modifiers = [name for name, mask in MODIFIER_MASKS[PLATFORM].items() if int(event.state) & mask]
    alt_graph = {"win32": ["Control", "Alt"], "darwin": ["Alt"]}.get(PLATFORM)
    if modifiers == alt_graph and event.char and event.char.isprintable() and not event.char.isalpha():
        return []
    return modifiers


def _is_ascii(event: tk.Event[Any]) -> bool:
    return isinstance(event.keysym_num, int) and ord(" ") <= event.keysym_num <= ord("~")


def _forward_keypad_key(event: tk.Event[Any]) -> None:
    key = event.keysym.removeprefix("KP_").replace("Enter", "Return")
    if isinstance(event.widget, tk.Misc) and event.widget.winfo_exists():
        event.widget.event_generate(f"<Key-{key}>", state=event.state)


def _forward_clipboard_shortcut(event: tk.Event[Any]) -> None:
    """Copy, cut or paste on a non-Latin layout, where Tk's own bindings do not match."""
    if isinstance(event.widget, tk.Misc) and (virtual_event := ENTRY_EVENTS.get(_get_key(event))):
        event.widget.event_generate(virtual_event)
