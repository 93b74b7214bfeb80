import numpy as np
import pytest
from numpy.testing import assert_allclose

from linreg_app.analysis.metrics import compute_metrics, format_metrics
from linreg_app.analysis.study import Inference
from tests.support.factories import build_fitted_model
from tests.support.reference_models import SEEDS, build_reference_case


@pytest.fixture
def no_intercept_model():
    return build_fitted_model({"x": [1, 2, 3], "y": [11, 10, 12]}, intercept=False)


@pytest.mark.parametrize("seed", SEEDS)
def test_compute_metrics_matches_statsmodels(seed):
    case = build_reference_case(seed)
    expected, metrics = case.build_statsmodels_wls().fit(), compute_metrics(case.fitted_model)
    residuals = case.frame["y"] - case.invert_target_transform(expected.fittedvalues)
    assert_allclose(metrics.r_squared, expected.rsquared)
    assert_allclose(metrics.adjusted_r_squared, expected.rsquared_adj)
    assert_allclose(metrics.training_errors.rmse, np.sqrt(np.mean(residuals**2)))
    assert_allclose(metrics.training_errors.mae, residuals.abs().mean())


def test_compute_metrics_gives_r_squared_of_one_for_exact_line_in_timestamps():
    fitted_model = build_fitted_model({"x": 1.7e12 + 1000 * np.arange(4), "y": [1, 3, 5, 7]})
    assert compute_metrics(fitted_model).r_squared == 1


def test_compute_metrics_gives_uncentered_r_squared_without_intercept(no_intercept_model):
    metrics = compute_metrics(no_intercept_model)
    assert (metrics.r_squared, metrics.centered_r_squared) == pytest.approx((0.878474, -21.178571))


def test_format_metrics_labels_uncentered_r_squared(no_intercept_model):
    metric = format_metrics(no_intercept_model, Inference())[0]
    assert (metric.id, metric.label, metric.value) == ("r2", "R², uncentred", "0.8785")
    assert "−21.1786" in metric.description
