import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.ensemble import HistGradientBoostingRegressor

from linreg_app.features.model.tree_prediction import MAX_TREE_BINS, predict_with_trees


def generate_rows(row_count, seed, level_count):
    """Return a continuous, a tied, a categorical and an incomplete feature, and a target."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(row_count, 4))
    X[:, 1], X[:, 2] = (
        rng.integers(6, size=row_count) / 2,
        rng.integers(level_count, size=row_count),
    )
    X[rng.random(row_count) < 0.2, 3] = np.nan
    return X, X[:, 0] * X[:, 1] + X[:, 2] % 3 + np.nan_to_num(X[:, 3], nan=4.0)


@pytest.mark.parametrize(
    ("row_count", "max_leaf_count", "has_category"),
    [(1500, 32, True), (1500, 24, False), (60, 4, True), (5, 4, False)],
)
def test_predict_with_trees_matches_scikit_learn(row_count, max_leaf_count, has_category):
    regressor = HistGradientBoostingRegressor(
        max_iter=12,
        max_leaf_nodes=max_leaf_count,
        min_samples_leaf=5,
        max_bins=MAX_TREE_BINS,
        categorical_features=[False, False, has_category, False],
    ).fit(*generate_rows(row_count, seed=0, level_count=40))
    # The new rows have unseen levels, values on a threshold, and values missing only here.
    X, _ = generate_rows(9000, seed=1, level_count=45)
    X[::3, 1] += 0.25
    X[:3, 0] = np.nan, 1e300, -1e300
    assert_allclose(predict_with_trees(regressor, X), regressor.predict(X), atol=1e-12)
