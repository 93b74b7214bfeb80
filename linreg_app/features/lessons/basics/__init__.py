"""Introductory views, used by the tour and the built-in talk."""
