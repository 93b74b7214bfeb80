import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.interpolate import CubicSpline

from linreg import Powers, Spline, indicators, products
from tests.linreg.datasets import prepend_ones

x = np.random.default_rng(0).gamma(2, 30, size=300) + 40
new_x = np.linspace(0, 400, 41)


def test_powers_of_degree_one_return_feature_unchanged():
    powers = Powers.learn(x, 1)
    assert_array_equal(powers.columns(new_x)[:, 0], new_x)
    assert_array_equal(powers.to_powers, [[0], [1]])


@pytest.mark.parametrize("through_origin", [False, True])
def test_basis_columns_match_explicit_coefficients(through_origin):
    powers = Powers.learn(x, 4, through_origin=through_origin)
    raw_columns = np.vander(new_x, 5, increasing=True)
    assert_allclose(powers.columns(new_x), raw_columns @ powers.to_powers, atol=1e-10)
    spline = Spline.learn(x, 3, through_origin=through_origin)
    raw_columns = prepend_ones(
        np.column_stack([new_x, np.maximum(new_x[:, None] - spline.knots, 0) ** 3])
    )
    assert_allclose(spline.columns(new_x), raw_columns @ spline.to_truncated, atol=1e-9)
    for basis in powers, spline:
        assert np.allclose(basis.columns([0]), 0) == through_origin


@pytest.mark.parametrize("values", [x, 1.7e12 + x, 1e-12 * x, 1e18 * x, np.exp(x / 40)])
def test_basis_columns_are_orthonormal_on_training_values(values):
    for basis in Powers.learn(values, 4), Spline.learn(values, 5):
        columns = prepend_ones(basis.columns(values))
        assert_allclose(columns.T @ columns / len(x), np.eye(columns.shape[1]), atol=1e-6)


@pytest.mark.parametrize("knots", [0, 1, 4])
def test_spline_matches_scipy_natural_spline_with_linear_extrapolation(knots):
    spline = Spline.learn(x, knots)
    assert_allclose(spline.knots, np.quantile(x, np.linspace(0, 1, knots + 2)))
    scipy_spline = CubicSpline(spline.knots, spline.columns(spline.knots), bc_type="natural")
    clipped_x = new_x.clip(x.min(), x.max())
    expected = scipy_spline(clipped_x) + (new_x - clipped_x)[:, None] * scipy_spline(clipped_x, 1)
    assert_allclose(spline.columns(new_x), expected, atol=1e-10)
    assert expected.shape[1] == knots + 1


@pytest.mark.parametrize("through_origin", [False, True])
@pytest.mark.parametrize(
    "values", [[7], [7, 7, 7], [0, 0, 1, 1], [1, 2, 3], [0] * 90 + [1, 2, 9], [-1, 0, 1]]
)
def test_basis_columns_are_orthonormal_or_zero_for_tied_values(values, through_origin):
    for basis_class in Powers, Spline:
        columns = basis_class.learn(values, 5, through_origin=through_origin).columns(values)
        nonzero_columns = columns[:, columns.any(axis=0)]
        rank = nonzero_columns.shape[1]
        assert_allclose(nonzero_columns.T @ nonzero_columns / len(values), np.eye(rank), atol=1e-9)
        assert rank <= (len(set(values) - {0}) if through_origin else len(set(values)) - 1)


def test_basis_columns_propagate_nan():
    for basis in Powers.learn(x, 3), Spline.learn(x, 3):
        assert_array_equal(np.isnan(basis.columns([np.nan, 50])).all(axis=1), [True, False])


def test_indicators_omit_baseline_level():
    assert_array_equal(indicators([2, 0, 1], 3), [[0, 1], [0, 0], [1, 0]])
    assert indicators([0, 0], 1).shape == (2, 0)


def test_products_multiply_every_pair_of_columns():
    assert_array_equal(products([[1, 2], [3, 4]], [[5, 7], [1, 0]]), [[5, 7, 10, 14], [3, 0, 4, 0]])
