from copy import replace

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.folds import get_folds
from linreg_app.analysis.study import example
from linreg_app.features.diagnostics.linearity.validation_curve import (
    build_best_degree_remedy,
    compute_validation_curve,
)


@pytest.fixture(scope="module")
def analysis():
    study = example("curve")
    return Analysis.of(replace(study, source=replace(study.source, rows=40)))


@pytest.mark.parametrize("degree", [1, 2, 6])
def test_compute_validation_curve_matches_refitting_each_fold(analysis, degree):
    fitted_model, inference = analysis.fitted_model, analysis.study.inference
    curve = compute_validation_curve(fitted_model, inference, "x")
    folds, y = get_folds(fitted_model, inference), fitted_model.fit.y
    X = np.polynomial.legendre.legvander(fitted_model.fit.X[:, 0] / 2 - 1, degree)[:, 1:]
    validation_residuals = [
        y[validation] - LinearRegression().fit(X[training], y[training]).predict(X[validation])
        for training, validation in map(folds.split_indices, folds.validation_block_ids)
    ]
    validation_rmse = np.sqrt(np.mean(np.concatenate(validation_residuals) ** 2))
    training_rmse = np.sqrt(np.mean((y - LinearRegression().fit(X, y).predict(X)) ** 2))
    assert curve.validation_rmse[degree - 1] == pytest.approx(validation_rmse)
    assert curve.training_rmse[degree - 1] == pytest.approx(training_rmse)


def test_compute_validation_curve_shows_overfitting_at_high_degree(analysis):
    curve = compute_validation_curve(analysis.fitted_model, analysis.study.inference, "x")
    assert (np.diff(curve.training_rmse) <= 0).all()
    assert curve.validation_rmse[-1] > 1.1 * curve.validation_rmse[1]


def test_build_best_degree_remedy_selects_true_degree(analysis):
    assert build_best_degree_remedy(analysis, "x").study.model.features[0].degree == 2
