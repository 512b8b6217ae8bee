import io
import threading

import pytest
from PIL import Image

from dtlearn.export.export_options import ExportRequest
from dtlearn.gui.dialogs.export import CAN_COPY_PNG, EXPORT_KINDS
from dtlearn.view.display_options import DisplayOptions
from tests.export.parsing import read_svg_texts


@pytest.fixture
def output_directory(tmp_path, monkeypatch):
    """The file chooser takes the name that is suggested."""
    directory = tmp_path / "out"
    directory.mkdir()
    monkeypatch.setattr(
        "dtlearn.gui.dialogs.prompts.ask_save_path", lambda state, title, name, parent: str(directory / name)
    )
    return directory


def open_export_dialog(driver, export_kind, format=None):
    driver.root.focus_force()
    driver.press_keys("Control-e")
    dialog = driver.root.children["export"]
    driver.select_menu_entry(dialog.kind_menu, export_kind)
    if format:
        driver.select_menu_entry(dialog.format_menu, format)
    return dialog


def run_export(driver, export_kind, format=None):
    open_export_dialog(driver, export_kind, format).save_button.invoke()
    driver.wait_until_idle()


def test_tree_export_preserves_collapsed_nodes_and_style(create_driver, output_directory):
    driver = create_driver(display_options=DisplayOptions(motion=False, font_style="italic"))
    driver.press_keys("End")
    driver.panes.tree.set_folded(frozenset([driver.step.tree.at((0,)).index]))
    run_export(driver, "The tree, as it is now", "SVG")
    texts = read_svg_texts(path := output_directory / "play-tennis-tree.svg")
    assert "Wind?" in texts and "High" not in texts
    assert "italic" in path.read_text()
    assert driver.state.notice == "Saved play-tennis-tree.svg."


def test_step_and_pane_exports_match_display(create_driver, output_directory):
    driver = create_driver("iris")
    driver.press_keys("Right", "Right")
    run_export(driver, "This step", "SVG")
    assert driver.state.view_model.description in " ".join(read_svg_texts(output_directory / "iris-step-3.svg"))
    driver.panes.show_tab("Plot").pinned_axes = [3, 1]
    run_export(driver, "The plot pane")
    assert {"petal width", "sepal width"} <= set(read_svg_texts(output_directory / "iris-plot.svg"))


def test_every_choice_writes_its_file(create_driver, output_directory):
    driver = create_driver("loan-default", max_depth=1, prune="min-points", min_points=9)
    driver.window.exporter.request = ExportRequest(width=400, most_steps=2)
    for export_kind in EXPORT_KINDS:
        run_export(driver, export_kind)
        assert driver.state.notice.startswith("Saved"), export_kind
    assert len(list(output_directory.iterdir())) == len(EXPORT_KINDS)


def test_the_rules_are_those_of_the_finished_tree(create_driver, output_directory):
    run_export(create_driver(), "The finished rules", "Python")
    exec((output_directory / "play-tennis-rules.py").read_text(encoding="utf-8"), names := {})
    assert names["predict"]({"Outlook": "Rain", "Humidity": "High", "Wind": "Strong"}) == "No"


def test_uncommitted_width_is_used_and_invalid_width_is_rejected(create_driver, output_directory):
    driver = create_driver()
    dialog = open_export_dialog(driver, "This step")
    dialog.form.fields["width"].insert(0, "64")
    dialog.save_button.invoke()
    driver.wait_until_idle()
    assert driver.state.is_error and not list(output_directory.iterdir())
    dialog.form.fields["width"].insert("end", "0")
    dialog.save_button.invoke()
    driver.wait_until_idle()
    assert Image.open(output_directory / "play-tennis-step-1.png").size == (640, 360)


def test_preview_follows_the_kind_the_step_range_and_the_format(create_driver):
    driver = create_driver()
    dialog = open_export_dialog(driver, "The run, as slides")
    preview = dialog.preview
    first_slide = preview.photo.data("ppm")
    assert preview.picture.winfo_viewable() and preview.photo.width() == preview.max_size[0]
    assert dialog.copy_button.instate(["disabled"])
    for number, is_valid in (("7", True), ("0", False)):  # step 7, then step 70
        dialog.form.fields["first_step"].insert("end", number)
        dialog.form.commit_fields()
        driver.wait_until_idle()
        assert preview.picture.winfo_viewable() == is_valid and preview.photo.data("ppm") != first_slide
    assert preview.text["text"].startswith("There is no step 70")
    driver.select_menu_entry(dialog.kind_menu, "The finished rules")
    assert "Outlook = Overcast" in preview.text["text"]


@pytest.mark.parametrize(
    ("export_kind", "format"),
    [("The tree, as it is now", "Graphviz DOT"), ("This step", "SVG"), ("The finished rules", "Python")],
)
def test_copied_text_equals_the_saved_file(create_driver, output_directory, export_kind, format):
    driver = create_driver()
    run_export(driver, export_kind, format)
    open_export_dialog(driver, export_kind, format).copy_button.invoke()
    driver.wait_until_idle()
    (path,) = output_directory.iterdir()
    assert driver.root.clipboard_get() == path.read_text(encoding="utf-8")


@pytest.mark.skipif(not CAN_COPY_PNG, reason="Tk's clipboard holds only text on this system")
def test_png_is_copied_as_an_image(create_driver):
    driver = create_driver()
    open_export_dialog(driver, "This step", "PNG").copy_button.invoke()
    driver.wait_until_idle()
    image = Image.open(io.BytesIO(driver.root.clipboard_get(type="image/png").encode("latin-1")))
    assert image.size == (1920, 1080)  # the header only: Tk corrupts long binary data that it reads from itself


def test_cancel_leaves_no_file(create_driver, output_directory):
    driver = create_driver("iris")
    dialog, before = open_export_dialog(driver, "The run, animated"), set(threading.enumerate())
    dialog.save_button.invoke()
    (worker,) = set(threading.enumerate()) - before
    while worker.is_alive() and not list(output_directory.iterdir()):
        driver.root.update()
    driver.window.playback.cancel_jobs()
    worker.join()
    assert not list(output_directory.iterdir())
