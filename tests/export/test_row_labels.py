"""Exports hold no cell of an unused column or of a filtered row, unless it is a selected label."""

import pytest

from linreg_app.analysis.study import Filter
from linreg_app.export.html import view_html
from linreg_app.export.report import build_report_html
from linreg_app.export.result_tables import build_prediction_export, build_residual_export
from linreg_app.export.row_labels import relabel_rows
from linreg_app.export.talk_html import talk_html
from linreg_app.figures.views import find
from linreg_app.talk import built_in
from tests.support.talk_factories import build_analysis_from_upload, build_talk


@pytest.fixture(scope="module")
def analysis():
    """Person 29 is filtered out, and person 5 is an outlier. Column z has an import note."""
    rows = "".join(
        f"person{i}@mail.test,{i},{i + i % 3 + 90 * (i == 5)},{'withheld' if i == 3 else i % 7}\n"
        for i in range(30)
    )
    analysis = build_analysis_from_upload(f"email,x,y,z\n{rows}".encode(), "y", "x")
    assert any("withheld" in note.text for note in analysis.table.notes)
    emails = tuple(f"person{i}@mail.test" for i in range(29))
    return analysis.with_study(analysis.study.with_rows(filters=(Filter("email", levels=emails),)))


LABELED_EXPORTS = {
    "web page": lambda analysis, **label: view_html(find("check-influence"), analysis, **label),
    "report": build_report_html,
    "residuals": lambda analysis, **label: build_residual_export(analysis, **label).to_csv(),
}


@pytest.mark.parametrize("name", LABELED_EXPORTS)
def test_export_has_labels_only_if_selected(analysis, name):
    assert "@mail.test" not in LABELED_EXPORTS[name](analysis)
    content = LABELED_EXPORTS[name](analysis, label_column="email")
    assert "person28@mail.test" in content
    assert "person29@" not in content


@pytest.mark.parametrize("name", ["web page", "report"])
def test_export_has_no_labels_after_page_cached_labeled_results(analysis, name):
    assert "person5@mail.test" in find("check-influence")(analysis).rows.labels
    assert "@mail.test" not in LABELED_EXPORTS[name](analysis)
    assert relabel_rows(analysis, None).fitted_model.fit is analysis.fitted_model.fit


def test_offline_talk_has_no_labels(analysis):
    for talk in built_in.build_talk_from_data(analysis), build_talk(("check-influence", analysis)):
        assert "@mail.test" not in talk_html(talk)


def test_report_omits_notes_on_unused_columns(analysis):
    assert "withheld" not in build_report_html(analysis)


def test_prediction_export_omits_filtered_and_excluded_rows(analysis):
    predictions = build_prediction_export(
        analysis.with_study(analysis.study.with_rows(excluded=(2,)))
    )
    assert predictions["x"].tolist() == list(range(1, 29))
