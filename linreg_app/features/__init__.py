"""One package for each feature: its computation, views and ui."""
