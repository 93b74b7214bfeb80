"""A server behind a path prefix, without the app's own routes, and short of memory."""

import json
import subprocess
import sys
import time

import pytest
import requests
from playwright.sync_api import expect

from benchmarks.websocket_client import generate_session_csv, serve_app_with_process
from linreg_app.common.memory_budget import MemoryBudgetError
from tests.browser.support.app_driver import (
    PROJECT_ROOT,
    click_and_wait,
    navigate_to_page,
    open_monitored_page,
    open_url,
    read_readout_text,
    wait_until_idle,
)
from tests.browser.support.data_page import start_descent, upload_file
from tests.browser.support.export_menu import open_export_menu
from tests.browser.support.talk_page import open_talk_page, select_talk, wait_for_talk

LINE_CSV = b"x,y\n10,25\n20,45\n30,65\n"
LINE_EQUATION = "y = 5.00 + 2.00 x"


@pytest.fixture(scope="module")
def server():
    program = [sys.executable, "-m", "streamlit", "run", "tests/browser/support/hosted_app.py"]
    program.append("--server.disconnectedSessionTTL=1")
    with serve_app_with_process(program=program, base_path="class/linreg") as url_and_process:
        yield url_and_process


@pytest.fixture
def hosted_page(browser):
    with open_monitored_page(browser, reduced_motion="reduce") as page:
        yield page


def fetch_json(url):
    with requests.Session() as http:
        http.trust_env = False
        return http.get(url).json()


def test_scripts_are_compressed_and_cached_without_routes(browser, server):
    url, _ = server
    with open_monitored_page(browser, reduced_motion="reduce") as page:
        with page.expect_response("**/plotly-*.js") as response_info:
            open_url(page, url)
        assert response_info.value.url.startswith(f"{url}/")
        assert response_info.value.headers["content-encoding"] == "gzip"
        page.add_init_script("performance.setResourceTimingBufferSize(5000)")
        open_url(page, url)
        expect(page.locator(".lp .main-svg").first).to_be_visible()
        transfer_sizes = page.evaluate("""performance.getEntriesByType("resource")
            .filter(({ name }) => name.includes("/component/"))
            .map((entry) => entry.transferSize)""")
    assert len(transfer_sizes) >= 2
    assert set(transfer_sizes) == {0}


def test_text_typed_just_before_leaving_editor_is_kept_without_routes(hosted_page, server):
    page = hosted_page
    open_url(page, f"{server[0]}/data")
    open_talk_page(page)
    headline = page.get_by_role("textbox", name="Headline")

    def reload_page():
        page.reload()

    def go_back_and_forward():
        page.go_back()
        wait_until_idle(page, min_idle_ms=700)
        expect(page.locator(".st-key-upload")).to_be_visible()
        page.go_forward()

    def follow_page_link():
        page.get_by_role("link", name="Next:").click()
        page.get_by_test_id("verdict").wait_for()
        wait_until_idle(page, min_idle_ms=700)
        navigate_to_page(page, "/talk")

    def change_talk():
        click_and_wait(page.locator(".st-key-talk_kind").get_by_text("My talk"))
        select_talk(page, "How a line learns")

    for leave_editor in (go_back_and_forward, reload_page, follow_page_link, change_talk):
        headline.fill(leave_editor.__name__)
        leave_editor()
        wait_for_talk(page)
        headline.fill(f"{headline.input_value()}!")
        with page.expect_download() as download_info:
            page.get_by_role("button", name="Save talk").click()
        saved_talk = json.loads(download_info.value.path().read_bytes())
        assert saved_talk["scenes"][0]["headline"] == f"{leave_editor.__name__}!"


def test_health_check_follows_base_path_flag(server):
    command = [sys.executable, "-m", "linreg_app.server.health_check", str(server[1].pid)]
    assert subprocess.run(command, cwd=PROJECT_ROOT).returncode == 0


def test_closed_tab_upload_is_freed_with_nobody_connected(browser, server):
    url, _ = server
    with open_monitored_page(browser, reduced_motion="reduce") as page:
        open_url(page, f"{url}/data")
        upload_file(page, LINE_CSV, file_name="line.csv")
        start_descent(page)
        assert fetch_json(f"{url}/upload-count") == 1
    fetch_json(f"{url}/session-ttl/1")
    deadline = time.monotonic() + 30
    while fetch_json(f"{url}/upload-count"):
        assert time.monotonic() < deadline
        time.sleep(0.5)
    fetch_json(f"{url}/session-ttl/600")


def test_upload_past_budget_is_refused_and_session_continues(browser, server):
    url, _ = server
    with open_monitored_page(browser, reduced_motion="reduce") as page:
        open_url(page, f"{url}/data")
        upload_file(page, LINE_CSV, file_name="line.csv")
        fetch_json(f"{url}/free-memory/20")
        upload_file(page, b"1,2\n" * 10_000_000, file_name="large.csv")
        expect(page.get_by_test_id("error")).to_have_attribute("data-case", "out-of-memory")
        start_descent(page)
        assert read_readout_text(page, "equation") == LINE_EQUATION

        fetch_json(f"{url}/free-memory/2000")
        upload_file(page, generate_session_csv(1, 100_000), file_name="large.csv")
        navigate_to_page(page, "/model")
        fetch_json(f"{url}/free-memory/0")
        open_export_menu(page)
        page.get_by_role("button", name="Cleaned table").click()
        expect(page.get_by_text(str(MemoryBudgetError())).first).to_be_visible()
