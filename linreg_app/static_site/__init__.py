"""The lessons and the built-in talks as a static site, which `linreg site` writes."""
