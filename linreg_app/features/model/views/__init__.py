"""Views of the model package."""
