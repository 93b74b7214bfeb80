"""Messages and labels that show user-supplied text literally, never as Markdown or HTML."""

import html
import re
from typing import Literal

import streamlit as st

type Severity = Literal["plain", "quiet", "good", "caution", "trouble"]

_WORD_JOINER = "\N{WORD JOINER}"
# Streamlit detects autolinks, emoji codes and arrows after it resolves escapes, so an invisible
# character has to break them.
_AUTOFORMAT_BOUNDARY = re.compile(
    r"(?<=:)(?=\S)|(?<=www)(?=\.)|(?=@)|(?<=[-<>~])(?=[-=>])", re.IGNORECASE
)
# Screen readers receive a label with its backslashes, so harmless punctuation is not escaped.
_MARKDOWN_PUNCTUATION = re.compile(r"(?![\"%'(),./;?])[!-/:-@\[-`{-~]|(?<=\d)[.)](?= |$)")


def escape_markdown(text: str) -> str:
    """Return `text` escaped for a label, option, help or caption, which are read as Markdown."""
    single_line = _AUTOFORMAT_BOUNDARY.sub(_WORD_JOINER, " ".join(text.split()))
    return _MARKDOWN_PUNCTUATION.sub(r"\\\g<0>", single_line)


def render_message(
    text: str, severity: Severity = "plain", test_id: str = "", case_id: str = ""
) -> None:
    """Render `text` literally. A `severity` other than plain or quiet adds a colored icon.

    For tests, `test_id` identifies the element, and `case_id` the case that `text` describes.
    """
    role = "alert" if severity == "trouble" else "note"
    st.html(
        f'<p class="lr-message lr-{severity}" role="{role}" data-testid="{test_id or "say"}" '
        f'data-case="{case_id}">{html.escape(text)}</p>'
    )
