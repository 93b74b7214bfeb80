"""Share links, which store a Study and what a page shows of it."""
