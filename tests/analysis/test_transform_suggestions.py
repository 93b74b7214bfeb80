import numpy as np
import pandas as pd
import pytest

from linreg_app.analysis.study import Feature
from linreg_app.analysis.transform_suggestions import (
    choose_transform,
    get_domain_errors_by_transform,
    suggest_transforms,
)
from tests.support.factories import build_fitted_model

NORMAL = np.random.default_rng(0).normal(size=500)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        pytest.param(np.exp(NORMAL), "log", id="lognormal"),
        pytest.param(np.r_[0, NORMAL**2], "sqrt", id="right-skewed with zero"),
        pytest.param(NORMAL + 10, None, id="symmetric"),
        pytest.param(np.exp(NORMAL) - 1, None, id="right-skewed with negatives"),
        pytest.param(-np.exp(NORMAL), None, id="left-skewed"),
        pytest.param(1.0 * (NORMAL > 2), None, id="binary"),
    ],
)
def test_choose_transform_selects_valid_transform_only_for_right_skew(values, expected):
    assert choose_transform(values) == expected


def test_suggest_transforms_returns_model_with_skewed_feature_transformed():
    (suggestion,) = suggest_transforms(build_fitted_model({"x": np.exp(NORMAL), "y": NORMAL}))
    assert suggestion.model.features == (Feature("x", "log"),)


def test_get_domain_errors_by_transform_lists_only_invalid_transforms():
    errors = get_domain_errors_by_transform(pd.DataFrame({"x": [0.0, 1.0]}), "x")
    assert errors == {"log": "x has no log: it is zero or below in 1 row."}
