import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn import linear_model
from sklearn.model_selection import TimeSeriesSplit, cross_val_score
from sklearn.preprocessing import StandardScaler

from linreg import Lasso, LeastSquares, Moments, Ridge, penalty_path
from linreg.linalg.penalty_solvers import compute_lasso_submodels
from tests.linreg.datasets import get_parameters, make_edge_cases, make_random_data, seeds

SKLEARN_MODELS = {
    Ridge: linear_model.Ridge,
    Lasso: lambda alpha, **options: linear_model.Lasso(alpha, tol=1e-14, max_iter=10**6, **options),
}


@pytest.mark.parametrize(
    ("model", "expected"),
    [(Lasso(1), [1.5, 1.5]), (Lasso(4), [6, 0]), (Ridge(1), [6 / 11, 20 / 11])],
)
def test_regularized_model_matches_hand_computed_fit(model, expected):
    assert_allclose(get_parameters(model.fit([1, 2, 3, 4, 5], [2, 4, 6, 8, 10])), expected)


@pytest.mark.parametrize("model_class", SKLEARN_MODELS)
@settings(max_examples=30)
@given(seeds, st.floats(0.001, 10), st.booleans(), st.booleans())
def test_regularized_model_matches_scikit_learn(
    model_class, seed, alpha, fit_intercept, standardize
):
    X, y, weights = make_random_data(seed)
    scaler = StandardScaler(with_mean=fit_intercept, with_std=standardize)
    scaler.fit(X, sample_weight=weights)
    reference_fit = SKLEARN_MODELS[model_class](alpha, fit_intercept=fit_intercept)
    reference_fit.fit(scaler.transform(X), y, weights)
    scaling = "standard" if standardize else "none"
    model = model_class(alpha, scaling, fit_intercept).fit(X, y, weights)
    assert_allclose(model.predict(X), reference_fit.predict(scaler.transform(X)), atol=1e-8)
    assert ((model.coef_ == 0) == (reference_fit.coef_ == 0)).all()


@pytest.mark.parametrize("model_class", SKLEARN_MODELS)
def test_regularized_model_equals_least_squares_at_zero_alpha(model_class):
    X, y = make_edge_cases()["duplicate columns"]
    expected = get_parameters(LeastSquares().fit(X, y))
    assert_allclose(get_parameters(model_class(0).fit(X, y)), expected)


@settings(max_examples=60)
@given(seeds, st.sampled_from(["duplicates", "wide", "levels", "ties", "correlated"]))
def test_lasso_satisfies_kkt_conditions_on_degenerate_data(seed, case):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(24, 8))
    X = {
        "duplicates": np.column_stack([X, X[:, :3], -2 * X[:, 3], X[:, 4] + X[:, 5]]),
        "wide": rng.normal(size=(24, 60)),
        "levels": np.hstack([np.eye(4)[np.arange(24) % 4], np.eye(6)[np.arange(24) // 4]]),
        "ties": rng.integers(2, size=(24, 40)).astype(float),
        "correlated": X[:, :1] + 1e-3 * X,
    }[case]
    y = np.round(2 * X[:, 0] + rng.normal(size=24))
    path = penalty_path(Lasso(), X, y, folds=2)
    X, y = X - X.mean(0), y - y.mean()
    alphas = np.append(path.alphas, 1e-6)[:, None]
    coefs = np.vstack([path.coefs, Lasso(1e-6).fit(X, y).coef_])
    # A feature's mean product with the residuals is at most alpha, with equality if it is active.
    correlations = (y - coefs @ X.T) @ X / 24
    assert (abs(correlations) <= alphas + 1e-9).all()
    assert (abs(correlations - alphas * np.sign(coefs))[coefs != 0] < 1e-9).all()


def test_lasso_path_matches_scikit_learn_when_features_leave_active_set():
    X, y, _ = make_random_data(2, row_count=45, feature_count=40)
    path = penalty_path(Lasso(), X, y)
    knots, _, coefs = linear_model.lars_path(X - X.mean(0), y - y.mean(), method="lasso")
    expected = np.transpose([np.interp(path.alphas, knots[::-1], coef[::-1]) for coef in coefs])
    assert ((path.coefs[:-1] != 0) & (path.coefs[1:] == 0)).any()
    assert_allclose(path.coefs, expected, atol=1e-8)


@pytest.mark.parametrize("separation", [1e-6, 1e-8, 1e-10])
def test_lasso_satisfies_kkt_conditions_on_nearly_duplicate_columns(separation):
    for seed in range(20):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(24, 1)) + separation * rng.normal(size=(24, 8))
        y = X[:, 0] + rng.normal(size=24)
        model = Lasso(1e-3).fit(X, y)
        correlations = (y - model.predict(X)) @ X / 24
        assert (abs(correlations) <= 1e-3 + 1e-11).all()
        assert (abs(correlations - 1e-3 * np.sign(model.coef_))[model.coef_ != 0] < 1e-11).all()


@settings(max_examples=15)
@given(seeds, st.sampled_from([0.01, 0.3]))
def test_compute_lasso_submodels_matches_scikit_learn_on_remaining_columns(seed, alpha):
    X, y, _ = make_random_data(seed, row_count=40, feature_count=8)
    index_sets = [np.array(indices) for indices in ([0], [7], [1, 2, 5], [0, 1, 2, 3, 4, 5, 6])]
    coefs = compute_lasso_submodels(Moments.of(X, y).covariance, np.ones(8), alpha, index_sets)
    for coef, indices in zip(coefs, index_sets, strict=True):
        expected = SKLEARN_MODELS[Lasso](alpha).fit(np.delete(X, indices, axis=1), y).coef_
        assert_allclose(np.delete(coef, indices), expected, atol=1e-8)
        assert not coef[indices].any()


@pytest.mark.parametrize("alpha", [1e-12, 1.0])
@pytest.mark.parametrize("name", ["duplicate columns", "more columns than rows", "mixed scales"])
def test_ridge_matches_mpmath_on_edge_cases(name, alpha):
    X, y = make_edge_cases()[name]
    with mpmath.workdps(100):
        A = mpmath.matrix([[1, *row] for row in X.tolist()])
        system = A.T * A + mpmath.diag([0] + [alpha] * X.shape[1])
        expected = [float(v) for v in mpmath.inverse(system) * (A.T * mpmath.matrix(y.tolist()))]
    assert_allclose(get_parameters(Ridge(alpha).fit(X, y)), expected, rtol=1e-9)


@pytest.mark.parametrize("model_class", SKLEARN_MODELS)
@pytest.mark.parametrize("fit_intercept", [True, False])
def test_penalty_path_learns_scaling_within_each_fold(model_class, fit_intercept):
    X, y, weights = make_random_data(1, row_count=50, feature_count=4)
    labels, alphas = np.array(list("abc"))[np.arange(50) % 3], [3, 0.3, 0.01]
    model = model_class(scaling="standard", fit_intercept=fit_intercept)
    path = penalty_path(model, X, y, weights, folds=labels, alphas=alphas)
    errors = np.empty((3, 3))
    for fold, label in enumerate("abc"):
        test, train = labels == label, labels != label
        Z = StandardScaler(with_mean=False).fit(X[train], sample_weight=weights[train]).transform(X)
        for column, alpha in enumerate(alphas):
            reference_fit = SKLEARN_MODELS[model_class](alpha, fit_intercept=fit_intercept)
            reference_fit.fit(Z[train], y[train], weights[train])
            squared_errors = (reference_fit.predict(Z[test]) - y[test]) ** 2
            errors[fold, column] = np.average(squared_errors, weights=weights[test])
    assert_allclose(path.cv_error, errors.mean(0))
    assert_allclose(path.cv_stderr, errors.std(0, ddof=1) / np.sqrt(3))
    assert path.best_alpha == alphas[errors.mean(0).argmin()]


@pytest.mark.parametrize("model_class", SKLEARN_MODELS)
@pytest.mark.parametrize("scales", [[1, 1, 1], [1e-6, 1, 1e6]])
def test_penalty_path_ranges_from_zero_to_least_squares(model_class, scales):
    X, y = make_edge_cases()["constant feature"]
    X = X * [*scales, 1]
    path, ols_coef = penalty_path(model_class(), X, y), LeastSquares().fit(X, y).coef_
    assert (abs(path.coefs[0]) <= 0.02 * abs(ols_coef)).all()
    assert_allclose(path.coefs[-1], ols_coef, rtol=0.02)
    model = model_class("cv").fit(X, y)
    assert model.alpha_ == path.best_alpha
    assert_allclose(model.coef_, path.coefs[path.cv_error.argmin()])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"folds": 1}, "at least 2"),
        ({"folds": [0, 1]}, "X has 3 rows"),
        ({"folds": [0, 0, 0]}, "different folds"),
        ({"alphas": [-1]}, "alphas"),
    ],
)
def test_penalty_path_rejects_invalid_folds_and_alphas(options, message):
    with pytest.raises(ValueError, match=message):
        penalty_path(Ridge(), [1, 2, 3], [1, 2, 4], **options)


def test_penalty_path_with_ordered_folds_matches_time_series_split():
    rng = np.random.default_rng(0)
    X, y, alphas = rng.normal(size=(60, 3)), rng.normal(size=60), [100.0, 10.0, 1.0]
    path = penalty_path(Ridge(), X, y, folds=np.arange(60) // 10, alphas=alphas, ordered=True)
    options = {"cv": TimeSeriesSplit(5), "scoring": "neg_mean_squared_error"}
    scores = [cross_val_score(linear_model.Ridge(alpha), X, y, **options) for alpha in alphas]
    np.testing.assert_allclose(path.cv_error, -np.mean(scores, axis=1))
    with pytest.raises(ValueError, match="ordered"):
        penalty_path(Ridge(), X, y, ordered=True)
