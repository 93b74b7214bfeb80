import pytest

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.study import example
from linreg_app.figures.views import render
from tests.support.diagnostics_cases import get_row_coordinates


def test_lag_panel_plots_each_residual_against_previous():
    scene = render("check-independence", Analysis.of(example("funnel")))
    lagged, current = get_row_coordinates(scene, "lag")
    assert lagged[1:] == pytest.approx(current[:-1])
