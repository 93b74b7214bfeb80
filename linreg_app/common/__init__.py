"""Caching, formatting and progress reporting, shared by every layer."""
