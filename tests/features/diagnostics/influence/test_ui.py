from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.study import example
from tests.support.app_driver import AppDriver


def test_rows_tab_lists_flagged_rows():
    driver = AppDriver("diagnose", Analysis.of(example("anscombe-3")))
    driver.set_widget_value("diagnose_picture", "Rows")
    assert driver.app.dataframe[0].value[["Row", "Actual"]].to_numpy().tolist() == [[3, 12.74]]
