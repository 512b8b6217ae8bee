"""The cut and the class names in the Columns dialog."""


def open_columns(app):
    app.press_keys("c")
    return app.root.children["columns"]


def set_text(field, text):
    field.delete(0, "end")
    field.insert(0, text)


def test_cut_is_corrected_renamed_and_applied(create_driver):
    app = create_driver()
    app.select_menu_entry(app.window.toolbar.menus["Data"], "iris")
    dialog = open_columns(app)
    fields, source = dialog.class_fields, dialog.preview.columns[2].name
    for threshold, has_error in ((80, True), (2, False)):
        set_text(fields.cut_field, f"Long = {source} > {threshold}")
        fields.apply_changes()
        app.wait_until_idle()
        assert ("ranges from 1 to 6.9" in dialog.message.get("1.0", "end")) == has_error
    set_text(fields.name_fields["Yes"], "long")
    dialog.accept_button.invoke()  # with the field still pending
    app.wait_until_idle()
    data = app.state.view_model.data
    assert (data.target.labels, data.y.sum(), source in data.unused) == (("No", "long"), 100, True)

    dialog = open_columns(app)
    assert dialog.class_fields.name_fields["Yes"].get() == "long"
    set_text(dialog.class_fields.name_fields["Yes"], "")
    dialog.accept_button.invoke()
    app.wait_until_idle()
    assert app.state.view_model.data.target.labels == ("No", "Yes")
