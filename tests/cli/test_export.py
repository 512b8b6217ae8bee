import pytest

import dtlearn
from dtlearn.cli.main import main
from dtlearn.files.settings import Settings
from tests.export.parsing import read_pdf_pages, read_svg_texts


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_config_path", lambda *names, **options: tmp_path / "settings")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def run_export(line):
    return main(["export", *line.split()])


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("a.PNG", b"\x89PNG"),
        ("a.svg", b"<?xml"),
        ("a.pdf", b"%PDF"),
        ("a.gif", b"GIF89a"),
        ("a.dot", b"digraph"),
        ("a.tex", b"% !TEX"),
    ],
)
def test_extension_selects_format_for_data_and_saved_tree(working_directory, capsys, name, start):
    dtlearn.fit(dtlearn.load("play-tennis")).save("tree.json")
    assert run_export(f"tree.json -o {name}") == 0
    assert (working_directory / name).read_bytes().startswith(start)
    assert capsys.readouterr() == ("", f'Saved "{name}". The tree predicts "PlayTennis".\n')


def test_a_saved_trees_handout_has_the_tree_and_its_rules():
    dtlearn.fit(dtlearn.load("play-tennis")).save("tree.json")
    assert run_export("tree.json --handout -o a.pdf") == 0
    (page,) = read_pdf_pages("a.pdf")
    assert "1 The tree" in page and "2 The rules" in page


def test_steps_are_numbered_as_the_steps_command_numbers_them(capsys):
    main(["steps", "play-tennis", "--brief"])
    line = next(line for line in capsys.readouterr().out.splitlines() if line.startswith(" 15."))
    run_export("play-tennis --step 15 -o a.svg")
    assert line[5:] in read_svg_texts("a.svg")


def test_saved_layout_is_used_unless_flags_override_it(working_directory):
    def render(flags=""):
        run_export(f"play-tennis -o a.svg {flags}")
        return (working_directory / "a.svg").read_bytes()

    default = render()
    Settings().set("looks", {"direction": "horizontal", "theme": "dark"})
    assert render() == render("--default-looks --direction horizontal") != default
    assert render("--direction vertical") == default


@pytest.mark.parametrize(
    ("flags", "expected_message"),
    [
        ("-o a.jpg", "End it in .png"),
        ("-o a.png --handout", "ends in .pdf"),
        ("-o a.gif --step 2", "ends in .png"),
        ("-o a.dot --pane plot", "ends in .png"),
        ("-o a.pdf --handout --slides", "Give one"),
        ("-o a.png --step 0", "1 or more"),
        ("-o a.png --step 34", "ends at step 33"),
        ("-o a.png --pane compare", "Nothing is pruned"),
        ("-o nowhere/a.png", "Cannot write"),
    ],
)
def test_error_is_reported_and_no_file_is_modified(working_directory, capsys, flags, expected_message):
    (working_directory / "a.png").write_text("old")
    assert run_export(f"play-tennis {flags}") == 2
    assert expected_message in capsys.readouterr().err
    assert [path.read_text() for path in working_directory.iterdir()] == ["old"]
