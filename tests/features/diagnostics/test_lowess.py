import numpy as np
import pytest
from statsmodels.nonparametric.smoothers_lowess import lowess

from linreg_app.features.diagnostics.lowess import compute_lowess


def test_compute_lowess_matches_statsmodels():
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 6, 500)
    y = np.sin(x) + rng.normal(0, 0.3, 500)
    grid, trend = compute_lowess(x, y, span=0.4)
    expected = lowess(y, x, frac=0.4, it=0, xvals=grid)
    assert trend == pytest.approx(expected, abs=2e-3)
