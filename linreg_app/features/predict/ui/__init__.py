"""Streamlit sections and controls of the predict package."""
