"""The player inside Streamlit, with mouse and keyboard input."""

import json

import numpy as np
import pytest
from playwright.sync_api import expect

from linreg_app.figures.scene import Panel, Pick, Scene
from tests.browser.support.app_driver import (
    capture_pixels,
    click_and_wait,
    drag_data_point,
    drag_mouse,
    is_playing,
    locate_panel,
    locate_player,
    locate_viewport,
    navigate_to_page,
    open_url,
    pause_players,
    project_to_screen,
    read_epoch,
    read_readout_text,
    seek_to_epoch,
    serve_app,
    wait_until_idle,
)
from tests.browser.support.player_scenes import (
    DESCENT_PANEL_IDS,
    compute_color_mask,
    open_exported_scene,
)

READ_CAMERA_EYE_JS = "(root) => root.player.grid.visibleViews[2].plot.camera.eye"
TRACK_RESOURCES_JS = """
window.webglContexts = [];
const originalGetContext = HTMLCanvasElement.prototype.getContext;
HTMLCanvasElement.prototype.getContext = function (type, ...options) {
  const context = originalGetContext.call(this, type, ...options);
  if (type.includes("webgl")) webglContexts.push(new WeakRef(context));
  return context;
};
window.frameRequestCount = 0;
const originalRequestFrame = requestAnimationFrame;
window.requestAnimationFrame = (callback) => (frameRequestCount++, originalRequestFrame(callback));
"""


@pytest.fixture(scope="module")
def player_app_url():
    with serve_app(script="tests/browser/support/player_app.py", base_path="class/room") as url:
        yield url


def wait_for_events(page, min_count):
    """Return the events that Python has received, once there are at least `min_count`."""
    log = page.get_by_test_id("stText")
    page.wait_for_function(
        "([log, minCount]) => JSON.parse(log.textContent).length >= minCount",
        arg=[log.element_handle(), min_count],
    )
    wait_until_idle(page, 100)
    return json.loads(log.text_content())


def build_approximate_fields(**values):
    return {name: pytest.approx(value, abs=0.1) for name, value in values.items()}


def capture_color_mask(page, panel_id, color_token):
    return compute_color_mask(capture_pixels(locate_panel(page, panel_id)), color_token)


def test_descent_player_animates_keeps_view_state_and_handles_shortcuts(page, app_url):
    open_url(page, app_url)
    player = locate_player(page)
    assert 600 < player.evaluate("(root) => root.getBoundingClientRect().bottom") <= 720
    masks = []
    for epoch in (1, 20):
        seek_to_epoch(page, epoch)
        masks.append([capture_color_mask(page, id_, "model") for id_ in DESCENT_PANEL_IDS])
    assert all((early ^ late).sum() > 50 for early, late in zip(*masks, strict=True))

    x, y = project_to_screen(page, "surface", 0, 0, 25)
    drag_mouse(page, (x, y), (x + 50, y + 15), steps=2)
    page.wait_for_timeout(500)
    rotated_x, rotated_y = project_to_screen(page, "surface", 0, 0, 25)
    assert np.hypot(rotated_x - x, rotated_y - y) > 10
    camera_eye = player.evaluate(READ_CAMERA_EYE_JS)
    page.keyboard.press("Space")
    expect(player).to_have_attribute("data-playing", "true")
    locate_panel(page, "log-cost").get_by_role("button", name="Linear").click()

    # A focused slider handles the arrow keys and End itself. End selects a diverging rate.
    seek_to_epoch(page, 20)
    scene_id = player.get_attribute("data-scene-id")
    page.get_by_test_id("stSlider").get_by_role("slider").first.press("End")
    expect(player).not_to_have_attribute("data-scene-id", scene_id)
    wait_until_idle(page)
    assert player.evaluate(READ_CAMERA_EYE_JS) == pytest.approx(camera_eye, abs=1e-3)
    expect(locate_panel(page, "cost")).to_be_visible()
    seek_to_epoch(page, 0)
    page.keyboard.press("Space")
    expect(player).to_have_attribute("data-playing", "true")

    locate_panel(page, "line").get_by_role("button", name="Enlarge").click()
    expect(page.locator("[data-panel]")).to_have_count(1)
    for key, epoch in [("Home", 0), ("ArrowRight", 1), ("ArrowRight", 2), ("ArrowLeft", 1)]:
        page.keyboard.press(key)
        assert read_epoch(page) == epoch
    page.keyboard.press("+")
    expect(page.get_by_role("combobox", name="Speed")).to_have_value("2×")
    page.keyboard.press("Escape")
    expect(page.locator("[data-panel]")).to_have_count(4)
    page.get_by_test_id("stNumberInputField").first.press("Home")
    assert read_epoch(page) == 1


def test_player_sends_each_input_event_to_python_once(page, player_app_url):
    open_url(page, player_app_url)
    seek_to_epoch(page, 0.5)
    click_and_wait(page.get_by_role("button", name="Rerun"))
    assert (read_epoch(page), is_playing(page)) == (0.5, False)

    drag_data_point(page, "edit", (4, 8), (5, 5))
    wait_for_events(page, 1)
    page.mouse.click(*project_to_screen(page, "edit", 9, 1))
    wait_for_events(page, 2)
    page.mouse.click(*project_to_screen(page, "edit", 2, 3), button="right")
    wait_for_events(page, 3)
    page.mouse.dblclick(*project_to_screen(page, "edit", 6, 2))
    wait_for_events(page, 4)
    drag_data_point(page, "edit", (8, 7), (8, -1.5))
    assert wait_for_events(page, 5) == [
        {"type": "point", "row": 12, **build_approximate_fields(x=5, y=5)},
        {"type": "point", **build_approximate_fields(x=9, y=1)},
        {"type": "point", "row": 11},
        {"type": "point", "row": 13},
        {"type": "point", "row": 1400, **build_approximate_fields(x=8, y=0)},
    ]

    # Dragging the handle at x = 8 up to y = 8 changes the line from y = 1 + 0.5x to y = x.
    assert read_readout_text(page, "cost") == "2.25"
    page.mouse.move(*project_to_screen(page, "drag", 8, 5))
    page.mouse.down()
    page.mouse.move(*project_to_screen(page, "drag", 8, 8), steps=4)
    assert float(read_readout_text(page, "cost")) == pytest.approx(2, abs=0.05)
    assert len(wait_for_events(page, 5)) == 5
    page.mouse.up()
    assert wait_for_events(page, 6)[5] == {"type": "line", **build_approximate_fields(theta=[0, 1])}

    seek_to_epoch(page, 0)
    page.mouse.click(*project_to_screen(page, "pick", 1, 9))
    assert wait_for_events(page, 7)[6] == {"type": "start", **build_approximate_fields(x=1, y=9)}

    # A selected row is outlined in the text color in every panel.
    unselected_area = capture_color_mask(page, "edit", "text").sum()
    page.mouse.move(*project_to_screen(page, "moving", 3, 8))
    expect(page.get_by_role("tooltip")).to_contain_text("Row 12 · <b>Lima</b>")
    page.mouse.down()
    page.mouse.up()
    assert wait_for_events(page, 8)[7] == {"type": "select", "rows": [13, 12]}
    assert capture_color_mask(page, "edit", "text").sum() > unselected_area + 20

    locate_panel(page, "pick").get_by_role("button", name="Enlarge").click()
    assert locate_panel(page, "pick").bounding_box()["height"] > 600
    action_button = page.get_by_role("button", name="Keep")
    action_button.evaluate("(button) => [button.click(), button.click()]")
    first_event, second_event = wait_for_events(page, 10)[8:]
    assert first_event == second_event
    assert (first_event["id"], first_event["state"]["enlarged"]) == ("keep", "pick")


def test_click_on_surface_emits_data_coordinates(page, tmp_path):
    grid = np.linspace(-2, 2, 21)
    surface = {"type": "surface", "x": grid, "y": 10 * grid, "showscale": False}
    surface["z"] = 0.1 * grid[None] ** 2 + 0.2 * grid[:, None] ** 2
    figure = {"data": [surface], "layout": {"scene": {"zaxis": {"range": [0, 5]}}}}
    panel = Panel("surface", "", figure, input=Pick("start"))
    open_exported_scene(page, tmp_path, Scene(((panel,),)))
    locate_player(page).evaluate(
        "(root) => root.player.addEventListener('input', (event) => (window.pick = event.detail))"
    )
    page.mouse.click(*project_to_screen(page, "surface", 0.5, -11, 0.1 * 0.5**2 + 0.2 * 1.1**2))
    pick = page.evaluate("pick")
    assert (pick["x"], pick["y"] / 10) == pytest.approx((0.5, -1.1), abs=0.03)


def capture_stable_pixels(locator):
    """Return a screenshot that equals the next one, as Plotly eases a new camera into position."""
    pixels = capture_pixels(locator)
    while True:
        locator.page.wait_for_timeout(300)
        previous_pixels, pixels = pixels, capture_pixels(locator)
        if (pixels == previous_pixels).all():
            return pixels


def test_navigation_reuses_webgl_context_and_leaks_no_loops_or_listeners(page, player_app_url):
    page.add_init_script(TRACK_RESOURCES_JS)
    open_url(page, player_app_url)
    devtools = page.context.new_cdp_session(page)

    def count_listeners(expression):
        target = devtools.send("Runtime.evaluate", {"expression": expression})["result"]
        response = devtools.send("DOMDebugger.getEventListeners", {"objectId": target["objectId"]})
        return len(response["listeners"])

    listener_counts, images = [], []
    for _ in range(3):
        navigate_to_page(page, "/surface")
        viewport = locate_viewport(page, "markers-3d")
        images.append(capture_stable_pixels(viewport))
        # The next visit reuses the figure, but must not inherit its camera.
        viewport.get_by_role("application").press("ArrowLeft")
        page.wait_for_timeout(200)
        assert (capture_pixels(viewport) != images[-1]).any()
        navigate_to_page(page, "/")
        listener_counts.append((count_listeners("window"), count_listeners("document")))
    pause_players(page)
    assert listener_counts[0] == listener_counts[-1]
    assert (images[0] == images[-1]).all()
    # The first context is the check for WebGL, and the second serves all three visits.
    are_live_js = "webglContexts.map((weakRef) => weakRef.deref()?.isContextLost() === false)"
    assert page.evaluate(are_live_js) == [False, True]
    frame_request_count = page.evaluate("frameRequestCount")
    page.wait_for_timeout(300)
    assert page.evaluate("frameRequestCount") == frame_request_count
