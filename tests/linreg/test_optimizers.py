from typing import get_args

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from linreg import GradientDescent, Huber, Lasso, LeastSquares, Optimizer, Ridge
from linreg.optimizers import OPTIMIZERS
from tests.linreg.datasets import (
    OPTIMIZER_NAMES,
    SCALINGS,
    make_classic_data,
    make_random_data,
    prepend_ones,
    scale_features,
    seeds,
)


def compute_reference_path(
    A, y, weights, learning_rate, *, epochs, optimizer, cost_multiplier=1, batch_size=None, decay=0
):
    """Return the path from the textbook equations, with each gradient summed over rows of `A`."""
    batch_size, weights = batch_size or len(y), weights / weights.mean()

    def compute_cost(theta, rows):
        return cost_multiplier * weights[rows] @ (A[rows] @ theta - y[rows]) ** 2 / (2 * batch_size)

    def compute_gradient(theta, rows):
        errors = A[rows] @ theta - y[rows]
        return cost_multiplier * A[rows].T @ (weights[rows] * errors) / batch_size

    rng = np.random.default_rng(0)
    theta = velocity = m = v = np.zeros(A.shape[1])
    path, t, rate_multiplier = [theta], 0, 1
    for epoch in range(epochs):
        rate = learning_rate / (1 + decay * epoch)
        for rows in np.split(rng.permutation(len(y)), range(batch_size, len(y), batch_size)):
            gradient, t = compute_gradient(theta, rows), t + 1
            match optimizer:
                case "plain":
                    theta = theta - rate * gradient
                case "momentum":
                    velocity = 0.9 * velocity + gradient
                    theta = theta - rate * velocity
                case "nesterov":
                    lookahead = theta - rate * 0.9 * velocity
                    velocity = 0.9 * velocity + compute_gradient(lookahead, rows)
                    theta = theta - rate * velocity
                case "adam":
                    m, v = 0.9 * m + 0.1 * gradient, 0.999 * v + 0.001 * gradient**2
                    theta = theta - rate * m / (1 - 0.9**t) / (np.sqrt(v / (1 - 0.999**t)) + 1e-8)
                case "backoff":
                    step, cost = rate_multiplier * rate * gradient, compute_cost(theta, rows)
                    while compute_cost(theta - step, rows) > cost - 0.05 * step @ gradient:
                        step, rate_multiplier = step / 2, rate_multiplier / 2
                    theta = theta - step
        path.append(theta)
    return np.array(path)


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
@settings(max_examples=20)
@given(
    seed=seeds,
    scaling=st.sampled_from(SCALINGS),
    cost=st.sampled_from(["half_mse", "mse"]),
    batch_size=st.sampled_from([None, None, 1, 7]),
    decay=st.sampled_from([0, 0.1]),
)
def test_optimizer_matches_reference_loop(optimizer, seed, scaling, cost, batch_size, decay):
    X, y, weights = make_random_data(seed)
    weights = weights if scaling == "none" else np.ones(len(y))
    rate = 3.0 if optimizer == "backoff" else "auto"
    options = {"epochs": 12, "optimizer": optimizer, "batch_size": batch_size, "decay": decay}
    model = GradientDescent(rate, scaling=scaling, cost=cost, **options).fit(X, y, weights)
    A, multiplier = prepend_ones(scale_features(X, scaling)), 2 if cost == "mse" else 1
    expected = compute_reference_path(
        A, y, weights, model.learning_rate_, cost_multiplier=multiplier, **options
    )
    assert_allclose(model.scaled_path_, expected, atol=1e-9, rtol=0)
    assert_allclose(model.path_ @ prepend_ones(X).T, expected @ A.T, atol=1e-9, rtol=0)
    mse = np.average((expected @ A.T - y) ** 2, axis=1, weights=weights)
    assert_allclose(model.cost_history_, multiplier * mse / 2, rtol=1e-9)


def test_plain_optimizer_matches_reference_loop_over_many_rows_and_epochs():
    X, y, weights = make_random_data(1, row_count=3000, feature_count=14)
    model = GradientDescent(epochs=1100, scaling="none").fit(X, y, weights)
    expected = compute_reference_path(
        prepend_ones(X), y, weights, model.learning_rate_, epochs=1100, optimizer="plain"
    )
    assert_allclose(model.path_, expected, atol=1e-9, rtol=0)


def test_optimizer_table_matches_literal_type():
    assert tuple(OPTIMIZERS) == get_args(Optimizer)


@pytest.mark.parametrize(
    ("trait", "expected"),
    [
        ("uses_momentum", ["momentum", "nesterov"]),
        ("uses_lookahead", ["nesterov"]),
        ("uses_backtracking", ["backoff"]),
        ("is_adaptive", ["adam"]),
        ("is_linear", ["plain"]),
    ],
)
def test_optimizer_classes_declare_trait(trait, expected):
    assert [name for name, rule in OPTIMIZERS.items() if getattr(rule, trait)] == expected


@pytest.mark.parametrize("rate", [50, 64, 1e300])
@pytest.mark.parametrize("model", [LeastSquares(), Ridge(5), Lasso(0.2), Huber()], ids=type)
def test_backoff_converges_from_excessive_rate(model, rate):
    run = (
        GradientDescent(rate, 400, optimizer="backoff", model=model).fit(*make_classic_data()).run_
    )
    assert run.status == "converged"
    assert (np.diff(run.costs) <= 4e-16 * run.costs[:-1]).all()
    epochs, rates = zip(*run.cuts, strict=True)
    assert_array_equal(rates, rate / 2.0 ** np.arange(1, len(rates) + 1))
    assert max(epochs) <= run.converged_at
    assert 0.9 < rates[-1] < 4


@pytest.mark.parametrize("optimizer", OPTIMIZER_NAMES)
def test_optimizer_reaches_exact_zeros_with_lasso(optimizer):
    X, y, _ = make_random_data(4, row_count=80, feature_count=5)
    lasso = Lasso(0.4, "standard")
    descent_model = GradientDescent(optimizer=optimizer, model=lasso).fit(X, y)
    assert not hasattr(lasso, "coef_")
    assert 0 < np.count_nonzero(lasso.fit(X, y).coef_) < 5
    assert_array_equal(descent_model.coef_ == 0, lasso.coef_ == 0)
    assert_allclose(descent_model.coef_, lasso.coef_, atol=1e-6)
