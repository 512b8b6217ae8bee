"""Lessons and textbooks in the real window, by keyboard."""

import re

import pytest

import dtlearn
from dtlearn.engine.measures import MEASURES
from dtlearn.files.lesson_progress import format_lesson_progress, list_builtin_lessons, load_lesson_progress
from dtlearn.gui.platforms import CONTROL
from tests.gui.test_formulas import get_calculation_text


def open_lesson_window(create_driver, name):
    driver = create_driver()
    driver.window.lessons.open_file(list_builtin_lessons()[name])
    driver.wait_until_idle()
    return driver, driver.window.lessons


def get_lesson_text(lessons):
    return lessons.pane.body.text.get("1.0", "end")


def test_every_builtin_lesson_runs_to_last_page(create_driver):
    driver, lessons = open_lesson_window(create_driver, "reading-a-tree")
    for path in list_builtin_lessons().values():
        lesson = lessons.lesson
        pages = [resolved_page.page for resolved_page in lesson.pages]
        assert lesson.path == path and lesson.teachers_note
        assert "You will learn to" in get_lesson_text(lessons)
        assert any(page.answers for page in pages) and any(page.title.startswith("Try it") for page in pages)
        for resolved_page in lesson.pages:
            assert lessons.pane.page is resolved_page.page
            assert (driver.state.run_config, driver.state.cursor) == (resolved_page.run_config, resolved_page.step)
            assert not driver.state.notice
            for number, answer in enumerate(resolved_page.page.answers, 1):
                driver.press_keys(f"{CONTROL}-{number}")
                assert answer.feedback and ("Correct." in get_lesson_text(lessons)) == answer.is_correct
                assert not lessons.pane.body.has_overflow(), resolved_page.page.title
            assert not lessons.pane.body.has_overflow(), resolved_page.page.title
            driver.press_keys("Return")
        assert format_lesson_progress(path) == "done"
    assert lessons.pane is None and all(card.winfo_viewable() for card in driver.panes.frames.values())


def test_views_are_interactive_and_page_change_resets_them(create_driver):
    driver, lessons = open_lesson_window(create_driver, "id3")
    driver.press_keys("Return", "Return", "Right")
    assert driver.step.scored_columns == (0, 1)
    driver.select_menu_entry(driver.window.toolbar.menus["Method"], "CART")
    driver.press_keys("Return", "BackSpace")
    assert (driver.step.scored_columns, driver.state.run_config.options.method) == ((0,), "id3")
    driver.select_command("Teach", "Lessons", "Teacher's note")
    assert "Work Outlook on the board" in get_lesson_text(lessons)
    driver.press_keys("Return")
    driver.select_command("Teach", "Lessons", "Close the lesson")
    assert load_lesson_progress(list_builtin_lessons()["id3"]).page == 2
    driver.select_command("Teach", "Lessons", "4. ID3 and information gain")
    assert lessons.page_index == 2


def test_projector_mode_and_editing_leave_the_page_as_it_is(create_driver):
    driver, lessons = open_lesson_window(create_driver, "xor")
    for key in ("F5", "Escape"):
        driver.press_keys(key)
        assert [name for name, card in driver.panes.frames.items() if card.winfo_viewable()] == ["tabs"]
    driver.press_keys("e", "Return")
    assert lessons.page_index == 0


def test_presenter_remote_navigates_lesson_forward_and_back(create_driver):
    driver, lessons = open_lesson_window(create_driver, "pruning")
    driver.press_keys("F5")

    def get_position():
        return lessons.page_index, driver.state.cursor, "Answer." in get_lesson_text(lessons)

    seen = []
    while not driver.state.notice:
        seen.append(get_position())
        driver.press_keys("Next")
        assert not re.search(r"Keyboard:|[Pp]ress |Correct\.", get_lesson_text(lessons))
    assert get_position() == seen[-1] and lessons.lesson.path == list_builtin_lessons()["pruning"]
    for number, resolved_page in enumerate(lessons.lesson.pages):
        page_states = [one[1:] for one in seen if one[0] == number]
        assert sorted({step for step, _ in page_states}) == list(range(resolved_page.step, resolved_page.last_step + 1))
        assert not page_states[0][1] and page_states[-1][1] == bool(resolved_page.page.answers)
    for earlier in reversed(seen[:-1]):
        driver.press_keys("Prior")
        assert get_position() == earlier


def test_keyboard_hints_return_when_the_keyboard_turns_the_page(create_driver):
    driver, lessons = open_lesson_window(create_driver, "reading-a-tree")
    assert "Keyboard:" in get_lesson_text(lessons)
    driver.press_keys("Next", "Prior")
    assert lessons.page_index == 0 and "Keyboard:" not in get_lesson_text(lessons)
    driver.press_keys("Return", "BackSpace")
    assert "Keyboard:" in get_lesson_text(lessons)


def test_presenter_remote_steps_in_classroom_mode(create_driver):
    driver, lessons = open_lesson_window(create_driver, "id3")
    driver.press_keys("q", "Next")
    assert (lessons.page_index, driver.step.kind) == (0, "try")


@pytest.mark.parametrize("key", ["b", "period"])
def test_presenter_remote_blanks_screen_without_changing_state(create_driver, key):
    driver = create_driver()
    run_config, overlay = driver.state.run_config, driver.window.remote.overlay
    driver.press_keys("F5", key)
    assert overlay.winfo_viewable()
    driver.press_keys("Next")
    assert not overlay.winfo_viewable() and driver.panes.tab_name == "Rows"
    assert (driver.state.run_config, driver.state.cursor, driver.window.playback.speed) == (run_config, 0, 1)


def test_long_page_scrolls_before_advancing_and_error_keeps_lesson_open(create_driver, tmp_path):
    driver, path = create_driver(), tmp_path / "long.md"
    lessons, launch_window = driver.window.lessons, "# Long\n```dtlearn\ndata: iris\n```\n"
    path.write_text(launch_window + "Words.\n\n" * 30 + "## End\n")
    lessons.open_file(path)
    driver.wait_until_idle()
    driver.press_keys("Return")
    assert lessons.page_index == 0 and lessons.pane.body.text.yview()[0] > 0
    path.write_text(launch_window + "{leafs}")
    driver.select_command("Teach", "Lessons", "Read the file again")
    assert driver.state.notice.startswith("long.md, line 5:") and len(lessons.lesson.pages) == 2


def test_impurity_curves_track_node_and_include_custom_measure(create_driver, request):
    dtlearn.add_measure("least", lambda proportions: 2 * min(proportions))
    request.addfinalizer(lambda: MEASURES.pop("least"))
    driver, lessons = open_lesson_window(create_driver, "impurity")
    lessons.show_page(3)
    driver.wait_until_idle()
    assert {"0.940", "0.459", "0.357", "least", "0.714"} <= set(driver.get_texts(lessons.figure))
    driver.press_keys("Down", "Down")
    assert {"0.971", "0.480", "0.400", "0.800"} <= set(driver.get_texts(lessons.figure))
    lessons.close()
    driver.select_menu_entry(driver.window.toolbar.menus["Measure"], "least reduction")
    driver.press_keys("Home")
    assert "least(S)=least514,914=0.714" in get_calculation_text(driver)


@pytest.mark.parametrize("table", ["play-tennis", "golf-hours"])
def test_textbook_preset_is_applied(create_driver, table):
    driver = create_driver(table)
    driver.select_command("Teach", "Follow my textbook", "Quinlan")
    assert driver.state.view_model.data.name == table and "education-spending" in driver.state.notice
    driver.select_command("Teach", "Follow my textbook", "Its example: education-spending")
    assert "2.512" in driver.state.notice
    assert "info(T)=" in get_calculation_text(driver)
    driver.select_command("Teach", "Follow my textbook", "No book")
    assert "H(S)=" in get_calculation_text(driver)


def test_moved_threshold_shows_its_score(create_driver):
    driver, _ = open_lesson_window(create_driver, "thresholds")
    driver.press_keys("Return", "Return", *["bracketright"] * 3)
    assert "petal length ≤ 3.55 scores 0.792" in driver.get_texts(driver.panes.evidence)
