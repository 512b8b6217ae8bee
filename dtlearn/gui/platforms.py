"""Differences between Windows, macOS and X11, and between Tk 8.6 and 9."""

import math
import struct
import sys
import tkinter as tk
from collections.abc import Callable
from typing import Any

IS_MAC = sys.platform == "darwin"
CONTROL = "Command" if IS_MAC else "Control"
SHIFT_MASK = 0x1  # in an event's state
TOUCHPAD_NOTCH = 120 if sys.platform == "win32" else 30  # units of a touchpad event
Handler = Callable[["tk.Event[Any]"], object]


def declare_dpi_awareness() -> None:
    """Stop Windows from blurring the window. Call this before Tk starts."""
    if sys.platform == "win32":
        import ctypes

        ctypes.windll.shcore.SetProcessDpiAwareness(1)


def get_pixel_scale(root: tk.Misc) -> float:
    """Return the scale factor relative to 96 DPI, or 1 on macOS, which scales automatically."""
    return 1.0 if IS_MAC else max(1.0, round(root.winfo_fpixels("1i") / 96 * 4) / 4)


def bind_wheel(widget: tk.Misc, scroll: Callable[[int, tk.Event[Any]], None]) -> None:
    """Call `scroll` with whole notches, positive for up. A horizontal movement has Shift in its state."""
    accumulator = ScrollAccumulator(scroll)
    notch_delta = 1 if IS_MAC and tk.TkVersion < 8.7 else 120
    widget.bind("<MouseWheel>", lambda event: accumulator.add_notches(event.delta / notch_delta, event))
    if tk.TkVersion >= 8.7:
        widget.bind("<TouchpadScroll>", accumulator.add_touchpad_step)
    else:
        widget.bind("<Button-4>", lambda event: scroll(1, event))
        widget.bind("<Button-5>", lambda event: scroll(-1, event))


class ScrollAccumulator:
    """Sums a touchpad's fractions of a notch, on each axis, and passes whole notches to `scroll`."""

    def __init__(self, scroll: Callable[[int, tk.Event[Any]], None]) -> None:
        self._scroll, self._remainders = scroll, [0.0, 0.0]

    def add_notches(self, notches: float, event: tk.Event[Any]) -> None:
        axis = int(event.state) & SHIFT_MASK
        self._remainders[axis], whole = math.modf(round(self._remainders[axis] + notches, 6))
        if whole:
            self._scroll(int(whole), event)

    def add_touchpad_step(self, event: tk.Event[Any]) -> None:
        """Add the longer of the two signed 16-bit distances that Tk 9 packs into `event.delta`."""
        y, x = struct.unpack("<hh", struct.pack("<I", event.delta & 0xFFFFFFFF))
        if abs(x) > abs(y):
            event.state = int(event.state) | SHIFT_MASK
        self.add_notches(max(y, x, key=abs) / TOUCHPAD_NOTCH, event)


def is_text_input(event: tk.Event[Any]) -> bool:
    """Return whether `event` types a character, not a shortcut. Windows reports AltGr as Control+Alt."""
    modifier = int(event.state) & (0x8 if IS_MAC else 0x4)
    return bool(event.char) and event.char.isprintable() and not (modifier and not int(event.state) & 0x20000)


def bind_context_menu(widget: tk.Misc, handler: Handler) -> None:
    widget.bind("<<ContextMenu>>", handler)
    if IS_MAC:
        widget.bind("<Control-Button-1>", handler)
