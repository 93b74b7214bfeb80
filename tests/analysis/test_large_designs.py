"""A category with many levels takes memory in proportion to the table, not the design matrix."""

import tracemalloc
from contextlib import contextmanager

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from linreg.linalg import computed_matrix
from linreg_app.analysis import design
from linreg_app.analysis.cross_validation import cross_validate_model
from linreg_app.analysis.inference import compute_estimates
from linreg_app.analysis.study import Descent, Inference
from linreg_app.features.model.solver_comparison import compare_solvers
from linreg_app.figures.views import render
from tests.support.error_assertions import raises_fit_error
from tests.support.factories import build_analysis


def generate_columns(row_count, level_count):
    rng = np.random.default_rng(0)
    codes, (x, noise) = rng.permutation(row_count) % level_count, rng.normal(size=(2, row_count))
    return {"x": x, "group": codes.astype(str), "y": x + codes / level_count + noise}


@contextmanager
def assert_peak_memory_below(megabytes):
    tracemalloc.start()
    try:
        yield
        assert tracemalloc.get_traced_memory()[1] < megabytes * 1e6
    finally:
        tracemalloc.stop()


def test_fit_rejects_20_000_levels_without_allocating_their_matrix():
    analysis = build_analysis(generate_columns(40_000, 20_000))
    with assert_peak_memory_below(20), raises_fit_error("too-large"):
        _ = analysis.fitted_model


def test_model_with_many_levels_takes_less_memory_than_its_design_matrix():
    analysis = build_analysis(generate_columns(100_000, 120))
    with assert_peak_memory_below(100_000 * 120 * 8 / 1e6):
        render("coefficients", analysis)
        cross_validate_model(analysis.fitted_model, Inference())
        comparison = compare_solvers(analysis.fitted_model, Descent())
    assert comparison.sklearn_outcome == "too-large"


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"loss": "huber"},
        {"loss": "ridge"},
        {"loss": "lasso", "alpha": 0.01},
        {"estimate_weights": True},
        {"interactions": (("x", "group"),)},
    ],
    ids=str,
)
def test_computed_design_matrix_gives_results_of_stored_one(settings, monkeypatch):
    def compute_results():
        analysis = build_analysis(generate_columns(600, 30), **settings)
        fitted_model, inference = analysis.fitted_model, Inference(errors="hc3")
        estimates = compute_estimates(fitted_model, inference)
        rmse = cross_validate_model(fitted_model, inference).rmse_by_fold
        theta = analysis.with_descent(epochs=3).run.path[-1]
        return fitted_model.fit.X, np.r_[estimates.coefficients, estimates.p_values, rmse, theta]

    stored_X, expected = compute_results()
    monkeypatch.setattr(design, "MAX_STORED_CELLS", 0)
    monkeypatch.setattr(computed_matrix, "_VALUES_PER_BLOCK", 7_000)
    X, actual = compute_results()
    assert isinstance(X, computed_matrix.ComputedMatrix)
    assert_allclose(actual, expected, atol=1e-8)
    assert_array_equal(X, stored_X)
    assert (X.min(), X.max()) == (stored_X.min(), stored_X.max())
