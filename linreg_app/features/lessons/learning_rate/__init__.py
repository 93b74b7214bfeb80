"""The Learning rate lesson."""
