import gc
import weakref

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from linreg import Huber, Lasso, LeastSquares, Ridge, descend
from tests.linreg.datasets import (
    SCALINGS,
    make_classic_data,
    make_edge_cases,
    make_random_data,
    prepend_ones,
    scale_features,
    seeds,
)


def test_cost_takes_intercept_before_slope():
    objective = LeastSquares().fit([0, 1, 2], [1, 4, 7]).objective_
    assert_allclose(objective.cost([[1, 3], [3, 1], [0, 0]]), [0, 4 / 3, 11], atol=1e-25)


@pytest.mark.parametrize("model", [LeastSquares(), Ridge(7), Lasso(0.3), Huber()], ids=type)
@settings(max_examples=12)
@given(seeds, st.sampled_from(SCALINGS), st.sampled_from(["half_mse", "mse"]))
def test_objective_matches_direct_sums_over_rows(model, seed, scaling, cost):
    X, y, weights = make_random_data(seed)
    objective = model.fit(X, y, weights).objective_.rescaled(scaling, cost)
    A = prepend_ones((X - objective.shift) / objective.scale)
    multiplier = 2 if cost == "mse" else 1
    thetas = np.random.default_rng(seed).normal(size=(3, 4, A.shape[1]))
    errors, relative_weights = thetas @ A.T - y, weights / weights.sum()
    coefs = thetas[..., 1:] / objective.scale
    delta = 1.345 * model.scale_ if isinstance(model, Huber) else 1e100
    losses = np.where(abs(errors) < delta, errors**2 / 2, delta * (abs(errors) - delta / 2))
    expected = losses @ relative_weights
    gradient = (errors.clip(-delta, delta) * relative_weights) @ A
    if isinstance(model, Ridge):
        expected += 7 * (coefs**2).sum(-1) / (2 * weights.sum())
        gradient[..., 1:] += 7 * coefs / objective.scale / weights.sum()
    if isinstance(model, Lasso):
        expected += 0.3 * abs(coefs).sum(-1)
    assert_allclose(objective.cost(thetas), multiplier * expected, rtol=1e-10)
    assert_allclose(objective.gradient(thetas), multiplier * gradient, atol=1e-9)
    variance = np.cov(y, aweights=weights, ddof=0)
    assert_allclose(
        objective.r_squared(thetas), 1 - errors**2 @ relative_weights / variance, rtol=1e-9
    )
    assert_allclose(objective.to_data(thetas) @ prepend_ones(X).T, thetas @ A.T, atol=1e-10)
    assert_allclose(objective.from_data(objective.to_data(thetas)), thetas, atol=1e-10)
    assert (objective.cost(objective.optimum + 1e-3 * thetas) > objective.optimal_cost).all()


def test_huber_cost_matches_direct_sum_on_low_rank_grid():
    X, y, _ = make_random_data(0, row_count=4500, feature_count=9)
    model = Huber().fit(X, y)
    grid = np.tile(model.objective_.optimum, (9, 9, 1))
    grid[..., 2] += np.linspace(-1, 1, 9)
    grid[..., 5] += np.linspace(-1, 1, 9)[:, None]
    abs_errors, delta = abs(grid @ prepend_ones(X).T - y), 1.345 * model.scale_
    losses = np.where(abs_errors < delta, abs_errors**2 / 2, delta * (abs_errors - delta / 2))
    assert_allclose(model.objective_.cost(grid), losses.mean(-1), rtol=1e-11)


@pytest.mark.parametrize("scaling", SCALINGS)
def test_hessian_matches_gram_matrix_of_scaled_features(scaling):
    X, y, _ = make_random_data(1, feature_count=3)
    X = np.column_stack([X, X[:, 0]])
    objective = LeastSquares().fit(X, y).objective_.rescaled(scaling)
    A = prepend_ones(scale_features(X, scaling))
    assert_allclose(objective.hessian, A.T @ A / len(y), atol=1e-12)
    _, smallest, *_, largest = np.linalg.eigvalsh(A.T @ A / len(y))
    assert_allclose([objective.flattest, objective.steepest], [smallest, largest])


@pytest.mark.parametrize(
    "name", ["timestamps", "nanoseconds", "small scale", "large scale", "mixed scales"]
)
def test_condition_number_matches_mpmath_on_unscaled_data(name):
    X, y = make_edge_cases()[name]
    with mpmath.workdps(120):
        A = mpmath.matrix(prepend_ones(X).tolist())
        eigenvalues = mpmath.eigsy(A.T * A, eigvals_only=True)
        expected = float(max(eigenvalues) / min(eigenvalues))
    assert LeastSquares().fit(X, y).objective_.condition_number == pytest.approx(expected)


def test_cost_is_accurate_near_perfect_fit():
    x = np.arange(50.0)
    objective = LeastSquares().fit(x, 1e6 + 3e5 * x).objective_
    assert objective.cost([1e6 + 2**-20, 3e5]) == pytest.approx(2.0**-41, rel=1e-6, abs=0)


def test_rescaled_returns_same_instance_for_equal_arguments():
    objective = Huber().fit(*make_classic_data()).objective_
    assert objective.rescaled("minmax", "mse") is objective.rescaled("minmax", "mse")
    assert objective.rescaled("none", "half_mse") is objective


def test_objective_releases_training_data_without_garbage_collection():
    X, y = make_classic_data()
    gc.disable()
    try:
        objective, X_reference = Huber().fit(X, y).objective_, weakref.ref(X)
        descend(objective.rescaled("standard"), batch_size=10, epochs=2)
        del X, objective
        assert X_reference() is None
    finally:
        gc.enable()
