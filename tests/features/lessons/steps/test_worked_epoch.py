import numpy as np
import pytest

from linreg_app.analysis.transforms import FitError
from linreg_app.features.lessons.steps.worked_epoch import (
    compute_worked_epoch,
    simplify_for_hand_calculation,
)
from tests.support.factories import build_analysis
from tests.support.lesson_cases import LESSON_COLUMNS, build_lesson_case


def test_compute_worked_epoch_matches_hand_calculation():
    analysis = build_analysis({"x": [0, 1, 2], "y": [1, 4, 7]})
    step = compute_worked_epoch(analysis.with_descent(scaling="none", learning_rate=0.1), 1)
    assert step.errors == pytest.approx([-1, -4, -7])
    assert (step.sum_of_squares, step.cost_before) == pytest.approx((66, 11))
    assert step.gradient_sums == pytest.approx([-12, -18])
    assert step.gradient == pytest.approx([-4, -6])
    assert step.theta_after == pytest.approx([0.4, 0.6])


@pytest.mark.parametrize(("cost", "divisor"), [("half_mse", 60), ("mse", 30)])
def test_compute_worked_epoch_sums_scaled_and_weighted_rows(cost, divisor):
    analysis = build_lesson_case("weights").with_descent(scaling="minmax", cost=cost)
    step = compute_worked_epoch(analysis, 7)
    X = np.c_[LESSON_COLUMNS["x"], LESSON_COLUMNS["z"]]
    A = np.c_[np.ones(30), (X - X.min(0)) / np.ptp(X, axis=0)]
    errors = A @ step.theta_before - LESSON_COLUMNS["y"]
    weights = LESSON_COLUMNS["weight"] / LESSON_COLUMNS["weight"].mean()
    assert step.errors == pytest.approx(errors[:4])
    assert step.weights == pytest.approx(weights[:4])
    assert step.sum_of_squares == pytest.approx(weights @ errors**2)
    assert step.gradient_sums == pytest.approx(A.T @ (weights * errors))
    assert step.cost_before == pytest.approx(weights @ errors**2 / divisor)


@pytest.mark.parametrize("optimizer", ["plain", "momentum", "nesterov", "adam", "backoff"])
@pytest.mark.parametrize("epoch", [1, 2, 9])
def test_compute_worked_epoch_update_leads_to_next_point_of_run(optimizer, epoch):
    rate = 50.0 if optimizer == "backoff" else 0.05
    analysis = build_lesson_case("two features").with_descent(
        optimizer=optimizer, learning_rate=rate, epochs=9
    )
    step = compute_worked_epoch(analysis, epoch)
    values = step.update.values
    direction = values["direction"]
    if optimizer == "adam":
        direction = direction / (np.sqrt(values["second_moment"]) + values["epsilon"])
    theta = step.theta_before - step.update.learning_rate * direction
    assert theta == pytest.approx(analysis.run.path[epoch], rel=1e-10)


def test_compute_worked_epoch_zeroes_rounding_noise_in_gradient_and_velocity():
    analysis = build_lesson_case("two features").with_descent(optimizer="momentum", epochs=2000)
    step = compute_worked_epoch(analysis, 2000)
    assert not step.gradient.any()
    assert not any(step.update.values[name].any() for name in ("gradient", "velocity", "direction"))


def test_compute_worked_epoch_clamps_epoch_to_last():
    assert compute_worked_epoch(build_lesson_case("classic").with_descent(epochs=5), 99).epoch == 5


def test_compute_worked_epoch_raises_when_first_step_overflows():
    with pytest.raises(FitError, match="rate"):
        compute_worked_epoch(build_lesson_case("huge").with_descent(learning_rate=1e100), 1)


def test_simplify_for_hand_calculation_removes_batches_decay_and_penalty():
    analysis = build_lesson_case("lasso").with_descent(batch_size=4, decay=True)
    path = simplify_for_hand_calculation(analysis).run.path
    assert np.array_equal(path, build_lesson_case("two features").run.path)
