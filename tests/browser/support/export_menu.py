"""Drive the export menu."""

from tests.browser.support.app_driver import wait_until_idle


def locate_export_menu(page):
    return page.locator(".st-key-export_menu")


def open_export_menu(page):
    page.get_by_role("button", name="Export").click()
    locate_export_menu(page).locator(".st-key-link code").wait_for()
    wait_until_idle(page)


def close_export_menu(page):
    page.keyboard.press("Escape")
    locate_export_menu(page).wait_for(state="hidden")
    wait_until_idle(page)


def download_export(page, label, output_directory):
    """Click `label` in the open menu, save the download in `output_directory`, return its path."""
    with page.expect_download() as download_info:
        locate_export_menu(page).get_by_role("button", name=label).click()
    path = output_directory / download_info.value.suggested_filename
    download_info.value.save_as(path)
    return path


def copy_and_read_clipboard(page, name):
    """Click the Copy button for `name`, "link" or "formula", and return the clipboard's text."""
    page.context.grant_permissions(["clipboard-read"])
    locate_export_menu(page).get_by_role("button", name=f"Copy the {name}").click()
    return page.evaluate("navigator.clipboard.readText()")
