"""The views of the Descent page."""
