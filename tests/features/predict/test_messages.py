import numpy as np
import pytest

from linreg_app.analysis.covariance import get_inference_error
from linreg_app.analysis.prediction import build_input_row, compute_predictions
from linreg_app.analysis.study import Inference
from linreg_app.features.predict.messages import (
    format_prediction_caveats,
    format_prediction_metrics,
)
from tests.support.factories import build_fitted_model
from tests.support.reference_models import build_reference_case


@pytest.fixture(params=[("log", np.exp), ("sqrt", np.square)], ids=["log", "sqrt"])
def transformed_model(request):
    transform, inverse = request.param
    x, noise = np.random.default_rng(0).normal(size=(2, 400))
    columns = {"x": x, "y": inverse(5 + 0.2 * x + 0.8 * noise)}
    return build_fitted_model(columns, transform=transform)


def test_format_prediction_caveats_explains_median_after_transform(transformed_model):
    assert "typical value" in format_prediction_caveats(transformed_model, Inference())[0]


def test_format_prediction_metrics_describes_median_after_transform(transformed_model):
    row = build_input_row(transformed_model, {"x": 0.0})
    predictions = compute_predictions(transformed_model, Inference(), row)
    metric = format_prediction_metrics(transformed_model, predictions)[0]
    assert "typical value" in metric.description


def test_format_prediction_caveats_includes_inference_error_for_ridge():
    fitted_model = build_reference_case(0, loss="ridge").fitted_model
    caveat = format_prediction_caveats(fitted_model, Inference())[0]
    assert get_inference_error(fitted_model) in caveat
