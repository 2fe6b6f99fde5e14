"""Server time and query counts of the web app's pages on a large store."""
