"""Streamlit sections and controls of the model package."""
