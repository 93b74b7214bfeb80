import html
from collections import namedtuple

import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.study import Study
from linreg_app.export.spreadsheet_formula import build_spreadsheet_formula
from linreg_app.export.ui import menu, result_downloads, view_downloads
from linreg_app.features.predict.ui.state import PredictState
from linreg_app.figures.views import find
from linreg_app.ui.session import Workspace, get_transient_state_key
from linreg_app.ui.view_container import PageViews, RenderedView
from tests.export.model_cases import EXPORT_CASES
from tests.support.error_assertions import raises_fit_error

Download = namedtuple("Download", ["file_name", "build_content", "disabled_reason"])


def render_menu_page():
    from linreg_app.export.ui.menu import render_export_menu
    from linreg_app.server.video_route import VIDEO_ENDPOINTS

    render_export_menu(VIDEO_ENDPOINTS)


@pytest.fixture
def downloads(monkeypatch):
    """Return a dict that records the most recently rendered Download for each button label."""
    downloads_by_label = {}

    def record_download(label, file_name, build_content, help_text, *, disabled_reason=""):
        downloads_by_label[label] = Download(file_name, build_content, disabled_reason)

    for module in result_downloads, view_downloads:
        monkeypatch.setattr(module, "render_download_button", record_download)
    return downloads_by_label


def run_menu(analysis, *, is_open=True, predict_state=None, rendered_views=(), **widget_values):
    app = AppTest.from_function(render_menu_page, default_timeout=60)
    workspace = app.session_state.workspace = Workspace(analysis)
    workspace.feature_states[PredictState] = predict_state or PredictState()
    app.session_state[get_transient_state_key(PageViews)] = PageViews(list(rendered_views))
    for key, value in {"export": is_open, **widget_values}.items():
        app.session_state[key] = value
    app.run()
    assert not app.exception
    return app


def get_message_html(app, test_id):
    bodies = [element.proto.body for element in app.get("html")]
    (body,) = [body for body in bodies if f'data-testid="{test_id}"' in body]
    return body


def test_closed_menu_does_not_fit_model_or_run_descent(downloads):
    analysis = Analysis.of(Study())
    run_menu(analysis, is_open=False)
    assert not downloads
    assert analysis.cached_fitted_model is None
    assert "run" not in vars(analysis)


def test_open_menu_does_not_build_download_content():
    analysis = Analysis.of(Study())
    assert len(run_menu(analysis).get("bidi_component")) >= 8
    assert not getattr(analysis, "memo", None)


def test_view_selector_sets_exported_view(downloads):
    analysis, residual_view = Analysis.of(Study()), find("left-over")
    views = [RenderedView(view, analysis, {}, view.name) for view in (find("data"), residual_view)]
    app = run_menu(analysis, rendered_views=views)
    assert downloads["Web page"].file_name == "classic-line-data.html"
    app.selectbox[0].select(residual_view.title)
    app.session_state["export"] = True
    app.run()
    assert f"<h1>{residual_view.title}" in downloads["Web page"].build_content()


def test_menu_shows_fit_error_and_keeps_downloads_that_need_no_model(downloads, monkeypatch):
    monkeypatch.setattr(menu, "request_player_states", dict)  # A browser would answer this.
    analysis = EXPORT_CASES["plain"]
    study = analysis.study.with_model(analysis.study.model.with_features(()))
    app = run_menu(analysis.with_study(study))
    with raises_fit_error("no-features") as error_info:
        _ = analysis.with_study(study).fitted_model
    assert str(error_info.value) in get_message_html(app, "no-model")
    assert set(downloads) == {"Cleaned table", "Offline talk"}
    csv_lines = downloads["Cleaned table"].build_content().splitlines()
    assert len(csv_lines) == 1 + len(analysis.table.frame)
    assert "version=2" in app.code[0].value


def test_history_download_is_disabled_above_epoch_limit(downloads):
    run_menu(EXPORT_CASES["500 terms"].with_descent(epochs=100_000))
    assert "9,980 epochs" in downloads["History"].disabled_reason


def test_workbook_download_is_omitted_when_formula_exceeds_cell_limit(downloads):
    app = run_menu(EXPORT_CASES["500 terms"], export_formula=True)
    formula = build_spreadsheet_formula(EXPORT_CASES["500 terms"].fitted_model)
    assert formula.length_error
    assert html.escape(formula.length_error) in get_message_html(app, "formula-note")
    assert not any(label.startswith("Workbook") for label in downloads)


def test_predictions_download_uses_batch_predictions_only_from_current_model(downloads):
    analysis = Analysis.of(Study())
    state = PredictState(predictions=pd.DataFrame({"new": [1]}), prediction_study=analysis.study)
    run_menu(analysis.with_descent(epochs=3), predict_state=state)
    assert b"new" in downloads["Predictions"].build_content()
    run_menu(analysis.with_study(analysis.study.with_rows(excluded=(3,))), predict_state=state)
    assert b"new" not in downloads["Predictions"].build_content()


def test_script_reads_cleaned_table_whose_file_name_depends_on_study(downloads):
    run_menu(EXPORT_CASES["plain"])
    file_name = downloads["Cleaned table"].file_name
    assert file_name in downloads["Python script"].build_content()
    run_menu(EXPORT_CASES["some rows"])
    assert downloads["Cleaned table"].file_name != file_name
