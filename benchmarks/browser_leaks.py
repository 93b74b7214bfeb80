"""Check that a hundred page and setting changes, after a warm-up, leak no browser resources."""

import sys

from playwright.sync_api import Page, sync_playwright

from tests.browser.support.app_driver import (
    launch_chromium,
    navigate_to_page,
    open_monitored_page,
    open_url,
    serve_app,
    wait_until_idle,
)

PAGE_NAMES = ("data", "learning-rate", "scaling", "steps", "model", "diagnose", "predict", "talk")
ROUND_COUNT = 10
MAX_GROWTH_RATIO = 1.1

TRACK_RESOURCES_JS = """
window.webglContexts = new Set();
const originalGetContext = HTMLCanvasElement.prototype.getContext;
HTMLCanvasElement.prototype.getContext = function (type, ...options) {
  const context = originalGetContext.call(this, type, ...options);
  if (context && type.includes("webgl")) webglContexts.add(new WeakRef(context));
  return context;
};
window.intervalIds = new Set();
const [originalSetInterval, originalClearInterval] = [setInterval, clearInterval];
window.setInterval = (...args) => {
  const id = originalSetInterval(...args);
  intervalIds.add(id);
  return id;
};
window.clearInterval = (id) => { intervalIds.delete(id); originalClearInterval(id); };
"""
COUNT_LIVE_CONTEXTS_JS = """new Set([...webglContexts].map((weakRef) => weakRef.deref())
  .filter((context) => context && !context.isContextLost())).size"""


def run_round(page: Page, slider_key: str) -> dict[str, float]:
    """Visit all nine pages, press `slider_key` on the rate slider, and return resource counts."""
    for page_name in (*PAGE_NAMES, ""):
        navigate_to_page(page, f"/{page_name}")
    page.get_by_role("slider", name="Learning rate").press(slider_key)
    wait_until_idle(page, 1500)
    devtools = page.context.new_cdp_session(page)
    devtools.send("HeapProfiler.collectGarbage")
    counters = devtools.send("Memory.getDOMCounters")
    devtools.detach()
    return {
        "WebGL contexts": page.evaluate(COUNT_LIVE_CONTEXTS_JS),
        "Timers": page.evaluate("intervalIds.size"),
        "Listeners": counters["jsEventListeners"],
        "DOM nodes": counters["nodes"],
    }


def main() -> bool:
    with (
        serve_app() as url,
        sync_playwright() as playwright,
        open_monitored_page(launch_chromium(playwright), reduced_motion="reduce") as page,
    ):
        page.add_init_script(TRACK_RESOURCES_JS)
        open_url(page, url)
        slider_keys = "ArrowLeft", "ArrowRight"
        rounds = [run_round(page, slider_keys[index % 2]) for index in range(ROUND_COUNT + 1)]
    for name in rounds[0]:
        print(f"{name} after each round:", *(counts[name] for counts in rounds))
    return all(rounds[-1][name] <= MAX_GROWTH_RATIO * count for name, count in rounds[0].items())


if __name__ == "__main__":
    sys.exit(not main())
