import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.support.app_driver import (
    TIMEOUT_MS,
    create_browser_context,
    launch_chromium,
    open_monitored_tab,
    serve_app,
)

expect.set_options(timeout=TIMEOUT_MS / 2)


@pytest.fixture(scope="session")
def app_url():
    """The URL of the running app, such as http://localhost:50123."""
    with serve_app() as url:
        yield url


@pytest.fixture(scope="session")
def playwright():
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="session")
def browser(playwright):
    browser = launch_chromium(playwright)
    yield browser
    browser.close()


@pytest.fixture(scope="session")
def opener_page(browser, app_url):
    """The page that opens each test's tab, so that the tabs share its renderer process."""
    with create_browser_context(browser) as context:
        page = context.new_page()
        page.goto(f"{app_url}/_stcore/health")
        yield page


@pytest.fixture
def page(opener_page):
    """A new 1280x720 tab. An uncaught error or an external request fails the test."""
    with open_monitored_tab(opener_page) as page:
        yield page


@pytest.fixture
def reduced_motion_page(opener_page):
    """A tab like `page` that prefers reduced motion, so that each run opens at its last epoch."""
    with open_monitored_tab(opener_page, reduced_motion="reduce") as page:
        yield page
