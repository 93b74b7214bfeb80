import numpy as np
import pytest

from linreg_app.analysis.fitted_model import MAX_PLOTTED_ROWS
from tests.support.factories import build_fitted_model

X, NOISE = np.random.default_rng(0).normal(size=(2, 60_000))
Y = X + NOISE


def test_plotted_indices_are_sample_that_includes_extreme_rows():
    plotted_indices = set(build_fitted_model({"x": X, "y": Y}).plotted_indices)
    assert len(plotted_indices) == MAX_PLOTTED_ROWS
    assert {X.argmin(), X.argmax(), Y.argmax(), np.abs(NOISE).argmax()} <= plotted_indices


def test_fit_uses_all_rows_when_plots_are_sampled():
    fit = build_fitted_model({"x": X, "y": Y}).fit
    assert fit.coefficients == pytest.approx(np.polyfit(X, Y, 1)[::-1])


def test_plotted_indices_include_extremes_of_each_term_across_blocks():
    values = np.random.default_rng(1).normal(size=(12, 90_000))
    columns = {f"x{index}": column for index, column in enumerate(values)}
    fitted_model = build_fitted_model(columns | {"y": values.sum(axis=0)})
    assert {*values.argmin(axis=1), *values.argmax(axis=1)} <= set(fitted_model.plotted_indices)
