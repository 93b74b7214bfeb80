"""The views of the Learning rate lesson."""
