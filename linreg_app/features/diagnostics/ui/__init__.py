"""The Streamlit sections of the Diagnose page that all checks share."""
