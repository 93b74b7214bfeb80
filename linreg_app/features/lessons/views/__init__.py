"""The panels, axes and run styles that the views of the lessons share."""
