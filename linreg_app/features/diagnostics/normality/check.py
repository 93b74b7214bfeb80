"""The normality check: the skewness and kurtosis of the residuals, and their practical effect."""

import math
from dataclasses import dataclass

import numpy as np

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.fitted_model import FittedModel
from linreg_app.common.caching import cache_last_result
from linreg_app.common.formatting import format_count, format_number
from linreg_app.features.diagnostics.base import (
    Check,
    CheckMessages,
    CheckResult,
    EffectSize,
    Remedy,
    format_bounded_percent,
    format_test_statistic,
    get_inconclusive_result,
    grade_effect,
)
from linreg_app.features.diagnostics.remedies import (
    build_huber_remedy,
    build_target_transform_remedy,
)
from linreg_app.features.diagnostics.residuals import compute_residual_diagnostics

FAILURE_SKEWNESS = 1.0
FAILURE_EXCESS_KURTOSIS = 2.0
MAX_TAIL_ASYMMETRY = 0.03
"""The difference between the two tail fractions from which a 95% interval is unreliable."""
_SMALL_SAMPLE_CONSEQUENCE = (
    "These rows are too few to average that out, so p-values and intervals are only rough."
)


@dataclass(frozen=True)
class NormalityTest:
    """The Jarque-Bera test of the residuals, with their shape statistics."""

    skewness: float
    excess_kurtosis: float
    statistic: float
    p_value: float
    lower_tail_fraction: float
    """The fraction of residuals below -1.96 standard deviations."""
    upper_tail_fraction: float
    """The fraction of residuals above 1.96 standard deviations."""


@cache_last_result
def compute_normality_test(fitted_model: FittedModel) -> NormalityTest:
    """Test the residuals of `fitted_model` for normality, omitting unit-leverage rows."""
    residuals = compute_residual_diagnostics(fitted_model)
    values = residuals.drop_unit_leverage_rows(residuals.standardized)
    row_count, centered = len(values), values - values.mean()
    squares = np.square(centered)
    variance = max(float(squares.mean()), 1e-24)
    skewness = float(squares @ centered) / row_count / variance**1.5
    excess_kurtosis = float(squares @ squares) / row_count / variance**2 - 3
    statistic = row_count / 6 * (skewness**2 + excess_kurtosis**2 / 4)
    return NormalityTest(
        skewness,
        excess_kurtosis,
        statistic,
        p_value=math.exp(-statistic / 2),
        lower_tail_fraction=np.count_nonzero(values < -1.96) / row_count,
        upper_tail_fraction=np.count_nonzero(values > 1.96) / row_count,
    )


def evaluate_normality(analysis: Analysis) -> CheckResult:
    """Grade the residuals of `analysis` by their skewness and excess kurtosis."""
    residuals = compute_residual_diagnostics(analysis.fitted_model)
    if inconclusive_result := get_inconclusive_result(residuals):
        return inconclusive_result
    test = compute_normality_test(analysis.fitted_model)
    statistics = {
        "Jarque-Bera": format_test_statistic(test.statistic, test.p_value),
        "Skew": format_number(round(test.skewness, 2)),
        "Excess kurtosis": format_number(round(test.excess_kurtosis, 2)),
    }
    relative_skewness = abs(test.skewness) / FAILURE_SKEWNESS
    relative_kurtosis = abs(test.excess_kurtosis) / FAILURE_EXCESS_KURTOSIS
    if relative_skewness >= min(relative_kurtosis, 1.0):
        side = "above" if test.skewness > 0 else "below"
        violation_name = "skew"
        observation = f"The residuals are skewed: the large ones lie {side} the fit."
    elif test.excess_kurtosis > 0:
        violation_name = "heavy tails"
        observation = "Large residuals are more common than in a normal distribution."
    else:
        violation_name = "light tails"
        observation = "Large residuals are rarer than in a normal distribution."
    coverage = (
        f"95% prediction intervals would miss {format_bounded_percent(test.lower_tail_fraction)} "
        f"of rows below and {format_bounded_percent(test.upper_tail_fraction)} above, in place of "
        "2.5% each."
    )
    # By the central limit theorem the coefficients become normal; skewed errors need more rows.
    is_asymptotic = residuals.dof >= 100 + 25 * test.skewness**2
    messages = CheckMessages(
        violation_name,
        observation,
        f"So {coverage}" if is_asymptotic else _SMALL_SAMPLE_CONSEQUENCE,
        "Close to normal",
        "The skew and the tails of the residuals show no clear departure from a normal "
        "distribution.",
    )
    effect = EffectSize(max(relative_skewness, relative_kurtosis), 0.5, 1.0, test.p_value)
    result = grade_effect(residuals, effect, messages, statistics)
    if not result.is_violation:
        return result
    if residuals.is_robust and test.excess_kurtosis > 0:
        message = f"{observation} Huber's loss limits their influence."
        return result.with_grade("handled", "robust-loss", "Allowed for", message)
    tail_asymmetry = abs(test.upper_tail_fraction - test.lower_tail_fraction)
    if is_asymptotic and tail_asymmetry < MAX_TAIL_ASYMMETRY:
        rows = format_count(residuals.row_count, "row")
        message = f"{observation} With {rows} that hardly matters to the coefficients; {coverage}"
        return result.with_grade("caution", "large-sample", "Hardly matters", message)
    return result


def propose_normality_remedies(analysis: Analysis) -> list[Remedy]:
    """Return the remedies for non-normal residuals in `analysis`, the most likely to help first."""
    transform_remedies = [
        build_target_transform_remedy(analysis, "log"),
        build_target_transform_remedy(analysis, "sqrt"),
    ]
    # Both transforms compress only high values, so they suit only positive skewness.
    if (
        get_inconclusive_result(compute_residual_diagnostics(analysis.fitted_model))
        or compute_normality_test(analysis.fitted_model).skewness > 0
    ):
        return [*transform_remedies, build_huber_remedy(analysis)]
    return [build_huber_remedy(analysis), *transform_remedies]


CHECK = Check(
    "normality",
    "Normal residuals",
    "Are the errors normally distributed?",
    "Intervals assume normally distributed errors. If they are, the sorted residuals lie along "
    "the straight line of the Q-Q plot. With a few hundred rows this matters only to the "
    "interval for a single prediction.",
    evaluate_normality,
    propose_normality_remedies,
)
