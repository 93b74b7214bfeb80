"""A text area that sends its text during typing.

`st.text_area` sends it only when it loses the focus, so a reload or Escape would discard it.
"""

from collections.abc import Callable
from pathlib import Path

import streamlit as st

_SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
_STYLE = """
.lr-text-area { display: grid; gap: 0.35rem; font: 0.875rem var(--st-font); }
.lr-text-area textarea {
  height: 10.5rem; padding: 0.6rem 0.75rem; border: 1px solid transparent; outline: none;
  border-radius: var(--st-base-radius); background: var(--st-secondary-background-color);
  color: inherit; font: inherit; line-height: 1.4; resize: vertical;
}
.lr-text-area textarea:focus { border-color: var(--st-primary-color); }
"""


def render_live_text_area(
    label: str,
    text: str,
    on_change: Callable[[str], object],
    *,
    key: str,
    placeholder: str,
    max_length: int,
) -> None:
    """Render a text area that opens with `text`, and pass each edited text to `on_change`."""

    def handle_change() -> None:
        if isinstance(new_text := st.session_state[key].get("text"), str):
            on_change(new_text[:max_length])

    component = st.components.v2.component(
        "linreg_text_area",
        html='<label class="lr-text-area"><textarea></textarea></label>',
        css=_STYLE,
        js=_SCRIPT,
        # In a shadow root, typed letters would also trigger Streamlit's keyboard shortcuts.
        isolate_styles=False,
    )
    data = {"label": label, "text": text, "placeholder": placeholder, "max_length": max_length}
    component(key=key, data=data, on_text_change=handle_change)
