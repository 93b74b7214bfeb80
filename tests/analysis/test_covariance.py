import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose

from linreg_app.analysis.covariance import (
    choose_newey_west_lag_count,
    compute_covariance,
    get_inference_error,
)
from linreg_app.analysis.inference import compute_estimates
from linreg_app.analysis.study import Inference
from tests.support.factories import EDGE_CASES, build_fitted_model
from tests.support.reference_models import build_reference_case


@pytest.mark.parametrize(("errors", "weights"), [("hc3", None), ("classical", "w")])
@pytest.mark.slow
def test_huber_sandwich_standard_error_matches_simulated_standard_deviation(errors, weights):
    rng = np.random.default_rng(0)
    x, w = rng.uniform(0, 2, 300), rng.uniform(0.5, 2, 300)
    slopes, standard_errors = [], []
    for _ in range(150):
        columns = {"x": x, "w": w, "y": x + rng.standard_t(3, 300) * (0.1 + x**2)}
        fitted_model = build_fitted_model(columns, "y", ["x"], loss="huber", weights=weights)
        estimates = compute_estimates(fitted_model, Inference(errors))
        slopes.append(estimates.coefficients[1])
        standard_errors.append(estimates.standard_errors[1])
    assert np.mean(standard_errors) == pytest.approx(np.std(slopes), rel=0.15)


def test_huber_critical_value_is_normal_quantile():
    covariance = compute_covariance(build_reference_case(0, loss="huber").fitted_model, Inference())
    assert covariance.compute_critical_value(0.95) == pytest.approx(1.959964)


def test_newey_west_orders_rows_by_time_column_across_chunks():
    rng = np.random.default_rng(1)
    x = np.convolve(rng.normal(size=130_000), np.ones(20), "same")
    y = x + np.convolve(rng.normal(size=len(x)), np.ones(20), "same")
    frame = pd.DataFrame({"t": np.arange(len(x)), "x": x, "y": y}).sample(frac=1, random_state=0)
    fitted_model, inference = build_fitted_model(frame, "y", ["x"]), Inference("newey_west", "t")
    lag_count = compute_covariance(fitted_model, inference).lag_count
    hac_options = {"maxlags": lag_count, "use_correction": True}
    expected = sm.OLS(y, sm.add_constant(x)).fit(cov_type="HAC", cov_kwds=hac_options)
    assert_allclose(compute_estimates(fitted_model, inference).standard_errors, expected.bse)


def test_choose_newey_west_lag_count_grows_with_autocorrelation():
    noise = np.random.default_rng(2).normal(size=1000)
    assert choose_newey_west_lag_count(noise) == 6
    assert choose_newey_west_lag_count(np.convolve(noise, np.ones(10), "same")) > 30


def test_hc3_uses_residual_standard_deviation_for_level_with_one_row():
    y = np.random.default_rng(0).normal(size=201)
    fitted_model = build_fitted_model({"g": ["a"] * 200 + ["b"], "y": y})
    hc3 = compute_estimates(fitted_model, Inference("hc3"))
    classical = compute_estimates(fitted_model, Inference("classical"))
    assert_allclose(hc3.standard_errors, classical.standard_errors, rtol=0.01)


@pytest.mark.parametrize("errors", ["classical", "hc3", "newey_west"])
def test_slope_standard_error_is_invariant_to_large_feature_offset(errors):
    offset_columns = EDGE_CASES["timestamps"]
    columns = offset_columns | {"x": offset_columns["x"] - 1.7e12}
    estimates = compute_estimates(build_fitted_model(offset_columns), Inference(errors))
    expected = compute_estimates(build_fitted_model(columns), Inference(errors))
    assert estimates.standard_errors[1] == pytest.approx(expected.standard_errors[1], rel=1e-9)


@pytest.mark.parametrize(
    ("case_name", "loss", "message"),
    [
        ("dates", "ridge", "ridge penalty"),
        ("dates", "lasso", "lasso penalty"),
        ("two rows", "squares", "No degrees of freedom"),
        ("more terms than rows", "squares", "No degrees of freedom"),
        ("perfect fit", "squares", "fits every row exactly"),
        ("constant target", "squares", "fits every row exactly"),
    ],
)
def test_get_inference_error_message_names_cause(case_name, loss, message):
    assert message in get_inference_error(build_fitted_model(EDGE_CASES[case_name], loss=loss))


def test_get_inference_error_reports_zero_huber_scale():
    x = np.arange(20.0)
    fitted_model = build_fitted_model({"x": x, "y": 2 * x + 50 * (x == 7)}, loss="huber")
    message = get_inference_error(fitted_model)
    assert "no scale" in message
    assert compute_estimates(fitted_model, Inference()).inference_error == message
