import numpy as np
import pytest

from linreg_app.features.lessons.learning_rate.backtracking import (
    compare_backtracking,
    compute_rejected_steps,
)
from linreg_app.features.lessons.setup import build_lesson_setup
from tests.support.lesson_cases import build_reference_design


def run_plain_and_backoff(analysis):
    comparison = compare_backtracking(analysis.fitted_model, build_lesson_setup(analysis), 5.0)
    return [labeled_run.run for labeled_run in comparison.labeled_runs]


def test_compare_backtracking_converges_at_rate_where_plain_descent_diverges(example_analysis):
    plain, backoff = run_plain_and_backoff(example_analysis)
    assert plain.learning_rate == backoff.learning_rate
    assert (plain.status, backoff.status) == ("diverged", "converged")
    assert (np.diff(backoff.costs) <= 1e-12 * backoff.costs[0]).all()


def test_compute_rejected_steps_uses_rate_before_halving(example_analysis):
    _, run = run_plain_and_backoff(example_analysis)
    X, y = build_reference_design(example_analysis)
    epoch, halved_rate = run.cuts[0]
    theta = run.path[epoch - 1]
    expected = theta - 2 * halved_rate * X.T @ (X @ theta - y) / len(y)
    starts, ends = compute_rejected_steps(run)
    assert len(starts) == len(ends) == len(run.cuts)
    assert (starts[0] == theta).all()
    assert ends[0] == pytest.approx(expected, abs=1e-8 * np.abs(expected).max())
