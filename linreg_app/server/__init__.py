"""The command line, the HTTP routes, and the session store with recovery after a reload."""
