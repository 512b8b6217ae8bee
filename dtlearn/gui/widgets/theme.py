"""ttk's clam theme, restyled to match the scenes."""

import tkinter as tk
from tkinter import ttk
from typing import Any

from PIL import Image, ImageDraw

from dtlearn.gui.state import State
from dtlearn.gui.widgets.text_images import encode_photo_data
from dtlearn.gui.widgets.widget_text import refresh_widget_text
from dtlearn.view.graphics.theme import Theme, blend_colours


def apply_ttk_theme(root: tk.Tk, state: State) -> None:
    theme, em, size = state.style.theme, state.style.em, state.style.get_font_size
    font, bold = state.fonts.get_font(size()), state.fonts.get_font(size(), bold=True)
    padding = round(0.7 * em), round(0.35 * em)
    style = ttk.Style(root)
    if style.theme_use() != "clam":
        style.theme_use("clam")
    root.configure(background=theme.window_background)

    def configure_style(name: str, colour: str, **options: Any) -> None:
        style.configure(name, background=colour, lightcolor=colour, darkcolor=colour, **options)

    def set_hover_colour(name: str, colour: str) -> None:
        state_colours = [("active", colour)]
        style.map(
            name,
            background=state_colours,
            lightcolor=state_colours,
            darkcolor=state_colours,
            bordercolor=[("focus", theme.accent)],
        )

    configure_style(
        ".",
        theme.window_background,
        foreground=theme.foreground,
        font=font,
        bordercolor=theme.border,
        focuscolor=theme.accent,
    )
    style.configure(".", troughcolor=theme.border, arrowcolor=theme.muted, insertcolor=theme.foreground)
    style.configure(
        ".", fieldbackground=theme.background, selectbackground=theme.accent, selectforeground=theme.background
    )
    style.map(".", background=[], foreground=[("disabled", theme.grey)])
    for name in ("TButton", "TMenubutton"):
        configure_style(name, theme.background, padding=padding, width=0, arrowsize=round(0.3 * em))
        set_hover_colour(name, theme.highlight)
        style.configure(f"Small.{name}", padding=(padding[0], 1), font=state.fonts.get_font(size(0.88)))
        configure_style(f"Chip.{name}", theme.highlight, foreground=theme.accent, bordercolor=theme.highlight)
        style.configure(f"Chip.{name}", padding=(padding[0], round(0.15 * em)))
    configure_style("Accent.TButton", theme.accent, foreground=theme.background, font=bold, bordercolor=theme.accent)
    style.configure("Accent.TButton", focuscolor=theme.background)
    set_hover_colour("Accent.TButton", blend_colours(theme.accent, theme.foreground, 0.2))
    configure_style(
        "Tool.TButton",
        theme.background,
        foreground=theme.muted,
        bordercolor=theme.background,
        padding=(round(0.3 * em), 0),
    )
    configure_style(
        "Tab.TButton", theme.background, foreground=theme.muted, bordercolor=theme.background, padding=(padding[0], 1)
    )
    configure_style(
        "Chosen.Tab.TButton", theme.highlight, foreground=theme.accent, font=bold, bordercolor=theme.highlight
    )

    style.configure("Muted.TLabel", foreground=theme.muted, font=state.fonts.get_font(size(0.92)))
    style.configure("Error.TLabel", foreground=theme.error)
    style.configure("Title.TLabel", font=bold)
    style.configure("Notice.TLabel", background=theme.highlight, padding=padding, font=state.fonts.get_font(size(1.15)))
    style.configure("Error.Notice.TLabel", foreground=theme.error)
    configure_style("Paper.TFrame", theme.background)
    style.configure("Paper.TLabel", background=theme.background)
    configure_style("Card.TFrame", theme.background, relief="solid")
    style.configure("TEntry", padding=round(0.2 * em), lightcolor=theme.background)
    style.map("TEntry", bordercolor=[("focus", theme.accent)], lightcolor=[])
    _draw_checkboxes(root, style, theme, round(1.2 * em))
    style.configure("Paper.Muted.TLabel", background=theme.background)
    style.configure("Paper.TCheckbutton", background=theme.background)
    style.configure("Cell.TEntry", padding=1)
    configure_style("TProgressbar", theme.accent)
    configure_style("TNotebook.Tab", theme.border, padding=padding)
    style.map("TNotebook.Tab", background=[("selected", theme.window_background)], lightcolor=[], padding=[])
    for name in ("TScrollbar", "TScale"):
        configure_style(name, theme.grey, gripcount=0, bordercolor=theme.window_background)
        set_hover_colour(name, theme.muted)
    style.configure("Sash", sashthickness=round(0.6 * em), gripcount=0)
    root.option_add("*TEntry.font", font)
    for option, value in get_menu_options(state).items():
        root.option_add(f"*Menu.{option}", value)
    if state.fonts.images:
        refresh_widget_text(root, state.fonts.images)


def _draw_checkboxes(root: tk.Tk, style: ttk.Style, theme: Theme, side: int) -> None:
    """Replace the clam theme's checkbox images, whose cross can be misread as "off"."""
    for name, fill in (("unticked", theme.background), ("ticked", theme.accent)):
        box = Image.new("RGB", (80, 80), fill)
        draw = ImageDraw.Draw(box)
        draw.rectangle((0, 0, 79, 79), outline=theme.muted, width=5)
        draw.line((18, 42, 34, 58, 62, 22), theme.background, 10, "curve")
        root.tk.call("image", "create", "photo", name, "-data", encode_photo_data(box.resize((side, side))))
    if "tick" not in style.element_names():
        style.element_create("tick", "image", "unticked", ("selected", "ticked"), sticky="w")
        label: Any = "Checkbutton.label", {"side": "left"}
        style.layout(
            "TCheckbutton",
            [("Checkbutton.focus", {"side": "left", "children": [("tick", {"side": "left"}), label]})],
        )


def get_menu_options(state: State) -> dict[str, object]:
    theme = state.style.theme
    return {
        "font": state.fonts.get_font(state.style.get_font_size()),
        "background": theme.background,
        "foreground": theme.foreground,
        "activeBackground": theme.highlight,
        "activeForeground": theme.foreground,
        "disabledForeground": theme.muted,
        "selectColor": theme.accent,
        "activeBorderWidth": 0,
        "tearOff": 0,
    }
