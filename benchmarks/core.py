"""Time `linreg` against other implementations, and check that the results agree.

`python -m benchmarks.core` accepts group names: descent, exact, penalties, huber, batches.
"""

import sys
import warnings
from functools import partial

import numpy as np
import statsmodels.api as sm
from numpy.testing import assert_allclose
from sklearn import linear_model
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import PredefinedSplit

import linreg
from benchmarks.timing import print_speedup_header, report_speedup, time_interleaved
from linreg import GradientDescent, Huber, Lasso, LeastSquares, Ridge, indicators, penalty_path

LEARNING_RATE = 0.01


def generate_data(row_count, feature_count, kind="plain"):
    """Return X and y, with features of the `kind` "plain", "correlated" or "indicators"."""
    rng = np.random.default_rng(0)
    if kind == "indicators":
        level_count = feature_count - 4
        codes = rng.integers(level_count, size=row_count)
        X = np.column_stack([rng.normal(size=(row_count, 5)), indicators(codes, level_count)])
    else:
        X = rng.normal(size=(row_count, feature_count))
    if kind == "correlated":
        X = 0.3 * X + 0.95 * rng.normal(size=(row_count, 1))
    coef = rng.normal(size=feature_count) * (np.arange(feature_count) % 3 != 1)
    return np.ascontiguousarray(X), 4 + X @ coef + rng.normal(size=row_count)


def generate_cases(*cases):
    """Yield (label, X, y, *targets) for each (row count, feature count, kind, *targets)."""
    for row_count, feature_count, kind, *targets in cases:
        label = f"{row_count:,} x {feature_count}" + ("" if kind == "plain" else f", {kind}")
        yield label, *generate_data(row_count, feature_count, kind), *targets


def compare_with_baselines(label, function, baselines, assert_agree, rounds=7):
    """Report the speedup of `function` over each baseline, and yield whether it meets its target.

    `baselines` maps a name to a function and a target speedup. `assert_agree` is called with the
    result of `function` and that of each baseline.
    """
    functions = {label: function} | {name: baseline for name, (baseline, _) in baselines.items()}
    results = {}

    def store_result(name):
        results[name] = functions[name]()

    calls = (partial(store_result, name) for name in functions)
    seconds = dict(zip(functions, time_interleaved(*calls, rounds=rounds), strict=True))
    for name, (_, target) in baselines.items():
        assert_agree(results[label], results[name])
        yield report_speedup(label, name, seconds[label], seconds[name], target)


def get_theta(estimator):
    return np.append(estimator.intercept_, estimator.coef_)


def bind_fit(estimator, X, y):
    """Return a function that fits `estimator` to `X` and `y` and returns its parameters."""
    return lambda: get_theta(estimator.fit(X, y))


def run_textbook_descent(X, y, epochs):
    intercept, coef, costs = 0.0, np.zeros(X.shape[1]), []
    for _ in range(epochs):
        errors = X @ coef + intercept - y
        costs.append(errors @ errors / (2 * len(y)))
        coef = coef - LEARNING_RATE * (X.T @ errors) / len(y)
        intercept = intercept - LEARNING_RATE * errors.mean()
    return np.append(intercept, coef)


def measure_descent():
    for label, X, y, target in generate_cases(
        (1_000_000, 10, "plain", 300),
        (100, 1, "plain", 1.5),
        (20_000, 60, "indicators", None),
        (2_000, 500, "plain", None),
    ):
        yield from compare_with_baselines(
            f"1,000 epochs, {label}",
            bind_fit(GradientDescent(LEARNING_RATE, 1000, scaling="none"), X, y),
            {"Textbook loop": (partial(run_textbook_descent, X, y, 1000), target)},
            partial(assert_allclose, atol=1e-9),
            rounds=15,
        )
    for label, X, y, target in generate_cases(
        (1_000_000, 10, "plain", 4), (100_000, 60, "correlated", None)
    ):
        yield from compare_with_baselines(
            f"1,000 epochs, {label}",
            bind_fit(GradientDescent(optimizer="plain" if target else "momentum"), X, y),
            {"LinearRegression": (bind_fit(linear_model.LinearRegression(), X, y), target)},
            partial(assert_allclose, atol=1e-2),
        )


def measure_least_squares():
    def fit_with_standard_errors(X, y):
        estimator = LeastSquares().fit(X, y)
        intercept, intercept_stderr = [estimator.intercept_], [estimator.intercept_stderr_]
        return np.concatenate(
            [intercept, estimator.coef_, intercept_stderr, estimator.coef_stderr_]
        )

    def fit_statsmodels(design, y, method):
        result = sm.OLS(y, design, hasconst=True).fit(method=method)
        return np.concatenate([result.params, result.bse])

    for label, X, y, sklearn_target, statsmodels_target in generate_cases(
        (1_000_000, 10, "plain", 4, 10),
        (100, 1, "plain", None, 1),
        (3_000_000, 2, "plain", None, None),
        (100_000, 60, "indicators", None, None),
        (2_000, 500, "correlated", None, None),
    ):
        design = sm.add_constant(X)
        solvers = [partial(fit_statsmodels, design, y, method) for method in ("qr", "pinv")]
        fastest_solver = solvers[np.argmin(time_interleaved(*solvers, rounds=2))]
        yield from compare_with_baselines(
            f"Least squares with standard errors, {label}",
            partial(fit_with_standard_errors, X, y),
            {
                "LinearRegression": (
                    bind_fit(linear_model.LinearRegression(), X, y),
                    sklearn_target,
                ),
                "statsmodels OLS": (fastest_solver, statsmodels_target),
            },
            lambda actual, expected: assert_allclose(actual[: len(expected)], expected, atol=1e-9),
            rounds=7 if X.size > 1000 else 100,
        )


def assert_similar_predictions(X, theta, baseline_theta):
    """Assert that the fits differ by less than the noise, although their folds and alphas vary."""
    assert np.std(X @ (theta - baseline_theta)[1:]) < 0.2


def measure_penalties():
    for label, X, y, ridge_target, lasso_target in generate_cases(
        (100_000, 50, "plain", 25, 5),
        (100_000, 50, "correlated", 25, 5),
        (100_000, 50, "indicators", None, None),
        (200, 8, "correlated", None, 2),
        (2_000, 300, "plain", None, 2),
    ):
        fold_ids = np.arange(len(y)) % 5
        folds = PredefinedSplit(fold_ids)

        # RidgeCV is timed in its fastest mode, leave-one-out, and checked on the same folds.
        path = penalty_path(Ridge(), X, y, folds=fold_ids)
        for index in (0, 50, 99):
            alphas = path.alphas[[index, index]]
            baseline = linear_model.RidgeCV(alphas, cv=folds, scoring="neg_mean_squared_error")
            baseline.fit(X, y)
            assert_allclose(path.cv_error[index], -baseline.best_score_, rtol=1e-9)
            assert_allclose(path.coefs[index], baseline.coef_, atol=1e-9)
        yield from compare_with_baselines(
            f"Cross-validated ridge, {label}",
            bind_fit(Ridge("cv"), X, y),
            {"RidgeCV": (bind_fit(linear_model.RidgeCV(path.alphas), X, y), ridge_target)},
            partial(assert_similar_predictions, X),
        )

        # LassoCV is timed at its default tolerance, and checked at a tight one.
        path = penalty_path(Lasso(), X, y, folds=fold_ids)
        baseline = linear_model.LassoCV(alphas=path.alphas, cv=folds, tol=1e-12, max_iter=10**6)
        assert_allclose(path.cv_error, baseline.fit(X, y).mse_path_.mean(axis=1), rtol=1e-7)
        assert path.best_alpha == baseline.alpha_
        assert_allclose(Lasso(path.best_alpha).fit(X, y).coef_, baseline.coef_, atol=1e-6)
        yield from compare_with_baselines(
            f"Cross-validated lasso, {label}",
            bind_fit(Lasso("cv"), X, y),
            {"LassoCV": (bind_fit(linear_model.LassoCV(alphas=path.alphas), X, y), lasso_target)},
            partial(assert_similar_predictions, X),
        )


def measure_huber():
    def fit_statsmodels(design, y):
        return sm.RLM(y, design).fit().params

    for label, X, y, target in generate_cases(
        (100_000, 10, "plain", 6),
        (100, 1, "plain", None),
        (20_000, 60, "indicators", None),
        (2_000, 300, "plain", None),
    ):
        y[::25] += 20
        yield from compare_with_baselines(
            f"Huber, {label}",
            bind_fit(Huber(), X, y),
            {"statsmodels RLM": (partial(fit_statsmodels, sm.add_constant(X), y), target)},
            partial(assert_allclose, atol=1e-5),
        )


def run_minibatch_descent(X, y, batch_size, epochs):
    rng, intercept, coef = np.random.default_rng(0), 0.0, np.zeros(X.shape[1])
    for _ in range(epochs):
        permutation = rng.permutation(len(y))
        for start in range(0, len(y), batch_size):
            batch_indices = permutation[start : start + batch_size]
            X_batch = X[batch_indices]
            errors = X_batch @ coef + intercept - y[batch_indices]
            coef = coef - LEARNING_RATE * (X_batch.T @ errors) / batch_size
            intercept = intercept - LEARNING_RATE * errors.sum() / batch_size
    return np.append(intercept, coef)


def measure_minibatches():
    for shape, X, y, batch_size in generate_cases(
        (20_000, 1, "plain", 1), (20_000, 10, "plain", 1), (20_000, 10, "plain", 32)
    ):
        label = f"5 epochs of {batch_size}-row batches, {shape}"
        estimator = GradientDescent(LEARNING_RATE, 5, scaling="none", batch_size=batch_size)
        compare = partial(compare_with_baselines, label, bind_fit(estimator, X, y))
        numpy_loop = partial(run_minibatch_descent, X, y, batch_size, 5)
        yield from compare({"NumPy loop": (numpy_loop, None)}, assert_allclose)
        if batch_size == 1:
            baseline = linear_model.SGDRegressor(
                penalty=None,
                learning_rate="constant",
                eta0=LEARNING_RATE,
                max_iter=5,
                tol=None,
                random_state=0,
            )
            # SGDRegressor shuffles differently, so the fits agree only within the stochastic noise.
            assert_agree = partial(assert_allclose, atol=0.4)
            yield from compare({"SGDRegressor": (bind_fit(baseline, X, y), 0.1)}, assert_agree)


GROUPS = {
    "descent": measure_descent,
    "exact": measure_least_squares,
    "penalties": measure_penalties,
    "huber": measure_huber,
    "batches": measure_minibatches,
}


def main(group_names):
    # With its default settings, LassoCV does not converge on correlated columns, and warns often.
    warnings.simplefilter("ignore", ConvergenceWarning)
    # Some cases time a fixed number of epochs.
    warnings.simplefilter("ignore", linreg.ConvergenceWarning)
    print_speedup_header()
    results = [is_met for name in group_names or GROUPS for is_met in GROUPS[name]()]
    return all(results)


if __name__ == "__main__":
    sys.exit(not main(sys.argv[1:]))
