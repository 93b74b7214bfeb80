import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from linreg import Huber, Lasso, LeastSquares, Ridge, descend, progress
from linreg.descent import replay_epoch
from linreg.optimizers import make_optimizer
from tests.linreg.datasets import (
    OPTIMIZER_NAMES,
    get_parameters,
    make_classic_data,
    make_random_data,
    prepend_ones,
)


@pytest.mark.parametrize("optimizer", OPTIMIZER_NAMES)
@pytest.mark.parametrize("batch_size", [1, 32])
def test_descend_with_mini_batches_converges_only_with_decay(optimizer, batch_size):
    objective = LeastSquares().fit(*make_classic_data()).objective_.rescaled("standard")
    options = {"optimizer": optimizer, "batch_size": batch_size}
    constant_rate_run = descend(objective, epochs=100, **options)
    assert objective.converged(constant_rate_run.path[-20:]).mean() < 0.5
    assert constant_rate_run.costs[-1] < 2 * objective.optimal_cost
    assert descend(objective, decay="auto", until_converged=True, **options).converged_at < 400


@pytest.mark.parametrize("optimizer", OPTIMIZER_NAMES)
@pytest.mark.parametrize("batch_size", [None, 16])
@pytest.mark.parametrize("fit_intercept", [True, False])
def test_descend_converges_to_exact_fit_of_every_model(optimizer, batch_size, fit_intercept):
    X, y, weights = make_random_data(3, row_count=60, feature_count=2)
    X = X - X.mean(0) + 0.3 * X.std(0)
    for model in (
        LeastSquares(fit_intercept, degree=2),
        Ridge(20, "standard", fit_intercept),
        Lasso(0.3, "standard", fit_intercept),
        Huber(fit_intercept),
    ):
        objective = model.fit(X, y, weights).objective_.rescaled("standard", "mse")
        options = {
            "optimizer": optimizer,
            "batch_size": batch_size,
            "decay": "auto",
            "epochs": 20_000,
        }
        run = descend(objective, until_converged=True, **options)
        assert run.status == "converged"
        parameter_error = objective.to_data(run.path[-1]) - get_parameters(model)
        terms = (
            X if len(parameter_error) == 3 else np.column_stack([x**k for x in X.T for k in (1, 2)])
        )
        assert np.sqrt(np.mean((prepend_ones(terms) @ parameter_error) ** 2)) < 0.005 * y.std()


@pytest.mark.parametrize("optimizer", OPTIMIZER_NAMES)
def test_descend_until_converged_stops_soon_after_final_convergence(optimizer):
    objective = LeastSquares().fit(*make_classic_data()).objective_
    full_run = descend(objective, optimizer=optimizer, epochs=3000)
    stopped_run = descend(objective, optimizer=optimizer, epochs=3000, until_converged=True)
    assert stopped_run.converged_at == full_run.converged_at
    assert full_run.converged_at < len(stopped_run.path) < 1.5 * full_run.converged_at
    assert_array_equal(stopped_run.path, full_run.path[: len(stopped_run.path)])


@pytest.mark.parametrize("batch_size", [None, 1])
def test_descend_reports_progress_and_stops_when_callback_raises(monkeypatch, batch_size):
    monkeypatch.setattr(progress, "PROGRESS_INTERVAL_SECONDS", 0)
    X, y, _ = make_random_data(5, row_count=60_000, feature_count=4)
    objective, fractions = LeastSquares().fit(X, y).objective_, []

    def record_progress(fraction):
        fractions.append(fraction)
        if len(fractions) == 3:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        descend(objective, epochs=100_000, batch_size=batch_size, progress=record_progress)
    assert 0 <= fractions[0] < fractions[1] < fractions[2] < (1e-5 if batch_size else 0.1)


@pytest.mark.parametrize("name", OPTIMIZER_NAMES)
@pytest.mark.parametrize("model", [LeastSquares(), Lasso(0.2)], ids=type)
def test_replay_epoch_reproduces_each_step(model, name):
    objective = model.fit(*make_classic_data()).objective_
    run = descend(objective, optimizer=name, momentum=0.8, decay=0.1, epochs=4)
    optimizer = make_optimizer(name, objective, 0.8)
    expected_state = optimizer.init_state(run.path[0])
    for epoch in range(1, 5):
        replay = replay_epoch(run, optimizer, epoch)
        theta = run.path[epoch - 1] - replay.step_size * replay.direction
        theta = objective.apply_proximal_operator(theta, replay.step_size)
        assert_array_equal(theta, run.path[epoch])
        np.testing.assert_equal(replay.state_before, expected_state)
        expected_state = replay.state_after


def test_replay_epoch_returns_lookahead_gradient_for_nesterov():
    objective = LeastSquares().fit(*make_classic_data()).objective_
    run = descend(objective, learning_rate=0.1, optimizer="nesterov", epochs=3)
    replay = replay_epoch(run, make_optimizer("nesterov", objective, 0.9), 3)
    assert_allclose(replay.state_before, (run.path[1] - run.path[2]) / 0.1)
    lookahead = run.path[2] - 0.1 * 0.9 * replay.state_before
    assert_allclose(replay.gradient, objective.gradient(lookahead))


@pytest.mark.parametrize("epoch", [0, 4])
def test_replay_epoch_rejects_epoch_outside_run(epoch):
    objective = LeastSquares().fit(*make_classic_data()).objective_
    with pytest.raises(ValueError, match=f"epoch must be from 1 to 3, not {epoch}"):
        replay_epoch(descend(objective, epochs=3), make_optimizer("plain", objective, 0.9), epoch)
