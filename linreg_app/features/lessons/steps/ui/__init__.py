"""The Streamlit sections and controls of the Step by step lesson."""
