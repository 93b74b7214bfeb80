"""The sections of a page, of which one is shown at a time."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.study import Study
from linreg_app.ui.segmented_controls import render_option_control
from linreg_app.ui.session import get_study

type SectionOptions = dict[str, Any]


@dataclass(frozen=True)
class Section:
    """One section of a page."""

    id: str
    """Links store it, so it never changes."""
    title: str
    render: Callable[..., None]
    """Renders the content from an Analysis and the keyword arguments from `render_controls`."""
    render_controls: Callable[[Analysis], SectionOptions] = lambda _: {}
    """Renders the controls that only this section has, and returns their values."""
    is_available: Callable[[Study], bool] = lambda _: True


def render_section_selector(key: str, sections: Iterable[Section]) -> Section:
    """Render a control for the available `sections`, and return the selected one.

    `key` is the option under which links store the selection.
    """
    available = {section.id: section for section in sections if section.is_available(get_study())}
    titles = {section.id: section.title for section in available.values()}
    return available[render_option_control("Section", key, titles, size="medium")]
