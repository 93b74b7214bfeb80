import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.ensemble import HistGradientBoostingRegressor

from linreg_app.analysis.study import Inference
from linreg_app.features.model.baselines import compute_baseline_scores
from tests.support.cross_validation import compute_rmse, get_fold_splits
from tests.support.factories import build_fitted_model

X, NOISE = np.random.default_rng(0).normal(size=(2, 300))


@pytest.fixture(scope="module")
def fitted_models():
    signals = {"linear": 3 * X, "quadratic": X + 3 * X**2, "noise": 0 * X}
    return {name: build_fitted_model({"x": X, "y": y + NOISE}) for name, y in signals.items()}


@pytest.mark.parametrize(
    ("name", "outcome", "severity", "phrase"),
    [
        ("linear", "linear-sufficient", "good", "a linear model is adequate"),
        ("quadratic", "trees-better", "caution", "non-linear model does much better"),
        ("noise", "no-better-than-mean", "caution", "no better than predicting the mean"),
    ],
)
def test_compute_baseline_scores_classifies_model_against_baselines(
    fitted_models, name, outcome, severity, phrase
):
    scores = compute_baseline_scores(fitted_models[name], Inference())
    assert (scores.outcome, scores.severity) == (outcome, severity)
    assert phrase in scores.summary


@pytest.mark.parametrize("name", ["linear", "quadratic", "noise"])
def test_mean_baseline_predicts_training_mean_of_each_fold(fitted_models, name):
    fitted_model = fitted_models[name]
    y = fitted_model.frame["y"].to_numpy()
    expected = [
        compute_rmse(y[validation] - y[training].mean())
        for training, validation in get_fold_splits(fitted_model, Inference())
    ]
    scores = compute_baseline_scores(fitted_model, Inference())
    assert_allclose(scores.mean_baseline.rmse_by_fold, expected)


@pytest.mark.parametrize("inference", [Inference(), Inference(ordered_folds=True)])
def test_tree_baseline_matches_scikit_learn_fit_of_each_fold(fitted_models, inference):
    fitted_model = fitted_models["quadratic"]
    y, expected = fitted_model.frame["y"].to_numpy(), []
    for training, validation in get_fold_splits(fitted_model, inference):
        regressor = HistGradientBoostingRegressor(
            learning_rate=0.15,
            max_iter=50,
            max_leaf_nodes=4,
            min_samples_leaf=len(y[training]) // 25,
            max_bins=127,
        ).fit(X[training, None], y[training])
        expected.append(compute_rmse(y[validation] - regressor.predict(X[validation, None])))
    scores = compute_baseline_scores(fitted_model, inference)
    assert_allclose(scores.tree_baseline.rmse_by_fold, expected, rtol=1e-5)
