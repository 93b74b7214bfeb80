"""The lessons, one package each, and the code that they share."""
