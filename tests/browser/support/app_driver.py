"""Start the app, and drive its widgets and players through Playwright."""

import io
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import expect

PROJECT_ROOT = Path(__file__).parents[3]
TIMEOUT_MS = 60_000
_EXTERNAL_URL_PATTERN = re.compile(r"^https?://(?!localhost[:/])")

_REPORT_STREAMLIT_EXCEPTIONS_JS = """new MutationObserver(() => {
  const element = document.querySelector(
    ":is([data-testid=stException], [data-case=unexpected]):not([data-reported])");
  if (!element) return;
  element.dataset.reported = "";
  reportError(new Error(element.textContent));
}).observe(document, { childList: true, subtree: true })"""

# A static chunk with no player beside it belongs to a player that has yet to mount. Under a title
# or text slide, the player may have no Scene.
_IS_IDLE_JS = """(minIdleMs) => {
  const app = document.querySelector("[data-testid=stApp]");
  const isBusy =
    (app ? app.dataset.testScriptState !== "notRunning" : location.protocol !== "file:") ||
    document.querySelector(`[data-testid=stSkeleton], [data-testid=stAppSkeleton],
      [data-stale=true], .lp-host[aria-busy=true],
      .lp:is([aria-busy=true], :not([data-epoch])):not(.lt:not([data-layout=view]) *)`) ||
    [...document.querySelectorAll("[class*=st-key-][class*=-chunk1]")].some(
      (staticChunk) => !staticChunk.parentElement.querySelector(".lp"));
  if (isBusy || !window.idleSince) window.idleSince = performance.now();
  if (isBusy || performance.now() - window.idleSince < minIdleMs) return false;
  window.idleSince = 0;
  return true;
}"""

_FIND_NAVIGATION_LINK_JS = """(path) => [...document.querySelectorAll("a[data-testid*=Nav]")].find(
  (link) => new URL(link.href).pathname.endsWith(path) && link.checkVisibility()
    && !link.closest("[inert]"))"""

_PROJECT_TO_SCREEN_JS = """(view, [x, y, z]) => {
  const projection = view.plot.getProjection();
  const position = projection.normalizePoint({ x: [x], y: [y], z: [z] }, 0);
  const [left, top] = projection.projectPosition(position);
  const viewportBox = view.viewport.getBoundingClientRect();
  return [viewportBox.left + left, viewportBox.top + top];
}"""

_READ_MARKS_JS = """(view) => view.panel.marks.map((mark) => {
  const { x, y, z } = view.player.frameState.computePoints(mark);
  return { kind: mark.kind, name: mark.name, x: [...x], y: [...y], z: [...z] };
})"""


@contextmanager
def serve_app(*flags, script="app.py", base_path="", program=(), port=0, log_path=None):
    """Serve `script` with Streamlit's `flags` on `port` or a free one, and yield its URL.

    `program` is a command to run instead of `streamlit run`. It must accept the same flags. The
    server's output is written to `log_path`, or else to a temporary file.
    """
    if not port:
        with socket.socket() as port_socket:
            port_socket.bind(("127.0.0.1", 0))
            port = port_socket.getsockname()[1]
    url = f"http://localhost:{port}/{base_path}".rstrip("/")
    command = list(program) or [sys.executable, "-m", "streamlit", "run", str(script)]
    command.append("--server.headless=true")
    command += [f"--server.port={port}", f"--server.baseUrlPath={base_path}", *flags]
    with (
        log_path.open("w+") if log_path else tempfile.TemporaryFile("w+") as log,
        tempfile.TemporaryDirectory() as temporary_directory,
    ):
        # A killed server cannot remove its temporary files.
        environment = os.environ | {"TMPDIR": temporary_directory}
        process = subprocess.Popen(
            command, cwd=PROJECT_ROOT, env=environment, stdout=log, stderr=log
        )
        try:
            while not _is_reachable(f"{url}/_stcore/health"):
                if (code := process.poll()) is not None:
                    log.seek(0)
                    raise RuntimeError(f"The server at {url} exited with {code}:\n{log.read()}")
                time.sleep(0.1)
            yield url
        finally:
            process.kill()
            process.wait()


def _is_reachable(url):
    proxyless_opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with suppress(OSError), proxyless_opener.open(url, timeout=2):
        return True
    return False


def launch_chromium(playwright, *flags):
    """Launch the Chromium on PATH, or else Playwright's, so that it resolves only localhost."""
    path = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    # A Playwright route could also block external requests, but it disables the HTTP cache.
    offline_flag = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost"
    return playwright.chromium.launch(executable_path=path, args=[offline_flag, *flags])


def create_browser_context(browser, **options):
    """Return a 1280x720 context in which an exception shown by Streamlit is an uncaught error."""
    context = browser.new_context(**{"viewport": {"width": 1280, "height": 720}} | options)
    context.set_default_timeout(TIMEOUT_MS)
    context.add_init_script(_REPORT_STREAMLIT_EXCEPTIONS_JS)
    return context


@contextmanager
def _assert_no_errors_or_external_requests(context):
    failures = []

    def record_external_request(request):
        if _EXTERNAL_URL_PATTERN.match(request.url):
            failures.append(f"External request: {request.url}")

    def record_error(web_error):
        failures.append(web_error.error.stack or web_error.error.message)

    context.on("request", record_external_request)
    context.on("weberror", record_error)
    try:
        yield
    finally:
        context.remove_listener("weberror", record_error)
        context.remove_listener("request", record_external_request)
    assert not failures, "\n".join(failures)


@contextmanager
def open_monitored_page(browser, **options):
    """Yield a page in a new context, and fail on an uncaught error or an external request."""
    with (
        create_browser_context(browser, **options) as context,
        _assert_no_errors_or_external_requests(context),
    ):
        yield context.new_page()


@contextmanager
def open_monitored_tab(opener_page, **media_features):
    """Yield a new tab, and fail on an uncaught error or an external request.

    The tab shares the renderer process of `opener_page`, which has already compiled plotly.js.
    """
    context, existing_pages = opener_page.context, set(opener_page.context.pages)
    with _assert_no_errors_or_external_requests(context):
        with context.expect_page() as page_info:
            opener_page.evaluate("void open()")
        try:
            page_info.value.emulate_media(**media_features)
            yield page_info.value
        finally:
            for page in set(context.pages) - existing_pages:
                page.close()


def wait_until_idle(page, min_idle_ms=300):
    """Wait until neither Streamlit nor any player has been busy for `min_idle_ms`."""
    page.wait_for_function(_IS_IDLE_JS, arg=min_idle_ms, polling=30)


def open_url(page, url):
    """Load `url`, and wait until it has rendered."""
    page.goto(url)
    content = page.locator("[data-testid=stElementContainer], [data-testid=player]")
    content.first.wait_for(state="attached")
    wait_until_idle(page)


def open_html(page, directory, html):
    """Write `html` to a file in `directory`, and load it from disk."""
    path = directory / "export.html"
    path.write_text(html, encoding="utf-8")
    open_url(page, path.as_uri())


def navigate_to_page(page, path):
    """Follow the navigation link to `path`, such as "/model", which keeps the session."""
    # In a narrow window, the items that move to the overflow menu stay in the bar, but are inert.
    menus = page.locator("[data-testid=stTopNavSection]:visible:not([inert] *)").all()
    while not (link := page.evaluate_handle(_FIND_NAVIGATION_LINK_JS, path).as_element()):
        assert menus, f"The navigation has no link to {path}"
        page.keyboard.press("Escape")
        menus.pop(0).click()
        page.wait_for_timeout(150)
    link.click()
    link.dispose()
    wait_until_idle(page)


def click_and_wait(locator):
    locator.click()
    wait_until_idle(locator.page)


def locate_visible_text(page, text):
    return page.get_by_text(text, exact=True).locator("visible=true").first


def enter_value(field, value):
    """Type `value` into the locator `field`, press Enter, and wait for the rerun."""
    field.fill(str(value))
    field.press("Enter")
    wait_until_idle(field.page)


def enter_learning_rate(page, learning_rate):
    enter_value(locate_learning_rate_field(page), learning_rate)


def locate_learning_rate_field(page):
    return page.locator(".st-key-rate_typed input")


def read_text(page, test_id):
    """Return the joined text of all elements with `test_id`."""
    return " ".join(page.get_by_test_id(test_id).all_text_contents())


def expect_message(page, test_id, severity, *values):
    """Wait until the message `test_id` has `severity` and contains each of `values`."""
    message = page.get_by_test_id(test_id)
    expect(message).to_contain_class(f"lr-{severity}")
    for value in values:
        expect(message).to_contain_text(str(value))


def expect_run_status(page, status, *values):
    """Wait until the convergence report shows `status` and contains each of `values`."""
    severity = {"converged": "good", "unfinished": "caution", "diverged": "trouble"}[status]
    expect_message(page, "verdict", severity, *values)


def assert_no_vertical_overflow(page):
    main = page.get_by_test_id("stMain")
    assert main.evaluate("(main) => main.scrollHeight - main.clientHeight") <= 1


def locate_player(page):
    return page.get_by_test_id("player").first


def locate_panel(page, panel_id):
    return page.locator(f'[data-panel="{panel_id}"]').first


def locate_viewport(page, panel_id):
    return locate_panel(page, panel_id).locator(".lp-viewport")


def read_epoch(page):
    return float(locate_player(page).get_attribute("data-epoch"))


def is_playing(page):
    return {"true": True, "false": False}[locate_player(page).get_attribute("data-playing")]


def read_readout_text(page, readout_id):
    return page.get_by_test_id(f"readout-{readout_id}").first.text_content()


def read_view_state(page):
    return locate_player(page).evaluate("(root) => root.player.getViewState()")


def read_camera_eye(page):
    """Return the position of the cost surface's camera, which must have been moved."""
    return read_view_state(page)["cameras"]["surface"]["eye"]


def pause_players(page):
    """Pause every player, because playback occupies a CPU core."""
    page.evaluate("document.querySelectorAll('.lp').forEach((root) => root.player.pausePlayback())")


def seek_to_epoch(page, epoch):
    locate_player(page).evaluate("(root, epoch) => root.player.seekToEpoch(epoch)", epoch)


def seek_players_to_end(page):
    page.evaluate(
        "document.querySelectorAll('.lp').forEach((root) => root.player.seekToEpoch(Infinity))"
    )


def _evaluate_on_panel_view(page, panel_id, function_source, argument=None):
    script = f"""(element, argument) => {{
      const {{ visibleViews }} = element.closest(".lp").player.grid;
      const view = visibleViews.find((view) => view.element === element);
      return ({function_source})(view, argument);
    }}"""
    return locate_panel(page, panel_id).evaluate(script, argument)


def project_to_screen(page, panel_id, x, y, z=0.0):
    """Return the position for `page.mouse` of the data point (x, y, z) in the panel `panel_id`."""
    point = [float(x), float(y), float(z)]
    return tuple(_evaluate_on_panel_view(page, panel_id, _PROJECT_TO_SCREEN_JS, point))


def read_marks(page, panel_id):
    """Return the kind, name and data coordinates of each mark of `panel_id` at this frame."""
    return _evaluate_on_panel_view(page, panel_id, _READ_MARKS_JS)


def drag_mouse(page, start, end, steps=5):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=steps)
    page.mouse.up()


def drag_data_point(page, panel_id, start, end):
    """Drag from `start` to `end`, which are in the data coordinates of the panel `panel_id`."""
    drag_mouse(page, *(project_to_screen(page, panel_id, *point) for point in (start, end)))


def rotate_surface(page):
    """Rotate the cost surface by dragging, and wait for the camera's inertia to end."""
    box = locate_viewport(page, "surface").bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    drag_mouse(page, (x, y), (x + 90, y + 10))
    page.wait_for_timeout(400)


def convert_to_pixels(image):
    """Return the Pillow `image` as RGB integers of shape (height, width, 3)."""
    return np.asarray(image.convert("RGB")).astype(int)


def capture_pixels(target):
    """Return a screenshot of the page or locator `target`, with shape (height, width, 3)."""
    return convert_to_pixels(Image.open(io.BytesIO(target.screenshot())))
