"""A button that copies text to the clipboard.

The app sets `client.disableDataExport` to remove the unescaped CSV download from the toolbars of
tables. That setting also removes the copy button of `st.code`, which this component replaces.
"""

from pathlib import Path

import streamlit as st

_SCRIPT = Path(__file__).with_name("copy_button.js").read_text(encoding="utf-8")
_STYLE = """
button {
  width: 100%; height: 1.5rem; padding: 0; background: none; color: inherit; cursor: pointer;
  border: 1px solid color-mix(in srgb, currentColor 20%, transparent);
  border-radius: var(--st-button-radius); font: 0.875rem var(--st-font);
}
button:hover { background: color-mix(in srgb, currentColor 8%, transparent); }
"""


def render_copyable_text(text: str, name: str) -> None:
    """Render `text` on one line with a copy button, in a container whose key is `name`."""
    with st.container(
        horizontal=True, vertical_alignment="center", gap="xxsmall", wrap=False, key=name
    ):
        st.code(text, language=None)
        render_copy_button(text, name)


def render_copy_button(text: str, name: str) -> None:
    """Render a button that copies `text`. Screen readers announce it as "Copy `name`"."""
    component = st.components.v2.component(
        "linreg_copy", html="<button></button>", css=_STYLE, js=_SCRIPT
    )
    component(key=f"copy_{name}", data={"text": text, "name": name}, width=62)
