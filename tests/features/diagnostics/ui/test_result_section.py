import pytest

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.study import example
from linreg_app.features.diagnostics.registry import format_remedy_outcome, run_checks
from tests.support.app_driver import AppDriver


@pytest.mark.parametrize(
    ("example_name", "check_id", "remedy_id", "grade"),
    [("outliers", "influence", "exclude", "pass"), ("curve", "linearity", "log-target", "fail")],
)
def test_result_message_reports_outcome_of_remedy(example_name, check_id, remedy_id, grade):
    driver = AppDriver("diagnose", Analysis.of(example(example_name)))
    before = run_checks(driver.analysis)[check_id]
    driver.click_button(f"apply_{remedy_id}")
    after = run_checks(driver.analysis)[check_id]
    assert (before.grade, after.grade) == ("fail", grade)
    assert driver.get_text("finding") == format_remedy_outcome(before, after) != after.message
