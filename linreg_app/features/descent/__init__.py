"""The Descent page: a gradient descent run in four linked views."""
