"""The Scene model, the view registry, and the figure builders that features share."""
