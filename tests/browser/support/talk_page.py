"""Drive the Talk page's editor and presenter."""

from itertools import cycle

from tests.browser.support.app_driver import (
    click_and_wait,
    is_playing,
    locate_player,
    navigate_to_page,
    open_url,
    read_epoch,
    wait_until_idle,
)


def locate_talk(page):
    return page.get_by_test_id("talk")


def read_slide_index(page):
    return int(locate_talk(page).get_attribute("data-scene"))


def read_slide_count(page):
    return int(locate_talk(page).get_attribute("data-scenes"))


def read_slide_headline(page):
    return page.locator(".lt h1:visible").text_content()


def read_slide_caption(page):
    return page.locator(".lt-caption").text_content()


def has_view(page):
    return locate_talk(page).get_attribute("data-layout") == "view"


def is_presenting(page):
    return page.locator(".lt-fullscreen-dialog").count() == 1


def wait_for_talk(page):
    page.locator("[data-testid=talk][data-layout]").wait_for()
    wait_until_idle(page)


def wait_for_slide_render(page):
    page.locator(".lt:is(:not([data-layout=view]), :has(.lp[aria-busy=false]))").wait_for()


def open_talk_page(page, app_url=None):
    """Open the Talk page in a new session at `app_url`, or else in the current session."""
    if app_url:
        open_url(page, f"{app_url}/talk")
    else:
        navigate_to_page(page, "/talk")
    wait_for_talk(page)


def select_talk(page, label):
    click_and_wait(page.locator(".st-key-talk_kind").get_by_text(label))
    wait_for_talk(page)


def start_presentation(page):
    page.get_by_role("button", name="Present", exact=True).and_(page.locator(".lte-button")).click()
    page.locator(".lt:fullscreen").wait_for()
    wait_for_slide_render(page)


def press_presenter_key(page, key):
    page.keyboard.press(key)
    wait_for_slide_render(page)


def click_editor_button(page, label):
    click_and_wait(page.get_by_test_id("talk-editor").get_by_role("button", name=label, exact=True))


def read_outline_headlines(page):
    return page.locator(".lte-row > :last-child").all_text_contents()


def navigate_slides_forward_and_back(page):
    """Go to the last slide and back by keyboard, checking each step. Return the views' captions."""
    forward_keys = cycle(["PageDown", "ArrowRight", "Space"])
    backward_keys = cycle(["PageUp", "ArrowLeft"])
    player, final_states = locate_player(page), {}
    for index in range(slide_count := read_slide_count(page)):
        assert read_slide_index(page) == index
        if has_view(page):
            assert (read_epoch(page), is_playing(page)) == (0, False)
            if last_epoch := player.evaluate("(root) => root.player.clock.epochs.at(-1)"):
                # At this speed, playback cannot end before the next key, even on a busy machine.
                player.evaluate("(root) => (root.player.clock.speed = 0.001)")
                press_presenter_key(page, next(forward_keys))
                assert is_playing(page)
                press_presenter_key(page, next(forward_keys))
                assert (read_slide_index(page), read_epoch(page)) == (index, last_epoch)
            final_states[index] = last_epoch, read_slide_caption(page)
        press_presenter_key(page, next(forward_keys))
    for index in reversed(range(slide_count)):
        assert read_slide_index(page) == index
        if has_view(page):
            assert (read_epoch(page), read_slide_caption(page)) == final_states[index]
        press_presenter_key(page, next(backward_keys))
    assert read_slide_index(page) == 0
    return [caption for _, caption in final_states.values()]
