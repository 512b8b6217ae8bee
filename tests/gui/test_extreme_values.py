"""A line break in a value, and the largest floats, in every pane of the window."""

import pytest

from dtlearn.view.graphics.scene import Text


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_every_step_shows_single_line_text(create_driver, tmp_path):
    path = tmp_path / "data.csv"
    path.write_text('"my\nplace",size,kept\n' + '"top\nshelf",1e308,yes\nfloor,-1e308,no\n' * 2)
    app, texts = create_driver(str(path)), set()
    for key in ["Right"] * 6 + ["End", *"12345678"]:
        app.press_keys(key)
        items = (item for canvas in app.find_canvases() for item in canvas.scene.items.values())
        texts |= {item.text for item in items if isinstance(item, Text)}
    assert {"top shelf", "my place"} <= texts and not any("\n" in text for text in texts)
