"""Talks: slides of views, the built-in talk and the saved file format."""
