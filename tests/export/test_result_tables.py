"""Tests of the result tables, as pandas reads them from CSV."""

import io

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.study import Study
from linreg_app.export.result_tables import (
    build_coefficient_export,
    build_history_export,
    build_prediction_export,
    build_residual_export,
)
from linreg_app.tables.csv_writer import encode_csv
from tests.export.model_cases import EXPORT_CASES, build_homes_analysis
from tests.support.factories import EDGE_CASES


def round_trip_csv(frame):
    return pd.read_csv(io.BytesIO(encode_csv(frame)))


@pytest.fixture(scope="module")
def analysis():
    return build_homes_analysis("size", "town", transform="log")


@pytest.fixture(scope="module")
def statsmodels_fit(analysis):
    return smf.ols("np.log(price) ~ town + size", analysis.table.frame).fit()


def test_coefficient_export_matches_statsmodels(analysis, statsmodels_fit):
    table = round_trip_csv(build_coefficient_export(analysis))
    term_order = [0, 3, 1, 2]
    np.testing.assert_allclose(table["coefficient"], statsmodels_fit.params.iloc[term_order])
    np.testing.assert_allclose(table["standard error"], statsmodels_fit.bse.iloc[term_order])


def test_residual_export_matches_statsmodels(analysis, statsmodels_fit):
    table = round_trip_csv(build_residual_export(analysis)).set_index("row in file")
    influence = statsmodels_fit.get_influence()
    assert list(table.index) == list(statsmodels_fit.resid.index)
    np.testing.assert_allclose(table["residual"], statsmodels_fit.resid, atol=1e-12)
    np.testing.assert_allclose(table["fitted price"], np.exp(statsmodels_fit.fittedvalues))
    np.testing.assert_allclose(table["leverage"], influence.hat_matrix_diag)
    np.testing.assert_allclose(table["Cook's distance"], influence.cooks_distance[0])


def test_prediction_export_matches_statsmodels(analysis, statsmodels_fit):
    table = round_trip_csv(build_prediction_export(analysis))
    expected = statsmodels_fit.get_prediction(analysis.table.frame).summary_frame()
    assert np.isnan(table["price"].iloc[-1])
    np.testing.assert_allclose(table["predicted price"], np.exp(expected["mean"]))
    np.testing.assert_allclose(table["95% prediction low"], np.exp(expected["obs_ci_lower"]))


def test_history_export_matches_reference_gradient_descent():
    analysis = Analysis.of(Study())
    history = round_trip_csv(build_history_export(analysis))
    x, y = analysis.table.frame[["x", "y"]].to_numpy().T
    assert list(history["epoch"]) == list(range(501))
    theta = np.zeros(2)
    for _, cost, *coefficients in history.to_numpy():
        errors = theta[0] + theta[1] * x - y
        assert [cost, *coefficients] == pytest.approx([(errors**2).mean() / 2, *theta])
        theta -= 0.1 * np.array([errors.mean(), (errors * x).mean()])


def test_history_export_reports_coefficients_in_data_units():
    analysis = EXPORT_CASES["powers"]
    final_coefficients = round_trip_csv(build_history_export(analysis)).iloc[-1, 2:]
    expected = analysis.fitted_model.fit.coefficients
    np.testing.assert_allclose(final_coefficients, expected, rtol=0.05)


def test_history_export_has_increasing_costs_for_diverged_run():
    analysis = EXPORT_CASES["powers"].with_descent(learning_rate=1e6, epochs=500)
    assert round_trip_csv(build_history_export(analysis))["cost"].dropna().is_monotonic_increasing


@pytest.mark.parametrize("name", EDGE_CASES)
def test_result_tables_have_no_missing_values_for_edge_case(name):
    analysis = EXPORT_CASES[name]
    assert round_trip_csv(build_coefficient_export(analysis))["coefficient"].notna().all()
    assert round_trip_csv(build_residual_export(analysis)).notna().all(axis=None)
    assert round_trip_csv(build_prediction_export(analysis))["predicted y"].notna().all()
    assert (
        round_trip_csv(build_history_export(analysis.with_descent(epochs=5))).notna().all(axis=None)
    )
