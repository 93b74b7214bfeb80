import numpy as np
import pytest

from linreg_app.analysis.study import Feature
from tests.support.app_driver import AppDriver
from tests.support.factories import EDGE_CASES, build_analysis


@pytest.mark.parametrize("scaling", ["center", "standard", "minmax"])
@pytest.mark.parametrize(("degree", "intercept"), [(1, True), (1, False), (2, True)])
def test_conversion_table_ends_with_least_squares_coefficients(scaling, degree, intercept):
    x, y = (EDGE_CASES["duplicate columns"][name] for name in "xy")
    features = [Feature("x", degree=degree)]
    analysis = build_analysis({"x": x, "y": y}, "y", features, intercept=intercept)
    driver = AppDriver("scaling", analysis)
    driver.set_widget_value("scaling_section", "same-line")
    driver.set_widget_value("beside_raw", scaling)
    last_column = driver.app.dataframe[0].value.iloc[:, -1]
    coefficients = [float(text.replace("−", "-")) for text in last_column]
    X = x[:, None] ** np.arange(0 if intercept else 1, degree + 1)
    assert coefficients == pytest.approx(np.linalg.lstsq(X, y)[0], rel=1e-5)


def test_link_option_selects_compared_scaling():
    driver = AppDriver("learning-rate")
    driver.set_pending_link_options(beside_raw="minmax")
    driver.navigate_to_page("scaling")
    assert driver.rendered_views[-1].options == {"scaling": "minmax"}
