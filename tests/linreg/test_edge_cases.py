"""Test every estimator and optimizer on edge-case data. Any NumPy warning fails a test."""

from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose

from linreg import (
    GradientDescent,
    Huber,
    Lasso,
    LeastSquares,
    Ridge,
    auto_rate,
    descend,
    epochs_needed,
)
from tests.linreg.datasets import (
    OPTIMIZER_NAMES,
    get_parameters,
    make_edge_cases,
    make_random_data,
    prepend_ones,
)

pytestmark = pytest.mark.filterwarnings("error")
EDGE_CASES = make_edge_cases()


@pytest.mark.parametrize("name", EDGE_CASES)
def test_default_estimators_match_lstsq(name):
    X, y = EDGE_CASES[name]
    # Subtracting a row is exact for timestamps, and makes the problem well conditioned for lstsq.
    Z = X - X[0]
    Z = prepend_ones(Z / np.where(Z.any(axis=0), np.abs(Z).max(axis=0), 1))
    expected = y[0] + Z @ np.linalg.lstsq(Z, y - y[0])[0]
    rounding_error = 1e-13 * np.abs(y).max()
    assert_allclose(LeastSquares().fit(X, y).predict(X), expected, rtol=0, atol=rounding_error)
    descent_model = GradientDescent().fit(X, y)
    assert descent_model.status_ == "converged"
    assert_allclose(
        descent_model.predict(X), expected, rtol=0, atol=0.001 * y.std() + rounding_error
    )


@pytest.mark.parametrize("fit_intercept", [True, False])
@pytest.mark.parametrize("name", EDGE_CASES)
def test_descend_stays_finite_and_not_below_optimal_cost(name, fit_intercept):
    X, y = EDGE_CASES[name]
    alpha = "cv" if len(y) > 1 else 1.0
    for model in (
        LeastSquares(fit_intercept),
        LeastSquares(fit_intercept, degree=3),
        Ridge(alpha, "standard", fit_intercept),
        Lasso(alpha, "none", fit_intercept),
        Huber(fit_intercept),
    ):
        assert np.isfinite([*get_parameters(model.fit(X, y)), model.score(X, y)]).all()
        for scaling in "none", "standard":
            objective = model.objective_.rescaled(scaling)
            assert 1 <= objective.condition_number < np.inf
            assert epochs_needed(objective, auto_rate(objective)) >= 0
            min_cost = objective.optimal_cost * (1 - 1e-6) - (1e-13 * np.abs(y).max()) ** 2
            for optimizer, batch_size in product(OPTIMIZER_NAMES, (None, 16)):
                run = descend(objective, optimizer=optimizer, batch_size=batch_size, epochs=4)
                assert run.status != "diverged"
                assert np.isfinite(objective.to_data(run.path)).all()
                assert min_cost <= run.costs.min() <= run.costs.max() < np.inf


def test_estimators_match_lstsq_with_500_features():
    X, y, _ = make_random_data(0, row_count=1500, feature_count=500)
    expected = np.linalg.lstsq(prepend_ones(X), y)[0]
    assert_allclose(get_parameters(LeastSquares().fit(X, y)), expected, atol=1e-9)
    objective = LeastSquares().fit(X, y).objective_.rescaled("standard")
    run = descend(objective, optimizer="momentum", epochs=5000, until_converged=True)
    assert run.status == "converged"
    assert_allclose(
        (objective.to_data(run.path[-1]) - expected)[1:] * X.std(0), 0, 0, 0.001 * y.std()
    )
