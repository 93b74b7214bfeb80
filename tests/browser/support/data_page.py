"""Upload files and select columns on the Data page."""

from tests.browser.support.app_driver import (
    PROJECT_ROOT,
    click_and_wait,
    navigate_to_page,
    wait_until_idle,
)


def submit_file(page, uploader_key, file):
    """Give Playwright's `file` to the uploader `uploader_key`, and wait until the app has it."""
    field = page.locator(f".st-key-{uploader_key} input[type=file]").element_handle()
    field.set_input_files(file)
    # The app replaces the uploader once it has received the file.
    page.wait_for_function("(field) => !field.isConnected", arg=field)


def upload_file(page, file, target=None, features=None, file_name=None):
    """Go to the Data page, upload `file`, and select `target` and `features` if they are given.

    `file` is a path, or bytes to upload as `file_name`.
    """
    if not page.url.split("?")[0].endswith("/data"):
        navigate_to_page(page, "/data")
    if file_name:
        file = {"name": file_name, "mimeType": "text/csv", "buffer": file}
    submit_file(page, "upload", file)
    wait_until_idle(page)
    if target:
        select_option(page, "target", target)
    if features is not None:
        _set_features(page, features)


def select_option(page, key, option_label):
    """Select `option_label` in the select box or multiselect with the widget key `key`."""
    field = page.locator(f".st-key-{key} input").first
    field.click()
    field.fill(option_label[:40])
    click_and_wait(page.get_by_role("option", name=option_label, exact=True))


def _set_features(page, features):
    clear_button = page.locator(".st-key-features").get_by_role("button", name="Clear all")
    if clear_button.count():
        click_and_wait(clear_button)
    for feature in features:
        select_option(page, "features", feature)
    page.keyboard.press("Escape")


def start_descent(page):
    """Go from the Data page to the Descent page, and wait for the run."""
    page.get_by_role("button", name="Watch it learn").click()
    page.get_by_test_id("verdict").wait_for()
    wait_until_idle(page)


def list_page_paths_except_data():
    """Return the URL path of each page other than Data, for `navigate_to_page`."""
    scripts = (PROJECT_ROOT / "pages").glob("[a-z]*.py")
    names = sorted(script.stem.replace("_", "-") for script in scripts)
    return ["/" if name == "descent" else f"/{name}" for name in names if name != "data"]
