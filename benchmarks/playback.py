"""Time playback and the rate slider in Chromium, against the same panels as Plotly frames."""

import sys
from dataclasses import dataclass
from statistics import median

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.timing import print_speedup_header, report_speedup
from tests.browser.support.app_driver import (
    capture_pixels,
    launch_chromium,
    open_monitored_page,
    open_url,
    pause_players,
    serve_app,
    wait_until_idle,
)

RATE_CHANGE_COUNT = 7
MIN_FRAME_RATE = 55
MAX_PAYLOAD_BYTES = 150_000

# A renderer's driver identifies the current figure, and plays it with a callback for each frame.
RENDERER_DRIVERS_JS = {
    "player": """{
      getFigureId: () => document.querySelector(".lp").dataset.sceneId,
      play(onFrame) {
        const root = document.querySelector(".lp");
        this.frameObserver = new MutationObserver(onFrame);
        this.frameObserver.observe(root, { attributeFilter: ["data-epoch"] });
        root.player.restartPlayback();
      },
      stop() {
        this.frameObserver.disconnect();
        document.querySelector(".lp").player.clock.stopLoop();
      },
    }""",
    "frames": """{
      getFigureId: () => document.querySelector(".js-plotly-plot")?._fullLayout?.meta,
      play(onFrame) {
        const plot = document.querySelector(".js-plotly-plot");
        plot.on("plotly_animatingframe", onFrame);
        const options = { frame: { duration: 0, redraw: true }, transition: { duration: 0 } };
        Plotly.animate(plot, null, options).catch(() => {});
      },
      stop: () => Plotly.animate(document.querySelector(".js-plotly-plot"), [], { mode: "next" }),
    }""",
}

# Resolves to the mean time between frames, over at least four seconds after two warm-up frames.
MEASURE_FRAME_SECONDS_JS = """() => new Promise((resolve, reject) => {
  setTimeout(() => reject(new Error("Too few frames were played within 60 s.")), 60000);
  const frameTimes = [];
  rendererDriver.play(() => {
    frameTimes.push(performance.now());
    const elapsedMs = frameTimes.at(-1) - frameTimes[2];
    if (frameTimes.length < 8 || elapsedMs < 4000) return;
    rendererDriver.stop();
    resolve(elapsedMs / (frameTimes.length - 3) / 1000);
  });
})"""

# `latencySeconds` runs from the next key release to the end of the first frame of the new figure.
TRACK_NEXT_LATENCY_JS = """() => {
  const initialId = rendererDriver.getFigureId();
  const hasChanged = () => (rendererDriver.getFigureId() ?? initialId) !== initialId;
  window.latencySeconds = new Promise((resolve, reject) => {
    setTimeout(() => reject(new Error(`Figure ${initialId} did not change within 60 s.`)), 60000);
    addEventListener("keyup", ({ timeStamp }) => {
      const pollFigure = () => {
        if (!hasChanged()) return requestAnimationFrame(pollFigure);
        setTimeout(() => resolve((performance.now() - timeStamp) / 1000));
      };
      requestAnimationFrame(pollFigure);
    }, { once: true, capture: true });
  });
}"""


@dataclass(frozen=True)
class PlaybackResult:
    frame_seconds: float
    latency_seconds: float
    """The median time from a change of the learning rate to its paint."""
    payload_bytes: int
    """The most bytes received for one change of the learning rate, before compression."""


def install_renderer_driver(page: Page, renderer: str) -> None:
    page.evaluate(f"() => {{ window.rendererDriver = {RENDERER_DRIVERS_JS[renderer]} }}")


def measure_playback(
    browser: Browser, url: str, renderer: str, row_count: int, term_count: int
) -> PlaybackResult:
    """Measure `renderer`, "player" or "frames", in a new session of playback_app.py at `url`."""
    with open_monitored_page(browser) as page:
        message_sizes: list[int] = []

        def record_message(payload: bytes | str) -> None:
            message_sizes.append(len(payload))

        page.on("websocket", lambda websocket: websocket.on("framereceived", record_message))
        open_url(page, f"{url}/?renderer={renderer}&rows={row_count}&terms={term_count}")
        page.locator(".js-plotly-plot canvas").first.wait_for()
        install_renderer_driver(page, renderer)
        slider = page.get_by_role("slider", name="Learning rate")
        latencies, payload_sizes = [], []
        for _ in range(RATE_CHANGE_COUNT):
            pause_players(page)
            wait_until_idle(page)
            message_sizes.clear()
            page.evaluate(TRACK_NEXT_LATENCY_JS)
            slider.press("ArrowLeft")
            latencies.append(page.evaluate("latencySeconds"))
            payload_sizes.append(sum(message_sizes))
        pause_players(page)
        initial_pixels = capture_pixels(page)
        frame_seconds = page.evaluate(MEASURE_FRAME_SECONDS_JS)
        changed_count = (capture_pixels(page) != initial_pixels).any(axis=2).sum()
        assert changed_count >= 1000, f"Playback with {renderer=} changed {changed_count} pixels."
        return PlaybackResult(frame_seconds, median(latencies), max(payload_sizes))


def main() -> bool:
    results, notes = [], []
    with serve_app(script="benchmarks/playback_app.py") as url, sync_playwright() as playwright:
        browser = launch_chromium(playwright)
        print_speedup_header()
        for term_count, shape in ((1, "5,000 rows, 1 term"), (50, "5,000 rows, 50 terms")):
            player = measure_playback(browser, url, "player", 5000, term_count)
            baseline = measure_playback(browser, url, "frames", 5000, term_count)
            frame_times = player.frame_seconds, baseline.frame_seconds
            latencies = player.latency_seconds, baseline.latency_seconds
            frame_rate = 1 / player.frame_seconds
            results += [
                report_speedup(f"A frame with 3D, {shape}", "Plotly frames", *frame_times, 8),
                report_speedup(f"Slider to paint, {shape}", "Plotly frames", *latencies, 5),
                frame_rate >= MIN_FRAME_RATE and player.payload_bytes <= MAX_PAYLOAD_BYTES,
            ]
            notes.append(
                f"{shape}: {frame_rate:.0f} frames per second (target {MIN_FRAME_RATE}); "
                f"{player.payload_bytes / 1000:,.0f} kB sent for a new rate "
                f"(at most {MAX_PAYLOAD_BYTES // 1000}), "
                f"against {baseline.payload_bytes / 1000:,.0f} kB as Plotly frames."
            )
        large = measure_playback(browser, url, "player", 1_000_000, 1)
        small = measure_playback(browser, url, "player", 5000, 1)
        latencies = large.latency_seconds, small.latency_seconds
        results.append(report_speedup("Slider to paint, 1M rows", "5,000 rows", *latencies, 0.67))
    print("", *notes, sep="\n")
    return all(results)


if __name__ == "__main__":
    sys.exit(not main())
