"""Shows the text of Tk's widgets as images, on a Tk without Xft.

Tcl execution traces report each new widget and each command that changes one, so other modules use plain
tkinter widgets. A widget keeps its text: `cget` and `get` return what was set.
"""

import re
import tkinter as tk
from collections.abc import Callable, Iterator
from functools import partial
from tkinter import ttk
from typing import Any

from dtlearn.gui.widgets.entry_overlay import render_entry
from dtlearn.gui.widgets.text_images import FontSpec, Run, TextImages, measure_run, measure_text

CONSTRUCTORS = "ttk::label ttk::button ttk::menubutton ttk::checkbutton ttk::notebook ttk::entry menu text"
CJK = "\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef"
WORD = re.compile(f"[{CJK}] *|[^ \t\n{CJK}]{{1,40}} *| +")  # a line may break after each match
UNBROKEN_TEXT = re.compile("[^\t\n]+")
HIDDEN_TAG = "rendered"


def refresh_widget_text(root: tk.Tk, images: TextImages) -> None:
    """Render every widget in the present ttk styles. The first call installs the traces."""

    def on_create(command: str, code: str, path: str, operation: str) -> None:
        if code == "0" and (widget := _find_widget(root, path)):
            root.tk.call("trace", "add", "execution", path, "leave", "dtlearn_on_command")
            _render_widget(widget, images)

    def on_command(command: str, code: str, result: str, operation: str) -> None:
        path, subcommand, *arguments = root.tk.splitlist(command)
        if code == "0" and (widget := _find_widget(root, path)) and _is_change(widget, subcommand, arguments):
            _render_widget(widget, images)

    if not root.tk.call("info", "commands", "dtlearn_on_create"):
        for callback in (on_create, on_command):
            root.tk.call("interp", "alias", "", f"dtlearn_{callback.__name__}", "", root.register(callback))
        for constructor in CONSTRUCTORS.split():
            root.tk.call("trace", "add", "execution", constructor, "leave", "dtlearn_on_create")
    for widget in _walk_widgets(root):
        if not isinstance(widget, tk.Text | tk.Menu):  # these take no ttk style
            _render_widget(widget, images)


def _find_widget(root: tk.Tk, path: str) -> tk.Misc | None:
    """None for a widget that Tcl code created."""
    try:
        widget: tk.Misc = root.nametowidget(path)
    except KeyError:
        return None
    return widget


def _walk_widgets(parent: tk.Misc) -> Iterator[tk.Misc]:
    for child in parent.winfo_children():  # `children` also holds widgets that Tcl has destroyed
        yield child
        yield from _walk_widgets(child)


def _is_change(widget: tk.Misc, subcommand: str, arguments: list[str]) -> bool:
    if isinstance(widget, ttk.Entry):
        return subcommand in ("insert", "delete", "icursor", "selection", "state", "configure")
    if isinstance(widget, tk.Text):
        return subcommand == "configure" and "disabled" in arguments
    if isinstance(widget, ttk.Notebook):
        return subcommand == "add"
    return subcommand == "configure" and len(arguments) > 1 and arguments[0] != "-image"


def _render_widget(widget: tk.Misc, images: TextImages) -> None:
    if isinstance(widget, ttk.Label | ttk.Button | ttk.Menubutton | ttk.Checkbutton):
        _render_label(widget, images)
    elif isinstance(widget, ttk.Entry):
        render_entry(widget, images)
    elif isinstance(widget, ttk.Notebook):
        _render_tabs(widget, images)
    elif isinstance(widget, tk.Menu):
        _render_menu(widget, images)
    elif isinstance(widget, tk.Text) and widget["state"] == "disabled":
        _render_text(widget, images)


def _render_label(widget: ttk.Widget, images: TextImages) -> None:
    look_up = partial(ttk.Style(widget).lookup, str(widget["style"]) or widget.winfo_class())
    own_font, own_colour, wrap_length = (
        str(widget[name]) if isinstance(widget, ttk.Label) else "" for name in ("font", "foreground", "wraplength")
    )
    if (font := images.font_specs.get(own_font or str(look_up("font")))) is None:
        return
    lines = list(_wrap_text(str(widget["text"]), font, float(wrap_length or 0)))
    # Tk ignores -width, a number of digits, on a widget that shows an image.
    spare_width = int(str(widget["width"]) or 0) * measure_text("0", font) - measure_text(lines[0], font)
    padding = max(spare_width, 0)
    indent = padding // 2 if isinstance(widget, ttk.Button) else 0

    def get_image(colour: str) -> str:
        left, right = Run("", font, colour, indent), Run("", font, colour, padding - indent)
        return images.get_image(tuple((left, Run(line, font, colour), right) for line in lines))

    image_spec = [get_image(own_colour or str(look_up("foreground")))]
    if not isinstance(widget, ttk.Label):
        image_spec += ["disabled", get_image(str(look_up("foreground", ["disabled"])))]
    if image_spec != [str(part) for part in widget.tk.splitlist(widget["image"])]:
        widget.tk.call(widget, "configure", "-image", image_spec, "-compound", "image")


def _wrap_text(text: str, font: FontSpec, max_width: float) -> Iterator[str]:
    """A `max_width` of 0 breaks only at newlines."""
    for paragraph in text.expandtabs().split("\n"):
        line = ""
        for word in WORD.findall(paragraph) if max_width > 0 else [paragraph]:
            if line and measure_text(line + word.rstrip(), font) > max_width:
                yield line.rstrip()
                line = ""
            line += word
        yield line


def _render_tabs(notebook: ttk.Notebook, images: TextImages) -> None:
    look_up = partial(ttk.Style(notebook).lookup, "TNotebook.Tab")
    font, colour = images.font_specs[str(look_up("font"))], str(look_up("foreground"))
    call: Callable[..., Any] = partial(notebook.tk.call, notebook)
    for index in range(call("index", "end")):
        run = Run(str(call("tab", index, "-text")), font, colour)
        call("tab", index, "-image", images.get_image(((run,),)), "-compound", "image")


def _render_menu(menu: tk.Menu, images: TextImages) -> None:
    """An entry's image holds its check mark, label and accelerator, aligned within its column."""
    font, colour, last_index = (
        images.font_specs[str(menu["font"])],
        str(menu["foreground"]),
        menu.index("end"),
    )
    columns: list[dict[int, tuple[str, str]]] = [{}]
    for index in range(0 if last_index is None else last_index + 1):
        if menu.type(index) != "separator":
            columns += [{}] * int(menu.entrycget(index, "columnbreak"))
            columns[-1][index] = (
                str(menu.entrycget(index, "label")),
                str(menu.entrycget(index, "accelerator")),
            )
    is_menu_bar = menu.winfo_name() == "menu_bar"
    for column in columns:
        rows = {
            index: (
                Run("✓" * label.startswith("✓"), font, colour, round(1.2 * font.size)),
                Run(label.removeprefix("✓").lstrip(), font, colour),
            )
            for index, (label, _) in column.items()
        }
        label_width = max((measure_run(label) for _, label in rows.values()), default=0) + font.size
        for index, (mark, label) in rows.items():
            line: tuple[Run, ...] = mark, label._replace(min_width=label_width), Run(column[index][1], font, colour)
            if is_menu_bar:
                line = (gap := Run("", font, colour, font.size // 3)), label, gap
            if menu.entrycget(index, "state") == "disabled":
                line = tuple(run._replace(colour=str(menu["disabledforeground"])) for run in line)
            menu.entryconfigure(index, image=images.get_image((line,)), accelerator="")


def _render_text(widget: tk.Text, images: TextImages) -> None:
    """Elide each word and put its image before it. Tk still wraps, indents and scrolls the lines."""
    call: Callable[..., Any] = partial(widget.tk.call, widget)
    if names := widget.image_names():
        widget["state"] = "normal"
        for name in widget.tk.splitlist(names):
            call("delete", name)
        widget["state"] = "disabled"
    call("tag", "delete", HIDDEN_TAG)
    for start, end, tags, runs in reversed(_split_words(widget, images)):
        call("tag", "add", HIDDEN_TAG, start, end)
        call("image", "create", start, "-image", images.get_image((runs,)))
        for tag in tags:
            call("tag", "add", tag, start)
    call("tag", "configure", HIDDEN_TAG, "-elide", True)


def _split_words(widget: tk.Text, images: TextImages) -> list[tuple[str, str, list[str], tuple[Run, ...]]]:
    """The start index, end index, tags and runs of each word. A word may span several tags."""
    words: list[tuple[str, str, list[str], tuple[Run, ...]]] = []
    is_wrapped = widget["wrap"] != "none"
    for _, text, index in widget.dump("1.0", "end", text=True):
        tags, (line, column) = (
            [tag for tag in widget.tag_names(index) if tag != "sel"],
            map(int, index.split(".")),
        )
        font_name, colour = (
            next(
                filter(
                    None,
                    [*(str(widget.tag_cget(tag, option)) for tag in reversed(tags)), str(widget[option])],
                )
            )
            for option in ("font", "foreground")
        )
        for match in (WORD if is_wrapped else UNBROKEN_TEXT).finditer(text):
            # Tk 8.6 counts a character outside the Basic Multilingual Plane as two.
            start, end = (f"{line}.{column + widget.tk.call('string', 'length', text[:at])}" for at in match.span())
            run = Run(match[0], images.font_specs[font_name], colour)
            if not match.start() and words and words[-1][1] == start and words[-1][3][-1].text[-1] != " ":
                words[-1] = words[-1][0], end, words[-1][2], (*words[-1][3], run)
            else:
                words.append((start, end, tags, (run,)))
    return words
