"""Tests of the Data page's controls, without a browser."""

import datetime

import pandas as pd
import pytest

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.study import example
from linreg_app.features.data.ui.import_report import get_fit_error_message
from linreg_app.tables.generators import GENERATORS
from linreg_app.tables.samples import SAMPLES
from tests.support.app_driver import AppDriver

CATEGORY_CSV = b"g,y\nA,1\nA,3\nB,4\nB,6\nC,9\nC,11\n"
DATE_CSV = b"""day,kind,x,y
2021-03-01 09:00,a,1,2
2021-03-02 09:00,b,,4
2021-03-03 09:00,a,3,7
2021-03-04 09:00,c,8,9
2021-03-05 09:00,b,5,9
"""


def open_with_upload(data):
    driver = AppDriver("data")
    driver.upload_file(data)
    return driver


def get_coefficients(driver):
    return driver.analysis.fitted_model.fit.coefficients.tolist()


def get_included_rows(driver):
    return driver.analysis.fitted_model.frame.index.tolist()


def test_baseline_control_shows_and_changes_baseline():
    driver = open_with_upload(CATEGORY_CSV)
    assert driver.app.selectbox(key="baseline_0").value == "A"
    assert get_coefficients(driver) == pytest.approx([2, 3, 8])
    driver.set_widget_value("baseline_0", "C")
    assert get_coefficients(driver) == pytest.approx([10, -8, -5])


def test_category_toggle_encodes_numeric_column_as_category():
    driver = open_with_upload(b"g,y\n1,1\n1,3\n2,4\n2,6\n3,9\n3,11\n")
    driver.set_widget_value("data_section", "columns")
    driver.set_widget_value("as_category", True)
    assert get_coefficients(driver) == pytest.approx([2, 3, 8])


def test_imputation_control_replaces_row_omission_with_median():
    driver = open_with_upload(DATE_CSV)
    driver.set_widget_value("features", ["x"])
    assert get_included_rows(driver) == [2, 4, 5, 6]
    driver.set_widget_value("fill", True)
    imputed_driver = open_with_upload(b"x,y\n1,2\n4,4\n3,7\n8,9\n5,9\n")
    assert get_coefficients(driver) == pytest.approx(get_coefficients(imputed_driver))


def test_rows_section_combines_filters_and_exclusions_and_restores_rows():
    driver = open_with_upload(DATE_CSV)
    driver.set_widget_value("features", ["day"])
    driver.set_widget_value("data_section", "rows")
    driver.set_widget_value("filter_low", 3.0)
    assert get_included_rows(driver) == [3, 4, 5, 6]
    driver.set_widget_value("filter_on", "day")
    driver.set_widget_value("filter_high_date", datetime.date(2021, 3, 4))
    assert get_included_rows(driver) == [3, 4, 5]
    driver.set_widget_value("filter_on", "kind")
    driver.set_widget_value("filter_keeps", False)
    driver.set_widget_value("filter_levels", ["c"])
    assert get_included_rows(driver) == [3, 4]
    for key, expected_rows in (("exclude", [4]), ("bring_back", [3, 4])):
        driver.workspace.selected_row_numbers = (3,)
        driver.run_and_check()
        driver.click_button(key)
        assert get_included_rows(driver) == expected_rows
    driver.click_button("bring_back_all")
    assert get_included_rows(driver) == [2, 3, 4, 5, 6]


def test_data_page_renders_every_section_despite_fit_error():
    # The column "many" has more levels than the limit on terms allows.
    rows = (f"{k},level {k % 600},{k % 7}" for k in range(3000))
    driver = open_with_upload("\n".join(["x,many,y", *rows]).encode())
    for features in ([], ["many"]):
        driver.set_widget_value("features", features)
        error_message = get_fit_error_message(driver.analysis)
        for section in ("columns", "rows", "reading", "overview"):
            driver.set_widget_value("data_section", section)
            assert driver.get_text("refusal") == error_message
            assert driver.app.dataframe
        assert driver.app.button(key="watch").disabled
    driver.set_widget_value("features", ["x"])
    assert not driver.app.button(key="watch").disabled


def test_target_control_swaps_target_with_only_feature():
    driver = open_with_upload(b"x,y\n1,3\n2,5\n4,9\n")
    driver.set_widget_value("target", "x")
    assert get_coefficients(driver) == pytest.approx([-0.5, 0.5])


def test_target_control_replaces_default_features_and_retains_selected_ones():
    driver = open_with_upload(b"a,b,c\n1,5,2\n2,3,9\n4,9,4\n5,1,1\n7,7,8\n")
    driver.set_widget_value("target", "a")
    assert driver.study.model.feature_names == ("b", "c")
    driver.set_widget_value("features", ["b"])
    driver.set_widget_value("target", "c")
    assert driver.study.model.feature_names == ("b",)


def test_failed_reread_leaves_analysis_unchanged():
    driver = open_with_upload(CATEGORY_CSV)
    original_analysis = driver.analysis
    driver.set_widget_value("data_section", "reading")
    driver.set_widget_value("read_separator", "Semicolon")
    assert driver.study.source.name in driver.get_text("bad-reading")
    assert driver.analysis is original_analysis
    assert driver.app.selectbox(key="read_separator").value == "Automatic: Comma"


def test_header_row_override_is_applied_and_reset():
    driver = open_with_upload(b"10,20\n1,3\n2,5\n4,9\n")
    driver.set_widget_value("data_section", "reading")
    driver.set_widget_value("read_header", 1)
    assert driver.study.model.target == "20"
    assert get_coefficients(driver) == pytest.approx([1, 2])
    driver.click_button("reset_reading")
    assert (driver.study.model.target, len(get_included_rows(driver))) == ("Column 2", 4)


def test_failed_upload_can_be_retried_with_another_separator():
    driver = open_with_upload(b"x!y\n1!3\n2!5\n4!9\n")
    assert driver.workspace.upload is None
    assert driver.get_text("bad-file")
    driver.app.selectbox(key="retry_separator").options.append("!")
    driver.set_widget_value("retry_separator", "!")
    assert get_coefficients(driver) == pytest.approx([1, 2])
    assert not driver.get_text("bad-file")


def test_choice_button_restores_sentinel_values():
    rows = [f"{k},{-999 if k % 7 == 0 else k % 5 + 1},{2 * k + k % 3}" for k in range(1, 41)]
    driver = open_with_upload("\n".join(["x,z,y", *rows]).encode())
    assert driver.analysis.table.frame.z.count() == 35
    button_keys = [button.key or "" for button in driver.app.button]
    driver.click_button(next(key for key in button_keys if key.startswith("choice_")))
    assert driver.analysis.table.frame.z.min() == -999


def test_resolving_doubt_that_shifts_column_names_leaves_valid_model():
    driver = open_with_upload(b"x,y\nann,1,3\nbob,2,5\ncy,4,9\n")
    assert driver.get_text("doubt")
    driver.click_button("doubt_0_1")
    assert not driver.get_text("doubt")
    assert driver.analysis.table.get_column_kind("x") != "number"
    assert driver.analysis.run.status == "converged"


def test_sheet_control_selects_default_model_of_new_sheet(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as writer:
        pd.DataFrame({"x": [1, 2, 4], "y": [3, 5, 9]}).to_excel(writer, sheet_name="a", index=False)
        pd.DataFrame({"p": [1, 2, 4], "q": [2, 1, -1]}).to_excel(
            writer, sheet_name="b", index=False
        )
    driver = open_with_upload((tmp_path / "t.xlsx").read_bytes())
    driver.set_widget_value("sheet", "b")
    assert driver.study.model.target == "q"
    assert get_coefficients(driver) == pytest.approx([3, -1])


def test_leakage_warning_names_feature_and_button_drops_it():
    rows = (f"{k % 9},{1.8 * k + 32},{k}.5" for k in range(0, 90, 2))
    driver = open_with_upload("\n".join(["x,fahrenheit,y", *rows]).encode())
    driver.set_widget_value("features", ["x", "fahrenheit"])
    assert "fahrenheit reproduces y" in driver.get_text("leak")
    driver.click_button("leak_0")
    assert (driver.study.model.feature_names, driver.get_text("leak")) == (("x",), "")


def test_generator_controls_regenerate_table():
    driver = AppDriver("data", Analysis.of(example("houses")))
    driver.set_widget_value("generated_noise", 0.0)
    driver.set_widget_value("true_2", -500.0)
    driver.set_widget_value("generated_rows", 30)
    original_frame = driver.analysis.table.frame
    driver.set_widget_value("generated_seed", 7)
    assert not driver.analysis.table.frame.equals(original_frame)
    assert len(get_included_rows(driver)) == 30
    assert get_coefficients(driver) == pytest.approx([50_000, 120, -500])
    assert driver.analysis.run.status == "converged"


def test_import_report_shows_sample_attribution_or_generator_description():
    driver = AppDriver("data")
    for name, dataset in (GENERATORS | SAMPLES).items():
        driver.set_widget_value("data_picker", dataset.title)
        expected = (
            SAMPLES[name].attribution
            if name in SAMPLES
            else f"Generated data. {dataset.description}"
        )
        assert expected in driver.get_text("credit")
