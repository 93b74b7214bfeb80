"""Links in new browser contexts. tests/sharing/ui covers each control without a browser."""

import numpy as np
import pytest

from tests.browser.support.app_driver import (
    click_and_wait,
    create_browser_context,
    drag_mouse,
    enter_value,
    is_playing,
    launch_chromium,
    locate_player,
    locate_viewport,
    navigate_to_page,
    open_url,
    read_camera_eye,
    read_text,
    read_view_state,
    rotate_surface,
    seek_to_epoch,
    serve_app,
    wait_until_idle,
)
from tests.browser.support.data_page import upload_file
from tests.browser.support.export_menu import close_export_menu, open_export_menu

HOMES_CSV = "size,price,owner\n" + "".join(f"{x},{3 * x + x % 4},Owner {x}\n" for x in range(1, 21))
READ_ZOOMS_JS = "(root) => root.player.grid.visibleViews.map(({ plot }) => plot.getZoomRanges())"


@pytest.fixture(scope="module")
def classroom_url():
    """The app behind a path prefix, on an origin that is not secure."""
    with serve_app(base_path="course/app") as url:
        yield url.replace("localhost", "classroom.test")


@pytest.fixture
def pages(playwright):
    """The pages of a sender and of a recipient, which share no storage."""
    flags = (
        "--host-resolver-rules=MAP classroom.test 127.0.0.1, MAP * ~NOTFOUND",
        "--no-proxy-server",
    )
    errors = []
    with launch_chromium(playwright, *flags) as browser:
        contexts = [create_browser_context(browser, reduced_motion="reduce") for _ in range(2)]
        for context in contexts:
            context.on("weberror", lambda web_error: errors.append(web_error.error.message))
        yield [context.new_page() for context in contexts]
    assert not errors


def copy_link(page, *, includes_data=False):
    open_export_menu(page)
    if includes_data:
        click_and_wait(page.locator(".st-key-link_data label"))
    url = page.locator(".st-key-link code").text_content()
    close_export_menu(page)
    return url


def test_link_shows_senders_picture_numbers_and_slide(pages, classroom_url):
    sender, recipient = pages
    open_url(sender, f"{classroom_url}/?version=2&source.name=classic&descent.epochs=5000")
    assert not sender.evaluate("isSecureContext")
    rotate_surface(sender)
    box = locate_viewport(sender, "line").bounding_box()
    drag_mouse(sender, (box["x"] + 100, box["y"] + 30), (box["x"] + 250, box["y"] + 120))
    locate_player(sender).evaluate("(root) => root.player.setTab(1, 'cost')")
    # The run has no frame for this epoch until a step loads it.
    seek_to_epoch(sender, 3332.5)
    locate_player(sender).evaluate("(root) => root.player.stepFrame(1)")
    open_url(recipient, copy_link(sender))
    recipient.locator(".lp[data-epoch='3333']").wait_for()
    wait_until_idle(recipient)
    assert not is_playing(recipient)
    assert read_view_state(recipient)["tabs"] == read_view_state(sender)["tabs"]
    assert read_camera_eye(recipient) == pytest.approx(read_camera_eye(sender), abs=1e-3)
    zooms = locate_player(sender).evaluate(READ_ZOOMS_JS)
    assert any(zooms)
    assert locate_player(recipient).evaluate(READ_ZOOMS_JS) == zooms

    navigate_to_page(sender, "/data")
    upload_file(sender, HOMES_CSV.encode(), file_name="homes.csv")
    navigate_to_page(sender, "/predict")
    enter_value(sender.locator(".st-key-value_0 input"), 15)
    url, request_urls = copy_link(sender, includes_data=True), []
    recipient.on("request", lambda request: request_urls.append(request.url))
    open_url(recipient, url)
    x = np.arange(1, 21)
    expected = np.polyval(np.polyfit(x, 3 * x + x % 4, 1), 15)
    assert float(recipient.get_by_test_id("metric-predicted").text_content()) == round(expected, 2)
    assert not any(url[-40:] in request_url for request_url in request_urls)
    assert recipient.url == f"{classroom_url}/predict"
    click_and_wait(recipient.locator(".st-key-undo button:visible"))
    assert "Classic" in read_text(recipient, "strip")

    navigate_to_page(sender, "/talk")
    sender.locator(".lt").evaluate("(root) => root.presenter.showSlide(3)")
    seek_to_epoch(sender, 7)
    open_url(recipient, copy_link(sender, includes_data=True))
    recipient.locator(".lt[data-scene='3']").wait_for()
    wait_until_idle(recipient)
    assert read_view_state(recipient) == read_view_state(sender)
