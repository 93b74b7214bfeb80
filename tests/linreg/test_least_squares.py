import json
import tracemalloc
from decimal import Decimal

import mpmath
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from linreg import GradientDescent, Huber, LeastSquares, Ridge, indicators
from tests.linreg.datasets import get_parameters, make_random_data, prepend_ones, seeds

NIST_DATASETS = (
    "Norris Pontius NoInt1 NoInt2 Filip Longley Wampler1 Wampler2 Wampler3 Wampler4 Wampler5"
)


def get_standard_errors(model):
    return np.append(model.intercept_stderr_, model.coef_stderr_)


def solve_with_mpmath(X, y, degree=1, fit_intercept=True):
    with mpmath.workdps(80):
        powers = range(1, degree + 1)
        A = mpmath.matrix(
            [[1] * fit_intercept + [mpmath.mpf(v) ** k for v in row for k in powers] for row in X]
        )
        solution = mpmath.inverse(A.T * A) * (A.T * mpmath.matrix(y.tolist()))
        return np.array([0.0] * (not fit_intercept) + [float(v) for v in solution])


@pytest.mark.parametrize("name", NIST_DATASETS.split())
def test_least_squares_matches_nist_certified_values(reference, name):
    certified = json.loads((reference / "nist/certified.json").read_text())[name]
    frame, spec = pd.read_csv(reference / "nist" / certified["file"]), certified["model"]
    model = LeastSquares(spec["intercept"], spec["degree"]).fit(frame[spec["predictors"]], frame.y)
    first_index = 0 if spec["intercept"] else 1
    assert_allclose(
        get_parameters(model)[first_index:], np.float64(certified["coefficients"]), rtol=1e-13
    )
    standard_errors = np.float64(certified["standard_errors"])
    assert_allclose(
        get_standard_errors(model)[first_index:],
        standard_errors,
        rtol=1e-12,
        atol=0 if standard_errors.any() else 1e-13,
    )
    residual_sd = np.sqrt(model.rss_ / model.residual_dof_)
    assert residual_sd == pytest.approx(float(certified["residual_sd"]), rel=1e-12, abs=1e-13)


def test_estimators_match_published_coefficients(reference):
    for case in json.loads((reference / "courses/published.json").read_text()):
        path = reference / "courses" / case["file"]
        target, features = case["target"], case["features"]
        frame = pd.read_csv(path, header=0 if path.suffix == ".csv" else None, na_values="?")
        degree = 2 if "horsepower^2" in features else 1
        X = frame[features[:1] if degree == 2 else features].dropna()
        y = (frame[2] / 1000 if target == "2/1000" else frame[target])[X.index]
        model = (
            GradientDescent(0.01, 1500, "none") if "method" in case else LeastSquares(True, degree)
        )
        parameters = get_parameters(model.fit(X, y))
        assert len(X) == case["n"]
        assert_allclose(parameters, case["recomputed"], rtol=1e-11)
        for value, published in zip(parameters, case["published_intercept_first"], strict=True):
            assert Decimal(value).quantize(Decimal(published)) == Decimal(published)


@settings(max_examples=40)
@given(seeds, st.booleans(), st.booleans())
def test_least_squares_matches_statsmodels(seed, fit_intercept, weighted):
    X, y, weights = make_random_data(seed)
    weights = weights if weighted else np.ones(len(y))
    model = LeastSquares(fit_intercept).fit(X, y, weights if weighted else None)
    design, first_index = (prepend_ones(X), 0) if fit_intercept else (X, 1)
    reference_fit = sm.WLS(y, design, weights).fit()
    assert_allclose(get_parameters(model)[first_index:], reference_fit.params, rtol=1e-9)
    assert_allclose(get_standard_errors(model)[first_index:], reference_fit.bse, rtol=1e-9)
    assert_allclose(model.predict(X), reference_fit.fittedvalues, atol=1e-10)
    assert (model.residual_dof_, model.rss_) == (
        reference_fit.df_resid,
        pytest.approx(reference_fit.ssr),
    )
    covariance = reference_fit.normalized_cov_params
    assert_allclose(
        model.unscaled_covariance_[first_index:, first_index:], covariance, rtol=1e-8, atol=1e-13
    )
    whitened = model.whiten(X)
    assert_allclose(whitened @ whitened.T, design @ covariance @ design.T, atol=1e-10)
    if fit_intercept:
        assert model.score(X, y, weights) == pytest.approx(reference_fit.rsquared)


@settings(max_examples=15)
@given(seeds, st.booleans())
def test_least_squares_matches_mpmath_on_badly_scaled_collinear_columns(seed, fit_intercept):
    X, y, _ = make_random_data(seed, row_count=20, feature_count=4)
    X = np.column_stack([X[:, 0] * 1e-12, X[:, 1] * 1e18, X[:, 2], X[:, 2] + 1e-9 * X[:, 3]])
    expected = solve_with_mpmath(X, y, fit_intercept=fit_intercept)
    assert_allclose(get_parameters(LeastSquares(fit_intercept).fit(X, y)), expected, rtol=1e-13)


@pytest.mark.parametrize("fit_intercept", [True, False])
@pytest.mark.parametrize("small_parameter_index", [None, 0, 1, 2])
def test_least_squares_keeps_13_digits_of_each_parameter_on_small_data(
    small_parameter_index, fit_intercept
):
    for seed in range(10):
        X, y, _ = make_random_data(seed, row_count=20, feature_count=2)
        if (index := small_parameter_index) is not None:
            parameter = solve_with_mpmath(X, y, fit_intercept=fit_intercept)[index]
            y = y - (1 - 10.0**-seed) * parameter * prepend_ones(X)[:, index]
        expected = solve_with_mpmath(X, y, fit_intercept=fit_intercept)
        assert_allclose(get_parameters(LeastSquares(fit_intercept).fit(X, y)), expected, rtol=1e-13)


@pytest.mark.parametrize("fit_intercept", [True, False])
@pytest.mark.parametrize("origin", [0, 2000, 1.7e6])
def test_polynomial_fit_matches_mpmath(origin, fit_intercept):
    X, y, _ = make_random_data(1, row_count=30, feature_count=2)
    X = X + np.array([origin, 0])
    model = LeastSquares(fit_intercept, degree=4).fit(X, y)
    assert_allclose(get_parameters(model), solve_with_mpmath(X, y, 4, fit_intercept), rtol=1e-13)


@pytest.mark.parametrize("separation", [1, 1e-3, 1e-7])
@pytest.mark.parametrize("feature_count", [3, 70])
def test_least_squares_matches_statsmodels_on_many_rows(feature_count, separation):
    X, y, weights = make_random_data(
        2, row_count=270_000 // feature_count, feature_count=feature_count
    )
    X[:, 1] = X[:, 0] + separation * X[:, 1]
    # statsmodels loses digits on nearly collinear columns, so it gets their scaled difference.
    decorrelated_X, back_transform = X.copy(), np.eye(feature_count + 1)
    decorrelated_X[:, 1] = (X[:, 1] - X[:, 0]) / separation
    back_transform[1:3, 2] = -1 / separation, 1 / separation
    model = LeastSquares().fit(X, y, weights)
    reference_fit = sm.WLS(y, prepend_ones(decorrelated_X), weights).fit()
    standard_errors = np.sqrt(
        np.diag(back_transform @ reference_fit.cov_params() @ back_transform.T)
    )
    assert_allclose(
        (get_parameters(model) - back_transform @ reference_fit.params) / standard_errors,
        0,
        atol=1e-5,
    )
    assert_allclose(get_standard_errors(model), standard_errors, rtol=1e-7)
    assert model.rss_ == pytest.approx(reference_fit.ssr, rel=1e-9)


def test_rss_is_accurate_for_near_perfect_fit_on_many_rows():
    X, noise, _ = make_random_data(3, row_count=100_000, feature_count=3)
    y = X @ [1, 2, 3] + 1e-8 * noise
    expected = sm.OLS(y, prepend_ones(X)).fit().ssr
    assert LeastSquares().fit(X, y).rss_ == pytest.approx(expected, rel=1e-6, abs=0)


def test_sample_weight_equals_repeated_rows():
    X, y, _ = make_random_data(4, row_count=30)
    repeats = np.arange(30) % 4
    for model in LeastSquares(), LeastSquares(degree=2), Ridge(3, "minmax"), Huber():
        repeated = get_parameters(model.fit(X.repeat(repeats, axis=0), y.repeat(repeats)))
        assert_allclose(get_parameters(model.fit(X, y, repeats)), repeated, rtol=1e-7)


def test_score_is_centered_without_intercept():
    x, y = [1, 2, 3], [11, 10, 12]
    model = LeastSquares(fit_intercept=False).fit(x, y)
    assert get_parameters(model) == pytest.approx([0, 4.785714])
    assert model.score(x, y) == pytest.approx(-21.178571)
    assert 1 - model.rss_ / np.dot(y, y) == pytest.approx(0.878474, abs=1e-6)


def test_least_squares_divides_slope_equally_among_dependent_columns():
    X = [[1, 3], [2, 4], [3, 5], [4, 6]]
    model = LeastSquares().fit(X, [2, 3, 5, 6])
    assert (model.dependent_, model.rank_, model.residual_dof_) == (((0, 1),), 2, 2)
    assert_allclose(model.predict(X), [1.9, 3.3, 4.7, 6.1])
    assert_allclose(model.coef_, [0.7, 0.7])


@pytest.mark.parametrize("row_count", [12, 50_000])
def test_dependent_groups_separate_unrelated_dependencies(row_count):
    a, b, c, d = make_random_data(5, row_count, 4)[0].T
    y = make_random_data(6, row_count)[1]
    milliseconds = 1.7e12 + 1e5 * c
    rounded_constant = np.where(a > a.mean(), 0.1 + 0.2, 0.3)
    X = np.column_stack([a, milliseconds, b, rounded_constant, a - b / 3, milliseconds / 1000, d])
    model = LeastSquares().fit(X, y)
    assert model.dependent_ == ((0, 2, 4), (1, 5), (3,))
    assert model.coef_[3] == 0
    expected = sm.OLS(y, prepend_ones(np.column_stack([a, b, c, d]))).fit()
    assert_allclose(model.predict(X), expected.fittedvalues, atol=1e-6)
    assert_allclose((model.whiten(X) ** 2).sum(1), expected.get_influence().hat_matrix_diag, 1e-5)


@pytest.mark.parametrize("shape", [(8, 20), (60, 500)])
def test_least_squares_returns_minimum_norm_solution_when_underdetermined(shape):
    X, y, _ = make_random_data(7, *shape)
    model = LeastSquares().fit(X, y)
    minimum_norm_coef = np.linalg.pinv((X - X.mean(0)) / X.std(0), rtol=1e-10) @ y
    assert_allclose(model.coef_ * X.std(0), minimum_norm_coef, atol=1e-10)
    assert (model.rank_, model.residual_dof_) == (len(y), 0)
    assert np.isnan(model.coef_stderr_).all()


def test_least_squares_fits_group_means_on_indicators():
    model = LeastSquares().fit(indicators([0, 0, 1, 1, 2, 2], 3), [1, 3, 4, 6, 9, 11])
    assert_allclose(get_parameters(model), [2, 3, 8])
    assert model.residual_dof_ == 3


@pytest.mark.parametrize("model", [LeastSquares(), Huber(), GradientDescent()], ids=type)
def test_estimator_fits_timestamps_accurately(model):
    x, y = 1_700_000_000_000 + np.array([0, 1000, 2000, 3000]), [1, 3, 5, 7]
    assert model.fit(x, y).coef_ == pytest.approx([0.002], rel=1e-12)
    assert model.score(x, y) == pytest.approx(1, abs=1e-14)


def test_polynomial_fit_predicts_timestamps_without_cancellation():
    t = np.linspace(-1, 1, 21)
    x, y = 1.7e12 + 1e4 * t, 1 + t - 2 * t**3
    assert_allclose(LeastSquares(degree=3).fit(x, y).predict(x), y, atol=1e-12)


def test_polynomial_fit_zeroes_and_reports_unidentifiable_powers():
    model = LeastSquares(degree=4).fit([0, 1, 2, 0, 1, 2], [1, 2, 5, 1, 2, 5])
    assert_allclose(get_parameters(model), [1, 0, 1, 0, 0], atol=1e-14)
    assert model.dependent_ == ((2,), (3,))


@pytest.mark.parametrize(
    "model", [LeastSquares(), Ridge("cv"), Huber(), GradientDescent()], ids=type
)
def test_estimator_does_not_copy_or_modify_features(model):
    X, y, _ = make_random_data(8, row_count=50_000, feature_count=40)
    X = np.asfortranarray(X)
    X.flags.writeable = y.flags.writeable = False
    tracemalloc.start()
    model.fit(X, y).predict(X)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < X.nbytes / 3


@pytest.mark.parametrize(("mean", "std"), [(15, 8), (37, 0.4), (0, 1)])
@pytest.mark.parametrize("degree", [1, 2])
def test_fit_detects_dependent_columns_at_float32_precision(mean, std, degree):
    rng = np.random.default_rng(0)
    celsius, other = rng.normal(mean, std, 200), rng.standard_normal(200)
    y = 2 * celsius + other + rng.standard_normal(200)
    X = np.column_stack([celsius, 1.8 * celsius + 32, other])
    expected = LeastSquares(degree=degree).fit(X, y)
    mixed_frames = [pd.DataFrame(X).astype({1: dtype}) for dtype in ("float32", "Float32")]
    for features in X.astype(np.float32), *mixed_frames:
        model = LeastSquares(degree=degree).fit(features, y)
        assert model.dependent_ == expected.dependent_ != ()
        assert model.coef_ == pytest.approx(expected.coef_, rel=1e-3)


def test_fit_keeps_correlated_float32_columns():
    year = np.arange(1990.0, 2021)
    model = LeastSquares().fit(np.float32(np.c_[year, year**2]), (year - 2000) ** 2)
    assert model.coef_ == pytest.approx([-4000, 1])


def test_fit_treats_float32_rounding_error_as_constant():
    x = np.arange(1, 41, dtype=np.float32)
    almost_constant = (x * np.float32(0.1)) / x
    assert np.ptp(almost_constant) > 0
    model = LeastSquares().fit(np.c_[x, almost_constant], np.sin(x))
    assert (model.dependent_, model.coef_[1]) == (((1,),), 0)
