"""Python warns wherever the command line prints a note."""

import numpy as np
import pytest

import dtlearn
from dtlearn import DtlearnWarning
from dtlearn.files.builtin import load_catalogue

pytestmark = pytest.mark.filterwarnings("error::dtlearn.DtlearnWarning")
TYPO_ROW = ["Suny", "Hot", "High", "Weak"]


def load_tennis():
    return dtlearn.load("play-tennis")


def create_typo_table():
    names = [attribute.name for attribute in load_tennis().attributes]
    return dtlearn.Dataset.from_arrays([TYPO_ROW], ["No"], names=names, target=load_tennis().target_name)


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (lambda: dtlearn.fit(load_tennis()).predict([TYPO_ROW]), '"Outlook".*"Suny"'),
        (lambda: dtlearn.fit(load_tennis()).predict(create_typo_table()), '"Suny"'),
        (lambda: dtlearn.fit(load_tennis()).predict_proba([TYPO_ROW]), '"Suny"'),
        (lambda: dtlearn.simplify(load_tennis()).predict([TYPO_ROW]), '"Suny"'),
        (lambda: dtlearn.evaluate(load_tennis(), test=create_typo_table()), '"Suny"'),
        (lambda: dtlearn.fit(load_tennis(), validation=create_typo_table()), '"Suny"'),
        (lambda: dtlearn.Dataset.from_arrays([[1], [2]], [100, 250]), 'task="regression"'),
        (lambda: dtlearn.fit(load_tennis(), book="mitchell"), "Mitchell truncates digits"),
        (lambda: dtlearn.steps(load_tennis(), restarts=3), 'restarts= has no effect: it needs method="oc1"'),
        (lambda: dtlearn.evaluate(load_tennis(), raising=False), "raising=False has no effect"),
        (lambda: dtlearn.incremental(load_tennis(), jumps=1), "jumps= has no effect"),
        (lambda: dtlearn.prune(dtlearn.fit(load_tennis()), prune="confidence"), "No subtree is raised"),
        (lambda: dtlearn.evaluate(load_tennis(), test=load_tennis()), "used for growing"),
        (lambda: dtlearn.load("iris", sheet="2"), "sheet= has no effect"),
    ],
)
def test_warning_is_attributed_to_the_calling_line(call, expected):
    with pytest.warns(DtlearnWarning, match=expected) as caught:
        call()
    assert [(one.filename, one.lineno) for one in caught] == [(__file__, call.__code__.co_firstlineno)]


def test_reading_notes_name_keywords_and_leave_quoted_text_unchanged(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("a --seed id,x,y\n" + "".join(f"r{index},{index % 3},{index % 2}\n" for index in range(12)))
    with pytest.warns(DtlearnWarning) as caught:
        dtlearn.load(path)
    identifier_note, task_note = (str(one.message) for one in caught)
    assert identifier_note.startswith('"a --seed id" is') and identifier_note.endswith('use="a --seed id".')
    assert task_note.endswith('give task="regression".')


@pytest.mark.parametrize("name", load_catalogue())
def test_built_in_data_give_no_warning(name):
    data = dtlearn.load(name)
    assert len(dtlearn.fit(data, max_depth=1).predict(data)) == len(data)


@pytest.mark.parametrize("options", [{"method": "c4.5"}, {"prune": "pessimistic"}, {"prune": "mdl"}])
def test_weights_that_sum_to_one_give_the_unweighted_tree(options):
    iris = dtlearn.load("iris")
    arrays = iris.x.T, iris.target.decode_cells(iris.y)
    weighted = dtlearn.Dataset.from_arrays(*arrays, weights=np.full(150, 1 / 150))
    with pytest.warns(DtlearnWarning, match="scaled to a mean of 1"):
        tree = dtlearn.fit(weighted, **options)
    assert str(tree) == str(dtlearn.fit(dtlearn.Dataset.from_arrays(*arrays), **options))
    assert dtlearn.fit(weighted).root.weight == pytest.approx(1)
