from copy import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Lasso, LinearRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from linreg_app.analysis.cross_validation import cross_validate_model
from linreg_app.analysis.study import Feature, Inference
from tests.support.cross_validation import compute_rmse, get_fold_splits
from tests.support.error_assertions import raises_fit_error
from tests.support.factories import EDGE_CASES, build_fitted_model
from tests.support.reference_models import SEEDS, build_reference_case

RANDOM_FOLDS, ORDERED_FOLDS = Inference(), Inference(ordered_folds=True)


@pytest.mark.parametrize("inference", [RANDOM_FOLDS, ORDERED_FOLDS], ids=["random", "ordered"])
@pytest.mark.parametrize("seed", SEEDS)
def test_cross_validate_model_matches_statsmodels_refit_of_each_fold(seed, inference):
    case = build_reference_case(seed)
    residuals_by_fold = []
    for training, validation in get_fold_splits(case.fitted_model, inference):
        training_frame, validation_frame = case.frame.iloc[training], case.frame.iloc[validation]
        X = case.build_design_matrix(training_frame)
        if np.linalg.matrix_rank(X) < X.shape[1]:
            # The solution is not unique, and different solutions predict differently.
            residuals_by_fold.append([np.nan])
            continue
        coefficients = case.build_statsmodels_wls(training_frame).fit(method="qr").params
        predicted = case.build_design_matrix(validation_frame) @ coefficients
        residuals_by_fold.append(validation_frame["y"] - case.invert_target_transform(predicted))
    expected = np.array([compute_rmse(residuals) for residuals in residuals_by_fold])
    is_full_rank = ~np.isnan(expected)
    result = cross_validate_model(case.fitted_model, inference)
    assert_allclose(result.rmse_by_fold[is_full_rank], expected[is_full_rank], rtol=1e-6)
    if inference is RANDOM_FOLDS:
        residuals = np.concatenate(residuals_by_fold)
        assert result.validation_errors.rmse == pytest.approx(compute_rmse(residuals))
        assert result.validation_errors.mae == pytest.approx(np.abs(residuals).mean())


@pytest.mark.parametrize(
    ("model_settings", "estimator"),
    [
        ({}, LinearRegression()),
        ({"loss": "ridge", "alpha": 9.0}, Ridge(9.0)),
        ({"loss": "lasso", "alpha": 0.2}, Lasso(0.2, tol=1e-12)),
    ],
    ids=["squares", "ridge", "lasso"],
)
def test_cross_validate_model_fits_imputation_and_scaling_per_fold(model_settings, estimator):
    rng = np.random.default_rng(3)
    X = rng.lognormal(size=(50, 3)) * [1, 10, 100]
    y = X @ [1, 0.1, 0] + rng.normal(size=50)
    X[rng.random(X.shape) < 0.2] = np.nan
    columns = {**dict(zip("abc", X.T, strict=True)), "y": y}
    fitted_model = build_fitted_model(columns, fill=True, **model_settings)
    pipeline = make_pipeline(SimpleImputer(strategy="median"), StandardScaler(), estimator)
    expected = [
        compute_rmse(y[validation] - pipeline.fit(X[training], y[training]).predict(X[validation]))
        for training, validation in get_fold_splits(fitted_model, RANDOM_FOLDS)
    ]
    assert_allclose(cross_validate_model(fitted_model, RANDOM_FOLDS).rmse_by_fold, expected)


@pytest.mark.parametrize("rare_level", ["a", "z"])
def test_cross_validate_model_predicts_unseen_level_as_most_frequent_level(rare_level):
    levels = np.array(["m"] * 14 + ["n"] * 5 + [rare_level])
    y = np.select([levels == "m", levels == "n"], [1.0, 5.0], 21.0)
    result = cross_validate_model(build_fitted_model({"g": levels, "y": y}), RANDOM_FOLDS)
    assert result.validation_errors.mae == pytest.approx((21 - 1) / 20)


def test_cross_validate_model_validates_other_model_on_same_rows():
    case = build_reference_case(0)
    other_model = replace(case.model.with_feature("a", knots=2), estimate_weights=True)
    other_analysis = case.analysis.with_study(case.analysis.study.with_model(other_model))
    expected = cross_validate_model(other_analysis.fitted_model, RANDOM_FOLDS)
    result = cross_validate_model(case.fitted_model, RANDOM_FOLDS, other_model)
    assert result.validation_errors == expected.validation_errors


def test_cross_validate_model_gives_finite_error_for_extreme_extrapolation():
    x = np.r_[np.arange(1.0, 40.0), 1e12]
    fitted_model = build_fitted_model({"x": x, "y": 2 + np.sin(x)}, "y", [Feature("x", degree=10)])
    assert 1e9 < cross_validate_model(fitted_model, RANDOM_FOLDS).validation_errors.rmse < np.inf


def test_cross_validate_model_rejects_too_few_rows():
    fitted_model = build_fitted_model(EDGE_CASES["three rows"])
    with raises_fit_error("too-few-rows") as error_info:
        cross_validate_model(fitted_model, RANDOM_FOLDS)
    assert "4 rows" in str(error_info.value)
