"""The site that the wheel's `linreg site` writes, opened from disk."""

import subprocess

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from linreg_app.features.lessons.tour.steps import TOUR_STEPS
from linreg_app.ui.navigation import PAGES
from tests.browser.support.app_driver import (
    click_and_wait,
    enter_value,
    locate_viewport,
    open_monitored_page,
    open_url,
    read_text,
    wait_until_idle,
)
from tests.browser.support.talk_page import (
    press_presenter_key,
    read_slide_index,
    wait_for_slide_render,
)
from tests.browser.support.wheel import install_wheel


@pytest.fixture(scope="module")
def site_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("wheel")
    subprocess.run([*install_wheel(directory), "site", "class/lessons"], check=True)
    return directory / "class" / "lessons"


def read_numbers(page):
    """Return the text of the page's messages, tables and readouts."""
    selector = "[data-testid=caption], [data-testid=now], .lr-table, [data-testid^=readout-]"
    texts = page.locator(selector).all_text_contents()
    assert len(texts) >= 2
    return texts


def assert_pages_are_linked_and_share_scripts(site_directory):
    names = {path.name for path in site_directory.iterdir()}
    page_names = {name for name in names if name.endswith(".html")}
    lesson_ids = [entry.id for entry in PAGES if entry.menu_group == "Learn"]
    for prefix in (*lesson_ids, f"tour-{len(TOUR_STEPS)}"):
        assert any(name.startswith(prefix) for name in page_names)
    assert sum(name.endswith("-talk.html") for name in page_names) == 2
    for name in page_names:
        document = BeautifulSoup((site_directory / name).read_text("utf-8"), "html.parser")
        urls = [tag.get("href") or tag["src"] for tag in document.select("[href], [src]")]
        assert page_names <= {url.partition("?")[0] for url in urls} <= names
        assert not document.select("script:not([src], [type='application/json'])")


def test_site_opens_from_disk_with_numbers_of_app(
    browser, site_directory, reduced_motion_page, app_url
):
    assert_pages_are_linked_and_share_scripts(site_directory)
    app_page, request_urls = reduced_motion_page, []
    with open_monitored_page(browser, reduced_motion="reduce", offline=True) as page:
        page.on("request", lambda request: request_urls.append(request.url))
        page.goto((site_directory / "index.html").as_uri())

        page.get_by_role("link", name="Overfitting").click()
        page.locator(".lp[data-epoch]").wait_for()
        open_url(app_page, f"{app_url}/overfitting")
        default_numbers = read_numbers(page)
        assert default_numbers == read_numbers(app_page)
        for target in page, app_page:
            for index, key in enumerate(["ArrowLeft", "ArrowRight"]):
                target.locator("[type=range]:not(.lp-scrubber)").nth(index).press(key)
                wait_until_idle(target)
        assert default_numbers != read_numbers(page) == read_numbers(app_page)

        open_url(page, (site_directory / "steps-epoch.html").as_uri())
        open_url(app_page, f"{app_url}/steps")
        page.get_by_role("slider", name="Epoch").fill("2")
        enter_value(app_page.locator(".st-key-steps_epoch input"), 3)
        for target in page, app_page:
            click_and_wait(target.get_by_role("radiogroup", name="Cost").get_by_text("MSE").last)
        assert read_numbers(page) == read_numbers(app_page)

        open_url(page, (site_directory / "tour-5.html").as_uri())
        first_caption = read_text(page, "caption")
        page.get_by_role("button", name="Take another step").click()
        assert read_text(page, "caption") != first_caption
        page.get_by_role("button", name="Start again").click()
        assert read_text(page, "caption") == first_caption

        open_url(page, (site_directory / "learning-rate-map.html").as_uri())
        expect(page.locator(".ls-value")).to_have_text("None")
        locate_viewport(page, "map").click()
        expect(page.locator(".ls-value")).not_to_have_text("None")

        page.set_viewport_size({"width": 390, "height": 800})
        page.get_by_role("button", name="Lessons").click()
        page.get_by_text("Talks").click()
        page.get_by_role("link", name="How a line learns").click()
        wait_for_slide_render(page)
        press_presenter_key(page, "PageDown")
        assert read_slide_index(page) == 1
    assert all(url.startswith((site_directory.as_uri(), "data:", "blob:")) for url in request_urls)
