"""PNG, video and GIF exports, checked on their decoded pixels."""

import av
import numpy as np
import pytest
from PIL import Image, ImageSequence
from playwright.sync_api import expect

from linreg_app.figures.theme import PALETTES
from linreg_app.server.video_route import VIDEO_ROUTE_PATH
from tests.browser.support.app_driver import (
    capture_pixels,
    click_and_wait,
    convert_to_pixels,
    drag_mouse,
    enter_value,
    locate_panel,
    locate_viewport,
    navigate_to_page,
    open_monitored_tab,
    open_url,
    project_to_screen,
    seek_to_epoch,
    wait_until_idle,
)
from tests.browser.support.export_menu import (
    close_export_menu,
    download_export,
    locate_export_menu,
    open_export_menu,
)
from tests.browser.support.player_scenes import compute_color_mask

# Regions of an exported frame of the Descent page, as (top, bottom, left, right) in percent.
PANEL_REGIONS = {
    "line": (22, 52, 55, 98),
    "cost": (63, 92, 55, 74),
    "surface": (22, 80, 5, 48),
    "residuals": (63, 92, 78, 98),
}
TEXT_REGIONS = {"caption": (1, 6, 1, 30), "axis labels": (50, 57, 55, 98)}


def crop_region(pixels, region):
    height, width, _ = pixels.shape
    top, bottom, left, right = np.array(region) * [height, height, width, width] // 100
    return pixels[top:bottom, left:right]


def crop_central_square(pixels):
    height, width, _ = pixels.shape
    return pixels[:, (width - height) // 2 : (width + height) // 2]


def compute_surface_fraction(pixels):
    """Return the fraction of `pixels` that have a warm color, as only the cost surface does."""
    red, green, _ = np.moveaxis(pixels, 2, 0)
    return (red - green > 30).mean()


def assert_frames_show_descent(earlier_frame, later_frame):
    """Assert that both frames show the surface and text, and that each panel's marks moved."""
    frames = earlier_frame, later_frame
    for frame in frames:
        assert compute_surface_fraction(crop_region(frame, PANEL_REGIONS["surface"])) > 0.12
        for name, region in TEXT_REGIONS.items():
            assert (crop_region(frame, region).max(axis=2) < 170).mean() > 0.003, name
    for panel_id, region in PANEL_REGIONS.items():
        was_blue, is_blue = (crop_region(frame, region) @ [-1, 0, 1] > 90 for frame in frames)
        assert (was_blue & ~is_blue).sum() > 10, panel_id
        assert (is_blue & ~was_blue).sum() > 10, panel_id


@pytest.fixture
def page(reduced_motion_page, app_url):
    """The Descent page with a short run, in a viewport of another aspect ratio than an export."""
    page = reduced_motion_page
    page.set_viewport_size({"width": 900, "height": 800})
    open_url(page, app_url)
    enter_value(page.get_by_role("spinbutton", name="Epochs"), 2)
    return page


def test_video_and_gif_show_surface_and_moving_marks(page, tmp_path):
    post_urls = []
    page.on("request", lambda request: request.method == "POST" and post_urls.append(request.url))
    open_export_menu(page)
    assert not post_urls
    with av.open(download_export(page, "Video", tmp_path)) as video:
        frames = list(video.decode(video=0))
    assert (frames[0].width, frames[0].height, frames[-1].time) == (1280, 720, 3 + 2)
    start, middle, end, still = (convert_to_pixels(frames[i].to_image()) for i in (0, 35, 75, -1))
    assert_frames_show_descent(start, middle)
    assert_frames_show_descent(middle, end)
    assert np.abs(still - end).mean() < 0.5

    # The export continues after the menu closes and the page changes.
    with page.expect_download() as download_info:
        locate_export_menu(page).get_by_role("button", name="GIF").click()
        expect(page.get_by_test_id("download-job").locator("progress")).to_be_visible()
        close_export_menu(page)
        navigate_to_page(page, "/predict")
    assert download_info.value.suggested_filename == "classic-line-descent.gif"
    gif = Image.open(download_info.value.path())
    frames = [frame.convert("RGB") for frame in ImageSequence.Iterator(gif)]
    assert (gif.size, len(frames), gif.info["duration"]) == ((1024, 576), 61, 2000)
    assert_frames_show_descent(convert_to_pixels(frames[0]), convert_to_pixels(frames[-1]))
    expect(page.locator(".lr-job, .lr-offscreen-player")).to_have_count(0)

    open_export_menu(page)
    expect(locate_export_menu(page).locator(".lr-media-buttons button")).to_have_text(["PNG"])


def test_png_keeps_theme_epoch_camera_and_enlarged_panel(opener_page, app_url, tmp_path):
    def export_surface_pixels():
        open_export_menu(page)
        pixels = convert_to_pixels(Image.open(download_export(page, "PNG", tmp_path)))
        # Escape would close the menu, but also restore the other panels.
        page.get_by_role("button", name="Export").click()
        locate_export_menu(page).wait_for(state="hidden")
        wait_until_idle(page)
        assert pixels.shape == (1440, 2560, 3)
        assert bytes(pixels[0, 0].tolist()).hex() == PALETTES["dark"]["background"][1:]
        return crop_central_square(crop_region(pixels[::2, ::2], (24, 99, 0, 100)))

    with open_monitored_tab(opener_page, reduced_motion="reduce", color_scheme="dark") as page:
        open_url(page, app_url)
        click_and_wait(locate_panel(page, "surface").get_by_role("button", name="Enlarge"))
        screen_pixels = crop_central_square(capture_pixels(locate_viewport(page, "surface")))
        initial_pixels = export_surface_pixels()
        # The export borrows the page's WebGL context, and must restore its picture.
        restored_pixels = crop_central_square(capture_pixels(locate_viewport(page, "surface")))
        assert np.abs(restored_pixels - screen_pixels).mean() < 0.5
        seek_to_epoch(page, 0)
        x, y = project_to_screen(page, "surface", 4, 3, 20)
        # The surface is symmetric under a half turn, so the drag also changes the elevation.
        drag_mouse(page, (x, y), (x + 80, y + 60), steps=2)
        wait_until_idle(page)
        rotated_pixels = export_surface_pixels()
    # The enlarged surface fills about as much of its panel in the export as on the screen.
    screen_fraction = compute_surface_fraction(screen_pixels)
    assert compute_surface_fraction(initial_pixels) == pytest.approx(screen_fraction, 0.2)
    assert screen_fraction > 0.1
    assert (np.abs(initial_pixels - rotated_pixels).max(axis=2) > 12).mean() > 0.15
    # At epoch 0, the descent path has not been drawn yet.
    full_path_area = compute_color_mask(initial_pixels, "model", "dark").sum()
    assert 3 * compute_color_mask(rotated_pixels, "model", "dark").sum() < full_path_area


def test_media_export_downloads_nothing_when_canceled_or_rejected(page):
    downloads = []
    page.on("download", lambda download: downloads.append(download))
    job = page.get_by_test_id("download-job")
    open_export_menu(page)
    locate_export_menu(page).get_by_role("button", name="Video").click()
    job.get_by_role("button", name="Cancel").dispatch_event("click")
    expect(job).to_have_count(0)
    locate_export_menu(page).wait_for(state="hidden")

    # No other test covers the wording of these messages.
    for status, message in ((413, "The server answered 413."), (405, "This host does not serve")):
        page.route(
            f"**/{VIDEO_ROUTE_PATH}/*",
            lambda route, _, status=status: route.fulfill(status=status, content_type="text/html"),
        )
        open_export_menu(page)
        locate_export_menu(page).get_by_role("button", name="GIF").click()
        job.get_by_text(f"descent.gif was not saved. {message}").wait_for()
        job.get_by_role("button", name="Close").click()
        locate_export_menu(page).wait_for(state="hidden")
    assert not downloads
