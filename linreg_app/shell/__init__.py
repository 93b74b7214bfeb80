"""The layout that surrounds every page."""
