"""Time the PNG, video and GIF exports in Chromium, from the click to the saved file.

A video's time is also given as a ratio to the playing time of its run, which excludes the seconds
for which the last frame is held.
"""

import sys
from collections.abc import Callable
from functools import partial

from playwright.sync_api import Page, sync_playwright

from benchmarks.pages import time_download
from benchmarks.timing import format_duration
from benchmarks.websocket_client import generate_session_csv
from tests.browser.support.app_driver import (
    launch_chromium,
    locate_player,
    navigate_to_page,
    open_monitored_page,
    open_url,
    serve_app,
)
from tests.browser.support.data_page import upload_file
from tests.browser.support.export_menu import open_export_menu

MAX_PNG_SECONDS = 1.0
MAX_VIDEO_RATIO = 0.4
_READ_DURATION_JS = "(root) => root.player.frameState.scene.timeline.duration_seconds"


def open_uploaded_run(page: Page, *, row_count: int, feature_count: int) -> None:
    """Upload a generated table, and return to the home page."""
    upload_file(page, generate_session_csv(0, row_count, feature_count), file_name="rows.csv")
    navigate_to_page(page, "/")


SETUPS_BY_LABEL: dict[str, Callable[[Page], None]] = {
    "Home page": lambda _: None,
    "5,000 rows": partial(open_uploaded_run, row_count=5000, feature_count=1),
    "Two features, in 3D": partial(open_uploaded_run, row_count=200, feature_count=2),
    "Several learning rates": partial(navigate_to_page, path="/learning-rate"),
}


def report_exports(page: Page, label: str) -> bool:
    """Print a table row for the view on `page`, and return whether it meets every target."""
    clip_seconds = locate_player(page).evaluate(_READ_DURATION_JS)
    open_export_menu(page)
    png_seconds, *video_seconds = (time_download(page, name) for name in ("PNG", "Video", "GIF"))
    video_cells = (
        f"{format_duration(seconds)}, {seconds / clip_seconds:.2f}x |" for seconds in video_seconds
    )
    print(f"| {label} | {clip_seconds:g} s | {format_duration(png_seconds)} |", *video_cells)
    return png_seconds <= MAX_PNG_SECONDS and max(video_seconds) <= MAX_VIDEO_RATIO * clip_seconds


def main() -> None:
    print("| View | Clip | PNG | Video | GIF |\n|---|---|---|---|---|")
    results = []
    with sync_playwright() as playwright, serve_app() as url:
        browser = launch_chromium(playwright)
        for label, open_view in SETUPS_BY_LABEL.items():
            with open_monitored_page(browser, reduced_motion="reduce") as page:
                open_url(page, url)
                open_view(page)
                results.append(report_exports(page, label))
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
