"""Time the six diagnostic checks against the same statistics from statsmodels.

Both sides start from a finished fit, and a second row includes the fit. The checks also compute
what statsmodels is not asked for: a curvature test for each feature, robust scales, and the grades.
"""

import sys
from typing import Any

import numpy as np
import pandas as pd
import statsmodels.api as sm
from statsmodels.stats.diagnostic import het_breuschpagan, linear_reset
from statsmodels.stats.outliers_influence import variance_inflation_factor
from statsmodels.stats.stattools import durbin_watson, jarque_bera

from benchmarks.caches import clear_results_except_fit
from benchmarks.timing import print_speedup_header, report_speedup, time_interleaved
from linreg.validation import Array
from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.study import FileSource, create_study
from linreg_app.features.diagnostics.collinearity.check import compute_variance_inflation
from linreg_app.features.diagnostics.independence.check import compute_autocorrelation_test
from linreg_app.features.diagnostics.influence.check import compute_influence_measures
from linreg_app.features.diagnostics.linearity.check import compute_curvature_tests
from linreg_app.features.diagnostics.normality.check import compute_normality_test
from linreg_app.features.diagnostics.registry import run_checks
from linreg_app.features.diagnostics.residuals import compute_residual_diagnostics
from linreg_app.features.diagnostics.variance.check import compute_heteroscedasticity_test
from linreg_app.tables import Table

TARGETS_BY_SHAPE = {(100_000, 10): 10.0, (1_000, 3): None, (5_000, 30): None, (1_000_000, 3): None}
"""The target speedup, if any, for each (row count, feature count)."""

type Statistics = dict[str, float | Array]


def generate_frame(row_count: int, feature_count: int) -> pd.DataFrame:
    """Return correlated features and a target with slight curvature and heteroscedasticity."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(row_count, feature_count)) + 0.5 * rng.normal(size=(row_count, 1))
    noise = rng.normal(size=row_count) * np.exp(0.1 * X[:, 0])
    y = X @ rng.normal(size=feature_count) + 0.05 * X[:, 0] ** 2 + noise
    return pd.DataFrame({f"x{index}": column for index, column in enumerate(X.T)} | {"y": y})


def fit_and_run_checks(frame: pd.DataFrame) -> Analysis:
    study = create_study(FileSource("", "synthetic"), "y", tuple(frame.columns[:-1]))
    analysis = Analysis(Table("synthetic", frame), study)
    run_checks(analysis)
    return analysis


def rerun_checks(analysis: Analysis) -> None:
    """Clear every cached result of `analysis` except the fit, and run the checks."""
    clear_results_except_fit(analysis)
    run_checks(analysis)


def compute_statistics(analysis: Analysis) -> Statistics:
    fitted_model = analysis.fitted_model
    curvature_tests = compute_curvature_tests(fitted_model)
    heteroscedasticity_test = compute_heteroscedasticity_test(fitted_model)
    assert heteroscedasticity_test
    vif = compute_variance_inflation(fitted_model).vif
    return {
        "RESET": next(test.statistic for test in curvature_tests if test.feature_name is None),
        "Durbin-Watson": compute_autocorrelation_test(fitted_model, None).durbin_watson,
        "Breusch-Pagan": heteroscedasticity_test.statistic,
        "VIF": np.array([vif[name,] for name in fitted_model.model.feature_names]),
        "Jarque-Bera": compute_normality_test(fitted_model).statistic,
        "leverage": compute_residual_diagnostics(fitted_model).leverage,
        "Cook's distance": compute_influence_measures(fitted_model).cooks_distance,
    }


def fit_baseline(frame: pd.DataFrame) -> Any:
    return sm.OLS(frame["y"].to_numpy(), sm.add_constant(frame.drop(columns="y").to_numpy())).fit()


def compute_baseline_statistics(fit: Any) -> Statistics:
    X, influence = fit.model.exog, fit.get_influence()
    return {
        "RESET": float(linear_reset(fit, power=3, use_f=True).fvalue),
        "Durbin-Watson": durbin_watson(fit.resid),
        "Breusch-Pagan": het_breuschpagan(fit.resid, sm.add_constant(fit.fittedvalues))[0],
        "VIF": np.array([variance_inflation_factor(X, index) for index in range(1, X.shape[1])]),
        "Jarque-Bera": jarque_bera(fit.resid)[0],
        "leverage": influence.hat_matrix_diag,
        "Cook's distance": influence.cooks_distance[0],
    }


def compare_with_baseline(row_count: int, feature_count: int, target: float | None) -> bool:
    """Check that the statistics agree, report the speedup, and return whether it meets `target`."""
    frame = generate_frame(row_count, feature_count)
    analysis, baseline_fit = fit_and_run_checks(frame), fit_baseline(frame)
    statistics = compute_statistics(analysis)
    for name, expected in compute_baseline_statistics(baseline_fit).items():
        np.testing.assert_allclose(statistics[name], expected, rtol=1e-6, atol=1e-15, err_msg=name)
    label = f"The six checks, {row_count:,} x {feature_count}"
    seconds, baseline_seconds = time_interleaved(
        lambda: rerun_checks(analysis), lambda: compute_baseline_statistics(baseline_fit)
    )
    is_met = report_speedup(label, "statsmodels", seconds, baseline_seconds, target)
    if target:
        seconds, baseline_seconds = time_interleaved(
            lambda: fit_and_run_checks(frame),
            lambda: compute_baseline_statistics(fit_baseline(frame)),
        )
        report_speedup(f"{label}, with the fit", "statsmodels", seconds, baseline_seconds)
    return is_met


def main() -> bool:
    print_speedup_header()
    results = [compare_with_baseline(*shape, target) for shape, target in TARGETS_BY_SHAPE.items()]
    return all(results)


if __name__ == "__main__":
    sys.exit(not main())
