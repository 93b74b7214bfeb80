"""The talk presenter: keyboard control, speaker notes, layout and offline use."""

import pytest
from playwright.sync_api import expect

from linreg_app.analysis.analysis import Analysis
from linreg_app.export.talk_html import talk_html
from linreg_app.figures.views import find
from linreg_app.talk import built_in
from linreg_app.talk.learning_rate_variants import build_view_variants
from linreg_app.talk.slides import MAX_HEADLINE_LENGTH, MAX_TEXT_LENGTH, Slide, Talk
from tests.browser.support.app_driver import (
    TIMEOUT_MS,
    capture_pixels,
    open_html,
    open_monitored_page,
    read_camera_eye,
    read_epoch,
    read_readout_text,
    rotate_surface,
    seek_players_to_end,
    serve_app,
)
from tests.browser.support.talk_page import (
    has_view,
    is_presenting,
    locate_talk,
    navigate_slides_forward_and_back,
    open_talk_page,
    press_presenter_key,
    read_slide_caption,
    read_slide_headline,
    read_slide_index,
    start_presentation,
    wait_for_slide_render,
    wait_for_talk,
)
from tests.support.factories import build_analysis
from tests.support.talk_factories import INJECTION_TEXT, build_talk, get_slide_captions

DETECT_CONNECTION_DIALOG_JS = """new MutationObserver((mutations) => {
  const addedNodes = mutations.flatMap((mutation) => [...mutation.addedNodes]);
  window.hasShownConnectionDialog ||= addedNodes.some(
    (node) => node.textContent?.includes("Connection error"));
}).observe(document, { childList: true, subtree: true })"""

COUNT_PLOTLY_DRAWS_JS = """(root, slideIndices) => {
  const { react } = linregPlotly;
  let drawCount = 0;
  linregPlotly.react = (...args) => (drawCount++, react(...args));
  for (const index of slideIndices) root.presenter.showSlide(index);
  linregPlotly.react = react;
  return drawCount;
}"""

HAS_NO_PENDING_PLOTS_JS = "document.querySelector('.lt').presenter.player.pendingPlots.size === 0"

COUNT_NEW_CONTEXTS_JS = """(root, slideIndices) => {
  const countContexts = () => root.querySelectorAll(".gl-container canvas").length;
  const initialCount = countContexts();
  for (const index of slideIndices) root.presenter.showSlide(index);
  return countContexts() - initialCount;
}"""

FIND_CLIPPED_OR_SMALL_ELEMENTS_JS = """(root) => {
  const selectAll = (selector) => [...root.querySelectorAll(selector)];
  const getFontSize = (element) => parseFloat(getComputedStyle(element).fontSize);
  const isInside = (element, container) => {
    const inner = element.getBoundingClientRect();
    const outer = container.getBoundingClientRect();
    // The top and bottom sixths of a line of text are blank.
    const tolerance = getFontSize(element) / 6;
    return inner.left >= outer.left - tolerance && inner.right <= outer.right + 1
      && inner.top + tolerance >= outer.top && inner.bottom - tolerance <= outer.bottom;
  };
  // Plotly hides a tick label that would be clipped.
  const labels = selectAll("[data-panel] svg text").filter(({ style }) => style.display !== "none");
  const texts = selectAll(".lt-headline, .lt-caption, .lp-readout, .lt-footer");
  const viewports = selectAll("[data-panel] .lp-viewport");
  return [
    ...selectAll(".lt-headline, .lt-caption").filter((line) => line.scrollWidth > line.clientWidth
      || line.clientHeight > 2 * getFontSize(line) || !line.textContent),
    ...labels.filter(
      (label) => !isInside(label, label.closest(".lp-viewport")) || getFontSize(label) < 15),
    ...texts.filter((text) => !isInside(text, root) || getFontSize(text) < 14),
    ...viewports.filter((viewport) => viewport.clientHeight < 0.65 * root.clientHeight),
  ].map((element) => element.outerHTML.slice(0, 200));
}"""


HAS_CLIPPED_TEXT_JS = """(slide) => {
  const range = document.createRange();
  range.selectNodeContents(slide);
  const [inner, outer] = [range.getBoundingClientRect(), slide.getBoundingClientRect()];
  return inner.bottom > outer.bottom + 1 || inner.right > outer.right + 1
    || slide.firstChild.getBoundingClientRect().top < outer.top - 1;
}"""


def open_offline_talk(page, directory, talk):
    open_html(page, directory, talk_html(talk))
    wait_for_talk(page)


def show_slide(page, index):
    locate_talk(page).evaluate("(root, index) => root.presenter.showSlide(index)", index)
    wait_for_slide_render(page)


def assert_begins_caption(visible_text, caption):
    """Assert that `visible_text` is one or more whole sentences from the start of `caption`."""
    assert visible_text.endswith(".")
    assert f"{caption} ".startswith(f"{visible_text} ")


def assert_shows_rate_variant(page, snapshot, offset, status):
    """Assert that the slide shows the rate `offset` steps from its own, whose run has `status`."""
    view = find(snapshot.view_name)
    variants, selected_index = build_view_variants(view, Analysis.of(snapshot.study))
    _, analysis = variants[selected_index + offset]
    assert analysis.run.status == status
    assert_begins_caption(read_slide_caption(page), view(analysis, **snapshot.options).caption)


def test_presenter_shows_all_slides_by_keyboard_before_and_after_server_stops(page):
    page.add_init_script(DETECT_CONNECTION_DIALOG_JS)
    with serve_app() as url:
        open_talk_page(page, url)
        page.locator(".lte-primary").press("Enter")
        page.locator(".lt:fullscreen").wait_for()
        assert locate_talk(page).bounding_box() == {"x": 0, "y": 0, "width": 1280, "height": 720}
        wait_for_talk(page)
        captions = navigate_slides_forward_and_back(page)
    for texts in zip(captions, get_slide_captions(built_in.on_examples()), strict=True):
        assert_begins_caption(*texts)
    # Streamlit opens its dialog after its first attempts to reconnect have failed.
    page.wait_for_function("window.hasShownConnectionDialog")
    assert navigate_slides_forward_and_back(page) == captions
    press_presenter_key(page, "F5")
    press_presenter_key(page, "Escape")
    assert not is_presenting(page)
    expect(page.get_by_role("dialog")).to_have_count(0)
    # No other test covers the wording of this message.
    expect(page.locator(".lte-status")).to_contain_text("The server is disconnected")
    start_presentation(page)
    press_presenter_key(page, "PageDown")
    assert read_slide_index(page) == 1


def test_offline_talk_prerenders_3d_slides_and_restores_slide_state(page, tmp_path):
    open_offline_talk(page, tmp_path, built_in.on_examples())
    # A slide change creates no WebGL context.
    assert locate_talk(page).evaluate(COUNT_NEW_CONTEXTS_JS, [4, 8]) == 0
    assert read_slide_index(page) == 8
    show_slide(page, 6)
    # The nearest 3D slide on each side is prerendered.
    surfaces = page.locator("[aria-label='Cost surface'] .gl-container canvas")
    expect(surfaces).to_have_count(2, timeout=TIMEOUT_MS)
    expect(page.locator(".gl-container canvas")).to_have_count(2)
    page.wait_for_function(HAS_NO_PENDING_PLOTS_JS)
    assert locate_talk(page).evaluate(COUNT_PLOTLY_DRAWS_JS, [8, 4]) == 0
    wait_for_slide_render(page)
    initial_pixels = capture_pixels(page)
    rotate_surface(page)
    camera_eye = read_camera_eye(page)
    assert (capture_pixels(page) != initial_pixels).any(axis=2).mean() > 0.03
    page.get_by_role("combobox", name="Rate").select_option(index=12)
    page.get_by_role("slider", name="Epoch").click()
    epoch, cost_text = read_epoch(page), read_readout_text(page, "cost")
    assert epoch > 0

    # The presenter must receive these keys although the slider has the focus.
    press_presenter_key(page, "End")
    assert read_slide_index(page) == 13
    locate_talk(page).evaluate("(root) => root.presenter.showSlide(5)")
    press_presenter_key(page, "ArrowLeft")
    assert read_slide_index(page) == 4
    assert (read_epoch(page), read_readout_text(page, "cost")) == (epoch, cost_text)
    assert read_camera_eye(page) == pytest.approx(camera_eye, abs=0.02)

    # After a reload, the same slide is drawn while it is visible.
    page.reload()
    wait_for_talk(page)
    assert (capture_pixels(page) != initial_pixels).any(axis=2).mean() < 0.002


def test_offline_talk_handles_rate_blank_and_theme_keys_and_reload(page, tmp_path):
    talk = built_in.on_examples()
    open_offline_talk(page, tmp_path, talk)
    show_slide(page, 8)
    assert_shows_rate_variant(page, talk.slides[8].snapshot, 0, "diverged")
    for _ in range(3):
        press_presenter_key(page, "-")
    seek_players_to_end(page)
    assert_shows_rate_variant(page, talk.slides[8].snapshot, -3, "converged")
    assert read_readout_text(page, "equation") == "y = 4.22 + 2.77 x"

    for blank_key, resume_key in ("b", "b"), (".", "PageDown"):
        press_presenter_key(page, blank_key)
        assert capture_pixels(page).max() == 0
        press_presenter_key(page, resume_key)
        assert capture_pixels(page).mean() > 200
        assert read_slide_index(page) == 8
    press_presenter_key(page, "t")
    assert capture_pixels(page).mean() < 50
    page.reload()
    wait_for_talk(page)
    assert read_slide_index(page) == 8


def test_notes_window_follows_slide_and_all_text_is_escaped(page, tmp_path):
    analysis = build_analysis({INJECTION_TEXT: [1, 2, 3, 5], "y": [2, 3, 5, 6]})
    snapshot = build_talk(("data", analysis)).slides[0].snapshot
    slides = (
        Slide(INJECTION_TEXT, snapshot, f"Private {INJECTION_TEXT}"),
        Slide("Second", notes="Second notes", layout="text", text=f"- {INJECTION_TEXT}"),
    )
    open_offline_talk(page, tmp_path, Talk(INJECTION_TEXT, slides))
    with page.expect_popup() as popup_info:
        press_presenter_key(page, "n")
    notes_page = popup_info.value
    assert read_slide_headline(page) == INJECTION_TEXT
    assert page.title() == " ".join(INJECTION_TEXT.split())
    assert '=1+1 "q"' in page.locator("[data-panel] .xtitle").text_content()
    assert notes_page.locator(".notes").text_content() == f"Private {INJECTION_TEXT}"
    assert "Private" not in locate_talk(page).text_content()
    assert page.locator("img, b").count() == notes_page.locator("img, b").count() == 0
    notes_page.keyboard.press("PageDown")
    expect(notes_page.locator(".notes")).to_have_text("Second notes")
    assert page.locator(".lt li, .lt-text-slide p").all_text_contents() == INJECTION_TEXT.split(
        "\n"
    )
    assert page.locator("img, b").count() == notes_page.locator("img, b").count() == 0


def test_slide_moves_details_to_notes_and_hides_play_bar(browser, tmp_path):
    talk = Talk("", built_in.on_examples().slides[3:5])
    caption = get_slide_captions(talk)[0]
    with open_monitored_page(browser, has_touch=True) as page:
        open_offline_talk(page, tmp_path, talk)
        play_bar = page.get_by_role("group", name="Playback")
        expect(play_bar).to_have_css("opacity", "0")
        assert page.locator(".lt-progress").text_content().startswith("Epoch 0 of")
        for show_play_bar in lambda: page.mouse.move(300, 30), lambda: page.tap(".lt-headline"):
            show_play_bar()
            expect(play_bar).to_have_css("opacity", "1")
            locate_talk(page).evaluate("(root) => root.classList.remove('lt-pointer-active')")
            expect(play_bar).to_have_css("opacity", "0")
        page.keyboard.press("Tab")
        expect(play_bar).to_have_css("opacity", "1")

        with page.expect_popup() as popup_info:
            press_presenter_key(page, "n")
        remainder, panel_note = popup_info.value.locator(".omitted").text_content().split("\n")
        assert f"{read_slide_caption(page)} {remainder}" == caption
        assert panel_note == f"Fit: {page.locator('[data-panel] .lp-note').text_content()}"
        expect(page.locator(".lp-note:visible")).to_have_count(0)
        press_presenter_key(page, "End")
        expect(play_bar).to_have_css("opacity", "0")


def test_text_slides_fit_longest_texts_and_advance_by_key_or_click(page, tmp_path):
    slides = tuple(
        Slide("W" * MAX_HEADLINE_LENGTH, layout=layout, text=(text * 800)[:MAX_TEXT_LENGTH])
        for layout in ("title", "text")
        for text in ("W", "- A bullet of several words\n", "x\n")
    )
    open_offline_talk(page, tmp_path, Talk("", slides))
    for index in range(len(slides)):
        assert read_slide_index(page) == index
        assert page.locator(".lt-hint").is_visible() == (index == 0)
        assert not page.locator(".lt-text-slide").evaluate(HAS_CLIPPED_TEXT_JS), index
        if index == 0:
            press_presenter_key(page, "ArrowRight")
        elif index == 2:
            page.get_by_role("button", name="Next", exact=True).click()
        else:
            page.mouse.click(640, 300)


@pytest.mark.parametrize(("width", "height", "theme"), [(1280, 720, "light"), (1024, 768, "dark")])
def test_built_in_slides_have_no_clipped_or_small_elements(browser, tmp_path, width, height, theme):
    viewport = {"width": width, "height": height}
    with open_monitored_page(browser, viewport=viewport, color_scheme=theme) as page:
        open_offline_talk(page, tmp_path, talk := built_in.on_examples())
        for index in range(len(talk.slides)):
            assert read_slide_index(page) == index
            if has_view(page):
                assert locate_talk(page).evaluate(FIND_CLIPPED_OR_SMALL_ELEMENTS_JS) == [], index
                seek_players_to_end(page)
            else:
                assert not page.locator(".lt-text-slide").evaluate(HAS_CLIPPED_TEXT_JS)
            press_presenter_key(page, "PageDown")
