import numpy as np

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.study import example
from tests.support.app_driver import AppDriver
from tests.support.factories import build_analysis


def test_degree_tab_offers_best_degree_as_remedy():
    driver = AppDriver("diagnose", Analysis.of(example("curve")))
    driver.set_widget_value("diagnose_picture", "By degree")
    assert driver.view_name == "error-by-degree"
    driver.click_button("apply_best-degree")
    assert driver.study.model.features[0].degree == 2


def test_feature_selector_is_hidden_while_comparison_is_selected():
    a, b, noise = np.random.default_rng(0).normal(size=(3, 200))
    driver = AppDriver("diagnose", build_analysis({"a": a, "b": b, "y": a + b**2 + noise}, "y"))
    driver.click_button("check_linearity")
    assert driver.get_widget("diagnose_along").value == "b"
    driver.click_button("apply_polynomial")
    assert driver.view_name == "before-and-after"
    assert "diagnose_along" not in [selectbox.key for selectbox in driver.app.selectbox]
    driver.set_widget_value("diagnose_picture", "Check")
    assert driver.get_widget("diagnose_along")
