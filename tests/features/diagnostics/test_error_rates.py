"""The false positive rate and the power of the checks, estimated by seeded simulation.

LINREG_SIMULATIONS multiplies the number of data sets. `pytest -s` prints the rates.
"""

import os

import numpy as np
import pytest
from scipy.signal import lfilter

from linreg_app.features.diagnostics.registry import CHECKS
from tests.support.factories import build_analysis

SIMULATION_MULTIPLIER = int(os.environ.get("LINREG_SIMULATIONS", "1"))


def make_quadratic_errors(variance_fraction):
    """Return a sampler with curvature along the last feature, whose slope is the smallest."""

    def sample_errors(rng, X):
        quadratic = (X[:, -1] - X[:, -1].mean()) ** 2
        quadratic = (quadratic - quadratic.mean()) / quadratic.std()
        noise = rng.normal(size=len(X))
        return np.sqrt(variance_fraction) * quadratic + np.sqrt(1 - variance_fraction) * noise

    return sample_errors


def make_autoregressive_errors(autocorrelation):
    return lambda rng, X: lfilter([1], [1, -autocorrelation], rng.normal(size=len(X)))


def make_heteroscedastic_errors(std_ratio):
    """Return a sampler whose standard deviation grows by `std_ratio`, linearly in signal rank."""

    def sample_errors(rng, X):
        ranks = compute_signal(X).argsort().argsort() / (len(X) - 1)
        return (1 + (std_ratio - 1) * ranks) * rng.normal(size=len(X))

    return sample_errors


def sample_errors_with_outliers(rng, X):
    errors = rng.normal(size=len(X))
    outlier_indices = rng.choice(len(X), len(X) // 50, replace=False)
    errors[outlier_indices] = rng.choice([-6, 6], len(outlier_indices))
    return errors


def sample_normal_errors(rng, X):
    return rng.normal(size=len(X))


def compute_signal(X):
    return X @ (3.0 / np.arange(1, X.shape[1] + 1))


def estimate_rate(label, row_count, trial_count, sample_errors, predicate):
    """Return the fraction of simulated data sets whose Analysis satisfies `predicate`.

    Each has 1 to 5 uniform or normal features.
    """
    trial_count *= SIMULATION_MULTIPLIER
    match_count = 0
    for seed in range(trial_count):
        rng = np.random.default_rng([row_count, seed])
        shape = (row_count, 1 + seed % 5)
        X = rng.normal(size=shape) if seed % 2 else rng.uniform(0, 4, shape)
        columns = {f"x{index}": column for index, column in enumerate(X.T)}
        y = 4 + compute_signal(X) + sample_errors(rng, X)
        match_count += predicate(build_analysis(columns | {"y": y}))
    print(f"{label}, {row_count:,} rows: {match_count} of {trial_count}")
    return match_count / trial_count


def make_grade_predicate(grade, *check_ids):
    """Return a predicate that is true if any of `check_ids` gives an Analysis `grade`."""
    checks = [CHECKS[check_id] for check_id in check_ids]
    return lambda analysis: any(check.evaluate(analysis).grade == grade for check in checks)


@pytest.mark.parametrize(("row_count", "trial_count"), [(200, 300), (20_000, 60)])
@pytest.mark.slow
def test_checks_rarely_fail_on_normal_errors(row_count, trial_count):
    has_failure = make_grade_predicate("fail", *CHECKS)
    rate = estimate_rate("any failure", row_count, trial_count, sample_normal_errors, has_failure)
    assert rate <= 0.05


@pytest.mark.parametrize(("row_count", "trial_count"), [(200, 100), (20_000, 20)])
@pytest.mark.parametrize(
    ("check_id", "sample_errors"),
    [
        ("linearity", make_quadratic_errors(0.15)),
        ("independence", make_autoregressive_errors(0.4)),
        ("variance", make_heteroscedastic_errors(3)),
        ("influence", sample_errors_with_outliers),
    ],
)
@pytest.mark.slow
def test_check_detects_its_violation(check_id, sample_errors, row_count, trial_count):
    has_failure = make_grade_predicate("fail", check_id)
    rate = estimate_rate(f"{check_id} fails", row_count, trial_count, sample_errors, has_failure)
    assert rate >= 0.9


@pytest.mark.parametrize(
    ("check_id", "sample_errors"),
    [
        ("linearity", make_quadratic_errors(0.005)),
        ("independence", make_autoregressive_errors(0.05)),
        ("variance", make_heteroscedastic_errors(1.2)),
    ],
)
def test_check_passes_significant_but_negligible_violation(check_id, sample_errors):
    has_pass = make_grade_predicate("pass", check_id)
    assert estimate_rate(f"{check_id} passes", 20_000, 20, sample_errors, has_pass) == 1


def test_residual_checks_are_inconclusive_on_ten_rows():
    def is_inconclusive(analysis):
        checks = (check for check in CHECKS.values() if check.id != "collinearity")
        return all(check.evaluate(analysis).outcome == "small-sample" for check in checks)

    assert estimate_rate("small sample", 10, 100, sample_normal_errors, is_inconclusive) >= 0.95
