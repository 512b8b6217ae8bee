"""ITI and the ensembles in the real window."""

import pytest

import dtlearn
from dtlearn.gui.pane_layout import TABS
from dtlearn.gui.widgets.edit_bar import apply_table_edit
from dtlearn.teach.editing import add_table_row
from dtlearn.view.selection import Button, MemberSelection, RowSelection


def test_gallery_click_opens_member_and_button_returns(create_driver):
    window = create_driver("iris", trees=4, ensemble="forest")
    window.press_keys("End")
    gallery, forest = window.panes.ensemble, window.step.ensemble
    window.send_mouse_events(gallery, MemberSelection(3), "<Button-1>")
    assert window.step.kind == "arrive" and not gallery.winfo_viewable()
    window.press_keys("End")
    assert str(dtlearn.Tree.from_model(window.step.tree)) == str(dtlearn.Tree.from_model(forest.trees[2]))
    gallery.back_button.invoke()
    window.wait_until_idle()
    assert gallery.winfo_viewable() and len(window.step.ensemble.trees) == 3


def test_hovering_row_shows_votes(create_driver):
    window = create_driver("moons")
    window.select_menu_entry(window.window.toolbar.menus["Method"], "Bagging")
    assert window.step.kind == "sample"
    window.press_keys("End")
    window.send_mouse_events(window.panes.tab, RowSelection(119))
    view_model = window.state.view_model
    predicted = [
        tree.predict_encoded(view_model.data.x[:, [view_model.selection.row]])[0]
        for tree in view_model.step.ensemble.trees
    ]
    assert f"{max(predicted.count(0), predicted.count(1))} of the 25 votes" in view_model.description
    assert window.get_texts(window.panes.ensemble).count("upper") == predicted.count(1) + 1  # and the legend's


def test_long_root_name_is_shown_in_gallery(create_driver):
    window = create_driver("auto-mpg", ensemble="bias-variance")
    window.press_keys("End")
    items = window.panes.ensemble.scene.items
    for index, tree in enumerate(window.step.ensemble.trees):
        assert items["gallery", index, "caption"].text[:3] == tree.root.test.question[:3]


def test_the_slider_sets_the_depth(create_driver):
    window = create_driver("noisy-sine", ensemble="bias-variance")
    window.send_mouse_events(window.panes.ensemble, Button("3"), "<Button-1>")
    assert window.step.depth == window.step.ensemble.depth == 3


def test_added_row_shows_insertion_step(create_driver):
    window = create_driver("play-tennis", method="iti")
    window.press_keys("End")
    first = window.state.timeline.steps[0]
    apply_table_edit(
        window.state, lambda run_config: add_table_row(run_config, {"Outlook": "Overcast", "PlayTennis": "No"})
    )
    window.wait_until_idle()
    assert window.state.view_model.description.startswith("Row D15 (No)") and window.step.update.changes_tree
    assert window.state.timeline.steps[0] is first  # the earlier rows were not reprocessed
    window.press_keys("End")
    assert str(dtlearn.Tree.from_model(window.step.tree)) == str(
        dtlearn.fit(window.state.view_model.data, method="iti")
    )


@pytest.mark.parametrize("options", [{"method": "iti"}, {"ensemble": "ecoc"}, {"ensemble": "bagging", "trees": 3}])
def test_every_tab_shows_content_or_explanation(create_driver, options):
    window = create_driver("contact-lenses", **options)
    for key in ("Home", "Right", "End"):
        window.press_keys(key)
        for name in TABS:
            window.panes.show_tab(name)
            window.wait_until_idle()
            assert not window.state.is_error, (key, name, window.state.notice)


@pytest.mark.parametrize("options", [{"method": "iti"}, {"ensemble": "ecoc", "member": 2}])
def test_dataset_opens_when_current_method_is_unsupported(create_driver, options):
    window = create_driver("iris", **options)
    window.select_menu_entry(window.window.toolbar.menus["Data"], "noisy-sine")
    assert window.state.view_model.data.name == "noisy-sine" and window.step.kind == "arrive"
