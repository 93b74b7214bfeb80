"""The picture follows a slider while it is dragged, and the step buttons load single epochs."""

import numpy as np
from playwright.sync_api import expect

from tests.browser.support.app_driver import (
    click_and_wait,
    enter_learning_rate,
    locate_learning_rate_field,
    locate_player,
    locate_visible_text,
    navigate_to_page,
    open_monitored_page,
    open_url,
    read_epoch,
    seek_to_epoch,
    wait_until_idle,
)
from tests.browser.support.rate_slider import (
    get_thumb_center,
    locate_rate_slider,
    press_thumb,
    read_slider_rate,
)

# The rows of the default example, "classic".
RNG = np.random.RandomState(42)
X = np.c_[np.ones(100), 2 * RNG.rand(100)]
Y = X @ [4, 3] + RNG.randn(100)

IS_COST_SHOWN_JS = """(expectedCost) => {
  const { frameState } = document.querySelector(".lp").player;
  const [{ value }] = frameState.scene.readouts.find(({ id }) => id === "cost").text;
  return Math.abs(frameState.evaluateCoordinate(value)[0] / expectedCost - 1) < 1e-6;
}"""


def wait_for_run(page, learning_rate, epoch_count):
    """Wait until the player shows the cost of plain descent after `epoch_count` epochs."""
    theta = np.zeros(2)
    for _ in range(epoch_count):
        theta -= learning_rate * X.T @ (X @ theta - Y) / len(Y)
    page.wait_for_function(IS_COST_SHOWN_JS, arg=np.mean((X @ theta - Y) ** 2) / 2)
    expect(locate_player(page)).to_have_attribute("data-epoch", str(epoch_count))


def test_rate_slider_drag_shows_each_run_without_rerun_and_is_one_undo_step(page, app_url):
    sent_frames = []
    page.on("websocket", lambda websocket: websocket.on("framesent", sent_frames.append))
    open_url(page, app_url)
    x, y = press_thumb(locate_rate_slider(page))
    sent_frames.clear()
    rates = []
    for offset in (-30, -70, 0, -50):
        page.mouse.move(x + offset, y, steps=4)
        rates.append(read_slider_rate(page))
        wait_for_run(page, rates[-1], 500)
    assert rates[1] < rates[3] < rates[0] < rates[2] == 0.1
    expect(page.get_by_test_id("verdict")).to_have_css("opacity", "0.3")
    assert not sent_frames

    page.mouse.up()
    wait_until_idle(page)
    assert float(locate_learning_rate_field(page).input_value()) == rates[-1]
    expect(page.get_by_test_id("verdict")).to_have_css("opacity", "1")
    wait_for_run(page, rates[-1], 500)
    page.keyboard.press("Home")
    page.keyboard.press("ArrowRight")
    wait_for_run(page, rates[-1], 1)

    click_and_wait(locate_visible_text(page, "Undo"))
    assert read_slider_rate(page) == 0.1
    locate_rate_slider(page).press("ArrowLeft")
    wait_for_run(page, 0.09, 500)
    wait_until_idle(page)
    page.keyboard.press("Space")
    expect(locate_player(page)).to_have_attribute("data-playing", "true")


def test_rate_slider_follows_touch(browser, app_url):
    with open_monitored_page(browser, has_touch=True, reduced_motion="reduce") as page:
        open_url(page, app_url)
        x, y = get_thumb_center(locate_rate_slider(page))
        devtools = page.context.new_cdp_session(page)
        for event_type, offset in [("touchStart", 0), ("touchMove", -30), ("touchMove", -60)]:
            touch = {"type": event_type, "touchPoints": [{"x": x + offset, "y": y}]}
            devtools.send("Input.dispatchTouchEvent", touch)
        wait_until_idle(page)
        rate = read_slider_rate(page)
        assert rate < 0.02
        wait_for_run(page, rate, 500)
        devtools.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        expect(locate_learning_rate_field(page)).not_to_have_value("0.1")


def test_lesson_sliders_preview_the_scene_that_release_commits(reduced_motion_page, app_url):
    page = reduced_motion_page
    open_url(page, f"{app_url}/steps")
    for name in ("Learning rate", "Times the stable rate"):
        player = locate_player(page)
        initial_id = player.get_attribute("data-scene-id")
        x, y = press_thumb(page.get_by_role("slider", name=name))
        page.mouse.move(x - 45, y)
        expect(player).not_to_have_attribute("data-scene-id", initial_id)
        preview_id = player.get_attribute("data-scene-id")
        page.mouse.up()
        wait_until_idle(page)
        assert player.get_attribute("data-scene-id") == preview_id
        if name == "Learning rate":
            navigate_to_page(page, "/learning-rate")
            click_and_wait(page.get_by_role("radio", name="Backtracking"))


def test_step_buttons_move_one_epoch_between_stored_frames(page, app_url):
    learning_rate = 0.001  # The cost still changes at every epoch.
    open_url(page, app_url)
    enter_learning_rate(page, learning_rate)
    seek_to_epoch(page, 500)
    page.get_by_role("button", name="Step back").evaluate(
        "(button) => [button.click(), button.click(), button.click()]"
    )
    wait_for_run(page, learning_rate, 497)
    page.get_by_role("button", name="Step forward").click()
    wait_for_run(page, learning_rate, 498)

    # Without a server, a step goes to the next stored frame, and says so.
    page.route("**/linreg-scene-variant", lambda route: route.abort())
    seek_to_epoch(page, 300.5)
    for _ in range(2):
        epoch = read_epoch(page)
        page.get_by_role("button", name="Step forward").click()
        expect(locate_player(page)).not_to_have_attribute("data-epoch", f"{epoch:g}")
        expect(page.locator(".lp-notice")).to_be_visible()
        wait_for_run(page, learning_rate, int(read_epoch(page)))
