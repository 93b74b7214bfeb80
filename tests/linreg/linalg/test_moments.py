import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from linreg import Moments
from tests.linreg.datasets import make_random_data


@pytest.mark.parametrize("shape", [(20, 1), (40_000, 4), (5000, 30)])
def test_moments_match_numpy(shape):
    X, y, weights = make_random_data(0, *shape)
    weights[::7] = 0
    columns, moments = np.column_stack([X, y]), Moments.of(X, y, weights)
    assert moments.count == np.count_nonzero(weights)
    assert_allclose(moments.mean, np.average(columns, axis=0, weights=weights), rtol=1e-12)
    assert_allclose(moments.covariance, np.cov(columns.T, aweights=weights, ddof=0), rtol=1e-10)
    assert_array_equal(moments.x_min, X[weights > 0].min(0))
    assert_array_equal(moments.x_max, X[weights > 0].max(0))


def test_moments_sum_equals_moments_of_all_rows_for_timestamps():
    X, y, _ = make_random_data(1, row_count=50, feature_count=2)
    offsets = np.round(X * 1000)
    X = 1.7e15 + offsets
    total = Moments.of(X[:13], y[:13]) + Moments.of(X[13:], y[13:])
    assert_allclose(total.covariance, np.cov(offsets.T, y, ddof=0), rtol=1e-12)
    assert_allclose(total.correlation, np.corrcoef(offsets.T), rtol=1e-12)


def test_moments_stay_accurate_with_outlier_of_negligible_weight():
    X, y, weights = make_random_data(2, row_count=30, feature_count=1)
    X[0], weights[0] = 1e15, 1e-60
    expected = np.cov(X[1:, 0], aweights=weights[1:], ddof=0)
    assert Moments.of(X, y, weights).x_std == pytest.approx(np.sqrt(expected), rel=1e-12)


def test_correlation_gives_unit_vif_for_uncorrelated_features_far_from_zero():
    moments = Moments.of([[101, 101], [101, 103], [103, 101], [103, 103]], [1, 2, 3, 4])
    assert_allclose(np.linalg.inv(moments.correlation).diagonal(), [1, 1])
