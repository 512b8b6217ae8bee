def test_python_button_shows_the_lines_of_the_current_step(create_driver):
    driver = create_driver()
    pane = driver.window.panes.show_tab("Algorithm")
    pane.code_button.invoke()
    driver.press_keys("Right")
    driver.wait_until_idle()
    assert "find_stop_reason(" in pane.code.text.get("current.first", "current.last")
    pane.code_button.invoke()
    assert pane.code is None and "grow(rows):" in driver.get_texts(pane)
