from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.study import example
from tests.support.app_driver import AppDriver
from tests.support.diagnostics_cases import get_remedy


def test_inapplicable_remedy_has_disabled_button_and_reason():
    driver = AppDriver("diagnose", Analysis.of(example("outliers")))
    driver.click_button("check_normality")
    assert driver.get_widget("apply_log-target").disabled
    remedy = get_remedy(driver.analysis, "normality", "log-target")
    assert driver.get_text("about-log-target") == remedy.description
