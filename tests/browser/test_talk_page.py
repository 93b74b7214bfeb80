"""The talk editor: adding, editing, reloading, saving and opening."""

import json

import pytest
from playwright.sync_api import expect

from linreg_app.talk import saved
from tests.browser.support.app_driver import (
    click_and_wait,
    expect_message,
    navigate_to_page,
    open_monitored_page,
    open_monitored_tab,
    open_url,
    read_camera_eye,
    read_readout_text,
    rotate_surface,
    seek_players_to_end,
)
from tests.browser.support.data_page import submit_file, upload_file
from tests.browser.support.talk_page import (
    click_editor_button,
    is_presenting,
    open_talk_page,
    press_presenter_key,
    read_outline_headlines,
    read_slide_headline,
    read_slide_index,
    select_talk,
    start_presentation,
    wait_for_talk,
)

INJECTION_HEADLINE = '=1+1 "q" </script><b>x</b>'
TRIAL_CSV = b"dose,response,who\n10,25,Ann\n20,45,Bo\n30,65,Cy\n40,85,Di\n"


def add_view_to_talk(page):
    click_and_wait(page.get_by_role("button", name="Add to talk"))


def upload_talk(page, content):
    file = {"name": "a.json", "mimeType": "application/json", "buffer": content}
    submit_file(page, "talk_open", file)
    wait_for_talk(page)


def click_undo(page):
    click_and_wait(page.locator(".st-key-undo button:visible"))


def select_slide(page, index):
    page.locator(".lte-row").nth(index).click()
    wait_for_talk(page)


def read_final_equation(page, slide_index):
    select_slide(page, slide_index)
    seek_players_to_end(page)
    return read_readout_text(page, "equation")


def read_presenter_state(page):
    return is_presenting(page), read_slide_index(page), read_slide_headline(page)


def test_talk_on_two_tables_persists_across_upload_reload_and_save(opener_page, browser, app_url):
    expected_headlines = ["Gradient descent", INJECTION_HEADLINE]
    with open_monitored_tab(opener_page, reduced_motion="reduce") as page:
        open_url(page, app_url)
        rotate_surface(page)
        expected_eye = pytest.approx(read_camera_eye(page), abs=0.02)
        example_equation = read_readout_text(page, "equation")
        add_view_to_talk(page)
        upload_file(page, TRIAL_CSV, file_name="trial.csv")
        navigate_to_page(page, "/")
        add_view_to_talk(page)
        upload_file(page, b"a,b\n1,9\n2,7\n3,2\n", file_name="trial.csv")

        open_talk_page(page)
        assert read_camera_eye(page) == expected_eye
        page.get_by_role("textbox", name="Headline").fill(INJECTION_HEADLINE)
        page.get_by_role("textbox", name="Notes").fill("One\nTwo")
        click_editor_button(page, "Move down")
        assert read_outline_headlines(page) == expected_headlines
        page.reload()
        wait_for_talk(page)
        assert read_presenter_state(page) == (False, 1, INJECTION_HEADLINE)
        start_presentation(page)
        page.reload()
        wait_for_talk(page)
        assert read_presenter_state(page) == (True, 1, INJECTION_HEADLINE)
        press_presenter_key(page, "Escape")

        expect_message(page, "included", "quiet", "dose and response")
        with page.expect_download() as download_info:
            page.get_by_role("button", name="Save talk (data included)").click()
        content = download_info.value.path().read_bytes()
        assert b"Ann" not in content

    with open_monitored_page(browser, reduced_motion="reduce") as page:
        open_talk_page(page, app_url)
        upload_talk(page, content)
        for invalid_content, error_id in [
            (content[:-40], "invalid-json"),
            (json.dumps(json.loads(content) | {"version": 99}).encode(), "newer-version"),
        ]:
            with pytest.raises(saved.TalkLoadError) as error_info:
                saved.load(invalid_content)
            assert error_info.value.id == error_id
            upload_talk(page, invalid_content)
            expect_message(page, "bad-talk", "trouble", error_info.value)
        assert read_outline_headlines(page) == expected_headlines
        assert read_final_equation(page, 0) == "response = 5.00 + 2.00 dose"
        assert read_final_equation(page, 1) == example_equation
        assert read_camera_eye(page) == expected_eye
        expect(page.get_by_role("textbox", name="Notes")).to_have_value("One\nTwo")


def test_text_slides_are_added_undone_navigated_and_saved(reduced_motion_page, app_url):
    page = reduced_motion_page
    text_field = page.get_by_role("textbox", name="Text on the slide")
    open_talk_page(page, app_url)
    click_and_wait(page.locator(".st-key-talk_kind").get_by_text("My talk"))
    click_and_wait(page.locator(".st-key-talk_add_title button"))
    wait_for_talk(page)
    click_editor_button(page, "Add text")
    page.keyboard.type("Agenda")
    text_field.fill("word " * 160)
    expect(page.locator(".lte-hint.lte-error")).to_contain_text("800")
    text_field.fill(f"Today\n- {INJECTION_HEADLINE}\n\n  * Two\n-3 is no bullet")
    page.reload()
    wait_for_talk(page)
    assert page.locator(".lt li").all_text_contents() == [INJECTION_HEADLINE, "Two"]
    assert page.locator(".lt-text-slide p").all_text_contents() == ["Today", "-3 is no bullet"]
    expect(page.locator(".lte-hint.lte-error")).to_have_count(0)
    click_editor_button(page, "Add title")
    assert read_outline_headlines(page) == ["My talk", "Agenda", "My talk"]
    click_undo(page)
    expect(page.locator(".lte-row")).to_have_count(2)

    select_slide(page, 0)
    for key, expected_index in ("Right", 1), ("Left", 0), ("Down", 1), ("Up", 0):
        press_presenter_key(page, f"Arrow{key}")
        assert read_slide_index(page) == expected_index
    with page.expect_download() as download_info:
        page.get_by_role("button", name="Save talk").click()
    title, agenda = saved.load(download_info.value.path().read_bytes()).slides
    assert (title.layout, agenda.layout, agenda.text[:8]) == ("title", "text", "Today\n- ")


def test_editor_removes_reorders_and_copies_slides_and_keeps_them_on_reconnect(page, app_url):
    connections = []
    page.route_web_socket(
        "**/stream", lambda route: connections.append((route, route.connect_to_server()))
    )
    open_talk_page(page, app_url)
    headlines, outline_rows = read_outline_headlines(page), page.locator(".lte-row")
    click_editor_button(page, "Remove")
    assert read_outline_headlines(page) == headlines[1:]
    page.get_by_role("textbox", name="Headline").press_sequentially("abc")
    click_undo(page)
    expect(page.get_by_role("textbox", name="Headline")).to_have_value(headlines[1])
    assert read_outline_headlines(page) == headlines[1:]
    click_undo(page)
    expect(page.get_by_test_id("stToast").filter(has_text="removal")).to_be_visible()
    assert read_outline_headlines(page) == headlines
    outline_rows.nth(2).drag_to(outline_rows.first)
    assert read_outline_headlines(page)[:3] == [headlines[2], headlines[0], headlines[1]]
    select_slide(page, 0)
    click_editor_button(page, "Add to my talk")

    start_presentation(page)
    seek_players_to_end(page)
    for endpoint in connections[0]:
        endpoint.close()
    while len(connections) < 2:
        page.wait_for_timeout(50)
    page.locator("[data-testid=stApp][data-test-connection-state=CONNECTED]").wait_for()
    wait_for_talk(page)
    press_presenter_key(page, "PageDown")
    assert read_presenter_state(page) == (True, 1, headlines[0])
    press_presenter_key(page, "Escape")

    select_talk(page, "My talk")
    assert read_outline_headlines(page) == [headlines[2]]
