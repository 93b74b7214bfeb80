"""Measure the time to export the built-in talk, and how long its keys wait from the first moment.

A key's wait lasts from the browser's receipt of it to the next paint, which has the slide's texts
and 2D panels. A 3D panel that was not prerendered follows, so the time to a complete slide is
reported separately.
"""

import statistics
import tempfile
import time
from copy import replace
from pathlib import Path
from typing import NamedTuple

from playwright.sync_api import sync_playwright

from benchmarks.timing import format_duration
from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.study import example
from linreg_app.export.talk_html import talk_html
from linreg_app.talk import built_in
from tests.browser.support.app_driver import launch_chromium, open_monitored_page
from tests.browser.support.talk_page import locate_talk

TARGET_WAIT_MS = 200
OPENING_KEYS, OPENING_INTERVAL_MS = ["b"] * 24, 420
"""B draws nothing. Prerendering resumes 400 ms after a key, so each key meets a step's start."""
TALK_KEYS = ["PageDown"] * 30 + ["PageUp"] * 13
SPEAKING_INTERVAL_MS = 1000
SKIPPING_INTERVALS_MS = 150, 300, 450
"""Between keys, these let nothing be drawn, then the slide's 3D panel, then other slides too."""
RECORD_WAITS_JS = """window.waits = [];
addEventListener("keydown", ({ timeStamp }) => waits.push((async () => {
  const waitForPaint = async () => {
    await new Promise(requestAnimationFrame);
    await new Promise((resolve) => setTimeout(resolve));
    return performance.now() - timeStamp;
  };
  const changeMs = await waitForPaint();
  const { presenter } = document.querySelector("[data-testid=talk]");
  const { slide, slideView, player } = presenter;
  let completionMs = changeMs;
  while (presenter.slide === slide && slideView.hasView && player.root.ariaBusy === "true") {
    completionMs = await waitForPaint();
  }
  return [changeMs, completionMs];
})()), true);"""


class KeyWaits(NamedTuple):
    """The time in ms from each key to the next paint, and until its slide is complete or left."""

    change_ms: tuple[float, ...]
    completion_ms: tuple[float, ...]


def measure_key_waits(
    html: str, keys: list[str], interval_ms: int, *, stops_at_3d_slide: bool = False
) -> KeyWaits:
    """Press `keys` in a new browser, from the page's load on, and return their waits."""
    with tempfile.TemporaryDirectory() as directory, sync_playwright() as playwright:
        path = Path(directory, "talk.html")
        path.write_text(html, encoding="utf-8")
        with open_monitored_page(launch_chromium(playwright)) as page:
            page.add_init_script(RECORD_WAITS_JS)
            page.goto(path.as_uri())
            for key in keys:
                page.keyboard.press(key)
                if stops_at_3d_slide and locate_talk(page).evaluate(
                    "({ presenter }) => presenter.slideView.has3DPanel(presenter.slide)"
                ):
                    break
                time.sleep(interval_ms / 1000)
            return KeyWaits(*zip(*page.evaluate("Promise.all(waits)"), strict=True))


def main() -> None:
    houses = example("houses")
    large_analysis = Analysis.of(replace(houses, source=replace(houses.source, rows=1_000_000)))
    talk_builders = {
        "The examples": built_in.on_examples,
        "1M rows": lambda: built_in.build_talk_from_data(large_analysis),
    }
    print(
        f"| Data | Build time | File size | Median wait | Worst wait (target {TARGET_WAIT_MS} ms) "
        "| Worst in the first seconds | Worst when skipping through "
        "| Worst time to a complete slide | After skipping to the first 3D slide |"
    )
    print("|---|---|---|---|---|---|---|---|---|")
    for label, build_talk in talk_builders.items():
        start_time = time.perf_counter()
        html = talk_html(build_talk())
        build_seconds = time.perf_counter() - start_time
        waits = measure_key_waits(html, TALK_KEYS, SPEAKING_INTERVAL_MS)
        opening_waits = measure_key_waits(html, OPENING_KEYS, OPENING_INTERVAL_MS)
        worst_skipping_ms = max(
            max(measure_key_waits(html, TALK_KEYS, interval_ms).change_ms)
            for interval_ms in SKIPPING_INTERVALS_MS
        )
        cold_waits = measure_key_waits(
            html, TALK_KEYS, min(SKIPPING_INTERVALS_MS), stops_at_3d_slide=True
        )
        durations_ms = (
            statistics.median(waits.change_ms),
            max(waits.change_ms),
            max(opening_waits.change_ms),
            worst_skipping_ms,
            max(waits.completion_ms),
            cold_waits.completion_ms[-1],
        )
        print(
            f"| {label} | {format_duration(build_seconds)} | {len(html.encode()) / 1e6:.2f} MB |",
            *(f"{duration_ms:.0f} ms |" for duration_ms in durations_ms),
        )


if __name__ == "__main__":
    main()
