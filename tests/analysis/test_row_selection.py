import numpy as np
import pytest

from linreg_app.analysis.applied_changes import iter_applied_changes
from linreg_app.analysis.row_selection import select_rows
from linreg_app.analysis.study import Filter, Rows
from linreg_app.features.descent.interactions import apply_point_edit
from tests.support.factories import build_analysis


def apply_example_edits(analysis):
    """Move row 4, add a row, remove row 2 and move row 3, which leaves the line y = 3x − 2."""
    for row, x, y in [(4, 3.0, 7.0), (None, 4.0, 10.0), (2, None, None), (3, 2.0, 4.0)]:
        analysis = analysis.with_study(apply_point_edit(analysis, row, x, y))
    return analysis


@pytest.fixture
def analysis():
    return build_analysis({"x": [1, 2, 3], "y": [1, 2, 30]})


def test_select_rows_lists_each_omitted_row_number_under_its_first_reason():
    columns = {
        "x": [1, np.nan, 3, 4, 5, 6, 7],
        "g": list("aaaabaa"),
        "y": [1, 2, np.nan, 4, 5, 6, 7],
    }
    analysis = build_analysis(columns, features=["x"])
    study = analysis.study.with_rows(excluded=(3, 7), filters=(Filter("g", levels=("a",)),))
    fitted_model = analysis.with_study(study).fitted_model
    omitted_rows = fitted_model.selection.omitted_rows_by_reason
    expected = {"excluded": [3, 7], "filtered": [6], "invalid_value": [4]}
    assert [reason.text for reason in omitted_rows] == ["excluded", "filtered on g", "no y"]
    assert {reason.kind: list(rows) for reason, rows in omitted_rows.items()} == expected
    assert list(fitted_model.frame.index) == [2, 5, 8]


def test_edits_change_fit_without_modifying_table(analysis):
    original_frame = analysis.table.frame.copy()
    edited = apply_example_edits(analysis)
    assert edited.fitted_model.fit.coefficients == pytest.approx([-2, 3])
    assert edited.table.frame.equals(original_frame)


def test_edits_are_reverted_as_one_applied_change(analysis):
    edited = apply_example_edits(analysis)
    [(label, reverted_study)] = iter_applied_changes(edited.study)
    assert label == "4 hand edits"
    assert reverted_study == analysis.study
    assert edited.with_study(reverted_study).fitted_model.row_count == 3


def test_select_rows_merges_omitted_rows_of_filters_on_same_column():
    analysis = build_analysis({"x": range(8), "y": range(8)})
    rows = Rows(filters=(Filter("x", high=5), Filter("x", low=3, high=6)))
    selection = select_rows(analysis.table, rows, analysis.study.model)
    [(reason, row_numbers)] = selection.omitted_rows_by_reason.items()
    assert reason.kind == "filtered"
    assert selection.edited_frame.loc[row_numbers, "x"].tolist() == [0, 1, 2, 6, 7]
    assert selection.get_column("x").tolist() == [3, 4, 5]
