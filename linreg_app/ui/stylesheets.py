"""Loading of stylesheets, each of which is stored beside the code that it styles."""

from functools import cache
from pathlib import Path

import streamlit as st


def load_stylesheet(path: str) -> None:
    """Add a stylesheet to the page. `path` is relative to the package, as in "ui/x.css"."""
    st.html(_read_style_element(path))


@cache
def _read_style_element(path: str) -> str:
    return f"<style>{(Path(__file__).parents[1] / path).read_text(encoding='utf-8')}</style>"
