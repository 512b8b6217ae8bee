"""Text in the window: rendered by pillow on a Tk without Xft, and by Tk elsewhere."""

import subprocess
import sys
import tkinter as tk
from tkinter import ttk

import pytest
from PIL import Image, ImageDraw, ImageFont

from dtlearn.export.backends.fonts import SANS, Typeface
from dtlearn.files.lesson_progress import list_builtin_lessons
from dtlearn.gui.widgets import text_images
from dtlearn.gui.widgets.basic import MAX_MENU_ROWS, MenuEntry, fill_menu, group_entries
from dtlearn.gui.widgets.form import open_form
from dtlearn.gui.widgets.text_images import FontSpec, Run, render_lines

SAMPLE = "天气 ≤ −1…"


@pytest.fixture
def app(create_driver):
    driver = create_driver()
    if not driver.state.fonts.images:
        pytest.skip("this Tk draws text itself")
    return driver


def get_rendered_text(driver, image_name):
    lines = next(key[0] for key, name in driver.state.fonts.images.names.items() if name == str(image_name))
    return "\n".join("".join(run.text for run in line) for line in lines)


def test_rendered_text_matches_pillow_with_matplotlibs_font():
    from matplotlib.font_manager import findfont

    text = "−5/14·log₂(5/14)"
    alpha = render_lines(((Run(text, FontSpec(SANS, 20), "#000000"),),)).getchannel("A")
    expected = Image.new("L", alpha.size, text_images.MIN_ALPHA)
    ImageDraw.Draw(expected).text((0, 19), text, 255, ImageFont.truetype(str(findfont(SANS)), 20), "ls")
    assert alpha.tobytes() == expected.tobytes()


def test_the_windows_symbols_do_not_import_matplotlib():
    code = (
        "import sys, dtlearn.gui.window; from dtlearn.export.backends.fonts import SANS, Typeface;"
        "typeface = Typeface(SANS); typeface.measure_text('−₂≤≈…◀▶⤢✓①ᵏ', 14, False);"
        "assert not typeface.missing and 'matplotlib' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_character_without_a_glyph_is_reported_as_missing():
    typeface = Typeface(SANS)
    typeface.measure_text("a \U000f0123\n", 14, False)
    assert typeface.missing == {"\U000f0123"}


def test_a_pane_uses_tk_text_only_with_xft(create_driver):
    driver = create_driver()
    driver.press_keys("Right")
    canvas = driver.panes.evidence
    assert "PlayTennis in these 14 rows" in driver.get_texts(canvas)
    has_xft = driver.root.tk.eval("catch {::tk::pkgconfig get fontsystem} result; set result") == "xft"
    is_native = has_xft or driver.root.tk.call("tk", "windowingsystem") != "x11"
    assert any(canvas.type(item) == "text" for item in canvas.find_all()) == is_native


def test_every_widget_class_shows_its_text_as_an_image(app):
    for widget_class in (ttk.Label, ttk.Button, ttk.Menubutton, ttk.Checkbutton):
        widget = widget_class(app.root, text="initial")
        widget.configure(text=SAMPLE)
        assert get_rendered_text(app, widget["image"][0]) == widget["text"] == SAMPLE
    notebook = ttk.Notebook(app.root)
    notebook.add(ttk.Frame(notebook), text=SAMPLE)
    assert get_rendered_text(app, notebook.tk.splitlist(notebook.tab(0, "image"))[0]) == SAMPLE
    menu = tk.Menu(app.root)
    fill_menu(menu, [MenuEntry(SAMPLE, print, "←", is_checked=True)])
    assert get_rendered_text(app, menu.entrycget(0, "image")) == f"✓{SAMPLE}←"
    entry = ttk.Entry(app.root)
    entry.place(x=0, y=0)
    app.wait_until_idle()
    entry.insert(0, SAMPLE)
    overlay = entry.children["overlay"]
    assert get_rendered_text(app, overlay.itemcget(overlay.find_all()[0], "image")) == SAMPLE
    text = tk.Text(app.root, font=app.state.fonts.get_font(14))
    text.insert("end", f"😀 {SAMPLE}", (), "!", "strong", " end")
    for _ in range(2):
        text.configure(state="disabled")
        names = [text.image_cget(index, "image") for _, _, index in text.dump("1.0", "end", image=True)]
        assert [get_rendered_text(app, name) for name in names] == ["😀 ", "天", "气 ", "≤ ", "−1…! ", "end"]
        assert text.get("1.0", "end-1c") == f"😀 {SAMPLE}! end"


def test_cache_eviction_keeps_images_that_are_in_use(app, monkeypatch):
    images, label = app.state.fonts.images, ttk.Label(app.root, text="in use")
    monkeypatch.setattr(text_images, "MAX_IMAGE_COUNT", max_count := len(images.names) + 30)
    for number in range(200):
        images.get_image(((Run(str(number), FontSpec(SANS, 9), "#000000"),),))
    assert len(images.names) <= max_count + 30
    assert str(label["image"][0]) in app.root.image_names()


def test_a_listing_survives_projector_mode_and_a_theme_change(create_driver):
    driver = create_driver()
    lessons = driver.window.lessons
    lessons.open_file(list(list_builtin_lessons().values())[17])
    driver.wait_until_idle()
    driver.press_keys("F5", "d")
    assert lessons.figure.text["background"] == driver.state.style.theme.background
    assert driver.state.display_options.theme == "dark" and lessons.figure.winfo_viewable()


@pytest.mark.parametrize("count", [0, 48, 49, 576, 1000, 5000])
def test_grouping_keeps_every_entry_within_one_column_of_submenus(count):
    entries = [MenuEntry(str(number)) for number in range(count)]
    groups = group_entries(entries)
    assert [entry for group in groups for entry in group.submenu or [group]] == entries
    assert len(groups) <= (MAX_MENU_ROWS if count > 48 else 48)


def test_the_last_of_1000_font_families_can_be_selected(create_driver):
    driver = create_driver()
    state, last_family = driver.state, driver.state.fonts.list_families()[-1]
    choices = {"font": [*(f"Family {number}" for number in range(999)), last_family]}
    dialog = open_form(driver.root, state, "Font", lambda: state.display_options, state.set_display_options, choices)
    notebook = dialog.body.winfo_children()[0]
    menu = next(form.fields["font"] for form in notebook.winfo_children() if "font" in form.fields).menu
    driver.root.tk.eval(menu["postcommand"])
    submenu = menu.nametowidget(menu.entrycget("end", "menu"))
    driver.root.tk.eval(submenu["postcommand"])
    submenu.invoke("end")
    driver.wait_until_idle()
    assert state.fonts.family == last_family


def test_a_theme_change_skips_widgets_that_tcl_destroyed(app):
    label = ttk.Label(app.root, text="destroyed")
    app.root.tk.call("destroy", label)
    button = app.window.toolbar.menus["Data"]
    light_image = str(button["image"][0])
    app.press_keys("d")
    assert str(button["image"][0]) != light_image
