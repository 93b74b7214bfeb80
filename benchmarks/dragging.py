"""Measure the updates per second while the rate slider or a point is dragged, in Chromium."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from playwright.sync_api import Page, sync_playwright

from tests.browser.support.app_driver import (
    click_and_wait,
    launch_chromium,
    locate_visible_text,
    navigate_to_page,
    open_monitored_page,
    open_url,
    project_to_screen,
    serve_app,
    wait_until_idle,
)
from tests.browser.support.rate_slider import locate_rate_slider, press_thumb

ROW_COUNTS = (100, 1_000_000)
MIN_SLIDER_UPDATE_RATE = 10
MIN_POINT_UPDATE_RATE = 55

# Moves the pressed pointer by `step` in every frame, and resolves to the frames per second that
# show a new state. The slider passes each position once, so the browser has none of them cached.
MEASURE_DRAG_JS = """async ({ start, step, frameCount, target }) => {
  const { player } = document.querySelector(".lp");
  const getState = {
    slider: () => player.root.dataset.sceneId,
    point: () => player.grid.visibleViews[0].pointer.drag.refitState,
  }[target];
  const waitForFrame = () => new Promise(requestAnimationFrame);
  let [previousState, updateCount] = [getState(), 0];
  const startTime = await waitForFrame();
  let endTime = startTime;
  for (let frame = 1; frame <= frameCount; frame++) {
    const [clientX, clientY] = start.map((value, axis) => value + frame * step[axis]);
    const options = { clientX, clientY, pointerId: 1, pointerType: "mouse", buttons: 1 };
    document.body.dispatchEvent(new PointerEvent("pointermove", { ...options, bubbles: true }));
    endTime = await waitForFrame();
    updateCount += getState() !== previousState;
    previousState = getState();
  }
  return (1000 * updateCount) / (endTime - startTime);
}"""


def measure_slider_drag(page: Page) -> float:
    """Drag the slider over its whole range, diverging rates included, at one position per frame."""
    slider = locate_rate_slider(page)
    slider.press("Home")
    wait_until_idle(page)
    start = press_thumb(slider)
    drag = {"start": start, "step": [4, 0], "frameCount": 58, "target": "slider"}
    update_rate = page.evaluate(MEASURE_DRAG_JS, drag)
    page.mouse.up()
    wait_until_idle(page)
    return update_rate


def measure_point_drag(page: Page, x: float, y: float) -> float:
    """Drag the row at (`x`, `y`) in the Edit points mode."""
    click_and_wait(locate_visible_text(page, "Edit points"))
    start = project_to_screen(page, "line", x, y)
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(start[0] - 6, start[1] + 6)
    drag = {"start": start, "step": [-1, 1], "frameCount": 120, "target": "point"}
    update_rate = page.evaluate(MEASURE_DRAG_JS, drag)
    page.mouse.up()
    wait_until_idle(page)
    return update_rate


def main() -> bool:
    results = []
    with serve_app() as url, sync_playwright() as playwright, TemporaryDirectory() as directory:
        browser = launch_chromium(playwright)
        print(
            f"| Updates a second | Rate slider (target {MIN_SLIDER_UPDATE_RATE}) "
            f"| Point (target {MIN_POINT_UPDATE_RATE}) |\n|---|---|---|"
        )
        for row_count in ROW_COUNTS:
            rng, path = np.random.default_rng(0), Path(directory, f"{row_count}-rows.csv")
            x = rng.uniform(0, 2, row_count)
            y = 4 + 3 * x + rng.normal(size=row_count)
            pd.DataFrame({"x": x, "y": y}).to_csv(path, index=False, float_format="%.5f")
            with open_monitored_page(browser, reduced_motion="reduce") as page:
                open_url(page, f"{url}/data")
                page.locator(".st-key-upload input[type=file]").set_input_files(path)
                page.get_by_test_id("strip").get_by_text(path.name).wait_for()
                navigate_to_page(page, "/")
                slider_rate = measure_slider_drag(page)
                point_rate = measure_point_drag(page, x[y.argmax()], y.max())
            print(f"| {row_count:,} rows | {slider_rate:.0f} | {point_rate:.0f} |", flush=True)
            results += [slider_rate >= MIN_SLIDER_UPDATE_RATE, point_rate >= MIN_POINT_UPDATE_RATE]
    return all(results)


if __name__ == "__main__":
    sys.exit(not main())
