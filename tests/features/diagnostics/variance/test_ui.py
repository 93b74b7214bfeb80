import numpy as np
import pytest

from tests.support.app_driver import AppDriver
from tests.support.diagnostics_cases import generate_linear_data, get_grades
from tests.support.factories import build_analysis


@pytest.fixture
def driver():
    x, mean, noise = generate_linear_data()
    columns = {"x": x, "y": mean + x * noise, "t": np.arange(200), "w": x**-2}
    driver = AppDriver("diagnose", build_analysis(columns, "y", ["x"]))
    driver.click_button("check_variance")
    return driver


def test_weights_selector_rejects_column_with_zero(driver):
    driver.set_widget_value("diagnose_weights", "t")
    assert "zero or below in 1 row" in driver.get_text("no-weights")
    assert driver.study.model.weights is None


def test_weights_selector_applies_column_as_remedy(driver):
    assert get_grades(driver.analysis)["variance"] == "fail"
    driver.set_widget_value("diagnose_weights", "w")
    assert (driver.study.model.weights, driver.view_name) == ("w", "before-and-after")
    assert get_grades(driver.analysis)["variance"] == "pass"
