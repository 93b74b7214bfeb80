"""Streamlit sections and controls of the data package."""
