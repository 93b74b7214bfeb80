"""The page list, and the navigation menu and links that are derived from it."""

from dataclasses import dataclass
from pathlib import Path

import streamlit as st

from linreg_app.ui.bindings import set_option


@dataclass(frozen=True)
class PageEntry:
    """One page of the app."""

    id: str
    """The URL path. With underscores for hyphens, it is also the script's name in `pages/`."""
    title: str
    menu_group: str
    """The heading of the submenu that lists the page, or "" for the top level."""
    link_label: str = ""
    """The label of the link from the previous page, if that page has one."""


PAGES = (
    PageEntry("descent", "Gradient descent", "", "Next: find a picture to add"),
    PageEntry("learning-rate", "Learning rate", "Learn", "Next: why the rate matters"),
    PageEntry("scaling", "Scaling", "Learn", "Next: why scaling helps"),
    PageEntry("steps", "Step by step", "Learn", "Next: each step in numbers"),
    PageEntry("overfitting", "Overfitting", "Learn", "Next: overfitting"),
    PageEntry("uncertainty", "Uncertainty", "Learn", "Next: how certain the line is"),
    PageEntry("pitfalls", "Pitfalls", "Learn", "Next: how a line can mislead"),
    PageEntry("data", "Data", "", "Next: bring your own data"),
    PageEntry("model", "Model", ""),
    PageEntry("diagnose", "Diagnose", "", "Next: check the assumptions"),
    PageEntry("predict", "Predict", "", "Next: predict with it"),
    PageEntry("talk", "Talk", "", "Next: present it"),
)
"""The pages in reading order. The first page follows the last."""

HOME_PAGE = PAGES[0].id
HOME_MODE_OPTION_KEY = "mode"
TOUR_STEP_OPTION_KEY = "tour_step"
"""The option is the index of the tour step that the home page shows, or None for the run."""


def get_page_path(page_id: str) -> str:
    """Return the script path of the page `page_id`, for `st.page_link` and `st.switch_page`."""
    return f"pages/{page_id.replace('-', '_')}.py"


def get_next_page(page_id: str) -> PageEntry:
    """Return the page that follows the page `page_id` in reading order."""
    index = [page.id for page in PAGES].index(page_id)
    return PAGES[(index + 1) % len(PAGES)]


def register_pages(root_directory: Path) -> st.Page:
    """Render the navigation menu, and return the open page. `root_directory` holds `pages/`."""
    pages_by_group: dict[str, list[st.Page]] = {}
    for page in PAGES:
        script_path = root_directory / get_page_path(page.id)
        pages_by_group.setdefault(page.menu_group, []).append(
            st.Page(script_path, title=page.title, url_path=page.id, default=page.id == HOME_PAGE)
        )
    return st.navigation(pages_by_group, position="top")


def switch_to_descent_run() -> None:
    """Open the home page on the run, even if it was left in the tour or in another mode."""
    set_option(TOUR_STEP_OPTION_KEY, None)
    set_option(HOME_MODE_OPTION_KEY, None)
    st.switch_page(get_page_path(HOME_PAGE))


def render_page_link(page_id: str, label: str) -> None:
    """Render a link to the page `page_id`."""
    st.page_link(
        get_page_path(page_id), label=label, icon=":material/arrow_forward:", icon_position="right"
    )


def render_next_page_link(*, after: str) -> None:
    """Render the link to the page that follows the page whose id is `after`."""
    next_page = get_next_page(after)
    render_page_link(next_page.id, next_page.link_label)
