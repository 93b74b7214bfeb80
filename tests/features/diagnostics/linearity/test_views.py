from copy import replace

import pytest

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.study import example
from linreg_app.figures.views import render
from tests.support.diagnostics_cases import compute_line_residuals, get_row_coordinates
from tests.support.scene_assertions import get_panel


def test_linearity_scene_plots_least_squares_residuals():
    analysis = Analysis.of(example("funnel"))
    _, y = get_row_coordinates(render("check-linearity", analysis), "by-feature")
    assert y == pytest.approx(compute_line_residuals(analysis))


def test_linearity_scene_ignores_unknown_feature():
    analysis = Analysis.of(example("curve"))
    expected = render("check-linearity", analysis).caption
    assert render("check-linearity", analysis, along="unknown").caption == expected


def test_error_by_degree_caption_reports_best_degree_and_overfitting():
    scene = render("error-by-degree", Analysis.of(example("curve")))
    assert scene.caption.startswith("Degree 2 in x is enough")
    assert "overfitting" in scene.caption


def test_error_by_degree_note_reports_sample_size():
    study = example("outliers")
    analysis = Analysis.of(replace(study, source=replace(study.source, rows=30_000)))
    assert "20,000 of 30,000" in get_panel(render("error-by-degree", analysis), "degrees").note
