import numpy as np

from tests.support.app_driver import AppDriver
from tests.support.diagnostics_cases import generate_linear_data
from tests.support.factories import build_analysis


def test_time_selector_is_in_main_area_until_rows_sorted_by_target_have_time_column():
    x, mean, noise = generate_linear_data()
    order = np.argsort(mean + noise)
    columns = {"x": x[order], "y": (mean + noise)[order], "t": order}
    driver = AppDriver("diagnose", build_analysis(columns, "y", ["x"]))
    driver.click_button("check_independence")
    assert driver.get_case_id("finding") == "sorted-by-target"
    assert driver.app.main.selectbox(key="diagnose_time").value is None
    driver.set_widget_value("diagnose_time", "t")
    assert driver.get_case_id("finding") == "no-violation"
    assert driver.app.sidebar.selectbox(key="diagnose_time").value == "t"
