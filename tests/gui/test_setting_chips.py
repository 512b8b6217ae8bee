"""Settings are never hidden: the chips, and the values in the Options dialog."""

from dtlearn.engine.config.options import Options
from dtlearn.files.lesson_progress import list_builtin_lessons


def get_visible_chips(app):
    return [label for label, button in app.window.chips.buttons.items() if button.winfo_viewable()]


def open_option_fields(app):
    app.press_keys("o")
    forms = app.root.children["options"].body.winfo_children()[0].winfo_children()
    return {name: field for form in forms for name, field in form.fields.items() if field.grid_info()}


def test_inherited_option_is_a_removable_chip(create_driver):
    app = create_driver(max_depth=1)
    app.select_command("File", "Open a built-in data set", "iris")
    assert get_visible_chips(app) == ["max depth 1"]
    app.window.chips.buttons["max depth 1"].invoke()
    app.wait_until_idle()
    assert app.state.run_config.options == Options() and not app.window.chips.winfo_viewable()


def test_method_default_has_no_chip_and_toolbar_options_have_one_in_projector_mode(create_driver):
    app = create_driver("iris", method="c4.5", min_rows=2, raising=False, measure="gini")
    assert get_visible_chips(app) == ["raising: off"]
    app.press_keys("F5")
    assert get_visible_chips(app) == ["measure: gini", "raising: off"]


def test_many_chips_overflow_into_a_menu(create_driver):
    options = {"max_depth": 3, "min_rows": 4, "min_score": 0.01, "purity": 0.01, "noise": 0.1, "test_share": 0.2}
    options |= {"seed": 5, "balance": True, "prefer": "petal width", "thresholds": "value", "significance": 0.05}
    app = create_driver("iris", (800, 500), **options)
    chips = app.window.chips
    assert chips.winfo_reqwidth() <= chips.winfo_width() < 800 and chips.overflow_menu.winfo_viewable()
    assert len(get_visible_chips(app)) + len(chips.overflow_menu.get_entries()) == len(options)
    app.select_menu_entry(chips.overflow_menu, "Remove seed 5")
    assert app.state.run_config.options.seed == 1


def test_noise_of_a_closed_lesson_is_a_chip(create_driver):
    app = create_driver()
    lessons = app.window.lessons
    lessons.open_file(list_builtin_lessons()["overfitting"])
    app.wait_until_idle()
    lessons.show_page(next(i for i, page in enumerate(lessons.lesson.pages) if page.run_config.options.noise))
    app.wait_until_idle()
    lessons.close()
    app.wait_until_idle()
    assert f"noise {app.state.run_config.options.noise:g}" in get_visible_chips(app)


def test_options_dialog_shows_effective_values_without_setting_them(create_driver):
    app = create_driver("iris", method="c4.5")
    fields = open_option_fields(app)
    assert [fields[name].get() for name in ("min_rows", "confidence")] == ["2", "0.25"]
    assert [fields[name]["text"] for name in ("thresholds", "collapse", "bound")] == ["value", "yes", "j48"]
    assert not {"alpha", "restarts", "trees", "nominal_test"} & fields.keys()
    fields["confidence"].master.commit_fields()
    app.wait_until_idle()
    assert app.state.run_config.options == Options(method="c4.5")
