"""Time the start-up, and each page and file export in Chromium, on uploads of several sizes.

Usage: python -m benchmarks.pages [ROW_COUNT ...]
"""

import io
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
import pandas as pd
from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.timing import format_duration
from benchmarks.websocket_client import generate_session_csv
from tests.browser.support.app_driver import (
    launch_chromium,
    locate_visible_text,
    navigate_to_page,
    open_monitored_page,
    open_url,
    serve_app,
    wait_until_idle,
)
from tests.browser.support.data_page import upload_file
from tests.browser.support.export_menu import open_export_menu

type PageAction = Callable[[Page], object]
type ActionsByPath = dict[str, dict[str, PageAction]]
"""For each page's path, the actions to time in order, by label."""

DEFAULT_ROW_COUNTS = (100, 100_000, 1_000_000)
FEATURE_COUNT = 5
EXPORT_LABELS = (
    *("Web page", "Report", "Python script", "Offline talk"),
    *("Cleaned table", "Coefficients", "Residuals", "Predictions", "History"),
)

# Records the time of the last input event, and the end of the frame with the last DOM change.
TRACK_LATENCY_JS = """() => {
  for (const type of ["click", "keyup", "change"]) {
    addEventListener(type, () => (window.inputTime = window.paintTime = performance.now()), true);
  }
  new MutationObserver(() => {
    requestAnimationFrame(() => setTimeout(() => { window.paintTime = performance.now(); }));
  }).observe(
    document.querySelector("[data-testid=stAppViewContainer]"),
    { subtree: true, childList: true, characterData: true, attributeFilter: ["aria-busy"] },
  );
}"""


def _build_click_action(text: str) -> PageAction:
    return lambda page: locate_visible_text(page, text).click()


def _build_input_action(label: str, value: str) -> PageAction:
    def enter_number(page: Page) -> None:
        field = page.get_by_role("spinbutton", name=label, exact=True)
        field.fill(value)
        field.press("Enter")

    return enter_number


def _build_section_actions(*titles: str) -> dict[str, PageAction]:
    return {title: _build_click_action(title) for title in titles}


ACTIONS_BY_PATH: ActionsByPath = {
    "/": {"move the rate": lambda page: page.get_by_role("slider").first.press("ArrowRight")},
    "/learning-rate": {"add a rate": _build_input_action("Your own rate", "0.3")},
    "/scaling": _build_section_actions("Same fit, two paths"),
    "/steps": {"another epoch": _build_input_action("Epoch to work through", "3")},
    "/overfitting": _build_section_actions("Bias and variance", "Regularization"),
    "/uncertainty": _build_section_actions("Sampling variability"),
    "/pitfalls": _build_section_actions("Confounding"),
    "/model": _build_section_actions("Accuracy", "Importance"),
    "/diagnose": _build_section_actions("Outliers and influence"),
    "/predict": {"type a value": _build_input_action("x0", "1.5")},
    "/data": _build_section_actions("Columns"),
    "/talk": {"use the loaded data": _build_click_action("The same, on the loaded data")},
}
SERIES_ACTIONS_BY_PATH: ActionsByPath = {
    "/model": _build_section_actions("Groups"),
    "/predict": _build_section_actions("x from y", "Forecast"),
}
"""The sections that need a group column, a single feature or a time column."""


def generate_series_csv(row_count: int) -> bytes:
    """Return a CSV with a time column, a group column, one feature and a target."""
    frame = pd.read_csv(io.BytesIO(generate_session_csv(0, row_count, 1)))
    frame.insert(0, "group", np.resize(["north", "south", "west"], row_count))
    frame.insert(0, "time", pd.date_range("2020", periods=row_count, freq="min"))
    return frame.to_csv(index=False).encode()


def time_action(page: Page, action: Callable[[], object]) -> float:
    """Call `action`, and return the seconds from the last input event to the last paint."""
    action()
    wait_until_idle(page, 700)
    return page.evaluate("(paintTime - inputTime) / 1000")


def time_download(page: Page, label: str) -> float:
    """Return the seconds from a click on the button `label` until its file is saved."""
    start_time = perf_counter()
    with page.expect_download() as download_info:
        page.get_by_role("button", name=label, exact=True).locator("visible=true").click()
    download_info.value.path()
    return perf_counter() - start_time


def time_upload(page: Page, url: str, csv_path: Path) -> float:
    """Open the Data page, and return the seconds from the upload of `csv_path` to its paint."""
    open_url(page, f"{url}/data")
    page.evaluate(TRACK_LATENCY_JS)
    page.locator(".st-key-upload input[type=file]").set_input_files(csv_path)
    return time_action(page, page.get_by_test_id("strip").get_by_text(csv_path.name).wait_for)


def time_page_actions(page: Page, actions_by_path: ActionsByPath) -> dict[str, float]:
    """Return the seconds to open each page of `actions_by_path`, and those of its actions."""
    seconds = {}
    for path, actions in actions_by_path.items():
        seconds[f"`{path}` opens"] = time_action(page, partial(navigate_to_page, page, path))
        for label, action in actions.items():
            seconds[f"`{path}`, {label}"] = time_action(page, partial(action, page))
    return seconds


def time_sessions(browser: Browser, url: str, row_count: int) -> dict[str, float]:
    """Return the seconds of each action and export, on uploads of `row_count` rows."""
    with TemporaryDirectory() as directory:
        csv_path = Path(directory, f"{row_count}-rows.csv")
        csv_path.write_bytes(generate_session_csv(0, row_count, FEATURE_COUNT))
        with open_monitored_page(browser, reduced_motion="reduce") as page:
            seconds = {"Upload to paint": time_upload(page, url, csv_path)}
            seconds |= time_page_actions(page, ACTIONS_BY_PATH)
            navigate_to_page(page, "/")
            open_export_menu(page)
            seconds |= {f"Export: {label}": time_download(page, label) for label in EXPORT_LABELS}
        csv_path.write_bytes(generate_series_csv(row_count))
        with open_monitored_page(browser, reduced_motion="reduce") as page:
            open_url(page, f"{url}/data")
            upload_file(page, csv_path, features=["x0"])
            page.evaluate(TRACK_LATENCY_JS)
            series_seconds = time_page_actions(page, SERIES_ACTIONS_BY_PATH)
    return seconds | {f"Time series: {label}": value for label, value in series_seconds.items()}


def main() -> None:
    row_counts = tuple(map(int, sys.argv[1:])) or DEFAULT_ROW_COUNTS
    with sync_playwright() as playwright:
        browser, start_time = launch_chromium(playwright), perf_counter()
        with serve_app() as url:
            for label in ("Start-up", "A new session"):
                with open_monitored_page(browser) as page:
                    page.goto(url)
                    page.locator("[data-testid=player][data-epoch]").wait_for()
                    print(f"{label} to first paint: {format_duration(perf_counter() - start_time)}")
                start_time = perf_counter()
            # The first sessions are discarded, because they include each page's imports.
            time_sessions(browser, url, DEFAULT_ROW_COUNTS[0])
            columns = [time_sessions(browser, url, row_count) for row_count in row_counts]
    print("\n| Action |", *(f"{row_count:,} rows |" for row_count in row_counts))
    print("|---|" + "---|" * len(row_counts))
    for label in columns[0]:
        print(f"| {label} |", *(f"{format_duration(column[label])} |" for column in columns))


if __name__ == "__main__":
    main()
