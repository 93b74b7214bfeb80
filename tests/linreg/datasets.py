"""Datasets and helpers shared by the tests of `linreg`."""

import numpy as np
from hypothesis import strategies as st

from linreg import LeastSquares
from linreg.optimizers import OPTIMIZERS

SCALINGS = ["none", "center", "standard", "minmax"]
OPTIMIZER_NAMES = list(OPTIMIZERS)

seeds = st.integers(0, 2**32 - 1)


def make_classic_data():
    """Return X and y of the textbook example, y = 4 + 3x + noise."""
    rng = np.random.RandomState(42)
    X = 2 * rng.rand(100, 1)
    return X, 4 + 3 * X[:, 0] + rng.randn(100)


def make_isotropic_objective():
    """Return an objective whose Hessian is the identity."""
    return LeastSquares().fit(*make_classic_data()).objective_.rescaled("standard")


def make_random_data(seed, row_count=None, feature_count=None):
    """Return X, y and weights. X has correlated features, mixed scales and either memory order."""
    rng = np.random.default_rng(seed)
    row_count = row_count or rng.integers(15, 80)
    feature_count = feature_count or rng.integers(1, 6)
    Z = rng.normal(size=(row_count, feature_count))
    Z += rng.uniform() * rng.normal(size=(row_count, 1))
    y = 3 + Z @ rng.normal(size=feature_count) + rng.normal(size=row_count)
    X = (Z + rng.normal(size=feature_count)) * 10 ** rng.uniform(-1, 1, feature_count)
    return np.asarray(X, order=rng.choice(["C", "F"])), y, rng.uniform(0.2, 3, row_count)


def prepend_ones(X):
    return np.column_stack([np.ones(len(X)), X])


def get_parameters(model):
    return np.append(model.intercept_, model.coef_)


def scale_features(X, scaling):
    shift = {"none": 0, "center": X.mean(0), "standard": X.mean(0), "minmax": X.min(0)}[scaling]
    scale = {"standard": X.std(0), "minmax": np.ptp(X, axis=0)}.get(scaling, 1)
    return (X - shift) / scale


def make_edge_cases():
    """Return degenerate and badly scaled datasets, as a dict from name to (X, y)."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(40, 3))
    noiseless_y = 4 + X @ [1, 2, 3]
    y = noiseless_y + rng.normal(size=40)
    return {
        "one row": (X[:1], y[:1]),
        "two rows": (X[:2], y[:2]),
        "three rows": (X[:3, :1], y[:3]),
        "constant feature": (np.column_stack([X, np.full(40, 0.1)]), y),
        "only a constant feature": (np.full((40, 1), 0.1), y),
        "all-zero features": (np.zeros((40, 2)), y),
        "no features": (X[:, :0], y),
        "constant target": (X, np.full(40, 0.7)),
        "zero target": (X, np.zeros(40)),
        "mostly zero target": (X, np.append([50, -30], np.zeros(38))),
        "perfect fit": (X, noiseless_y),
        "perfect fit with two outliers": (X, np.append([50, -30], noiseless_y[2:])),
        "duplicate columns": (np.column_stack([X, X[:, 0]]), y),
        "one-hot encoding without baseline": (np.eye(4)[np.arange(40) % 4], y),
        "two rows per level": (np.eye(20)[np.arange(40) % 20, 1:], y),
        "more columns than rows": (rng.normal(size=(8, 20)), y[:8]),
        "timestamps": (1.7e12 + 1000 * np.arange(40.0)[:, None], y),
        "nanoseconds": (np.column_stack([1.7e18 + 1e6 * np.arange(40), X]), y),
        "small scale": (X * 1e-12, y * 1e-12),
        "large scale": (X * 1e18, y * 1e18),
        "mixed scales": (X * [1e-12, 1, 1e18], y),
        "target far from zero": (X, y + 1e9),
        "extreme outlier": (X, np.append(1e18, y[1:])),
    }
