"""Time the home page's opening against a bare Streamlit page, and a return to it against Model.

Each visit uses a new Chromium, so its caches are empty. The app and the baseline take turns, and
each time is the median of the rounds.
"""

import sys
from collections import defaultdict
from pathlib import Path
from statistics import median
from time import perf_counter

from playwright.sync_api import Page, Playwright, sync_playwright

from benchmarks.timing import format_duration
from tests.browser.support.app_driver import (
    launch_chromium,
    navigate_to_page,
    serve_app,
    wait_until_idle,
)

type Timings = dict[str, float]

ROUND_COUNT = 3
SCRIPTS = {"app": "app.py", "baseline": "benchmarks/startup_baseline.py"}
PROBE_PATH = Path(__file__).with_name("startup_probe.js")
CHROMIUM_FLAG = "--js-flags=--no-enable-lazy-source-positions"
"""With Playwright attached, V8 would otherwise parse plotly.js again, which no visitor waits for.

That adds about 0.5 s to the baseline and 0.3 s to the app, and so would flatter the ratios.
"""

COMPARISONS = (
    ("First moving picture, empty cache", "app later motion", "baseline later complete", 1.0),
    ("All four panels, empty cache", "app later complete", "baseline later complete", None),
    ("First moving picture, first visitor", "app first motion", "baseline first complete", 1.25),
    ("All four panels, first visitor", "app first complete", "baseline first complete", None),
    ("First moving picture, from the command", "app launch", "baseline launch", None),
    ("Return to the home page, against opening Model", "app open /", "app open /model", 1.5),
)
"""Each row's label, the names of its time and its reference time, and the largest allowed ratio."""


def read_timings(page: Page) -> Timings:
    """Wait for the probe's current measurement, and return its times in seconds."""
    return {name: ms / 1000 for name, ms in page.evaluate("window.pendingTimings").items()}


def time_server(playwright: Playwright, script: str) -> Timings:
    """Start a server for `script`, and time its first two visits and any page changes."""
    timings: Timings = {}
    with (
        launch_chromium(playwright, CHROMIUM_FLAG) as first_browser,
        launch_chromium(playwright, CHROMIUM_FLAG) as later_browser,
    ):
        pages = {
            visit: browser.new_page(viewport={"width": 1280, "height": 720})
            for visit, browser in (("first", first_browser), ("later", later_browser))
        }
        start_time = perf_counter()
        with serve_app(script=script) as url:
            launch_seconds = perf_counter() - start_time
            for visit, page in pages.items():
                page.add_init_script(path=PROBE_PATH)
                page.goto(url, wait_until="commit")
                timings |= {f"{visit} {name}": value for name, value in read_timings(page).items()}
                if visit == "first":
                    first_browser.close()
            first_picture_seconds = timings.get("first motion", timings["first complete"])
            timings["launch"] = launch_seconds + first_picture_seconds
            if script == SCRIPTS["app"]:
                timings |= time_page_changes(pages["later"])
    return timings


def time_page_changes(page: Page) -> Timings:
    """Alternate between Model and the home page, and return the times of the second round trip."""
    timings = {}
    wait_until_idle(page)
    for path in ("/model", "/") * 2:
        navigate_to_page(page, path)
        timings[f"open {path}"] = read_timings(page)["complete"]
    return timings


def main() -> bool:
    samples = defaultdict(list)
    with sync_playwright() as playwright:
        for _ in range(ROUND_COUNT):
            for label, script in SCRIPTS.items():
                for name, seconds in time_server(playwright, script).items():
                    samples[f"{label} {name}"].append(seconds)
    medians = {name: median(values) for name, values in samples.items()}
    print("| Work | Time | Reference | Ratio | At most |\n|---|---|---|---|---|")
    are_targets_met = True
    for label, name, reference_name, max_ratio in COMPARISONS:
        ratio = medians[name] / medians[reference_name]
        is_met = max_ratio is None or ratio <= max_ratio
        are_targets_met &= is_met
        target = f"{max_ratio or ''}{'' if is_met else ' (missed)'}"
        durations = (format_duration(medians[key]) for key in (name, reference_name))
        print("|", " | ".join([label, *durations, f"{ratio:.2f}", target]), "|")
    stall = format_duration(medians["app later stall"])
    print(f"\nThe longest frame between the first motion and the last panel takes {stall}.")
    return are_targets_met


if __name__ == "__main__":
    sys.exit(not main())
