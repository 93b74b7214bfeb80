import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from linreg import GradientDescent, Huber, indicators
from tests.linreg.datasets import (
    get_parameters,
    make_classic_data,
    make_edge_cases,
    make_random_data,
    prepend_ones,
    seeds,
)


@settings(max_examples=30)
@given(seeds, st.booleans())
def test_huber_matches_statsmodels(seed, fit_intercept):
    X, y, _ = make_random_data(seed)
    y[::9] += 15
    model = Huber(fit_intercept).fit(X, y)
    reference_fit = sm.RLM(y, prepend_ones(X) if fit_intercept else X).fit(
        conv="coefs", tol=1e-12, maxiter=2000
    )
    assert_allclose(model.predict(X), reference_fit.fittedvalues, atol=1e-6)
    assert_allclose(model.weights_, reference_fit.weights, atol=1e-6)
    assert model.scale_ == pytest.approx(reference_fit.scale)


@pytest.mark.parametrize("outlier", [1e9, 1e18])
def test_huber_fit_is_independent_of_outlier_magnitude(outlier):
    X, y = make_classic_data()
    expected = sm.RLM(np.append(100, y[1:]), prepend_ones(X)).fit().params
    y[0] = outlier
    assert_allclose(get_parameters(Huber().fit(X, y)), expected, rtol=1e-6)
    descent_model = GradientDescent(model=Huber()).fit(X, y)
    assert descent_model.status_ == "converged"
    assert descent_model.run_.converged_at > 20
    assert_allclose(get_parameters(descent_model), expected, rtol=1e-6)


def test_huber_recovers_exact_fit_of_majority_of_rows():
    model = Huber().fit(*make_edge_cases()["perfect fit with two outliers"])
    assert_allclose(get_parameters(model), [4, 1, 2, 3])
    assert_allclose(model.weights_, np.arange(40) >= 2, atol=1e-9)


def test_huber_descent_converges_for_data_far_from_zero():
    X, y = make_classic_data()
    model = GradientDescent(model=Huber()).fit(X, y + 1e6 * (1 + X[:, 0]))
    assert model.status_ == "converged"


def test_huber_converged_compares_cost_when_optimum_is_not_unique():
    # Any value between the two outliers of the second level has the same cost.
    y = np.append(np.linspace(-1, 1, 20), [-30, 30])
    objective = Huber().fit(indicators([0] * 20 + [1, 1], 2), y).objective_
    assert list(objective.converged([[0, 10], [0, 40], [0.5, 0]])) == [True, False, False]
