import pytest

from dtlearn.view.graphics.scene import BASELINE, Text

LESSON = r"""# Half

```dtlearn
data: play-tennis
```

What is $\log_2 \frac12$?

- [ ] $\frac12$
- [x] $-1$
"""


def get_calculation_text(driver):
    """Return the texts of the calculation pane in reading order, without spaces. A fraction 5/14 reads 514."""
    return "".join(driver.get_texts(driver.panes.calculation)).replace(" ", "")


def get_formula_texts(canvas):
    return [item for item in canvas.scene.items.values() if isinstance(item, Text) and item.face != "text"]


def test_calculation_spans_the_window_and_can_fill_it(create_driver):
    driver = create_driver("hepatitis", method="c4.5")
    driver.press_keys("Right", "Right")
    panes, band = driver.panes, driver.panes.frames["calculation"]
    assert (band.winfo_width(), band.winfo_y() + band.winfo_height()) == (panes.winfo_width(), panes.winfo_height())
    abbreviated = get_formula_texts(panes.calculation)
    panes.toggle_maximized("calculation")
    driver.wait_until_idle()
    complete = get_formula_texts(panes.calculation)
    assert len(complete) > len(abbreviated) and {t.size for t in complete} == {t.size for t in abbreviated}


def test_native_formula_text_sits_on_its_baseline(create_driver):
    driver = create_driver()
    driver.state.fonts.math_images = None  # as on macOS
    driver.press_keys("Right", "Right")
    canvas = driver.panes.calculation
    result = next(text for text in get_formula_texts(canvas) if text.text == "0.247")
    item = next(i for i in canvas.find_all() if canvas.type(i) == "text" and canvas.itemcget(i, "text") == "0.247")
    ascent = driver.state.fonts.get_math_font(result.size, True, "math").metrics("ascent")
    assert canvas.coords(item)[1] + ascent == pytest.approx(result.points[1] + BASELINE * result.size, abs=0.5)


def test_click_on_a_formula_selects_its_answer(create_driver, tmp_path):
    (path := tmp_path / "half.md").write_text(LESSON, encoding="utf-8")
    driver = create_driver()
    driver.window.lessons.open_file(path)
    driver.wait_until_idle()
    pane = driver.window.lessons.pane
    assert [canvas.winfo_ismapped() and bool(canvas.find_all()) for canvas in pane.body.formulas] == [True] * 3
    pane.body.formulas[2].event_generate("<Button-1>")
    driver.wait_until_idle()
    assert pane.answer_index == 1 and len(pane.body.text.winfo_children()) == 3
