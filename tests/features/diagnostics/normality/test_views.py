import pytest
from scipy import stats

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.study import example
from linreg_app.figures.views import render
from tests.support.diagnostics_cases import compute_line_residuals, get_row_coordinates


def test_qq_panel_plots_z_scores_against_normal_quantiles():
    analysis = Analysis.of(example("funnel"))
    residuals = compute_line_residuals(analysis)
    x, y = get_row_coordinates(render("check-normality", analysis), "qq")
    assert x == pytest.approx(stats.norm.ppf((stats.rankdata(residuals) - 0.5) / 200))
    assert y == pytest.approx(stats.zscore(residuals))
