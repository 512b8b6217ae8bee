"""The panes and the sentence follow the data, the step and the visible tab."""

import dtlearn
from dtlearn.engine.config.options import Options
from dtlearn.files.lesson_progress import list_builtin_lessons
from dtlearn.teach.run_config import RunConfig
from dtlearn.view.graphics.scene import Area


def get_sentence(driver):
    return " ".join(driver.get_texts(driver.window.sentence))


def test_play_tennis_shows_whole_table_also_in_projector_mode(create_driver):
    driver = create_driver()
    expected = {f"D{day}" for day in range(1, 15)} | {"Outlook", "Temperature", "Humidity", "Wind", "PlayTennis"}
    for _ in range(2):
        assert driver.panes.visible == ("tree", "tabs", "evidence") and driver.panes.tab.winfo_viewable()
        assert expected <= set(driver.get_texts(driver.panes.tab))
        driver.press_keys("F5")


def test_numeric_data_opens_on_square_plot_and_pruning_hides_it(create_driver):
    driver = create_driver()
    driver.state.open_run(RunConfig(dtlearn.load("iris"), Options(prune="reduced-error")))
    driver.wait_until_idle()
    left, top, _, _, right, bottom = driver.panes.tab.scene.items["plot", "axes"].points
    assert driver.panes.tab_name == "Plot" and 0.9 < (right - left) / (bottom - top) < 1.1
    driver.press_keys("End")
    assert driver.panes.visible == ("tree",)
    driver.press_keys("Left")
    assert driver.panes.visible == ("tree", "evidence")
    driver.press_keys("1")
    assert driver.panes.visible == ("tree", "tabs", "evidence")


def test_sentence_describes_visible_evaluation_tab(create_driver):
    driver = create_driver("iris")
    driver.press_keys("End")
    step_sentence = get_sentence(driver)
    driver.panes.show_tab("Accuracy")
    driver.wait_until_idle(lambda: "accuracy is" in get_sentence(driver))
    assert f"({driver.panes.tab.canvas.result.confusion.trace():.0f} of 150)" in get_sentence(driver)
    for tab, expected in [("Overfitting", "the training error is 0%"), ("Try a case", "predict its species")]:
        driver.panes.show_tab(tab)
        driver.wait_until_idle()
        assert expected in get_sentence(driver)
    driver.panes.show_tab("Compare").pin_tree()
    driver.wait_until_idle()
    assert get_sentence(driver).startswith("Left: 9 leaves")
    driver.panes.show_tab("Plot")
    driver.wait_until_idle()
    assert get_sentence(driver) == step_sentence


def test_lesson_shows_whole_play_tennis_tree(create_driver):
    driver = create_driver()
    driver.window.lessons.open_file(list_builtin_lessons()["id3"], 4)
    driver.wait_until_idle()
    driver.press_keys("End")
    scene = driver.panes.tree.scene
    assert driver.panes.visible == ("tree", "evidence")
    for node in range(8):
        box = Area(*scene.items[node, "box"].points)
        assert scene.area.contains_point(*box[:2]) and scene.area.contains_point(*box[2:])


def test_dragged_sash_resizes_panes(create_driver):
    driver = create_driver()
    sash = driver.root.winfo_containing(
        driver.panes.frames["tabs"].winfo_rootx() - 4, driver.panes.frames["tabs"].winfo_rooty() + 50
    )
    sash.event_generate("<B1-Motion>", rootx=driver.panes.winfo_rootx() + 300, rooty=0)
    driver.press_keys("Right")
    assert abs(driver.panes.frames["tree"].winfo_width() - 300) <= 1
