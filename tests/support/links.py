"""Copying and opening of links without a browser, whose answers are mocked."""

import re
from unittest.mock import patch
from urllib.parse import parse_qsl

from linreg_app.export.ui import menu
from linreg_app.sharing.ui import opening
from tests.support.app_driver import AppDriver


class LinkDriver(AppDriver):
    """A session that starts on `page_id`, with `suffix` as its URL's query and fragment."""

    def __init__(self, page_id, suffix="", analysis=None, *, is_menu_open=False):
        self._suffix, self.is_menu_open, self.player_states = suffix, is_menu_open, {}
        super().__init__(page_id, analysis)

    def open_link(self, suffix):
        """Open the current page with the query and fragment `suffix`, in this session."""
        self._suffix = suffix
        self.run_and_check()

    def run_and_check(self, widget_states=None):
        query, _, fragment = self._suffix.removeprefix("?").partition("#")
        self._suffix = ""
        self.app.query_params.update(parse_qsl(query, keep_blank_values=True))
        self.app.session_state["export"] = self.is_menu_open
        with (
            patch.object(opening, "_request_fragment", lambda: fragment),
            patch.object(menu, "request_player_states", lambda: self.player_states),
        ):
            super().run_and_check(widget_states)

    def copy_link(self, *, includes_data=False):
        """Open the export menu, and return the query and fragment of its link."""
        if not self.is_menu_open:
            self.is_menu_open = True
            self.run_and_check()
        if includes_data:
            self.set_widget_value("link_data", True)
        (url,) = (code.value for code in self.app.code if re.search("[?&]version=", code.value))
        return url[url.index("?") :]
