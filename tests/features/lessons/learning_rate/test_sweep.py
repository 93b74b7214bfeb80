from copy import replace

import numpy as np
import pytest

from linreg_app.analysis.descent_runner import run_descent
from linreg_app.features.lessons.learning_rate.sweep import sweep_learning_rates
from linreg_app.features.lessons.setup import build_lesson_setup
from tests.support.lesson_cases import build_reference_design


def test_sweep_learning_rates_finds_fastest_stable_rate(example_analysis):
    setup = build_lesson_setup(example_analysis)
    sweep = sweep_learning_rates(example_analysis.fitted_model, setup)
    X, y = build_reference_design(example_analysis)
    limit = 2 / np.linalg.eigvalsh(X.T @ X / len(y))[-1]
    assert setup.stability_limit == pytest.approx(limit)
    assert sweep.learning_rates.max() < limit
    rates = np.linspace(0.3, 0.9999, 60) * limit
    assert sweep.min_epochs <= 1.01 * min(map(setup.compute_epochs_to_converge, rates))


def test_sweep_learning_rates_epochs_match_descent(example_analysis):
    setup = build_lesson_setup(example_analysis)
    sweep = sweep_learning_rates(example_analysis.fitted_model, setup)
    for rate, expected_epochs in [
        (sweep.fastest_rate, sweep.min_epochs),
        (sweep.learning_rates[60], sweep.epochs_to_converge[60]),
    ]:
        run = run_descent(setup.objective, replace(setup.descent, learning_rate=float(rate)))
        assert run.converged_at == expected_epochs
