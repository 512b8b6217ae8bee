"""Rows shared between the training, validation and test tables."""

import json
from dataclasses import replace

import numpy as np
import pytest

import dtlearn
from dtlearn.engine.config.options import Options
from dtlearn.engine.evaluation.overlap import count_shared_rows
from dtlearn.files.builtin import load_catalogue
from dtlearn.model.attribute import Column
from dtlearn.teach.evaluation_modes import ScoringRequest
from dtlearn.teach.run_config import RunConfig
from dtlearn.view.evaluation.report import format_evaluation_warning


def select_rows(data, rows):
    return replace(data, columns=tuple(Column(column.attribute, column.encoded[rows]) for column in data.columns))


def test_command_line_counts_shared_rows(run_cli, tmp_path):
    lines = load_catalogue()["iris"].path.read_text().splitlines(keepends=True)
    (tmp_path / "part.csv").write_text("".join(lines[:41]))
    assert "40 of the 40 test rows are also training rows" in run_cli("evaluate iris --test part.csv").out
    assert json.loads(run_cli("evaluate iris --test part.csv --json").out)["training_overlap"] == 40
    assert "also training rows: 40 of 40" in run_cli("fit iris --validation part.csv").err
    assert "40 of the 150 test rows are also validation rows" in run_cli("evaluate iris --validation part.csv").out


@pytest.mark.parametrize("options", [{}, {"noise": 0.3}, {"prune": "reduced-error"}])
def test_python_and_window_count_a_partial_overlap_with_missing_values(options):
    data = dtlearn.load("hepatitis")
    training, test = select_rows(data, slice(100)), select_rows(data, slice(88, None))
    with pytest.warns(dtlearn.DtlearnWarning, match="12 of the 67 test rows are also training rows"):
        expected = dtlearn.evaluate(training, test=test, **options)
    run_config = RunConfig(training, Options(**options))
    scoring = ScoringRequest(
        run_config, run_config.build_problem(), "test file", dtlearn.fit(training, **options), test=test
    )
    actual = scoring.compute_scores(lambda fraction: None)
    assert format_evaluation_warning(actual) == format_evaluation_warning(expected)


def test_one_shared_row_of_continuous_data_is_reported():
    cells = np.random.default_rng(0).random((4, 200))
    assert count_shared_rows(cells[:, 99:], cells[:, :100]) == 1


@pytest.mark.parametrize(("column_count", "value_count"), [(3, 2), (4, 4), (6, 3), (5, 10)])
def test_independent_samples_are_rarely_reported(column_count, value_count):
    samples = np.random.default_rng(0).integers(value_count, size=(200, column_count, 300)).astype(float)
    assert sum(count_shared_rows(cells[:, 200:], cells[:, :200]) > 0 for cells in samples) <= 4
