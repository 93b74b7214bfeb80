"""Recovery of a session after a reload, a lost connection or a restart of the server."""

import json
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.browser.support.app_driver import (
    TIMEOUT_MS,
    click_and_wait,
    enter_learning_rate,
    expect_message,
    expect_run_status,
    locate_learning_rate_field,
    navigate_to_page,
    open_url,
    read_readout_text,
    seek_to_epoch,
    serve_app,
    wait_until_idle,
)
from tests.browser.support.data_page import start_descent, upload_file
from tests.browser.support.talk_page import open_talk_page, wait_for_talk

TRIAL_CSV = b"dose,response\n10,25\n20,45\n30,65\n40,85\n"
INTERCEPT_WEBSOCKET_JS = """window.WebSocket = class extends WebSocket {
  constructor(url, protocols) {
    super(window.isOffline ? `${url}/invalid` : url, protocols);
    window.latestSocket = this;
  }
}"""
HOLD_HANDSHAKE_JS = """window.WebSocket = class extends WebSocket {
  #hasSentRequest = false;
  #release = Promise.withResolvers();
  send(data) {
    window.releaseHandshake = this.#release.resolve;
    if (this.#hasSentRequest) this.#release.promise.then(() => super.send(data));
    else super.send(data);
    this.#hasSentRequest = true;
  }
}"""


@pytest.fixture
def page(reduced_motion_page):
    return reduced_motion_page


def start_descent_on_upload(page, app_url):
    open_url(page, f"{app_url}/data")
    upload_file(page, TRIAL_CSV, file_name="trial.csv")
    start_descent(page)


def test_handshake_fills_new_visitors_sidebar_without_moving_or_restarting_player(page, app_url):
    page.context.clear_cookies()
    page.add_init_script(HOLD_HANDSHAKE_JS)
    page.goto(app_url)
    player = page.get_by_test_id("player")
    expect(player).to_have_attribute("aria-busy", "false", timeout=TIMEOUT_MS)
    seek_to_epoch(page, 5)
    expect(locate_learning_rate_field(page)).to_have_count(0)
    expected_box = player.bounding_box()
    page.evaluate("releaseHandshake()")
    locate_learning_rate_field(page).wait_for()
    wait_until_idle(page)
    assert player.bounding_box() == expected_box
    expect(player).to_have_attribute("data-epoch", "5")


def test_session_is_restored_on_reload_but_not_from_copied_url(page, app_url):
    start_descent_on_upload(page, app_url)
    enter_learning_rate(page, 0.3)
    for _ in range(2):
        page.reload()
        expect(page.get_by_test_id("strip")).to_contain_text("trial.csv")
        wait_until_idle(page)
        expect(locate_learning_rate_field(page)).to_have_value("0.3")
        assert read_readout_text(page, "equation") == "response = 5.00 + 2.00 dose"
    other_tab = page.context.new_page()
    other_tab.goto(page.url)
    expect(other_tab.get_by_test_id("strip")).to_contain_text("Classic line")


def test_first_change_applies_after_disconnection_longer_than_session_ttl(page):
    page.add_init_script(INTERCEPT_WEBSOCKET_JS)
    with serve_app("--server.disconnectedSessionTTL=1") as url:
        start_descent_on_upload(page, url)
        page.evaluate("window.isOffline = true; latestSocket.close()")
        page.wait_for_timeout(1500)
        page.evaluate("window.isOffline = false")
        page.locator("[data-test-connection-state=CONNECTED]").wait_for()
        wait_until_idle(page)
        # The stable limit is 2, which this rate exceeds by 50%.
        enter_learning_rate(page, 3)
        expect_run_status(page, "diverged", "50%")
        expect(page.get_by_test_id("strip")).to_contain_text("trial.csv")


def wait_for_connection_state(page, *, is_connected):
    locator = page.locator("[data-test-connection-state=CONNECTED]")
    locator.wait_for(state="attached" if is_connected else "detached")


def test_open_tab_keeps_talk_and_settings_across_server_restarts(page):
    page.add_init_script(INTERCEPT_WEBSOCKET_JS)
    headline = page.get_by_role("textbox", name="Headline")
    with serve_app() as url:
        start_descent_on_upload(page, url)
        enter_learning_rate(page, 0.3)
        click_and_wait(page.get_by_role("button", name="Add to talk"))
        open_talk_page(page)
        headline.fill("Online")
        wait_until_idle(page, min_idle_ms=700)
    wait_for_connection_state(page, is_connected=False)
    headline.fill("Online and offline")

    with serve_app(port=urlsplit(url).port):
        expect_message(page, "missing-file", "caution", "trial.csv")
        wait_for_talk(page)
        with page.expect_download() as download_info:
            page.get_by_role("button", name="Save talk").click()
        saved_talk = json.loads(download_info.value.path().read_bytes())
        assert [scene["headline"] for scene in saved_talk["scenes"]] == ["Online and offline"]
        assert saved_talk["tables"][0]["columns"][0]["values"] == [10, 20, 30, 40]
        navigate_to_page(page, "/")
        expect_message(page, "missing-file", "caution", "trial.csv")
        page.evaluate("window.isOffline = true")
    wait_for_connection_state(page, is_connected=False)

    with serve_app(port=urlsplit(url).port):
        page.reload()
        expect_message(page, "missing-file", "caution", "trial.csv")
        upload_file(page, TRIAL_CSV, file_name="trial.csv")
        start_descent(page)
        expect(locate_learning_rate_field(page)).to_have_value("0.3")
        open_talk_page(page)
        expect(headline).to_have_value("Online and offline")
        stored_text = page.evaluate(
            """async () => JSON.stringify([
              localStorage, sessionStorage, document.cookie, await indexedDB.databases()])"""
        )
        assert "linreg-session-token" in stored_text
        assert not [text for text in ("trial", "dose", "Online") if text in stored_text]
