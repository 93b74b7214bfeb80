"""The datasets and models that every lesson must support."""

from functools import cache

import numpy as np

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.study import Feature, example
from linreg_app.tables.generators import GENERATORS
from linreg_app.tables.samples import SAMPLES
from tests.support.factories import EDGE_CASES, build_analysis, build_analysis_from_file

_rng = np.random.default_rng(3)
_x, _z, _weight = _rng.uniform(1, 4, (3, 30))
LESSON_COLUMNS = {
    "x": _x,
    "z": _z,
    "weight": _weight,
    "y": 2 + 3 * _x - _z + _rng.normal(size=30) / 2,
}
LESSON_MODEL_SETTINGS = {
    "one feature": {"features": ["x"]},
    "two features": {"features": ["x", "z"]},
    "weights": {"features": ["x", "z"], "weights": "weight"},
    "no intercept": {"features": ["x", "z"], "intercept": False},
    "one slope alone": {"features": ["x"], "intercept": False},
    "powers": {"features": [Feature("x", degree=2)]},
    "log target": {"features": ["x"], "transform": "log"},
    "lasso": {"features": ["x", "z"], "loss": "lasso", "alpha": 0.1},
    "huber": {"features": ["x"], "loss": "huber"},
}
LESSON_CASE_NAMES = [*GENERATORS, *SAMPLES, *LESSON_MODEL_SETTINGS, *EDGE_CASES, "ames"]
"""The names that `build_lesson_case` accepts, and "ames", which needs the reference data."""


@cache
def build_lesson_case(name):
    """Return the Analysis of the example, model settings or edge case called `name`."""
    if name in LESSON_MODEL_SETTINGS:
        return build_analysis(LESSON_COLUMNS, **LESSON_MODEL_SETTINGS[name])
    if name in EDGE_CASES:
        return build_analysis(EDGE_CASES[name]).with_descent(epochs=40)
    return Analysis.of(example(name))


@cache
def build_ames_case(reference_directory, *features):
    """Return the Analysis of the Ames sale prices on `features`."""
    path = reference_directory / "courses/AmesHousing.csv"
    return build_analysis_from_file(path, "SalePrice", features)


def build_constant_cost_case():
    """Return an Analysis whose cost does not depend on its only coefficient."""
    return build_analysis({"x": np.zeros(9), "y": np.arange(9)}, intercept=False)


REFERENCE_SCALERS = {
    "none": lambda X: X,
    "center": lambda X: X - X.mean(axis=0),
    "standard": lambda X: (X - X.mean(axis=0)) / X.std(axis=0),
    "minmax": lambda X: (X - X.min(axis=0)) / np.ptp(X, axis=0),
}


def build_reference_design(analysis, scaling=None):
    """Return X with a column of ones, and y. `scaling` defaults to that of the Study."""
    fit = analysis.fitted_model.fit
    X = REFERENCE_SCALERS[scaling or analysis.study.descent.scaling](fit.X)
    return np.c_[np.ones(len(X)), X], fit.y
