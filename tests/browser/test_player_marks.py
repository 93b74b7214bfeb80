"""The pixels that the player paints, compared with Plotly's own drawing."""

import base64
import io

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from linreg_app.figures.scene import LiveNumber, Mark, Panel, Readout, Scene, Series, Timeline
from linreg_app.figures.theme import escape_plotly_text
from tests.browser.support.app_driver import (
    capture_pixels,
    convert_to_pixels,
    drag_mouse,
    is_playing,
    launch_chromium,
    locate_panel,
    locate_player,
    locate_viewport,
    open_monitored_page,
    pause_players,
    project_to_screen,
    read_epoch,
    read_readout_text,
    seek_to_epoch,
    wait_until_idle,
)
from tests.browser.support.player_scenes import (
    DESCENT_PANEL_IDS,
    POINT_ROWS,
    POINTS_X,
    build_3d_marker_scene,
    build_default_descent_scene,
    build_large_marker_trace,
    build_test_figure_2d,
    compute_centroids,
    compute_color_mask,
    open_exported_scene,
)

CAPTURE_IMAGE_JS = "async (root, epoch) => (await root.player.captureImage({ epoch })).toDataURL()"


def capture_viewport(page, panel_id):
    return capture_pixels(locate_viewport(page, panel_id))


def assert_marks_on_markers(page, panel_id, count):
    """Assert that `count` marks are centered on Plotly's markers, and return their positions."""
    pixels = capture_viewport(page, panel_id)
    mark_positions = compute_centroids(compute_color_mask(pixels, "model"))
    marker_positions = compute_centroids(compute_color_mask(pixels, "trouble"))
    assert len(mark_positions) == len(marker_positions) == count
    assert np.abs(mark_positions - marker_positions).max() < 1.5
    return mark_positions


def test_capture_image_matches_screenshot_of_descent_scene(page, tmp_path):
    open_exported_scene(page, tmp_path, build_default_descent_scene())
    page.wait_for_function("document.querySelector('.lp').dataset.epoch > 0")
    screenshots, captures = [], []
    for epoch in (1, 20):
        data_url = locate_player(page).evaluate(CAPTURE_IMAGE_JS, epoch)
        image = Image.open(io.BytesIO(base64.b64decode(data_url.split(",")[1])))
        captures.append(convert_to_pixels(image)[12:, 12:])
        screenshots.append(capture_pixels(locate_player(page)))
    player_box = locate_player(page).bounding_box()
    for panel_id in DESCENT_PANEL_IDS:
        box = locate_viewport(page, panel_id).bounding_box()
        left, top = round(box["x"] - player_box["x"]), round(box["y"] - player_box["y"])
        area = np.s_[top : top + int(box["height"]), left : left + int(box["width"])]
        early, late = (compute_color_mask(pixels[area], "model") for pixels in screenshots)
        assert min(early.sum(), late.sum(), (early ^ late).sum()) > 50, panel_id
        for image_pair in zip(screenshots, captures, strict=True):
            expected, actual = ((pixels[area] < 240).any(axis=2) for pixels in image_pair)
            assert (expected & actual).sum() > 0.7 * max(expected.sum(), actual.sum()), panel_id


def test_3d_marks_align_with_plotly_markers_after_rotation_zoom_and_reset(page, tmp_path):
    page.set_viewport_size({"width": 700, "height": 600})
    open_exported_scene(page, tmp_path, build_3d_marker_scene())
    initial = assert_marks_on_markers(page, "markers-3d", 3)
    drag_mouse(page, (400, 200), (470, 230), steps=2)
    page.wait_for_timeout(500)
    rotated = assert_marks_on_markers(page, "markers-3d", 3)
    page.mouse.wheel(0, 240)
    page.wait_for_timeout(700)
    zoomed = assert_marks_on_markers(page, "markers-3d", 3)
    assert min(np.abs(rotated - initial).max(), np.abs(zoomed - rotated).max()) > 5
    page.get_by_role("button", name="Reset view").click()
    page.wait_for_timeout(500)
    assert np.abs(assert_marks_on_markers(page, "markers-3d", 3) - initial).max() < 1


def test_2d_marks_align_with_plotly_markers_on_each_axis_type_and_after_zoom(page, tmp_path):
    t = np.array([0.2, 0.5, 0.8])
    cases = {
        "log": (t, 10 ** (40 * t - 20), [0, 1], {"type": "log", "range": [-20, 20]}),
        "time": (1.7e12 + 3000 * t, 1e18 * t, [1.7e12, 1.7e12 + 3000], {"range": [0, 1e18]}),
        "tiny": (1e-12 * t, t, [0, 1e-12], {"range": [1, 0]}),
        "equal": (t, t, [0, 1], {"range": [0, 1], "scaleanchor": "x"}),
    }
    slots = []
    for name, (x, y, x_range, y_axis) in cases.items():
        trace, x_axis = (
            build_large_marker_trace(x=x, y=y),
            {"range": x_range, "constrain": "domain"},
        )
        figure = build_test_figure_2d(trace, x_axis=x_axis, y_axis=y_axis)
        slots.append((Panel(name, name, figure, (Mark("points", x, y, size=8),)),))
    open_exported_scene(page, tmp_path, Scene(tuple(slots)))
    initial = {name: assert_marks_on_markers(page, name, 3) for name in cases}["log"]
    box = locate_viewport(page, "log").bounding_box()
    first, second, _ = initial + np.array([box["x"], box["y"]])
    drag_mouse(page, first + np.array([-30, 25]), second + np.array([60, -40]))
    wait_until_idle(page)
    assert_marks_on_markers(page, "log", 2)
    page.get_by_role("button", name="Reset view").click()
    wait_until_idle(page)
    assert np.abs(assert_marks_on_markers(page, "log", 3) - initial).max() < 1


def test_rasterized_points_align_with_plotly_markers(page, tmp_path):
    x, y = np.repeat([[2.0, 5, 8], [7, 2, 5]], 1000, axis=1)
    row_trace = {"mode": "markers", "x": x, "y": y, "meta": "rows"}
    row_trace["marker"] = {"color": "@trouble", "size": 22, "opacity": 0.3}
    plotly_figure = build_test_figure_2d(build_large_marker_trace(x=x[::1000], y=y[::1000]))
    marks = (Mark("points", x, y, size=8, opacity=0.3),)
    slots = (
        (Panel("rasterized", "", build_test_figure_2d(row_trace), marks),),
        (Panel("plotly", "", plotly_figure, marks),),
    )
    open_exported_scene(page, tmp_path, Scene(slots))
    for name in ("rasterized", "plotly"):
        assert_marks_on_markers(page, name, 3)


@pytest.mark.parametrize("repeat_count", [1, 400])
def test_square_and_segment_marks_span_residual(page, tmp_path, repeat_count):
    x, y, fitted = np.repeat([[1.0, 9.0], [2.0, 9.0], [5.0, 7.0]], repeat_count, axis=1)
    slots = tuple(
        (Panel(kind, "", build_test_figure_2d(), (Mark(kind, x, y, y2=fitted, opacity=0.9),)),)
        for kind in ("squares", "segments")
    )
    open_exported_scene(page, tmp_path, Scene(slots))
    pixels_per_unit = page.locator(".nsewdrag").first.bounding_box()["height"] / 10
    heights = [3 * pixels_per_unit, 2 * pixels_per_unit]
    for kind, widths in {"squares": heights, "segments": [2.5, 2.5]}.items():
        pixels = capture_viewport(page, kind)
        labels, _ = ndimage.label(pixels[..., 2] - pixels[..., 0] > 80)
        upper_shape, lower_shape = (labels[box].shape for box in ndimage.find_objects(labels))
        assert [lower_shape[0], upper_shape[0]] == pytest.approx(heights, abs=4)
        assert [lower_shape[1], upper_shape[1]] == pytest.approx(widths, abs=2)


def test_diverging_line_is_clipped_to_plot_area_and_readout_is_formatted(page, tmp_path):
    y_series = Series(np.array([[5.0, 5.0], [-1e30, 1e30], [1e300, np.inf]]))
    number = LiveNumber(Series(np.array([0.04753, -13289.6, 4.328e-7])), has_explicit_sign=True)
    line = Mark("line", np.array([-5.0, 15.0]), y_series, size=4)
    scene = Scene(
        ((Panel("fit", "Fit", build_test_figure_2d(), (line,)),),),
        timeline=Timeline(np.arange(3), np.linspace(0, 1, 3)),
        readouts=(Readout("size", "<i>", ("<b>", number)),),
    )
    open_exported_scene(page, tmp_path, scene)
    viewport_box = locate_viewport(page, "fit").bounding_box()
    plot_box = page.locator(".nsewdrag").bounding_box()
    left, top = plot_box["x"] - viewport_box["x"], plot_box["y"] - viewport_box["y"]
    seek_to_epoch(page, 0)
    _, xs = np.nonzero(compute_color_mask(capture_viewport(page, "fit"), "model"))
    assert [xs.min(), xs.max()] == pytest.approx([left, left + plot_box["width"]], abs=2)
    assert read_readout_text(page, "size") == "<b>+ 0.0475"
    seek_to_epoch(page, 1)
    ys, xs = np.nonzero(compute_color_mask(capture_viewport(page, "fit"), "model"))
    assert [ys.min(), ys.max()] == pytest.approx([top, top + plot_box["height"]], abs=2)
    assert xs.mean() == pytest.approx(left + plot_box["width"] / 2, abs=2)
    assert read_readout_text(page, "size") == "<b>− 13,290"
    seek_to_epoch(page, 2)
    assert not compute_color_mask(capture_viewport(page, "fit"), "model").any()
    assert read_readout_text(page, "size") == "<b>+ 4.33e-7"


def test_tooltip_shows_dates_levels_and_axis_titles_literally(page, tmp_path):
    days = 19_000 + 100 * POINTS_X
    row_trace = {"mode": "markers", "x": days, "y": [0.1, 0.9, 0, 1], "meta": "rows"}
    x_axis = {
        "range": [19_000, 20_000],
        "calendar": "gregorian",
        "title": {"text": escape_plotly_text("<a> 5%")},
    }
    y_axis = {"range": [-1, 2], "tickvals": [0, 1], "ticktext": ["No", escape_plotly_text("$Yes$")]}
    figure = build_test_figure_2d(row_trace, x_axis=x_axis, y_axis=y_axis)
    open_exported_scene(page, tmp_path, Scene(((Panel("strip", "", figure),),), rows=POINT_ROWS))
    page.mouse.move(*project_to_screen(page, "strip", 19_400, 0.9))
    lines = page.get_by_role("tooltip").inner_text().splitlines()
    assert lines == ["Row 12 · <b>Lima</b>", "<a> 5% 2023-02-12", "y $Yes$"]


def test_player_follows_reduced_motion_and_color_scheme_preferences(page, tmp_path):
    page.emulate_media(reduced_motion="reduce")
    open_exported_scene(page, tmp_path, build_default_descent_scene())
    assert (read_epoch(page), is_playing(page)) == (500, False)
    page.emulate_media(color_scheme="dark")
    wait_until_idle(page)
    seek_to_epoch(page, 3)
    pixels = capture_viewport(page, "line")
    assert compute_color_mask(pixels, "background", "dark").mean() > 0.6
    for color_token in "model", "exact":
        assert compute_color_mask(pixels, color_token, "dark").sum() > 20


def test_player_shows_contours_without_webgl_and_stacks_panels_when_narrow(playwright, tmp_path):
    with (
        launch_chromium(playwright, "--disable-3d-apis") as browser,
        open_monitored_page(browser, viewport={"width": 390, "height": 800}) as page,
    ):
        open_exported_scene(page, tmp_path, build_default_descent_scene())
        pause_players(page)
        assert "WebGL" in locate_panel(page, "contours").inner_text()
        assert compute_color_mask(capture_viewport(page, "contours"), "model").sum() > 30
        boxes = [panel.bounding_box() for panel in page.locator("[data-panel]").all()]
        assert len(boxes) == 4
        assert all(box["width"] > 320 and box["height"] > 250 for box in boxes)
        assert page.evaluate("document.documentElement.scrollWidth") == 390
