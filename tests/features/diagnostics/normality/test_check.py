import numpy as np
import pytest
from statsmodels.stats.stattools import jarque_bera

from linreg_app.features.diagnostics.normality.check import (
    compute_normality_test,
    evaluate_normality,
)
from tests.support.diagnostics_cases import (
    approximate_statistic,
    build_huber_case,
    generate_linear_data,
    with_random_cases,
)
from tests.support.factories import build_analysis


@with_random_cases
def test_compute_normality_test_matches_statsmodels(case):
    test = compute_normality_test(case.fitted_model)
    actual = test.statistic, test.p_value, test.skewness, test.excess_kurtosis + 3
    assert actual == approximate_statistic(jarque_bera(case.wls.wresid))


def test_compute_normality_test_uses_unclipped_residuals_under_huber():
    fitted_model, rlm = build_huber_case()
    expected = jarque_bera(rlm.resid)[0]
    assert compute_normality_test(fitted_model).statistic == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(
    ("distribution", "expected"),
    [
        ("laplace", ("caution", "large-sample", "Hardly matters")),
        ("exponential", ("fail", "violation", "Skew")),
    ],
)
def test_evaluate_normality_fails_skew_but_not_heavy_tails_in_large_sample(distribution, expected):
    x, mean, _ = generate_linear_data(3000)
    errors = getattr(np.random.default_rng(1), distribution)(size=3000)
    result = evaluate_normality(build_analysis({"x": x, "y": mean + errors}))
    assert (result.grade, result.outcome, result.headline) == expected
    assert "prediction intervals" in result.message
