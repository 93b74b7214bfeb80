"""Recording of the app's lesson pages, at every combination of each section's controls."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from linreg import stable_rate
from linreg_app.analysis.analysis import Analysis
from linreg_app.common.formatting import format_number
from linreg_app.figures.scene import Scene
from linreg_app.static_site.controls import Control
from linreg_app.static_site.headless_page import HeadlessPage
from linreg_app.static_site.markup import MarkupConverter, is_reset_button
from linreg_app.talk.learning_rate_variants import list_round_rates
from linreg_app.ui.navigation import HOME_PAGE, PAGES
from linreg_app.ui.session import WORKSPACE_KEY

LESSON_MENU_GROUP = "Learn"
MAX_STEP_COUNT = 12
"""The number of choices that stand for a button's clicks, or for an integer input."""

_EXAMPLE_BUTTON_PREFIX = "try_"
_TOUR_START_KEY, _TOUR_STEP_KEY = "tour_start", "tour_stop"
_TOUR_NAVIGATION_KEYS = ("tour_back", "tour_next", "tour_end")
_CUSTOM_RATE_KEY = "own_rate_typed"


@dataclass(frozen=True)
class SectionState:
    """A section at one combination of its controls."""

    markup: str
    scene: Scene | None
    analysis: Analysis


@dataclass(frozen=True)
class RecordedSection:
    """A section of a lesson, or a step of the tour."""

    id: str
    title: str
    controls: list[Control]
    states: list[SectionState]
    """One for each combination of choices, with the last control varying fastest."""
    sidebar_control_keys: set[str]
    style_elements: set[str]


@dataclass(frozen=True)
class RecordedLesson:
    """A lesson page, or the guided tour."""

    id: str
    title: str
    sections: list[RecordedSection]


def record_lessons(root_directory: Path) -> Iterator[RecordedLesson]:
    """Yield the tour, and each page of the Learn menu. `root_directory` holds `pages/`."""
    yield record_tour(root_directory)
    for entry in PAGES:
        if entry.menu_group == LESSON_MENU_GROUP:
            yield RecordedLesson(entry.id, entry.title, record_page(root_directory, entry.id))


def record_tour(root_directory: Path) -> RecordedLesson:
    """Return the steps of the guided tour."""
    page = HeadlessPage(root_directory, HOME_PAGE)
    page.set_value(page.get_widget(_TOUR_START_KEY), True)
    selector, sections = page.get_widget(_TOUR_STEP_KEY), []
    for number, label in enumerate(selector.options, start=1):
        page.select_label(selector.key, label)
        sections.append(_record_section(page, str(number), label, selector.key))
    return RecordedLesson("tour", selector.label, sections)


def record_page(root_directory: Path, page_id: str) -> list[RecordedSection]:
    """Return the sections of the page `page_id`, except those that answer typed text."""
    page = HeadlessPage(root_directory, page_id)
    selector, sections = page.app.main.button_group[0], []
    key = str(selector.key)
    for label in selector.options:
        page.reset_session()
        page.select_label(key, label)
        if page.app.main.text_input:
            continue
        # The site cannot change the data, so it shows the example that the lesson suggests.
        for button in page.app.main.button:
            if (button.key or "").startswith(_EXAMPLE_BUTTON_PREFIX):
                page.set_value(button, True)
        sections.append(_record_section(page, page.get_widget(key).value, label, key))
    return sections


def _record_section(
    page: HeadlessPage, section_id: str, title: str, selector_key: str
) -> RecordedSection:
    # Of the sidebar's widgets, only those of the section are recorded, not those of the Study.
    sidebar_keys = page.output.option_keys | {_CUSTOM_RATE_KEY}
    sidebar_widgets = [node for node in page.app.sidebar if node.key in sidebar_keys]
    controls = [
        control
        for node in (*sidebar_widgets, *page.app.main)
        if node.key != selector_key and (control := _build_control(page, node))
    ]
    styles = {node.proto.body for node in page.app.get("html")}
    return RecordedSection(
        section_id,
        title,
        controls,
        list(_iter_states(page, controls, 0)),
        sidebar_keys & {str(node.key) for node in sidebar_widgets},
        {body for body in styles if body.startswith("<style")},
    )


def _iter_states(
    page: HeadlessPage, controls: Sequence[Control], control_index: int
) -> Iterator[SectionState]:
    """Yield the state for each combination of the controls from `control_index` on."""
    if control_index == len(controls):
        yield _capture_state(page, controls)
        return
    control = controls[control_index]
    for index, label in enumerate(control.choice_labels):
        if control.values:
            page.set_value(page.get_widget(control.key), control.values[index])
        elif control.kind != "counter":
            page.select_label(control.key, label)
        elif index:
            button = next(node for node in page.app.main.button if node.label == control.label)
            page.set_value(button, True)
        yield from _iter_states(page, controls, control_index + 1)


def _capture_state(page: HeadlessPage, controls: Sequence[Control]) -> SectionState:
    converter = MarkupConverter(page.output, {control.key: control for control in controls})
    markup = converter.convert_children(page.app.main)
    if not page.output.views:
        return SectionState(markup, None, page.app.session_state[WORKSPACE_KEY].analysis)
    (view,) = page.output.views
    return SectionState(markup, view.scene, view.analysis)


def _build_control(page: HeadlessPage, node: Any) -> Control | None:
    """Return the control that stands for `node`, or None if `node` is not a recordable widget."""
    if node.type == "button":
        if node.key in _TOUR_NAVIGATION_KEYS or is_reset_button(node):
            return None
        labels = [str(count) for count in range(MAX_STEP_COUNT)]
        return Control(node.key or node.label, "counter", node.label, labels)
    values: list[float | None] | None = None
    if node.key == _CUSTOM_RATE_KEY:
        limit = stable_rate(page.output.views[0].analysis.objective) or 1.0
        rates = list_round_rates(limit / 30, limit * 2)
        values, default_index = [None, *rates], 0
        labels = ["None", *map(format_number, rates)]
    elif node.type == "number_input":
        values, default_index = [node.value + step for step in range(MAX_STEP_COUNT)], 0
        labels = [str(value) for value in values]
    elif node.type in ("button_group", "radio", "selectbox", "select_slider"):
        labels = node.options
        default_index = labels.index(node.format_func(node.value))
    else:
        return None
    visibility = node.proto.label_visibility
    return Control(
        node.key,
        "slider" if values or node.type == "select_slider" else "segments",
        node.label,
        labels,
        default_index,
        node.help,
        visibility.value == visibility.VISIBLE,
        values,
    )
