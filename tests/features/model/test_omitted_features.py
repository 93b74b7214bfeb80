import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from linreg_app.features.model.omitted_features import find_best_omitted_feature
from tests.support.factories import build_analysis


def generate_houses(row_count=300):
    """Return a table in which y depends on area and district, but not on color."""
    rng = np.random.default_rng(3)
    area, noise, color = rng.normal(size=(3, row_count))
    codes = rng.integers(4, size=row_count)
    district, y = np.array(list("abcd"))[codes], 10 * area + 3 * codes + noise
    return pd.DataFrame({"area": area, "district": district, "color": color, "y": y})


@pytest.mark.parametrize(("row_count", "tolerance"), [(300, 1e-9), (30_000, 0.02)])
def test_find_best_omitted_feature_reports_relative_rss_reduction(row_count, tolerance):
    frame = generate_houses(row_count)
    frame.loc[::7, "area"] = np.nan
    feature = find_best_omitted_feature(build_analysis(frame, "y", ["area"]).fitted_model)
    reduced_rss = smf.ols("y ~ area", frame).fit().ssr
    full_rss = smf.ols("y ~ area + district", frame).fit().ssr
    assert feature.name == "district"
    assert feature.explained_fraction == pytest.approx(1 - full_rss / reduced_rss, tolerance)


def test_find_best_omitted_feature_skips_noise_target_copies_and_formula_components():
    frame = generate_houses()
    frame = frame.assign(in_cents=100 * frame.y, remainder=frame.y - 10 * frame.area)
    fitted_model = build_analysis(frame, "y", ["area", "district"]).fitted_model
    assert find_best_omitted_feature(fitted_model) is None


def test_find_best_omitted_feature_rarely_selects_among_random_columns():
    false_positive_count = 0
    for values in np.random.default_rng(0).normal(size=(40, 25, 40)):
        analysis = build_analysis(pd.DataFrame(values).add_prefix("x"), "x0", ["x1"])
        false_positive_count += find_best_omitted_feature(analysis.fitted_model) is not None
    assert false_positive_count <= 6
