"""A page of the app that runs without a browser, in Streamlit's `AppTest`."""

import runpy
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from unittest.mock import patch

import streamlit as st

from linreg_app.ui.bindings import get_shareable_options, reset_widget_bindings
from linreg_app.ui.download_button import Download, get_rendered_downloads
from linreg_app.ui.navigation import get_page_path
from linreg_app.ui.session import WORKSPACE_KEY
from linreg_app.ui.streamlit_compat import AppTest, Widget, run_with_selected_label
from linreg_app.ui.view_container import RenderedView, get_rendered_views, reset_page_views

_RUN_TIMEOUT_SECONDS = 600


@dataclass
class RunOutput:
    """What a run has rendered and Streamlit's element tree does not hold."""

    views: list[RenderedView] = field(default_factory=list)
    option_keys: set[str] = field(default_factory=set)
    downloads_by_key: dict[str, Download] = field(default_factory=dict)


class HeadlessPage:
    """A new session on the page `page_id`. `root_directory` holds `pages/`."""

    def __init__(self, root_directory: Path, page_id: str) -> None:
        self.output = RunOutput()
        self._page_id, self._script_path = page_id, root_directory / get_page_path(page_id)
        self.app = AppTest.from_function(
            _call_function, args=(self._run_script,), default_timeout=_RUN_TIMEOUT_SECONDS
        )
        self._validate_run(self.app.run())

    def reset_session(self) -> None:
        """Return to the default data and options. This is much faster than a new AppTest."""
        del self.app.session_state[WORKSPACE_KEY]
        self._validate_run(self.app.run())

    def get_widget(self, key: str) -> Any:
        """Return the widget `key` of the last run."""
        return next(
            element
            for element in (*self.app.main, *self.app.sidebar)
            if isinstance(element, Widget) and element.key == key
        )

    def select_label(self, key: str, label: str) -> None:
        """Select the option `label` of the widget `key`, and rerun the page."""
        self._validate_run(run_with_selected_label(self.app, self.get_widget(key), label))

    def set_value(self, widget: Widget, value: object) -> None:
        """Set the `value` of `widget`, which is True to click a button, and rerun the page."""
        self._validate_run(widget.set_value(value).run())

    def _validate_run(self, app: AppTest) -> None:
        if app.exception:
            details = "\n".join([*app.exception[0].stack_trace, app.exception[0].message])
            raise RuntimeError(f"The page {self._page_id!r} failed:\n{details}")

    def _run_script(self) -> None:
        reset_page_views(on_add_to_talk=lambda *_: "")
        reset_widget_bindings(self._page_id)
        # The site has its own navigation, so no pages are registered for a link to resolve.
        with patch.object(st, "page_link"):
            runpy.run_path(str(self._script_path))
        option_keys = set(get_shareable_options())
        self.output = RunOutput(get_rendered_views(), option_keys, get_rendered_downloads())


def _call_function(function: Callable[[], None]) -> None:
    """AppTest copies this source to a script, which has none of this module's names."""
    function()
