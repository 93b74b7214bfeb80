"""The scripts that components load.

`server/middleware.py` serves them. Where it is absent, Streamlit does, as the files of a custom
component.
"""

import gzip
import json
import threading
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import streamlit as st

from linreg_app.player import bundle_javascript, load_plotly_script
from linreg_app.player.serialization import compute_content_hash
from linreg_app.ui.streamlit_compat import Component

PRELOADED_SCRIPT_NAMES = ("plotly", "player")

_URL_PREFIX = f"component/{__name__}.bundles/"
_PACKAGE_DIRECTORY = Path(__file__).parents[1]
_ENTRY_MODULES = {
    "player": _PACKAGE_DIRECTORY / "ui" / "player_component.js",
    "download": _PACKAGE_DIRECTORY / "ui" / "download_button.js",
    "media_export": _PACKAGE_DIRECTORY / "export" / "js" / "media_export.js",
    "talk": _PACKAGE_DIRECTORY / "talk" / "js" / "editor_component.js",
}
_COMPILE_HINT = "//# allFunctionsCalledOnLoad"
"""Makes Chromium compile every function on a background thread, and not at its first call."""

_bundle_directory = TemporaryDirectory(prefix="linreg-scripts-")
_bundle_lock = threading.Lock()


@dataclass(frozen=True)
class Script:
    """A JavaScript module, whose `file_name` changes with its `source`."""

    file_name: str
    source: bytes

    @property
    def url(self) -> str:
        """The URL relative to any page."""
        return _URL_PREFIX + self.file_name

    @cached_property
    def compressed_source(self) -> bytes:
        """`source` in the gzip format."""
        return gzip.compress(self.source, compresslevel=4)


@cache
def build_script(name: str) -> Script:
    """Return the script `name`, which is "plotly" or the name of a component."""
    if name == "plotly":
        source = load_plotly_script()
    else:
        source = f"export default {bundle_javascript(_ENTRY_MODULES[name])};"
    content = f"{_COMPILE_HINT}\n{source}".encode()
    return Script(f"{name}-{compute_content_hash(content)}.js", content)


def find_script(url_path: str) -> Script | None:
    """Return the script whose URL, under any prefix, is `url_path`, or None."""
    _, prefix, file_name = url_path.partition(f"/{_URL_PREFIX}")
    name = file_name.partition("-")[0]
    if not prefix or name not in ("plotly", *_ENTRY_MODULES):
        return None
    script = build_script(name)
    return script if script.file_name == file_name else None


def _list_required_scripts(name: str) -> list[Script]:
    """Return the script of the component `name`, followed by plotly.js if it draws figures."""
    script = build_script(name)
    return [script, build_script("plotly")] if b"linregPlotly" in script.source else [script]


def _publish_scripts(scripts: list[Script]) -> None:
    """Have Streamlit serve `scripts`. This works only during a run."""
    directory = Path(_bundle_directory.name)
    with _bundle_lock:
        for script in scripts:
            # The operating system may delete old temporary files while the server runs.
            if not (path := directory / script.file_name).exists():
                directory.mkdir(mode=0o700, exist_ok=True)
                path.write_bytes(script.source)
    st.components.v1.declare_component("bundles", directory)


def register_component(name: str) -> Component:
    """Register a component that calls the `mountComponent` export of the script `name`.

    Streamlit sends a component's code with every element, so the code is only a loader.
    """
    scripts = _list_required_scripts(name)
    urls = json.dumps([script.url for script in scripts])
    loader = f"""export default async (component) => {{
      const pageUrl = performance.getEntriesByType("navigation")[0].name;
      const [bundle] = await Promise.all({urls}.map((url) => import(new URL(url, pageUrl))));
      return bundle.default.mountComponent(component);
    }}"""
    component = st.components.v2.component(f"linreg_{name}", js=loader, isolate_styles=False)

    def render_component(**options: Any) -> Any:
        _publish_scripts(scripts)
        return component(**options)

    return render_component
