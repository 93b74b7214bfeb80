"""Streamlit code that all pages share: session state, widget bindings and navigation."""
