"""Stored links open on the same Study and show the same content.

Each case is a list of user actions on one page. A link to an option's default value follows a link
to another value, since an ignored option would give the default too.
"""

import json
import re
from pathlib import Path
from typing import Any

import msgspec
import pytest

from linreg_app.analysis.serialization import encode_study
from tests.compatibility.scene_summary import Summary, assert_summaries_match
from tests.compatibility.stored_values import (
    VERSION_1_DIRECTORY,
    assert_stored_values_match,
    read_json,
    summarize_fit,
    summarize_table,
    summarize_view,
    upgrade_stored_study,
)
from tests.support.app_driver import AppDriver
from tests.support.links import LinkDriver

CASES = read_json("links.json")
EXPECTED_VALUES = read_json("expected/links.json")
EXPECTED_STUDIES = read_json("expected/link_studies.json")
VERSION_2_CASES = {
    name: case
    for path in sorted(Path(__file__).with_name("version_2").glob("*.json"))
    for name, case in json.loads(path.read_bytes()).items()
}
"""The files are never regenerated. Commit 30b35bb wrote `links.json`, which has no page state."""


def run_actions(page: str, actions: list[dict[str, Any]]) -> LinkDriver:
    driver = LinkDriver(page, actions[0]["link"])
    for action in actions[1:]:
        match action:
            case {"link": query}:
                driver.open_link(query)
            case {"upload": file_name}:
                content = (VERSION_1_DIRECTORY / "uploads" / file_name).read_bytes()
                driver.navigate_to_page("data")
                driver.upload_file(content, file_name=file_name)
            case {"remedy": remedy_id}:
                driver.click_button(f"apply_{remedy_id}")
            case {"tour_step": step_index}:
                driver.click_button("tour_start")
                driver.set_widget_value("tour_stop", step_index)
            case _:
                raise ValueError(f"Unknown action: {action}")
    return driver


def summarize_page(driver: AppDriver) -> Summary:
    """Return the fit, the displayed view, and the elements that identify a section without one."""
    main = driver.app.main
    column_names = list(driver.analysis.table.frame)
    formulas = " ".join(element.value for element in (*main.latex, *main.markdown))
    summary = {
        "view": driver.view_name if driver.rendered_views else None,
        "columns": summarize_table(driver.analysis.table),
        "selected_columns": [
            widget.value for widget in main.selectbox if widget.value in column_names
        ],
        "table_row_counts": [len(table.value) for table in main.dataframe],
        "has_formula": bool(main.latex),
        "has_theta": r"\theta" in formulas,
        "has_code": bool(main.code),
        "has_text_area": bool(main.text_area),
        "has_uploader": bool(main.file_uploader),
    } | summarize_fit(driver.analysis)
    return summary | (
        summarize_view(driver.rendered_views[-1].scene) if driver.rendered_views else {}
    )


@pytest.mark.parametrize("case_name", CASES)
def test_link_gives_expected_study_and_content(case_name):
    case, expected = CASES[case_name], EXPECTED_VALUES[case_name]
    driver = run_actions(case["page"], case["actions"])
    assert not driver.get_text("link-notice")
    assert encode_study(driver.study) == upgrade_stored_study(EXPECTED_STUDIES[expected["study"]])
    assert_stored_values_match(summarize_page(driver), expected["values"])


def read_metrics(driver: AppDriver) -> dict[str, list[str]]:
    """Return the numbers in each metric tile, by id."""
    markup = " ".join(element.proto.body for element in driver.app.get("html"))
    tiles = re.findall(r'data-testid="metric-([^"]*)">([^<]*)', markup)
    return {name: re.findall(r"\d[\d,.]*", text) for name, text in tiles}


def summarize_page_state(driver: AppDriver) -> dict[str, Any]:
    """Return the options of the page's views, and the highlighted rows."""
    options = {key: value for view in driver.rendered_views for key, value in view.options.items()}
    state = options | {"selection": driver.workspace.selected_row_numbers}
    return json.loads(msgspec.json.encode(state))


@pytest.mark.parametrize("case_name", VERSION_2_CASES)
def test_version_2_link_gives_expected_numbers(case_name):
    case = VERSION_2_CASES[case_name]
    driver = run_actions(case["page"], case["actions"])
    assert not driver.get_text("link-notice")
    assert case["metrics"].items() <= read_metrics(driver).items()
    assert case.get("page_state", {}).items() <= summarize_page_state(driver).items()
    summary = summarize_page(driver)
    assert_summaries_match({key: summary[key] for key in case["values"]}, case["values"])
