"""Data, statsmodels references and accessors that the tests of the diagnostic checks share."""

from copy import replace

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st

from linreg_app.features.diagnostics.registry import list_remedies, run_checks
from tests.support.factories import build_analysis
from tests.support.scene_assertions import get_panel


class RegressionCase:
    """A random regression with heavy tails, curvature and unequal variance, fitted twice.

    `fitted_model` is the app's fit and `wls` is that of statsmodels. `whitened_ols` is the
    equivalent unweighted fit of the rows multiplied by the square roots of their weights.
    """

    def __init__(self, seed, row_count, feature_count, is_weighted, has_intercept):
        rng = np.random.default_rng(seed)
        self.X = rng.normal(size=(row_count, feature_count)) + rng.normal(size=(row_count, 1)) + 1
        noise = rng.standard_t(5, row_count) * np.exp(0.2 * self.X[:, 0])
        self.y = self.X @ rng.uniform(0.5, 2, feature_count) + 0.1 * self.X[:, 0] ** 2 + noise
        self.weights = rng.uniform(0.2, 9, row_count) if is_weighted else np.ones(row_count)
        self.is_weighted = is_weighted
        self.time = rng.permutation(row_count)
        self.feature_names = [f"x{index}" for index in range(feature_count)]
        columns = dict(zip(self.feature_names, self.X.T, strict=True))
        columns |= {"y": self.y, "w": self.weights, "t": self.time}
        options = {"weights": "w" if is_weighted else None, "intercept": has_intercept}
        analysis = build_analysis(columns, features=self.feature_names, **options)
        self.fitted_model = analysis.fitted_model
        self.design = sm.add_constant(self.X) if has_intercept else self.X
        self.wls = sm.WLS(self.y, self.design, self.weights).fit()
        self.whitened_ols = sm.OLS(self.wls.model.wendog, self.wls.model.wexog).fit()


def with_random_cases(test):
    """Run `test` on 30 instances of RegressionCase, passed as `case`."""
    cases = st.builds(
        RegressionCase,
        seed=st.integers(0, 10**6),
        row_count=st.integers(15, 300),
        feature_count=st.integers(1, 5),
        is_weighted=st.booleans(),
        has_intercept=st.booleans(),
    )
    return settings(max_examples=30)(given(case=cases)(test))


def build_multiblock_case(is_weighted):
    """Return a case with enough rows that the checks process its design in several blocks."""
    return RegressionCase(1, 25_000, 4, is_weighted, has_intercept=True)


def build_huber_case():
    """Return the app's Huber fit and the statsmodels RLM fit of the same data."""
    case = RegressionCase(5, 200, 2, is_weighted=False, has_intercept=True)
    analysis = build_analysis({"a": case.X[:, 0], "b": case.X[:, 1], "y": case.y}, loss="huber")
    return analysis.fitted_model, sm.RLM(case.y, case.design).fit(tol=1e-12, conv="coefs")


def approximate_statistic(expected):
    """Return `expected` with the tolerance for comparisons against statsmodels."""
    return pytest.approx(expected, rel=1e-6, abs=1e-12)


def generate_linear_data(row_count=200):
    """Return a uniform feature, the mean of a target linear in it, and standard normal noise."""
    rng = np.random.default_rng(0)
    x = rng.uniform(1, 5, row_count)
    return x, 10 + 3 * x, rng.normal(size=row_count)


def with_model_options(analysis, **options):
    """Return `analysis` with `options` replaced in its model."""
    model = replace(analysis.study.model, **options)
    return analysis.with_study(analysis.study.with_model_and_default_descent(model))


def get_grades(analysis):
    return {check_id: result.grade for check_id, result in run_checks(analysis).items()}


def get_failed_checks(analysis):
    return {check_id for check_id, grade in get_grades(analysis).items() if grade == "fail"}


def get_remedy(analysis, check_id, remedy_id):
    return next(remedy for remedy in list_remedies(analysis, check_id) if remedy.id == remedy_id)


def apply_remedy(analysis, check_id, remedy_id):
    return analysis.with_study(get_remedy(analysis, check_id, remedy_id).study)


def get_row_coordinates(scene, panel_id):
    """Return x and y of the row-linked trace in the panel `panel_id` of `scene`."""
    traces = get_panel(scene, panel_id).figure["data"]
    trace = next(trace for trace in traces if trace.get("meta") == "rows")
    return trace["x"], trace["y"]


def compute_line_residuals(analysis):
    """Return the residuals of NumPy's line through the columns x and y of `analysis`."""
    x, y = analysis.table.frame["x"], analysis.table.frame["y"]
    return (y - np.polyval(np.polyfit(x, y, 1), x)).to_numpy()
