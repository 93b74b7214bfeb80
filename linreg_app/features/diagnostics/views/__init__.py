"""The panels that the views of all checks share, and the views that compare two fits."""
